"""Every rank runs these tests."""

import numpy as np
import pytest
from mpi4py import MPI

import tetrefine
import tetrefine.mpi
from shapes import kuhn

COMM = MPI.COMM_WORLD


def cube():
    """The last rank has no cells, and the others many pieces."""
    vertices, cells = kuhn(3)
    own = cells[np.arange(len(cells)) % (COMM.size - 1) == COMM.rank]
    ids, own = np.unique(own, return_inverse=True)
    fields = {"x": vertices[ids, 0]}
    return tetrefine.mpi.Mesh(
        COMM, vertices[ids], own.reshape(-1, 4), vertex_ids=ids + 2**40, point_fields=fields
    )


def cells_by_place(mesh):
    return sorted(sorted(map(tuple, cell)) for cell in mesh.vertices()[mesh.cells()].tolist())


def test_refinement_gives_the_serial_cells():
    mesh, serial = cube(), tetrefine.Mesh(*kuhn(3))
    for each in (mesh, serial):
        each.refine_to_size("0.15 + 0.5 * x")
    assert mesh.whole_cell_count == serial.cell_count
    assert mesh.whole_vertex_count() == serial.vertex_count
    whole = mesh.gather()
    assert cells_by_place(whole) == cells_by_place(serial) if COMM.rank == 0 else whole is None


def test_values_follow_the_cells():
    mesh = cube()
    for step in (mesh.rebalance, lambda: mesh.adapt(0.1), lambda: mesh.rebalance(size="0.05 + x")):
        values = mesh.vertices()[:, 1]
        values = step().transfer.vertex_values(values)
        assert mesh.cell_count > 0
        np.testing.assert_allclose(values, mesh.vertices()[:, 1], atol=1e-12)
        np.testing.assert_allclose(mesh.field("vertices", "x"), mesh.vertices()[:, 0], atol=1e-12)


def test_neighbours_agree():
    mesh = cube()
    mesh.rebalance()
    ids = mesh.vertex_ids()
    shared = {rank: ids[vertices].tolist() for rank, vertices in mesh.shared_vertices().items()}
    everyone = COMM.allgather(shared)
    assert shared and all(everyone[rank][COMM.rank] == own for rank, own in shared.items())
    numbers, first, owned = mesh.numbering()
    assert numbers[mesh.vertex_owners() == COMM.rank].tolist() == list(range(first, first + owned))
    ghosts = mesh.ghosts()
    assert len(ghosts.cells) > 0
    np.testing.assert_array_equal(ghosts.transfer.vertex_values(mesh.vertices()), ghosts.vertices)


def test_one_ranks_error_is_raised_on_all():
    mesh = cube()
    with pytest.raises(tetrefine.InvalidInput, match="destinations"):
        mesh.migrate(np.zeros(mesh.cell_count + (COMM.rank == 1), int))
    with pytest.raises(tetrefine.Error, match="absent"):
        tetrefine.mpi.Mesh.read(COMM, "absent.msh")
    mesh.refine_uniformly()
    assert mesh.whole_cell_count == 8 * 6 * 27


def test_files_are_read_and_written(tmp_path):
    path = COMM.bcast(tmp_path) / "cube.vtu"
    cube().write(path)
    mesh = tetrefine.mpi.Mesh.read(COMM, path)
    assert mesh.cell_count == 6 * 27 // COMM.size
    np.testing.assert_array_equal(mesh.field("vertices", "x"), mesh.vertices()[:, 0])
