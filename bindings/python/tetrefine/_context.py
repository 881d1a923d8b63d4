"""Where the work runs."""

from functools import partial
from typing import Any, Literal, TypeAlias

from tetrefine import _core
from tetrefine._errors import InvalidInput, choice, not_negative
from tetrefine._exchange import Exchange
from tetrefine._libraries import Array, Library
from tetrefine._records import KernelTime, KeyStatistics, MemoryUse

Backend: TypeAlias = Literal["cpu", "cuda"]


def why_unavailable(backend: Backend) -> str | None:
    """Why the back end cannot run here, or None if it can."""
    return _core.why_unavailable(choice(_core.Backend, backend))


def _stream_handle(stream: object) -> int | None:
    if stream is None or isinstance(stream, int):
        return not_negative(stream, "the stream")
    for attribute in ("cuda_stream", "ptr"):
        if isinstance(handle := getattr(stream, attribute, None), int):
            return handle
    raise InvalidInput("the stream must be one of CuPy or PyTorch, or a cudaStream_t as an integer")


class Context:
    """A back end, with its threads or its stream, and its memory.

    Calls on one context and its meshes take turns; those on different contexts run side by side.
    `threads` is for the CPU, and by default one a core. `memory_limit` is in bytes. `gpu` is by
    default the current one, and `stream` a new one.

    A copy is the same context. A pickle makes a new one of these options, with a stream of its own.
    """

    def __init__(
        self,
        backend: Backend = "cpu",
        *,
        threads: int = 0,
        memory_limit: int | None = None,
        gpu: int | None = None,
        stream: object = None,
    ) -> None:
        chosen = choice(_core.Backend, backend)
        if backend == "cpu" and (gpu is not None or stream is not None):
            raise InvalidInput("a GPU or a stream is given, so the back end must be 'cuda'")
        limit = not_negative(memory_limit, "memory_limit") or 0
        self._options: dict[str, Any] = {"threads": threads, "memory_limit": limit}
        options = {"backend": chosen, "gpu": gpu, **self._options}
        self._exchange = Exchange(_core.Context.make(options, _stream_handle(stream)), stream)

    def __copy__(self) -> "Context":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "Context":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Context, self.backend, gpu=self.gpu, **self._options), ()

    def __repr__(self) -> str:
        return f"<tetrefine.Context: {self.backend}, {self.description}>"

    @property
    def backend(self) -> Backend:
        return "cpu" if self.gpu is None else "cuda"

    @property
    def description(self) -> str:
        """The GPU's name, or the number of threads, in words."""
        return self._exchange.core.description()

    @property
    def gpu(self) -> int | None:
        return self._exchange.gpu

    @property
    def stream(self) -> int | None:
        """The `cudaStream_t`."""
        return None if self.gpu is None else self._exchange.stream

    def statistics_by_key(self, keys: Array, values: Array) -> KeyStatistics:
        """Groups the rows of `values` by their integer `keys`, and sums up each group."""
        exchange = self._exchange
        lent_keys = exchange.lend(keys, "keys")
        lent, form = exchange.lend_values(values, "values", lent_keys.rows)
        if form.is_complex:
            raise InvalidInput("values: the entries are complex, but must be real")
        found, counts, *figures = exchange.core.statistics_by_key(lent_keys, lent)
        return KeyStatistics(
            exchange.fetch(found, form.library),
            exchange.fetch(counts, form.library),
            *(exchange.fetch_computed(figure, form) for figure in figures),
        )

    def memory_use(self) -> MemoryUse:
        return MemoryUse(*self._exchange.core.memory_use())

    def start_profile(self) -> None:
        """Times every kernel, which slows short ones, until `stop_profile` returns the times."""
        self._exchange.core.start_profile()

    def stop_profile(self) -> list[KernelTime]:
        return [KernelTime(*row) for row in self._exchange.core.stop_profile()]


def context_for(library: Library, given: object) -> Context:
    """The given context, or else a new one where the library's arrays are."""
    if given is None:
        return Context() if library.gpu is None else Context("cuda", gpu=library.gpu)
    if not isinstance(given, Context):
        raise TypeError(f"the context is {given!r}, but must be a tetrefine.Context")
    return given
