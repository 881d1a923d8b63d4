"""A mesh that is spread over the ranks of an mpi4py communicator."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from importlib.util import find_spec
from typing import Any, NamedTuple, NoReturn

import tetrefine
from tetrefine import _core
from tetrefine._context import Backend, Context
from tetrefine._errors import InvalidInput, choice
from tetrefine._exchange import Form
from tetrefine._formats import FilePath
from tetrefine._libraries import NUMPY, Array, leading_library
from tetrefine._options import SizeOptions
from tetrefine._resident import ResidentMesh
from tetrefine._steps import StepResult
from tetrefine._transfer import Origin, Transfer

if find_spec("tetrefine._mpi") is None:
    raise ImportError("this build has no MPI; install from the sources with TETREFINE_MPI=ON")

from tetrefine import _mpi

__all__ = ["Ghosts", "Mesh", "Numbering", "host_context"]


def host_context(comm: Any, backend: Backend = "cpu") -> Context:
    """A context with this rank's share of its host's GPUs, cores and memory."""
    threads, limit, gpu = _mpi.share_of_host(comm.py2f(), choice(_core.Backend, backend))
    return Context(backend, threads=threads, memory_limit=limit, gpu=gpu)


class Numbering(NamedTuple):
    """Numbers from 0 for all vertices. Those that a rank owns are consecutive, in its order."""

    numbers: Array
    first_owned: int
    owned: int


class Ghosts(NamedTuple):
    """The cells of other ranks that touch this one's, and their vertices that this one lacks."""

    vertices: Array
    vertex_ids: Array
    #: Vertices count on from this rank's own.
    cells: Array
    cell_regions: Array
    cell_ranks: Array
    cell_positions: Array
    #: From values on each rank's own vertices or cells to those on its ghosts.
    transfer: Transfer


class _TransferOnRanks(Transfer):
    def __init__(self, core: _core.Transfer, origin: Origin, ranks: _mpi.Ranks) -> None:
        super().__init__(core, origin)
        self._ranks = ranks

    def vertex_values(self, old_values: Array) -> Array:
        return self._ranks.together(lambda: Transfer.vertex_values(self, old_values))

    def cell_values(self, old_values: Array) -> Array:
        return self._ranks.together(lambda: Transfer.cell_values(self, old_values))


def _together(method: Callable[..., Any]) -> Any:
    """Then even an argument that is refused before the engine sees it raises on all ranks."""

    @wraps(method)
    def call(self: Mesh, *arguments: Any, **keywords: Any) -> Any:
        result = self._ranks.together(lambda: method(self, *arguments, **keywords))
        if isinstance(result, StepResult):
            result.transfer = _TransferOnRanks(result._core.transfer(), result._origin, self._ranks)
        return result

    return call


