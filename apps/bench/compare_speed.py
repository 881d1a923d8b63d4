#!/usr/bin/env python3
"""Times the CPU back end beside CGAL, TetGen, Gmsh and MFEM, and prints a Markdown table.

`./run compare` installs the peers, builds their drivers, and passes its arguments on to this.
Both sides get the same input and the same cores, one after the other, and must agree on the result.
"""

import argparse
import json
import math
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from whole_command import positive_kuhn

RAM_DISK = Path("/dev/shm")
FILE_BYTES_AT_FULL_SCALE = 10e9


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float


class Result(NamedTuple):
    timing: Timing
    vertices: int
    cells: int
    volume: float
    version: str = ""


def run(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        cause = (result.stderr or result.stdout).strip()
        raise RuntimeError(f"{' '.join(words)} exits with {result.returncode}: {cause}")
    return result.stdout


def time_process(*command: object) -> Timing:
    def now() -> Timing:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Timing(time.perf_counter(), usage.ru_utime + usage.ru_stime)

    start = now()
    run(*command)
    end = now()
    return Timing(end.seconds - start.seconds, end.cpu_seconds - start.cpu_seconds)


def median(timings: list[Timing]) -> Timing:
    return Timing(*(statistics.median(column) for column in zip(*timings, strict=True)))


def save_tetgen_table(file: Path, rows: Any, header: str, number_format: str) -> None:
    numbered = np.column_stack([np.arange(1, len(rows) + 1), rows])
    formats = ["%d"] + [number_format] * rows.shape[1]
    np.savetxt(file, numbered, fmt=formats, header=f"{len(rows)} {header}", comments="")


@dataclass
class Bench:
    """Runs the programs of both sides."""

    build: Path
    folder: Path
    scale: float
    threads: int
    repeats: int

    @property
    def backend(self) -> list[object]:
        return ["--backend", "cpu", "--threads", self.threads]

    def engine(self, row: str) -> Result:
        report = self.folder / "bench.json"
        options = ["--scale", self.scale, "--repeats", self.repeats, "--json", report]
        run(self.build / "refine-bench", row, "--no-download", *self.backend, *options)
        [figures] = json.loads(report.read_text())["rows"]
        timing = Timing(figures["seconds"], figures["cpu_seconds"])
        return Result(timing, figures["vertices"], figures["cells"], figures["volume"])

    def driver(self, peer: str, row: str, repeats: int | None = None) -> Result:
        program = self.build / "drivers" / f"time-{peer}"
        output = run(program, row, self.scale, self.threads, repeats or self.repeats)
        times = re.findall(r"^time (\S+) (\S+)$", output, re.MULTILINE)
        timing = median([Timing(float(clock), float(cpu)) for clock, cpu in times])
        version, vertices, cells, volume = output.split()[-4:]
        return Result(timing, int(vertices), int(cells), float(volume), version)

    @cached_property
    def files(self) -> tuple[Path, Path]:
        """The mesh and the points of the row `insert`, under the names that TetGen looks for."""
        vertices, cells = positive_kuhn(max(1, round(55 * self.scale ** (1 / 3))))
        points = np.random.default_rng(1).random((int(1e7 * self.scale), 3))
        save_tetgen_table(self.folder / "cube.node", vertices, "3 0 0", "%.17g")
        save_tetgen_table(self.folder / "cube.ele", cells + 1, "4 0", "%d")
        save_tetgen_table(self.folder / "cube.a.node", points, "3 0 0", "%.17g")
        return self.folder / "cube.ele", self.folder / "cube.a.node"

    def read_back(self, mesh: Path, timing: Timing, version: str = "") -> Result:
        """`refine` refuses a mesh that is folded or has a flat cell."""
        report = self.folder / "mesh.json"
        run(self.build / "refine", mesh, "--report", report, *self.backend)
        figures = json.loads(report.read_text())
        return Result(timing, figures["vertices"], figures["cells"], figures["volume"], version)

    def command(self, *options: str) -> Result:
        mesh, points = self.files
        output = self.folder / "out.ele"
        command = [self.build / "refine", mesh, "--insert", points, *options, "-o", output]
        timings = []
        for _ in range(self.repeats):
            for old in self.folder.glob("out.*"):
                old.unlink()
            timings.append(time_process(*command, *self.backend))
        return self.read_back(output, median(timings))

    @cached_property
    def tetgen(self) -> Result:
        """Quiet, and with no files of faces or edges."""
        program = self.build / "peers" / "bin" / "tetgen"
        timing = time_process(program, "-riQF", self.files[0])
        version = re.findall(r"Version (\S+)", run(program, "-h"))[0]
        return self.read_back(self.folder / "cube.1.ele", timing, version)


class Row(NamedTuple):
    ours: Callable[[Bench], Result]
    theirs: Callable[[Bench], Result]
    # With a place for its version.
    peer: str
    # The share by which the counts of vertices and of cells may differ.
    slack: tuple[float, float] = (0, 0)


# TetGen and MFEM take so long that they run once.
ROWS = {
    # A point that is next to a face snaps to it here, and so splits two cells.
    "insert": Row(
        lambda bench: bench.engine("insert"),
        lambda bench: bench.driver("cgal", "insert"),
        "CGAL {} `Triangulation_3`, Hilbert-sorted, with hints",
        slack=(0, 1e-3),
    ),
    # Only TetGen restores the Delaunay property, which makes over twice the cells.
    "command": Row(
        lambda bench: bench.command(),
        lambda bench: bench.tetgen,
        "TetGen {} `-ri`",
        slack=(1e-3, 0.6),
    ),
    "command-delaunay": Row(
        lambda bench: bench.command("--delaunay"),
        lambda bench: bench.tetgen,
        "TetGen {} `-ri`",
        slack=(1e-3, 0.01),
    ),
    "uniform": Row(
        lambda bench: bench.engine("uniform"),
        lambda bench: bench.driver("gmsh", "uniform"),
        "Gmsh {} `refine`",
    ),
    "size": Row(
        lambda bench: bench.engine("size"),
        lambda bench: bench.driver("mfem", "size", repeats=1),
        "MFEM {} `GeneralRefinement`",
        slack=(0.01, 0.01),
    ),
    "delaunay": Row(
        lambda bench: bench.engine("delaunay"),
        lambda bench: bench.driver("cgal", "delaunay"),
        "CGAL {} `Delaunay_triangulation_3` with TBB",
    ),
}


def compare(name: str, bench: Bench) -> str:
    """A line of the table."""
    row = ROWS[name]
    ours, theirs = row.ours(bench), row.theirs(bench)
    if not (
        math.isclose(ours.vertices, theirs.vertices, rel_tol=row.slack[0])
        and math.isclose(ours.cells, theirs.cells, rel_tol=row.slack[1])
        and math.isclose(ours.volume, theirs.volume, rel_tol=1e-9)
    ):
        raise RuntimeError(f"the results of {name} differ:\n  ours: {ours}\n  theirs: {theirs}")
    columns = [f"`{name}`", row.peer.format(theirs.version)]
    for side in (theirs, ours):
        columns += [f"{side.cells:,}", "{:.3f} ({:.2f})".format(*side.timing)]
    columns.append(f"{theirs.timing.seconds / ours.timing.seconds:.1f}")
    return f"| {' | '.join(columns)} |"


def scratch_folder(scale: float) -> Path | None:
    """The RAM disk, if it has room."""
    needed = FILE_BYTES_AT_FULL_SCALE * scale
    return RAM_DISK if RAM_DISK.is_dir() and shutil.disk_usage(RAM_DISK).free > needed else None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; all by default")
    parser.add_argument("--build", type=Path, default=Path("build-cpu"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3, help="a time is the median of these")
    parser.add_argument("--scale", type=float, default=0.1, help="as for refine-bench")
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; the rows are {', '.join(ROWS)}")
    if not all(value > 0 for value in (args.threads, args.repeats, args.scale)):
        parser.error("--threads, --repeats and --scale must be positive")
    if args.threads > len(os.sched_getaffinity(0)):
        parser.error(f"there are fewer cores than {args.threads} threads")
    return args


def main() -> None:
    args = parse_arguments()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])
    print(f"Threads: {args.threads}. Scale: {args.scale}. In brackets, the time of all threads.\n")
    print("| row | peer | its cells | its seconds | our cells | our seconds | ratio |")
    print("|---|---|--:|--:|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory(dir=scratch_folder(args.scale)) as folder:
        bench = Bench(args.build.resolve(), Path(folder), args.scale, args.threads, args.repeats)
        for name in args.rows or ROWS:
            print(compare(name, bench), flush=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"compare_speed.py: {error}")
