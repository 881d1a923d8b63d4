"""Small decks, a parser of what `refine` writes, and CalculiX."""

import itertools
import re
import subprocess
from collections import defaultdict

import numpy as np

FACES = {1: (0, 1, 2, 4, 5, 6), 2: (0, 3, 1, 7, 8, 4), 3: (1, 3, 2, 8, 9, 5), 4: (2, 3, 0, 9, 7, 6)}
EDGES = ((0, 1), (1, 2), (0, 2), (0, 3), (1, 3), (2, 3))
STEEL = """*MATERIAL, NAME=STEEL
*ELASTIC
200000, 0
*EXPANSION
1e-5
*CONDUCTIVITY
2
*SOLID SECTION, ELSET=EALL, MATERIAL=STEEL
"""


class Bar:
    """A box of unevenly spaced nodes, 4 by 2 by 1 by default. Numbers are positions from 1."""

    def __init__(self, order=1, axes=((0, 1.5, 4), (0, 0.5, 1.2, 2), (0, 0.4, 1))):
        points = list(itertools.product(*axes))
        grid = np.arange(len(points)).reshape([len(axis) for axis in axes])
        cells = []
        for low in np.ndindex(*(size - 1 for size in grid.shape)):
            for path in itertools.permutations(np.eye(3, dtype=int)):
                cell = [grid[tuple(at)] for at in np.cumsum([low, *path], axis=0)]
                cells.append(cell if np.linalg.det(path) > 0 else [cell[k] for k in (1, 0, 2, 3)])
        middles = {}
        for cell in cells if order == 2 else []:
            for a, b in EDGES:
                edge = frozenset((cell[a], cell[b]))
                if middles.setdefault(edge, len(points)) == len(points):
                    points.append(np.add(points[cell[a]], points[cell[b]]) / 2)
                cell.append(middles[edge])
        self.points, self.cells, self.order = np.array(points, float), np.array(cells), order

    def nodes(self, where):
        return np.flatnonzero(where(*self.points.T)) + 1

    def faces(self, where):
        """The element, the face's number and its nodes."""
        chosen = where(*self.points.T)
        return [
            (element + 1, side, cell[list(places[: 3 * self.order])] + 1)
            for element, cell in enumerate(self.cells)
            for side, places in FACES.items()
            if chosen[cell[list(places[:3])]].all()
        ]

    def pull(self, total):
        """The consistent forces of an even pull on the far end."""
        forces = defaultdict(float)
        for _, _, nodes in self.faces(far):
            a, b, c = self.points[nodes[:3] - 1]
            for node in nodes[-3:]:
                forces[node] += total * np.linalg.norm(np.cross(b - a, c - a)) / 12
        return forces

    def mesh(self, kind="C3D"):
        nodes = lines(
            f"{i}, {x:.6f}, {y:.6f}, {z:.6f}" for i, (x, y, z) in enumerate(self.points, 1)
        )
        cells = lines(", ".join(map(str, [i, *c + 1])) for i, c in enumerate(self.cells, 1))
        element = f"*ELEMENT, TYPE={kind}{self.cells.shape[1]}, ELSET=EALL\n"
        return f"*NODE, NSET=NALL\n{nodes}{element}{cells}"

    def node_set(self, name, where):
        return f"*NSET, NSET={name}\n" + lines(self.nodes(where))

    def deck(self, model="", step="", supports="NEAR, 1, 3\n"):
        sets = self.node_set("NEAR", near) + self.node_set("FAR", far)
        return f"{self.mesh()}{sets}{model}{STEEL}*BOUNDARY\n{supports}{static(step)}"


def near(x, y, z):
    return x == 0


def far(x, y, z):
    return x == 4


def lines(items):
    return "".join(f"{item}\n" for item in items)


def static(loads):
    output = "*NODE PRINT, NSET=NEAR, TOTALS=ONLY\nRF\n*NODE PRINT, NSET=NALL\nU\n"
    return f"*STEP\n*STATIC\n{loads}{output}*END STEP\n"


def cards(text):
    """The keyword lines, each with the items of its data lines."""
    found = []
    for line in text.splitlines():
        if re.match(r"\*[^*]", line):
            found.append((line, []))
        elif found and not line.startswith("**"):
            found[-1][1].append([item.strip() for item in line.split(",")])
    return found


def rows(text, head):
    return [row for line, data in cards(text) if re.match(head, line) for row in data]


def places(text):
    return {int(row[0]): np.array(row[1:], float) for row in rows(text, r"\*NODE(,|$)")}


def members(text, name):
    return {int(item) for row in rows(text, rf"\*\w+SET, \w+={name}\b") for item in row if item}


def solve(path):
    """The tables of CalculiX's .dat file, by their first words, in their order."""
    done = subprocess.run(["ccx", path.stem], cwd=path.parent, capture_output=True, text=True)
    assert "*ERROR" not in done.stdout, done.stdout
    tables = defaultdict(list)
    parts = re.split(r"^ ([a-z]+) .*$", path.with_suffix(".dat").read_text(), flags=re.MULTILINE)
    for title, text in zip(parts[1::2], parts[2::2], strict=True):
        tables[title].append(np.loadtxt(text.splitlines(), ndmin=2))
    return tables
