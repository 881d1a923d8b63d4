"""To and from the meshes of PyVista and meshio, which are imported only when they are needed."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrefine._annotations import ANNOTATIONS, OWN_PREFIX, Annotations
from tetrefine._assembly import Choices, assemble
from tetrefine._context import Context
from tetrefine._grid import SHAPES, Arrays, Elements, Grid, grid_of, order_of
from tetrefine._host import node_count
from tetrefine._kinds import Domain
from tetrefine._mesh import Mesh

#: By order and dimension.
_VTK_TYPES = {1: (1, 3, 5, 10), 2: (1, 21, 22, 24)}


class ConversionWarning(UserWarning):
    """A conversion has left out part of a mesh's data."""


def from_meshio(
    source: Any,
    *,
    region: str | None = None,
    materials: Iterable[str] = (),
    blend: Iterable[str] = (),
    extensive: Iterable[str] = (),
    context: Context | None = None,
) -> Mesh:
    """A mesh from a `meshio.Mesh`. `region` names the cell data that holds the regions.

    The fields get the kinds that they would in a file, except those that the three lists name.
    """
    order = order_of({block.type for block in source.cells})
    blocks = [
        Elements(
            SHAPES[order].index(block.type),
            np.asarray(block.data),
            {name: np.asarray(data[i]) for name, data in source.cell_data.items()},
        )
        for i, block in enumerate(source.cells)
    ]
    lost = [
        *(f"point set {name!r}" for name in source.point_sets),
        *(f"cell set {name!r}" for name in source.cell_sets),
    ]
    field_data = dict(source.field_data)
    if isinstance(source.info, dict) and ANNOTATIONS in source.info:
        field_data[ANNOTATIONS] = source.info[ANNOTATIONS]
    grid = Grid(source.points, _arrays(source.point_data), blocks, _annotations(field_data, lost))
    return _convert(grid, Choices(region, materials, blend, extensive, context), lost)


def from_pyvista(
    source: Any,
    *,
    region: str | None = None,
    materials: Iterable[str] = (),
    blend: Iterable[str] = (),
    extensive: Iterable[str] = (),
    context: Context | None = None,
) -> Mesh:
    """The same from a PyVista data set, whose marked global ids get the kind "ids"."""
    import pyvista

    given = source.cast_to_unstructured_grid()
    shapes = {_VTK_TYPES[order][i]: SHAPES[order][i] for order in SHAPES for i in range(4)}
    types, connectivity = np.asarray(given.celltypes), np.asarray(given.cell_connectivity)
    numbers = np.unique(types).tolist()
    order = order_of({shapes.get(number, pyvista.CellType(number).name) for number in numbers})

    dimensions = np.searchsorted(_VTK_TYPES[order], types)
    widths = np.array([node_count(dimension, order) for dimension in range(4)])
    dimension_of_node = np.repeat(dimensions, widths[dimensions])
    cell_data = _arrays(given.cell_data)
    blocks = [
        Elements(
            dimension,
            connectivity[dimension_of_node == dimension].reshape(-1, widths[dimension]),
            {name: values[dimensions == dimension] for name, values in cell_data.items()},
        )
        for dimension in map(_VTK_TYPES[order].index, numbers)
    ]
    lost: list[str] = []
    annotations = _annotations(source.field_data, lost)
    for domain, data in _attributes(source).items():
        if (ids := data.GetGlobalIds()) is not None:
            annotations.kinds[domain, ids.GetName()] = "ids"
    grid = Grid(np.asarray(given.points), _arrays(given.point_data), blocks, annotations)
    return _convert(grid, Choices(region, materials, blend, extensive, context), lost)


def to_meshio(mesh: Mesh, *, region: str = "region") -> Any:
    """A `meshio.Mesh` of the cells and the stored elements, with their regions as cell data."""
    import meshio

    grid = grid_of(mesh, region)
    blocks, codes = grid.blocks, grid.annotations.codes()
    return meshio.Mesh(
        grid.points,
        [(SHAPES[mesh.order][block.dimension], block.nodes) for block in blocks],
        point_data=grid.point_data,
        cell_data={name: [block.data[name] for block in blocks] for name in blocks[0].data},
        # Several of meshio's writers take field data for the names of regions.
        info=None if codes is None else {ANNOTATIONS: codes},
    )


def to_pyvista(mesh: Mesh, *, region: str = "region") -> Any:
    """The same as a `pyvista.UnstructuredGrid`. The tetrahedra come first."""
    import pyvista

    grid = grid_of(mesh, region)
    blocks = grid.blocks
    counted = [np.insert(each.nodes, 0, each.nodes.shape[1], axis=1).ravel() for each in blocks]
    types = [
        np.full(len(each.nodes), _VTK_TYPES[mesh.order][each.dimension], np.uint8)
        for each in blocks
    ]
    result = pyvista.UnstructuredGrid(np.concatenate(counted), np.concatenate(types), grid.points)
    for name, values in grid.point_data.items():
        _add_array(result.point_data, name, values)
    for name in blocks[0].data:
        _add_array(result.cell_data, name, np.concatenate([block.data[name] for block in blocks]))
    if (codes := grid.annotations.codes()) is not None:
        result.field_data[ANNOTATIONS] = codes
    for (domain, name), kind in grid.annotations.kinds.items():
        data = _attributes(result)[domain]
        if kind == "ids" and data.GetGlobalIds() is None:
            data.SetActiveGlobalIds(name)
    return result


def _arrays(data: Mapping[str, Any]) -> Arrays:
    return {name: np.asarray(values) for name, values in data.items()}


def _attributes(data_set: Any) -> dict[Domain, Any]:
    return {"vertices": data_set.GetPointData(), "cells": data_set.GetCellData()}


def _annotations(field_data: Mapping[str, Any], lost: list[str]) -> Annotations:
    lost += [f"field data {name!r}" for name in field_data if name != ANNOTATIONS]
    if ANNOTATIONS not in field_data:
        return Annotations()
    annotations = Annotations.parse(field_data[ANNOTATIONS])
    if annotations.has_more:
        lost.append(f"the overlaps of groups, entities or times in {ANNOTATIONS!r}")
    return annotations


def _convert(grid: Grid, choices: Choices, lost: list[str]) -> Mesh:
    mesh = assemble(grid, choices, lost)
    if lost:
        warnings.warn(f"these are not kept: {', '.join(lost)}", ConversionWarning, stacklevel=3)
    return mesh


def _add_array(data: Any, name: str, values: NDArray[Any]) -> None:
    if name.startswith(OWN_PREFIX):
        # Unlike an assignment, this does not make it the array that plots show.
        data.set_array(values, name)
    else:
        # VTK's arrays have two axes at most.
        data[name] = values.reshape(len(values), -1) if values.ndim > 2 else values
