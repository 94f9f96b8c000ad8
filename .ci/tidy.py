#!/usr/bin/env python3
"""Runs clang-tidy once on each source of a build, and on the GPU-free headers that they include.

usage: tidy.py BUILD
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path


def separated(entry: dict[str, str]) -> list[dict[str, str]]:
    """A command for each source that CMake has joined, since some checks see only the main file."""
    joined = entry["file"]
    if "/Unity/" not in joined:
        return [entry]
    return [
        {
            **entry,
            "file": source,
            "command": entry["command"].replace(f"-c {joined}", f"-c {source}"),
        }
        for source in re.findall(r'#include "(.+)"', Path(joined).read_text())
    ]


def main(build: Path) -> int:
    listed = json.loads((build / "compile_commands.json").read_text())
    commands = [each for entry in listed for each in separated(entry)]
    # A source that is compiled for each scalar type is checked for double. misuse.cpp is wrong
    # on purpose, and the rest add nothing.
    others = (
        "/scalar_s ",
        "/scalar_c ",
        "/scalar_z ",
        "/misuse.cpp",
        "/alone/",
        "compile_hand",
        "compile_svd",
        "compile_team",
        "compile_plain",
        "compile_packs",
        "moving_before",
        "compile_kokkos",
        "KOBALT_FOR_GENERIC",
    )
    chosen = [entry for entry in commands if not any(word in entry["command"] for word in others)]
    # Of a source that is compiled in several variants, one will do.
    chosen = list({entry["file"]: entry for entry in chosen}.values())
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(chosen))
    jobs = str(os.cpu_count())
    # GCC's omp.h serves, so that no OpenMP of Clang's need displace the machine's.
    of_gcc = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
    options = ["-quiet", "-j", jobs, "-p", str(folder), f"-extra-arg=-idirafter{of_gcc}"]
    options.append("-extra-arg=-Wno-unused-command-line-argument")  # Some are for GCC alone.
    return subprocess.call(["run-clang-tidy-22", *options])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
