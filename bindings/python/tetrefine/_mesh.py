"""Making a mesh, and the steps that change it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from tetrefine import _core, _formats
from tetrefine._context import Context, context_for
from tetrefine._errors import InvalidInput, warn_of
from tetrefine._formats import Columns, FilePath
from tetrefine._host import vertex_list
from tetrefine._kinds import chosen_kinds
from tetrefine._libraries import NUMPY, Array, Library, leading_library, library_of
from tetrefine._options import (
    AdaptOptions,
    CloudOptions,
    CoarsenOptions,
    CurveOptions,
    CutOptions,
    ImproveOptions,
    InsertOptions,
    RefineOptions,
    SizeOptions,
    SurfaceOptions,
    for_core,
    require_target,
    takes,
)
from tetrefine._records import PointStatus
from tetrefine._resident import ResidentMesh
from tetrefine._steps import AdaptResult, ImproveResult, InsertResult, RefineResult, StepResult
from tetrefine._transfer import Origin, Transfer

if TYPE_CHECKING:
    from typing_extensions import Unpack

Result = TypeVar("Result", bound=StepResult)


class Mesh(ResidentMesh):
    """A conforming mesh of positive tetrahedra, resident in a context's memory.

    The arrays are copied. Without a `context` the mesh gets its own, on their GPU if any of them is
    on one. `triangles` and `lines` are faces and edges that keep their shape and their region.
    The fields are plain, except those that `materials`, `blend` and `extensive` name.
    A second-order mesh has ten nodes a cell, as in `cell_nodes`, six a triangle and three a line.
    `triangle_entities` numbers the CAD face of each triangle, for the `project` of `curve`.

    Steps change the mesh in place, and regions and fields follow. A step that is cancelled or
    raises leaves the valid mesh of its last finished round. Any other call that raises changes
    nothing.

    `copy`, `deepcopy` and `pickle` give a mesh of its own, without the history of rounds. It
    recovers curved surfaces anew, with the keywords of `curve` but not the expressions of `cut`.
    """

    _failed_step: StepResult | None = None

    def __init__(
        self,
        vertices: Array,
        cells: Array,
        *,
        cell_regions: Array = None,
        triangles: Array = None,
        triangle_regions: Array = None,
        triangle_entities: Array = None,
        lines: Array = None,
        line_regions: Array = None,
        inserted_vertices: Array = None,
        point_fields: Mapping[str, Array] | None = None,
        cell_fields: Mapping[str, Array] | None = None,
        materials: Iterable[str] = (),
        blend: Iterable[str] = (),
        extensive: Iterable[str] = (),
        context: Context | None = None,
    ) -> None:
        point_fields, cell_fields = point_fields or {}, cell_fields or {}
        kinds = chosen_kinds(point_fields, cell_fields, materials, blend, extensive)
        tags = {
            "cell_regions": cell_regions,
            "triangles": triangles,
            "triangle_regions": triangle_regions,
            "triangle_entities": triangle_entities,
            "lines": lines,
            "line_regions": line_regions,
        }
        fields = (*point_fields.values(), *cell_fields.values())
        library = leading_library(vertices, cells, *tags.values(), inserted_vertices, *fields)
        context = context_for(library, context)
        exchange = context._exchange
        core = _core.Mesh.make(
            exchange.core,
            exchange.lend(vertices, "vertices"),
            exchange.lend(cells, "cells"),
            {name: exchange.lend_if_given(values, name) for name, values in tags.items()},
        )
        super().__init__(core, context, library)
        if inserted_vertices is not None:
            listed = vertex_list(
                exchange, inserted_vertices, "inserted_vertices", self.vertex_count
            )
            if len(listed):
                self._load(self._to_host()._replace(inserted_vertices=np.unique(listed)))
        for name, values in point_fields.items():
            self.set_field("vertices", name, values, kind=kinds.get(("vertices", name), "plain"))
        for name, values in cell_fields.items():
            self.set_field("cells", name, values, kind=kinds.get(("cells", name), "plain"))

    @classmethod
    def _of(cls, core: _core.Mesh, context: Context, library: Library) -> Mesh:
        mesh = cls.__new__(cls)
        ResidentMesh.__init__(mesh, core, context, library)
        return mesh

    def plot(self, scalars: str = "region", *, clip: Any = None, **options: Any) -> Any:
        """Shows the cells with PyVista, coloured by a field, by "region" or by "quality".

        `clip` is the normal of a plane through the centre, such as "x", and hides the cells on that
        side. The other keywords are those of `pyvista.plot`.
        """
        from tetrefine._plot import plot

        return plot(self, scalars, clip, options)

    @classmethod
    @takes(CloudOptions)
    def delaunay(
        cls,
        points: Array | FilePath,
        *,
        columns: Columns = None,
        context: Context | None = None,
        **options: Unpack[CloudOptions],
    ) -> tuple[Mesh, InsertResult]:
        """As `tetrefine.delaunay`, but also with the receipts, and a transfer from the points."""
        cloud = _formats.cloud_in(points, columns)
        points = cloud.points if cloud else points
        library = library_of(points)
        context = context_for(library, context)
        exchange = context._exchange
        lent = exchange.lend(points, "points")
        step = InsertResult(Origin(exchange, library, lent.rows * lent.columns // 3, 0))
        keywords = for_core(CloudOptions, options, step._origin) | step._line.keyword(options)
        with exchange.lock, step._line:
            mesh = cls._of(step._core.delaunay(exchange.core, lent, keywords), context, library)
        for name, values in cloud.fields.items() if cloud else ():
            mesh.set_field("vertices", name, step.transfer.vertex_values(values), kind="inferred")
        return mesh, step

    @takes(InsertOptions)
    def insert(
        self, points: Array | FilePath, *, columns: Columns = None, **options: Unpack[InsertOptions]
    ) -> InsertResult:
        """Makes each point a vertex. The result says why any are left out.

        A point within `snap_distance` of a surface is moved onto it, and one as near to a vertex is
        merged. `delaunay` replaces the Delaunay cavity of each point, which gives far better cells.
        `group` names a group of points to put the vertices in.

        `points` may be a file, as for `read_points`. Then a warning tells of any that are left out.
        """
        path, cloud = points, _formats.cloud_in(points, columns)
        points = cloud.points if cloud else points
        with self._step(InsertResult, library_of(points)) as step:
            lent = self._exchange.lend(points, "points")
            step._core.insert(self._core, lent, self._keywords(step, InsertOptions, options))
        left_out = step.count(PointStatus.OUTSIDE) + step.count(PointStatus.FAILED)
        if cloud and left_out and not step.cancelled:
            first = int(np.argmax(step.vertices < 0))
            place = f"line {cloud.lines[first]}" if len(cloud.lines) else f"point {first}"
            warn_of([f"{path}: skipped {left_out} of {lent.rows} points, first that of {place}"])
        return step

    @takes(RefineOptions)
    def refine_uniformly(self, levels: int = 1, **options: Unpack[RefineOptions]) -> RefineResult:
        """Splits every cell into 8, `levels` times."""
        with self._step(RefineResult) as step:
            keywords = self._keywords(step, RefineOptions, options)
            step._core.refine_uniformly(self._core, levels, keywords)
            return step

    @takes(RefineOptions)
    def refine_marked(self, marks: Array, **options: Unpack[RefineOptions]) -> RefineResult:
        """Bisects each cell whose mark is not 0, and as few others as conformity takes."""
        with self._step(RefineResult) as step:
            lent = self._exchange.lend(marks, "marks", self.cell_count)
            keywords = self._keywords(step, RefineOptions, options)
            step._core.refine_marked(self._core, lent, keywords)
            return step

    @takes(SizeOptions)
    def refine_to_size(
        self, size: float | str | Array = None, **options: Unpack[SizeOptions]
    ) -> RefineResult:
        """Bisects until all the parts of the target that are given hold.

        No edge may be longer than the mean size at its ends. `size` is a number, one number a
        vertex, or an expression in `x`, `y`, `z`, the fields and the groups. With `points`,
        another size is `size_at_points + grade * (distance to the nearest of them)`.
        """
        with self._step(RefineResult) as step:
            keywords = self._keywords(step, SizeOptions, options, size)
            require_target(size, options)
            step._core.refine_to_size(self._core, keywords)
            return step

    @takes(CoarsenOptions)
    def coarsen(
        self, size: float | str | Array = None, **options: Unpack[CoarsenOptions]
    ) -> StepResult:
        """Collapses edges that are under half as long as the target of `refine_to_size` asks for.

        No collapse leaves a cell under `min_quality`, unless it replaces one that was no better.
        The domain, its corners and what is pinned stay. `pin` is one mark a vertex, or an
        expression like a size: the vertices stay where it is not 0. The other keywords pin the
        cells of some regions, all surfaces and lines, and the vertices of inserted points.
        """
        with self._step(StepResult) as step:
            keywords = self._keywords(step, CoarsenOptions, options, size)
            require_target(size, options)
            step._core.coarsen(self._core, keywords)
            return step

    @takes(ImproveOptions)
    def improve(self, **options: Unpack[ImproveOptions]) -> ImproveResult:
        """Flips faces and edges and moves vertices, until no cell under `quality` can be helped.

        With a size target, it makes nothing that `refine_to_size` would split. The pins are those
        of `coarsen`. The vertices of a Delaunay mesh count as inserted points.
        """
        with self._step(ImproveResult) as step:
            step._core.improve(self._core, self._keywords(step, ImproveOptions, options))
            return step

    @takes(AdaptOptions)
    def adapt(
        self, size: float | str | Array = None, **options: Unpack[AdaptOptions]
    ) -> AdaptResult:
        """Splits, collapses, flips and moves until the edges have about the length asked for.

        `size` and `points` are as for `refine_to_size`, but give an aim and not a limit. `metric`
        is the name of a point field; six expressions as xx, yy, zz, xy, yz, xz, in a list or joined
        by `;`; or an array of shape (n,) for sizes, (n, 6), (n, 9) or (n, 3, 3). The finest counts
        in each direction. With none, the mesh keeps its own local size.

        Lengths may grow by the factor `gradation` from one cell to the next, and are all stretched
        if they need more than `max_cells`. The pins are those of `coarsen`.
        """
        with self._step(AdaptResult) as step:
            step._core.adapt(self._core, self._keywords(step, AdaptOptions, options, size))
            return step

    @takes(CurveOptions)
    def curve(self, **options: Unpack[CurveOptions]) -> StepResult:
        """From now on the surfaces are samples of smooth ones, and steps put new vertices on those.

        Triangles that meet at more than `feature_angle` degrees have a ridge between them.
        Remeshing and sizes leave gaps up to `tolerance`. `surfaces` maps groups, by name or number,
        to an expression that is 0 on them. If `curved` is false, all others keep their shape.

        `project(points, groups, entities)` gets NumPy arrays of its own, and returns the points,
        of shape (n, 3), each moved to the nearest one on its patch or left alone. The mesh keeps it
        for later calls, out of which its exceptions come. It must not change the mesh.
        """
        with self._step(StepResult) as step:
            keywords = self._keywords(step, CurveOptions, options)
            kept = {
                name: keywords[name] for name in options if name in SurfaceOptions.__annotations__
            }
            before = self._curving.options
            try:
                self._curving.options = kept | {"surfaces": dict(kept.get("surfaces", ()))}
                self._curve(step._core, keywords)
            finally:
                if not step._core.is_finished():
                    self._curving.options = before
            return step

    @takes(CutOptions)
    def cut(self, expression: str, **options: Unpack[CutOptions]) -> StepResult:
        """Makes the place where an expression is 0 an interface, which later steps keep to.

        It becomes the group `name`, by default the first of cut, cut2, ... that is free. The cells
        where the expression is negative go into NAME_inside, and the others into NAME_outside.
        """
        with self._step(StepResult) as step:
            step._core.cut(self._core, expression, self._keywords(step, CutOptions, options))
            return step

    @takes(RefineOptions)
    def set_order(self, order: int, **options: Unpack[RefineOptions]) -> StepResult:
        """2 gives each edge a node, on the surface where that is curved, and 1 drops the nodes."""
        with self._step(StepResult) as step:
            step._core.set_order(self._core, order, self._keywords(step, RefineOptions, options))
            return step

    def weld(self) -> StepResult:
        """Merges coincident vertices, and joins the cells that then share a face."""
        with self._step(StepResult) as step:
            step._core.weld(self._core)
            return step

    def renumber(self) -> StepResult:
        """Orders the vertices and the cells along a Hilbert curve, for a solver's caches."""
        with self._step(StepResult) as step:
            step._core.renumber(self._core)
            return step

    def recover_transfer(self) -> Transfer:
        """The transfer of the last step that changed the mesh and then raised, as on Ctrl-C.

        It is handed out once. If there is none, this one changes nothing.
        """
        with self._exchange.lock:
            step = self._failed_step
            is_finished = step is not None and step._core.is_finished()
            core = step._core.transfer() if step and is_finished else self._core.recover_transfer()
            self._failed_step = None
            return Transfer(core, step._origin if step else self._origin())

    def _keywords(
        self, step: StepResult, kind: type, given: Mapping[str, Any], size: object = None
    ) -> dict[str, Any]:
        regions = given.get("pin_regions")
        if isinstance(regions, str | list | tuple | set):
            listed = [regions] if isinstance(regions, str) else regions
            given = {**given, "pin_regions": [n for each in listed for n in self._regions(each)]}
        return for_core(kind, given, step._origin, size) | step._line.keyword(given)

    def _regions(self, wanted: object) -> list[object]:
        if not isinstance(wanted, str):
            return [wanted]
        groups = [group for group in self.groups() if group.dimension == 3]
        if wanted not in (names := [group.name for group in groups]):
            raise InvalidInput(f"pin_regions: there is no region {wanted!r}, only {names}")
        return [group.number for group in groups if group.name == wanted]

    @contextmanager
    def _step(self, kind: type[Result], library: Library | None = None) -> Iterator[Result]:
        """A result for the core to fill in. It is kept if the step changes the mesh and raises."""
        with self._exchange.lock:
            counts = self.vertex_count, self.cell_count
            step = kind(self._origin(), library)
            try:
                with step._line:
                    yield step
            except BaseException:
                if step._core.is_finished() or counts != (self.vertex_count, self.cell_count):
                    self._failed_step = step
                raise


