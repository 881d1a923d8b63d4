#include <algorithm>
#include <sstream>

#include "file_test.hpp"
#include "written_variants.hpp"

namespace tetrefine::io {
namespace {

using testing::Contains;
using testing::Not;

/// One cell with its nodes in a format's order, each as the corners that it lies between.
struct Specimen {
  CellShape shape;
  /// Gmsh's type, Medit's keyword or Abaqus's type.
  std::string type;
  std::string nodes;
};

const std::string quad_corners = "0 1 2 3", pyramid_corners = "0 1 2 3 4",
                  prism_corners = "0 1 2 3 4 5", hex_corners = "0 1 2 3 4 5 6 7";
const std::string hex_edges = " 01 12 23 30 45 56 67 74 04 15 26 37";
const std::string prism_edges = " 01 12 20 34 45 53 03 14 25";

/// The corners of a shape, turning as Gmsh, Medit and Abaqus have them.
std::vector<Point> corners_of(CellShape shape) {
  if (shape == CellShape::prism)
    return {{0, 0, 0}, {8, 0, 0}, {0, 8, 0}, {0, 0, 8}, {8, 0, 8}, {0, 8, 8}};
  if (shape == CellShape::pyramid) return {{0, 0, 0}, {8, 0, 0}, {8, 8, 0}, {0, 8, 0}, {4, 4, 8}};
  return {{0, 0, 0}, {8, 0, 0}, {8, 8, 0}, {0, 8, 0}, {0, 0, 8}, {8, 0, 8}, {8, 8, 8}, {0, 8, 8}};
}

std::vector<Point> places_between(const std::vector<Point>& corners, const std::string& nodes) {
  std::vector<Point> places;
  std::istringstream words(nodes);
  for (std::string word; words >> word;) {
    Point& place = places.emplace_back();
    const auto count = static_cast<double>(word.size());
    for (const char c : word) {
      const Point p = corners.at(c - '0');
      place = {place.x + p.x / count, place.y + p.y / count, place.z + p.z / count};
    }
  }
  return places;
}

/// Where VTK's manual has the nodes.
std::vector<Point> places_in_vtk(CellShape shape, std::size_t count) {
  std::vector<Point> corners = corners_of(shape);
  std::string nodes = "0 1 01";
  if (shape == CellShape::quadrangle) nodes = quad_corners + " 01 12 23 30 0123";
  if (shape == CellShape::pyramid) nodes = pyramid_corners + " 01 12 23 30 04 14 24 34 0123";
  if (shape == CellShape::hexahedron)
    nodes = hex_corners + hex_edges + " 0374 1265 0154 3267 0123 4567 01234567";
  if (shape == CellShape::prism) {
    nodes = prism_corners + prism_edges + " 0143 1254 2035";
    std::swap(corners[1], corners[2]);  // the base's normal points outward
    std::swap(corners[4], corners[5]);
  }
  std::vector<Point> places = places_between(corners, nodes);
  places.resize(count);
  return places;
}

/// The specimen beside one tetrahedron.
std::string file_with(const Specimen& specimen, const std::string& extension) {
  std::vector<Point> points{{-9, 0, 0}, {-8, 0, 0}, {-9, 1, 0}, {-9, 0, 1}};
  for (const Point p : places_between(corners_of(specimen.shape), specimen.nodes))
    points.push_back(p);
  const char* comma = extension == ".inp" ? ", " : " ";
  std::ostringstream nodes, cell;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (extension != ".mesh") nodes << i + 1 << comma;
    nodes << points[i].x << comma << points[i].y << comma << points[i].z
          << (extension == ".mesh" ? " 0\n" : "\n");
    if (i >= 4) cell << comma << i + 1;
  }
  const std::string count = std::to_string(points.size()) + '\n';
  if (extension == ".msh") {
    return "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" + count + nodes.str() +
           "$EndNodes\n$Elements\n2\n1 4 0 1 2 3 4\n2 " + specimen.type + " 0" + cell.str() +
           "\n$EndElements\n";
  }
  if (extension == ".mesh") {
    return "MeshVersionFormatted 2\nDimension 3\nVertices " + count + nodes.str() +
           "Tetrahedra 1 1 2 3 4 0\n" + specimen.type + " 1" + cell.str() + " 0\nEnd\n";
  }
  return "*Node\n" + nodes.str() +
         "*Element, type=C3D4\n1, 1, 2, 3, 4\n*Element, type=" + specimen.type + "\n2" +
         cell.str() + '\n';
}

class OtherCellFiles : public FileTest {
 protected:
  MeshData through(const std::string& name, const MeshData& mesh, WriteOptions options = {}) {
    options.on_warning = gather();
    write_mesh(folder_ / name, mesh, options);
    return read(folder_ / name);
  }

