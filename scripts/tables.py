"""A run as Markdown."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from runs import APPROXIMATE, OURS, Case, Result, Results, Run, Table, ratio, speedup

Ratios = dict[str, Callable[[Results], float | None]]
BATCH_RATIOS: Ratios = {
    "speed-up": speedup,
    "over gesvda": lambda results: ratio(results, APPROXIMATE, OURS),
    "batch / floor": lambda results: ratio(results, OURS, "floor"),
}
IN_KERNEL = (
    "kobalt_serial",
    "kobalt_team",
    "kokkos_kernels_team",
    "kokkos_kernels_team_vector",
    "kokkos_kernels_serial_unblocked",
)


def level_speedup(results: Results, level: str) -> float | None:
    """Against the best of Kokkos Kernels' forms at that level, or else at the serial one."""
    for peer in (f"kokkos_kernels_{level}", "kokkos_kernels_serial"):
        times = [r.ns for name, r in results.items() if name.startswith(peer) and r.accurate]
        if times and f"kobalt_{level}" in results:
            return min(times) / results[f"kobalt_{level}"].ns
    return None


KERNEL_RATIOS: Ratios = {
    "serial speed-up": lambda results: level_speedup(results, "serial"),
    "team speed-up": lambda results: level_speedup(results, "team"),
}


class Section(NamedTuple):
    title: str
    routine: str
    job: str = ""  # that of its main table


SECTIONS = (
    Section("SVD", "svd", "vectors"),
    Section("QR", "qr", "factor"),
    Section("GEMM", "gemm", "plain"),
    *(Section(job, "solvers", job) for job in ("eigh", "lstsq", "lu", "solve", "cholesky")),
    Section("The other solvers", "solvers"),
    Section("Mixed sizes", "ragged"),
    Section("check_numerics", "numerics"),
    Section("Compiling one call, in milliseconds", "compile"),
)


def figure(x: float | None) -> str:
    if x is None:
        return ""
    return f"{x:.0f}" if x >= 999.5 else f"{x:.3g}"


def cell(result: Result | None) -> str:
    if result is None:
        return ""
    return figure(result.ns) + ("" if result.accurate else " (inaccurate)")


def grid(head: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join("| " + " | ".join(line) + " |" for line in [head, ["---"] * len(head), *rows])


def markdown(
    table: Table, ratios: Ratios = BATCH_RATIOS, shown: Callable[[str], bool] = bool
) -> str:
    fields = [f for f in Case._fields if len({getattr(case, f) for case in table}) > 1] or ["shape"]
    names = list(dict.fromkeys(n for results in table.values() for n in results if shown(n)))
    ratios = {title: f for title, f in ratios.items() if any(map(f, table.values()))}
    return grid(
        [*fields, *(name.replace("_", " ") for name in names), *ratios],
        (
            [
                *(getattr(case, f) for f in fields),
                *(cell(results.get(name)) for name in names),
                *(figure(f(results)) for f in ratios.values()),
            ]
            for case, results in table.items()
        ),
    )


def main_cases(run: Run, section: Section) -> Table:
    """The section's job on random doubles: squares by size, and then the other shapes."""
    cases = [c for c in run.table if (c.routine, c.job) == section[1:] and c.is_plain]
    return {c: run.table[c] for c in sorted(cases, key=lambda c: c.side or float("inf"))}


def steepest(table: Table) -> str:
    """The largest rises of time / n^3 from one size to the next."""
    per_cube = {c.side: r[OURS].ns / c.side**3 for c, r in table.items() if c.side and OURS in r}
    rises = [(per_cube[n] / per_cube[m], n) for m, n in pairwise(per_cube) if 8 <= m == n - 1 < 128]
    listed = ", ".join(f"{rise:.2f}x at {n}" for rise, n in sorted(rises, reverse=True)[:4])
    return f"Time / n³ rises most, from the size before, by {listed}." if rises else ""


def sections(run: Run, plot: Callable[[Section, Table], str]) -> str:
    """Each result once. `plot(section, cases)` returns the Markdown of a picture, or nothing."""
    parts = []
    last = {section.routine: section for section in SECTIONS}
    placed = {case for section in SECTIONS for case in main_cases(run, section)}
    for section in SECTIONS:
        title, routine, _ = section
        main = main_cases(run, section)
        others = {
            case: results
            for case, results in run.table.items()
            if case.routine == routine and case not in placed and section == last[routine]
        }
        compared = {case: results for case, results in main.items() if len(results) > 1}
        in_kernel = {case: results for case, results in main.items() if "kobalt_team" in results}
        if main or others:
            parts.append(f"### {title}")
        if compared:
            parts.append(plot(section, main))
            parts.append(markdown(compared, shown=lambda name: name not in IN_KERNEL))
            parts.append(steepest(main) if routine in ("svd", "qr") else "")
        if in_kernel:
            parts += [
                "Inside a kernel:",
                markdown(in_kernel, KERNEL_RATIOS, IN_KERNEL.__contains__),
            ]
        if others:
            parts += ["Other cases:" if main else "", markdown(others)]
    return "\n\n".join(filter(None, parts))


def headline(run: Run) -> str:
    sides = (4, 8, 16, 32, 64, 128)
    rows = []
    for section in SECTIONS:
        gains = {
            case.side: speedup(results) or ratio(results, APPROXIMATE, OURS)
            for case, results in main_cases(run, section).items()
        }
        if any(gains.get(n) for n in sides):
            rows.append(
                [section.title, *(f"{gains[n]:.1f}x" if gains.get(n) else "" for n in sides)]
            )
    return grid([run.machine, *(f"n = {n}" for n in sides)], rows)


def slower(old: Run, new: Run, percent: float) -> list[list[str]]:
    """Kobalt's rows that lost more than `percent`, became inaccurate, or are gone."""
    rows = []
    for case, results in old.table.items():
        for name, before in results.items():
            after = new.table.get(case, {}).get(name)
            if not name.startswith("kobalt"):
                continue
            if after is None:
                rows.append(["/".join(case), name, cell(before), "missing", ""])
            elif after.ns > before.ns * (1 + percent / 100) or before.accurate > after.accurate:
                change = f"{after.ns / before.ns - 1:+.0%}"
                rows.append(["/".join(case), name, cell(before), cell(after), change])
    return rows
