// The options that coarsen and improve.

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "manifest.hpp"
#include "measures.hpp"

namespace tetrefine::app_test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

double longest_edge(const MeshData& mesh, std::size_t cell) {
  double longest = 0;
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      longest = std::max(longest,
                         length(between(corner_of(mesh, 3, cell, i), corner_of(mesh, 3, cell, j))));
    }
  }
  return longest;
}

std::size_t cells_longer_than(double size, const MeshData& mesh) {
  std::size_t count = 0;
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    if (longest_edge(mesh, cell) > size) ++count;
  }
  return count;
}

/// The elements of a region, or all, by their corners' coordinates.
std::set<std::set<std::array<double, 3>>> shapes_of(const MeshData& mesh, int dimension,
                                                    std::optional<int> region = {}) {
  std::set<std::set<std::array<double, 3>>> shapes;
  for (std::size_t element = 0; element < mesh.element_count(dimension); ++element) {
    if (region && region_of(mesh, dimension, element) != region) continue;
    std::set<std::array<double, 3>> corners;
    for (int corner = 0; corner <= dimension; ++corner) {
      const auto& [x, y, z] = corner_of(mesh, dimension, element, corner);
      corners.insert({x, y, z});
    }
    shapes.insert(corners);
  }
  return shapes;
}

class Remesh : public CommandTest {
 protected:
  /// Writes out.vtu and the report.
  [[nodiscard]] ProcessResult run(const std::string& mesh, Arguments more) const {
    more.insert(more.end(),
                {mesh, "-o", folder.path("out.vtu"), "--report", folder.path("report.json")});
    return refine(more);
  }

  [[nodiscard]] json report() const { return json::parse(folder.read("report.json")); }

  /// The ground with cells about three times as wide.
  [[nodiscard]] MeshData coarse_ground(Arguments more) const {
    more.insert(more.end(), {"--size", "120", "--coarsen", "--improve"});
    EXPECT_THAT(run(ground(), more), Succeeds());
    return output();
  }

  /// The one cell as 512.
  [[nodiscard]] std::string fine_cell() const {
    std::string path = folder.path("fine.msh");
    EXPECT_THAT(refine({cell, "--uniform", "3", "-o", path}), Succeeds());
    return path;
  }

  const std::string cell = folder.write("cell.msh", one_cell());
};

TEST_F(Remesh, ImprovingRaisesTheLeastQualityAndCountsWhatIsLeft) {
  ASSERT_THAT(run(ground(), {"--insert", electrodes()}), Succeeds());
  const double least_before = report().at("min_quality");

  const ProcessResult result =
      run(ground(), {"--improve", "--quality", "0.25", "--insert", electrodes(), "--diagnostics"});
  ASSERT_THAT(result, Succeeds());
  const auto qualities = values_named<Field::Reals>(output().cells.fields, "quality");
  const auto left = std::ranges::count_if(qualities, [](double q) { return q < 0.25; });
  EXPECT_GT(std::ranges::min(qualities), 2 * least_before);
  EXPECT_GT(left, 0);
  EXPECT_THAT(result.out, HasSubstr(fmt::format("{} cells left under 0.25", left)));
  EXPECT_EQ(report().at("improvement"),
            json({{"aim", 0.25}, {"min_quality_before", least_before}, {"cells_under_aim", left}}));
}

TEST_F(Remesh, CoarseningKeepsTheSizeAndTheDomain) {
  const MeshData input = io::read_mesh(ground());
  const MeshData mesh = coarse_ground({});
  EXPECT_LT(mesh.element_count(3), input.element_count(3) * 2 / 3);
  EXPECT_EQ(cells_longer_than(120, mesh), 0);
  expect_same_measures(input, mesh);
  EXPECT_EQ(report().at("removed_vertices"), input.vertices.size() - mesh.vertices.size());

  std::vector<std::string> steps;
  for (const json figures = report(); const json& step : figures.at("steps"))
    steps.push_back(step.at("name"));
  EXPECT_THAT(steps, testing::ElementsAre("size", "coarsen", "improve"));
}

