"""What a mesh has and a grid has no place for, in the arrays that our VTK files keep it in."""

import re
from dataclasses import dataclass, field
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import NDArray

from tetrefine._kinds import Domain, FieldKind, Kinds

OWN_PREFIX = "tetrefine:"
#: Field data: `Annotations`, as bytes of text.
ANNOTATIONS = "tetrefine:annotations"
#: Field data: for each period, its shift and then its rotation.
PERIODS = "tetrefine:periods"
#: Point data: 1 at the vertices of inserted points.
INSERTED = "tetrefine:inserted"
#: The numbers that nodes and elements had in a file. An element's 0 stands for none.
NODE_NUMBERS = "tetrefine:node"
ELEMENT_NUMBERS = "tetrefine:element"

_DOMAINS: dict[str, Domain] = {"-1": "vertices", "3": "cells"}


@dataclass
class Annotations:
    #: The dimension, number and name of each named group.
    groups: list[tuple[int, int, str]] = field(default_factory=list)
    kinds: Kinds = field(default_factory=dict)
    #: The cell data that the elements of a dimension have only because a grid demands it.
    filled: list[tuple[int, str]] = field(default_factory=list)
    #: The rows of `PERIODS`, which the text does not hold.
    periods: list[list[float]] = field(default_factory=list)
    #: The text says more, such as which groups overlap.
    has_more: bool = False

    @classmethod
    def parse(cls, codes: NDArray[Any]) -> "Annotations":
        found = cls()
        text = np.asarray(codes).astype(np.uint8).tobytes().decode(errors="replace")
        for line in filter(None, text.split("\n")):
            if entry := re.fullmatch(r'group ([0-3]) (-?\d+) "(.*)"', line):
                found.groups.append((int(entry[1]), int(entry[2]), entry[3]))
            elif entry := re.fullmatch(r'filled ([0-3]) "(.*)"', line):
                found.filled.append((int(entry[1]), entry[2]))
            elif entry := re.fullmatch(r'kind (-1|[0-3]) (\w+) "(.*)"', line):
                if entry[1] in _DOMAINS and entry[2] in get_args(FieldKind):
                    found.kinds[_DOMAINS[entry[1]], entry[3]] = cast(FieldKind, entry[2])
            else:
                found.has_more = True
        return found

    def field_data(self) -> dict[str, NDArray[Any]]:
        arrays = {ANNOTATIONS: self._codes(), PERIODS: np.array(self.periods)}
        return {name: values for name, values in arrays.items() if values.size}

    def _codes(self) -> NDArray[np.uint8]:
        """Empty if a grid would mean the same without them."""
        if not (self.groups or self.kinds):
            return np.empty(0, np.uint8)
        dimensions = {domain: dimension for dimension, domain in _DOMAINS.items()}
        lines = [
            *(f'group {dimension} {number} "{name}"' for dimension, number, name in self.groups),
            *(f'filled {dimension} "{name}"' for dimension, name in self.filled),
            *(f'kind {dimensions[on]} {kind} "{name}"' for (on, name), kind in self.kinds.items()),
        ]
        text = "".join(line.replace("\n", " ") + "\n" for line in lines)
        return np.frombuffer(text.encode(), np.uint8).copy()
