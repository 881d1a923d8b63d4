#!/usr/bin/env python3
"""Times `refine` from the start of its process to the end, on one large job and two small ones.

The inputs are made in a temporary folder within the scratch folder, which should be a RAM disk with
2 GB free. The first run of each job is not counted.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

GMSH_TETRAHEDRON = 4


class Job(NamedTuple):
    name: str
    arguments: list[str | Path]
    least_cells: int
    most_cells: int


def kuhn(n: int) -> tuple[Any, Any]:
    """The unit cube as n^3 cubes of 6 cells, numbered as in apps/shapes/shapes.hpp."""
    side = n + 1
    vertices = np.indices((side, side, side)).reshape(3, -1)[::-1].T / n
    corners = np.arange(side**3).reshape(side, side, side)[:n, :n, :n]
    paths = [np.cumsum((0, *steps)) for steps in itertools.permutations((1, side, side * side))]
    return vertices, (corners.reshape(-1, 1, 1) + np.array(paths)).reshape(-1, 4)


def positive_kuhn(n: int) -> tuple[Any, Any]:
    """The same with no cell inverted, as other programs need it."""
    vertices, cells = kuhn(n)
    inverted = np.linalg.det(vertices[cells[:, 1:]] - vertices[cells[:, :1]]) < 0
    cells[inverted] = cells[inverted][:, [1, 0, 2, 3]]
    return vertices, cells


def save_kuhn(refine: Path, folder: Path, n: int) -> tuple[Path, Path]:
    """As a text .msh and a binary .vtu."""
    vertices, cells = kuhn(n)
    msh, vtu = folder / f"kuhn{n}.msh", folder / f"kuhn{n}.vtu"
    with msh.open("w") as file:
        file.write(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{len(vertices)}\n")
        file.writelines(f"{i} {x} {y} {z}\n" for i, (x, y, z) in enumerate(vertices.tolist(), 1))
        file.write(f"$EndNodes\n$Elements\n{len(cells)}\n")
        file.writelines(
            f"{i} {GMSH_TETRAHEDRON} 0 {a} {b} {c} {d}\n"
            for i, (a, b, c, d) in enumerate((cells + 1).tolist(), 1)
        )
        file.write("$EndElements\n")
    subprocess.run([refine, msh, "-o", vtu, "--backend", "cpu"], check=True, stdout=subprocess.PIPE)
    return msh, vtu


def insertion(name: str, mesh: Path, cells: int, points: int) -> Job:
    """A point adds three cells, but for the rare one that is snapped to a face or an edge."""
    cloud = mesh.with_name(f"{points}.npy")
    np.save(cloud, np.random.default_rng(1).random((points, 3)))
    expected = cells + 3 * points
    return Job(
        name, [mesh, "--insert", cloud], expected - points // 1000, expected + points // 1000
    )


def run_once(command: list[str | Path], job: Job, folder: Path) -> dict[str, Any]:
    """The command's report, with the wall time among its seconds."""
    output, report_file = folder / "out.vtu", folder / "report.json"
    command = [*command, *job.arguments, "-o", output, "--report", report_file]
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.PIPE)
    wall = time.perf_counter() - start

    report: dict[str, Any] = json.loads(report_file.read_text())
    cells = report["cells"]
    with output.open("rb") as file:
        is_in_file = f'NumberOfCells="{cells}"'.encode() in file.read(4096)
    if not (job.least_cells <= cells <= job.most_cells and is_in_file):
        raise SystemExit(f"wrong result: {job.name} gave {cells} cells")
    output.unlink()
    seconds = report["seconds"]
    report["seconds"] = {"wall": wall, **seconds, "other": wall - sum(seconds.values())}
    return report


def measure(command: list[str | Path], job: Job, folder: Path, repeats: int) -> None:
    reports = [run_once(command, job, folder) for _ in range(1 + repeats)][1:]
    times = {part: [each["seconds"][part] for each in reports] for part in reports[0]["seconds"]}
    wall = times.pop("wall")
    parts = ", ".join(f"{part} {statistics.median(each):.3f}" for part, each in times.items())
    print(
        f"{job.name}: {reports[0]['cells']} cells on {reports[0]['device']}, "
        f"median {statistics.median(wall):.3f} s ({min(wall):.3f} to {max(wall):.3f}); {parts}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("refine", type=Path, help="the program")
    parser.add_argument("scratch", type=Path, help="a folder, such as /dev/shm")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--points", type=int, default=10_000_000, help="of the large job")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()

    refine = args.refine.resolve()
    with tempfile.TemporaryDirectory(dir=args.scratch) as name:
        folder = Path(name)
        small_msh, small_vtu = save_kuhn(refine, folder, 12)
        _, large_vtu = save_kuhn(refine, folder, 55)
        for job in (
            insertion("small .msh", small_msh, 6 * 12**3, 1000),
            insertion("small .vtu", small_vtu, 6 * 12**3, 1000),
            insertion("large .vtu", large_vtu, 6 * 55**3, args.points),
        ):
            measure([refine, "--backend", args.backend], job, folder, args.repeats)


if __name__ == "__main__":
    main()
