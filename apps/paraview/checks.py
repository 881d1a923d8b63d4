"""Compares what ParaView finds in a run's files with what the run reported."""

import json
from pathlib import Path
from typing import Any

from paraview import servermanager, simple

CELL_ARRAYS = {"quality", "parent", "round", "region"}
POINT_ARRAYS = {"inserted", "bucket_size"}
VTK_TETRA = 10


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"{what}: ParaView finds {found}, not {expected}")


def fetch(reader: Any, time: float = 0) -> Any:
    reader.UpdatePipeline(time)
    return servermanager.Fetch(reader)


def values(arrays: Any, name: str) -> list[float]:
    array = arrays.GetArray(name)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


def check_arrays(where: str, grid: Any) -> None:
    for arrays, names in ((grid.GetCellData(), CELL_ARRAYS), (grid.GetPointData(), POINT_ARRAYS)):
        found = {name for name in names if arrays.HasArray(name)}
        expect(f"{where}: arrays", found, names)


def check_result(where: str, grid: Any, report: dict[str, Any]) -> None:
    cells = sum(grid.GetCellType(i) == VTK_TETRA for i in range(grid.GetNumberOfCells()))
    expect(f"{where}: cells", cells, report["cells"])
    expect(f"{where}: vertices", grid.GetNumberOfPoints(), report["vertices"])
    check_arrays(where, grid)

    regions = values(grid.GetCellData(), "region")[:cells]
    for region in report["regions"]:
        expect(f"{where}: region {region['tag']}", regions.count(region["tag"]), region["cells"])
    worst = min(values(grid.GetCellData(), "quality")[:cells])
    expect(f"{where}: lowest quality", worst, report["min_quality"])


def check_round(where: str, grid: Any, number: int, figures: dict[str, Any]) -> None:
    check_arrays(where, grid)
    expect(f"{where}: last round", grid.GetCellData().GetArray("round").GetRange()[1], number)
    won, sizes = (values(grid.GetPointData(), name) for name in ("won", "bucket_size"))
    buckets = [size for size, has_won in zip(sizes, won, strict=True) if has_won]
    expect(f"{where}: winners", len(buckets), figures["winners"])
    expect(f"{where}: cells in buckets", sum(buckets), figures["bucket_size"]["sum"])


def check_series(path: Path, report: dict[str, Any]) -> None:
    reader = simple.OpenDataFile(str(path))
    rounds = report["rounds"]
    expect(f"{path}: time steps", list(reader.TimestepValues), list(range(len(rounds) + 1)))
    expect(f"{path}: input cells", fetch(reader).GetNumberOfCells(), report["input"]["cells"])
    for number, figures in enumerate(rounds, start=1):
        check_round(f"{path}, time step {number}", fetch(reader, number), number, figures)
    check_result(f"{path}, last time step", fetch(reader, len(rounds)), report)


def check_run(folder: Path, name: str) -> None:
    """Checks NAME.vtu and any NAME.pvd against NAME.json, and exits at the first difference."""
    report = json.loads((folder / f"{name}.json").read_text())
    result = folder / f"{name}.vtu"
    check_result(str(result), fetch(simple.OpenDataFile(str(result))), report)
    if (series := folder / f"{name}.pvd").exists():
        check_series(series, report)
    print(f"{name}: ParaView finds {report['cells']:,} cells")
