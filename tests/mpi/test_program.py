"""`refine-mpi`, beside `refine`."""

import csv
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pyvista

import tetrefine
from shapes import kuhn

HERE = Path(__file__).parent
MESHES = HERE.parents[1] / "meshes"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refine(ranks, *arguments):
    command = [HERE / "launch", str(ranks), os.environ["TETREFINE_REFINE_MPI"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def contents(path):
    mesh = tetrefine.read(path)
    corners = mesh.vertices()[mesh.cells()].tolist()
    cells = sorted(
        zip((sorted(cell) for cell in corners), mesh.cell_regions().tolist(), strict=True)
    )
    return cells, mesh.vertex_count, len(mesh.to_numpy()["triangles"])


def mapped_nodes():
    return [int(row["node"]) for row in csv.DictReader(Path("nodes.csv").read_text().splitlines())]


def test_pieces_in_and_out_give_the_serial_mesh():
    size = '6 + distance("bore")'
    assert refine(3, MESHES / "housing.msh", "-o", "a.pvtu").returncode == 0
    assert refine(2, "a.pvtu", "--size", size, "-o", "b.pvtu", "-o", "b.msh").returncode == 0
    tetrefine.run(MESHES / "housing.msh", size=size, output="serial.pvtu")
    assert contents("b.pvtu") == contents("b.msh") == contents("serial.pvtu")
    grid = pyvista.read("b.pvtu")
    ids = grid.point_data["GlobalNodeId"]
    assert len(np.unique(ids)) == len(np.unique(grid.points, axis=0)) < len(ids)


def test_the_point_map_gives_the_nodes():
    options = ["--insert", MESHES / "electrodes.csv", "--point-map", "nodes.csv"]
    assert refine(3, MESHES / "ground.msh", *options, "-o", "a.vtu").returncode == 0
    places = pyvista.read("a.vtu").points[mapped_nodes()]
    wanted = tetrefine.read_points(MESHES / "electrodes.csv").points
    np.testing.assert_allclose(places, wanted, rtol=0, atol=1e-3)


def test_the_point_map_gives_the_ids_of_the_pieces():
    Path("a.csv").write_text("0.3,0.3,0.3\n0.7,0.6,0.9\n")
    grid = tetrefine.to_pyvista(tetrefine.Mesh(*kuhn(3)))
    grid.point_data["GlobalNodeId"] = 100 + np.arange(grid.n_points)
    grid.save("a.vtu")
    options = ["a.vtu", "--insert", "a.csv", "--point-map", "nodes.csv", "-o", "b.pvtu"]
    assert refine(2, *options).returncode == 0
    grid = pyvista.read("b.pvtu")
    places = dict(zip(grid.point_data["GlobalNodeId"], grid.points.tolist(), strict=True))
    assert [places[node] for node in mapped_nodes()] == [[0.3, 0.3, 0.3], [0.7, 0.6, 0.9]]
    Path("a.csv").write_text("9,9,9\n")
    assert refine(2, *options).returncode == 1
    assert mapped_nodes() == [-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--size", "x > 39 ? -1 : 9"], "size"),
        (["--order", "2"], "across ranks"),
        (["--uniform", "1", "-o", "/dev/full.vtu/a.vtu"], "full"),
    ],
)
def test_a_failure_leaves_no_file(options, cause):
    done = refine(3, MESHES / "housing.msh", "-o", "a.pvtu", *options)
    assert done.returncode != 0 and done.stderr.count("refine: error") == 1
    assert cause in done.stderr
    assert not list(Path().iterdir())


def test_a_piece_that_cannot_be_written_stops_all():
    Path("a_piece2.vtu").mkdir()
    done = refine(3, MESHES / "housing.msh", "-o", "a.pvtu")
    assert done.returncode != 0 and "a_piece2.vtu" in done.stderr
    assert list(Path().iterdir()) == [Path("a_piece2.vtu")]