TEST_F(Remesh, ImprovingKeepsTheSize) {
  ASSERT_THAT(run(ground(), {"--size", "40", "--improve", "--quality", "0.5"}), Succeeds());
  EXPECT_GT(report().at("steps").at(1).at("rounds"), 0);
  EXPECT_EQ(cells_longer_than(40, output()), 0);
}

TEST_F(Remesh, AHigherFloorKeepsMoreCells) {
  const std::string fine = fine_cell();
  ASSERT_THAT(run(fine, {"--max-volume", "1", "--coarsen", "--min-quality", "0"}), Succeeds());
  const int fewest = report().at("cells");
  ASSERT_THAT(run(fine, {"--max-volume", "1", "--coarsen", "--min-quality", "1"}), Succeeds());
  EXPECT_GT(report().at("cells"), fewest);
}

TEST_F(Remesh, ThePointMapFollowsTheVertices) {
  ASSERT_THAT(insert(ground(), electrodes()), Succeeds());
  const MeshData inserted = output();
  const std::vector<MapRow> rows_before = point_map();

  ASSERT_THAT(refine({ground(), "--insert", electrodes(), "--size", "120", "--coarsen", "--improve",
                      "-o", folder.path("out.msh"), "--point-map", folder.path("map.csv")}),
              Succeeds());
  const MeshData mesh = io::read_mesh(folder.path("out.msh"));
  const std::vector<MapRow> rows = point_map();
  ASSERT_EQ(rows.size(), rows_before.size());
  EXPECT_LT(rows.back().vertex, rows_before.back().vertex);
  for (const MapRow& row : rows) {
    EXPECT_EQ(mesh.vertices.at(row.vertex), inserted.vertices.at(rows_before[row.point].vertex));
    EXPECT_EQ(mesh.vertex_numbers.at(row.vertex), row.node);
  }
}

TEST_F(Remesh, ACloudsPointsStay) {
  const std::vector<Point> points = io::read_mesh(ground()).vertices;
  const std::string cloud = folder.write("cloud.xyz", to_xyz(points));
  ASSERT_THAT(run(cloud, {"--delaunay", "--size", "1e4", "--coarsen", "--improve"}), Succeeds());
  EXPECT_GT(report().at("steps").back().at("rounds"), 0);
  EXPECT_TRUE(output().vertices == points);
}

TEST_F(Remesh, PinnedVerticesStayWithTheirNumbers) {
  const MeshData input = io::read_mesh(ground());
  const double middle = centroid_of(input, 3, 0).x;
  std::ignore = coarse_ground({"--pin", fmt::format("x > {}", middle), "-o", folder.path("o.msh")});
  const MeshData mesh = io::read_mesh(folder.path("o.msh"));
  EXPECT_LT(mesh.vertices.size(), input.vertices.size());
  for (std::size_t vertex = 0; vertex < input.vertices.size(); ++vertex) {
    if (input.vertices[vertex].x <= middle) continue;
    const auto found = std::ranges::find(mesh.vertex_numbers, input.vertex_numbers[vertex]);
    ASSERT_EQ(mesh.vertices.at(found - mesh.vertex_numbers.begin()), input.vertices[vertex]);
  }
}

TEST_F(Remesh, PinnedRegionsAndSurfacesStay) {
  const MeshData input = io::read_mesh(ground());
  const MeshData regions = coarse_ground({"--pin-region", "ore body", "--pin-region", "2"});
  EXPECT_TRUE(shapes_of(regions, 3, 4) == shapes_of(input, 3, 4));
  EXPECT_TRUE(shapes_of(regions, 3, 2) == shapes_of(input, 3, 2));
  EXPECT_LT(regions.element_count(2), input.element_count(2));

  const MeshData surfaces = coarse_ground({"--pin-surfaces"});
  EXPECT_TRUE(shapes_of(surfaces, 2) == shapes_of(input, 2));
  EXPECT_LT(surfaces.element_count(3), input.element_count(3));
}

