"""The compiled readers and writers. Their source is in ../files."""

from enum import Enum
from typing import Any

from tetrefine._core import Block, Data, Stream

MshVersion: type[Enum]

def msh_version_of(path: str, /) -> Enum | None: ...
def read_mesh(
    path: str,
    linear: bool,
    tets_only: bool,
    region_field: str | None,
    mesh_only: bool,
    kinds: dict[str, Enum],
    warnings: list[str],
    /,
) -> Data: ...
def write_mesh(
    path: str, mesh: Stream, ascii: bool, compress: bool, version: Enum, warnings: list[str], /
) -> None: ...
def read_points(
    path: str, columns: list[str], warnings: list[str], /
) -> tuple[Block, list[tuple[Any, ...]], list[tuple[str, list[str]]], Block]: ...
