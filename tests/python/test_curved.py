import copy
import gc
import pickle
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal

import tetrefine
from shapes import ball, kuhn, linear, onto_sphere, tagged_cube

EDGES = [[0, 1], [1, 2], [0, 2], [0, 3], [1, 3], [2, 3]]
SPHERE = "x^2 + y^2 + z^2 - 1"


@pytest.fixture
def mesh(context):
    return tetrefine.Mesh(**ball(), context=context)


def radii(mesh):
    return np.linalg.norm(mesh.vertices()[mesh.to_numpy()["triangles"]], axis=-1)


def swell(points, groups, entities):
    """Unlike the unit sphere, this cannot be recovered from the vertices."""
    return 1.01 * onto_sphere(points)


@pytest.mark.parametrize("options", [{}, {"curved": False, "surfaces": {7: SPHERE}}])
def test_new_vertices_land_on_the_sphere(mesh, options):
    assert not mesh.surface_fit().is_curved and mesh.surface_fit().gentle_bends > 0
    mesh.curve(tolerance=0.02, **options)
    before = mesh.surface_fit()
    mesh.refine_uniformly()
    assert_allclose(radii(mesh), 1, atol=1e-9)
    fit = mesh.surface_fit()
    assert (fit.is_curved, fit.patches, fit.ridges, fit.tolerance) == (True, 1, 0, 0.02)
    assert 0 < fit.largest_gap < before.largest_gap / 2 and not len(fit.stranded_vertices)


@pytest.mark.parametrize("options", [{"curved": False}, {"feature_angle": 0}])
def test_facets_can_stay_flat(mesh, options):
    volume = mesh.region_volumes()[0]
    mesh.curve(**options)
    mesh.refine_uniformly()
    assert mesh.region_volumes() == pytest.approx({0: volume})


def test_wrong_options_are_refused(mesh):
    with pytest.raises(tetrefine.InvalidInput, match="nowhere"):
        mesh.curve(surfaces={"nowhere": SPHERE})
    with pytest.raises(TypeError, match="surfaces must map"):
        mesh.curve(surfaces=[SPHERE])
    with pytest.raises(TypeError, match="project must be callable"):
        mesh.curve(project=1)
    with pytest.raises(tetrefine.InvalidInput, match="1 or 2"):
        mesh.set_order(3)


def test_project_may_keep_its_arrays(context):
    arrays = ball()
    is_upper = arrays["vertices"][arrays["triangles"], 2].sum(axis=1) > 0
    mesh = tetrefine.Mesh(**arrays, triangle_entities=3 + is_upper, context=context)
    calls = []

    def project(*given):
        calls.append((given, copy.deepcopy(given)))
        return swell(*given).tolist()

    mesh.curve(project=project)
    mesh.refine_uniformly()
    assert_allclose(radii(mesh), 1.01)
    assert set(mesh.to_numpy()["triangle_entities"]) == {3, 4}
    del mesh
    for kept, as_given in calls:
        assert_equal(kept, as_given)
    points, groups, entities = map(np.concatenate, zip(*(kept for kept, _ in calls), strict=True))
    assert set(groups) == {7} and set(entities[points[:, 2] > 0.1]) == {4}


@pytest.mark.parametrize("wrong", [np.ravel, np.transpose, lambda p: None, lambda p: 1j * p])
def test_a_wrong_answer_is_refused(mesh, wrong):
    with pytest.raises(tetrefine.InvalidInput, match=r"project must return .* \(\d+, 3\), not"):
        mesh.curve(project=lambda points, *_: wrong(points))
    assert not mesh.surface_fit().is_curved


@pytest.mark.parametrize(
    "call",
    [
        lambda mesh: mesh.refine_uniformly(),
        lambda mesh: mesh.refine_to_size(0.3),
        lambda mesh: mesh.adapt(0.3),
        lambda mesh: mesh.set_order(2),
        lambda mesh: mesh.surface_fit(),
    ],
)
def test_an_exception_comes_out_of_a_later_call(mesh, call):
    errors = []

    def project(*given):
        if errors:
            raise errors.pop()
        return swell(*given)

    mesh.curve(project=project)
    errors.append(KeyError("no such face"))
    with pytest.raises(KeyError, match="no such face"):
        call(mesh)
    mesh.validate()
    mesh.refine_uniformly()
    assert_allclose(radii(mesh), 1.01)


