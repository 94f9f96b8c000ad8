"""The check of the library's layers finds each kind of fault."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / ".ci" / "layers.py"


@pytest.mark.parametrize(
    ("path", "text", "fault"),
    [
        ("kobalt/step/a.hpp", '#include "kobalt/worker/b.hpp"', ""),
        ("kobalt/step/a.hpp", '#include "kobalt/algorithm/b.hpp"', "a higher layer"),
        ("kobalt/call/a.hpp", '#include "kobalt/routine/lu.hpp"', "a higher layer"),
        ("kobalt/routine/a.hpp", '#include "kobalt/svd.hpp"', "a higher layer"),
        ("kobalt/a.hpp", '#include "src/job.hpp"', "is installed"),
        ("kobalt/algorithm/a.hpp", "int n = on_device ? 1 : 2;", "the back end"),
        ("src/gpu/a.hpp", '#include "kobalt/routine/lu.hpp"', "knows a routine"),
        ("src/routines/a.cpp", '#include "kobalt/routine/lu.hpp"', ""),
    ],
)
def test_finds(tmp_path, path, text, fault):
    file = tmp_path / path
    file.parent.mkdir(parents=True)
    file.write_text(text + "\n")
    done = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == (1 if fault else 0)
    assert fault in done.stdout
