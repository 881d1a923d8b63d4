#include <algorithm>
#include <tuple>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

const std::string one_medit_cell =
    "MeshVersionFormatted 2\nDimension 3\n"
    "Vertices\n4\n0 0 0 0\n1 0 0 0\n0 1 0 0\n0 0 1 0\n"
    "Tetrahedra\n1\n1 2 3 4 7\nEnd\n";

std::string with_sections(const std::string& sections) {
  return replaced(one_medit_cell, "End", sections + "\nEnd");
}

std::string solution_text(const std::string& sections) {
  return "MeshVersionFormatted 2\nDimension 3\n" + sections + "\nEnd\n";
}

/// `one_medit_cell` in binary, with a section of the unknown keyword 200.
std::string one_binary_cell(int version, bool is_swapped) {
  const auto raw = [&](auto value) {
    std::string bytes(reinterpret_cast<const char*>(&value), sizeof value);
    if (is_swapped) std::ranges::reverse(bytes);
    return bytes;
  };
  const auto integer = [&](int i) { return version == 4 ? raw(std::int64_t{i}) : raw(i); };
  const auto real = [&](float x) { return version == 1 ? raw(x) : raw(double{x}); };
  std::string file = raw(1) + raw(version);
  const auto add = [&](int code, const std::string& body) {
    const std::size_t next = file.size() + (version >= 3 ? 12 : 8) + body.size();
    file += raw(code) + (version >= 3 ? raw(next) : raw(static_cast<int>(next))) + body;
  };
  std::string vertices = integer(4);
  for (int i = 0; i < 4; ++i) vertices += real(i == 1) + real(i == 2) + real(i == 3) + integer(0);
  add(3, raw(3));
  add(4, vertices);
  add(200, "anything");
  add(8, integer(1) + integer(1) + integer(2) + integer(3) + integer(4) + integer(7));
  return file + raw(54);
}

class Medit : public FileTest {
 protected:
  MeshData round_trip(const std::string& name, const MeshData& mesh) {
    write_mesh(folder_ / name, mesh, {.on_warning = gather()});
    return read(folder_ / name);
  }
};

TEST_F(Medit, EveryBinaryEncodingGivesTheSameMesh) {
  MeshData expected = read(save("a.mesh", one_medit_cell));
  EXPECT_EQ(tag_of(expected, 3, 0), (Tag{{7}}));
  for (const int version : {1, 2, 3, 4}) {
    expected.coordinate_epsilon = version == 1 ? 0x1p-23 : 0x1p-52;
    for (const bool is_swapped : {false, true}) {
      warnings_.clear();
      EXPECT_TRUE(read(save("a.MeshB", one_binary_cell(version, is_swapped))) == expected);
      EXPECT_THAT(warnings_, ElementsAre(HasSubstr("left out keyword 200")));
    }
  }
}

TEST_F(Medit, ACutBinaryFileIsRefused) {
  const std::string bytes = one_binary_cell(3, false);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_THAT(read_failure(save("a.meshb", bytes.substr(0, size))), HasSubstr("a.meshb")) << size;
  }
}

TEST_F(Medit, SectionsComeInAnyOrderAndUnknownOnesAreNamedOnce) {
  const std::string sections =
      "# Tetrahedra\nRidges 1 1\nIdentifier\n\"no Edges here\"\nEdges 1 1 2 5\n"
      "Normals 1 nan 0 1\nVertices";
  const MeshData mesh = read(save("a.mesh", replaced(one_medit_cell, "Vertices", sections)));
  EXPECT_THAT(mesh.lines.nodes, ElementsAre(0, 1));
  EXPECT_THAT(mesh.lines.fields, ElementsAre(Field{"medit:ridge", 1, Field::Integers{1}}));
  EXPECT_THAT(warnings_, ElementsAre(testing::EndsWith("left out Identifier and Normals")));
}

