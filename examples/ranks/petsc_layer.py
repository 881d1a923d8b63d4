#!/usr/bin/env python3
"""Solves Poisson's equation with PETSc on all ranks, and adapts the mesh to each solution.

The exact solution has a thin, curved layer in the unit cube. Usage: mpirun -n 4 petsc_layer.py
"""

import argparse

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray
from petsc4py import PETSc

import tetrefine
import tetrefine.mpi

Reals = NDArray[np.float64]
COMM = MPI.COMM_WORLD
RADIUS, WIDTH = 0.6, 0.02
# The four points of the quadrature of degree 2, by their weights on a cell's corners.
SAMPLES = 0.1381966011250105 + 0.4472135954999580 * np.eye(4)


def exact(points: Reals) -> Reals:
    values: Reals = np.tanh((np.linalg.norm(points, axis=-1) - RADIUS) / WIDTH)
    return values


def source(points: Reals) -> Reals:
    u = exact(points)
    values: Reals = 2 * (1 - u**2) / WIDTH * (u / WIDTH - 1 / np.linalg.norm(points, axis=-1))
    return values


def make_cube(size: float) -> tetrefine.mpi.Mesh:
    """Rank 0 has all the cells at first, and adapting spreads them."""
    cube = tetrefine.delaunay(np.indices((2, 2, 2), float).reshape(3, -1).T)
    cells = cube.cells()[: None if COMM.rank == 0 else 0]
    mesh = tetrefine.mpi.Mesh(COMM, cube.vertices(), cells, vertex_ids=np.arange(8))
    mesh.adapt(size)
    return mesh


def solve(mesh: tetrefine.mpi.Mesh, guess: Reals) -> tuple[Reals, int]:
    """The solution on this rank's vertices, by linear elements, and the solver's steps."""
    vertices, cells, volumes = mesh.vertices(), mesh.cells(), mesh.cell_volumes()
    corners = vertices[cells]
    gradients = np.linalg.inv(np.insert(corners, 3, 1, axis=2))[:, :3]
    stiffness = np.einsum("c,cki,ckj->cij", volumes, gradients, gradients)
    loads = volumes[:, None] / 4 * (source(SAMPLES @ corners) @ SAMPLES)

    # PETSc wants each rank's rows to be consecutive, which is what `numbering` gives.
    numbers, _, owned = mesh.numbering()
    rows = numbers.astype(PETSc.IntType)
    matrix = PETSc.Mat().createAIJ([(owned, None)] * 2, nnz=40, comm=COMM)
    matrix.setOption(PETSc.Mat.Option.NEW_NONZERO_ALLOCATION_ERR, False)
    matrix.setValuesRCV(rows[cells], rows[cells], stiffness.reshape(-1, 16), addv=True)
    solution, load = matrix.createVecs()
    load.setValues(rows[cells], loads, addv=True)
    is_fixed = ((vertices == 0) | (vertices == 1)).any(axis=1)
    solution.setValues(rows, np.where(is_fixed, exact(vertices), guess))
    for each in (matrix, load, solution):
        each.assemble()
    matrix.zeroRowsColumns(rows[is_fixed], 1, solution, load)

    solver = PETSc.KSP().create(COMM)
    solver.setOperators(matrix)
    solver.setType("cg")
    solver.getPC().setType("gamg")
    solver.setInitialGuessNonzero(True)
    solver.setTolerances(rtol=1e-8)
    solver.solve(load, solution)
    if solver.getConvergedReason() < 0:
        raise RuntimeError("the solver has not converged")
    own = solution.getSubVector(PETSc.IS().createGeneral(rows, COMM))
    return own.getArray().copy(), solver.getIterationNumber()


def l2_error(mesh: tetrefine.mpi.Mesh, u: Reals) -> float:
    cells = mesh.cells()
    errors = u[cells] @ SAMPLES - exact(SAMPLES @ mesh.vertices()[cells])
    return float(np.sqrt(COMM.allreduce(mesh.cell_volumes() @ (errors**2).mean(axis=1))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=10_000)
    parser.add_argument("--steps", type=int, default=5)
    arguments = parser.parse_args()

    mesh = make_cube(0.06)
    u = np.zeros(mesh.vertex_count)
    for step in range(arguments.steps + 1):
        if step > 0:
            metric = mesh.error_metric(u, vertices=arguments.vertices)
            u = mesh.adapt(metric=metric).transfer.vertex_values(u)
        u, iterations = solve(mesh, u)
        vertices, error = mesh.whole_vertex_count(), l2_error(mesh, u)
        if COMM.rank == 0:
            print(f"{vertices:6} vertices, {iterations:3} iterations, L2 error {error:.4f}")


if __name__ == "__main__":
    main()
