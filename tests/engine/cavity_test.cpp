// Insertion into a mesh by Delaunay cavities.

#include <cmath>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Cavity);

const InsertOptions by_cavities{.delaunay = true};

struct Effort {
  std::size_t new_vertices;
  std::size_t rounds;
  /// How often the hints were renewed.
  std::size_t renewals;
  /// How often lost points were looked up in a tree.
  std::size_t searches;
};

Effort effort_to_insert(Backend backend, const MeshData& before, const std::vector<Point>& points) {
  Context profiled({.backend = backend});
  Mesh mesh(profiled, before);
  profiled.start_profile();
  const InsertResult result = mesh.insert(points, by_cavities);
  std::size_t renewals = 0;
  std::size_t trees = 0;
  for (const KernelTime& time : profiled.stop_profile()) {
    if (time.kernel == "renew hints") renewals += time.calls;
    if (time.phase == "propose" && time.kernel == "tree centres") trees += time.calls;
  }
  mesh.validate();
  EXPECT_EQ(result.count(PointStatus::failed), 0U);
  // A search builds a tree of the points and one of the cells.
  return {mesh.vertex_count() - before.vertices.size(), result.rounds.size(), renewals, trees / 2};
}

TEST_P(Cavity, ADelaunayMeshStaysSo) {
  const MeshData cube = with_fields(shapes::kuhn(4));
  const std::vector<Point> points = shapes::random_points(1500);
  const auto [after, result] = insert(cube, points, by_cavities);
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_EQ(count_non_delaunay(after), 0U);
  expect_weights_give_positions(cube, after, result.transfer);
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_EQ(after.vertices.at(receipts[i].vertex), points[i]);
  EXPECT_GT(Mesh(context(), after).statistics().whole.quality.mean(), 0.5);
}

TEST_P(Cavity, KeepsRegionsSurfacesLinesAndIntegrals) {
  const MeshData cube = with_fields(shapes::mapped(jittered_cube(4), shapes::rotated));
  std::vector<Point> points = shapes::mapped(shapes::random_points(3000), shapes::rotated);
  for (const Point& midpoint : shapes::edge_midpoints(cube)) points.push_back(midpoint);
  const auto [after, result] = insert(cube, points, by_cavities);
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_EQ(after.vertices.size(), cube.vertices.size() + points.size());
  EXPECT_EQ(after.element_count(1), 2 * cube.element_count(1));
}

TEST_P(Cavity, KeepsTheRimOfAFaultThatEndsInside) {
  MeshData cube = jittered_cube(4);
  const MeshData whole = cube;
  cube.triangles = {};
  std::vector<Point> points;
  for (std::size_t i = 0; i < whole.element_count(2); i += 3) {
    const Point centre = centre_of(corners_of(whole, 2, i));
    if (centre.y != 0.5) continue;
    const Index* nodes = &whole.triangles.nodes[3 * i];
    cube.triangles.nodes.insert(cube.triangles.nodes.end(), nodes, nodes + 3);
    points.push_back(shapes::between(
        centre, shapes::between(cube.vertices[nodes[0]], cube.vertices[nodes[1]]), 0.9));
    points.push_back(shapes::between(cube.vertices[nodes[1]], cube.vertices[nodes[2]], 0.1));
  }
  ASSERT_GT(points.size(), 10U);
  EXPECT_THAT(refinement_faults(cube, insert(cube, points, by_cavities).first), IsEmpty());
}

TEST_P(Cavity, SwallowsNoVertexOfAMeshFarFromDelaunay) {
  const MeshData slivers =
      with_fields(insert(shapes::kuhn(2), shapes::random_points(800, 2)).first);
  const auto [after, result] = insert(slivers, shapes::random_points(1500), by_cavities);
  EXPECT_THAT(refinement_faults(slivers, after), IsEmpty());
  EXPECT_EQ(after.vertices.size(), slivers.vertices.size() + 1500);
}

TEST_P(Cavity, FindsPointsInSeparatePiecesAndSplitsLargeBouquets) {
  const MeshData board = with_fields(chequered_cube(4));
  const auto [after, result] = insert(board, shapes::random_points(2000), by_cavities);
  EXPECT_THAT(refinement_faults(board, after), IsEmpty());
  EXPECT_EQ(result.count(PointStatus::failed), 0U);
  EXPECT_GT(result.count(PointStatus::interior), 900U);

  const MeshData fan = with_fields(bouquet(3000));
  const MeshData split = insert(fan, {{0, 0, 0.5}, {0.1, 0.2, 0.45}}, by_cavities).first;
  EXPECT_THAT(refinement_faults(fan, split), IsEmpty());
  EXPECT_EQ(split.vertices.size(), 3004U);
}