  void expect_vtk_order(const std::string& extension, const std::vector<Specimen>& specimens) {
    for (const Specimen& specimen : specimens) {
      SCOPED_TRACE(specimen.type);
      const fs::path path = save("in" + extension, file_with(specimen, extension));
      const MeshData mesh = read(path);
      ASSERT_EQ(mesh.others.size(), 1U);
      const OtherCells& cells = mesh.others[0];
      EXPECT_EQ(cells.shape, specimen.shape);
      std::vector<Point> places;
      for (const Index node : cells.elements.nodes) places.push_back(mesh.vertices[node]);
      EXPECT_EQ(places, places_in_vtk(cells.shape, cells.nodes_per_cell));
      EXPECT_EQ(through("out" + extension, mesh).others.at(0).elements.nodes, cells.elements.nodes);

      const MeshData straight = read(path, {.linear = true});
      places.resize(cells.corner_count());
      EXPECT_EQ(straight.vertices.size(), 4 + places.size());
      const Elements& kept = straight.others.empty() ? straight.lines : straight.others[0].elements;
      for (std::size_t i = 0; i < places.size(); ++i)
        EXPECT_EQ(straight.vertices.at(kept.nodes.at(i)), places[i]);
      EXPECT_THAT(read(path, {.tets_only = true}).others, IsEmpty());
    }
  }
};

TEST_F(OtherCellFiles, GmshNodesAreReordered) {
  const std::string hex = hex_corners + " 01 03 04 12 15 23 26 37 45 47 56 67";
  const std::string prism = prism_corners + " 01 02 03 12 14 25 34 35 45";
  const std::string pyramid = pyramid_corners + " 01 03 04 12 14 23 24 34";
  expect_vtk_order(
      ".msh", {{CellShape::line, "8", "0 1 01"},
               {CellShape::quadrangle, "10", quad_corners + " 01 12 23 03 0123"},
               {CellShape::pyramid, "19", pyramid},
               {CellShape::pyramid, "14", pyramid + " 0123"},
               {CellShape::prism, "6", prism_corners},
               {CellShape::prism, "18", prism},
               {CellShape::prism, "13", prism + " 0134 0235 1245"},
               {CellShape::hexahedron, "17", hex},
               {CellShape::hexahedron, "12", hex + " 0123 0145 0347 1256 2367 4567 01234567"}});
}

TEST_F(OtherCellFiles, MeditNodesAreReordered) {
  expect_vtk_order(".mesh",
                   {{CellShape::quadrangle, "Quadrilaterals", quad_corners},
                    {CellShape::pyramid, "Pyramids", pyramid_corners},
                    {CellShape::prism, "Prisms", prism_corners},
                    {CellShape::hexahedron, "HexahedraQ2",
                     hex_corners + hex_edges + " 0123 4567 0154 1265 2376 3047 01234567"}});
}

TEST_F(OtherCellFiles, AbaqusNodesAreReordered) {
  expect_vtk_order(".inp", {{CellShape::line, "B32", "0 01 1"},
                            {CellShape::quadrangle, "S8R", quad_corners + " 01 12 23 30"},
                            {CellShape::pyramid, "C3D5", pyramid_corners},
                            {CellShape::prism, "COH3D6", prism_corners},
                            {CellShape::prism, "C3D15", prism_corners + prism_edges},
                            {CellShape::hexahedron, "C3D20R", hex_corners + hex_edges},
                            {CellShape::hexahedron, "C3D27",
                             hex_corners + hex_edges + " 01234567 0123 4567 0154 1265 2376 3047"}});
}

TEST_F(OtherCellFiles, VtkPrismsThatAreInsideOutAreTurned) {
  if (!TETREFINE_HAS_VTK) GTEST_SKIP() << "built without VTK";
  const std::string grid =
      "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 7 double\n"
      "0 0 0 1 0 0 0 1 0 0 0 1 1 0 1 0 1 1 0 0 2\n"
      "CELLS 2 12\n4 3 4 5 6\n6 0 2 1 3 5 4\nCELL_TYPES 2\n10 13\n";
  const MeshData mesh = read(save("a.vtk", grid));
  EXPECT_THAT(mesh.others.at(0).elements.nodes, ElementsAre(0, 2, 1, 3, 5, 4));
  EXPECT_EQ(read(save("a.vtk", replaced(grid, "0 2 1 3 5 4", "0 1 2 3 4 5"))), mesh);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("1 prism")));
}

