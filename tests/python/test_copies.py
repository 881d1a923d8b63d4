import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

import tetrefine
from shapes import kuhn, linear, random_points, tagged_cube

WAYS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
}


@pytest.fixture(params=WAYS)
def duplicate(request):
    return WAYS[request.param]


def test_a_copy_is_independent(context, duplicate):
    mesh = tetrefine.delaunay(random_points(60), context=context)
    mesh.set_field("vertices", "u", mesh.vertices())
    before = mesh.to_numpy()
    twin = duplicate(mesh)
    mesh.refine_uniformly()
    mesh.set_field("vertices", "u", linear(mesh.vertices()))
    assert_equal(twin.to_numpy(), before)
    twin.remove_field("vertices", "u")
    assert_array_equal(mesh.field("vertices", "u"), linear(mesh.vertices()))
    assert twin.context.backend == context.backend


def test_a_copy_is_whole_and_steps_alike(context, duplicate):
    arrays = tagged_cube()
    vertices = arrays["vertices"]
    fields = {
        "vertices": {"wave": (1j * vertices).astype("c8"), "force": np.ones((27, 1))},
        "cells": {"rock": np.arange(48, dtype="i2") // 24, "stress": np.ones((48, 3, 3))},
    }
    mesh = tetrefine.Mesh(
        **arrays,
        point_fields=fields["vertices"],
        cell_fields=fields["cells"],
        materials=["rock"],
        extensive=["force"],
        context=context,
    )
    mesh.insert(random_points(5), group="probes")
    mesh.insert(random_points(5, seed=1))
    twin = duplicate(mesh)
    for each in (mesh, twin):
        each.refine_uniformly()
        each.coarsen(9)
    assert_equal(twin.to_numpy(), mesh.to_numpy())
    assert len(twin.inserted_vertices()) == 10
    assert_array_equal(twin.group_vertices("probes"), mesh.group_vertices("probes"))
    for domain, names in fields.items():
        for name in names:
            assert twin.field_kind(domain, name) == mesh.field_kind(domain, name)
            assert_array_equal(twin.field(domain, name), mesh.field(domain, name), strict=True)


def test_a_copy_does_not_reuse_the_ids_of_vertices_that_are_gone(cube, duplicate):
    cube.set_field("vertices", "id", np.arange(27), kind="ids")
    cube.refine_uniformly()
    cube.coarsen(9)
    twin = duplicate(cube)
    for each in (cube, twin):
        each.refine_uniformly()
    assert_array_equal(twin.field("vertices", "id"), cube.field("vertices", "id"))


def test_a_copy_pins_the_points_of_a_cloud(context, duplicate):
    points = random_points(60)
    mesh = tetrefine.delaunay(points, context=context)
    mesh.refine_uniformly()
    twin = duplicate(mesh)
    for each in (mesh, twin):
        each.improve()
    assert_array_equal(twin.vertices()[:60], points)
    assert_equal(twin.to_numpy(), mesh.to_numpy())


def test_a_copy_keeps_the_rounding_of_the_coordinates(duplicate):
    vertices, cells = kuhn(1)
    statuses = [
        duplicate(tetrefine.Mesh((vertices + 1000).astype(dtype), cells))
        .insert([[1000.3, 1000.6, 1001 + 2e-5]])
        .statuses[0]
        for dtype in ("f4", "f8")
    ]
    assert statuses == [tetrefine.PointStatus.FACE, tetrefine.PointStatus.OUTSIDE]


class Model(tetrefine.Mesh):
    pass


def test_a_copy_keeps_the_class_and_its_attributes(duplicate):
    model = Model(*kuhn(1))
    model.loads = [1.5]
    with pytest.raises(ZeroDivisionError):
        model.refine_uniformly(on_round=lambda _: 1 / 0)
    twin = duplicate(model)
    assert type(twin) is Model and twin.loads == [1.5] and twin.cell_count == 48


def test_a_callback_can_copy_the_mesh(cube, duplicate):
    saved = []
    cube.refine_uniformly(2, on_round=lambda _: saved.append(duplicate(cube)))
    assert [each.cell_count for each in saved] == [384, 3072]


def test_copies_share_a_context_and_a_pickle_makes_one_like_it():
    context = tetrefine.Context(threads=1, memory_limit=1e7)
    meshes = [tetrefine.Mesh(*kuhn(2), context=context) for _ in range(2)]
    assert copy.copy(context) is copy.deepcopy(meshes)[0].context is context
    first, second = WAYS["pickle"](meshes)
    assert first.context is second.context is not context
    assert first.context.description == context.description
    with pytest.raises(tetrefine.TooLarge):
        first.refine_uniformly(5)


@pytest.mark.parametrize("way", ["copy", "deepcopy"])
def test_results_are_copied_with_arrays_of_their_own(cube, way):
    old, points = cube.vertices(), random_points(5)
    result = cube.insert(points)
    found = cube.locate(points)
    vertices = result.vertices.copy()
    twin, transfer, found_too = map(WAYS[way], (result, result.transfer, found))
    result.vertices[:] = 0
    assert_array_equal(twin.vertices, vertices)
    assert_array_equal(transfer.vertex_values(old), result.transfer.vertex_values(old))
    assert_array_equal(cube.sample(found_too, "cells", np.arange(cube.cell_count)), found.cells)


def test_results_say_why_they_cannot_be_pickled(cube):
    result = cube.refine_uniformly()
    for thing in (result, result.transfer, cube.locate([[0, 0, 0]])):
        with pytest.raises(TypeError, match="pickle the arrays"):
            pickle.dumps(thing)
