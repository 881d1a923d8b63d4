"""To and from the meshes of PyVista and meshio, which are imported only when they are needed."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetrefine._annotations import ANNOTATIONS, OWN_PREFIX, PERIODS, Annotations
from tetrefine._assembly import Choices, assemble
from tetrefine._context import Context
from tetrefine._errors import InvalidInput, warn_of_loss
from tetrefine._grid import CELL_TYPES, Arrays, Elements, Grid, check_types, grid_of
from tetrefine._kinds import Domain
from tetrefine._mesh import Mesh

#: A wedge of meshio's is the mirror image of the engine's. The same nodes swap both ways.
_MIRRORED_WEDGE = [0, 2, 1, 3, 5, 4, 8, 7, 6, 11, 10, 9, 12, 14, 13, 17, 16, 15]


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
    check_types({block.type for block in source.cells})
    blocks = [
        Elements(
            block.type,
            _mirror_wedges(block.type, np.asarray(block.data)),
            {name: np.asarray(data[i]) for name, data in source.cell_data.items()},
        )
        for i, block in enumerate(source.cells)
    ]
    lost = [
        *(f"point set {name!r}" for name in source.point_sets),
        *(f"cell set {name!r}" for name in source.cell_sets),
    ]
    field_data = dict(source.field_data)
    if isinstance(source.info, dict):
        field_data |= {
            name: source.info[name] for name in (ANNOTATIONS, PERIODS) if name in source.info
        }
    annotations = _annotations(field_data, lost)
    for dimension, (image, _), affine, _ in source.gmsh_periodic or ():
        # The curves and points of a side follow it.
        if dimension == 2 and np.size(affine) == 16:
            matrix = np.reshape(affine, (4, 4))
            annotations.periods.append([*matrix[:3, 3], *matrix[:3, :3].flat])
        elif dimension == 2:
            lost.append(f"the period of surface {image}, whose motion is not given")
    if source.gmsh_periodic and all(link[0] != 2 for link in source.gmsh_periodic):
        lost.append("the periods of curves and points")
    grid = Grid(source.points, _arrays(source.point_data), blocks, annotations)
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
    names = {number: name for name, (number, _) in CELL_TYPES.items()}
    types, connectivity = np.asarray(given.celltypes), np.asarray(given.cell_connectivity)
    numbers, positions = np.unique(types, return_inverse=True)
    kinds = [names.get(number, pyvista.CellType(number).name) for number in numbers.tolist()]
    check_types(set(kinds))

    widths = np.array([CELL_TYPES[kind][1] for kind in kinds], int)
    type_of_node = np.repeat(types, widths[positions])
    cell_data = _arrays(given.cell_data)
    blocks = [
        Elements(
            kind,
            _vtk_wedges(kind, connectivity[type_of_node == number].reshape(-1, width)),
            {name: values[types == number] for name, values in cell_data.items()},
        )
        for kind, number, width in zip(kinds, numbers, widths, strict=True)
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
    blocks = grid.blocks
    return meshio.Mesh(
        grid.points,
        [(block.type, _mirror_wedges(block.type, block.nodes)) for block in blocks],
        point_data=grid.point_data,
        cell_data={name: [block.data[name] for block in blocks] for name in blocks[0].data},
        # Several of meshio's writers take field data for the names of regions.
        info=grid.annotations.field_data() or None,
    )


def to_pyvista(mesh: Mesh, *, region: str = "region") -> Any:
    """The same as a `pyvista.UnstructuredGrid`. The tetrahedra come first."""
    import pyvista

    grid = grid_of(mesh, region)
    blocks = [each._replace(nodes=_vtk_wedges(each.type, each.nodes)) for each in grid.blocks]
    counted = [np.insert(each.nodes, 0, each.nodes.shape[1], axis=1).ravel() for each in blocks]
    if strays := [each.type for each in blocks if CELL_TYPES[each.type][0] is None]:
        raise InvalidInput(f"VTK has no cells of type {', '.join(strays)}")
    types = [np.full(len(each.nodes), CELL_TYPES[each.type][0], np.uint8) for each in blocks]
    result = pyvista.UnstructuredGrid(np.concatenate(counted), np.concatenate(types), grid.points)
    for name, values in grid.point_data.items():
        _add_array(result.point_data, name, values)
    for name in blocks[0].data:
        _add_array(result.cell_data, name, np.concatenate([block.data[name] for block in blocks]))
    result.field_data.update(grid.annotations.field_data())
    for (domain, name), kind in grid.annotations.kinds.items():
        data = _attributes(result)[domain]
        if kind == "ids" and data.GetGlobalIds() is None:
            data.SetActiveGlobalIds(name)
    return result


def _arrays(data: Mapping[str, Any]) -> Arrays:
    return {name: np.asarray(values) for name, values in data.items()}


def _attributes(data_set: Any) -> dict[Domain, Any]:
    return {"vertices": data_set.GetPointData(), "cells": data_set.GetCellData()}


def _mirror_wedges(kind: str, nodes: NDArray[Any]) -> NDArray[Any]:
    is_wedge = kind.startswith("wedge") and nodes.shape[1:] == (CELL_TYPES[kind][1],)
    return nodes[:, _MIRRORED_WEDGE[: nodes.shape[1]]] if is_wedge else nodes


def _vtk_wedges(kind: str, nodes: NDArray[Any]) -> NDArray[Any]:
    """From 9.7 on, VTK's turn like meshio's. The others would have negative volumes."""
    import pyvista

    return _mirror_wedges(kind, nodes) if pyvista.vtk_version_info >= (9, 7) else nodes


def _annotations(field_data: Mapping[str, Any], lost: list[str]) -> Annotations:
    lost += [f"field data {name!r}" for name in field_data if name not in (ANNOTATIONS, PERIODS)]
    annotations = Annotations.parse(field_data.get(ANNOTATIONS, []))
    if annotations.has_more:
        lost.append(f"the overlaps of groups, entities or times in {ANNOTATIONS!r}")
    periods = np.asarray(field_data.get(PERIODS, []))
    if periods.size % 12:
        lost.append(f"{PERIODS!r}, which is not 12 reals a row")
    else:
        annotations.periods = periods.reshape(-1, 12).tolist()
    return annotations


def _convert(grid: Grid, choices: Choices, lost: list[str]) -> Mesh:
    mesh = assemble(grid, choices, lost)
    warn_of_loss(list(dict.fromkeys(lost)), stacklevel=4)
    return mesh


def _add_array(data: Any, name: str, values: NDArray[Any]) -> None:
    if name.startswith(OWN_PREFIX):
        # Unlike an assignment, this does not make it the array that plots show.
        data.set_array(values, name)
    else:
        # VTK's arrays have two axes at most.
        data[name] = values.reshape(len(values), -1) if values.ndim > 2 else values
