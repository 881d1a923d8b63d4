"""Files, through the readers and writers of the command. They are loaded on first use."""

import ctypes
import os
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

from tetrefine import _core
from tetrefine._context import Context
from tetrefine._errors import Error, InvalidInput, warn_of
from tetrefine._libraries import NUMPY, Array
from tetrefine._records import PointCloud

FilePath: TypeAlias = str | os.PathLike[str]
Columns: TypeAlias = Sequence[str | int] | str | None


@cache
def _load() -> ModuleType:
    """In ParaView and its like, our VTK would bind to the symbols of the program's own.

    That of the `vtk` package keeps its symbols to itself, as ours does.
    """
    if (spec := find_spec("tetrefine._files")) is None:
        raise Error("this build has no file formats; configure with -DTETREFINE_IO=ON")
    if hasattr(ctypes.CDLL(None), "_ZN9vtkObject3NewEv"):
        ctypes.CDLL(spec.origin, os.RTLD_DEEPBIND)
    return import_module(spec.name)


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(_load(), name)


if TYPE_CHECKING:
    from tetrefine import _files
else:
    _files = _OnFirstUse()


def _names(given: Iterable[str]) -> set[str]:
    return {given} if isinstance(given, str) else set(given)


def _text_of(path: FilePath) -> str:
    if "\0" in (text := os.fsdecode(path)):
        raise InvalidInput(f"the file name {text!r} holds a null character")
    return text


def read_mesh(
    path: FilePath,
    linear: bool = False,
    tets_only: bool = False,
    region_field: str | None = None,
    mesh_only: bool = False,
    blend: Iterable[str] = (),
    extensive: Iterable[str] = (),
) -> _core.Data:
    kinds = dict.fromkeys(_names(blend), _core.Kind["blended"])
    for name in _names(extensive):
        if name in kinds:
            raise InvalidInput(f"{name!r} cannot be both blended and extensive")
        kinds[name] = _core.Kind["extensive"]
    warnings: list[str] = []
    options = bool(linear), bool(tets_only), region_field, bool(mesh_only)
    data = _files.read_mesh(_text_of(path), *options, kinds, warnings)
    warn_of(warnings)
    return data


def msh_version_of(path: FilePath) -> str | None:
    version = _files.msh_version_of(_text_of(path))
    return None if version is None else version.name


def write_mesh(
    path: FilePath, mesh: _core.Stream, ascii: bool, compress: bool, version: str
) -> None:
    if ascii and compress:
        raise InvalidInput("ascii excludes compress")
    if version not in _files.MshVersion.__members__:
        raise InvalidInput(f"msh_version is {version!r}, but must be '2.2' or '4.1'")
    warnings: list[str] = []
    options = bool(ascii), bool(compress), _files.MshVersion[version]
    _files.write_mesh(_text_of(path), mesh, *options, warnings)
    warn_of(warnings)


def read_points(path: FilePath, *, columns: Columns = None) -> PointCloud:
    """The points of a table, or of a .ply, .npy, .node or .vtp file.

    `columns` are those of a table that hold x, y and z, by name or by number from 1.
    """
    listed = columns.split(",") if isinstance(columns, str) else columns
    chosen = [] if listed is None else [str(column).strip() for column in listed]
    if listed is not None and len(chosen) != 3:
        raise InvalidInput(f"columns is {columns!r}, but must be three names or numbers")
    warnings: list[str] = []
    points, fields, labels, lines = _files.read_points(_text_of(path), chosen, warnings)
    warn_of(warnings)
    exchange = Context()._exchange

    def rows(block: _core.Block, width: int) -> NDArray[Any]:
        values: NDArray[Any] = exchange.fetch(block, NUMPY)
        return values.reshape(-1, width) if width > 1 else values

    arrays = {name: rows(values, width) for name, _, width, values, *_ in fields}
    return PointCloud(rows(points, 3), arrays, dict(labels), rows(lines, 1))


def cloud_in(points: Array | FilePath, columns: Columns = None) -> PointCloud | None:
    """None if the points are no file."""
    if isinstance(points, str | os.PathLike):
        return read_points(points, columns=columns)
    if columns is not None:
        raise InvalidInput("columns is for a file, but the points are an array")
    return None


def points_in(points: Array | FilePath) -> Array:
    return cloud.points if (cloud := cloud_in(points)) else points
