from pathlib import Path

import pytest

import tetrefine
from shapes import kuhn


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tetrefine.Mesh(*kuhn(2)).write("-cube.msh")


def test_keywords_are_flags():
    report = tetrefine.run(
        "-cube.msh",
        periodic=[(1, 0, 0), (0, -1, 0)],
        mark_top={"x": 0.1},
        output=["a.msh", Path("a.vtk")],
        diagnostics=True,
        weld=False,
        size=None,
    )
    mesh = tetrefine.read("a.vtk")
    assert report["cells"] == mesh.cell_count > 48
    assert len(mesh.periods()) == 2 and "quality" in mesh.field_names("cells")
    assert sorted(map(str, Path().iterdir())) == ["-cube.msh", "a.msh", "a.vtk"]


def test_a_missed_target_is_a_warning():
    with pytest.warns(tetrefine.MeshWarning, match="max-cells"):
        tetrefine.run("-cube.msh", size=0.01, max_cells=100, periodic=(1, 0, 0), report="r.json")
    assert Path("r.json").exists()


def test_errors_are_raised():
    with pytest.raises(tetrefine.InvalidInput, match="--sise"):
        tetrefine.run("-cube.msh", sise=1)
    with pytest.raises(tetrefine.Error, match=r"absent\.csv"):
        tetrefine.run("-cube.msh", insert="absent.csv")
