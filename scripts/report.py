#!/usr/bin/env python3
"""Turns perf_test's JSON output into Markdown, in nanoseconds a matrix.

A RUN is one JSON file, or the folder of them that `./build.sh bench` leaves.
"""

import argparse
import re
import sys
from pathlib import Path

import tables
from runs import BadRun, Run, read

PLOTTED = tables.SECTIONS[:3]


def with_section(page: Path, name: str, text: str) -> str:
    """The page, with `text` between its two marks of that name."""
    marks = f"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)"
    result, found = re.subn(
        marks, lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text("utf-8"), count=1, flags=re.DOTALL
    )
    if not found:
        raise BadRun(f"{page} has no section marked <!-- {name} -->")
    return result


def write_docs(run: Run, root: Path, other_name: str | None) -> None:
    import plots  # Only this needs Matplotlib.

    name = other_name or run.space.lower()
    if not run.machine or not all(tables.main_cases(run, section) for section in PLOTTED):
        raise BadRun("--docs needs a whole run of ./build.sh bench")
    pictures = {
        f"plots/{section.routine}_{name}.svg": (
            tables.main_cases(run, section),
            f"{section.title} in double: {run.machine}",
        )
        for section in PLOTTED
    }
    data = root / "docs/measurements"
    apart = read(data / "apart.json") if (data / "apart.json").exists() else Run()
    if apart.machine != run.machine:
        apart = Run()
    headline = tables.headline(run, apart)
    parts = [f"## {run.machine}", tables.batch_times(run), "As a speed-up:", headline]
    parts += filter(None, [tables.on_threads(run)])
    parts += [f"![{title}]({file})" for file, (_, title) in pictures.items()]
    texts = {root / "docs/performance.md": "\n\n".join(parts)}
    if not other_name:
        texts[root / "README.md"] = headline
    pages = {page: with_section(page, name, text) for page, text in texts.items()}
    (root / "docs/plots").mkdir(exist_ok=True)
    for file, (table, title) in pictures.items():
        plots.draw(table, title, root / "docs" / file)
    data.mkdir(exist_ok=True)
    (data / f"{name}.json").write_text(run.as_json(), "utf-8")
    for page, text in pages.items():
        page.write_text(text, "utf-8")


def compare(old: Run, new: Run, percent: float) -> int:
    if old.machine != new.machine:
        print(f"These runs are from two machines: {old.machine}; {new.machine}.\n")
    rows = tables.slower(old, new, percent)
    head = ["case", "row", "before", "after", "change"]
    print(tables.grid(head, rows) if rows else f"Nothing got more than {percent:g}% slower.")
    return 1 if rows else 0


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", metavar="RUN", type=Path, nargs="+")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--docs", action="store_true", help="rewrite the manual's tables and plots")
    mode.add_argument("--compare", action="store_true", help="list what got slower: OLD NEW")
    parser.add_argument("--percent", type=float, default=10, help="the loss that --compare allows")
    parser.add_argument(
        "--root", type=Path, default=Path(__file__).parent.parent, help="for --docs"
    )
    parser.add_argument("--name", help="for --docs: a further machine's section of the manual")
    options = parser.parse_args(words)
    if options.compare and len(options.runs) != 2:
        parser.error("--compare takes two runs")
    try:
        runs = [read(path) for path in options.runs]
        if options.compare:
            return compare(runs[0], runs[1], options.percent)
        for path, run in zip(options.runs, runs, strict=True):
            if options.docs:
                write_docs(run, options.root, options.name)
            elif path.is_dir() or len({case.routine for case in run.table}) > 1:
                print(tables.sections(run))
            else:
                print(f"### {path.stem}\n\n{tables.markdown(run.table)}\n")
    except BadRun as error:
        print(f"report.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
