"""The keywords of the steps. Their defaults are those of the engine's structs."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from inspect import Parameter, signature
from numbers import Real
from typing import Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tetrefine import _core
from tetrefine._errors import InvalidInput, choice, not_negative
from tetrefine._formats import FilePath, points_in
from tetrefine._libraries import Array
from tetrefine._records import Progress
from tetrefine._transfer import Origin

Method = TypeVar("Method", bound=Callable[..., Any])
Project = Callable[[NDArray[np.float64], NDArray[np.int32], NDArray[np.int32]], ArrayLike]

#: The first three are no members of those structs. The weights are recorded unlike in C++, so that
#: a transfer takes any array without being told before the step.
_OWN_DEFAULTS = {"on_round": None, "progress": None, "pin": None, "record_cell_weights": True}
_METRIC_ROWS = ((), (1,), (6,), (9,), (3, 3))


class StepOptions(TypedDict, total=False):
    """The keywords that every step takes."""

    #: Called after each round, when the mesh may be read but not changed. False stops the step.
    on_round: Callable[[Progress], bool | None] | None
    #: Whether a step of over a second shows a line of progress on standard error. By default it
    #: does in a terminal and in a notebook.
    progress: bool | None
    #: With "race" the result is valid, but may differ from run to run.
    nomination: Literal["priority", "race"]
    #: False saves a copy of the old cells, about 50 bytes each, in a step that does more than
    #: split cells. But then its transfer cannot carry real cell values.
    record_cell_weights: bool


class SizeTarget(TypedDict, total=False):
    points: Array | FilePath
    size_at_points: float
    grade: float
    max_volume: float | None


class Pins(TypedDict, total=False):
    pin: str | Array
    pin_regions: Iterable[int | str]
    pin_surfaces: bool
    pin_inserted: bool


class SizeBounds(TypedDict, total=False):
    min_size: float | None
    max_size: float | None
    gradation: float | None


class CloudOptions(StepOptions, total=False):
    snap_distance: float | None


class InsertOptions(StepOptions, total=False):
    snap_distance: float | None
    delaunay: bool
    group: str | None


class RefineOptions(StepOptions, total=False):
    max_cells: int | None


class SizeOptions(SizeTarget, RefineOptions):
    pass


class CoarsenOptions(SizeTarget, Pins, StepOptions, total=False):
    min_quality: float


class ImproveOptions(SizeTarget, Pins, StepOptions, total=False):
    quality: float
    size: float | str | Array


class AdaptOptions(SizeTarget, SizeBounds, Pins, StepOptions, total=False):
    metric: str | Sequence[str | float] | Array
    max_cells: int | None
    record_metric: bool


class SurfaceOptions(TypedDict, total=False):
    curved: bool
    feature_angle: float | None
    tolerance: float | None
    surfaces: Mapping[str, str] | Mapping[int, str] | Mapping[str | int, str] | None
    project: Project | None


class CurveOptions(SurfaceOptions, StepOptions):
    pass


class CutOptions(StepOptions, total=False):
    name: str | None


class ErrorMetricOptions(SizeBounds, total=False):
    vertices: float | None
    isotropic: bool


@cache
def _defaults(options: type) -> dict[str, Any]:
    defaults = _core.defaults[options.__name__] | _OWN_DEFAULTS
    return {name: defaults[name] for name in options.__annotations__}


def takes(options: type) -> Callable[[Method], Method]:
    """Has `help` show the keywords and their defaults in place of `**options`."""

    def describe(method: Method) -> Method:
        plain = signature(method)
        *parameters, _ = plain.parameters.values()
        for name, default in _defaults(options).items():
            shown = default.name if isinstance(default, Enum) else default
            hint = options.__annotations__[name]
            parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=shown, annotation=hint)]
        vars(method)["__signature__"] = plain.replace(parameters=parameters)
        return method

    return describe


def require_target(size: object, options: SizeTarget) -> None:
    if size is None and options.get("points") is None and options.get("max_volume") is None:
        raise InvalidInput("there is no target: give size, points or max_volume")


def for_core(
    options: type, given: Mapping[str, Any], origin: Origin, size: object = None
) -> dict[str, Any]:
    """The given keywords as the core reads them: by the members of the engine's structs."""
    defaults = _defaults(options)
    keywords = _OWN_DEFAULTS | _size(size, origin)
    for name, value in given.items():
        if name not in defaults:
            raise TypeError(f"unexpected keyword argument {name!r}")
        hint = options.__annotations__[name]
        if name == "size":
            keywords |= _size(value, origin)
        elif name == "metric":
            keywords |= _metric(value, origin)
        elif name == "pin":
            keywords |= _expression_or_array(value, origin, name, "pin_where", "pin_vertices")
        elif name == "pin_regions":
            keywords[name] = _region_numbers(value)
        elif name == "surfaces":
            keywords[name] = _surfaces({} if value is None else value)
        elif name == "project" and not (value is None or callable(value)):
            raise TypeError("project must be callable")
        elif name == "on_round":
            keywords[name] = _round_callback(value)
        elif name == "points":
            keywords[name] = origin.exchange.lend_if_given(points_in(value), name)
        elif hint is bool:
            keywords[name] = bool(value)
        elif hint in (int, int | None):
            keywords[name] = not_negative(value, name)
        elif isinstance(defaults[name], Enum):
            keywords[name] = choice(type(defaults[name]), value)
        else:
            keywords[name] = value
    return keywords


