"""Carrying the caller's arrays across a step."""

from typing import Any, NamedTuple

from tetrefine import _core
from tetrefine._exchange import Exchange, ResidentResult
from tetrefine._libraries import NUMPY, Array, Library
from tetrefine._records import Summary


class Origin(NamedTuple):
    """The mesh that a step began with."""

    exchange: Exchange
    library: Library
    vertex_count: int
    cell_count: int


class Transfer(ResidentResult[_core.Transfer]):
    """How the mesh after a step derives from the one before, whatever becomes of it later."""

    def __init__(self, core: _core.Transfer, origin: Origin) -> None:
        super().__init__(core, origin.exchange, origin.library)
        self._origin = origin

    def vertex_values(self, old_values: Array) -> Array:
        """Reals are interpolated, and integers come from the heaviest source."""
        lent, form = self._exchange.lend_values(
            old_values, "values on the old vertices", self._origin.vertex_count
        )
        return self._exchange.fetch_as_given(self._core.vertex_values(lent), form)

    def cell_values(self, old_values: Array) -> Array:
        """Reals keep their bounds and each region's integral. Integers come from the parent."""
        lent, form = self._exchange.lend_values(
            old_values, "values on the old cells", self._origin.cell_count
        )
        return self._exchange.fetch_as_given(self._core.cell_values(lent), form)

    def vertex_map(self) -> Array:
        """For each old vertex its new number, or -1 if it is gone."""
        return self._fetch(self._core.vertex_map())

    def cell_parents(self) -> Array:
        """For each cell, the old cell that it came from."""
        return self._fetch(self._core.cell_parents())

    def children_per_parent(self) -> Summary:
        return Summary(*self._core.children_per_parent())

    def prolongation(self) -> Any:
        """The `scipy.sparse.csr_array` that takes values on the old vertices to the new."""
        from scipy.sparse import csr_array

        *blocks, column_count = self._core.vertex_weights()
        weights, columns, offsets = (self._exchange.fetch(block, NUMPY) for block in blocks)
        return csr_array((weights, columns, offsets), shape=(len(offsets) - 1, column_count))
