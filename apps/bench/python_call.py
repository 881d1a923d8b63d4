#!/usr/bin/env python3
"""Times `Mesh.insert` of 1M random points into Kuhn-55, as `refine-bench` times its insert row.

The points are already in the back end's memory. Each run has a fresh mesh, and the first, which
warms the pool, is not counted.
"""

import argparse
import importlib
import statistics
import time
from typing import Any

import numpy as np
from whole_command import kuhn

import tetrefine


def in_library(points: Any, library: str) -> Any:
    module = importlib.import_module(library)
    return module.asarray(points, device="cuda") if library == "torch" else module.asarray(points)


def time_insert(mesh: tetrefine.Mesh, points: Any) -> float:
    start = time.perf_counter()
    result = mesh.insert(points)
    seconds = time.perf_counter() - start
    if result.count(tetrefine.PointStatus.OUTSIDE) or result.count(tetrefine.PointStatus.FAILED):
        raise SystemExit(f"wrong result: points were left out: {result}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=["cupy", "torch", "numpy"], help="numpy runs on the CPU")
    parser.add_argument("--points", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=21)
    args = parser.parse_args()

    context = tetrefine.Context("cpu" if args.library == "numpy" else "cuda")
    vertices, cells = kuhn(55)
    points = in_library(np.random.default_rng(1).random((args.points, 3)), args.library)
    times = []
    for _ in range(1 + args.repeats):
        mesh = tetrefine.Mesh(vertices, cells, context=context)
        times.append(1000 * time_insert(mesh, points))
    mesh.validate()
    times = times[1:]
    print(
        f"{context.description}, {args.library}: {args.points} points, {mesh.cell_count} cells, "
        f"median {statistics.median(times):.3f} ms ({min(times):.3f} to {max(times):.3f})"
    )


if __name__ == "__main__":
    main()
