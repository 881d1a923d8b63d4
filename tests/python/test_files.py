"""Reading and writing, judged by the command. The last three tests need VTK in the build."""

import copy
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import tetrefine
from shapes import kuhn, linear

MESHES = Path(__file__).parents[2] / "meshes"
GROUND, ELECTRODES = MESHES / "ground.msh", MESHES / "electrodes.csv"
NODES = "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n15,1,0,-1\n16,0,1,-1\n17,0,0,-1\n"
TETRAHEDRON = NODES + "*ELEMENT,TYPE=C3D4,ELSET=TIP\n7,1,2,3,4\n"
PRISM = TETRAHEDRON + "*ELEMENT,TYPE=COH3D6,ELSET=GLUE\n9,17,15,16,1,2,3\n"
DECK = TETRAHEDRON + (
    "*NSET,NSET=BASE\n1,2,3\n*MATERIAL,NAME=STEEL\n*ELASTIC\n210000,0.3\n"
    "*SOLID SECTION,ELSET=TIP,MATERIAL=STEEL\n*STEP\n*STATIC\n*BOUNDARY\nBASE,1,3\n"
    "*CLOAD\n4,3,100\n*END STEP\n"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(name, text):
    Path(name).write_text(text)
    return name


def quietly(call, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tetrefine.MeshWarning)
        return call(*arguments, **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.msh", {}),
        ("a.msh", {"ascii": True, "msh_version": "2.2"}),
        ("a.vtu", {"compress": True}),
        ("a.vtk", {}),
        ("a.mesh", {}),
        ("a.inp", {}),
    ],
)
def test_it_writes_what_the_command_does(context, name, options):
    quietly(tetrefine.run, GROUND, insert=ELECTRODES, order=2, output=name, **options)
    expected = Path(name).read_bytes()
    mesh = tetrefine.read(GROUND, context=context)
    mesh.insert(ELECTRODES)
    mesh.set_order(2)
    Path("ours").mkdir()
    quietly(mesh.write, f"ours/{name}", **options)
    assert Path("ours", name).read_bytes() == expected


def test_groups_have_their_names():
    mesh = tetrefine.read(GROUND)
    assert tetrefine.Group(3, 4, "ore body") in mesh.groups()
    assert "'ore body'" in repr(mesh) and f"{mesh.cell_count} cells" in repr(mesh)
    ore = (mesh.cell_regions() == 4).sum()
    mesh.coarsen(1e4, pin_regions=["ore body"])
    assert (mesh.cell_regions() == 4).sum() == ore
    with pytest.raises(tetrefine.InvalidInput, match=r"no region 'gold'.*'bedrock'"):
        mesh.improve(pin_regions="gold")


@pytest.mark.parametrize("twin", [copy.deepcopy, lambda mesh: pickle.loads(pickle.dumps(mesh))])
def test_a_copy_writes_the_same_file(twin):
    mesh = tetrefine.read(file("prism.inp", PRISM))
    mesh.write("a.inp")
    twin(mesh).write("b.inp")
    assert "COH3D6" in Path("a.inp").read_text() and "1 other cells" in repr(mesh)
    assert Path("b.inp").read_text() == Path("a.inp").read_text()


def test_a_file_is_not_replaced_by_less_of_itself():
    with pytest.warns(tetrefine.MeshWarning, match="prism") as told:
        mesh = tetrefine.read(file("prism.inp", PRISM), tets_only=True)
    assert told[0].filename == __file__
    mesh.refine_uniformly()
    for each in (mesh, copy.copy(mesh), pickle.loads(pickle.dumps(mesh))):
        with pytest.raises(tetrefine.InvalidInput, match="cannot be replaced"):
            each.write("prism.inp")
    assert Path("prism.inp").read_text() == PRISM


def test_a_deck_follows_steps_and_copies(context):
    mesh = quietly(tetrefine.read, file("job.inp", DECK), context=context)
    mesh.refine_uniformly()
    copy.deepcopy(mesh).write("ours.inp")
    quietly(tetrefine.run, "job.inp", uniform=1, output="theirs.inp")
    assert "210000" in Path("ours.inp").read_text() and "a deck" in repr(mesh)
    assert Path("ours.inp").read_text() == Path("theirs.inp").read_text()
    with pytest.raises(TypeError, match="mesh_only=True"):
        pickle.dumps(mesh)
    with pytest.warns(tetrefine.ConversionWarning, match="the deck"):
        mesh.to_numpy()


def test_mesh_only_drops_the_deck():
    mesh = quietly(tetrefine.read, file("job.inp", DECK), mesh_only=True)
    pickle.loads(pickle.dumps(mesh)).write("bare.inp")
    assert "BASE" in Path("bare.inp").read_text() and "210000" not in Path("bare.inp").read_text()


def test_fields_take_the_options_of_reading():
    vertices, cells = kuhn(2)
    zones = np.arange(len(cells)) % 2 + 1
    fields = {"point_fields": {"v": vertices}, "cell_fields": {"zone": zones, "m": zones / 2}}
    given = tetrefine.Mesh(vertices, cells, **fields)
    given.set_order(2)
    given.write("a.vtk")
    assert tetrefine.read("a.vtk").order == 2
    mesh = quietly(tetrefine.read, "a.vtk", linear=True, region_field="zone", extensive=["m"])
    assert mesh.order == 1 and np.array_equal(mesh.cell_regions(), zones)
    mesh.refine_uniformly()
    assert np.isclose(mesh.field("cells", "m").sum(), zones.sum() / 2)
    assert np.allclose(mesh.to_numpy()["point_fields"]["v"], mesh.vertices())
    assert tetrefine.read("a.vtk", blend="m").field_kind("cells", "m") == "blended"
    with pytest.raises(tetrefine.InvalidInput, match=r"no field 'n'.*'zone'"):
        tetrefine.read("a.vtk", blend=["n"])


