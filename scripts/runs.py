"""Reads perf_test's JSON output."""

import json
import math
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

OURS = "kobalt_batch"
ON_THREADS = "kobalt_on_"  # The batch level, on the number of threads that follows.
APPROXIMATE = "cusolver_gesvda"
# It misses our bounds narrowly at its default tolerance, which is no reason to leave it out.
ALWAYS_COUNTED = "cusolver_syevj"


class Case(NamedTuple):
    routine: str
    job: str
    type: str
    shape: str
    input: str
    layout: str
    batch: str

    @property
    def side(self) -> int | None:
        """n, if the matrices are n x n."""
        rows, cols = self.shape.split("x")
        return int(rows) if rows == cols else None

    @property
    def is_plain(self) -> bool:
        return (self.type, self.input, self.layout) == ("float64", "random", "right")


class Result(NamedTuple):
    ns: float
    error: float

    @property
    def accurate(self) -> bool:
        return self.error <= 1


Results = dict[str, Result]
Table = dict[Case, Results]


class BadRun(Exception):
    """A file that is not perf_test's output."""


@dataclass
class Run:
    table: Table = field(default_factory=dict)
    space: str = ""
    machine: str = ""

    def add(self, path: Path) -> None:
        document = json.loads(path.read_bytes())
        self.space = document["context"].get("space", self.space)
        self.machine = document["context"].get("machine", self.machine)
        for row in document["benchmarks"]:
            if row.get("error_occurred"):
                print(f"{row['name']}: {row['error_message']}", file=sys.stderr)
                continue
            *words, name = row["name"].split("/")[: len(Case._fields) + 1]
            if threads := document["context"].get("threads"):
                words[0], name = "threads", f"{ON_THREADS}{threads}"
            results = self.table.setdefault(Case(*words), {})
            new = Result(float(row["ns"]), float(row.get("error", 0)))
            old = results.get(name, new)
            results[name] = Result(min(old.ns, new.ns), max(old.error, new.error))

    def as_json(self) -> str:
        """What `add` reads, a row a line."""
        context = json.dumps({"space": self.space, "machine": self.machine})
        rows = ",\n".join(
            json.dumps(
                {
                    "name": "/".join([*case, name]),
                    "ns": float(f"{ns:.4g}"),
                    "error": round_up(error),
                }
            )
            for case, results in self.table.items()
            for name, (ns, error) in results.items()
        )
        return f'{{"context": {context}, "benchmarks": [\n{rows}\n]}}\n'


def round_up(error: float) -> float:
    """To two decimals, so that no inaccurate row becomes an accurate one."""
    return math.ceil(100 * error) / 100


def read(path: Path) -> Run:
    """One file, or all those of a folder. A repeated row has its least time and worst error."""
    run = Run()
    for file in sorted(path.glob("*.json")) if path.is_dir() else [path]:
        try:
            run.add(file)
        except OSError as error:
            raise BadRun(f"{file}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError) as error:
            raise BadRun(f"{file}: not perf_test's JSON ({error})") from error
    if not run.table:
        raise BadRun(f"{path}: it holds no results")
    return run


def speedup(results: Results) -> float | None:
    """The batch level against the fastest peer that met the bounds. gesvda promises none."""
    peers = [
        result.ns
        for name, result in results.items()
        if not name.startswith(("kobalt", "floor", APPROXIMATE))
        and (result.accurate or name == ALWAYS_COUNTED)
    ]
    return min(peers) / results[OURS].ns if peers and OURS in results else None


def ratio(results: Results, over: str, under: str) -> float | None:
    return results[over].ns / results[under].ns if over in results and under in results else None
