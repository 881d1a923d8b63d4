import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tetrefine
from shapes import kuhn, linear, volumes

TENSOR = np.array([[100, 6, 2], [6, 16, 3], [2, 3, 9]])
SIX = [100, 16, 9, 6, 3, 2]
#: For the 27 vertices of `cube`, whose field "m" is the same.
METRICS = {
    "field": "m",
    "joined": "100; 16; 9; 6; 3; 2",
    "listed": ("10 * 10", "16", 9, 6.0, np.float32(3), "2"),
    "numbers": SIX,
    "six": np.tile(SIX, (27, 1)),
    "nine": [TENSOR.ravel().tolist()] * 27,
    "matrices": np.broadcast_to(TENSOR.astype("f4"), (27, 3, 3)),
}


def lengths_in(tensor, mesh):
    pairs = mesh.cells()[:, list(itertools.combinations(range(4), 2))].reshape(-1, 2)
    ends = mesh.vertices()[np.unique(np.sort(pairs), axis=0)]
    along = ends[:, 0] - ends[:, 1]
    return np.sqrt((along @ tensor * along).sum(axis=1))


@pytest.mark.parametrize("form", METRICS)
def test_every_form_of_a_metric_is_met_as_reported(cube, form):
    cube.set_field("vertices", "m", METRICS["matrices"])
    result = cube.adapt(metric=METRICS[form], record_metric=True)
    cube.validate()
    lengths = lengths_in(TENSOR, cube)
    assert result.unit_edges > 0.7 and result.sweeps > 0 and not result.reached_max_cells
    assert result.unit_edges == pytest.approx(np.mean(abs(np.log2(lengths)) < 0.5), abs=0.01)
    assert sum(result.length_histogram) == len(lengths)
    assert_allclose([result.min_length, result.max_length], [min(lengths), max(lengths)], 1e-5)
    assert_allclose(result.metrics, np.tile(SIX, (cube.vertex_count, 1)), 1e-5)
    assert result.qualities.shape == (cube.cell_count,)
    assert result.min_quality == result.qualities.min()
    assert result.mean_quality == pytest.approx(result.qualities.mean())


@pytest.mark.parametrize(
    "target",
    [
        {"size": 0.2},
        {"size": np.full(27, 0.2)},
        {"metric": np.full(27, 0.2)},
        {"points": [[0, 0, 0]], "size_at_points": 0.2, "grade": 0},
        {"size": "0.01", "min_size": 0.2},
        {"max_size": 0.2},
    ],
    ids=" ".join,
)
def test_sizes_are_aimed_at_and_values_follow(cube, target):
    u, density = linear(cube.vertices()), np.random.default_rng(0).random(48)
    mass = density @ volumes(cube)
    result = cube.adapt(**target)
    assert lengths_in(np.eye(3), cube).mean() == pytest.approx(0.2, rel=0.2)
    assert_allclose(result.transfer.vertex_values(u), linear(cube.vertices()), atol=1e-12)
    assert result.transfer.cell_values(density) @ volumes(cube) == pytest.approx(mass)
    assert result.metrics is None and result.qualities is None


def test_without_a_target_the_local_size_is_aimed_at(cube):
    cube.adapt("0.1 + 0.2*x")
    count = cube.cell_count
    result = cube.adapt(record_metric=True)
    assert_allclose(result.metrics[:, 0] ** -0.5, 0.1 + 0.2 * cube.vertices()[:, 0], rtol=0.5)
    assert count / 1.5 < cube.cell_count < count * 1.5 and "unit edges" in repr(result)


def test_pins_the_budget_and_the_callback_hold(cube):
    cube.adapt(0.2, pin_regions=[0])
    assert cube.cell_count == 48
    assert cube.adapt(0.01, max_cells=500).reached_max_cells and 48 < cube.cell_count <= 500
    assert cube.adapt(0.1, on_round=lambda _: False).cancelled


def test_an_error_metric_stretches_the_cells_and_sets_their_number(context):
    mesh = tetrefine.Mesh(*kuhn(4), context=context)
    u = mesh.vertices() ** 2 @ [10, 1, 1]
    mesh.set_field("vertices", "u", u)
    metric = mesh.error_metric(u, vertices=400)
    assert_array_equal(mesh.error_metric("u", vertices=400), metric)
    assert metric.shape == (125, 6) and (metric[:, 0] > 3 * metric[:, 1]).all()
    isotropic = mesh.error_metric(u, isotropic=True)
    assert_allclose(isotropic[:, 0], isotropic[:, 1])
    assert_allclose(mesh.error_metric(u, min_size=0.5, max_size=0.5)[:, :3], 4)
    mesh.adapt(metric=metric)
    assert 250 < mesh.vertex_count < 600


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda mesh: mesh.adapt(metric="1;1;1;2;0;0"), "not positive definite"),
        (lambda mesh: mesh.adapt(metric=np.ones((27, 3, 3))), "vertex 0.*not positive definite"),
        (lambda mesh: mesh.adapt(metric=np.ones((27, 2, 3))), r"shape \(27, 2, 3\)"),
        (lambda mesh: mesh.adapt(metric=np.ones((26, 6))), "26 rows"),
        (lambda mesh: mesh.adapt(metric=["1", "1", "1"]), "must be six"),
        (lambda mesh: mesh.adapt(metric="m"), "no point field"),
        (lambda mesh: mesh.adapt(gradation=0.5), "gradation"),
        (lambda mesh: mesh.error_metric("u"), "'u'"),
        (lambda mesh: mesh.error_metric(np.full(27, np.nan)), "not finite"),
        (lambda mesh: mesh.error_metric(np.ones(27), gradation=0.5), "gradation"),
    ],
)
def test_bad_targets_change_nothing(cube, call, message):
    with pytest.raises(tetrefine.InvalidInput, match=message):
        call(cube)
    assert cube.cell_count == 48


def test_several_fields_give_one_metric(cube):
    cube.refine_uniformly()
    squares = cube.vertices()[:, :2] ** 2
    cube.set_field("vertices", "a", squares[:, 0])
    cube.set_field("vertices", "b", squares[:, 1])
    assert np.allclose(cube.error_metric(["a", "b"]), cube.error_metric(squares))