TEST_F(OtherCellFiles, EveryFormatGivesThemBack) {
  const MeshData mesh = hybrid_mesh();
  for (const Variant& variant : written_variants()) {
    if (variant.format == "tetgen" || (variant.format.starts_with("vtk") && !TETREFINE_HAS_VTK))
      continue;
    SCOPED_TRACE(variant.name);
    const MeshData back = through(variant.name + variant.extensions[0], mesh, variant.options);
    ASSERT_EQ(back.others.size(), mesh.others.size());
    for (std::size_t block = 0; block < mesh.others.size(); ++block) {
      const Elements &given = mesh.others[block].elements, &found = back.others[block].elements;
      const Tag &tag = mesh.tags[given.tags[0]], &found_tag = back.tags.at(found.tags.at(0));
      EXPECT_EQ(back.others[block].shape, mesh.others[block].shape);
      EXPECT_EQ(found_tag.region(), tag.region());
      // There the quadrangle is the face of a prism, which has no number.
      if (variant.format == "abaqus" && block == 0) continue;
      EXPECT_EQ(found.nodes, given.nodes);
      if (variant.format != "medit") {
        EXPECT_EQ(found.numbers, given.numbers);
        EXPECT_EQ(found_tag.groups, tag.groups);
      }
      if (variant.format == "abaqus") continue;
      ASSERT_EQ(found.fields.size(), given.fields.size());
      for (std::size_t i = 0; i < found.fields.size(); ++i)
        EXPECT_EQ(found.fields[i].values, given.fields[i].values);
      EXPECT_EQ(found_tag.entity, variant.format == "medit" ? 0 : tag.entity);
    }
  }
}

TEST_F(OtherCellFiles, AStreamGivesTheSameBytes) {
  if (!TETREFINE_HAS_VTK) GTEST_SKIP() << "built without VTK";
  const MeshData mesh = hybrid_mesh();
  const auto from = [](const auto& all, std::size_t width) {
    return [&all, width](std::size_t first, auto values) {
      std::copy_n(&all[first * width], values.size(), values.begin());
    };
  };
  MeshStream stream{
      mesh, {mesh.vertices.size(), from(mesh.vertices, 1)}, {2, from(mesh.cells.nodes, 4)}};
  stream.rest.vertices.clear();
  stream.rest.cells.nodes.clear();
  write_mesh(folder_ / "a.vtu", mesh);
  write_mesh(folder_ / "b.vtu", stream);
  EXPECT_EQ(contents(folder_ / "a.vtu"), contents(folder_ / "b.vtu"));
}

TEST_F(OtherCellFiles, WhatAFormatCannotHoldIsNamed) {
  const auto failure = [&](const char* name, const MeshData& mesh) {
    return failure_of([&] { return stage_mesh(folder_ / name, mesh); });
  };
  MeshData mesh = hybrid_mesh();
  EXPECT_THAT(failure("a.node", mesh),
              AllOf(HasSubstr("1 prism"), HasSubstr("the option tets_only")));
  mesh.others = {{CellShape::pyramid, 14, "", {std::vector<Index>(14)}}};
  EXPECT_THAT(failure("a.inp", mesh),
              AllOf(HasSubstr("1 pyramid of 14 nodes"), HasSubstr("the option linear")));
  if (TETREFINE_HAS_VTK) {
    for (const char* name : {"a.vtu", "a.vtk"})
      EXPECT_EQ(through(name, mesh).others.at(0).nodes_per_cell, 13U);
    EXPECT_THAT(warnings_, Contains(HasSubstr("those on the faces are left out")));
  }
  mesh.others[0].elements.nodes[3] = 99;
  EXPECT_THAT(failure("a.msh", mesh), HasSubstr("does not exist"));
  mesh.others[0].nodes_per_cell = 0;
  EXPECT_THAT(failure("a.msh", mesh), HasSubstr("a pyramid cannot have 0 nodes"));
}

/// A tetrahedron on a cohesive cell on a prism, beside a brick with a shell.
const std::string hybrid_deck = R"(*Node
1, 0, 0, 0
2, 1, 0, 0
3, 0, 1, 0
4, 0, 0, 1
5, 1, 0, 1
6, 0, 1, 1
7, 0, 0, 1
8, 1, 0, 1
9, 0, 1, 1
10, 0, 0, 2
11, 0, -1, 0
12, 1, -1, 0
13, 0, -1, 1
14, 1, -1, 1
15, 0, -2, 0
16, 1, -2, 0
*Element, type=C3D4, elset=Solid
10, 7, 8, 9, 10
*Element, type=COH3D6, elset=Glue
20, 4, 5, 6, 7, 8, 9
*Element, type=C3D6, elset=Solid
30, 1, 2, 3, 4, 5, 6
*Element, type=C3D8R, elset=Solid
40, 11, 12, 2, 1, 13, 14, 5, 4
*Element, type=S4R, elset=Skin
50, 15, 16, 12, 11
*Nset, nset=Floor
1, 2, 3, 11, 12, 15
*Nset, nset=Layer
1, 2, 3, 4, 5, 6
*Surface, name=Left
30, S3
*Surface, name=Right
40, S5
*Surface, name=Above
10, S1
*Surface, name=Below
20, S2
*Surface, name=Under
50, SNEG
*Surface, name=Rim
50, E4
*Surface, name=Free
30
)";

