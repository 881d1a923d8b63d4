import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal

import tetrefine
from shapes import kuhn, layers, linear, random_points, tagged_cube

meshio = pytest.importorskip("meshio")
pyvista = pytest.importorskip("pyvista")
pytestmark = pytest.mark.filterwarnings("error::tetrefine.ConversionWarning")


@pytest.mark.parametrize("library", ["meshio", "pyvista"])
def test_a_round_trip_keeps_everything(library):
    arrays = tagged_cube()
    mesh = tetrefine.Mesh(
        **arrays,
        point_fields={"u": linear(arrays["vertices"]), "flow": arrays["vertices"]},
        cell_fields={"id": np.arange(48), "stress": np.arange(48.0 * 6).reshape(48, 6)},
    )
    mesh.refine_uniformly()
    converted = getattr(tetrefine, f"to_{library}")(mesh)
    assert_equal(getattr(tetrefine, f"from_{library}")(converted).to_numpy(), mesh.to_numpy())


def test_vtk_measures_the_grid_alike():
    mesh = tetrefine.Mesh(**tagged_cube(), cell_fields={"stress": np.ones((48, 3, 3))})
    sizes = tetrefine.to_pyvista(mesh).compute_cell_sizes().cell_data
    for measure, region, total in [("Volume", 2, 0.5), ("Area", 7, 1), ("Length", 9, 1)]:
        assert sizes[measure][sizes["region"] == region].sum() == pytest.approx(total)
    assert sizes["stress"].shape == (58, 9)


def test_a_gmsh_file_keeps_its_physical_groups():
    source = meshio.read(Path(__file__).parents[2] / "meshes/ground.msh", "gmsh")
    with pytest.warns(tetrefine.ConversionWarning, match="cell set"):
        arrays = tetrefine.from_meshio(source).to_numpy()
    groups = source.cell_data_dict["gmsh:physical"]
    assert_equal(arrays["cell_regions"], groups["tetra"])
    assert sorted(arrays["triangle_regions"]) == sorted(groups["triangle"])


def test_what_is_left_out_is_named():
    grid = tetrefine.to_pyvista(tetrefine.Mesh(**tagged_cube()), region="part")
    grid.cell_data["part"] = grid.cell_data["part"].astype(float)
    grid.cell_data["flux"] = np.ones(grid.n_cells)
    grid.point_data["label"] = ["a"] * grid.n_points
    grid.field_data["time"] = [1.5]
    with pytest.warns(tetrefine.ConversionWarning, match=r"time.*flux.*triangles.*lines.*label"):
        mesh = tetrefine.from_pyvista(grid, region="part")
    assert list(mesh.statistics().regions) == [1, 2]
    assert mesh.field_names("cells") == ["flux"]


def test_second_order_passes_both_ways():
    mesh = tetrefine.Mesh(**tagged_cube())
    mesh.set_order(2)
    grid, source = tetrefine.to_pyvista(mesh), tetrefine.to_meshio(mesh)
    assert grid.volume == pytest.approx(1)
    assert [block.type for block in source.cells] == ["tetra10", "triangle6", "line3"]
    for twin in (tetrefine.from_pyvista(grid), tetrefine.from_meshio(source)):
        np.testing.assert_equal(twin.to_numpy(), mesh.to_numpy())


def test_what_cannot_be_kept_is_refused():
    vertices, cells = kuhn(2)
    with pytest.raises(tetrefine.InvalidInput, match=r"no tetrahedra|VOXEL"):
        tetrefine.from_pyvista(pyvista.ImageData(dimensions=(2, 2, 2)))
    with pytest.raises(tetrefine.InvalidInput, match="no tetrahedra"):
        tetrefine.from_pyvista(pyvista.Sphere())
    with pytest.raises(tetrefine.InvalidInput, match="type polygon, but"):
        tetrefine.from_meshio(meshio.Mesh(vertices, [("polygon", [range(5)]), ("tetra", cells)]))
    source = meshio.Mesh(vertices, [("tetra", cells)], cell_data={"part": [np.full(48, 0.5)]})
    with pytest.raises(tetrefine.InvalidInput, match="whole numbers"):
        tetrefine.from_meshio(source, region="part")
    with pytest.raises(tetrefine.InvalidInput, match="no cell data 'zone'"):
        tetrefine.from_meshio(source, region="zone")
    with pytest.raises(tetrefine.InvalidInput, match="another name"):
        tetrefine.to_meshio(tetrefine.from_meshio(source), region="part")


