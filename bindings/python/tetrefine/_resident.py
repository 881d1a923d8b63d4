"""The part of `Mesh` that leaves its cells as they are."""

from __future__ import annotations

import operator
import textwrap
from collections.abc import Callable, Iterable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrefine import _core, _formats
from tetrefine._context import Context
from tetrefine._curving import Curving
from tetrefine._errors import InvalidInput, choice, warn_of, warn_of_loss
from tetrefine._exchange import Form, ResidentResult
from tetrefine._formats import FilePath
from tetrefine._host import HostField, HostMesh, download, upload
from tetrefine._kinds import Domain, FieldKind
from tetrefine._libraries import NUMPY, Array, Library, library_of
from tetrefine._options import CurveOptions, ErrorMetricOptions, for_core, takes
from tetrefine._records import (
    CellStatistics,
    Group,
    History,
    MeshArrays,
    MeshCheck,
    MeshStatistics,
    Period,
    Summary,
    SurfaceFaces,
    SurfaceFit,
    TakenFields,
)
from tetrefine._transfer import Origin

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: The groups and fields through which a deck follows the steps.
_OF_DECK = "deck:"


class PointLocations(ResidentResult[_core.Locations]):
    """Where points lie in a mesh, until its next step."""

    @cached_property
    def cells(self) -> Array:
        """For each point its cell, or -1 if it is outside."""
        return self._fetch(self._core.cells())

    @cached_property
    def weights(self) -> Array:
        """For each point its four barycentric coordinates, or zeros."""
        return self._fetch(self._core.weights())


def _cell_statistics(figures: _core._Figures) -> CellStatistics:
    cells, volume, quality = figures[:3]
    return CellStatistics(cells, Summary(*volume), Summary(*quality), *figures[3:])


def _reals(given: Any, name: str, shape: tuple[int, ...]) -> list[float]:
    wanted = f"{name} must be real numbers in the shape {shape}"
    try:
        # NumPy does not read an array on the GPU.
        values = np.array(given.tolist() if hasattr(given, "tolist") else given, float)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{wanted}, not {given!r}") from error
    if values.shape != shape:
        raise InvalidInput(f"{wanted}, not {values.shape}")
    return list(values.flat)


