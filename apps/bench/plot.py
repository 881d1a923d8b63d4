#!/usr/bin/env python3
"""Draws time against size from refine-bench's JSON files, one line a row. Needs matplotlib.

refine-bench insert size --scale 0.001,0.01,0.1,1 --json sizes.json
plot.py sizes.json --output sizes.svg
"""

import argparse
import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter

# A row's cells and milliseconds, by ascending cells.
Curve = list[tuple[int, float]]

# The least gap between two labels, as a share of the plot's height.
LABEL_GAP = 0.055


def curves_of(rows: list[dict[str, Any]]) -> dict[str, Curve]:
    curves: dict[str, Curve] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["cells"]):
        curves[row["name"]].append((row["cells"], 1e3 * row["seconds"]))
    return curves


def label_heights(curves: dict[str, Curve], bottom: float, top: float) -> dict[str, float]:
    """Level with each curve's end, or as far under it as keeps the labels apart."""
    heights = {}
    ceiling = 1.0
    for name in sorted(curves, key=lambda name: -curves[name][-1][1]):
        heights[name] = min(ceiling, math.log(curves[name][-1][1] / bottom, top / bottom))
        ceiling = heights[name] - LABEL_GAP
    return heights


def draw(curves: dict[str, Curve], title: str) -> Figure:
    figure = Figure(figsize=(6.4, 4))
    axes = figure.subplots()
    axes.set(xscale="log", yscale="log", xlabel="output cells", ylabel="milliseconds")
    axes.set_title(title, loc="left")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.minorticks_off()
    axes.grid(color="0.92")
    axes.spines[["top", "right"]].set_visible(False)

    lines = {
        name: axes.plot(*zip(*curve, strict=True), marker="o", markersize=3)[0]
        for name, curve in curves.items()
    }
    for name, height in label_heights(curves, *axes.get_ylim()).items():
        colour = lines[name].get_color()
        axes.annotate(
            name,
            curves[name][-1],
            xytext=(1.02, height),
            textcoords="axes fraction",
            color=colour,
            verticalalignment="center",
            arrowprops={"arrowstyle": "-", "color": colour, "linestyle": ":", "relpos": (0, 0.5)},
        )
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("reports", type=Path, nargs="+")
    parser.add_argument("--output", "-o", type=Path, required=True, help="an .svg or a .png")
    parser.add_argument("--title", help="by default, the hardware")
    args = parser.parse_args()

    try:
        rows = [row for report in args.reports for row in json.loads(report.read_text())["rows"]]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read refine-bench's rows: {error}")
    hardware = {row["hardware"] for row in rows}
    if len(hardware) != 1:
        parser.error(f"the rows must be from one kind of hardware, not from {sorted(hardware)}")

    # The same figures give the same file.
    matplotlib.rcParams["svg.hashsalt"] = "tetrefine"
    figure = draw(curves_of(rows), args.title or hardware.pop())
    figure.savefig(args.output, dpi=150, bbox_inches="tight", metadata={"Date": None})


if __name__ == "__main__":
    main()
