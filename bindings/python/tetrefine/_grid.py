"""What the meshes of PyVista and meshio have in common, and a `Mesh` in that form."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tetrefine._annotations import ELEMENT_NUMBERS, INSERTED, NODE_NUMBERS, Annotations
from tetrefine._errors import InvalidInput
from tetrefine._host import HostField, HostMesh
from tetrefine._kinds import Domain
from tetrefine._mesh import Mesh

Arrays: TypeAlias = dict[str, NDArray[Any]]

#: meshio's names for the elements, by order and dimension.
SHAPES = {
    1: ("vertex", "line", "triangle", "tetra"),
    2: ("vertex", "line3", "triangle6", "tetra10"),
}


class Elements(NamedTuple):
    dimension: int
    nodes: NDArray[Any]
    data: Arrays


@dataclass
class Grid:
    points: NDArray[Any]
    point_data: Arrays
    blocks: list[Elements]
    annotations: Annotations


def order_of(shapes: set[str]) -> int:
    order = 2 if "tetra10" in shapes else 1
    if others := sorted(shapes - set(SHAPES[order])):
        raise InvalidInput(
            f"the mesh has cells of type {', '.join(others)}, but only tetrahedra, triangles, "
            "lines and vertices can be kept, all of first order or all of second"
        )
    return order


def grid_of(mesh: Mesh, region: str) -> Grid:
    """The tetrahedra come first, and every block has all the cell data."""
    annotations = Annotations()

    def arrays_of(domain: Domain, fields: list[HostField]) -> Arrays:
        arrays = mesh._shaped(domain, fields)
        for name in arrays:
            arrays[name] = _in_type(arrays[name], mesh._field_forms[domain, name].dtype)
            if (kind := mesh.field_kind(domain, name)) != "plain":
                annotations.kinds[domain, name] = kind
        return arrays

    with mesh._exchange.lock:
        host = mesh._to_host()
        point_data = arrays_of("vertices", host.point_fields)
        cell_data = arrays_of("cells", host.elements[3].fields)
    if region in cell_data:
        raise InvalidInput(f"a cell field is named {region!r}: give the regions another name")
    annotations.groups = host.groups
    blocks = _blocks_of(host, region)
    for name, values in cell_data.items():
        _spread(blocks, name, values, counts_on=annotations.kinds.get(("cells", name)) == "ids")
        annotations.filled += [(block.dimension, name) for block in blocks[1:]]
    return Grid(host.vertices, point_data | _own_point_data(host), blocks, annotations)


def _in_type(values: NDArray[Any], dtype: str) -> NDArray[Any]:
    """Unless they do not fit. Reals may be rounded, but never become integers."""
    if dtype in ("float16", "bfloat16", "complex32"):
        # VTK and the formats of meshio have no such types.
        dtype = "complex64" if dtype == "complex32" else "float32"
    if np.dtype(dtype).itemsize > values.itemsize:
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        cast = values.astype(dtype, copy=False)
    if values.dtype.kind == "i":
        fits = np.array_equal(cast, values)
    else:
        fits = cast.dtype.kind in "fc" and np.array_equal(np.isinf(cast), np.isinf(values))
    return cast if fits else values


def _own_point_data(host: HostMesh) -> Arrays:
    data: Arrays = {}
    if len(host.inserted_vertices):
        data[INSERTED] = np.zeros(len(host.vertices), np.uint8)
        data[INSERTED][host.inserted_vertices] = 1
    if len(host.vertex_numbers):
        data[NODE_NUMBERS] = _in_type(host.vertex_numbers, "int32")
    return data


def _blocks_of(host: HostMesh, region: str) -> list[Elements]:
    blocks = [
        Elements(dimension, host.nodes(dimension), {region: host.regions(dimension)})
        for dimension in (3, 2, 1, 0)
        if len(host.elements[dimension].nodes)
    ]
    numbers = [host.elements[block.dimension].numbers for block in blocks]
    if any(map(len, numbers)):
        dtype = _in_type(np.concatenate(numbers), "int32").dtype
        for block, known in zip(blocks, numbers, strict=True):
            missing = len(block.nodes) - len(known)
            block.data[ELEMENT_NUMBERS] = np.pad(known, (0, missing)).astype(dtype)
    return blocks


def _spread(blocks: list[Elements], name: str, values: NDArray[Any], counts_on: bool) -> None:
    """Gives the tetrahedra's values to their block, and blanks or further ids to the others."""
    sizes = [len(block.nodes) for block in blocks]
    blanks = sum(sizes[1:])
    if counts_on:
        ids = values.astype(np.int64)
        further = ids.max() + 1 + np.arange(blanks).reshape(blanks, *values.shape[1:])
        whole = _in_type(np.concatenate([ids, further]), values.dtype.name)
    else:
        blank = np.nan if values.dtype.kind in "fc" else 0
        whole = np.concatenate([values, np.full((blanks, *values.shape[1:]), blank, values.dtype)])
    for block, part in zip(blocks, np.split(whole, np.cumsum(sizes[:-1])), strict=True):
        block.data[name] = part
