"""Checks the demo's files in ParaView, and renders the manual's views from them.

usage: pvpython pictures.py DEMO_FOLDER PICTURE_FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from checks import check_run, fetch
from panel import Camera, Panel, Scale, Vector, save_side_by_side
from paraview import simple

QUALITY = Scale(
    "CELLS",
    "quality",
    "quality",
    {0: "a50026", 0.25: "f46d43", 0.5: "fee08b", 0.75: "8fd0c3", 1: "3a86c8"},
)
BUCKET_SIZE = Scale(
    "POINTS", "bucket_size", "cells in the bucket", {2: "ffd21f", 5: "f0501e", 8: "6a0f8e"}
)


def cut(source: Any, origin: Vector, normal: Vector) -> Any:
    """Removes what lies on the side of the normal, and leaves the other cells whole."""
    clip = simple.Clip(Input=source, Crinkleclip=1)
    clip.ClipType.Origin, clip.ClipType.Normal = origin, normal
    return clip


def cut_away(source: Any, corner: Vector, lengths: Vector) -> Any:
    """The same for what lies in a box."""
    clip = simple.Clip(Input=source, ClipType="Box", Invert=0, Crinkleclip=1)
    clip.ClipType.Position, clip.ClipType.Length = corner, lengths
    return clip


def winners(series: Any, radius: float) -> Any:
    """A ball on each vertex that the time step's round has made."""
    points = simple.ConvertToPointCloud(Input=series, CellGenerationMode="Vertex cells")
    won = simple.Threshold(
        Input=points, Scalars=["POINTS", "won"], LowerThreshold=1, UpperThreshold=1
    )
    balls = simple.Glyph(Input=won, GlyphType="Sphere", GlyphMode="All Points")
    balls.ScaleArray, balls.ScaleFactor = ["POINTS", "No scale array"], 2 * radius
    return balls


def before_and_after(
    series: Any,
    result: Any,
    section_of: Callable[[Any], Any],
    camera: Camera,
    words: tuple[str, str] = ("Before", "After"),
) -> list[Panel]:
    panels = []
    for word, source in zip(words, (series, result), strict=True):
        cells = simple.ExtractCellsByType(Input=source, CellTypes=["Tetrahedron"])
        panel = Panel(camera, 0)
        panel.show_cells(section_of(cells), QUALITY)
        panel.show_title(f"{word}: {fetch(cells).GetNumberOfCells():,} cells")
        panels.append(panel)
    panels[-1].show_legend(QUALITY)
    return panels


def draw_housing(series: Any, result: Any) -> list[Panel]:
    section_of = partial(cut_away, corner=(0, -100, -10), lengths=(100, 97, 110))
    camera = Camera(focus=(5, 0, 37), offset=(176, -294, 150), size=(800, 560))
    return before_and_after(series, result, section_of, camera)


def draw_bore(faceted: Any, rounded: Any) -> list[Panel]:
    camera = Camera(focus=(0, -10, 55), offset=(36, -200, 28), size=(800, 560))
    return before_and_after(faceted, rounded, lambda cells: cells, camera, ("--adapt", "--curved"))


def draw_ground(series: Any, result: Any) -> list[Panel]:
    # Along the middle line of electrodes, which passes the borehole.
    section_of = partial(cut, origin=(512_042, 5_712_138, 0), normal=(0.075, -1, 0))
    camera = Camera(focus=(512_205, 5_712_200, 205), offset=(270, -830, 600), size=(800, 560))
    return before_and_after(series, result, section_of, camera)


def draw_rounds(series: Any) -> list[Panel]:
    camera = Camera(focus=(2, 0, 36), offset=(160, -350, 150), size=(540, 420))
    balls = winners(series, radius=1.1)
    panels = []
    for time in (1, 8, 16):
        panel = Panel(camera, time)
        panel.show_ghost(series)
        panel.show_points(balls, BUCKET_SIZE)
        panel.show_title(f"Winners of round {time}")
        panels.append(panel)
    panels[-1].show_legend(BUCKET_SIZE)
    return panels


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    demo, pictures = (Path(argument) for argument in sys.argv[1:])
    for name in ("insertion", "ground", "housing"):
        check_run(demo, name)

    def source(name: str) -> Any:
        return simple.OpenDataFile(str(demo / name))

    housing = draw_housing(source("housing.pvd"), source("housing.vtu"))
    save_side_by_side(housing, pictures / "housing.png")
    bore = draw_bore(source("faceted.vtu"), source("round.vtu"))
    save_side_by_side(bore, pictures / "bore.png")
    ground = draw_ground(source("insertion.pvd"), source("ground.vtu"))
    save_side_by_side(ground, pictures / "ground.png")
    save_side_by_side(draw_rounds(source("housing.pvd")), pictures / "rounds.png")


if __name__ == "__main__":
    main()