class Library:
    def __init__(self, name):
        self.name = name
        self.read = getattr(tetrefine, f"from_{name}")
        self.write = getattr(tetrefine, f"to_{name}")

    def make(self, vertices, blocks, point_data=None, cell_data=None):
        """Each array of `cell_data` spans the blocks."""
        ends = np.cumsum([len(corners) for corners in blocks.values()])[:-1]
        split = {name: np.split(values, ends) for name, values in (cell_data or {}).items()}
        source = meshio.Mesh(vertices, list(blocks.items()), point_data, split)
        if self.name == "meshio":
            return source
        grid = pyvista.from_meshio(source)
        grid.point_data.update(source.point_data)  # PyVista has made reals of them.
        return grid

    def cell_data(self, converted, name):
        values = converted.cell_data[name]
        return np.concatenate(values) if self.name == "meshio" else np.asarray(values)


@pytest.fixture(params=["meshio", "pyvista"])
def library(request):
    return Library(request.param)


def test_materials_are_found_unless_they_are_released(library):
    vertices, cells = kuhn(4)
    data = {"E": layers(4), "heat": np.linspace(0, 1, 384)}
    source = library.make(vertices, {"tetra": cells}, cell_data=data)
    mesh = library.read(source)
    mesh.insert(random_points(50), delaunay=True)
    mesh.coarsen(9, pin_inserted=False)
    assert mesh.cell_volumes()[mesh.field("cells", "E") == 1e6].sum() == pytest.approx(0.25)
    assert mesh.field_kind("cells", "heat") != "material"

    mesh = library.read(source, blend=["E"], materials=["heat"])
    assert [mesh.field_kind("cells", name) for name in data] == ["blended", "material"]
    with pytest.raises(tetrefine.InvalidInput, match="blend: 'nu'"):
        library.read(source, blend=["nu"])


def test_labels_and_ids_are_found(library):
    vertices, cells = kuhn(2)

    def on_boundary(points):
        return (np.abs(points - 0.5) == 0.5).any(axis=1).astype("i4")

    data = {"medit:ref": on_boundary(vertices), "GlobalNodeID": 5 * np.arange(27), "f": np.ones(27)}
    mesh = library.read(library.make(vertices, {"tetra": cells}, data), extensive=["f"])
    mesh.refine_uniformly()
    assert_array_equal(mesh.field("vertices", "medit:ref"), on_boundary(mesh.vertices()))
    assert len(set(mesh.field("vertices", "GlobalNodeID"))) == 125
    assert mesh.field("vertices", "f").sum() == pytest.approx(27)


