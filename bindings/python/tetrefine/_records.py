"""Plain results."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypedDict

from numpy.typing import NDArray

from tetrefine._libraries import Array


class PointStatus(IntEnum):
    """What became of a point."""

    #: It became a vertex in a cell, on a face or on an edge. A cloud's vertices count as interior.
    INTERIOR = 0
    FACE = 1
    EDGE = 2
    #: It lies within the snap distance of a vertex, which stands for it.
    MERGED = 3
    #: It lies farther than the snap distance from the mesh.
    OUTSIDE = 4
    #: No split gives positive cells, or the step was cancelled first.
    FAILED = 5


@dataclass(frozen=True)
class Progress:
    """Where a step stands. `waiting` counts the points or cells that the last round began with."""

    rounds: int
    cells: int
    waiting: int


@dataclass(frozen=True)
class Group:
    """A named group of elements. Each dimension numbers its groups by itself."""

    dimension: int
    number: int
    name: str


@dataclass(frozen=True, eq=False)
class PointCloud:
    """What a point file holds, one row a point."""

    points: NDArray[Any]
    #: The other columns: those of numbers, and those of text.
    fields: dict[str, NDArray[Any]]
    labels: dict[str, list[str]]
    #: The line of each point in a table. Empty for other files.
    lines: NDArray[Any]


@dataclass(frozen=True)
class TakenFields:
    point_fields: list[str]
    cell_fields: list[str]
    #: Those that lie at a node of the other mesh, and took its values as they were.
    matched_vertices: int
    #: The farthest that a vertex lies outside the other mesh.
    largest_distance: float


@dataclass(frozen=True)
class Summary:
    """The count, sum and range of some values; all 0 if there are none."""

    count: int
    sum: float
    min: float
    max: float

    @property
    def mean(self) -> float:
        return self.sum / self.count if self.count else 0.0


@dataclass(frozen=True)
class RoundStatistics:
    candidates: int
    winners: int
    #: The cells in each winner's bucket.
    bucket_size: Summary


@dataclass(frozen=True)
class CellStatistics:
    cells: int
    volume: Summary
    #: The mean ratio: 1 if regular, 0 if flat.
    quality: Summary
    #: In degrees.
    min_dihedral_angle: float
    max_dihedral_angle: float
    #: The cells in each tenth of the quality range, from the worst.
    quality_histogram: list[int]


@dataclass(frozen=True)
class MeshStatistics:
    whole: CellStatistics
    regions: dict[int, CellStatistics]
    boundary_area: float


@dataclass(frozen=True, eq=False)
class KeyStatistics:
    """One row for each key that occurs, ascending."""

    keys: Array
    counts: Array
    sum: Array
    mean: Array
    min: Array
    max: Array


@dataclass(frozen=True, eq=False)
class SurfaceFaces:
    """Each face that is on the boundary, between regions, or a stored triangle, once."""

    #: Three a face, anticlockwise seen from outside its first cell.
    vertices: Array
    #: The face as `4 * cell + opposite corner` of the cell on either side, or -1 for none.
    sides: Array
    #: The region of the stored triangle, or 0.
    regions: Array


@dataclass(frozen=True, eq=False)
class SurfaceFit:
    """How well a mesh follows its surfaces."""

    #: If none is, only `gentle_bends` is filled in.
    is_curved: bool
    patches: int
    ridges: int
    tolerance: float
    #: Measured at four points of each triangle.
    largest_gap: float
    #: The edges at which a surface bends so gently that it may be a curved one's facets.
    gentle_bends: int
    #: Those that are short of their surface, since going on would crush a cell. Ascending.
    stranded_vertices: Array


@dataclass(frozen=True, eq=False)
class Period:
    """Takes a side of the mesh onto another: x goes to `rotation @ x + shift`."""

    shift: NDArray[Any]
    rotation: NDArray[Any]
    #: Each vertex of the first side, ascending, and its image.
    pairs: Array


@dataclass(frozen=True, eq=False)
class MeshCheck:
    """What a valid mesh may have, by design as in a contact model, or by mistake. Lists ascend."""

    #: The sets of cells that are joined through faces.
    pieces: int
    #: Those that lie at a vertex with a lower index.
    coincident_vertices: Array
    #: Those that no cell has.
    unused_vertices: Array
    #: Those that lie on a face or an edge of a cell, but at none of its corners.
    hanging_vertices: Array
    overlapping_cells: Array


@dataclass(frozen=True, eq=False)
class History:
    """Rounds count from 1 across steps, and 0 stands for the mesh at `Mesh.start_history`."""

    cell_parent: NDArray[Any]
    cell_round: NDArray[Any]
    vertex_round: NDArray[Any]
    vertex_bucket_size: NDArray[Any]


@dataclass(frozen=True)
class MemoryUse:
    """In bytes. The arrays that CuPy and PyTorch hold are not counted."""

    #: What the context's meshes and results take now.
    held: int
    #: The same with what its pool keeps for reuse, now and at the most so far.
    reserved: int
    peak: int
    #: All that has been copied between the host's arrays and the context's memory.
    uploaded: int
    downloaded: int


@dataclass(frozen=True)
class KernelTime:
    phase: str
    kernel: str
    calls: int
    seconds: float


class _Entities(TypedDict, total=False):
    #: Only if some triangle has one.
    triangle_entities: NDArray[Any]


class MeshArrays(_Entities):
    """A mesh's arrays on the host. `Mesh(**arrays)` makes them resident again."""

    vertices: NDArray[Any]
    cells: NDArray[Any]
    cell_regions: NDArray[Any]
    triangles: NDArray[Any]
    triangle_regions: NDArray[Any]
    lines: NDArray[Any]
    line_regions: NDArray[Any]
    inserted_vertices: NDArray[Any]
    point_fields: dict[str, NDArray[Any]]
    cell_fields: dict[str, NDArray[Any]]
