#!/usr/bin/env python3
"""Checks the rules of docs/developing.md on what each layer of the library may know.

usage: layers.py BATCHED
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may include those before it, and itself.
LAYERS = ["core", "worker", "step", "algorithm", "kernel", "call", "routine", "", "functor"]
# Public headers that hold no routine, with the layer that they belong to.
PLACED = {"version.hpp": "core", "lanes.hpp": "worker", "where.hpp": "call"}
# The functors need the tags of either library, so drop_in/ and they may know each other.
TOP = {"drop_in": "functor", "kokkos_kernels.hpp": "functor"}
BACK_END = re.compile(r"\b(on_device|__CUDA_ARCH__|__HIP_DEVICE_COMPILE__|KOKKOS_ENABLE_\w+)\b")
# The batch level's sources that are the work of one routine.
OF_ONE_ROUTINE = re.compile(
    r"routines/|declined|gemm|svd|eigh|phases|_product|double_rows|gram_schmidt|streamed"
)


def layer_of(header: str) -> str:
    """The layer of a path below kobalt/. That of the public headers is the empty name."""
    first, _, rest = header.partition("/")
    return TOP.get(first, PLACED.get(first, first if rest else ""))


def faults(path: str, text: str) -> Iterator[str]:
    """What breaks the rules in a file, whose path is relative to batched/."""
    includes = re.findall(r'^#include ["<]((?:kobalt|src)/.*)[">]', text, re.MULTILINE)
    if path.startswith("src/"):
        if not OF_ONE_ROUTINE.search(path):
            yield from (f"knows a routine: {name}" for name in includes if "/routine/" in name)
        return
    own = layer_of(path.removeprefix("kobalt/"))
    for name in includes:
        if name.startswith("src/"):
            yield f"is installed, but includes {name}"
        elif LAYERS.index(layer_of(name.removeprefix("kobalt/"))) > LAYERS.index(own):
            yield f"includes a higher layer: {name}"
    if own in ("step", "algorithm", "routine") and (found := BACK_END.search(text)):
        yield f"asks for the back end: {found[0]}"


def main(root: Path) -> int:
    found = [
        f"{file}: {fault}"
        for file in sorted(root.rglob("*.[ch]pp"))
        for fault in faults(file.relative_to(root).as_posix(), file.read_text(encoding="utf-8"))
    ]
    print(*found, sep="\n", end="\n" if found else "")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
