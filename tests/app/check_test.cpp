// What a run with no step reports, --weld, and files that list everything.

#include <string>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "tests/support/assemblies.hpp"

namespace tetrefine::app_test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Checking : public CommandTest {
 protected:
  /// Nodes count from 101.
  [[nodiscard]] std::string saved(MeshData mesh, const std::string& name = "in.msh") const {
    for (std::size_t v = 0; v < mesh.vertices.size(); ++v)
      mesh.vertex_numbers.push_back(101 + static_cast<std::int64_t>(v));
    io::write_mesh(folder.path(name), mesh);
    return folder.path(name);
  }

  std::string summary_of(Arguments arguments) {
    arguments.insert(arguments.end(), {"--report", folder.path("report.json")});
    const ProcessResult result = refine(arguments);
    EXPECT_THAT(result, Succeeds());
    report = nlohmann::json::parse(folder.read("report.json"));
    return result.out;
  }

  nlohmann::json report;
};

MeshData coarse_beside_fine() {
  return shapes::together(shapes::kuhn(1), shapes::placed(shapes::kuhn(2), {1, 0, 0}));
}

TEST_F(Checking, ASoundMeshIsCalledValid) {
  EXPECT_THAT(summary_of({saved(shapes::kuhn(2))}), HasSubstr("a valid mesh of 27 vertices"));
  EXPECT_EQ(report["check"], nlohmann::json::parse(R"({"pieces": 1, "coincident_vertices": 0,
      "unused_vertices": 0, "hanging_vertices": 0, "overlapping_cells": 0})"));
  summary_of({folder.path("in.msh"), "--uniform", "1"});
  EXPECT_FALSE(report.contains("check"));
}

TEST_F(Checking, HangingAndUnusedNodesAreNamedAsInTheFileEvenAfterWelding) {
  MeshData mesh = coarse_beside_fine();
  mesh.vertices.push_back({7, 7, 7});
  for (const Arguments& arguments : {Arguments{saved(mesh)}, Arguments{saved(mesh), "--weld"}}) {
    const std::string summary = summary_of(arguments);
    EXPECT_THAT(summary, HasSubstr("5 hanging vertices"));
    EXPECT_THAT(summary, HasSubstr("nodes 112, 118, 121, 124, 130\n"));
    EXPECT_THAT(summary, HasSubstr("1 unused vertex, in no cell: node 136\n"));
    EXPECT_THAT(summary, Not(HasSubstr("a valid mesh")));
    EXPECT_EQ(report["check"]["hanging_vertices"], 5);
  }
}

TEST_F(Checking, OverlapIsNamedAndNotRefused) {
  const MeshData pair =
      shapes::together(shapes::kuhn(2), shapes::placed(shapes::kuhn(2), {0.5, 0.5, 0.5}));
  const std::string summary = summary_of({saved(pair)});
  EXPECT_THAT(summary, HasSubstr("12 overlapping cells"));
  EXPECT_THAT(summary, HasSubstr("elements 43, 44, 45, 46, 47, ..."));
  EXPECT_THAT(summary, Not(HasSubstr("--weld")));
  EXPECT_EQ(report["check"]["overlapping_cells"], 12);
}

TEST_F(Checking, WeldingJoinsCellsThatShareNoNode) {
  const std::string input = saved(shapes::unshared(
      shapes::together(shapes::kuhn(1), shapes::placed(shapes::kuhn(1), {1, 0, 0}))));
  const std::string before = summary_of({input});
  EXPECT_THAT(before, HasSubstr("12 pieces"));
  EXPECT_THAT(before, HasSubstr("36 coincident vertices"));
  EXPECT_THAT(before, HasSubstr("--weld"));

  EXPECT_THAT(summary_of({input, "--weld"}), HasSubstr("36 vertices merged"));
  EXPECT_EQ(report["vertices"], 12);
  EXPECT_EQ(report["boundary_area"], 10);
  EXPECT_EQ(report["check"]["pieces"], 1);
  summary_of({input, "--uniform", "1", "--weld"});
  EXPECT_EQ(report["vertices"], 45);
}

TEST_F(Checking, CopiesCannotBeWelded) {
  EXPECT_THAT(refine({saved(shapes::together(shapes::kuhn(1), shapes::kuhn(1))), "--weld"}),
              FailsWith(1, "--weld would spoil elements 1, 2,"));
}

TEST_F(Checking, ATangledCellIsRefusedUnlessItIsMadeLinear) {
  const std::string input = folder.write("in.msh", R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
10
1 0 0 0
2 1 0 0
3 0 1 0
4 0 0 1
5 0.5 0.3 0.3
6 0.5 0.5 0
7 0 0.5 0
8 0 0 0.5
9 0 0.5 0.5
10 0.5 0 0.5
$EndNodes
$Elements
1
77 11 2 1 1 1 2 3 4 5 6 7 8 9 10
$EndElements
)");
  const ProcessResult result = refine({input, "--bad-cells", folder.path("bad.vtu")});
  EXPECT_THAT(result, FailsWith(1, "element 77 is tangled"));
  EXPECT_THAT(result.err, HasSubstr("--linear"));
  EXPECT_EQ(io::read_mesh(folder.path("bad.vtu")).cells.nodes.size(), 10U);
  EXPECT_THAT(summary_of({input, "--linear"}), HasSubstr("a valid mesh of 4 vertices"));
}

TEST_F(Checking, FullListsPinNothingInThisRunOrTheNext) {
  MeshData mesh = shapes::kuhn(2);
  for (int dimension = 0; dimension <= 2; ++dimension) mesh = shapes::listing_all(mesh, dimension);
  for (const std::string format : {".msh", ".ele", ".mesh"}) {
    const std::string refined = folder.path("fine" + format);
    const std::string input = saved(mesh, "in" + format);
    summary_of({input, "--size", "10", "--coarsen"});
    EXPECT_EQ(report["cells"], 6) << format;
    summary_of({input, "--uniform", "1", "-o", refined});
    summary_of({refined, "--size", "10", "--coarsen"});
    EXPECT_EQ(report["vertices"], 8) << format;
    EXPECT_EQ(report["cells"], 5) << format;
  }
}

}  // namespace
}  // namespace tetrefine::app_test
