#!/usr/bin/env python3
"""Makes ground.msh and electrodes.csv: an invented site for a resistivity survey.

Needs Gmsh's Python API: pip install gmsh
"""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

import gmsh

Point = tuple[float, float, float]
Entity = tuple[int, int]  # Gmsh's dimension and tag
Triangle = tuple[Point, Point, Point]

# The site is drawn in metres from its south-west corner, which has these map coordinates.
EASTING, NORTHING = 512_000.0, 5_712_000.0
LENGTH, WIDTH, FLOOR = 400.0, 300.0, 120.0
BOREHOLE_X, BOREHOLE_Y, BOREHOLE_TOP, BOREHOLE_FOOT = 120.0, 150.0, 275.0, 165.0
CELL_SIZE = 30.0

SURFACE_GROUP = 11

occ = gmsh.model.occ


def on_map(x: float, y: float, z: float) -> Point:
    return EASTING + x, NORTHING + y, z


def topography(x: float, y: float) -> float:
    """Two hills and a valley on a gentle slope."""

    def hill(height: float, centre_x: float, centre_y: float, radius: float) -> float:
        return height * math.exp(-((x - centre_x) ** 2 + (y - centre_y) ** 2) / radius**2)

    return 300 + 0.03 * x + hill(38, 95, 205, 85) + hill(26, 320, 80, 75) - hill(14, 225, 190, 70)


def base_of_overburden(x: float, y: float) -> float:
    return 0.5 * topography(x, y) + 112


def top_of_basement(x: float, y: float) -> float:
    return 222 - 0.05 * x + 8 * math.sin(y / 60)


HORIZONS = (topography, base_of_overburden, top_of_basement)


# --- Geometry ---


def add_layers() -> list[Entity]:
    """Cuts a block along the horizons, and returns the layers from the top down."""
    sheets = []
    for height in HORIZONS:
        grid = [(LENGTH * i / 10, WIDTH * j / 10) for j in range(-1, 12) for i in range(-1, 12)]
        controls = [occ.addPoint(*on_map(x, y, height(x, y))) for x, y in grid]
        sheets.append((2, occ.addBSplineSurface(controls, 13)))
        occ.remove([(0, control) for control in controls])

    block = occ.addBox(*on_map(0, 0, FLOOR), LENGTH, WIDTH, 300)
    pieces, _ = occ.fragment([(3, block)], sheets)
    air, *layers = sorted(
        (piece for piece in pieces if piece[0] == 3),
        key=lambda piece: -occ.getCenterOfMass(*piece)[2],
    )
    occ.remove([air], recursive=True)
    occ.remove(occ.getEntities(2), recursive=True)  # Only those that bound no layer go.
    return layers


def add_ore_body() -> Entity:
    centre = on_map(215, 140, 168)
    lens = (3, occ.addSphere(*centre, 1))
    occ.dilate([lens], *centre, 52, 38, 22)
    occ.rotate([lens], *centre, 0, 0, 1, math.radians(25))
    return lens


def add_fault() -> Entity:
    """A plane that dips steeply east and ends inside the ground."""
    corners = [(295, 50, 250), (310, 250, 250), (350, 250, 145), (335, 50, 145)]
    points = [occ.addPoint(*on_map(*corner)) for corner in corners]
    sides = [occ.addLine(points[i - 1], points[i]) for i in range(4)]
    return 2, occ.addPlaneSurface([occ.addCurveLoop(sides)])


def add_borehole() -> Entity:
    ends = [on_map(BOREHOLE_X, BOREHOLE_Y, z) for z in (BOREHOLE_TOP, BOREHOLE_FOOT)]
    return 1, occ.addLine(*(occ.addPoint(*end) for end in ends))


def add_group(number: int, name: str, entities: list[Entity]) -> None:
    gmsh.model.addPhysicalGroup(entities[0][0], [tag for _, tag in entities], number, name)


