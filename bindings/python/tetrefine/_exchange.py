"""How arrays pass between their libraries and a context.

Results are copied into arrays that the caller's library allocates. So nothing can dangle, and their
memory is reused in the order of the caller's streams.
"""

import copy
import math
import threading
from functools import cached_property
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

from tetrefine import _core
from tetrefine._errors import InvalidInput
from tetrefine._libraries import Array, Library, library_of

CoreObject = TypeVar("CoreObject")
Result = TypeVar("Result", bound="ResidentResult[Any]")

_NATIVE = ("bool", "uint8", "int32", "uint32", "int64", "uint64", "float32", "float64")
#: For each type that can go in, the type that the engine reads it as.
_ENGINE_TYPES = {name: name for name in (*_NATIVE, "complex64", "complex128")} | {
    "int8": "int32",
    "int16": "int32",
    "uint16": "int32",
    "float16": "float32",
    "bfloat16": "float32",
    "float128": "float64",
    "complex32": "complex64",
    "complex256": "complex128",
}
#: The engine's own results of these types are marks and indices.
_RESULT_TYPES = {"uint8": "bool", "uint32": "int64", "uint64": "int64"}


class Form(NamedTuple):
    """What a result inherits from the values that it was made of."""

    library: Library
    row_shape: tuple[int, ...]
    dtype: str

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")


class ResidentResult(Generic[CoreObject]):
    """A result that stays in its context. It never changes there, so copies share that part."""

    def __init__(self, core: CoreObject, exchange: "Exchange", library: Library) -> None:
        self._core = exchange.own(core)
        self._exchange = exchange
        self._library = library

    def _fetch(self, view: _core.View) -> Array:
        return self._exchange.fetch(view, self._library)

    def __copy__(self: Result) -> Result:
        twin = object.__new__(type(self))
        for name, value in vars(self).items():
            is_fetched = isinstance(getattr(type(self), name, None), cached_property)
            setattr(twin, name, copy.deepcopy(value) if is_fetched else value)
        return twin

    def __deepcopy__(self: Result, memo: dict[int, Any]) -> Result:
        return copy.copy(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"cannot pickle this {type(self).__name__}, which lives in its context: "
            "pickle the arrays that it gives, or the mesh with its fields"
        )


class Exchange:
    def __init__(self, core: _core.Context, stream_owner: object) -> None:
        self._stream_owner = stream_owner
        self.core = self.own(core)
        self.gpu = core.gpu() if core.gpu() >= 0 else None
        self.stream = core.stream()
        #: Held to change a mesh, and from borrowing its memory to the end of the copy.
        self.lock = threading.RLock()

    def own(self, core_object: CoreObject) -> CoreObject:
        """For whatever outlasts a call, since its memory is freed on the stream."""
        if self._stream_owner is not None:
            _core.keep_alive(core_object, self._stream_owner)
        return core_object

    # --- Going in ---

    def lend_values(self, values: Array, name: str, rows: int | None) -> tuple[_core.Block, Form]:
        """Each row may have any shape. A complex number takes two columns."""
        library = library_of(values)
        self._check_device(library, name)
        try:
            array = library.adopt(values)
        except (ValueError, BufferError) as error:
            raise InvalidInput(f"{name}: not a plain array of numbers: {error}") from None
        dtype = library.dtype_name(array)
        if dtype not in _ENGINE_TYPES:
            raise InvalidInput(f"{name}: the entries are of type {dtype}, but must be numbers")
        if array.ndim == 0:
            raise InvalidInput(f"{name}: an array is needed, not a single number")
        if rows is not None and len(array) != rows:
            raise InvalidInput(f"{name}: there are {len(array)} rows, but there must be {rows}")
        form = Form(library, tuple(array.shape[1:]), dtype)
        return self._borrow(library, array, _ENGINE_TYPES[dtype]), form

    def lend(self, values: Array, name: str, rows: int | None = None) -> _core.Block:
        block, form = self.lend_values(values, name, rows)
        if form.is_complex:
            raise InvalidInput(f"{name}: the entries are complex, but must be real")
        return block

    def lend_if_given(self, values: Array, name: str, rows: int | None = None) -> _core.View:
        return _core.View() if values is None else self.lend(values, name, rows)

    def _check_device(self, library: Library, name: str) -> None:
        if library.gpu not in (None, self.gpu):
            place = "the CPU" if self.gpu is None else f"GPU {self.gpu}"
            raise InvalidInput(
                f"{name}: the array is on GPU {library.gpu}, but the context is on {place}"
            )

    def _borrow(self, library: Library, array: Array, dtype: str) -> _core.Block:
        matrix = library.matrix(array, dtype, math.prod(array.shape[1:]))
        return _core.Block.borrow(library.export(matrix, self.stream))

    # --- Coming out ---

    def fetch(self, view: _core.View, library: Library, dtype: str | None = None) -> Array:
        """A single column loses its axis."""
        row_shape = () if view.columns == 1 else (view.columns,)
        dtype = dtype or _RESULT_TYPES.get(view.dtype, view.dtype)
        return self._fetch(view, Form(library, row_shape, dtype))

    def fetch_as_given(self, view: _core.View, form: Form) -> Array:
        """With the library, the shape of a row and the type of the values that went in."""
        dtype = _ENGINE_TYPES[form.dtype]
        array = self._fetch(view, form._replace(dtype=dtype))
        return array if dtype == form.dtype else form.library.cast(array, form.dtype)

    def fetch_computed(self, view: _core.View, form: Form) -> Array:
        """The same, but with the type that the engine chose."""
        dtype = view.dtype
        if form.is_complex:
            dtype = "complex64" if dtype == "float32" else "complex128"
        return self._fetch(view, form._replace(dtype=dtype))

    def _fetch(self, view: _core.View, form: Form) -> Array:
        array = form.library.empty((view.rows, *form.row_shape), form.dtype)
        if view.rows and view.columns:
            # Borrowing waits for the work that may still use the memory that the array was given.
            self.core.copy(view, self._borrow(form.library, array, form.dtype))
        return array
