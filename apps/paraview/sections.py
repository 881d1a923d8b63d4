#!/usr/bin/env python3
"""Draws the guide's sections through the outputs of `refine`. Needs matplotlib and PyVista.

usage: sections.py REFINE PICTURE_FOLDER
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyvista
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

MESHES = Path(__file__).parents[2] / "meshes"


def tetrahedra(path: Path) -> Any:
    grid: Any = pyvista.read(path)
    return grid.extract_cells_by_type(pyvista.CellType.TETRA)


def draw(sections: dict[str, Any], array: str, picture: Path, **colours: Any) -> None:
    """Draws each section as seen along y, under its title."""
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    panels = figure.subplots(1, len(sections))
    for panel, (title, section) in zip(panels, sections.items(), strict=True):
        polygons = [section.points[face][:, [0, 2]] for face in section.irregular_faces]
        cells = PolyCollection(
            polygons, array=section[array], edgecolor="0.15", linewidth=0.25, **colours
        )
        panel.add_collection(cells)
        panel.autoscale()
        panel.set(title=title, aspect="equal")
        panel.set_axis_off()
    figure.colorbar(cells, ax=panels, label=array, shrink=0.7)
    figure.savefig(picture, dpi=100)
    # A palette makes the file a third of the size.
    Image.open(picture).convert("RGB").quantize().save(picture, optimize=True)


def solve(model: Path) -> None:
    """The guide's stand-in for a solver."""

    def front(points: Any) -> Any:
        return np.tanh((np.linalg.norm(points - [30, 0, 20], axis=1) - 35) / 3)

    grid: Any = pyvista.read(model)
    grid["u"] = front(grid.points)
    grid["error"] = abs(grid.point_data_to_cell_data()["u"] - front(grid.cell_centers().points))
    grid.save(model)


def draw_error(refine: str, work: Path, picture: Path) -> None:
    model = work / "model.vtu"
    subprocess.run([refine, MESHES / "housing.msh", "-o", model], check=True)
    solve(model)
    before = tetrahedra(model)
    for _ in range(8):
        subprocess.run([refine, model, "--mark-top", "error:0.1", "-o", model], check=True)
        solve(model)
    sections = {
        f"{title}: {mesh.n_cells:,} cells": mesh.slice("y", origin=(0, 1, 0))
        for title, mesh in (("Before", before), ("After 8 passes", tetrahedra(model)))
    }
    draw(sections, "error", picture, cmap="YlOrRd", clim=(0, 0.2))


def draw_mending(refine: str, work: Path, picture: Path) -> None:
    survey, mended = work / "survey.vtu", work / "mended.vtu"
    insert = ["--insert", MESHES / "electrodes.csv", "--snap", "0.5"]
    size = ["--size-at-points", "8", "--grade", "0.8"]
    for arguments in (
        [MESHES / "ground.msh", *insert, *size, "-o", survey],
        [survey, "--improve", "-o", mended],
    ):
        subprocess.run([refine, *map(str, arguments), "--diagnostics"], check=True)
    sections = {}
    for title, path in (("Before", survey), ("After", mended)):
        mesh = tetrahedra(path)
        # The top of the borehole, seen from just beside the middle line of electrodes.
        near = mesh.cell_centers().points - [512_140, 0, 275]
        part = mesh.extract_cells((abs(near[:, 0]) < 55) & (near[:, 2] > -35))
        section = part.slice((0.075, -1, 0), origin=(512_042, 5_712_137, 0))
        sections[f"{title}: {np.sum(mesh['quality'] < 0.3):,} cells under 0.3"] = section
    draw(sections, "quality", picture, cmap="RdYlBu", clim=(0, 1))


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    refine, pictures = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as work:
        draw_error(refine, Path(work), pictures / "error.png")
        draw_mending(refine, Path(work), pictures / "mending.png")


if __name__ == "__main__":
    main()
