"""What the meshes of PyVista and meshio have in common, and a `Mesh` in that form."""

from dataclasses import dataclass
from string import digits
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tetrefine._annotations import ELEMENT_NUMBERS, INSERTED, NODE_NUMBERS, Annotations
from tetrefine._errors import InvalidInput, warn_of_loss
from tetrefine._host import HostField, HostMesh
from tetrefine._kinds import Domain
from tetrefine._mesh import Mesh

Arrays: TypeAlias = dict[str, NDArray[Any]]

#: meshio's names for the elements, by order and dimension.
SHAPES = {
    1: ("vertex", "line", "triangle", "tetra"),
    2: ("vertex", "line3", "triangle6", "tetra10"),
}
#: VTK's number and the count of nodes of all that can be kept. Without its digits, a name is that
#: of a `_core.Shape`.
CELL_TYPES = {
    "vertex": (1, 1),
    "line": (3, 2),
    "line3": (21, 3),
    "triangle": (5, 3),
    "triangle6": (22, 6),
    "quad": (9, 4),
    "quad8": (23, 8),
    "quad9": (28, 9),
    "tetra": (10, 4),
    "tetra10": (24, 10),
    "pyramid": (14, 5),
    "pyramid13": (27, 13),
    "pyramid14": (None, 14),
    "wedge": (13, 6),
    "wedge15": (26, 15),
    "wedge18": (32, 18),
    "hexahedron": (12, 8),
    "hexahedron20": (25, 20),
    "hexahedron27": (29, 27),
}


class Elements(NamedTuple):
    #: A key of `CELL_TYPES`. The nodes are in the order of VTK before 9.7.
    type: str
    nodes: NDArray[Any]
    data: Arrays

    @property
    def shape(self) -> str:
        return self.type.rstrip(digits)

    @property
    def dimension(self) -> int:
        return {"vertex": 0, "line": 1, "triangle": 2, "quad": 2}.get(self.shape, 3)


@dataclass
class Grid:
    points: NDArray[Any]
    point_data: Arrays
    blocks: list[Elements]
    annotations: Annotations


def check_types(types: set[str]) -> None:
    if strays := sorted(types - set(CELL_TYPES)):
        raise InvalidInput(
            f"the mesh has cells of type {', '.join(strays)}, but only tetrahedra, pyramids, "
            "prisms, hexahedra, triangles, quadrangles, lines and vertices can be kept, "
            "of first or second order"
        )


def grid_of(mesh: Mesh, region: str) -> Grid:
    """The tetrahedra come first and the other cells last. Every block has all the cell data."""
    annotations = Annotations()

    def arrays_of(domain: Domain, fields: list[HostField]) -> Arrays:
        arrays = mesh._shaped(domain, fields)
        for field in fields:
            name = field.name
            arrays[name] = _in_type(arrays[name], mesh._form_of(domain, field).dtype)
            if (kind := mesh.field_kind(domain, name)) != "plain":
                annotations.kinds[domain, name] = kind
        return arrays

    with mesh._exchange.lock:
        host = mesh._to_host()
        point_data = arrays_of("vertices", host.point_fields)
        cell_data = arrays_of("cells", host.elements[3].fields)
        if region in cell_data:
            raise InvalidInput(f"a cell field is named {region!r}: give the regions another name")
        blocks = _blocks_of(host, region)
        # Other cells lose a field that was removed, or replaced by one of another width.
        widths = {field.name: field.width for field in host.elements[3].fields}
        for block, other in zip(reversed(blocks), reversed(host.others), strict=False):
            fields = [each for each in other.elements.fields if widths.get(each.name) == each.width]
            block.data.update(arrays_of("cells", fields))
    rest = {"frozen groups": mesh._frozen, "the deck": host.provenance.has_deck}
    warn_of_loss([name for name in rest if rest[name]], stacklevel=4)
    blocks[0].data.update(cell_data)
    annotations.groups = host.groups
    annotations.periods = [[*shift, *rotation] for _, *shift, rotation in host.periods]
    for name in cell_data:
        own = {block.dimension for block in blocks if name in block.data}
        filled = {block.dimension for block in blocks} - own
        annotations.filled += [(dimension, name) for dimension in sorted(filled, reverse=True)]
        _spread(blocks, name, counts_on=annotations.kinds.get(("cells", name)) == "ids")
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
    parts = [
        (SHAPES[host.order][dimension], host.elements[dimension])
        for dimension in (3, 2, 1, 0)
        if len(host.elements[dimension].nodes)
    ]
    for shape, width, elements, _ in host.others:
        is_linear = CELL_TYPES[shape.name][1] == width
        parts.append((shape.name if is_linear else f"{shape.name}{width}", elements))
    blocks = []
    for name, elements in parts:
        width = CELL_TYPES[name][1]
        nodes = elements.nodes.astype(np.int64).reshape(-1, width)
        blocks.append(Elements(name, nodes, {region: host.regions_of(elements, width)}))
    numbers = [elements.numbers for _, elements in parts]
    if any(map(len, numbers)):
        dtype = _in_type(np.concatenate(numbers), "int32").dtype
        for block, known in zip(blocks, numbers, strict=True):
            missing = len(block.nodes) - len(known)
            block.data[ELEMENT_NUMBERS] = np.pad(known, (0, missing)).astype(dtype)
    return blocks


def _spread(blocks: list[Elements], name: str, counts_on: bool) -> None:
    """Gives blanks or further ids to the blocks that have no values, and one type to all."""
    values = blocks[0].data[name]
    sizes = [len(block.nodes) for block in blocks]
    blank = np.full(
        (1, *values.shape[1:]), np.nan if values.dtype.kind in "fc" else 0, values.dtype
    )
    whole = np.concatenate(
        [
            block.data[name] if name in block.data else blank.repeat(len(block.nodes), 0)
            for block in blocks
        ]
    )
    if counts_on:
        ids = whole.astype(np.int64).ravel()
        is_new = np.repeat([name not in block.data for block in blocks], sizes)
        # The parts of a divided prism all have its id.
        own = np.flatnonzero(~is_new)
        is_new[np.delete(own, np.unique(ids[own], return_index=True)[1])] = True
        ids[is_new] = ids[own].max() + 1 + np.arange(is_new.sum())
        whole = _in_type(ids.reshape(whole.shape), values.dtype.name)
    for block, part in zip(blocks, np.split(whole, np.cumsum(sizes[:-1])), strict=True):
        block.data[name] = part