TEST_F(Medit, FaultsAreNamedWithTheirLine) {
  const std::tuple<const char*, const char*, const char*> faults[] = {
      {"MeshVersionFormatted", "solid", "line 1: this is no Medit file"},
      {"Formatted 2", "Formatted 5", "line 1: version 5"},
      {"Dimension 3", "Dimension 2", "line 2: the dimension is 2"},
      {"4\n", "99999999999\n", "line 4: the file is cut short or damaged"},
      {"4\n", "3\n", "line 8: expected a keyword, found \"0\""},
      {"1 0 0 0", "1,5 0 0 0", "line 6: expected a number, found \"1,5\""},
      {"1 2 3 4", "0 1 2 3", "line 11: node 0 does not exist"},
      {"End", "Ridges 1 1\n", "line 12: line 1 does not exist"},
  };
  for (const auto& [from, to, message] : faults) {
    EXPECT_THAT(read_failure(save("a.mesh", replaced(one_medit_cell, from, to))),
                HasSubstr(message));
  }
}

TEST_F(Medit, OtherShapesAreKeptOrDropped) {
  const fs::path path = save("a.mesh", with_sections("Prisms 1 1 2 3 4 1 2 0"));
  EXPECT_EQ(read(path).others.at(0).size(), 1u);
  EXPECT_EQ(read(path, {.tets_only = true}).element_count(3), 1u);
}

TEST_F(Medit, MarksReferencesAndSolutionsSurvive) {
  save("in.SOL", solution_text("SolAtVertices 4 1 1 0.1 2 3 4\n"
                               "SolAtTetrahedra 1 2 3 2 11 12 22 13 23 33 7 8 9"));
  const std::string text = with_sections(
      "Edges 2 1 2 5 2 3 6\nTriangles 1 1 3 2 -4\nRidges 1 2\nRequiredTriangles 1 1\n"
      "Corners 1 2\nRequiredVertices 1 3");
  const MeshData mesh = read(save("in.mesh", replaced(text, "0\n1 0 0 0", "8\n0.3 0 0 9")));
  EXPECT_THAT(mesh.points.nodes, ElementsAre(1, 2));
  EXPECT_EQ(tag_of(mesh, 0, 0), (Tag{{9}}));
  EXPECT_THAT(mesh.point_fields, ElementsAre(Field{"medit:ref", 1, Field::Integers{8, 9, 0, 0}},
                                             Field{"sol", 1, Field::Reals{0.1, 2, 3, 4}}));
  EXPECT_THAT(mesh.cells.fields,
              ElementsAre(Field{"cell_sol_1", 6, Field::Reals{11, 22, 33, 12, 23, 13}},
                          Field{"cell_sol_2", 3, Field::Reals{7, 8, 9}}));
  for (const char* name : {"a.mesh", "b.meshb"}) {
    EXPECT_TRUE(without_numbers(round_trip(name, mesh)) == without_numbers(mesh)) << name;
  }
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("give it -sol " + (folder_ / "b.solb").string())));
  EXPECT_EQ(mesh.point_fields.at(0).kind, FieldKind::boundary_label);
  EXPECT_TRUE(mesh.provenance.numbers_are_positions);
}

TEST_F(Medit, SecondOrderSurvives) {
  MeshData mesh{.cells = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}}, .lines = {{0, 1, 4}}, .order = 2};
  for (double x = 0; x < 10; ++x) mesh.vertices.push_back({x / 7, 0, 0});
  for (const char* name : {"a.mesh", "b.meshb"}) {
    EXPECT_TRUE(without_numbers(round_trip(name, mesh)) == mesh) << name;
  }
}

TEST_F(Medit, WhatIsLostIsNamed) {
  MeshData mesh = read(save("in.mesh", one_medit_cell));
  mesh.tags = {{{7, 8}, 1}};
  mesh.groups = {{3, 7, "rock"}};
  mesh.cells.fields = {{"pair", 2, Field::Reals{1, 2}}};
  EXPECT_EQ(round_trip("a.mesh", mesh).cells.fields.size(), 2u);
  EXPECT_THAT(warnings_,
              ElementsAre(AllOf(HasSubstr("rock"), HasSubstr("8 under 7"), HasSubstr("entities")),
                          HasSubstr("\"pair\" is cell_sol_1 to cell_sol_2")));
}

