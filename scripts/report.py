#!/usr/bin/env python3
"""Turns perf_test's JSON output into Markdown: a table a file, in nanoseconds a matrix.

usage: report.py RUN.json...
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    ns: float
    error: float


Case = tuple[str, ...]
Table = dict[Case, dict[str, Result]]
FIELDS = ("routine", "job", "type", "shape", "input", "layout", "batch")


def read(path: Path) -> Table:
    table: Table = {}
    for row in json.loads(path.read_text())["benchmarks"]:
        if row.get("error_occurred"):
            print(f"{row['name']}: {row['error_message']}", file=sys.stderr)
            continue
        words = row["name"].split("/")
        results = table.setdefault(tuple(words[: len(FIELDS)]), {})
        results[words[len(FIELDS)]] = Result(row["ns"], row["error"])
    return table


def figure(x: float) -> str:
    return f"{x:.0f}" if x >= 1000 else f"{x:.3g}"


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    return figure(result.ns) + ("" if result.error <= 1 else " (inaccurate)")


def speedup(results: dict[str, Result]) -> str:
    """The batch level against the fastest peer that met the bounds. gesvda promises none."""
    peers = [
        result.ns
        for name, result in results.items()
        if not name.startswith(("kobalt", "floor", "cusolver_gesvda")) and result.error <= 1
    ]
    ours = results.get("kobalt_batch")
    return figure(min(peers) / ours.ns) + "x" if peers and ours else ""


def over_floor(results: dict[str, Result]) -> str:
    if "floor" not in results or "kobalt_batch" not in results:
        return ""
    return f"{results['kobalt_batch'].ns / results['floor'].ns:.2f}"


def markdown(table: Table) -> str:
    varying = [i for i in range(len(FIELDS)) if len({case[i] for case in table}) > 1] or [3]
    names = list(dict.fromkeys(name for results in table.values() for name in results))
    ratios = {
        title: ratio
        for title, ratio in (("speed-up", speedup), ("batch / floor", over_floor))
        if any(ratio(results) for results in table.values())
    }
    lines = [[*(FIELDS[i] for i in varying), *(n.replace("_", " ") for n in names), *ratios]]
    lines.append(["---"] * len(lines[0]))
    for case, results in table.items():
        cells = [cell(results.get(name)) for name in names]
        lines.append([*(case[i] for i in varying), *cells, *(f(results) for f in ratios.values())])
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for word in sys.argv[1:]:
        print(f"### {Path(word).stem}\n\n{markdown(read(Path(word)))}\n")
