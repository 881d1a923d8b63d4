#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

struct Encoding {
  bool is_binary = false;
  bool is_swapped = false;
  int size_bytes = 8;
  const char* line_end = "\n";
};

/// Spells the same records in any encoding.
class MshFile {
 public:
  MshFile(const std::string& version, Encoding encoding) : encoding_(encoding) {
    line("$MeshFormat");
    line(version + (encoding.is_binary ? " 1 " : " 0 ") + std::to_string(encoding.size_bytes));
    if (encoding.is_binary) ints({1});
    close("MeshFormat");
  }

  MshFile& line(const std::string& text) {
    bytes_ += text + encoding_.line_end;
    return *this;
  }
  MshFile& close(const std::string& section) { return line("").line("$End" + section); }
  MshFile& ints(std::initializer_list<std::int32_t> values) { return put<std::int32_t>(values); }
  MshFile& reals(std::initializer_list<double> values) { return put<double>(values); }
  MshFile& sizes(std::initializer_list<int> values) {
    return encoding_.size_bytes == 4 ? put<std::int32_t>(values) : put<std::int64_t>(values);
  }
  MshFile& end() { return encoding_.is_binary ? *this : line(""); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  template <typename Stored, typename Value>
  MshFile& put(std::initializer_list<Value> values) {
    for (const Stored value : values) {
      std::string raw(reinterpret_cast<const char*>(&value), sizeof value);
      if (encoding_.is_swapped) std::ranges::reverse(raw);
      bytes_ += encoding_.is_binary ? raw : std::to_string(value) + ' ';
    }
    return *this;
  }

  Encoding encoding_;
  std::string bytes_;
};

// Both versions hold one cell on the nodes 7, 100, 3 and 42 in two groups, a face in two groups,
// a point on node 100, a point field, and a field on the cell alone.

std::string with_names_and_data(MshFile file) {
  file.line("$PhysicalNames")
      .line("2")
      .line(
          "3 1 \"r\xC3\xB6"
          "ck \"A\"\"")
      .line("2 5 \"top\"");
  file.close("PhysicalNames").line("$NodeData").line("1\n\"head (m)\"\n1\n0.0\n3\n0\n1\n4");
  for (const int node : {3, 7, 42, 100}) file.ints({node}).reals({node + 0.5}).end();
  file.close("NodeData").line("$ElementData").line("1\n\"flow\"\n1\n0.0\n3\n0\n3\n1");
  return file.ints({30}).reals({1, 2, 3}).end().close("ElementData").bytes();
}

std::string version_2(Encoding encoding) {
  MshFile file("2.2", encoding);
  file.line("$Nodes").line("4");
  file.ints({7}).reals({0, 0, 0}).end().ints({100}).reals({1, 0, 0}).end();
  file.ints({3}).reals({0, 1, 0}).end().ints({42}).reals({0, 0, 1}).end();
  file.close("Nodes").line("$Elements").line("5");
  const auto begin = [&](int number, int type) -> MshFile& {
    return encoding.is_binary ? file.ints({type, 1, 2, number}) : file.ints({number, type, 2});
  };
  begin(10, 15).ints({9, 1, 100}).end();
  begin(20, 2).ints({6, 2, 7, 100, 3}).end();
  begin(21, 2).ints({5, 2, 100, 3, 7}).end();
  begin(30, 4).ints({2, 3, 7, 100, 3, 42}).end();
  begin(31, 4).ints({1, 3, 7, 100, 3, 42}).end();
  return with_names_and_data(file.close("Elements"));
}

std::string version_4(Encoding encoding) {
  MshFile file("4.1", encoding);
  file.line("$Entities").sizes({1, 0, 1, 1}).end();
  file.ints({1}).reals({1, 0, 0}).sizes({1}).ints({9}).end();
  file.ints({2}).reals({0, 0, 0, 1, 1, 0}).sizes({2}).ints({6, 5}).sizes({0}).end();
  file.ints({3}).reals({0, 0, 0, 1, 1, 1}).sizes({2}).ints({2, 1}).sizes({1}).ints({2}).end();
  file.close("Entities").line("$Nodes").sizes({2, 4, 3, 100}).end();
  file.ints({2, 2, 1}).sizes({1}).end().sizes({7}).end().reals({0, 0, 0, 0.5, 0.5}).end();
  file.ints({3, 3, 0}).sizes({3}).end().sizes({100, 3, 42}).end();
  file.reals({1, 0, 0}).end().reals({0, 1, 0}).end().reals({0, 0, 1}).end();
  file.close("Nodes").line("$Elements").sizes({3, 3, 10, 30}).end();
  file.ints({0, 1, 15}).sizes({1}).end().sizes({10, 100}).end();
  file.ints({2, 2, 2}).sizes({1}).end().sizes({20, 7, 100, 3}).end();
  file.ints({3, 3, 4}).sizes({1}).end().sizes({30, 7, 100, 3, 42}).end();
  return with_names_and_data(file.close("Elements"));
}

std::vector<std::string> all_encodings() {
  const Encoding crlf{.line_end = "\r\n"};
  const Encoding swapped{.is_binary = true, .is_swapped = true};
  return {version_2({}),
          version_2(crlf),
          version_2({.is_binary = true}),
          version_2(swapped),
          version_4({}),
          version_4(crlf),
          version_4({.is_binary = true}),
          version_4(swapped),
          version_4({.is_binary = true, .is_swapped = true, .size_bytes = 4})};
}

/// Version 2.2 with the nodes 1 to 12, one to a line from line 6, and elements from line 21.
std::string with_elements(const std::vector<std::string>& elements) {
  std::string text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n12\n";
  for (int i = 1; i <= 12; ++i) text += std::to_string(i) + ' ' + std::to_string(i) + " 0 0\n";
  text += "$EndNodes\n$Elements\n" + std::to_string(elements.size()) + '\n';
  for (const std::string& element : elements) text += element + '\n';
  return text + "$EndElements\n";
}

const std::string one_cell = with_elements({"1 4 0 1 2 3 4"});

using Gmsh = FileTest;

TEST_F(Gmsh, EveryEncodingGivesTheSameMesh) {
  const MeshData expected{.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                          .vertex_numbers = {7, 100, 3, 42},
                          .point_fields = {{"head (m)", 1, Field::Reals{7.5, 100.5, 3.5, 42.5}}},
                          .cells = {{0, 1, 2, 3}, {0}, {30}, {{"flow", 3, Field::Reals{1, 2, 3}}}},
                          .triangles = {{0, 1, 2}, {1}, {20}},
                          .points = {{1}, {2}, {10}},
                          .tags = {{{1, 2}, 3}, {{5, 6}, 2}, {{9}, 1}},
                          .groups = {{3, 1, "röck \"A\""}, {2, 5, "top"}}};
  for (const std::string& bytes : all_encodings()) {
    EXPECT_TRUE(read(save("a.MSH", bytes)) == expected) << bytes.substr(0, 20);
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Gmsh, AFileCutWithinASectionIsRefused) {
  for (const std::string& bytes : all_encodings()) {
    for (std::size_t size = 0; size < bytes.find("$EndElements") + 12; ++size) {
      ASSERT_THAT(read_failure(save("a.msh", bytes.substr(0, size))), HasSubstr("a.msh")) << size;
    }
  }
}

TEST_F(Gmsh, FaultsAreNamedWithTheirLine) {
  const std::tuple<const char*, const char*, const char*> faults[] = {
      {"2.2 0", "4.0 0", "line 2: version \"4.0\""},
      {"12\n", "99999999999\n", "line 5: the file is cut short or damaged"},
      {"12\n", "-1\n", "line 5: the count of nodes is negative"},
      {"12\n", "11\n", "line 17: expected $EndNodes, found \"12\""},
      {"3 3 0 0", "3 3 0", "line 8: expected a number, but the line ends"},
      {"3 3 0 0", "3 3,5 0 0", "line 8: expected a number, found \"3,5\""},
      {"3 3 0 0", "3 nan 0 0", "node 3 is at (nan, 0, 0)"},
      {"3 3 0 0", "2 3 0 0", "two nodes have the number 2"},
      {"1 2 3 4", "1 2 3 13", "line 21: element 1 uses node 13"},
      {"1 2 3 4", "1 2 3 4 5", "line 21: expected the end of the line"},
      {"1 4 0 1", "1 777 0 1", "line 21: elements of Gmsh type 777"},
      {"1 4 0 1", "1 2 0", "no tetrahedra, only 1 triangle"},
      {"$MeshFormat", "solid", "line 1: expected a Gmsh section"},
      {"$MeshFormat", "*NODE, NSET=Nall", "line 1: this is no Gmsh mesh but Abaqus text"},
      {"$MeshFormat", "(0 \"grid\")", "line 1: this is no Gmsh mesh but one of Fluent"},
  };
  for (const auto& [from, to, message] : faults) {
    EXPECT_THAT(read_failure(save("a.msh", replaced(one_cell, from, to))), HasSubstr(message));
  }
}

TEST_F(Gmsh, VersionOneIsRead) {
  const std::string text =
      "$NOD\n4\n7 0 0 0\n100 1 0 0\n3 0 1 0\n42 0 0 1\n$ENDNOD\n"
      "$ELM\n3\n1 15 9 1 1 100\n2 4 1 3 4 7 100 3 42\n3 4 2 3 4 7 100 3 42\n$ENDELM\n";
  const MeshData mesh = read(save("a.msh", text));
  EXPECT_THAT(mesh.cells.nodes, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(tag_of(mesh, 3, 0), (Tag{{1, 2}, 3}));
  EXPECT_EQ(tag_of(mesh, 0, 0), (Tag{{9}, 1}));
  EXPECT_EQ(gmsh_version_of(folder_ / "a.msh"), GmshVersion::v2_2);
  EXPECT_THAT(read_failure(save("a.msh", replaced(text, "1 3 4 7", "1 3 5 7"))),
              HasSubstr("line 11: element 2 has 5 nodes, but its type has 4"));
}

TEST_F(Gmsh, TheVersionIsFoundPastComments) {
  EXPECT_EQ(gmsh_version_of(save("a.MSH", "$Comments\n$EndComments\n" + one_cell)),
            GmshVersion::v2_2);
  EXPECT_EQ(gmsh_version_of(save("b.msh", version_4({.is_binary = true}))), GmshVersion::v4_1);
  EXPECT_EQ(gmsh_version_of(save("c.msh", "solid")), std::nullopt);
  EXPECT_EQ(gmsh_version_of(folder_ / "absent.msh"), std::nullopt);
}

TEST_F(Gmsh, ALongSectionKeepsItsOrderAndNamesItsFirstFault) {
  std::string nodes;
  for (int i = 13; i <= 20000; ++i) nodes += std::to_string(i) + " 0 " + std::to_string(i) + " 0\n";
  const std::string text =
      replaced(replaced(one_cell, "12\n", "20000\n"), "$EndNodes", " \r\n" + nodes + "$EndNodes");
  const MeshData mesh = read(save("a.msh", text));
  ASSERT_EQ(mesh.vertices.size(), 20000u);
  for (Index i = 12; i < 20000; ++i) ASSERT_EQ(mesh.vertices[i].y, i + 1);

  const std::string faulty = replaced(replaced(text, "8000 0 ", "8000 x "), "8200 0 ", "8200 y ");
  EXPECT_THAT(read_failure(save("a.msh", faulty)), HasSubstr("line 8006: expected a number"));
}

TEST_F(Gmsh, HugeNodeNumbersCostNothing) {
  const std::string text = with_elements({"1 4 0 1 2 3 9000000000000"});
  const MeshData mesh = read(save("a.msh", replaced(text, "5 5 0 0", "9000000000000 5 0 0")));
  EXPECT_THAT(mesh.cells.nodes, ElementsAre(0, 1, 2, 4));
  EXPECT_THAT(mesh.cells.tags, IsEmpty());
}

TEST_F(Gmsh, SkippedSectionsAreNamedOnce) {
  const std::string ghosts = "$GhostElements\n0\n$EndGhostElements\n";
  const MeshData mesh =
      read(save("a.msh", "$Comments\nhello\n$EndComments\n" + one_cell + ghosts + ghosts));
  EXPECT_THAT(failure_of([&] { write_mesh(folder_ / "a.msh", mesh); }),
              HasSubstr("lacks comments and $GhostElements"));
  EXPECT_THAT(warnings_, ElementsAre(testing::EndsWith("a.msh: left out $GhostElements")));
}

TEST_F(Gmsh, StepsBecomeFieldsAndGapsAreReported) {
  const auto step = [](const std::string& number) {
    return "$NodeData\n1\n\"u\"\n0\n3\n" + number + "\n1\n1\n2 " + number + "\n$EndNodeData\n";
  };
  const MeshData mesh = read(save("a.msh", one_cell + step("0") + step("5")));
  ASSERT_EQ(mesh.point_fields.size(), 2u);
  EXPECT_EQ(mesh.point_fields[1].name, "u (step 5)");
  const auto& values = std::get<Field::Reals>(mesh.point_fields[1].values);
  EXPECT_TRUE(std::isnan(values[0]));
  EXPECT_EQ(values[1], 5);
  EXPECT_THAT(warnings_, testing::Contains(HasSubstr("has no value for 11 nodes")));
}

TEST_F(Gmsh, PartitionsAreJoinedWithoutTheirSeams) {
  std::string text = replaced(version_4({}), "$Nodes",
                              "$PartitionedEntities\n2\n0\n0 0 1 1\n"
                              "12 3 3 2 1 2 0 0 0 1 1 1 1 1 0\n"
                              "13 3 3 1 1 0 0 0 1 1 1 1 1 0\n$EndPartitionedEntities\n$Nodes");
  text = replaced(replaced(text, "2 2 2 1 \n", "2 12 2 1\n"), "3 3 4 1 \n", "3 13 4 1\n");
  const MeshData mesh = read(save("a.msh", text));
  EXPECT_EQ(tag_of(mesh, 3, 0), (Tag{{1}, 3}));
  EXPECT_EQ(mesh.element_count(2), 0u);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("2 partitions")));
  EXPECT_THAT(mesh.provenance.left_out, ElementsAre("the partitions"));
  EXPECT_THAT(read(save("a.msh", with_elements({"1 4 4 1 1 1 2 1 2 3 4"}))).provenance.left_out,
              ElementsAre("the partitions"));
}

TEST_F(Gmsh, SecondOrderIsKeptOrFlattened) {
  const fs::path path =
      save("a.msh", with_elements({"1 15 0 12", "2 11 0 1 2 3 12 4 5 6 7 8 9", "3 8 0 1 2 4"}));
  const MeshData curved = read(path);
  EXPECT_EQ(curved.order, 2);
  EXPECT_THAT(curved.cells.nodes, ElementsAre(0, 1, 2, 11, 3, 4, 5, 6, 8, 7));

  const MeshData straight = read(path, {.linear = true});
  EXPECT_EQ(straight.order, 1);
  EXPECT_THAT(straight.vertex_numbers, ElementsAre(1, 2, 3, 10, 11, 12));
  EXPECT_THAT(straight.cells.nodes, ElementsAre(0, 1, 2, 5));
  EXPECT_THAT(straight.points.nodes, ElementsAre(5));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("dropped 6 nodes")));
}

