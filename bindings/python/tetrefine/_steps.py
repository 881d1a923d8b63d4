"""What steps return. Arrays stay in the context until they are asked for."""

from functools import cached_property

from tetrefine import _core
from tetrefine._exchange import ResidentResult
from tetrefine._libraries import Array, Library
from tetrefine._progress import ProgressLine
from tetrefine._records import PointStatus, RoundStatistics, Summary
from tetrefine._transfer import Origin, Transfer


class StepResult(ResidentResult[_core.Step]):
    """What every step returns."""

    def __init__(self, origin: Origin, library: Library | None = None) -> None:
        super().__init__(_core.Step.make(), origin.exchange, library or origin.library)
        self._origin = origin
        self._line = ProgressLine()

    def __repr__(self) -> str:
        return f"<tetrefine.{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        return f"{len(self.rounds)} rounds"

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer(self._core.transfer(), self._origin)

    @property
    def cancelled(self) -> bool:
        """Whether `on_round` stopped the step."""
        return self._core.cancelled()

    @cached_property
    def rounds(self) -> list[RoundStatistics]:
        return [
            RoundStatistics(candidates, winners, Summary(*sizes))
            for candidates, winners, sizes in self._core.rounds()
        ]


class InsertResult(StepResult):
    """Its arrays have one entry for each point, in their order."""

    def _summary(self) -> str:
        return ", ".join(f"{self.count(status)} {status.name.lower()}" for status in PointStatus)

    @cached_property
    def vertices(self) -> Array:
        """The point's vertex, or -1 if it is outside or failed."""
        return self._fetch(self._core.vertices())

    @cached_property
    def statuses(self) -> Array:
        """Values of `PointStatus`."""
        return self._exchange.fetch(self._core.statuses(), self._library, "int32")

    @cached_property
    def distances(self) -> Array:
        """From the point to its vertex or, if it has none, to the mesh."""
        return self._fetch(self._core.distances())

    def count(self, status: PointStatus) -> int:
        return self._core.count(status)


class _AimedResult(StepResult):
    def _summary(self) -> str:
        return f"{super()._summary()}, {self._core.unmet_cells().rows} unmet cells"

    @cached_property
    def unmet_cells(self) -> Array:
        """The cells that still miss the target or the quality aimed at, ascending."""
        return self._fetch(self._core.unmet_cells())


class RefineResult(_AimedResult):
    @cached_property
    def held_cells(self) -> Array:
        """Those that miss the target because of frozen parts are here instead."""
        return self._fetch(self._core.held_cells())

    @property
    def reached_max_cells(self) -> bool:
        return self._core.reached_max_cells()


class ImproveResult(_AimedResult):
    pass


class AdaptResult(StepResult):
    """Lengths and qualities are in the metric that the mesh was adapted to."""

    def _summary(self) -> str:
        fit = f"{self.unit_edges:.1%} unit edges, least quality {self.min_quality:.3g}"
        return f"{self.sweeps} sweeps, {fit}"

    @property
    def unit_edges(self) -> float:
        """The share of the edges whose length is within a factor of sqrt(2) of 1."""
        return self._core.unit_edges()

    @property
    def min_length(self) -> float:
        return Summary(*self._core.fit()[0]).min

    @property
    def max_length(self) -> float:
        return Summary(*self._core.fit()[0]).max

    @property
    def min_quality(self) -> float:
        return Summary(*self._core.fit()[1]).min

    @property
    def mean_quality(self) -> float:
        return Summary(*self._core.fit()[1]).mean

    @property
    def length_histogram(self) -> list[int]:
        """Bin `k` of 8 ends at 2^((k - 3) / 2). The first begins at 0, and the last has no end."""
        return self._core.fit()[2]

    @property
    def sweeps(self) -> int:
        return self._core.sweeps()

    @property
    def reached_max_cells(self) -> bool:
        return self._core.reached_max_cells()

    @cached_property
    def metrics(self) -> Array:
        """Six components a vertex, or None without `record_metric`."""
        return self._fetch_if_recorded(self._core.metrics())

    @cached_property
    def qualities(self) -> Array:
        """One for each cell, or None without `record_metric`."""
        return self._fetch_if_recorded(self._core.qualities())

    def _fetch_if_recorded(self, block: _core.Block) -> Array:
        return self._fetch(block) if block.rows else None
