#!/usr/bin/env python3
"""Compares adaptation by `refine` and by Mmg on the unit cube, and prints Markdown tables.

`./run compare adapt` installs Mmg, and passes its other arguments on to this. Both programs get the
same files and one thread. A fit is the share of edges within a factor of sqrt(2) of the aim / the
least quality / the mean quality, in the exact metric.
"""

import argparse
import math
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compare_speed import time_process
from metric_fit import (
    METRICS,
    Mesh,
    evaluate,
    fit,
    interpolation_error,
    read_medit,
    scaled,
    write_medit,
)
from whole_command import positive_kuhn

PASSES = 10
# A timed pass starts from a mesh that Mmg has made for this share of the cells.
TIMED_START = 1 / 25
# Each then has about 200,000 cells.
TIMED_SCALES = {"isotropic": 5, "polar-2": 3}
FIELD = "tanh((x + 1.3)**20 * (y - 0.3)**9 * z)"
FIELD_VERTICES = 5000


@dataclass
class Bench:
    refine_program: Path
    mmg_program: Path
    folder: Path
    scale: float
    repeats: int

    def refine(self, *options: object) -> list[object]:
        files = [self.folder / "in.mesh", "-o", self.folder / "out.mesh"]
        return [self.refine_program, *files, *options, "--backend", "cpu", "--threads", 1]

    def commands(self) -> dict[str, list[object]]:
        """Those that adapt to the solution beside the mesh."""
        files = ["-in", self.folder / "in.mesh", "-out", self.folder / "out.mesh"]
        mmg = [self.mmg_program, *files, "-sol", self.folder / "in.sol", "-hgrad", -1]
        return {"Mmg": mmg, "refine": self.refine("--metric", "sol")}

    def adapt(self, command: list[object], mesh: Mesh, solution: str) -> tuple[Mesh, float]:
        """The result, and the seconds that the whole command takes."""
        write_medit(self.folder / "in.mesh", mesh, evaluate(solution, mesh.points))
        for old in self.folder.glob("out.*"):
            old.unlink()
        seconds = time_process(*command).seconds
        result = read_medit(self.folder / "out.mesh")
        volumes = result.volumes()
        if volumes.min() <= 0 or not math.isclose(volumes.sum(), 1, rel_tol=1e-6):
            raise RuntimeError(f"the cells of {command[0]} do not fill the cube")
        return result, seconds

    def converge(self, command: list[object], solution: str, passes: int = PASSES) -> Mesh:
        """From Kuhn-3, with the solution written afresh at the vertices for each pass."""
        mesh = Mesh(*positive_kuhn(3))
        for _ in range(passes):
            mesh, _ = self.adapt(command, mesh, solution)
        return mesh


def print_row(*columns: object) -> None:
    print("|", " | ".join(map(str, columns)), "|", flush=True)


def print_header(*columns: str) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def speed_table(bench: Bench) -> None:
    """One pass that multiplies the cells."""
    print_header("metric", "cells in", "program", "cells", "seconds", "cells a second", "fit")
    for name, scale in TIMED_SCALES.items():
        metric = scaled(METRICS[name], scale * bench.scale)
        start = bench.converge(bench.commands()["Mmg"], scaled(metric, TIMED_START))
        for program, command in bench.commands().items():
            runs = [bench.adapt(command, start, metric) for _ in range(bench.repeats)]
            mesh, seconds = runs[0][0], statistics.median(seconds for _, seconds in runs)
            cells = len(mesh.cells)
            figures = f"{cells:,}", f"{seconds:.2f}", f"{cells / seconds:,.0f}", fit(mesh, metric)
            print_row(f"`{name}`", f"{len(start.cells):,}", program, *figures)


def fit_table(bench: Bench) -> None:
    """Passes with the metric at the vertices, and one call with it as expressions."""
    print_header("metric", f"Mmg, {PASSES} passes", f"refine, {PASSES} passes", "refine, one call")
    for name, full_metric in METRICS.items():
        metric = scaled(full_metric, bench.scale)
        meshes = [bench.converge(command, metric) for command in bench.commands().values()]
        options = ["--metric", metric] if ";" in metric else ["--size", metric, "--adapt"]
        meshes.append(bench.converge(bench.refine(*options), "0", passes=1))
        print_row(f"`{name}`", *(f"{fit(mesh, metric)} ({len(mesh.cells):,})" for mesh in meshes))


def field_table(bench: Bench) -> None:
    """Passes that adapt to the values of a field at the vertices."""
    print_header("field", "vertices", "L2 error", "error x vertices^(2/3)")
    command = bench.refine("--error-of", "sol", "--vertices", round(FIELD_VERTICES * bench.scale))
    mesh = bench.converge(command, FIELD)
    error, vertices = interpolation_error(mesh, FIELD), len(mesh.points)
    print_row(f"`{FIELD}`", f"{vertices:,}", f"{error:.2e}", f"{error * vertices ** (2 / 3):.2f}")


TABLES: dict[str, Callable[[Bench], None]] = {
    "speed": speed_table,
    "fit": fit_table,
    "field": field_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; all by default")
    parser.add_argument("--refine", type=Path, default="build/refine", help="the program")
    parser.add_argument("--mmg", type=Path, default="mmg3d_O3", help="the program")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the cells")
    parser.add_argument("--repeats", type=int, default=3, help="a time is the median of these")
    args = parser.parse_args()
    if unknown := [name for name in args.tables if name not in TABLES]:
        parser.error(f"there is no table {unknown[0]}; the tables are {', '.join(TABLES)}")
    if not (args.scale > 0 and args.repeats > 0):
        parser.error("--scale and --repeats must be positive")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.refine, args.mmg, Path(folder), args.scale, args.repeats)
        for name in args.tables or TABLES:
            TABLES[name](bench)
            print()


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"compare_adapt.py: {error}")