TEST_F(Gmsh, HigherOrdersNeedFlattening) {
  const fs::path path = save("a.msh", with_elements({"1 4 0 1 2 3 4", "2 26 0 1 2 5 6"}));
  EXPECT_THAT(read_failure(path), AllOf(HasSubstr("element 2"), HasSubstr("the option linear")));
  EXPECT_THAT(read(path, {.linear = true}).lines.nodes, ElementsAre(0, 1));
}

TEST_F(Gmsh, OtherShapesAreKeptOrDropped) {
  const fs::path path =
      save("a.msh", with_elements({"1 6 0 2 3 4 5 6 7", "2 5 0 5 6 7 8 9 10 11 12", "3 3 0 2 3 6 5",
                                   "4 2 0 5 6 7", "5 2 0 4 3 2", "6 1 0 2 5", "7 4 0 1 2 3 4"}));
  EXPECT_EQ(read(path).others.size(), 3u);
  const MeshData mesh = read(path, {.tets_only = true});
  EXPECT_THAT(mesh.cells.numbers, ElementsAre(7));
  EXPECT_THAT(mesh.triangles.numbers, ElementsAre(5));
  EXPECT_THAT(mesh.lines.nodes, IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(AllOf(HasSubstr("1 prism"), HasSubstr("1 triangle"))));
}

