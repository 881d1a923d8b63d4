import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tetrefine
from shapes import kuhn, tagged_cube

COPIERS = [lambda mesh: mesh, copy.copy, lambda mesh: pickle.loads(pickle.dumps(mesh))]


@pytest.mark.parametrize("copier", COPIERS)
def test_periodic_sides_go_on_matching(cube, copier):
    cube.add_period([1, 0, 0])
    mesh = copier(cube)
    mesh.refine_to_size("0.2 + x")
    [period], vertices = mesh.periods(), mesh.vertices()
    assert len(period.pairs) == (vertices[:, 0] == 0).sum() == (vertices[:, 0] == 1).sum() > 9
    assert_allclose(vertices[period.pairs[:, 0]] + period.shift, vertices[period.pairs[:, 1]])


def test_a_rotation_is_given_row_by_row(cube):
    quarter = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    cube.add_period([0, 0, 0], quarter)
    [period], vertices = cube.periods(), cube.vertices()
    assert_array_equal(period.rotation, quarter)
    assert len(period.pairs) >= 6
    assert_allclose(vertices[period.pairs[:, 0]] @ period.rotation.T, vertices[period.pairs[:, 1]])


def test_a_wrong_period_is_refused(cube):
    for arguments in ([[1, 0]], ["x"], [[1, 0, 0], 2 * np.eye(3)], [[1, 0.1, 0]]):
        with pytest.raises(tetrefine.InvalidInput):
            cube.add_period(*arguments)
    assert cube.periods() == []


@pytest.mark.parametrize("copier", COPIERS)
def test_a_frozen_region_stays_until_it_is_released(context, copier):
    mesh = tetrefine.Mesh(**tagged_cube(), context=context)
    mesh.freeze(2)
    with pytest.raises(tetrefine.InvalidInput, match="bolt"):
        mesh.freeze("bolt")
    mesh = copier(mesh)
    step = mesh.refine_to_size(0.3)
    frozen = np.flatnonzero(mesh.cell_regions() == 2)
    assert len(frozen) == 24 and set(frozen) <= set(step.held_cells) and not len(step.unmet_cells)
    mesh.freeze([])
    assert not len(mesh.refine_to_size(0.3).held_cells) and (mesh.cell_regions() == 2).sum() > 24


def test_a_crack_has_doubled_faces_until_it_is_welded(context):
    vertices, cells = kuhn(1)
    both = np.vstack([vertices, vertices + np.array([1, 0, 0])]), np.vstack([cells, cells + 8])
    mesh = tetrefine.Mesh(*both, context=context)
    assert mesh.doubled_faces() == 4
    mesh.weld()
    assert mesh.doubled_faces() == 0


def test_set_order_takes_the_options_of_refinement(cube):
    with pytest.raises(TypeError, match="on_round"):
        cube.set_order(2, on_round=1)
    cube.set_order(2, max_cells=100, on_round=lambda progress: True)
    assert cube.order == 2
