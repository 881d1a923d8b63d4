#!/usr/bin/env python3
"""Makes housing.msh: an invented bearing housing, in millimetres.

Needs Gmsh's Python API: pip install gmsh
"""

import math
from pathlib import Path

import gmsh

Entity = tuple[int, int]  # Gmsh's dimension and tag

# The shaft runs along y, at this height above the underside.
SHAFT_HEIGHT, BORE_RADIUS, BOSS_RADIUS, BOSS_WIDTH = 52.0, 18.0, 35.0, 44.0
BOLT_X, BOLT_RADIUS, FOOT_RADIUS, FOOT_HEIGHT = 68.0, 7.5, 22.0, 14.0
CELL_SIZE = 6.5

occ = gmsh.model.occ


def along_shaft(radius: float, length: float) -> Entity:
    return 3, occ.addCylinder(0, -length / 2, SHAFT_HEIGHT, 0, length, 0, radius)


def upright(x: float, radius: float, height: float) -> Entity:
    return 3, occ.addCylinder(x, 0, 0, 0, 0, height, radius)


def add_foot() -> list[Entity]:
    """A plate with round ends, and a pad for each bolt."""
    plate = (3, occ.addBox(-BOLT_X, -FOOT_RADIUS, 0, 2 * BOLT_X, 2 * FOOT_RADIUS, FOOT_HEIGHT))
    ends = [upright(x, FOOT_RADIUS, FOOT_HEIGHT) for x in (-BOLT_X, BOLT_X)]
    pads = [upright(x, 14, FOOT_HEIGHT + 5) for x in (-BOLT_X, BOLT_X)]
    return [plate, *ends, *pads]


def add_web() -> Entity:
    """The flanks that carry the boss."""
    corners = [(-49, FOOT_HEIGHT), (49, FOOT_HEIGHT), (29, 62), (-29, 62)]
    points = [occ.addPoint(x, -11, z) for x, z in corners]
    sides = [occ.addLine(points[i - 1], points[i]) for i in range(4)]
    face = (2, occ.addPlaneSurface([occ.addCurveLoop(sides)]))
    web: Entity = next(part for part in occ.extrude([face], 0, 22, 0) if part[0] == 3)
    return web


def is_bore(face: Entity) -> bool:
    area = 2 * math.pi * BORE_RADIUS * BOSS_WIDTH
    return math.isclose(occ.getMass(*face), area, rel_tol=1e-6)


def build_housing() -> None:
    body, _ = occ.fuse([along_shaft(BOSS_RADIUS, BOSS_WIDTH)], [add_web(), *add_foot()])
    bolts = [upright(x, BOLT_RADIUS, 2 * FOOT_HEIGHT) for x in (-BOLT_X, BOLT_X)]
    body, _ = occ.cut(body, [along_shaft(BORE_RADIUS, 2 * BOSS_WIDTH), *bolts])
    occ.synchronize()

    bore = [face for face in gmsh.model.getEntities(2) if is_bore(face)]
    gmsh.model.addPhysicalGroup(3, [tag for _, tag in body], 1, "cast iron")
    gmsh.model.addPhysicalGroup(2, [tag for _, tag in bore], 11, "bore")


def write_mesh(path: Path) -> None:
    gmsh.option.setNumber("Mesh.MeshSizeMax", CELL_SIZE)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 12)
    gmsh.option.setNumber("Mesh.OptimizeThreshold", 0.45)
    gmsh.option.setNumber("Mesh.MshFileVersion", 4.1)
    gmsh.model.mesh.generate(3)
    gmsh.write(str(path))


def main() -> None:
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Verbosity", 2)
    build_housing()
    write_mesh(Path(__file__).parent / "housing.msh")
    gmsh.finalize()


if __name__ == "__main__":
    main()