def test_marked_global_ids_stay_distinct_and_marked():
    grid = tetrefine.to_pyvista(tetrefine.Mesh(**tagged_cube()))
    grid.point_data["key"] = np.arange(100, 127, dtype="i1")
    grid.cell_data["key"] = np.where(grid.celltypes == 10, np.arange(1, 59), 0).astype("i4")
    for data in (grid.GetPointData(), grid.GetCellData()):
        data.SetActiveGlobalIds("key")
    mesh = tetrefine.from_pyvista(grid)
    mesh.refine_uniformly()
    grid = tetrefine.to_pyvista(mesh)
    assert_array_equal(np.sort(grid.point_data["key"]), np.arange(100, 225), strict=True)
    assert len(set(grid.cell_data["key"])) == grid.n_cells and grid.cell_data["key"].dtype == "i4"
    for data in (grid.GetPointData(), grid.GetCellData()):
        assert data.GetGlobalIds().GetName() == "key"
    assert tetrefine.from_pyvista(grid).field_kind("cells", "key") == "ids"


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "u8", "f4", "f8", "c8"])
def test_arrays_keep_their_type(library, dtype):
    fields = {"point_fields": {"a": np.ones(27, dtype)}, "cell_fields": {"b": np.ones(48, dtype)}}
    given = tetrefine.Mesh(**tagged_cube(), **fields)
    mesh = library.read(library.write(given))
    mesh.refine_uniformly()
    converted = library.write(mesh)
    assert_array_equal(converted.point_data["a"], np.ones(125, dtype), strict=True)
    assert_array_equal(library.cell_data(converted, "b")[:384], np.ones(384, dtype), strict=True)


def test_values_that_outgrow_their_type_are_kept(library):
    fields = {"count": np.ones(48, "i4"), "mass": np.full(48, 3e38, "f4")}
    mesh = tetrefine.Mesh(*kuhn(2), cell_fields=fields, extensive=fields)
    mesh.coarsen(9)
    mesh.refine_marked(mesh.mark_top("x", 0.1))
    for name in fields:
        assert_array_equal(
            library.cell_data(library.write(mesh), name), mesh.field("cells", name), strict=True
        )