def test_a_failed_curve_keeps_the_earlier_function(mesh):
    mesh.curve(project=lambda *given: swell(*given))
    with pytest.raises(ZeroDivisionError):
        mesh.curve(project=lambda *_: 1 / 0)
    gc.collect()
    worker = threading.Thread(target=mesh.refine_uniformly)
    worker.start()
    worker.join()
    assert mesh.cell_count == 8 * len(ball()["cells"])
    assert_allclose(radii(mesh), 1.01)


class Part:
    def __init__(self, context):
        self.mesh = tetrefine.Mesh(**ball(), context=context)
        self.radius = 1.01
        self.mesh.curve(project=self.project, tolerance=0.02)

    def project(self, points, groups, entities):
        return self.radius * onto_sphere(points)


def test_a_function_that_refers_to_its_mesh_is_collected(context):
    part = Part(context)
    watched = weakref.ref(part.mesh)
    del part
    gc.collect()
    assert watched() is None and context.memory_use().held == 0


@pytest.mark.parametrize(
    "duplicate",
    [
        lambda part: copy.copy(part.mesh),
        lambda part: copy.deepcopy(part).mesh,
        lambda part: pickle.loads(pickle.dumps(part)).mesh,
    ],
)
def test_a_copy_keeps_the_function(context, duplicate):
    part = Part(context)
    twin = duplicate(part)
    assert_array_equal(twin.cells(), part.mesh.cells())
    assert_allclose(twin.vertices(), part.mesh.vertices(), atol=1e-12)
    part.mesh.curve()
    del part
    gc.collect()
    twin.refine_uniformly()
    assert_allclose(radii(twin), 1.01)
    assert twin.surface_fit().tolerance == 0.02


def test_a_cut_makes_two_regions(context):
    mesh = tetrefine.Mesh(*kuhn(4), context=context)
    u = linear(mesh.vertices())
    step = mesh.cut("x^2 + y^2 + z^2 - 0.49", name="bead")
    assert len(step.transfer.vertex_values(u)) == mesh.vertex_count
    mesh.set_order(2)
    [inside] = set(mesh.cell_regions()[mesh.mark_where("in(bead_inside)")])
    volumes = mesh.region_volumes()
    assert volumes[inside] == pytest.approx(np.pi * 0.7**3 / 6, rel=1e-3)
    assert len(volumes) == 2 and sum(volumes.values()) == pytest.approx(1)


def test_second_order_arrays_go_out_and_in(context):
    mesh = tetrefine.Mesh(**tagged_cube(), context=context)
    assert_array_equal(mesh.cell_nodes(), mesh.cells())
    u = linear(mesh.vertices())
    u = mesh.set_order(2).transfer.vertex_values(u)
    points, nodes, arrays = mesh.vertices(), mesh.cell_nodes(), mesh.to_numpy()
    assert_allclose(u, linear(points))
    assert_array_equal(nodes[:, :4], mesh.cells())
    assert_array_equal(points[nodes[:, 4:]], points[nodes[:, EDGES]].mean(axis=2))
    for twin in (tetrefine.Mesh(**arrays, context=context), copy.copy(mesh)):
        assert twin.order == 2
        assert_equal(twin.to_numpy(), arrays)
        twin.adapt(0.4)
        twin.set_order(1)
        assert twin.order == 1 and twin.region_volumes() == pytest.approx({1: 0.5, 2: 0.5})
    with pytest.raises(tetrefine.InvalidInput, match="triangles must have 6, not 3"):
        tetrefine.Mesh(points, nodes, triangles=arrays["triangles"][:, :3], context=context)
    with pytest.raises(tetrefine.InvalidInput, match="but 1 entities"):
        tetrefine.Mesh(**arrays, triangle_entities=[1], context=context)
