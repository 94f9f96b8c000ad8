#!/usr/bin/env python3
"""Runs the commands of a configured build through a GPU's compiler, for compile-gpu.sh.

usage: device_commands.py BUILD double|all COMPILER [OPTION...]

all: the library, the tests and the examples, in every scalar type.
double: the library in double without its CPU kernels. For HIP, also two tests of the in-kernel
levels; for CUDA, also the tests and examples that have device code, and nothing is optimised.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

# One is wrong on purpose, and the others hold none of the library's device code.
NEVER = re.compile(r"/misuse\.cpp|/alone/|moving_before|functors_upstream")
ONLY_IN_ALL = re.compile(r"/scalar_[scz] |KOBALT_FOR_CPU|kobalt_host_|/declined\.cpp")
DEVICE_CODE = re.compile(r"KOKKOS_|KOBALT_(SCALAR|BUILD)\b|(launch|run_as|simd_test)\.hpp")


class Command(NamedTuple):
    source: Path
    text: str

    def is_of_library(self) -> bool:
        return " -o batched/" in self.text

    def options(self) -> list[str]:
        words = shlex.split(self.text)
        return words[1 : words.index("-o")]


def in_double(commands: list[Command], for_nvcc: bool) -> list[Command]:
    """One command for each source, and of the variants that with a whole warp."""
    variant = f"variant_run_double_lanes_{32 if for_nvcc else 64}_0"

    def is_wanted(command: Command) -> bool:
        if command.is_of_library():
            return True
        if command.source.name == "variant.cpp":
            return variant in command.text
        if for_nvcc:
            return DEVICE_CODE.search(command.source.read_text(encoding="utf-8")) is not None
        return command.source.match("solvers/run.cpp")

    wanted = (c for c in commands if not ONLY_IN_ALL.search(c.text) and is_wanted(c))
    return list({command.source: command for command in wanted}.values())


def line_for(command: Command, compiler: list[str], quick: bool) -> list[str]:
    options = command.options() + ([] if command.is_of_library() else ["-DKOBALT_OUTLINE"])
    if compiler[0] != "nvcc":
        return [*compiler, *options, "-S"]
    # As nvcc_wrapper does, it keeps the last level of optimisation, and passes on the host's flags.
    level = [word for word in options if word.startswith("-O")][-1:]
    rest = [re.sub(r"^-[Wfp]", r"-Xcompiler=\g<0>", w) for w in options if not w.startswith("-O")]
    if quick:  # Only ptxas reads the library's inline assembly.
        return [*compiler, *rest, "-Ofc", "max", "-c" if command.is_of_library() else "-ptx"]
    return [*compiler, *level, *rest, "-c"]


def main(build: Path, quick: bool, compiler: list[str]) -> int:
    listed = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    commands = [Command(Path(e["file"]), e["command"]) for e in listed]
    commands = [command for command in commands if not NEVER.search(command.text)]
    if quick:
        commands = in_double(commands, compiler[0] == "nvcc")

    def compile_one(number: int, command: Command) -> int:
        line = line_for(command, compiler, quick)
        return subprocess.call([*line, command.source, "-o", build / f"{number}.out"])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        codes = list(pool.map(compile_one, range(len(commands)), commands))
    failed = sum(code != 0 for code in codes)
    print(f"Of {len(codes)} files, {failed} failed to compile. Nothing was linked or run.")
    return 1 if failed or not codes else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] == "double", sys.argv[3:]))