def test_the_version_of_gmsh_is_kept():
    tetrefine.Mesh(*kuhn(1)).write("old.msh", msh_version="2.2")
    tetrefine.read("old.msh").write("new.msh")
    assert Path("new.msh").read_bytes().startswith(b"$MeshFormat\n2.2")


def test_faults_name_the_file():
    flat = file("flat.inp", TETRAHEDRON.replace("4,0,0,1", "4,1,1,0"))
    with pytest.raises(tetrefine.InvalidMesh, match=r"flat\.inp: ") as caught:
        quietly(tetrefine.read, flat)
    assert caught.value.cells == [0]
    with pytest.raises(tetrefine.Error, match=r"absent.\.msh"):
        tetrefine.read(os.fsdecode(b"absent\xe9.msh"))
    with pytest.raises(tetrefine.InvalidInput, match=r"use .*\.vtu"):
        tetrefine.Mesh(*kuhn(1)).write("a.stl")
    assert list(Path().iterdir()) == [Path(flat)]


def test_points_come_from_files(cube):
    table = file("p.csv", "name,n,e,h,volts\nA,0.2,0.1,0.3,5\nB,9,9,9,6.5\n")
    cloud = tetrefine.read_points(table, columns=["e", "n", 4])
    assert cloud.points.tolist() == [[0.1, 0.2, 0.3], [9, 9, 9]]
    assert cloud.fields["volts"].tolist() == [5, 6.5] and cloud.labels == {"name": ["A", "B"]}
    with pytest.warns(tetrefine.MeshWarning, match="skipped 1 of 2 points.*line 3"):
        step = cube.insert(table, columns="e,n,h")
    assert cube.vertices()[step.vertices[0]].tolist() == [0.1, 0.2, 0.3]


def test_a_cloud_keeps_its_columns():
    hull = tetrefine.delaunay(
        file("p.csv", "x,y,z,t\n0,0,0,1\n0,0,0,1\n1,0,0,2\n0,1,0,3\n0,0,1,4.5\n")
    )
    assert hull.field("vertices", "t").tolist() == [1, 2, 3, 4.5]


def test_numbers_at_the_limits_are_read():
    """pip's build may have the standard library parse them."""
    table = file("p.csv", "x;y;z;t\n1,5e1;0,12345678901234567;-1e-999;1e999\n1;2;3,5;4\n")
    cloud = tetrefine.read_points(table)
    assert cloud.points[0].tolist() == [15, 0.12345678901234567, 0]
    assert cloud.fields["t"].tolist() == [np.inf, 4]


@pytest.mark.parametrize("through_file", [False, True])
def test_fields_come_from_another_mesh(cube, through_file):
    vertices, cells = kuhn(3)
    other = tetrefine.Mesh(vertices, cells, point_fields={"u": linear(vertices)})
    other.write("result.msh")
    cube.set_field("vertices", "u", np.zeros((cube.vertex_count, 2, 2), complex))
    taken = cube.fields_from("result.msh" if through_file else other)
    assert taken.point_fields == ["u"] and taken.largest_distance == 0
    assert np.allclose(cube.field("vertices", "u"), linear(cube.vertices()))


@pytest.mark.skipif("TETREFINE_WITHOUT_VTK" in os.environ, reason="the build has no VTK")
@pytest.mark.parametrize("name", ["a.vtu", "a.exo", "a.cgns", "a.xdmf"])
def test_the_formats_that_have_libraries_work(name):
    mesh = tetrefine.read(GROUND)
    quietly(mesh.write, name)
    back = quietly(tetrefine.read, name)
    assert back.region_volumes() == pytest.approx(mesh.region_volumes())
    assert {"ore body", "fault"} <= {group.name for group in back.groups()}
    assert quietly(tetrefine.run, name)["cells"] == mesh.cell_count


@pytest.mark.skipif("TETREFINE_WITHOUT_VTK" in os.environ, reason="the build has no VTK")
@pytest.mark.parametrize("ascii", [False, True])
def test_pyvista_opens_our_xdmf(ascii):
    pyvista = pytest.importorskip("pyvista")
    vertices, cells = kuhn(2)
    regions = 1 + np.arange(len(cells)) % 3
    mesh = tetrefine.Mesh(
        vertices, cells, cell_regions=regions, point_fields={"u": linear(vertices)}
    )
    mesh.write("a.xdmf", ascii=ascii)
    grids = pyvista.read("a.xdmf")
    assert np.array_equal(grids["mesh"]["u"], linear(vertices))
    assert sorted(grids["cell_tags"]["cell_tags"]) == sorted(regions)


@pytest.mark.parametrize("order", ["theirs(); ours()", "ours(); theirs()", "shared(); ours()"])
def test_our_vtk_and_the_users_do_not_clash(order):
    pytest.importorskip("pyvista")
    tetrefine.Mesh(*kuhn(2)).write("a.vtu", compress=True)
    program = f"""if True:
        import os, sys
        def ours():
            import tetrefine
            assert tetrefine.read("a.vtu").cell_count == 48
        def theirs():
            import pyvista
            assert pyvista.read("a.vtu").n_cells == 48
        def shared():  # As in ParaView, whose symbols are the whole program's.
            sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
            theirs()
            sys.setdlopenflags(os.RTLD_NOW)
        {order}; theirs(); ours()
    """
    subprocess.run([sys.executable, "-c", program], check=True)