TEST_F(Remesh, ASetInsideALowerOneCanBePinned) {
  MeshData input = io::read_mesh(fine_cell());
  input.tags.insert(input.tags.end(), {Tag{{7}}, Tag{{7, 8}}});
  input.groups.push_back({3, 8, "HOT"});
  const auto is_hot = [](const MeshData& mesh, std::size_t i) {
    return centroid_of(mesh, 3, i).x > 0.25;
  };
  const auto hot_cells = [&](const MeshData& mesh) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < mesh.element_count(3); ++i) count += is_hot(mesh, i) ? 1 : 0;
    return count;
  };
  for (std::size_t i = 0; i < input.element_count(3); ++i)
    input.cells.tags[i] = static_cast<Index>(input.tags.size() - (is_hot(input, i) ? 1 : 2));
  const std::string path = folder.path("sets.inp");
  io::write_mesh(path, input);

  ASSERT_THAT(run(path, {"--size", "9", "--coarsen"}), Succeeds());
  EXPECT_LT(hot_cells(output()), hot_cells(input));
  ASSERT_THAT(run(path, {"--size", "9", "--coarsen", "--improve", "--pin-region", "HOT"}),
              Succeeds());
  EXPECT_EQ(hot_cells(output()), hot_cells(input));
  EXPECT_LT(output().element_count(3), input.element_count(3));
}

TEST_F(Remesh, CellsThatMissTheSizeAreCountedInTheOutput) {
  const Arguments steps = {"--size", "40", "--max-cells", "7000", "--coarsen", "--improve"};
  ASSERT_EQ(run(ground(), steps).status, 3);
  EXPECT_GT(report().at("removed_vertices"), 0);
  const json unmet = report().at("unmet").at(0);
  const MeshData mesh = output();
  EXPECT_EQ(unmet.at("cause"), "max_cells");
  EXPECT_EQ(unmet.at("cells"), cells_longer_than(40, mesh));
  for (const json& named : unmet.at("first_cells"))
    EXPECT_GT(longest_edge(mesh, named.at("cell")), 40);
}

TEST_F(Remesh, CellsThatMissAMarkPassItOn) {
  const ProcessResult result =
      run(fine_cell(), {"--mark", "x > 0.7", "--max-cells", "512", "--size", "0.6", "--coarsen"});
  ASSERT_EQ(result.status, 3) << result;
  const json unmet = report().at("unmet").at(0);
  const MeshData mesh = output();
  EXPECT_LT(mesh.element_count(3), 200);
  EXPECT_EQ(unmet.at("step"), "mark");
  EXPECT_LT(unmet.at("cells"), mesh.element_count(3));
  for (const json& named : unmet.at("first_cells"))
    EXPECT_GT(centroid_of(mesh, 3, named.at("cell")).x, 0.2);
}

TEST_F(Remesh, TheRoundsEndInTheOutputAndMakeNoVertex) {
  const std::string fine = fine_cell();
  Arguments steps = {"--size",    "0.5", "--coarsen",    "--improve",
                     "--quality", "0.7", "--diagnostics"};
  ASSERT_THAT(run(fine, steps), Succeeds());
  const std::string unwatched = folder.read("out.vtu");
  steps.insert(steps.end(), {"--rounds", folder.path("play.pvd")});
  ASSERT_THAT(run(fine, steps), Succeeds());
  EXPECT_TRUE(folder.read("out.vtu") == unwatched);

  const std::size_t rounds = report().at("rounds").size();
  MeshData step;
  for (std::size_t round = 1; round <= rounds; ++round) {
    step = io::read_mesh(folder.path(fmt::format("play_files/round_{:04}.vtu", round)));
    EXPECT_NEAR(measure_by_region(step, 3).at(7), 1.0 / 6, 1e-14);
    EXPECT_THAT(values_named<Field::Integers>(step.point_fields, "won"), Each(0));
    EXPECT_THAT(values_named<Field::Integers>(step.point_fields, "inserted"), Each(0));
    EXPECT_THAT(values_named<Field::Integers>(step.cells.fields, "round"), Contains(round));
  }
  EXPECT_TRUE(shapes_of(step, 3) == shapes_of(output(), 3));
}

