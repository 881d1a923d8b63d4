"""A `Mesh` from a `Grid`, as if that were a file."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrefine import _core
from tetrefine._annotations import ELEMENT_NUMBERS, INSERTED, NODE_NUMBERS, OWN_PREFIX
from tetrefine._context import Context
from tetrefine._errors import InvalidInput
from tetrefine._grid import CELL_TYPES, SHAPES, Arrays, Elements, Grid
from tetrefine._host import HostElements, HostOthers, vertex_list
from tetrefine._kinds import Domain, Kinds, chosen_kinds
from tetrefine._mesh import Mesh

#: The names that regions usually go by, in the order in which they are tried.
_REGION_NAMES = ("region", "gmsh:physical", "medit:ref", "tetgen:ref", "CellEntityIds")
_PLURALS = ("vertex cells", "lines", "triangles")
#: VTK's array of flags, and its flags for a cell that belongs to another piece or is hidden.
_GHOSTS, _GHOST_CELL = "vtkGhostType", 1 | 32


class Choices(NamedTuple):
    region: str | None
    materials: Iterable[str]
    blend: Iterable[str]
    extensive: Iterable[str]
    context: Context | None


def assemble(grid: Grid, choices: Choices, lost: list[str]) -> Mesh:
    """Adds to `lost` what the mesh does not keep."""
    grid = _without_ghosts(grid)
    joined = {name: _joined(grid.blocks, name) for name in CELL_TYPES}
    order = 2 if len(joined["tetra10"].nodes) > len(joined["tetra"].nodes) else 1
    elements = [joined.pop(name) for name in SHAPES[order]]
    others = [block for block in joined.values() if len(block.nodes)]
    _, lines, triangles, cells = elements
    if not len(cells.nodes):
        raise InvalidInput("the mesh has no tetrahedra")
    region = choices.region or next((name for name in _REGION_NAMES if name in cells.data), None)
    if region is not None and region not in cells.data:
        raise InvalidInput(f"there is no cell data {region!r}, only {list(cells.data)}")

    for block in elements[2::-1]:
        lost += [
            f"{name!r} on the {_PLURALS[block.dimension]}"
            for name, values in _fields(block.data, region, []).items()
            if np.nan_to_num(values).any()
            and (block.dimension, name) not in grid.annotations.filled
        ]
    point_fields = _fields(grid.point_data, None, lost)
    cell_fields = _fields(cells.data, region, lost)
    chosen = chosen_kinds(
        point_fields, cell_fields, choices.materials, choices.blend, choices.extensive
    )
    mesh = Mesh(
        grid.points,
        cells.nodes,
        cell_regions=_regions(cells, region),
        triangles=triangles.nodes,
        triangle_regions=_regions(triangles, region),
        lines=lines.nodes,
        line_regions=_regions(lines, region),
        context=choices.context,
    )
    _add_the_rest(mesh, grid, elements, region, lost)
    _add_fields(
        mesh, {"vertices": point_fields, "cells": cell_fields}, chosen, grid.annotations.kinds
    )
    if others:
        _add_others(mesh, grid, others, region, lost)
    for row in grid.annotations.periods:
        try:
            mesh.add_period(row[:3], np.reshape(row[3:], (3, 3)))
        except InvalidInput as error:
            # A filter may have moved or clipped the grid.
            lost.append(f"a period ({error})")
    return mesh


def _without_ghosts(grid: Grid) -> Grid:
    """Also without the points that only ghost cells use."""
    if not any(_GHOSTS in block.data for block in grid.blocks):
        return grid
    is_kept = np.ones(len(grid.points), bool)
    blocks = []
    for block in grid.blocks:
        is_own = (block.data[_GHOSTS].ravel().astype(int) & _GHOST_CELL) == 0
        is_kept[block.nodes[~is_own]] = False
        blocks.append(Elements(block.type, block.nodes[is_own], _rows(block.data, is_own)))
    for block in blocks:
        is_kept[block.nodes] = True
    old_to_new = np.cumsum(is_kept) - 1
    blocks = [block._replace(nodes=old_to_new[block.nodes]) for block in blocks]
    return Grid(grid.points[is_kept], _rows(grid.point_data, is_kept), blocks, grid.annotations)


def _rows(data: Arrays, chosen: NDArray[Any]) -> Arrays:
    return {name: values[chosen] for name, values in data.items()}


def _joined(blocks: list[Elements], kind: str) -> Elements:
    blocks = [block for block in blocks if block.type == kind]
    if not blocks:
        return Elements(kind, np.empty((0, CELL_TYPES[kind][1]), np.int64), {})
    data = {name: np.concatenate([block.data[name] for block in blocks]) for name in blocks[0].data}
    return Elements(kind, np.concatenate([block.nodes for block in blocks]), data)


def _regions(elements: Elements, name: str | None) -> NDArray[Any] | None:
    if name is None or name not in elements.data:
        return None
    regions = elements.data[name]
    if regions.dtype.kind != "f":
        return regions
    if not _are_whole(regions):
        raise InvalidInput(f"the regions in the cell data {name!r} are not all whole numbers")
    return regions.astype(np.int64)


def _are_whole(values: NDArray[Any]) -> bool:
    return bool(np.isfinite(values).all() and (values == np.round(values)).all())


def _fields(data: Arrays, region: str | None, lost: list[str]) -> Arrays:
    names = [
        name for name in data if name not in (region, _GHOSTS) and not name.startswith(OWN_PREFIX)
    ]
    others = [name for name in names if data[name].dtype.kind not in "biufc"]
    lost += [f"{name!r}, which is not numeric" for name in others]
    return {name: data[name] for name in names if name not in others}


def _add_the_rest(
    mesh: Mesh, grid: Grid, elements: list[Elements], region: str | None, lost: list[str]
) -> None:
    """What no keyword of `Mesh` takes. Most grids have none of it."""
    points, cells = elements[0], elements[3]
    # The names are those of the numbers in our own array of regions.
    groups = grid.annotations.groups if region == "region" or "region" not in cells.data else []
    inserted = np.flatnonzero(grid.point_data.get(INSERTED, []))
    has_node_numbers = _has_numbers(grid.point_data, NODE_NUMBERS, lost)
    has_element_numbers = _has_numbers(cells.data, ELEMENT_NUMBERS, lost)
    if not any((len(points.nodes), groups, len(inserted), has_node_numbers, has_element_numbers)):
        return

    host = mesh._to_host()._replace(groups=groups, inserted_vertices=inserted.astype(np.uint32))
    vertices = vertex_list(mesh._exchange, points.nodes, "the vertex cells", mesh.vertex_count)
    regions = _regions(points, region)
    tags = host.tags_for(np.zeros(len(vertices), int) if regions is None else regions)
    host.elements[0] = host.elements[0]._replace(nodes=vertices, tags=tags)
    if has_node_numbers:
        host = host._replace(vertex_numbers=grid.point_data[NODE_NUMBERS].astype(np.int64))
    for block in elements if has_element_numbers else ():
        numbers = np.array(block.data.get(ELEMENT_NUMBERS, []), np.int64)
        host.elements[block.dimension] = host.elements[block.dimension]._replace(numbers=numbers)
    mesh._load(host)


def _add_others(
    mesh: Mesh, grid: Grid, blocks: list[Elements], region: str | None, lost: list[str]
) -> None:
    """Their fields are like those of the tetrahedra, which the mesh has by now."""
    host = mesh._to_host()
    cells = host.elements[3]
    for block in blocks:
        name = f"the cells of type {block.type}"
        if block.nodes.shape[1:] != (width := CELL_TYPES[block.type][1],):
            raise InvalidInput(f"{name} must have {width} nodes each")
        nodes = vertex_list(mesh._exchange, block.nodes, name, mesh.vertex_count)
        regions = _regions(block, region)
        tags = host.tags_for(np.zeros(len(block.nodes), int) if regions is None else regions)
        has_numbers = len(cells.numbers) and _has_numbers(block.data, ELEMENT_NUMBERS, lost)
        numbers = np.array(block.data[ELEMENT_NUMBERS] if has_numbers else [], np.int64)
        fields = []
        for i, field in enumerate(cells.fields):
            if (block.dimension, field.name) in grid.annotations.filled:
                continue
            is_complex = mesh._field_forms["cells", field.name].is_complex
            values = block.data[field.name].astype(complex if is_complex else field.values.dtype)
            fields.append(field._replace(values=values.ravel().view(field.values.dtype)))
            if field.kind.name == "ids":
                # New tetrahedra must not take these.
                cells.fields[i] = field._replace(
                    highest_id=max(field.highest_id, int(values.max()))
                )
        elements = HostElements(nodes, tags, numbers, fields)
        host.others.append(HostOthers(_core.Shape[block.shape], width, elements))
    mesh._load(host)


def _has_numbers(data: Arrays, name: str, lost: list[str]) -> bool:
    """A filter that splits or merges grids may have spoilt them."""
    if (numbers := data.get(name)) is None:
        return False
    given = numbers[numbers != 0] if name == ELEMENT_NUMBERS else numbers
    if _are_whole(given) and len(np.unique(given)) == given.size:
        return True
    lost.append(f"{name!r}, which does not hold distinct integers")
    return False


def _add_fields(mesh: Mesh, fields: dict[Domain, Arrays], chosen: Kinds, recorded: Kinds) -> None:
    places = [(domain, name) for domain in fields for name in fields[domain]]
    # The kind of one field may depend on which others there are.
    for domain, name in places:
        mesh.set_field(domain, name, fields[domain][name])
    for place in places:
        if place in chosen:
            mesh.set_field_kind(*place, chosen[place])
            continue
        try:
            mesh.set_field_kind(*place, recorded.get(place, "inferred"))
        except InvalidInput:
            # The array has been replaced since its kind was recorded.
            mesh.set_field_kind(*place, "inferred")