class Mesh(tetrefine.Mesh):
    """A `tetrefine.Mesh` whose arrays, fields and counts are those of this rank's cells.

    Each rank gives its own cells, which may be none, and an id for each vertex. Vertices of one id
    are copies of one vertex. The other keywords are those of `tetrefine.Mesh`.

    All ranks make it together, and likewise call its steps, marks, statistics and transfers, with
    the same options. What one of them raises, all raise.
    """

    def __init__(
        self,
        comm: Any,
        vertices: Array,
        cells: Array,
        *,
        vertex_ids: Array,
        context: Context | None = None,
        **keywords: Any,
    ) -> None:
        library = leading_library(vertices, cells)
        if context is None:
            shared = host_context(comm)
            context = shared if library.gpu is None else Context("cuda", gpu=library.gpu)
        self._ranks = _mpi.Ranks.make(comm.py2f())

        def spread() -> None:
            has_cells = len(cells) > 0
            own = (
                tetrefine.Mesh(vertices, cells, context=context, **keywords) if has_cells else None
            )
            self._take(comm, own, vertex_ids if has_cells else None, context)

        self._ranks.together(spread)
        self._library = library

    @classmethod
    def read(
        cls, comm: Any, path: FilePath, *, context: Context | None = None, **keywords: Any
    ) -> Mesh:
        """Rank 0 reads the file as `tetrefine.read` does, and the cells are spread evenly.

        The ids are its node numbers, or else positions.
        """
        mesh = cls.__new__(cls)
        chosen = context or host_context(comm)
        mesh._ranks = _mpi.Ranks.make(comm.py2f())

        def spread() -> None:
            own = tetrefine.read(path, context=chosen, **keywords) if comm.rank == 0 else None
            mesh._take(comm, own, None, chosen)

        mesh._ranks.together(spread)
        mesh.rebalance()
        return mesh

    def _take(self, comm: Any, own: tetrefine.Mesh | None, ids: Array, context: Context) -> None:
        exchange = context._exchange
        lent = exchange.lend_if_given(ids, "vertex_ids", own.vertex_count if own else None)
        core = self._ranks.distribute(exchange.core, own._core if own else None, lent)
        ResidentMesh.__init__(self, core, context, NUMPY)
        self._rank: int = comm.rank
        # A rank with no cells gives its fields back in the shapes that the others have.
        forms = {place: form[1:] for place, form in own._field_forms.items()} if own else {}
        for others in comm.allgather(forms):
            forms |= others
        library = own._library if own else NUMPY
        self._field_forms = {place: Form(library, *form) for place, form in forms.items()}

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a mesh on ranks cannot be copied or pickled, but `local` or `gather()` can"
        )

    def _ordinary(self, data: _core.Data) -> tetrefine.Mesh:
        core = _core.Mesh.from_data(self._exchange.core, data)
        mesh = tetrefine.Mesh._of(core, self._context, self._library)
        mesh._field_forms = dict(self._field_forms)
        return mesh

    # --- This rank's own ---

    @property
    def local(self) -> tetrefine.Mesh | None:
        """A new copy of this rank's cells as an ordinary mesh, or None if it has none."""
        return self._ordinary(self._core.to_data()) if self.cell_count else None

    @property
    def whole_cell_count(self) -> int:
        return _mpi.whole_cell_count(self._core)

    def vertex_ids(self) -> Array:
        """A vertex keeps its id, and new ones get higher ids than any has had."""
        return self._fetch(lambda: _mpi.vertex_ids(self._core))

    def vertex_owners(self) -> Array:
        """For each vertex, the lowest rank that has it."""
        return self._fetch(lambda: _mpi.vertex_owners(self._core))

    def shared_vertices(self) -> dict[int, Array]:
        """By the other rank, which lists them in the same order."""
        lists = _mpi.shared_vertices(self._core)
        return dict(zip(lists, self._fetch_all(lists.values()), strict=True))

    # --- Together ---

    def whole_vertex_count(self) -> int:
        return _mpi.whole_vertex_count(self._core)

    def numbering(self) -> Numbering:
        numbers, first, owned = _mpi.numbering(self._core)
        return Numbering(self._exchange.fetch(numbers, self._library), first, owned)

    def ghosts(self) -> Ghosts:
        blocks, transfer = _mpi.ghosts(self._core)
        on_ranks = _TransferOnRanks(transfer, self._origin(), self._ranks)
        return Ghosts._make([*self._fetch_all(blocks), on_ranks])

    @_together
    def migrate(self, destinations: Array) -> StepResult:
        """Sends each cell to a rank, with its fields, triangles and lines."""
        with self._step(StepResult) as step:
            lent = self._exchange.lend(destinations, "destinations", self.cell_count)
            _mpi.migrate(step._core, self._core, lent)
            return step

    @_together
    def rebalance(self, weights: Array = None, *, size: float | str | Array = None) -> StepResult:
        """Evens out the cells, their `weights`, or the children that they will have at a `size`."""
        if weights is not None and size is not None:
            raise InvalidInput("give weights or a size, but not both")
        with self._step(StepResult) as step:
            if size is None:
                lent = self._exchange.lend_if_given(weights, "weights", self.cell_count)
                _mpi.rebalance(step._core, self._core, lent)
            else:
                keywords = self._keywords(step, SizeOptions, {}, size)
                _mpi.rebalance_for(step._core, self._core, keywords)
            return step

    @_together
    def gather(self, root: int = 0) -> tetrefine.Mesh | None:
        """The whole on `root`, with its vertices in the order of their ids. Others get None."""
        data = _mpi.gather(self._core, root)
        return self._ordinary(data) if self._rank == root else None

    @_together
    def write(self, path: FilePath, **options: Any) -> None:
        """Rank 0 writes the whole."""
        if whole := self.gather():
            whole.write(path, **options)

    insert = _together(tetrefine.Mesh.insert)
    refine_uniformly = _together(tetrefine.Mesh.refine_uniformly)
    refine_marked = _together(tetrefine.Mesh.refine_marked)
    refine_to_size = _together(tetrefine.Mesh.refine_to_size)
    coarsen = _together(tetrefine.Mesh.coarsen)
    improve = _together(tetrefine.Mesh.improve)
    adapt = _together(tetrefine.Mesh.adapt)
    curve = _together(tetrefine.Mesh.curve)
    move_vertices = _together(tetrefine.Mesh.move_vertices)
    freeze = _together(tetrefine.Mesh.freeze)
    mark_top = _together(tetrefine.Mesh.mark_top)
    mark_bulk = _together(tetrefine.Mesh.mark_bulk)
    error_metric = _together(tetrefine.Mesh.error_metric)
    sum_at_vertices = _together(tetrefine.Mesh.sum_at_vertices)
    mean_at_vertices = _together(tetrefine.Mesh.mean_at_vertices)
