#include <cmath>

#include "file_test.hpp"
#include "written_variants.hpp"

namespace tetrefine::io {
namespace {

using Pair = std::array<Index, 2>;
using Link = Period::EntityLink;

/// Surface 2 is surface 1 raised by 1, and the triangle 1 3 4 is 1 2 4 turned about z.
const std::string column = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
6
1 0 0 0
2 1 0 0
3 0 1 0
4 0 0 1
5 1 0 1
6 0 1 1
$EndNodes
$Elements
5
1 2 2 1 1 1 2 3
2 2 2 1 2 4 5 6
3 4 2 1 1 1 2 3 4
4 4 2 1 1 2 3 4 5
5 4 2 1 1 3 4 5 6
$EndElements
)";
const std::string raised = "2 2 1\nAffine 1 0 0 0 0 1 0 0 0 0 1 1 0 0 0 1\n3\n4 1\n5 2\n6 3\n";
const std::string turned = "2 4 3\n4\n1 1\n3 2\n4 4\n6 5\n";

class Periods : public FileTest {
 protected:
  fs::path with_links(const std::vector<std::string>& links) {
    std::string text = column + "$Periodic\n" + std::to_string(links.size()) + '\n';
    for (const std::string& link : links) text += link;
    return save("in.msh", text + "$EndPeriodic\n");
  }
};

TEST_F(Periods, AMotionAndItsInverseAreOne) {
  const std::string lowered = "0 7 8\nAffine 1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1\n1\n1 4\n";
  const MeshData mesh = read(with_links({lowered, "1 5 6\n2\n5 2\n6 3\n", raised}));
  EXPECT_THAT(mesh.periods, ElementsAre(Period{.shift = {0, 0, 1},
                                               .entities = {{2, 1, 2}, {1, 6, 5}, {0, 7, 8}},
                                               .pairs = {{0, 3}, {1, 4}, {2, 5}}}));
  EXPECT_THAT(mesh.provenance.left_out, IsEmpty());
}

TEST_F(Periods, TheNodesGiveAMissingOrStaleMotion) {
  // The link of one point would pass for a shift by itself.
  const MeshData mesh =
      read(with_links({"0 3 2\n1\n3 2\n", turned, replaced(raised, "1 1 0", "1 1000 0")}));
  ASSERT_EQ(mesh.periods.size(), 2U);
  EXPECT_THAT(mesh.periods[0].rotation,
              testing::Pointwise(testing::DoubleNear(1e-15), {0, -1, 0, 1, 0, 0, 0, 0, 1}));
  EXPECT_EQ(mesh.periods[0].shift, Point{});
  EXPECT_EQ(mesh.periods[1].shift, (Point{0, 0, 1}));
}

TEST_F(Periods, FaultyLinksAreNamed) {
  const auto failure = [&](const std::string& link) { return read_failure(with_links({link})); };
  for (const char* start : {"Affine 2", "Affine -1", "Affine nan"}) {
    const MeshData mesh = read_mesh(with_links({replaced(raised, "Affine 1", start)}));
    EXPECT_TRUE(mesh.periods.empty());
    EXPECT_THAT(mesh.provenance.left_out.at(0), HasSubstr("1 to 2, which stretches or mirrors"));
  }
  EXPECT_THAT(failure(replaced(turned, "6 5", "5 5")), HasSubstr("no shift or rotation fits"));
  EXPECT_THAT(failure(replaced(raised, "\n3\n", "\n3000\n")), HasSubstr("3000 pairs"));
  EXPECT_THAT(failure(replaced(raised, "2 2 1", "7 2 1")), HasSubstr("dimension"));
  EXPECT_EQ(read(with_links({replaced(raised, "6 3", "66 3")})).periods.at(0).pairs.size(), 2U);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("1 periodic pair of nodes that the file lacks")));
}

TEST_F(Periods, GmshFilesKeepThePairsWithOrWithoutEntities) {
  MeshData mesh = read(with_links({raised, turned}));
  mesh.cells.fields = {{"w", 1, Field::Reals{1, 2, 3}}};
  for (const bool has_entities : {true, false}) {
    if (!has_entities) mesh.periods[0].entities = mesh.periods[1].entities = {};
    for (const Variant& variant : written_variants()) {
      if (variant.format != "gmsh") continue;
      SCOPED_TRACE(variant.name);
      write_mesh(folder_ / "out.msh", mesh, variant.options);
      MeshData back = read(folder_ / "out.msh");
      ASSERT_EQ(back.periods.size(), 2U);
      EXPECT_THAT(back.periods[0].entities, ElementsAre(Link{2, 1, 2}));
      for (const int i : {0, 1}) back.periods[i].entities = mesh.periods[i].entities;
      EXPECT_TRUE(back == mesh);
    }
  }
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Periods, EveryFormatRemembersTheMotionsExactly) {
  MeshData mesh = sample_mesh(1);
  const double c = std::cos(0.3), s = std::sin(0.3);
  mesh.periods = {{.shift = {1.0 / 3, -1e-300, 0}},
                  {.shift = {0.1, 0, 0}, .rotation = {c, -s, 0, s, c, 0, 0, 0, 1}}};
  for (const Variant& variant : written_variants()) {
    if (variant.format.starts_with("vtk") && !TETREFINE_HAS_VTK) continue;
    const fs::path path = folder_ / (variant.name + variant.extensions[0]);
    write_mesh(path, mesh, variant.options);
    MeshData back = read(path);
    for (Period& period : back.periods) period.entities.clear();
    EXPECT_EQ(back.periods, mesh.periods) << variant.name;
    EXPECT_THAT(back.provenance.left_out, IsEmpty()) << variant.name;
  }
  const std::string text = contents(folder_ / "medit_text.mesh");
  for (const auto& [from, to] : {std::pair{"rotation 0 0 1", "rotation 0 0 2"},
                                 {"rotation 0 0 1", ""},
                                 {"period 0.1", "period x"}}) {
    EXPECT_THAT(read_failure(save("bad.mesh", replaced(text, from, to))),
                HasSubstr("period 2 is damaged"));
  }
}

TEST_F(Periods, PairsFollowTheVerticesThatStay) {
  MeshData mesh = sample_mesh(2);
  mesh.vertices.push_back({1, 0, 1});
  mesh.point_fields.clear();
  mesh.periods = {{.shift = {0, 0, 1}, .pairs = {{1, 14}, {5, 8}}}};
  write_mesh(folder_ / "a.msh", mesh);
  EXPECT_THAT(read(folder_ / "a.msh", {.linear = true}).periods.at(0).pairs,
              ElementsAre(Pair{1, 5}));
}

}  // namespace
}  // namespace tetrefine::io
