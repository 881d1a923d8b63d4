#!/usr/bin/env python3
"""Meshes a STEP file coarsely with Gmsh, and adapts the mesh with and without its CAD surfaces."""

import argparse
import math
import tempfile
from pathlib import Path

import gmsh
import numpy as np
from numpy.typing import NDArray

import tetrefine

Points = NDArray[np.float64]
Numbers = NDArray[np.int32]
TRIANGLE, TETRAHEDRON = 2, 4


def write_handle(path: Path) -> None:
    """Half a torus on a plate."""
    occ = gmsh.model.occ
    plate = occ.addBox(-40, -10, -15, 80, 10, 30)
    occ.fuse([(3, plate)], [(3, occ.addTorus(0, 0, 0, 25, 8, angle=np.pi))])
    occ.synchronize()
    gmsh.write(str(path))
    gmsh.clear()


def mesh_coarsely(size: float) -> tetrefine.Mesh:
    """Each triangle has the number of its CAD face as its entity."""
    gmsh.option.setNumber("Mesh.MeshSizeMax", size)
    gmsh.option.setNumber("Mesh.MeshSizeFromCurvature", 12)
    gmsh.model.mesh.generate(3)
    numbers, coordinates, _ = gmsh.model.mesh.getNodes()
    number_to_vertex = np.zeros(int(numbers.max()) + 1, int)
    number_to_vertex[numbers] = np.arange(len(numbers))

    def elements(shape: int, entity: int = -1) -> NDArray[np.int64]:
        nodes: NDArray[np.uint64] = gmsh.model.mesh.getElementsByType(shape, entity)[1]
        return number_to_vertex[nodes]

    faces = {face: elements(TRIANGLE, face) for _, face in gmsh.model.getEntities(2)}
    return tetrefine.Mesh(
        coordinates.reshape(-1, 3),
        elements(TETRAHEDRON).reshape(-1, 4),
        triangles=np.concatenate(list(faces.values())).reshape(-1, 3),
        triangle_entities=np.repeat(list(faces), [len(nodes) // 3 for nodes in faces.values()]),
    )


def closest_on_face(face: int, points: Points) -> Points:
    closest: Points = gmsh.model.getClosestPoint(2, face, points.ravel())[0].reshape(-1, 3)
    # For a point just past the face's border, Open CASCADE may answer with one on the far side.
    box = np.reshape(gmsh.model.getBoundingBox(2, face), (2, 3))
    is_far = np.linalg.norm(closest - points, axis=1) > 0.01 * math.dist(*box)
    for i in np.flatnonzero(is_far):
        for _, curve in gmsh.model.getBoundary([(2, face)], oriented=False):
            other = gmsh.model.getClosestPoint(1, curve, points[i])[0]
            if math.dist(other, points[i]) < math.dist(closest[i], points[i]):
                closest[i] = other
    return closest


def project(points: Points, groups: Numbers, entities: Numbers) -> Points:
    for face in np.unique(entities[entities != 0]):
        on_face = entities == face
        points[on_face] = closest_on_face(face, points[on_face])
    return points


def largest_gap(mesh: tetrefine.Mesh) -> float:
    """From the vertices of the triangles to their CAD faces."""
    arrays = mesh.to_numpy()
    pairs = [arrays["triangles"].ravel(), np.repeat(arrays["triangle_entities"], 3)]
    vertices, entities = np.unique(pairs, axis=1)
    points = arrays["vertices"][vertices]
    moved = project(points.copy(), np.zeros_like(entities), entities)
    return float(np.linalg.norm(moved - points, axis=1).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="by default, a handle 80 mm long")
    parser.add_argument("--size", type=float, default=2, help="the length of the adapted edges")
    args = parser.parse_args()

    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    with tempfile.TemporaryDirectory() as folder:
        path = args.file or Path(folder, "handle.step")
        if not args.file:
            write_handle(path)
        gmsh.model.occ.importShapes(str(path))
    gmsh.model.occ.synchronize()

    coarse = mesh_coarsely(5 * args.size).to_numpy()
    print(f"Gmsh made {len(coarse['cells'])} cells")
    for surfaces in ("facets", "recovered", "projected"):
        mesh = tetrefine.Mesh(**coarse)
        if surfaces != "facets":
            mesh.curve(project=project if surfaces == "projected" else None)
        mesh.adapt(args.size)
        print(f"{surfaces:>9}: {mesh.cell_count} cells, largest gap {largest_gap(mesh):.1e}")
    gmsh.finalize()


if __name__ == "__main__":
    main()
