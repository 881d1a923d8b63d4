import inspect
import itertools
import pydoc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tetrefine
from shapes import linear, random_points, volumes
from tetrefine import PointStatus

STEPS = {
    "insert": lambda mesh, **options: mesh.insert(random_points(200), **options),
    "cavities": lambda mesh, **options: mesh.insert(random_points(200), delaunay=True, **options),
    "uniform": lambda mesh, **options: mesh.refine_uniformly(2, **options),
    "marked": lambda mesh, **options: mesh.refine_marked([1] + [0] * 47, **options),
    "size": lambda mesh, **options: mesh.refine_to_size(0.2, **options),
}


def edges_of(mesh):
    edges = mesh.cells()[:, list(itertools.combinations(range(4), 2))].reshape(-1, 2)
    ends = mesh.vertices()[edges]
    return ends, np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)


@pytest.mark.parametrize("nomination", ["priority", "race"])
@pytest.mark.parametrize("step", STEPS)
def test_transfers_keep_linear_functions_and_integrals(cube, step, nomination):
    old_vertices, density = cube.vertices(), np.random.default_rng(0).random(48)
    mass = density @ volumes(cube)
    result = STEPS[step](cube, nomination=nomination)
    transfer = result.transfer
    cube.validate()
    assert cube.cell_count > 48 and result.rounds[0].winners > 0 and not result.cancelled
    assert_allclose(
        transfer.vertex_values(linear(old_vertices)), linear(cube.vertices()), atol=1e-12
    )
    assert_allclose(transfer.prolongation() @ old_vertices, cube.vertices(), atol=1e-12)
    assert_array_equal(cube.vertices()[transfer.vertex_map()], old_vertices)
    assert transfer.cell_values(density) @ volumes(cube) == pytest.approx(mass)
    assert transfer.children_per_parent().max == np.bincount(transfer.cell_parents()).max()


def test_cell_weights_can_be_done_without(cube):
    transfer = STEPS["cavities"](cube, record_cell_weights=False).transfer
    with pytest.raises(tetrefine.InvalidInput, match="record_cell_weights"):
        transfer.cell_values(np.ones(48))


def test_receipts(cube):
    points = np.array([[0.1, 0.2, 0.4], [0.1, 0.3, 0], [0.25, 0, 0], [1, 1, 1.001], [3, 1, 1]])
    result = cube.insert(points, snap_distance=0.01)
    assert result.statuses.tolist() == list(PointStatus)[:5]
    assert [result.count(status) for status in PointStatus] == [1, 1, 1, 1, 1, 0]
    assert result.vertices[3:].tolist() == [26, -1]
    assert_array_equal(cube.vertices()[result.vertices[:3]], points[:3])
    assert_allclose(result.distances, [0, 0, 0, 0.001, 2])


def test_delaunay_agrees_with_qhull(context):
    from scipy.spatial import Delaunay

    points = random_points(300)
    mesh = tetrefine.delaunay(points, context=context)
    assert_array_equal(mesh.vertices(), points)
    assert set(map(frozenset, mesh.cells())) == set(map(frozenset, Delaunay(points).simplices))


def test_delaunay_carries_values_past_merged_points(context):
    points = np.repeat(random_points(30), 2, axis=0)
    mesh, result = tetrefine.Mesh.delaunay(points, context=context)
    assert result.count(PointStatus.MERGED) == mesh.vertex_count == 30
    assert_array_equal(mesh.vertices()[result.vertices], points)
    assert_array_equal(result.transfer.vertex_values(linear(points)), linear(mesh.vertices()))


@pytest.mark.parametrize("form", ["expression", "array", "points"])
def test_sizes_are_met(cube, form):
    if form == "points":
        result = cube.refine_to_size(points=[[0, 0, 0]], size_at_points=0.05, grade=0.4)
    else:
        sizes = 0.05 + 0.4 * cube.vertices()[:, 0]
        result = cube.refine_to_size(sizes if form == "array" else "0.05 + 0.4*x")
    ends, lengths = edges_of(cube)
    distances = np.linalg.norm(ends, axis=2) if form == "points" else ends[..., 0]
    assert 0.9 < (lengths / (0.05 + 0.4 * distances.mean(axis=1))).max() <= 1 + 1e-12
    assert result.unmet_cells.shape == (0,)