TEST_F(Remesh, TheBackEndIsChosenForTheWholeJob) {
  const Arguments sized = {"--uniform", "1", "--size", "120", "--threads", "1"};
  EXPECT_THAT(run(ground(), sized).out, HasSubstr("too small"));
  // The pin spares the test the work, and the forecast knows nothing of it.
  Arguments coarsened = {"--coarsen", "--pin", "1"};
  coarsened.insert(coarsened.end(), sized.begin(), sized.end());
  EXPECT_THAT(run(ground(), coarsened).out,
              AllOf(HasSubstr("coarsen"), Not(HasSubstr("too small"))));
}

TEST_F(Remesh, MistakesAreNamed) {
  EXPECT_THAT(refine({cell, "--coarsen"}), FailsWith(2, "--coarsen requires --size"));
  EXPECT_THAT(refine({cell, "--quality", "0.5"}), FailsWith(2, "--improve"));
  EXPECT_THAT(refine({cell, "--improve", "--quality", "2"}), FailsWith(2, "from 0 to 1"));
  EXPECT_THAT(refine({cell, "--improve", "--min-quality", "0.2"}), FailsWith(2, "--coarsen"));
  EXPECT_THAT(refine({cell, "--pin-surfaces"}), FailsWith(2, "--coarsen or --improve"));
  EXPECT_THAT(refine({cell, "--improve", "--pin", "depth > 1"}), FailsWith(1, "--pin: unknown"));
  EXPECT_THAT(refine({cell, "--improve", "--pin-region", "8"}), FailsWith(1, "are 7 (solid)"));
}

TEST_F(Remesh, ASecondOrderMeshStaysOneUnlessAskedOtherwise) {
  const std::string path = folder.path("curved.vtu");
  io::write_mesh(path, second_order_cell());
  const auto order_after = [&](Arguments more) {
    more.insert(more.end(),
                {path, "--size", "0.8", "--coarsen", "--improve", "-o", folder.path("out.vtu")});
    EXPECT_THAT(refine(more), Succeeds());
    return output().order;
  };
  EXPECT_EQ(order_after({}), 2);
  EXPECT_EQ(order_after({"--linear"}), 1);
  EXPECT_EQ(order_after({"--order", "1"}), 1);
}

int cells_under_three_tenths(const json& report) {
  const std::vector<int> bins = report.at("quality_histogram");
  return bins.at(0) + bins.at(1) + bins.at(2);
}

TEST_F(Remesh, EveryValidCorpusMeshImproves) {
  if (!fs::exists(corpus_file(""))) GTEST_SKIP() << corpus_file("") << " is missing";
  const auto figures = [&](Arguments arguments) {
    arguments.insert(arguments.end(),
                     {"--linear", "--tets-only", "--report", folder.path("report.json")});
    EXPECT_THAT(refine(arguments), Succeeds());
    return report();
  };
  int poor_meshes = 0;
  for (const ManifestRow& row : read_manifest()) {
    if (row.at("kind") == "points" || row.at("quirks").starts_with("INVALID")) continue;
    SCOPED_TRACE(row.at("file"));
    const json before = figures({corpus_file(row.at("file"))});
    // The default aim takes several times as long on the poorest meshes.
    const json after = figures({corpus_file(row.at("file")), "--improve", "--quality", "0.3"});
    EXPECT_GE(after.at("min_quality"), before.at("min_quality"));
    if (cells_under_three_tenths(before) == 0) continue;
    EXPECT_LT(cells_under_three_tenths(after), cells_under_three_tenths(before));
    ++poor_meshes;
  }
  EXPECT_GT(poor_meshes, 0);
}

}  // namespace
}  // namespace tetrefine::app_test
