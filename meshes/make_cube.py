#!/usr/bin/env python3
"""Writes an unstructured unit cube of about 200,000 tetrahedra, for the benchmark.

Needs Gmsh's Python API: pip install gmsh
"""

import argparse
from pathlib import Path

import gmsh

CELL_SIZE = 0.0283


def write_cube(path: Path) -> None:
    gmsh.model.occ.addBox(0, 0, 0, 1, 1, 1)
    gmsh.model.occ.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMin", CELL_SIZE)
    gmsh.option.setNumber("Mesh.MeshSizeMax", CELL_SIZE)
    gmsh.model.mesh.generate(3)
    # With no groups, Gmsh would save the boundary's elements as well.
    for dimension in range(3):
        for _, entity in gmsh.model.getEntities(dimension):
            gmsh.model.mesh.removeElements(dimension, entity)
    gmsh.option.setNumber("Mesh.Binary", 1)
    gmsh.write(str(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the .msh file to write")
    args = parser.parse_args()

    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Verbosity", 2)
    write_cube(args.output)
    gmsh.finalize()


if __name__ == "__main__":
    main()
