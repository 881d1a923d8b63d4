"""The engine's `MeshData`: all that a mesh holds, as flat NumPy arrays."""

import math
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetrefine import _core
from tetrefine._errors import InvalidInput
from tetrefine._exchange import Exchange
from tetrefine._libraries import NUMPY, Array


def node_count(dimension: int, order: int) -> int:
    return math.comb(dimension + order, order)


class HostField(NamedTuple):
    name: str
    kind: Enum
    width: int
    values: NDArray[Any]
    highest_id: int
    stored_as: Enum | None
    time: float | None


class HostElements(NamedTuple):
    nodes: NDArray[np.uint32]
    #: Positions in `HostMesh.tags`. These and the numbers may be empty.
    tags: NDArray[np.uint32]
    numbers: NDArray[np.int64]
    fields: list[HostField]


class HostOthers(NamedTuple):
    shape: Enum
    nodes_per_cell: int
    elements: HostElements
    abaqus_type: str = ""


class HostMesh(NamedTuple):
    vertices: NDArray[np.float64]
    vertex_numbers: NDArray[np.int64]
    point_fields: list[HostField]
    #: The groups and the entity of each tag, and the dimension, number and name of each group.
    tags: list[tuple[list[int], int]]
    groups: list[tuple[int, int, str]]
    coordinate_epsilon: float
    inserted_vertices: NDArray[np.uint32]
    provenance: _core.Provenance
    #: By dimension.
    elements: list[HostElements]
    order: int
    others: list[HostOthers]
    periods: list[Any]

    def nodes(self, dimension: int) -> NDArray[np.int64]:
        width = node_count(dimension, self.order)
        return self.elements[dimension].nodes.astype(np.int64).reshape(-1, width)

    def regions(self, dimension: int) -> NDArray[np.int32]:
        return self.regions_of(self.elements[dimension], node_count(dimension, self.order))

    def regions_of(self, elements: HostElements, width: int) -> NDArray[np.int32]:
        return _by_tag(elements, width, [min(groups, default=0) for groups, _ in self.tags])

    def entities(self, dimension: int) -> NDArray[np.int32]:
        width = node_count(dimension, self.order)
        return _by_tag(self.elements[dimension], width, [entity for _, entity in self.tags])

    def tags_for(self, regions: NDArray[Any]) -> NDArray[np.uint32]:
        """Adds those that are missing."""
        distinct, positions = np.unique(regions.ravel(), return_inverse=True)
        known = {tuple(groups): i for i, (groups, _) in enumerate(self.tags)}
        tags = []
        for region in distinct.tolist():
            if not -(2**31) <= region < 2**31:
                raise InvalidInput(f"region {region} does not fit in 32 bits")
            groups = [int(region)] if region else []
            tags.append(known.setdefault(tuple(groups), len(self.tags)))
            if tags[-1] == len(self.tags):
                self.tags.append((groups, 0))
        return np.array(tags, np.uint32)[positions]


def _by_tag(elements: HostElements, width: int, numbers: list[int]) -> NDArray[np.int32]:
    if not len(elements.tags):
        return np.zeros(len(elements.nodes) // width, np.int32)
    return np.array(numbers, np.int32)[elements.tags]


def _converted(part: Any, leaf: type, convert: Callable[[Any], Any]) -> Any:
    if isinstance(part, leaf):
        return convert(part)
    if isinstance(part, tuple | list):
        return [_converted(each, leaf, convert) for each in part]
    return part


def _elements(parts: list[Any]) -> HostElements:
    nodes, tags, numbers, fields = parts
    return HostElements(nodes, tags, numbers, [HostField(*field) for field in fields])


def download(exchange: Exchange, mesh: _core.Mesh) -> HostMesh:
    *parts, order, others, periods = _converted(
        mesh.to_host(), _core.Block, lambda b: exchange.fetch(b, NUMPY, b.dtype)
    )
    others = [
        HostOthers(shape, width, _elements(each), kind) for shape, width, each, kind in others
    ]
    host = HostMesh._make([*parts[:-4], list(map(_elements, parts[-4:])), order, others, periods])
    return host._replace(point_fields=[HostField(*field) for field in host.point_fields])


def upload(exchange: Exchange, host: HostMesh) -> _core.Mesh:
    *parts, elements, order, others, periods = _converted(
        host, np.ndarray, lambda array: exchange.lend(array, "the mesh")
    )
    parts += [*elements, order, others, periods]
    return exchange.own(_core.Mesh.from_host(exchange.core, parts))


def vertex_list(exchange: Exchange, given: Array, name: str, count: int) -> NDArray[np.uint32]:
    """Some of the `count` vertices of a mesh, from an array of any library."""
    lent, form = exchange.lend_values(given, name, None)
    if lent.rows and "int" not in form.dtype:
        raise InvalidInput(f"{name}: the entries are of type {form.dtype}, but must be integers")
    vertices: NDArray[Any] = exchange.fetch(lent, NUMPY, lent.dtype).ravel()
    if len(strays := vertices[(vertices < 0) | (vertices >= count)]):
        raise InvalidInput(f"{name}: there is no vertex {strays[0]}, only {count} from 0")
    return vertices.astype(np.uint32)
