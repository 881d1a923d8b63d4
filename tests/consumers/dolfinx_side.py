"""Runs in DOLFINx's environment: `write|solve FILE HDF5|ASCII [TAGS...]` makes or judges a mesh."""

import sys

import numpy as np
import ufl
from dolfinx import fem, io, mesh
from dolfinx.fem.petsc import LinearProblem
from mpi4py import MPI


def write(path: str, encoding: str) -> None:
    """A cube of two materials, with tags 1 and 2 on its ends, and a function."""
    cube = mesh.create_unit_cube(MPI.COMM_WORLD, 4, 4, 4)
    cube.topology.create_connectivity(2, 3)
    cells = np.arange(cube.topology.index_map(3).size_local, dtype=np.int32)
    middles = mesh.compute_midpoints(cube, 3, cells)
    materials = mesh.meshtags(cube, 3, cells, np.where(middles[:, 0] < 0.5, 1, 2).astype(np.int32))
    ends = mesh.locate_entities_boundary(cube, 2, lambda x: np.isclose(abs(x[0] - 0.5), 0.5))
    sides = 1 + np.rint(mesh.compute_midpoints(cube, 2, ends)[:, 0]).astype(np.int32)
    facets = mesh.meshtags(cube, 2, ends, sides)
    materials.name, facets.name = "materials", "ends"
    height = fem.Function(fem.functionspace(cube, ("Lagrange", 1)), name="height")
    with io.XDMFFile(cube.comm, path, "w", io.XDMFFile.Encoding[encoding]) as file:
        file.write_mesh(cube)
        file.write_meshtags(materials, cube.geometry)
        file.write_meshtags(facets, cube.geometry)
        file.write_function(height, 0)
        height.interpolate(lambda x: x[2])
        file.write_function(height, 1)


def solve(path: str, encoding: str, cell_tags: str, facet_tags: str) -> None:
    """Conductivities 1 and 3 in series carry a flux of 1.5, which linear elements give exactly."""
    with io.XDMFFile(MPI.COMM_WORLD, path, "r", io.XDMFFile.Encoding[encoding]) as file:
        cube = file.read_mesh()
        cube.topology.create_connectivity(2, 3)
        materials = file.read_meshtags(cube, cell_tags)
        facets = file.read_meshtags(cube, facet_tags)
    space = fem.functionspace(cube, ("Lagrange", 1))
    dx = ufl.Measure("dx", cube, subdomain_data=materials)
    u, v = ufl.TrialFunction(space), ufl.TestFunction(space)
    product = ufl.inner(ufl.grad(u), ufl.grad(v))
    stiffness = product * dx(1) + 3 * product * dx(2)
    ends = [
        fem.dirichletbc(tag - 1.0, fem.locate_dofs_topological(space, 2, facets.find(tag)), space)
        for tag in (1, 2)
    ]
    solution = LinearProblem(
        stiffness,
        ufl.inner(fem.Constant(cube, 0.0), v) * dx,
        bcs=ends,
        petsc_options_prefix="check",
        petsc_options={"ksp_type": "preonly", "pc_type": "lu"},
    ).solve()
    flux = fem.assemble_scalar(fem.form(ufl.replace(stiffness, {u: solution, v: solution})))
    assert abs(flux - 1.5) < 1e-10, flux
    print(f"{len(materials.values)} cells of degree {cube.geometry.cmaps[0].degree}, flux {flux}")


if __name__ == "__main__":
    {"write": write, "solve": solve}[sys.argv[1]](*sys.argv[2:])
