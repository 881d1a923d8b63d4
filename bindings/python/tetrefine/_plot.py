"""A quick look at a mesh."""

import warnings
from typing import Any

import numpy as np

from tetrefine._conversion import to_pyvista
from tetrefine._errors import ConversionWarning, InvalidInput
from tetrefine._grid import CELL_TYPES
from tetrefine._libraries import NUMPY
from tetrefine._mesh import Mesh


def plot(mesh: Mesh, scalars: str, clip: Any, options: dict[str, Any]) -> Any:
    fields = mesh.field_names("vertices") + mesh.field_names("cells")
    if scalars not in (known := ["region", "quality", *fields]):
        raise InvalidInput(f"there is no field {scalars!r} to plot, only {known}")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConversionWarning)
        grid = to_pyvista(mesh, region="tetrefine:region" if "region" in fields else "region")
    if scalars == "quality" and scalars not in fields:
        qualities = np.full(grid.n_cells, np.nan)
        qualities[: mesh.cell_count] = mesh._exchange.fetch(mesh._core.cell_qualities(), NUMPY)
        grid.cell_data[scalars] = qualities
    # Stored triangles would hide the cells behind them.
    solids = ("tetra", "pyramid", "wedge", "hexahedron")
    codes = [code for name, (code, _) in CELL_TYPES.items() if code and name.startswith(solids)]
    grid = grid.extract_cells(np.flatnonzero(np.isin(grid.celltypes, codes)))
    if clip is not None:
        grid = grid.clip(clip, crinkle=True)
    return grid.plot(**{"scalars": scalars, "show_edges": True} | options)