@takes(CloudOptions)
def delaunay(
    points: Array | FilePath,
    *,
    columns: Columns = None,
    context: Context | None = None,
    **options: Unpack[CloudOptions],
) -> Mesh:
    """The exact Delaunay tetrahedralization of the points' convex hull, with no flat cell.

    The vertices are in the points' order, less those merged into an equal one or into one within
    `snap_distance`. `points` may be a file, as for `read_points`, whose fields the mesh then has.
    """
    return Mesh.delaunay(points, columns=columns, context=context, **options)[0]


def read(
    path: FilePath,
    *,
    linear: bool = False,
    tets_only: bool = False,
    region_field: str | None = None,
    mesh_only: bool = False,
    blend: Iterable[str] = (),
    extensive: Iterable[str] = (),
    context: Context | None = None,
) -> Mesh:
    """The mesh of a file, in the format of its extension, with all that the command would carry.

    `linear` drops the nodes on edges, `tets_only` the other cells, and `mesh_only` the cards of a
    deck. `region_field` names the cell field that holds the regions. `blend` names fields to mix
    though they look like materials, and `extensive` those whose sum is to stay.
    """
    context = context_for(NUMPY, context)
    data = _formats.read_mesh(path, linear, tets_only, region_field, mesh_only, blend, extensive)
    try:
        mesh = Mesh._of(_core.Mesh.from_data(context._exchange.core, data), context, NUMPY)
    except InvalidInput as error:
        error.args = (f"{path}: {error}",)
        raise
    mesh._msh_version = _formats.msh_version_of(path) or mesh._msh_version
    return mesh