def tag_boundary() -> None:
    faces = gmsh.model.getBoundary(gmsh.model.getEntities(3), oriented=False)
    surface = max(faces, key=lambda face: occ.getCenterOfMass(*face)[2])
    add_group(SURFACE_GROUP, "ground surface", [surface])
    add_group(12, "far field", [face for face in faces if face != surface])


def build_site() -> None:
    source = (0, occ.addPoint(*on_map(50, 60, 170)))
    parts = [*add_layers(), add_ore_body(), add_fault(), add_borehole(), source]
    _, pieces = occ.fragment(parts, [])
    occ.synchronize()

    overburden, sandstone, basement_and_ore, ore, fault, borehole, source_point = pieces
    basement = [piece for piece in basement_and_ore if piece not in ore]
    add_group(1, "overburden", overburden)
    add_group(2, "sandstone", sandstone)
    add_group(3, "basement", basement)
    add_group(4, "ore body", ore)
    add_group(5, "bedrock", sandstone + basement)  # Groups may overlap.
    tag_boundary()
    add_group(13, "fault", fault)
    add_group(21, "borehole", borehole)
    add_group(31, "current source", source_point)


def write_mesh(path: Path) -> None:
    gmsh.option.setNumber("Mesh.MeshSizeMax", CELL_SIZE)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 9)
    gmsh.option.setNumber("Mesh.MeshSizeMin", CELL_SIZE / 2.5)
    gmsh.option.setNumber("Mesh.OptimizeThreshold", 0.45)
    gmsh.option.setNumber("Mesh.MshFileVersion", 4.1)
    gmsh.model.mesh.generate(3)
    gmsh.write(str(path))


# --- Electrodes ---


def surface_triangles() -> list[Triangle]:
    def position(node: int) -> Point:
        x, y, z = gmsh.model.mesh.getNode(node)[0]
        return x, y, z

    (surface,) = gmsh.model.getEntitiesForPhysicalGroup(2, SURFACE_GROUP)
    corners = [position(node) for node in gmsh.model.mesh.getElementsByType(2, surface)[1]]
    return list(zip(corners[0::3], corners[1::3], corners[2::3], strict=True))


def drape(triangles: list[Triangle], site_x: float, site_y: float) -> Point:
    """The point of the meshed surface above a place on the site."""
    x, y, _ = on_map(site_x, site_y, 0)

    def area(p: Point, q: Point) -> float:
        return (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x)

    for a, b, c in triangles:
        areas = area(b, c), area(c, a), area(a, b)
        weights = [part / sum(areas) for part in areas]
        if min(weights) >= 0:
            return x, y, weights[0] * a[2] + weights[1] * b[2] + weights[2] * c[2]
    raise ValueError(f"({site_x}, {site_y}) is off the site")


def electrodes() -> Iterator[tuple[str, Point]]:
    """Five lines on the surface, a string down the borehole, and one down a hole not meshed."""
    triangles = surface_triangles()
    for line in range(5):
        for station in range(40):
            x, y = 42 + 8 * station, 48 + 45 * line + 0.6 * station
            yield f"L{line + 1}-{station + 1:02}", drape(triangles, x, y)
    for level in range(12):
        yield f"BH1-{level + 1:02}", on_map(BOREHOLE_X, BOREHOLE_Y, BOREHOLE_TOP - 9 * level)
    for level in range(12):
        yield f"BH2-{level + 1:02}", on_map(240 - 2.5 * level, 128 + level, 285 - 11.5 * level)


def write_electrodes(path: Path) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["label", "x", "y", "z"])
        for label, point in electrodes():
            table.writerow([label, *(f"{value:.6f}" for value in point)])


def main() -> None:
    folder = Path(__file__).parent
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Verbosity", 2)
    build_site()
    write_mesh(folder / "ground.msh")
    write_electrodes(folder / "electrodes.csv")
    gmsh.finalize()


if __name__ == "__main__":
    main()
