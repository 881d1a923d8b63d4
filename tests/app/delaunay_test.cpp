// --delaunay, on a point file and with --insert; and --region-field, which bounds its cavities.

#include <string>
#include <vector>

#include "command.hpp"
#include "measures.hpp"

namespace tetrefine::app_test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

/// The unit cube's corners, one of them twice, then its centre and a point near that.
constexpr const char* cube =
    "x,y,z,heat\n0,0,0,1\n1,0,0,2\n0,0,0,3\n0,1,0,4\n1,1,0,5\n0,0,1,6\n1,0,1,7\n0,1,1,8\n1,1,1,9\n"
    "0.5,0.5,0.5,10\n0.5,0.5,0.501,11\n";

class Delaunay : public CommandTest {
 protected:
  [[nodiscard]] ProcessResult tetrahedralize(const std::string& table, Arguments more = {}) const {
    more.insert(more.begin(), {folder.write("cloud.csv", table), "--delaunay", "-o",
                               folder.path("out.vtu"), "--point-map", folder.path("map.csv")});
    return refine(more);
  }

  [[nodiscard]] std::vector<std::int64_t> mapped_vertices() const {
    std::vector<std::int64_t> vertices;
    for (const MapRow& row : point_map()) vertices.push_back(row.vertex);
    return vertices;
  }

  [[nodiscard]] double mean_quality() const {
    const MeshData mesh = output();
    double sum = 0;
    for (const double q : values_named<Field::Reals>(mesh.cells.fields, "quality")) sum += q;
    return sum / static_cast<double>(mesh.element_count(3));
  }

  void expect_unit_volume() const {
    EXPECT_THAT(measure_by_region(output(), 3), ElementsAre(Pair(0, DoubleNear(1, 1e-12))));
  }
};

TEST_F(Delaunay, FillsTheHullMergesDuplicatesAndKeepsColumns) {
  const ProcessResult result = tetrahedralize(cube);
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(result.err, IsEmpty());
  EXPECT_THAT(result.out, AllOf(HasSubstr("cloud.csv: 11 points"), HasSubstr("1 merged")));
  expect_unit_volume();
  EXPECT_THAT(mapped_vertices(), ElementsAre(0, 1, 0, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_EQ(point_map().at(2).status, "merged");
  EXPECT_THAT(values_named<Field::Reals>(output().point_fields, "heat"),
              ElementsAre(1, 2, 4, 5, 6, 7, 8, 9, 10, 11));
}

TEST_F(Delaunay, SnapMergesNearPoints) {
  ASSERT_THAT(tetrahedralize(cube, {"--snap", "0.01"}), Succeeds());
  EXPECT_THAT(mapped_vertices(), ElementsAre(0, 1, 0, 2, 3, 4, 5, 6, 7, 8, 8));
}

TEST_F(Delaunay, LaterStepsAndDiagnosticsWorkOnTheResult) {
  ASSERT_THAT(tetrahedralize(cube), Succeeds());
  const MeshData coarse = output();
  ASSERT_THAT(tetrahedralize(cube, {"--uniform", "1", "--diagnostics"}), Succeeds());
  const MeshData fine = output();
  expect_refinement_of(coarse, fine);
  const auto& parents = values_named<Field::Integers>(fine.cells.fields, "parent");
  for (std::size_t cell = 0; cell < coarse.element_count(3); ++cell) {
    EXPECT_EQ(std::ranges::count(parents, static_cast<std::int64_t>(cell)), 8);
  }
}

TEST_F(Delaunay, WithBothKindsOfPointsTheMapIsOfTheInsertedOnes) {
  ASSERT_THAT(tetrahedralize(cube, {"--insert", folder.write("more.xyz", "0.1 0.2 0.3\n")}),
              Succeeds());
  EXPECT_THAT(mapped_vertices(), ElementsAre(10));
  expect_unit_volume();
}

TEST_F(Delaunay, CloudsWithoutVolumeAreRefused) {
  EXPECT_THAT(tetrahedralize(""), FailsWith(1, "cloud.csv: "));
  EXPECT_THAT(tetrahedralize("0,0,0\n1,0,0\n0,1,0\n0,1,0\n"), FailsWith(1, "distinct"));
  EXPECT_THAT(tetrahedralize("0,0,0\n1,1,1\n2,2,2\n3,3,3\n"), FailsWith(1, "collinear"));
  EXPECT_THAT(tetrahedralize("0,0,0\n1,0,0\n0,1,0\n1,1,0\n"), FailsWith(1, "coplanar"));
  EXPECT_THAT(folder.names(), ElementsAre("cloud.csv"));
}

TEST_F(Delaunay, WrongUsageSaysWhatToDo) {
  EXPECT_THAT(refine({electrodes()}), FailsWith(2, "Add --delaunay"));
  EXPECT_THAT(refine({ground(), "--delaunay"}), FailsWith(2, "Add --insert FILE"));
  EXPECT_THAT(tetrahedralize(cube, {"--region-field", "heat"}), FailsWith(2, "needs a mesh"));
  EXPECT_THAT(tetrahedralize(cube, {"--weld"}), FailsWith(2, "--weld needs a mesh"));
}

TEST_F(Delaunay, CavitiesKeepTheGroundAndBeatFracture) {
  const MeshData input = io::read_mesh(ground());
  const std::string points = folder.write("crowd.xyz", to_xyz(points_of_every_kind(input, 1)));
  const ProcessResult fracture = insert(ground(), points, {"--diagnostics"});
  ASSERT_THAT(fracture, Succeeds());
  EXPECT_THAT(fracture.out, HasSubstr("--delaunay"));
  EXPECT_THAT(fracture.out, HasSubstr("--improve"));
  const double after_fracture = mean_quality();

  const ProcessResult cavities = insert(ground(), points, {"--diagnostics", "--delaunay"});
  ASSERT_THAT(cavities, Succeeds());
  EXPECT_THAT(cavities.out, Not(HasSubstr("--delaunay")));
  expect_refinement_of(input, output());
  EXPECT_GT(mean_quality(), after_fracture + 0.1);
}

TEST_F(Delaunay, IsNotSuggestedForAFewPoints) {
  const ProcessResult result = insert(ground(), electrodes());
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(result.out, Not(HasSubstr("--delaunay")));
}

TEST_F(Delaunay, CavitiesKeepTheRegionsOfANamedField) {
  MeshData input = io::read_mesh(ground());
  Field::Integers zones;
  for (std::size_t cell = 0; cell < input.element_count(3); ++cell) {
    zones.push_back(centroid_of(input, 3, cell).x < centroid_of(input, 3, 0).x ? 11 : 12);
  }
  input.cells.fields.push_back({"zone", 1, zones});
  const std::string mesh = folder.path("zones.vtu");
  io::write_mesh(mesh, input);
  const std::string points = folder.write("points.xyz", to_xyz(points_of_every_kind(input, 5)));

  EXPECT_THAT(insert(mesh, points, {"--region-field", "zones"}), FailsWith(1, "\"zone\""));
  ASSERT_THAT(insert(mesh, points, {"--delaunay", "--region-field", "zone"}), Succeeds());
  EXPECT_THAT(measure_by_region(output(), 3), ElementsAre(testing::Key(11), testing::Key(12)));
  expect_refinement_of(io::read_mesh(mesh, {.region_field = "zone"}), output());
}

}  // namespace
}  // namespace tetrefine::app_test
