// Periodic sides, frozen parts and other cells, from file to file.

#include "measures.hpp"
#include "reporting_test.hpp"
#include "tests/support/matching.hpp"

/// It hides the namespace of GoogleTest.
namespace tetrefine::testing {
using namespace ::testing;
}

namespace tetrefine::app_test {
namespace {

class Models : public ReportingTest {
 protected:
  [[nodiscard]] ProcessResult run(const MeshData& mesh, const Arguments& more,
                                  const std::string& format = "vtu") const {
    const std::string path = folder.path("in." + format);
    io::write_mesh(path, mesh);
    return ReportingTest::run(path, more);
  }
};

TEST_F(Models, PeriodsAreDeclaredOrReadAndThenRemembered) {
  const Arguments size{"--size", "0.15 + 0.3 * x"};
  for (const char* format : {"msh", "vtu", "inp", "mesh"}) {
    ASSERT_THAT(run(testing::periodic_cube(2, 2), size, format), Succeeds()) << format;
    EXPECT_EQ(report().at("periodic_pairs").size(), 2U);
    EXPECT_NEAR(testing::matched_area(output(), output().periods.at(0)), 1, 1e-12);
  }
  ASSERT_THAT(run(shapes::kuhn(2), {"--periodic", "1,0,0", size[0], size[1], "--adapt"}),
              Succeeds());
  EXPECT_NEAR(testing::matched_area(output(), output().periods.at(0)), 1, 1e-12);
  EXPECT_THAT(run(shapes::kuhn(2), {"--periodic", "3,0,0"}), FailsWith(1, "--periodic"));
  EXPECT_THAT(run(shapes::kuhn(2), {"--periodic", "1,0"}), FailsWith(2, "DX,DY,DZ"));
}

TEST_F(Models, GmshLinksWhoseNodesDoNotMatchAreRefused) {
  ASSERT_THAT(run(testing::periodic_cube(4, 1), {}), Succeeds());
  ASSERT_THAT(refine({folder.path("out.vtu"), "-o", folder.path("linked.msh")}), Succeeds());
  MeshData linked = io::read_mesh(folder.path("linked.msh"));
  std::ranges::find(linked.vertices, Point{1, 0.5, 0.5})->y += 0.02;
  EXPECT_THAT(run(linked, {}, "msh"), FailsWith(1, "has no twin"));
}

TEST_F(Models, CellsBesideAFrozenPartDoNotFailTheRun) {
  const MeshData block = testing::tagged_cube(2);
  ASSERT_THAT(run(block, {"--freeze", "top", "--size", "0.2"}), Succeeds());
  EXPECT_GT(report().at("held_cells"), 0);
  EXPECT_EQ(std::ranges::count(output().vertices, 1.0, &Point::z), 9);
  EXPECT_THAT(run(block, {"--freeze", "lid"}), FailsWith(1, "--freeze"));
}

TEST_F(Models, RequiredTetrahedraStay) {
  MeshData block = shapes::kuhn(2);
  Field::Integers required(48);
  required[0] = 1;
  block.cells.fields = {{"medit:required", 1, required}};
  ASSERT_THAT(run(block, {"--size", "0.2"}, "mesh"), Succeeds());
  EXPECT_THAT(values_named<Field::Integers>(output().cells.fields, "medit:required"),
              testing::Contains(1).Times(1));
}

TEST_F(Models, PrismsAreCountedAndTakeNoPoint) {
  const MeshData mesh = testing::with_prisms(shapes::kuhn(2), 0.1);
  const ProcessResult result = run(mesh, {"--uniform", "1", "--size", "0.3"}, "msh");
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(result.out, testing::HasSubstr("8 quadrangles, 64 prisms"));
  EXPECT_THAT(run(mesh, {"--insert", folder.write("p.xyz", "0.3 0.4 -0.05\n")}),
              FailsWith(1, "lies in a prism"));
}

TEST_F(Models, AThickenedBoundaryLayerAndUnjoinedCellsArePointedOut) {
  const MeshData layered = shapes::mapped(testing::tagged_cube(4), [](const Point& p) {
    return Point{p.x, p.y, p.z == 0.75 ? 0.99 : p.z};
  });
  EXPECT_THAT(run(layered, {"--improve"}).out, testing::HasSubstr("keeps a boundary layer"));
  EXPECT_THAT(run(layered, {"--improve", "--pin", "z > 0.9"}).out,
              testing::Not(testing::HasSubstr("boundary layer")));

  MeshData loose = shapes::kuhn(3);
  const std::vector<Point> vertices = std::exchange(loose.vertices, {});
  for (Index& node : loose.cells.nodes) {
    loose.vertices.push_back(vertices[node]);
    node = static_cast<Index>(loose.vertices.size() - 1);
  }
  EXPECT_THAT(run(loose, {"--size", "0.4"}, "mesh").err, testing::HasSubstr("--weld joins"));
}

}  // namespace
}  // namespace tetrefine::app_test