def test_diagnostics_are_left_out_once_they_are_stale(library):
    vertices, cells = kuhn(2)
    data = {"quality": np.ones(48), "parent": np.arange(48) // 8, "round": np.arange(48) % 2}
    mesh = library.read(library.make(vertices, {"tetra": cells}, cell_data=data))
    assert set(library.write(mesh).cell_data) == {"region", *data}
    mesh.refine_uniformly()
    assert set(library.write(mesh).cell_data) == {"region"}


def test_kinds_inserted_points_and_groups_pass_both_ways(library):
    mesh = tetrefine.Mesh(
        *kuhn(4),
        point_fields={'the "load"': np.ones(125)},
        cell_fields={"E": layers(4)},
        blend=["E"],
        extensive=['the "load"'],
    )
    loose = mesh.insert(random_points(4)).vertices
    grouped = mesh.insert(random_points(3, seed=1), group="Fühler 1").vertices
    converted = library.write(mesh)
    marks = np.isin(np.arange(132), [*loose, *grouped]).astype("u1")
    assert_array_equal(converted.point_data["tetrefine:inserted"], marks, strict=True)

    twin = library.read(converted)
    assert twin.field_names("vertices") == ['the "load"']
    assert twin.field_kind("vertices", 'the "load"') == "extensive"
    assert twin.field_kind("cells", "E") == "blended"
    assert_array_equal(twin.group_vertices("Fühler 1"), np.sort(grouped))
    assert (twin.coarsen(9).transfer.vertex_map()[loose] >= 0).all() and twin.vertex_count < 132


def test_a_recorded_kind_gives_way_to_an_array_that_does_not_suit_it(library):
    mesh = tetrefine.Mesh(*kuhn(2))
    mesh.set_field("vertices", "key", np.arange(27), kind="ids")
    converted = library.write(mesh)
    converted.point_data["key"] = np.linspace(0, 1, 27)
    assert library.read(converted).field_kind("vertices", "key") == "plain"


def test_node_and_element_numbers_are_no_fields_and_never_repeat(library):
    vertices, cells = kuhn(2)
    nodes, elements = 1000 + 10 * np.arange(27), 500 + np.arange(48)
    data = {"tetrefine:element": elements, "tetrefine:tag": np.arange(48) % 2}
    mesh = library.read(library.make(vertices, {"tetra": cells}, {"tetrefine:node": nodes}, data))
    assert mesh.field_names("vertices") == mesh.field_names("cells") == []
    parents = mesh.refine_marked(np.arange(48) == 0).transfer.cell_parents()
    converted = library.write(mesh)
    numbers = converted.point_data["tetrefine:node"]
    assert numbers[:27].tolist() == nodes.tolist() and numbers[27:].min() > nodes.max()
    numbers = library.cell_data(converted, "tetrefine:element")
    is_untouched = np.bincount(parents)[parents] == 1
    assert_array_equal(numbers[is_untouched], elements[parents[is_untouched]])
    assert len(set(numbers)) == len(numbers) and numbers[~is_untouched].min() > elements.max()

    with pytest.warns(tetrefine.ConversionWarning, match="tetrefine:node.*distinct"):
        mesh = library.read(
            library.make(vertices, {"tetra": cells}, {"tetrefine:node": nodes // 20})
        )
    assert not library.write(mesh).point_data


def everything_in(cells, corners):
    parts = cells[:, list(itertools.combinations(range(4), corners))].reshape(-1, corners)
    return np.unique(np.sort(parts), axis=0)


@pytest.mark.parametrize("has_regions", [False, True])
def test_a_list_of_everything_pins_only_its_tagged_members(library, has_regions):
    vertices, cells = kuhn(2)
    blocks = {"vertex": 1, "line": 2, "triangle": 3}
    blocks = {shape: everything_in(cells, count) for shape, count in blocks.items()}
    blocks["tetra"] = cells
    regions = 5 * (np.arange(sum(map(len, blocks.values()))) == 13)
    data = {"region": regions} if has_regions else {}
    mesh = library.read(library.make(vertices, blocks, cell_data=data))
    mesh.coarsen(9)
    assert mesh.vertex_count == 8 + has_regions
    assert (library.cell_data(library.write(mesh), "region") == 5).sum() == has_regions


def test_an_embedded_point_stays(library):
    vertices, cells = kuhn(2)
    mesh = library.read(library.make(vertices, {"tetra": cells, "vertex": [[13]]}))
    mesh.coarsen(9)
    assert mesh.vertex_count == 9
    assert len(library.cell_data(library.write(mesh), "region")) == mesh.cell_count + 1


def test_ghost_cells_are_dropped(library):
    vertices, cells = kuhn(2)
    is_ghost = vertices[cells, 2].mean(axis=1) > 0.5
    data = {"vtkGhostType": is_ghost.astype("u1"), "n": np.arange(48)}
    mesh = library.read(library.make(vertices, {"tetra": cells}, {"at": vertices}, data))
    assert (mesh.vertex_count, mesh.field_names("cells")) == (18, ["n"])
    assert_array_equal(mesh.field("cells", "n"), np.flatnonzero(~is_ghost))
    assert_array_equal(mesh.field("vertices", "at"), mesh.vertices())
    assert mesh.cell_volumes().sum() == pytest.approx(0.5)


def cube_on_prisms():
    """Prisms lie under z = 0, in meshio's order. A quadrangle covers a side of one."""
    vertices, cells = kuhn(2)
    tops = tagged_cube()["triangles"]
    edges = vertices[tops[:, 1:]] - vertices[tops[:, :1]]
    tops = np.where(np.cross(edges[:, 0], edges[:, 1])[:, 2:] > 0, tops, tops[:, ::-1])
    vertices = np.vstack([vertices, vertices[::3] - [0, 0, 0.1]])
    prisms = np.hstack([27 + tops // 3, tops])
    return vertices, {"tetra": cells, "wedge": prisms, "quad": [[0, 3, 28, 27]]}


def test_other_cells_pass_both_ways_and_into_copies(library):
    vertices, blocks = cube_on_prisms()
    regions = np.repeat([1, 2, 3], [48, 8, 1])
    data = {"region": regions, "k": np.arange(57.0), "v": np.arange(171, dtype="i2").reshape(-1, 3)}
    mesh = library.read(library.make(vertices, blocks, cell_data=data))
    assert len(mesh.refine_to_size(0.3).held_cells) > 0
    converted = library.write(pickle.loads(pickle.dumps(mesh)))
    is_other = library.cell_data(converted, "region") > 1
    for name, values in data.items():
        kept = library.cell_data(converted, name)[is_other]
        assert_array_equal(kept, values[[56, *range(48, 56)]])
    assert library.cell_data(converted, "v").dtype == "i2"
    wedges = converted.cells_dict["wedge" if library.name == "meshio" else 13]
    assert_array_equal(wedges, blocks["wedge"])
    with pytest.warns(tetrefine.ConversionWarning, match="other cells"):
        mesh.to_numpy()


def test_wedges_are_never_inside_out():
    vertices, blocks = cube_on_prisms()
    grid = tetrefine.to_pyvista(tetrefine.from_meshio(meshio.Mesh(vertices, blocks)))
    assert grid.compute_cell_sizes()["Volume"][grid.celltypes == 13].sum() == pytest.approx(0.1)
    wedges = tetrefine.to_meshio(tetrefine.from_pyvista(grid)).cells_dict["wedge"]
    assert_array_equal(wedges, blocks["wedge"])


def test_divided_prisms_keep_sums_and_distinct_ids(library):
    vertices, blocks = cube_on_prisms()
    data = {"mass": np.ones(57), "GlobalElementID": np.arange(57)}
    mesh = library.read(library.make(vertices, blocks, cell_data=data), extensive=["mass"])
    mesh.refine_uniformly()
    converted = library.write(mesh)
    assert len(set(library.cell_data(converted, "GlobalElementID"))) == 8 * 56 + 4
    assert library.cell_data(converted, "mass").sum() == pytest.approx(57)


def test_simplices_of_the_other_order_are_kept(library):
    vertices, cells = kuhn(2)
    vertices = np.vstack([vertices, [[-1, 0, 0], [-0.5, 0, 0]]])
    mesh = library.read(library.make(vertices, {"tetra": cells, "line3": [[0, 27, 28]]}))
    mesh.refine_to_size(0.5)
    beams = library.write(mesh).cells_dict["line3" if library.name == "meshio" else 21]
    assert beams.tolist() == [[0, 27, 28]]


def test_periods_pass_both_ways_and_frozen_groups_are_named(library):
    mesh = tetrefine.Mesh(**tagged_cube())
    mesh.add_period([0, 0, 1])
    mesh.freeze([7])
    with pytest.warns(tetrefine.ConversionWarning, match="frozen groups"):
        converted = library.write(mesh)
    assert_array_equal(library.read(converted).periods()[0].pairs, mesh.periods()[0].pairs)
    converted.points *= 2
    with pytest.warns(tetrefine.ConversionWarning, match="a period"):
        assert not library.read(converted).periods()


def test_the_periods_of_gmsh_are_taken():
    vertices, cells = kuhn(2)
    affine = np.eye(4) + np.eye(4, k=3)
    links = [[2, (2, 1), affine.ravel(), np.empty((0, 2))]]
    mesh = tetrefine.from_meshio(meshio.Mesh(vertices, {"tetra": cells}, gmsh_periodic=links))
    assert [period.shift.tolist() for period in mesh.periods()] == [[1, 0, 0]]


def test_a_plot_shows_the_cells_alone(monkeypatch):
    monkeypatch.setattr(pyvista.UnstructuredGrid, "plot", lambda grid, **options: (grid, options))
    vertices, cells = kuhn(2)
    mesh = tetrefine.Mesh(vertices, cells, triangles=cells[:1, :3])
    grid, options = mesh.plot("quality", cmap="gray")
    assert options == {"scalars": "quality", "show_edges": True, "cmap": "gray"}
    assert np.array_equal(grid.cell_data["quality"], mesh.cell_qualities())
    assert 0 < mesh.plot(clip="x")[0].n_cells < mesh.cell_count
    with pytest.raises(tetrefine.InvalidInput, match="no field 'u'"):
        mesh.plot("u")