TEST_F(Medit, AStaleSolutionIsNotTakenForTheMeshs) {
  const MeshData mesh = read(save("in.mesh", one_medit_cell));
  const std::string stale = solution_text("SolAtVertices 4 1 1 1 2 3 4");
  save("a.SOL", stale);
  for (const bool has_mesh_file : {false, true}) {
    EXPECT_THAT(failure_of([&] { return round_trip("a.mesh", mesh); }),
                AllOf(HasSubstr("a.SOL was neither named nor read"), HasSubstr("move it away")));
    EXPECT_EQ(contents(folder_ / "a.SOL"), stale);
    EXPECT_EQ(fs::exists(folder_ / "a.mesh"), has_mesh_file);
    save("a.mesh", one_medit_cell);
  }

  save("b.sol", stale);
  EXPECT_THAT(round_trip("b.meshb", mesh).point_fields, IsEmpty());
  EXPECT_EQ(contents(folder_ / "b.sol"), stale);

  EXPECT_THAT(round_trip("c.mesh", mesh).point_fields, IsEmpty());
  EXPECT_FALSE(fs::exists(folder_ / "c.sol"));
}

TEST_F(Medit, ASolutionOfAnotherSizeIsLeftOut) {
  save("a.sol", solution_text("SolAtVertices 2 1 1 1 2"));
  const MeshData mesh = read(save("a.mesh", one_medit_cell));
  EXPECT_THAT(mesh.point_fields, IsEmpty());
  EXPECT_THAT(failure_of([&] { write_mesh(folder_ / "a.mesh", mesh); }),
              HasSubstr("lacks SolAtVertices"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("2 rows for 4 nodes")));
}

TEST_F(Medit, OnlyOurOwnSolutionIsReplacedAndOnlyWithItsMesh) {
  const MeshData bare = read(save("in.mesh", one_medit_cell));
  MeshData mesh = bare;
  mesh.point_fields = {{"sol", 3, Field::Reals(12, 0.5)}};
  for (const std::string suffix : {"", "b"}) {
    const std::string name = "a.mesh" + suffix;
    const fs::path solution = save("a.sol" + suffix, "result");
    EXPECT_THAT(failure_of([&] { return round_trip(name, mesh); }), HasSubstr("be overwritten"));
    EXPECT_EQ(contents(solution), "result");

    save(name, "an earlier mesh");
    EXPECT_THAT(failure_of([&] { return round_trip(name, mesh); }), HasSubstr("be overwritten"));
    save("a.sol" + suffix, "an earlier solution\n# tetrefine solution\n");
    MeshData back = round_trip(name, mesh);
    EXPECT_EQ(back.point_fields, mesh.point_fields);
    back.point_fields.clear();
    EXPECT_THAT(round_trip(name, back).point_fields, IsEmpty());
    EXPECT_THAT(round_trip(name, bare).point_fields, IsEmpty());  // the blank file is in no way
  }
}

TEST_F(Medit, InsertedVerticesAreRequiredOfMmg) {
  MeshData mesh = read(save("in.mesh", with_sections("RequiredVertices 1 3")));
  mesh.inserted_vertices = {0, 2};
  EXPECT_TRUE(round_trip("a.meshb", mesh) == mesh);
  EXPECT_TRUE(round_trip("a.mesh", mesh) == mesh);
  EXPECT_THAT(contents(folder_ / "a.mesh"), HasSubstr("RequiredVertices\n2\n3\n1\n"));
}

TEST_F(Medit, AnOrderOfTheFilesOwnIsRefused) {
  const fs::path path = save("a.mesh", with_sections("EdgesP2Ordering 3 2 1 0"));
  EXPECT_THAT(read_failure(path), HasSubstr("EdgesP2Ordering cannot be read"));
  EXPECT_THAT(read_failure(path, {.linear = true}), HasSubstr("EdgesP2Ordering cannot be read"));
}

TEST_F(Medit, ASectionThatChangesTheMeshIsNotPassedOver) {
  const fs::path path = save("a.mesh", with_sections("BezierBasis 1"));
  EXPECT_THAT(read_failure(path), AllOf(HasSubstr("BezierBasis"), HasSubstr("the option linear")));
  EXPECT_THAT(read(path, {.linear = true}).provenance.left_out, ElementsAre("BezierBasis"));
  EXPECT_THAT(read_failure(save("a.mesh", with_sections("Polyhedra 0"))),
              HasSubstr("the option tets_only"));
  EXPECT_THAT(read_failure(save("a.meshb", replaced(one_binary_cell(2, false), "\xC8", "\x9B"))),
              HasSubstr("FloatingPointPrecision"));
}

}  // namespace
}  // namespace tetrefine::io