def test_max_cells_reports_what_is_unmet(cube):
    result = cube.refine_to_size(max_volume=1e-4, max_cells=1e3)
    assert result.reached_max_cells and 48 < cube.cell_count <= 1000
    assert_array_equal(result.unmet_cells, np.flatnonzero(volumes(cube) > 1e-4))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda mesh: mesh.refine_to_size(), tetrefine.InvalidInput, "no target"),
        (lambda mesh: mesh.refine_to_size(-1), tetrefine.InvalidInput, "positive"),
        (lambda mesh: mesh.refine_to_size(np.nan), tetrefine.InvalidInput, "nan"),
        (lambda mesh: mesh.refine_marked([3, 5]), tetrefine.InvalidInput, "2 rows"),
        (lambda mesh: mesh.refine_uniformly(max_cells=-1), tetrefine.InvalidInput, "max_cells"),
        (lambda mesh: mesh.refine_uniformly(nomination="x"), tetrefine.InvalidInput, "'race'"),
        (lambda mesh: mesh.refine_uniformly(on_rounds=print), TypeError, "on_rounds"),
        (lambda mesh: mesh.refine_uniformly(on_round=True), TypeError, "callable"),
        (lambda mesh: mesh.refine_uniformly(grade=0.1), TypeError, "keyword argument 'grade'"),
        (lambda mesh: mesh.improve(pin_where="x"), TypeError, "keyword argument 'pin_where'"),
        (lambda mesh: mesh.improve(quality="high"), TypeError, "quality must be float, not str"),
        (lambda mesh: mesh.refine_uniformly(max_cells="9"), TypeError, "max_cells must be int"),
        (lambda mesh: mesh.insert([[0, 0, 0]], group=1), TypeError, "group must be str.*not int"),
    ],
)
def test_bad_options_change_nothing(cube, call, error, message):
    with pytest.raises(error, match=message):
        call(cube)
    assert cube.cell_count == 48


def test_help_shows_the_keywords_and_their_defaults():
    parameters = inspect.signature(tetrefine.Mesh.coarsen).parameters
    defaults = {"grade": 0.3, "min_quality": 0.3, "pin": None, "pin_inserted": True}
    defaults |= {"nomination": "priority", "record_cell_weights": True}
    assert {name: parameters[name].default for name in defaults} == defaults
    assert "quality: float = 0.4" in pydoc.render_doc(tetrefine.Mesh.improve)
    assert "snap_distance: float | None = None" in pydoc.render_doc(tetrefine.Mesh.delaunay)


@pytest.mark.parametrize("step", ["refine_to_size", "coarsen", "improve", "adapt"])
def test_the_defaults_that_help_shows_are_those_in_use(context, step):
    parameters = inspect.signature(getattr(tetrefine.Mesh, step)).parameters.values()
    shown = {each.name: each.default for each in parameters if each.name != "self"}
    target = {"points": [[0, 0, 0]], "size_at_points": 0.2}
    meshes = [tetrefine.delaunay(random_points(30), context=context) for _ in range(2)]
    for mesh, keywords in zip(meshes, (target, shown | target), strict=True):
        mesh.refine_uniformly()
        assert getattr(mesh, step)(**keywords).rounds
    assert_array_equal(meshes[0].cells(), meshes[1].cells())


def test_a_long_step_shows_its_progress(cube, capsys, monkeypatch):
    cube.refine_to_size(0.4, progress=True)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("tetrefine._progress.SECONDS_BEFORE", 0)
    cube.refine_to_size(0.3, on_round=lambda _: True)
    assert capsys.readouterr().err == "", "it is no terminal"
    cube.refine_to_size(0.2, on_round=lambda _: True, progress=True)
    _, shown, *_, erased, rest = capsys.readouterr().err.split("\r")
    assert "round 1, " in shown and erased.isspace() and rest == ""


def test_values_follow_renumbering(cube):
    cube.refine_uniformly()
    before = cube.vertices()
    moved = cube.renumber().transfer.vertex_values(before)
    assert np.array_equal(moved, cube.vertices()) and not np.array_equal(moved, before)


def test_a_point_outside_can_take_the_nearest_value(cube):
    heights, outside = cube.vertices()[:, 2], [[3, 0.5, 0.25]]
    assert np.isnan(cube.sample(outside, "vertices", heights)).all()
    assert np.allclose(cube.sample(outside, "vertices", heights, nearest=True), 0.25)
