// The options for curved surfaces, cuts and the order.

#include <cmath>

#include "reporting_test.hpp"

namespace tetrefine::app_test {
namespace {

class Curving : public ReportingTest {
 protected:
  /// The housing's stored triangles are those of its bore.
  [[nodiscard]] double gap_in_bore() const {
    const MeshData mesh = output();
    double largest = 0;
    for (const Index node : mesh.triangles.nodes) {
      const Point& p = mesh.vertices[node];
      largest = std::max(largest, std::abs(std::hypot(p.x, p.z - 52) - 18));
    }
    return largest;
  }

  const std::string housing = source_folder() / "meshes/housing.msh";
};

TEST_F(Curving, TheBoreIsRoundOnlyWhenAskedFor) {
  EXPECT_THAT(run(housing, {"--uniform", "1"}).out, testing::HasSubstr("--curved follows"));
  EXPECT_GT(gap_in_bore(), 0.1);
  EXPECT_FALSE(report().contains("surface"));

  const std::vector<Arguments> ways{{"--curved", "--uniform", "1"},
                                    {"--curved", "--order", "2"},
                                    {"--curved", "--adapt", "--order", "2", "--diagnostics"},
                                    {"--curved", "--tolerance", "0.1"},
                                    {"--surface", "bore=hypot(x, z - 52) - 18", "--uniform", "1"}};
  for (const Arguments& way : ways) {
    const ProcessResult result = run(housing, way);
    ASSERT_THAT(result, Succeeds());
    EXPECT_THAT(result.out, testing::HasSubstr("the volume of cast iron went from"));
    EXPECT_GT(report().at("vertices"), 2000);
    EXPECT_LT(gap_in_bore(), 1e-6);
  }
}

TEST_F(Curving, ElectrodesOnCurvedGroundStayAndGetGoodCells) {
  ASSERT_THAT(run(ground(), {"--insert", electrodes(), "--adapt", "--curved"}), Succeeds());
  EXPECT_GT(report().at("min_dihedral_angle"), 12);
  EXPECT_LT(report().at("points").at("largest_move"), 1e-3);
}

TEST_F(Curving, ThePointMapFollowsTheNodesOfSecondOrder) {
  const std::vector<Point> points{{18 * std::cos(1), 3, 52 + 18 * std::sin(1)}, {60, 15, 7}};
  ASSERT_THAT(run(housing, {"--curved", "--insert", folder.write("p.xyz", to_xyz(points)),
                            "--adapt", "--order", "2", "--point-map", folder.path("map.csv")}),
              Succeeds());
  const MeshData mesh = output();
  EXPECT_EQ(mesh.order, 2);
  for (const MapRow& row : point_map()) {
    EXPECT_NEAR(mesh.vertices.at(row.vertex).x, points.at(row.point).x, 1e-6);
    EXPECT_NEAR(mesh.vertices.at(row.vertex).z, points.at(row.point).z, 1e-6);
  }
}

TEST_F(Curving, LaterStepsCanNameTheGroupsOfACut) {
  const std::string cell = folder.write("cell.msh", one_cell());
  ASSERT_THAT(run(cell, {"--cut", "z - 0.5", "--size", "in(\"cut_outside\") ? 0.1 : 1"}),
              Succeeds());
  std::vector<std::string> names;
  for (const Group& group : output().groups) names.push_back(group.name);
  EXPECT_THAT(names, testing::UnorderedElementsAre("solid", "cut", "cut_inside", "cut_outside"));
  EXPECT_GT(report().at("cells"), 100);
}

TEST_F(Curving, ACutAloneKeepsToTheTolerance) {
  const std::string cell = folder.write("cell.msh", one_cell());
  ASSERT_THAT(run(cell, {"--cut", "hypot(x, y, z) - 0.3", "--tolerance", "0.003", "--adapt"}),
              Succeeds());
  EXPECT_EQ(report().at("surface").at("tolerance"), 0.003);
  EXPECT_LE(report().at("surface").at("largest_gap"), 0.003);
  // False gaps along its coarse rim would take several times as many.
  EXPECT_LT(report().at("cells"), 5000);
}

TEST_F(Curving, ImprovingAndSecondOrderMeetTheToleranceToo) {
  ASSERT_THAT(run(housing, {"--curved", "--tolerance", "0.1", "--improve"}), Succeeds());
  EXPECT_LE(report().at("surface").at("largest_gap"), 0.1);
  const int flat_cells = report().at("cells");
  ASSERT_THAT(run(housing, {"--curved", "--tolerance", "0.1", "--order", "2"}), Succeeds());
  EXPECT_LE(report().at("surface").at("largest_gap"), 0.1);
  EXPECT_LT(report().at("cells"), flat_cells / 2);
}

TEST_F(Curving, ImprovingDoesNotHideAMissedTolerance) {
  const ProcessResult result =
      run(housing, {"--curved", "--tolerance", "0.01", "--max-cells", "9000", "--improve"});
  EXPECT_EQ(result.status, 3);
  EXPECT_GT(report().at("surface").at("largest_gap"), 0.01);
  EXPECT_THAT(result.err, testing::HasSubstr("--max-cells was reached"));
}

TEST_F(Curving, StrandedVerticesAreAMissedTarget) {
  const std::string cell = folder.write("cell.msh", one_cell());
  const ProcessResult result =
      run(cell, {"--surface", "solid=z - 3 * x * y", "--order", "2", "--max-cells", "1"});
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, testing::HasSubstr("could not reach the surface"));
  EXPECT_GT(report().at("surface").at("stranded_vertices"), 0);
}

TEST_F(Curving, MistakesNameTheirFlag) {
  EXPECT_THAT(run(housing, {"--surface", "hole=x"}), FailsWith(1, "--surface"));
  EXPECT_THAT(run(housing, {"--surface", "bore=x - 500"}),
              FailsWith(1, "from the surface of 'bore'"));
  EXPECT_THAT(run(housing, {"--cut", "z + 500"}), FailsWith(1, "--cut"));
  EXPECT_THAT(run(housing, {"--tolerance", "1"}), FailsWith(2, "--curved"));
  EXPECT_THAT(run(housing, {"--order", "3"}), FailsWith(2, "--order"));
}

}  // namespace
}  // namespace tetrefine::app_test
