"""Time a matrix against n, as SVG."""

from itertools import cycle, product
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from runs import APPROXIMATE, OURS, Table
from tables import IN_KERNEL

STYLES = {
    OURS: ("Kobalt", "#0047ab", "-"),
    "floor": ("memory floor", "#777777", ":"),
    APPROXIMATE: ("cusolver gesvda (approximate)", "#999933", "--"),
}
PEER_COLOURS = ("#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def draw(table: Table, title: str, path: Path) -> None:
    figure = Figure(figsize=(6.8, 4.2), layout="constrained")
    axes = figure.subplots()
    spare = cycle((colour, line) for line, colour in product(("-", "-."), PEER_COLOURS))
    for name in dict.fromkeys(n for r in table.values() for n in r if n not in IN_KERNEL):
        points = [(c.side, r[name].ns) for c, r in table.items() if c.side and name in r]
        label, colour, line = STYLES.get(name) or (name.replace("_", " "), *next(spare))
        ours = name == OURS
        axes.plot(
            [n for n, _ in points],
            [ns for _, ns in points],
            line,
            color=colour,
            label=label,
            linewidth=2.4 if ours else 1.3,
            marker="" if ours or name == "floor" else ".",
        )
    axes.set_xscale("log", base=2)
    axes.set(yscale="log", title=title, xlabel="n", ylabel="ns a matrix (lower is faster)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "kobalt"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