def _number_as_text(given: Any) -> Any:
    is_number = isinstance(given, Real) or getattr(given, "ndim", None) == 0
    return repr(float(given)) if is_number and not isinstance(given, str) else given


def _size(size: Any, origin: Origin) -> dict[str, Any]:
    return _expression_or_array(_number_as_text(size), origin, "size", "size", "vertex_sizes")


def _metric(metric: Any, origin: Origin) -> dict[str, Any]:
    if isinstance(metric, list | tuple):
        parts = [_number_as_text(part) for part in metric] if len(metric) == 6 else None
        if parts and all(isinstance(part, str) for part in parts):
            metric = ";".join(parts)
        elif any(isinstance(part, str) for part in metric):
            raise InvalidInput(f"metric is {metric!r}, but must be six: xx, yy, zz, xy, yz, xz")
    elif (shape := tuple(getattr(metric, "shape", ())))[1:] not in _METRIC_ROWS:
        raise InvalidInput(f"metric has the shape {shape}, not (n,), (n, 6), (n, 9) or (n, 3, 3)")
    return _expression_or_array(metric, origin, "metric", "metric", "vertex_metrics")


def _expression_or_array(
    given: str | Array, origin: Origin, name: str, as_text: str, as_array: str
) -> dict[str, Any]:
    if isinstance(given, str):
        return {as_text: given}
    return {as_array: origin.exchange.lend_if_given(given, name, origin.vertex_count)}


def _region_numbers(regions: Iterable[int]) -> list[int]:
    # The entries of a CuPy array are no integers to Python.
    listed = regions.tolist() if hasattr(regions, "tolist") else regions
    try:
        numbers = [operator.index(region) for region in listed]
    except TypeError:
        raise InvalidInput(
            f"pin_regions is {regions!r}, but must be a list of integers or names"
        ) from None
    for number in numbers:
        if not -(2**31) <= number < 2**31:
            raise InvalidInput(f"pin_regions holds {number}, but regions are 32-bit numbers")
    return numbers


def _surfaces(surfaces: object) -> list[tuple[str, str]]:
    if isinstance(surfaces, Mapping) and all(isinstance(text, str) for text in surfaces.values()):
        return [(str(group), text) for group, text in surfaces.items()]
    raise TypeError(f"surfaces must map groups to expressions, not be {surfaces!r}")


def _round_callback(on_round: object) -> Callable[[int, int, int], bool] | None:
    if on_round is None:
        return None
    if not callable(on_round):
        raise TypeError("on_round must be callable")

    def goes_on(rounds: int, cells: int, waiting: int) -> bool:
        answer = on_round(Progress(rounds, cells, waiting))
        return answer is None or bool(answer)

    return goes_on
