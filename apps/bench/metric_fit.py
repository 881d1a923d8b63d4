"""Metrics on the unit cube, Medit files, and measures of an adapted mesh that use NumPy alone.

The metrics and the fit are those of Ibanez et al., "First benchmark of the Unstructured Grid
Adaptation Working Group", 2017.
"""

import itertools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# Where each entry of a tensor is among xx, yy, zz, xy, yz, xz; and Medit's order of those.
TENSOR = [[0, 3, 5], [3, 1, 4], [5, 4, 2]]
MEDIT_ORDER = [0, 3, 1, 5, 4, 2]
CORNER_PAIRS = list(itertools.combinations(range(4), 2))
GAP = "abs(hypot(x, y) - 0.5)"


class Mesh(NamedTuple):
    points: Any
    cells: Any

    def volumes(self) -> Any:
        return np.linalg.det(self.points[self.cells[:, 1:]] - self.points[self.cells[:, :1]]) / 6


def polar(around: str) -> str:
    """The size round the z axis is given. On the axis it must equal the radial one, 0.1."""
    base = f"({around})**-2"
    excess = f"((0.001 + 0.198 * {GAP})**-2 - {base}) / max(x * x + y * y, 1e-30)"
    return f"{base} + {excess} * x * x; {base} + {excess} * y * y; 100; {excess} * x * y; 0; 0"


# A size or six components, which `refine` and Python read alike.
METRICS = {
    "isotropic": "0.1**(-1 / 3) * (0.01 + 0.2 * abs(x - 0.5))",
    "linear": "100; 100; (0.001 + 0.198 * abs(z - 0.5))**-2; 0; 0; 0",
    "polar-2": polar(f"0.025 + 0.075 * min(10 * {GAP}, 1)"),
    "polar-1": polar("0.1"),
}


def evaluate(text: str, points: Any) -> Any:
    """One column for each expression."""
    names = {"hypot": np.hypot, "min": np.minimum, "max": np.maximum, "tanh": np.tanh}
    names.update(zip("xyz", points.T, strict=True))
    return np.column_stack([np.full(len(points), eval(part, names)) for part in text.split(";")])


def scaled(metric: str, scale: float) -> str:
    """The metric that asks for `scale` times the cells."""
    factor = scale ** (2 / 3 if ";" in metric else -1 / 3)
    return ";".join(f"{factor} * ({part})" for part in metric.split(";"))


def write_medit(path: Path, mesh: Mesh, values: Any) -> None:
    """The values, of one column or six, go beside the mesh as its solution."""

    def write(file: Path, *tables: tuple[str, Any, str]) -> None:
        with file.open("w") as stream:
            stream.write("MeshVersionFormatted 2\nDimension 3\n")
            for header, rows, row_format in tables:
                np.savetxt(stream, rows, row_format, header=header.format(len(rows)), comments="")
            stream.write("End\n")

    vertices = ("Vertices\n{}", mesh.points, "%.17g %.17g %.17g 0")
    write(path, vertices, ("Tetrahedra\n{}", mesh.cells + 1, "%d %d %d %d 0"))
    kind, rows = (1, values) if values.shape[1] == 1 else (3, values[:, MEDIT_ORDER])
    write(path.with_suffix(".sol"), (f"SolAtVertices\n{{}}\n1 {kind}", rows, "%.17g"))


def read_medit(path: Path) -> Mesh:
    words = path.read_text().split()

    def table(keyword: str, columns: int, dtype: type) -> Any:
        """Less the last column, the references."""
        start = words.index(keyword) + 2
        end = start + int(words[start - 1]) * columns
        return np.array(words[start:end], dtype).reshape(-1, columns)[:, :-1]

    return Mesh(table("Vertices", 4, float), table("Tetrahedra", 5, int) - 1)


def fit(mesh: Mesh, metric: str) -> str:
    """The share of edges within a factor of sqrt(2) of 1 / the least quality / the mean quality."""
    values = evaluate(metric, mesh.points)
    tensors = values[:, TENSOR] if ";" in metric else values[:, :, None] ** -2 * np.eye(3)
    # It takes a vector to the space in which the metric at the vertex is the identity.
    stretch = np.linalg.cholesky(tensors)

    def lengths(edges: Any, at: Any) -> Any:
        vectors = mesh.points[edges[:, 1]] - mesh.points[edges[:, 0]]
        return np.linalg.norm(vectors[:, None] @ stretch[at], axis=(1, 2))

    edges = np.unique(np.sort(mesh.cells[:, CORNER_PAIRS].reshape(-1, 2)), axis=0)
    first, second = lengths(edges, edges[:, 0]), lengths(edges, edges[:, 1])
    # The logarithmic mean is sqrt(ab) sinh(t) / t, which has a limit as t tends to 0.
    t = np.maximum(np.abs(np.log(first / second)) / 2, 1e-9)
    is_unit = np.abs(np.log2(np.sqrt(first * second) * np.sinh(t) / t)) <= 0.5

    density = np.linalg.det(stretch)
    densest = np.take_along_axis(mesh.cells, density[mesh.cells].argmax(1)[:, None], 1).ravel()
    squares = sum(lengths(mesh.cells[:, pair], densest) ** 2 for pair in CORNER_PAIRS)
    quality = 12 * np.cbrt(3 * mesh.volumes() * density[densest]) ** 2 / squares
    return f"{is_unit.mean():.1%} / {quality.min():.2f} / {quality.mean():.2f}"


def interpolation_error(mesh: Mesh, field: str) -> float:
    """In the L2 norm, by Gauss's rule on a cube that is collapsed into each cell."""
    nodes, weights = np.polynomial.legendre.leggauss(5)
    rule = zip((nodes + 1) / 2, weights / 2, strict=True)
    corners, values = mesh.points[mesh.cells], evaluate(field, mesh.points)[mesh.cells]
    means = np.zeros(len(mesh.cells))
    for (r, r_weight), (s, s_weight), (t, t_weight) in itertools.product(rule, repeat=3):
        shape = np.array([1 - r, r * (1 - s), r * s * (1 - t), r * s * t])
        gaps = evaluate(field, shape @ corners) - shape @ values
        means += 6 * r * r * s * r_weight * s_weight * t_weight * gaps.ravel() ** 2
    return float(np.sqrt(means @ mesh.volumes()))
