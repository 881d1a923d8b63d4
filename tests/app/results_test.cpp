// From a solver's result, and for its caches.

#include "reporting_test.hpp"
#include "tests/support/samples.hpp"

namespace tetrefine::app_test {
namespace {

using Results = ReportingTest;

TEST_F(Results, TheFieldsOfAnotherFileDriveTheSteps) {
  io::write_mesh(folder.path("mesh.msh"), shapes::kuhn(2));
  const std::string result = folder.path("result.vtu");
  io::write_mesh(result, testing::with_fields(shapes::kuhn(3)));
  const Arguments steps{"--fields-from", result, "--mark-top", "density:0.25"};
  ASSERT_THAT(run(folder.path("mesh.msh"), steps), Succeeds());
  EXPECT_EQ(report()["marked_cells"], 12);
  EXPECT_EQ(report()["fields_from"]["cell_fields"][0], "density");
  const MeshData mesh = output();
  const auto& values = std::get<Field::Reals>(mesh.point_fields.at(0).values);
  for (std::size_t v = 0; v < mesh.vertices.size(); ++v)
    ASSERT_NEAR(values[2 * v], testing::linear_function(mesh.vertices[v]), 1e-12);

  EXPECT_THAT(refine({folder.path("mesh.msh"), "--fields-from", result, "-o", result}),
              FailsWith(2, "would overwrite --fields-from"));
  EXPECT_THAT(refine({ground(), "--fields-from", result}), FailsWith(1, "Check their units"));
}

TEST_F(Results, ThePointMapAndTheDiagnosticsFollowRenumbering) {
  io::write_mesh(folder.path("mesh.msh"), shapes::kuhn(2));
  const std::vector<Point> points = shapes::random_points(5);
  ASSERT_THAT(insert(folder.path("mesh.msh"), folder.write("points.xyz", to_xyz(points)),
                     {"--size", "0.2 + 0.2*x", "--adapt", "--diagnostics", "--renumber"}),
              Succeeds());
  const MeshData mesh = output();
  ASSERT_EQ(point_map().size(), points.size());
  for (const MapRow& row : point_map()) EXPECT_EQ(mesh.vertices.at(row.vertex), points[row.point]);
  // The metric asks for the size, or near the points for less.
  const auto metric = std::ranges::find(mesh.point_fields, "metric", &Field::name);
  ASSERT_NE(metric, mesh.point_fields.end());
  for (std::size_t v = 0; v < mesh.vertices.size(); ++v) {
    const double size = 1 / std::sqrt(std::get<Field::Reals>(metric->values)[6 * v]);
    ASSERT_LT(size, 1.1 * (0.2 + 0.2 * mesh.vertices[v].x));
  }
}

}  // namespace
}  // namespace tetrefine::app_test
