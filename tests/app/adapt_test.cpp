// The options that adapt.

#include <algorithm>

#include "manifest.hpp"
#include "measures.hpp"
#include "reporting_test.hpp"

namespace tetrefine::app_test {
namespace {

class Adapting : public ReportingTest {
 protected:
  [[nodiscard]] int poor_cells() const {
    const std::vector<int> bins = report().at("quality_histogram");
    return bins[0] + bins[1] + bins[2];
  }

  const std::string cell = folder.write("cell.msh", one_cell());
};

TEST_F(Adapting, ElectrodesAloneGiveAGoodMeshOfTheSameTerrain) {
  EXPECT_THAT(run(ground(), {"--insert", electrodes()}).out,
              testing::HasSubstr("--adapt remeshes"));
  const nlohmann::json inserted = report();

  const ProcessResult result =
      run(ground(), {"--insert", electrodes(), "--adapt", "--point-map", folder.path("map.csv")});
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(result.out, testing::AllOf(testing::HasSubstr("1.00 to 1.41"),
                                         testing::Not(testing::HasSubstr("--adapt remeshes"))));
  EXPECT_GT(report().at("min_dihedral_angle"), 10);
  EXPECT_GT(report().at("adaptation").at("unit_edges"), 0.9);
  const MeshData adapted = output();
  for (const char* total : {"volume", "boundary_area"}) {
    EXPECT_NEAR(report().at(total).get<double>() / inserted.at(total).get<double>(), 1, 1e-10);
  }
  const std::vector<Point> points = io::read_points(electrodes()).points;
  for (const MapRow& row : point_map()) {
    ASSERT_LT(length(between(adapted.vertices.at(row.vertex), points.at(row.point))), 1e-3);
  }
}

TEST_F(Adapting, TheMetricOfTheDiagnosticsCanBeAdaptedToAgain) {
  ASSERT_THAT(run(cell, {"--metric", "9;9;900;0;0;0", "--diagnostics"}), Succeeds());
  const auto qualities = values_named<Field::Reals>(output().cells.fields, "metric_quality");
  EXPECT_EQ(report().at("adaptation").at("min_quality"), std::ranges::min(qualities));
  const double cells = report().at("cells");

  ASSERT_THAT(run(folder.path("out.vtu"), {"--metric", "metric"}), Succeeds());
  EXPECT_NEAR(report().at("cells"), cells, 0.1 * cells);
}

TEST_F(Adapting, AFieldAsksForAboutSoManyVertices) {
  ASSERT_THAT(run(cell, {"--uniform", "3"}), Succeeds());
  MeshData mesh = output();
  Field::Reals values;
  for (const Point& p : mesh.vertices) values.push_back(p.x * p.x + 9 * p.y * p.y + p.z * p.z);
  mesh.point_fields = {{"u", 1, values}};
  io::write_mesh(folder.path("u.vtu"), mesh);
  ASSERT_THAT(run(folder.path("u.vtu"), {"--error-of", "u", "--vertices", "1e3"}), Succeeds());
  EXPECT_NEAR(report().at("vertices"), 1000, 250);
}

TEST_F(Adapting, TooFewCellsAreAMissedTarget) {
  const ProcessResult result = run(cell, {"--size", "0.01", "--adapt", "--max-cells", "500"});
  EXPECT_EQ(result.status, 3);
  EXPECT_LE(report().at("cells"), 500);
  EXPECT_EQ(report().at("unmet").at(0).at("cause"), "max_cells");
}

TEST_F(Adapting, MistakesNameTheirFlag) {
  EXPECT_THAT(run(cell, {"--gradation", "2"}), FailsWith(2, "--gradation requires --adapt"));
  EXPECT_THAT(run(cell, {"--adapt", "--gradation", "1"}), FailsWith(2, "above 1"));
  EXPECT_THAT(run(cell, {"--adapt", "--vertices", "9"}), FailsWith(2, "--error-of"));
  EXPECT_THAT(run(cell, {"--error-of", "u"}), FailsWith(1, "--error-of: "));
  EXPECT_THAT(run(cell, {"--adapt", "--min-size", "2", "--max-size", "1"}),
              FailsWith(1, "--min-size is 2"));
}

TEST_F(Adapting, SmallCorpusMeshesKeepTheirVolumeAndHaveFewerPoorCellsThanImprovingLeaves) {
  if (!fs::exists(corpus_file(""))) GTEST_SKIP() << corpus_file("") << " is missing";
  for (const ManifestRow& row : read_manifest()) {
    if (row.at("kind") != "tets" || row.at("quirks").starts_with("INVALID") ||
        std::stoi(row.at("tets")) > 7000)
      continue;
    SCOPED_TRACE(row.at("file"));
    ASSERT_THAT(run(corpus_file(row.at("file")), {"--improve"}), Succeeds());
    const int left = poor_cells();
    const double volume = report().at("volume");
    ASSERT_THAT(run(corpus_file(row.at("file")), {"--adapt"}), Succeeds());
    EXPECT_LT(poor_cells(), std::max(left, 1));
    EXPECT_NEAR(report().at("volume"), volume, 1e-12 * volume);
  }
}

}  // namespace
}  // namespace tetrefine::app_test
