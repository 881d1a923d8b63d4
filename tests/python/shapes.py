import itertools

import numpy as np


def kuhn(n):
    """The unit cube as n^3 cubes of 6 cells, half of them numbered the wrong way round."""
    side = n + 1
    vertices = np.indices((side, side, side)).reshape(3, -1).T / n
    corners = np.arange(side**3).reshape(side, side, side)[:n, :n, :n]
    paths = [np.cumsum((0, *steps)) for steps in itertools.permutations((1, side, side * side))]
    return vertices, (corners.reshape(-1, 1, 1) + np.array(paths)).reshape(-1, 4)


def tagged_cube():
    """Regions 1 and 2 meet at x = 0.5. Triangles 7 cover z = 0, and lines 9 the x axis."""
    vertices, cells = kuhn(2)
    faces = cells[:, list(itertools.combinations(range(4), 3))].reshape(-1, 3)
    triangles = faces[(vertices[faces, 2] == 0).all(axis=1)]
    return {
        "vertices": vertices,
        "cells": cells,
        "cell_regions": 1 + (vertices[cells, 0].mean(axis=1) > 0.5),
        "triangles": triangles,
        "triangle_regions": np.full(len(triangles), 7),
        "lines": np.array([[0, 9], [9, 18]]),
        "line_regions": np.array([9, 9]),
    }


def random_points(count, seed=0):
    return np.random.default_rng(seed).random((count, 3))


def linear(points):
    return 1 + points[:, 0] + 2 * points[:, 1] - 3 * points[:, 2]


def volumes(mesh):
    corners = mesh.vertices()[mesh.cells()]
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 6


def centroids(mesh):
    return mesh.vertices()[mesh.cells()].mean(axis=1)


def layers(n):
    """A stiffness for each cell of `kuhn(n)`: soft under z = 0.25, and steel above."""
    vertices, cells = kuhn(n)
    return np.where(vertices[cells, 2].mean(axis=1) < 0.25, 1e6, 2.1e11)


def onto_sphere(points):
    return points / np.linalg.norm(points, axis=-1, keepdims=True)


def ball():
    """The unit ball, as a fan round vertex 0. Triangles 7 cover it."""
    vertices, cells = kuhn(4)
    faces = cells[:, list(itertools.combinations(range(4), 3))].reshape(-1, 3)
    outer = faces[(abs(vertices[faces].mean(axis=1) - 0.5) == 0.5).any(axis=1)]
    used, triangles = np.unique(outer, return_inverse=True)
    triangles = 1 + triangles.reshape(-1, 3)
    return {
        "vertices": np.vstack([[0, 0, 0], onto_sphere(vertices[used] - 0.5)]),
        "cells": np.insert(triangles, 0, 0, axis=1),
        "triangles": triangles,
        "triangle_regions": np.full(len(triangles), 7),
    }