TEST_P(Cavity, PointsLostInAFanShareAFewTrees) {
  const std::vector<Point> points = shapes::mapped(shapes::random_points(2000), [](const Point& p) {
    return Point{0.2 * p.x - 0.1, 0.2 * p.y - 0.1, 0.2 * p.z + 0.4};
  });
  const Effort effort = effort_to_insert(GetParam(), bouquet(2000), points);
  EXPECT_EQ(effort.new_vertices, 2000U);
  EXPECT_GT(effort.searches, 0U);
  EXPECT_LT(effort.searches, effort.rounds / 5);
  // Renewals too pass over all the cells.
  EXPECT_LT(effort.renewals, 2 * effort.rounds / 3);
}

// A point beside the line takes thousands of its needles at once, and scatters their slots.
TEST_P(Cavity, PointsOnALineNeedNoTree) {
  const std::vector<Point> points =
      shapes::mapped(shapes::random_points(20000), [](const Point& p) {
        return shapes::between({0.1, 0.2, 0.15}, {0.9, 0.7, 0.85}, p.x);
      });
  const Effort effort = effort_to_insert(GetParam(), shapes::kuhn(4), points);
  EXPECT_EQ(effort.searches, 0U);
}

// Walks to them are long, and their cavities grow with the line while they wait.
TEST_P(Cavity, StraysBesideALineDoNotWaitForIt) {
  const MeshData cube = shapes::kuhn(4);
  const auto [after, result] = insert(cube, shapes::line_with_strays(80000), by_cavities);
  EXPECT_EQ(result.count(PointStatus::failed), 0U);
  // It is about 29,000, and about 70,000 if they wait until they hold up a round.
  EXPECT_LT(largest_bucket(result), 45000);
}

TEST_P(Cavity, CellFieldsStayLocalAndInBounds) {
  MeshData cube = tagged_cube(8);
  Field::Reals xs;
  Field::Integers kinds;
  for (std::size_t cell = 0; cell < cube.element_count(3); ++cell) {
    xs.push_back(centre_of(corners_of(cube, 3, cell)).x);
    kinds.push_back(cell % 2 == 0 ? -7 : 1000);
  }
  cube.cells.fields = {{"x", 1, xs}, {"kind", 1, kinds}};
  for (const std::size_t count : {500, 30'000}) {
    const MeshData after = insert(cube, shapes::random_points(count), by_cavities).first;
    const auto& values = std::get<Field::Reals>(after.cells.fields[0].values);
    double error = 0;
    std::array<double, 2> integrals{};
    for (std::size_t cell = 0; cell < values.size(); ++cell) {
      const std::vector<Point> corners = corners_of(after, 3, cell);
      const Index region = after.cells.tags[cell];
      error += std::abs(values[cell] - centre_of(corners).x) / static_cast<double>(values.size());
      integrals.at(region) += values[cell] * measure_of(corners);
      ASSERT_LE(std::abs(values[cell] - 0.25 - 0.5 * region), 0.25 - 1.0 / 32 + 1e-15);
    }
    EXPECT_LT(error, 0.5 / 8);
    EXPECT_NEAR(integrals[0], 0.125, 1e-13);
    EXPECT_NEAR(integrals[1], 0.375, 1e-13);
    EXPECT_THAT(std::get<Field::Integers>(after.cells.fields[1].values),
                ::testing::Each(::testing::AnyOf(-7, 1000)));
  }
}

TEST_P(Cavity, TheMeshIsValidAfterEveryRoundOfARace) {
  const MeshData slivers =
      with_fields(insert(shapes::kuhn(2), shapes::random_points(300, 2)).first);
  Mesh mesh(context(), slivers);
  mesh.start_history();
  InsertOptions options{.delaunay = true, .step = {.nomination = Nomination::race}};
  options.step.on_round = [&](const Progress& progress) {
    EXPECT_THAT(refinement_faults(slivers, mesh.to_host()), IsEmpty());
    EXPECT_EQ(mesh.history().cell_round.size(), mesh.cell_count());
    return progress.rounds < 12;
  };
  EXPECT_TRUE(mesh.insert(shapes::random_points(2000), options).cancelled);
  mesh.validate();
}

}  // namespace
}  // namespace tetrefine::testing