TEST_F(Gmsh, DataForWhatTheFileLacksIsLeftOut) {
  const auto data = [](const std::string& title) {
    return '$' + title + "\n1\n\"u\"\n0\n3\n0\n1\n2\n77 5\n1 6\n$End" + title + '\n';
  };
  const MeshData mesh = read(save("a.msh", one_cell + data("NodeData") + data("ElementData")));
  EXPECT_EQ(std::get<Field::Reals>(mesh.point_fields.at(0).values)[0], 6);
  EXPECT_THAT(mesh.cells.fields, ElementsAre(Field{"u", 1, Field::Reals{6}}));
  EXPECT_THAT(mesh.provenance.left_out, ElementsAre(HasSubstr("1 node"), HasSubstr("1 element")));
}

TEST_F(Gmsh, ANegativeGroupTurnsItsElementsOver) {
  const MeshData curved = read(save(
      "a.msh",
      with_elements({"1 11 1 -1 1 2 3 4 5 6 7 8 9 10", "2 9 1 -7 1 2 3 5 6 7", "3 8 1 -8 1 2 5"})));
  EXPECT_THAT(curved.triangles.nodes, ElementsAre(0, 2, 1, 6, 5, 4));
  EXPECT_THAT(curved.lines.nodes, ElementsAre(1, 0, 4));
  EXPECT_EQ(tag_of(curved, 2, 0), (Tag{{7}}));

  const MeshData mesh = read(save("a.msh", replaced(version_4({}), "6 5 ", "-6 -5 ")));
  EXPECT_THAT(mesh.triangles.nodes, ElementsAre(0, 2, 1));
  EXPECT_THAT(tag_of(mesh, 2, 0).groups, ElementsAre(5, 6));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Gmsh, OfGroupsThatFaceBothWaysTheFirstGivesTheDirection) {
  for (const std::string& text :
       {replaced(version_4({}), "6 5 ", "6 -5 "), replaced(version_2({}), "100 3 7", "3 100 7")}) {
    const MeshData mesh = read(save("a.msh", text));
    EXPECT_THAT(mesh.triangles.nodes, ElementsAre(0, 1, 2));
    EXPECT_THAT(mesh.provenance.left_out, ElementsAre(HasSubstr("directions")));
  }
}

TEST_F(Gmsh, ANoteThatNoLongerFitsItsValuesIsIgnored) {
  const std::string text =
      one_cell +
      "$ElementData\n1\n\"u\"\n0\n3\n0\n1\n1\n1 0.5\n$EndElementData\n"
      "$Comments\n# tetrefine tetrahedron field 1 integer u\n# tetrefine tetrahedron kind ids\n"
      "# tetrefine tetrahedron field 5 real gone\n$EndComments\n";
  const MeshData mesh = read(save("a.msh", text));
  ASSERT_THAT(mesh.cells.fields, ElementsAre(Field{"u", 1, Field::Reals{0.5}}));
  EXPECT_EQ(mesh.cells.fields[0].kind, FieldKind::inferred);
}

}  // namespace
}  // namespace tetrefine::io