class ResidentMesh:
    def __init__(self, core: _core.Mesh, context: Context, library: Library) -> None:
        self._context = context
        self._exchange = context._exchange
        self._core = self._exchange.own(core)
        self._library = library
        self._field_forms: dict[tuple[Domain, str], Form] = {}
        self._curving = Curving()
        self._frozen: list[str] = []
        self._msh_version = "4.1"

    def __repr__(self) -> str:
        groups, has_deck, counts = self._core.outline()
        nouns = ("points", "lines", "triangles", "other cells")
        parts = [f"{self.vertex_count} vertices", f"{self.cell_count} cells"]
        parts += [f"{count} {noun}" for count, noun in zip(counts, nouns, strict=True) if count]
        parts += ["order 2"] * (self.order == 2) + ["a deck"] * has_deck
        lines = [f"<tetrefine.Mesh: {', '.join(parts)}, {self.context.backend}"]
        for title, names in {
            "groups": [name for _, _, name in groups],
            "point fields": self.field_names("vertices"),
            "cell fields": self.field_names("cells"),
        }.items():
            if shown := [repr(name) for name in names if name and not name.startswith(_OF_DECK)]:
                lines.append(f"  {title}: {textwrap.shorten(', '.join(shown), 200)}")
        return "\n".join(lines) + ">"

    def __getstate__(self) -> dict[str, Any]:
        """What `copy`, `deepcopy` and `pickle` all make a mesh of its own from."""
        with self._exchange.lock:
            state = vars(self) | {"_core": self._to_host(), "_field_forms": {**self._field_forms}}
            state["_curving"] = copy(self._curving.options)
        return {name: state[name] for name in state if name not in ("_exchange", "_failed_step")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._exchange = self._context._exchange
        self._load(state["_core"])
        self._core.freeze(self._frozen)
        self._curving = Curving()
        if (options := state.get("_curving")) is not None:
            # This leaves `project` uncalled: the vertices are in place, and what it belongs to may
            # be only half unpickled.
            self._curve(_core.Step.make(), for_core(CurveOptions, options, self._origin()))
            self._curving.options = options

    def _curve(self, step: _core.Step, keywords: dict[str, Any]) -> None:
        hook = None if keywords.get("project") is None else self._curving
        step.curve(self._core, keywords | {"project": hook})

    def _to_host(self) -> HostMesh:
        return download(self._exchange, self._core)

    def _load(self, host: HostMesh) -> None:
        self._core = upload(self._exchange, host)

    @property
    def context(self) -> Context:
        return self._context

    @property
    def vertex_count(self) -> int:
        return self._core.vertex_count()

    @property
    def cell_count(self) -> int:
        return self._core.cell_count()

    @property
    def order(self) -> int:
        """1, or 2 if every edge has a node. The nodes are among the vertices."""
        return self._core.order()

    def _row_count(self, domain: Domain) -> int:
        return self.vertex_count if domain == "vertices" else self.cell_count

    def _origin(self) -> Origin:
        return Origin(self._exchange, self._library, self.vertex_count, self.cell_count)

    def groups(self) -> list[Group]:
        """The named groups, of all dimensions."""
        return [
            Group(*each) for each in self._core.outline()[0] if not each[2].startswith(_OF_DECK)
        ]

    def write(
        self,
        path: FilePath,
        *,
        ascii: bool = False,
        compress: bool = False,
        msh_version: Literal["2.2", "4.1"] | None = None,
    ) -> None:
        """Writes the file whole or not at all, in the format of its extension.

        `ascii` is for formats that have text and binary, and `compress` for .vtu. The default
        `msh_version` is that of the file that was read. A file that the mesh was read from, but
        does not hold whole, is not replaced.
        """
        with self._exchange.lock:
            version = str(msh_version or self._msh_version)
            _formats.write_mesh(path, self._core.to_stream(), ascii, compress, version)

    # --- Arrays, which are copies ---

    def _fetch(self, source: Callable[[], _core.View]) -> Array:
        with self._exchange.lock:
            return self._exchange.fetch(source(), self._library)

    def _fetch_all(self, blocks: Iterable[_core.Block]) -> list[Array]:
        return [self._exchange.fetch(block, self._library) for block in blocks]

    def vertices(self) -> Array:
        """Three coordinates a vertex."""
        return self._fetch(self._core.vertices)

    def cells(self) -> Array:
        """Four corners a cell."""
        return self._fetch(self._core.cells)

    def cell_nodes(self) -> Array:
        """The same, and at second order then the nodes on the edges 01, 12, 02, 03, 13 and 23."""
        return self._fetch(self._core.cell_nodes)

    def neighbours(self) -> Array:
        """For the face opposite each corner, the same face as `4 * cell + corner`, or -1."""
        return self._fetch(self._core.neighbours)

    def cell_regions(self) -> Array:
        return self._fetch(self._core.cell_regions)

    def cell_volumes(self) -> Array:
        return self._fetch(self._core.cell_volumes)

    def cell_qualities(self) -> Array:
        """The mean ratio of each cell: 1 if regular, 0 if flat."""
        return self._fetch(self._core.cell_qualities)

    def surface_faces(self) -> SurfaceFaces:
        return SurfaceFaces(*self._fetch_all(self._core.surface_faces()))

    def inserted_vertices(self) -> Array:
        """The vertices that stand for points of `insert`, ascending."""
        return self._fetch(self._core.inserted_vertices)

    def group_vertices(self, group: str) -> Array:
        """The same for the points that were inserted with this `group`."""
        return self._fetch(lambda: self._core.group_vertices(group))

    def to_numpy(self) -> MeshArrays:
        """The mesh's arrays on the host, with its triangles, lines and fields."""
        with self._exchange.lock:
            host = self._to_host()
            arrays = MeshArrays(
                vertices=host.vertices,
                cells=host.nodes(3),
                cell_regions=host.regions(3),
                triangles=host.nodes(2),
                triangle_regions=host.regions(2),
                lines=host.nodes(1),
                line_regions=host.regions(1),
                inserted_vertices=host.inserted_vertices.astype(np.int64),
                point_fields=self._shaped("vertices", host.point_fields),
                cell_fields=self._shaped("cells", host.elements[3].fields),
            )
        rest = {"other cells": host.others, "periods": host.periods, "frozen groups": self._frozen}
        warn_of_loss(
            [name for name in rest if rest[name]] + ["the deck"] * host.provenance.has_deck
        )
        if (entities := host.entities(2)).any():
            arrays["triangle_entities"] = entities
        return arrays

    def release_inserted(self) -> None:
        """Forgets which vertices were inserted, so that those in no group may move and go."""
        with self._exchange.lock:
            self._core.release_inserted()

    def move_vertices(self, positions: Array) -> None:
        """Gives every vertex new coordinates, unless a cell would be flat or inverted."""
        with self._exchange.lock:
            self._core.move_vertices(self._exchange.lend(positions, "positions"))

    # --- Periods and frozen parts ---

    def add_period(self, shift: ArrayLike, rotation: ArrayLike | None = None) -> None:
        """The sides that `rotation @ x + shift` matches go on matching. They must match now."""
        moved = _reals(shift, "shift", (3,))
        turned = _reals(np.eye(3) if rotation is None else rotation, "rotation", (3, 3))
        with self._exchange.lock:
            self._core.add_period(([], moved[0], moved[1], moved[2], turned))

    def periods(self) -> list[Period]:
        """With the pairs of vertices as they are now."""
        return [
            Period(
                np.array(shift),
                np.reshape(rotation, (3, 3)),
                self._exchange.fetch(pairs, self._library),
            )
            for (_, *shift, rotation), pairs in self._core.periods()
        ]

    def doubled_faces(self) -> int:
        """How many boundary faces coincided with another, when the mesh was made or welded."""
        return self._core.doubled_faces()

    def freeze(self, groups: str | int | Iterable[str | int]) -> None:
        """No step changes the cells, triangles or lines of these groups, by name or number.

        They take the place of those of an earlier call.
        """
        listed = (
            groups if isinstance(groups, Iterable) and not isinstance(groups, str) else [groups]
        )
        # The entries of a PyTorch array do not print as numbers.
        names = [each if isinstance(each, str) else str(operator.index(each)) for each in listed]
        with self._exchange.lock:
            self._core.freeze(names)
            self._frozen = names

    # --- Fields ---

    def set_field(
        self, domain: Domain, name: str, values: Array, *, kind: FieldKind = "plain"
    ) -> None:
        """Adds or replaces a field, which follows every step and can be named in expressions."""
        chosen = choice(_core.Domain, domain)
        with self._exchange.lock:
            lent, form = self._exchange.lend_values(
                values, f"field {name!r}", self._row_count(domain)
            )
            self._core.set_field(chosen, name, lent, choice(_core.Kind, kind))
            self._field_forms[domain, name] = form

    def set_field_kind(self, domain: Domain, name: str, kind: FieldKind) -> None:
        """Changes how a field follows the steps from now on."""
        with self._exchange.lock:
            self._core.set_field_kind(choice(_core.Domain, domain), name, choice(_core.Kind, kind))

    def field_kind(self, domain: Domain, name: str) -> FieldKind:
        """Never "inferred", but what was inferred."""
        return cast(FieldKind, self._core.field_kind(choice(_core.Domain, domain), name).name)

    def field(self, domain: Domain, name: str) -> Array:
        """A copy, of 64-bit numbers, in the library that the field was set from."""
        with self._exchange.lock:
            return self._exchange.fetch_computed(*self._borrow_field(domain, name))

    def remove_field(self, domain: Domain, name: str) -> None:
        with self._exchange.lock:
            self._core.remove_field(choice(_core.Domain, domain), name)
            self._field_forms.pop((domain, name), None)

    def field_names(self, domain: Domain) -> list[str]:
        return self._core.field_names(choice(_core.Domain, domain))

    def fields_from(self, other: ResidentMesh | FilePath) -> TakenFields:
        """Takes the fields of another mesh or of a result file, in place of any of those names.

        A vertex or a cell that lies outside it takes the nearest value.
        """
        if isinstance(other, ResidentMesh):
            data, forms = other._core.to_data(), dict(other._field_forms)
        else:
            data, forms = _formats.read_mesh(other, mesh_only=True), {}
        with self._exchange.lock:
            of_points, of_cells, matched, distance, warnings = self._core.fields_from(data)
            taken: dict[Domain, list[str]] = {"vertices": of_points, "cells": of_cells}
            for place in ((domain, name) for domain in taken for name in taken[domain]):
                self._field_forms.pop(place, None)
                if place in forms:
                    self._field_forms[place] = forms[place]._replace(library=self._library)
        warn_of(warnings)
        return TakenFields(of_points, of_cells, matched, distance)

    def _borrow_field(self, domain: Domain, name: str) -> tuple[_core.View, Form]:
        view = self._core.field(choice(_core.Domain, domain), name)
        return view, self._form(domain, name, view.columns, view.dtype)

    def _form(self, domain: Domain, name: str, width: int, dtype: str) -> Form:
        """That of the array that it was set from, unless it came from a file or another mesh."""
        plain = Form(self._library, () if width == 1 else (width,), dtype)
        return self._field_forms.get((domain, name), plain)

    def _form_of(self, domain: Domain, field: HostField) -> Form:
        return self._form(domain, field.name, field.width, field.values.dtype.name)

    def _shaped(self, domain: Domain, fields: list[HostField]) -> dict[str, NDArray[Any]]:
        arrays = {}
        for field in fields:
            form = self._form_of(domain, field)
            values = field.values.view(np.complex128) if form.is_complex else field.values
            arrays[field.name] = values.reshape(-1, *form.row_shape)
        return arrays

    # --- Marks ---

    def mark_where(self, condition: str) -> Array:
        """Marks the cells where an expression, such as `error > 1 && in(2)`, is not 0."""
        return self._exchange.fetch(self._core.mark_where(condition), self._library)

    def mark_top(self, values: str | Array, fraction: float) -> Array:
        """Marks the fraction of the cells, rounded up, that have the largest values."""
        return self._mark(self._core.mark_top, values, fraction)

    def mark_bulk(self, values: str | Array, fraction: float) -> Array:
        """Marks the fewest cells that hold the fraction of the sum of the values."""
        return self._mark(self._core.mark_bulk, values, fraction)

    def _mark(
        self,
        mark: Callable[[str | _core.Block, float], _core.Block],
        values: str | Array,
        fraction: float,
    ) -> Array:
        if isinstance(values, str):
            return self._exchange.fetch(mark(values, fraction), self._library)
        lent = self._exchange.lend(values, "values on the cells", self.cell_count)
        return self._exchange.fetch(mark(lent, fraction), library_of(values))

    # --- Queries ---

    def locate(
        self, points: Array | FilePath, *, snap_distance: float | None = None, nearest: bool = False
    ) -> PointLocations:
        """A point within `snap_distance` of the mesh, or with `nearest` any, counts as on it."""
        points = _formats.points_in(points)
        lent = self._exchange.lend(points, "points")
        found = (
            self._core.locate_nearest(lent) if nearest else self._core.locate(lent, snap_distance)
        )
        return PointLocations(found, self._exchange, library_of(points))

    def sample(
        self,
        points: PointLocations | Array | FilePath,
        domain: Domain,
        values: str | Array,
        *,
        nearest: bool = False,
    ) -> Array:
        """An array or a named field, at the points.

        Those outside get NaN, or 0 for integers, or with `nearest` the mesh's nearest value.
        """
        if nearest and isinstance(points, PointLocations):
            raise InvalidInput("these points have been located: give nearest=True to locate")
        chosen = choice(_core.Domain, domain)
        with self._exchange.lock:
            located = (
                points
                if isinstance(points, PointLocations)
                else self.locate(points, nearest=nearest)
            )
            if isinstance(values, str):
                lent, form = self._borrow_field(domain, values)
                sampled = self._core.sample(located._core, chosen, lent)
                return self._exchange.fetch_computed(
                    sampled, form._replace(library=located._library)
                )
            lent, form = self._exchange.lend_values(
                values, f"values on the {domain}", self._row_count(domain)
            )
            return self._exchange.fetch_as_given(
                self._core.sample(located._core, chosen, lent), form
            )

    def sum_at_vertices(self, cell_values: Array) -> Array:
        """For each vertex, the sum over its cells, taken in a fixed order."""
        lent, form = self._exchange.lend_values(cell_values, "cell_values", self.cell_count)
        return self._exchange.fetch_computed(self._core.sum_at_vertices(lent), form)

    def mean_at_vertices(self, cell_values: Array, cell_weights: Array = None) -> Array:
        """The same for the mean, with one weight a cell if any are given."""
        lent, form = self._exchange.lend_values(cell_values, "cell_values", self.cell_count)
        weights = self._exchange.lend_if_given(cell_weights, "cell_weights", self.cell_count)
        return self._exchange.fetch_computed(self._core.mean_at_vertices(lent, weights), form)

    @takes(ErrorMetricOptions)
    def error_metric(
        self, values: str | list[str] | Array, **options: Unpack[ErrorMetricOptions]
    ) -> Array:
        """The `metric` for `adapt` in which an array or named point fields are interpolated best.

        The adapted mesh is to have about `vertices`, by default as many as now. `isotropic` forbids
        stretching, and the default `gradation` is 2. Each column counts as much as any other.
        """
        with self._exchange.lock:
            are_names = isinstance(values, list | tuple) and set(map(type, values)) == {str}
            fields = [
                self._borrow_field("vertices", each)
                if isinstance(each, str)
                else self._exchange.lend_values(each, "values on the vertices", self.vertex_count)
                for each in (values if are_names else [values])
            ]
            keywords = for_core(ErrorMetricOptions, options, self._origin())
            metric = self._core.error_metric([lent for lent, _ in fields], keywords)
            return self._exchange.fetch(metric, fields[0][1].library)

    def statistics(self) -> MeshStatistics:
        whole, regions, boundary_area = self._core.statistics()
        by_region = {region: _cell_statistics(figures) for region, figures in regions}
        return MeshStatistics(_cell_statistics(whole), by_region, boundary_area)

    def region_volumes(self) -> dict[int, float]:
        """Unlike the other volumes, these count the bulges of second-order cells."""
        return self._core.region_volumes()

    def surface_fit(self) -> SurfaceFit:
        with self._exchange.lock:
            fit = self._core.surface_fit()
        return SurfaceFit(*fit[:6], self._exchange.fetch(fit[6], self._library))

    def check(self) -> MeshCheck:
        """Finds pieces, coincident, unused and hanging vertices, and overlap."""
        pieces, *lists = self._core.check()
        return MeshCheck(pieces, *self._fetch_all(lists))

    def validate(self) -> None:
        """Tests every cell and every link between cells again, exactly."""
        self._core.validate()

    def start_history(self) -> None:
        """From now on, records what each round does, for `history`."""
        with self._exchange.lock:
            self._core.start_history()

    def history(self) -> History:
        return History(*(self._exchange.fetch(each, NUMPY) for each in self._core.history()))
