"""The engine's exceptions, by the names that they have in C++."""

# ruff: noqa: N818

import inspect
import warnings
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import SupportsInt, TypeVar

Choice = TypeVar("Choice", bound=Enum)


class Error(Exception):
    """The base of all that tetrefine raises. The message is fit to show to a user."""


class InvalidInput(Error, ValueError):
    """An argument or an array is malformed."""


class InvalidExpression(InvalidInput):
    """An expression has a mistake. The message shows the text, with a mark under the place."""


class InvalidMesh(InvalidInput):
    """Cells are flat or folded, or more than two share a face. `cells` lists them all."""

    def __init__(self, message: str, cells: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.cells = list(cells)


class TooLarge(Error, MemoryError):
    """The job takes `bytes_needed` at least. If that is 0, it is past the index range."""

    def __init__(self, message: str, bytes_needed: int = 0) -> None:
        super().__init__(message)
        self.bytes_needed = bytes_needed

    def __reduce__(self) -> tuple[type["TooLarge"], tuple[str, int]]:
        return type(self), (str(self), self.bytes_needed)


class BackendError(Error, RuntimeError):
    """The back end is missing or has failed."""


def choice(choices: type[Choice], name: str) -> Choice:
    if name not in choices.__members__:
        names = " or ".join(map(repr, choices.__members__))
        raise InvalidInput(f"the {choices.__name__.lower()} is {name!r}, but must be {names}")
    return choices[name]


def not_negative(number: int | None, name: str) -> int | None:
    """Counts may be written as 1e6."""
    if number is None:
        return None
    if not isinstance(number, SupportsInt):
        raise TypeError(f"{name} must be int, not {type(number).__name__}")
    if not 0 <= number < 2**64:
        raise InvalidInput(f"{name} is {number}, but must be from 0 up to 2^64")
    return int(number)


class MeshWarning(UserWarning):
    """The base of all that tetrefine warns of, in the words of the command's warnings."""


def warn_of(messages: Iterable[str]) -> None:
    """As if from the line that has called the package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, MeshWarning, stacklevel=level)


class ConversionWarning(MeshWarning):
    """A conversion has left out part of a mesh's data."""


def warn_of_loss(lost: list[str], stacklevel: int = 3) -> None:
    if lost:
        message = f"these are not kept: {', '.join(lost)}"
        warnings.warn(message, ConversionWarning, stacklevel=stacklevel)