TEST_F(OtherCellFiles, ADeckKeepsItsTypesAndSets) {
  const MeshData mesh = read(save("in.inp", hybrid_deck));
  std::vector<std::string> types;
  for (const OtherCells& cells : mesh.others) types.push_back(cells.type);
  EXPECT_THAT(types, ElementsAre("", "S4R", "", "COH3D6", "C3D8R"));
  EXPECT_EQ(mesh.point_fields.at(0).name, "nset:Layer");
  for (const char* name : {"a.inp", "a.msh", TETREFINE_HAS_VTK ? "a.vtu" : "b.inp"}) {
    SCOPED_TRACE(name);
    const MeshData back = through(name, mesh);
    EXPECT_EQ(back.others.at(3).type, "COH3D6");
    write_mesh(folder_ / "out.inp", back);
    const std::string text = contents(folder_ / "out.inp");
    for (const char* part :
         {"TYPE=COH3D6\n20, 4, 5, 6, 7, 8, 9\n", "TYPE=C3D6\n30, 1, 2, 3, 4, 5, 6\n",
          "TYPE=C3D8R\n40,", "TYPE=S4R\n50, 15, 16, 12, 11\n", "ELSET=Solid\n10, 30, 40\n",
          "ELSET=Skin\n50\n", "NSET=Floor\n1, 2, 3, 11, 12, 15\n", "NSET=Layer\n1, 2, 3, 4, 5, 6\n",
          "NAME=Left\n30, S3\n", "NAME=Right\n40, S5\n", "NAME=Above\n10, S1\n",
          "NAME=Below\n20, S2\n", "NAME=Under\n50, SNEG\n", "NAME=Rim\n50, E4\n",
          "NAME=Free\n30, S1\n30, S4\n30, S5\n"}) {
      EXPECT_THAT(text, HasSubstr(part));
    }
    EXPECT_THAT(text, Not(HasSubstr("TYPE=S4\n")));
  }
  EXPECT_THAT(warnings_, IsEmpty());
  // Medit has one section for both types of prism.
  EXPECT_EQ(through("a.mesh", mesh).others.at(1).size(), 2U);
}

TEST_F(OtherCellFiles, MostTetrahedraGiveTheOrder) {
  MeshData mesh = sample_mesh(2);
  mesh.others = {{CellShape::line, 2, "B31", {.nodes = {0, 4}}},
                 {CellShape::tetrahedron,
                  4,
                  "",
                  {.nodes = {0, 2, 1, 4}, .fields = {{"w", 1, Field::Reals{3}}}}}};
  for (const Variant& variant : written_variants()) {
    if (variant.format == "tetgen" || (variant.format.starts_with("vtk") && !TETREFINE_HAS_VTK))
      continue;
    SCOPED_TRACE(variant.name);
    const MeshData back = through(variant.name + variant.extensions[0], mesh, variant.options);
    EXPECT_EQ(back.cells.nodes, mesh.cells.nodes);
    EXPECT_THAT(back.others.at(0).elements.nodes, ElementsAre(0, 4));
    EXPECT_THAT(back.others.at(1).elements.nodes, ElementsAre(0, 2, 1, 4));
  }
  std::string text = contents(folder_ / "abaqus.inp");
  text.insert(text.find("*ELEMENT"), "*ELEMENT, TYPE=T3D2, ELSET=First\n90, 1, 2\n");
  const MeshData late = read(save("late.inp", text));
  EXPECT_EQ(late.cells.nodes, mesh.cells.nodes);
  write_mesh(folder_ / "out.inp", late);
  EXPECT_THAT(contents(folder_ / "out.inp"), HasSubstr("ELSET=First\n90\n"));
  EXPECT_THAT(read_failure(folder_ / "late.inp", {.tets_only = true}),
              HasSubstr("the option linear"));
}

TEST_F(OtherCellFiles, TheyTakeTheirRegionsFromAField) {
  write_mesh(folder_ / "a.msh", hybrid_mesh());
  const MeshData mesh = read(folder_ / "a.msh", {.region_field = "parent"});
  EXPECT_EQ(mesh.tags.at(mesh.others.at(1).elements.tags.at(0)).region(), 19);
}

}  // namespace
}  // namespace tetrefine::io
