// Fracture, its rounds, and what follows the cells.

#include <cmath>
#include <numeric>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Insert);

TEST_P(Insert, APointBeyondATipOfThousandsOfFacesGetsItsDistance) {
  const std::vector<Point> points{{0.3, 0, 1.4}, {0, 0, 3}};
  const std::vector<PointReceipt> receipts =
      Mesh(context(), bouquet(10000)).insert(points).receipts.to_host();
  EXPECT_EQ(receipts[0].status, PointStatus::outside);
  EXPECT_NEAR(receipts[0].distance, 1.1 / std::sqrt(5.0), 0.005);
  EXPECT_NEAR(receipts[1].distance, 2, 1e-12);
}

using Points = std::vector<Point>;

TEST_P(Insert, APointInAHollowFindsOneNearFaceAmongThousands) {
  constexpr Index n = 24;
  const auto is_wall = [](Index i, Index j, Index k) {
    return std::min({i, j, k}) == 0 || std::max({i, j, k}) == n - 1;
  };
  const auto from_centre = [](const Point& p) { return Point{p.x - 0.5, p.y - 0.5, p.z - 0.5}; };
  const auto onto_sphere = [](const Point& p) {
    const double radius = std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)});
    return radius == 0 ? p : shapes::between({}, p, radius / std::hypot(p.x, p.y, p.z));
  };
  const MeshData ball =
      shapes::mapped(shapes::mapped(shapes::kuhn(n, is_wall), from_centre), onto_sphere);
  const double inner_radius = 0.5 - 1.0 / n;
  for (const Point& axis :
       {Point{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
    const MeshData dented = shapes::mapped(ball, [&](const Point& p) {
      const Point tip = shapes::between({}, axis, inner_radius);
      const bool is_tip = std::hypot(p.x - tip.x, p.y - tip.y, p.z - tip.z) < 1e-9;
      return is_tip ? shapes::between({}, p, 0.95) : p;
    });
    const InsertResult result = Mesh(context(), dented).insert(std::vector<Point>{{}});
    EXPECT_NEAR(result.receipts.to_host().at(0).distance, 0.95 * inner_radius, 1e-12);
  }
}

TEST_P(Insert, SplitsCellsFacesAndEdges) {
  struct Case {
    Point point;
    PointStatus status;
    std::size_t bucket;
    std::size_t cells;
  };
  const MeshData cube = with_fields(shapes::kuhn(1));
  for (const Case& c : {Case{{0.6, 0.4, 0.2}, PointStatus::interior, 1, 9},
                        Case{{0.5, 0.5, 0.25}, PointStatus::face, 2, 10},
                        Case{{0.5, 0.25, 0}, PointStatus::face, 1, 8},
                        Case{{0.5, 0.5, 0.5}, PointStatus::edge, 6, 12},
                        Case{{0.5, 0, 0}, PointStatus::edge, 2, 8}}) {
    const auto [after, result] = insert(cube, {c.point});
    EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
    EXPECT_EQ(after.element_count(3), c.cells);
    EXPECT_EQ(result.receipts.to_host(), (std::vector<PointReceipt>{{8, c.status, 0}}));
    const auto size = static_cast<double>(c.bucket);
    EXPECT_EQ(result.rounds, (std::vector<RoundStatistics>{{1, 1, {1, size, size, size}}}));
  }
}

TEST_P(Insert, NoPointsIsFine) {
  const MeshData cube = Mesh(context(), with_fields(tagged_cube(2))).to_host();
  const auto [after, result] = insert(cube, {});
  EXPECT_TRUE(after == cube);
  EXPECT_THAT(result.rounds, IsEmpty());
  EXPECT_EQ(result.transfer.children_per_parent(), (Summary{48, 48, 1, 1}));
}

TEST_P(Insert, KeepsTagsAndFields) {
  MeshData cube = with_fields(jittered_cube(4));
  cube.vertex_numbers.assign(cube.vertices.size(), 0);
  std::iota(cube.vertex_numbers.rbegin(), cube.vertex_numbers.rend(), 500);
  Points points = shapes::random_points(2000);
  for (const Point& midpoint : shapes::edge_midpoints(cube)) points.push_back(midpoint);
  const auto [after, result] = insert(cube, points);
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_EQ(after.element_count(1), 2 * cube.element_count(1));
  EXPECT_EQ(after.element_count(2), 4 * cube.element_count(2));
  EXPECT_THAT(std::get<Field::Integers>(after.point_fields[1].values),
              ::testing::Each(::testing::AnyOf(0, 1000, 2000)));
  EXPECT_EQ(after.vertex_numbers[0], 624);
  EXPECT_EQ(after.vertex_numbers[125], 625);
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  for (std::size_t i = 0; i < points.size(); ++i) {
    ASSERT_EQ(after.vertices.at(receipts[i].vertex), points[i]);
  }
}

TEST_P(Insert, TransferGivesParentsAndWeights) {
  const MeshData cube = jittered_cube(2);
  const auto [after, result] = insert(cube, shapes::random_points(500));
  EXPECT_THAT(nesting_faults(cube, after, result.transfer.cell_parents().to_host()), IsEmpty());
  EXPECT_EQ(result.transfer.children_per_parent().sum, 48 + 3 * 500);

  expect_weights_give_positions(cube, after, result.transfer);
}

TEST_P(Insert, SortedPointsOnOneEdgeTakeFewRounds) {
  const MeshData cube = with_fields(shapes::mapped(shapes::kuhn(1), shapes::rotated));
  for (const Index end : {7, 1}) {
    Points points;
    for (int i = 1; i <= 5000; ++i) {
      points.push_back(shapes::between(cube.vertices[0], cube.vertices[end], i / 5001.0));
    }
    const auto [after, result] = insert(cube, points);
    EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
    EXPECT_EQ(result.count(PointStatus::edge), points.size());
    EXPECT_LE(result.rounds.size(), 2 * std::log2(5000));
  }
}

TEST_P(Insert, ManyPointsInOneCellTakeFewRounds) {
  const Points points = shapes::mapped(shapes::random_points(100'000), [](const Point& p) {
    return Point{p.x * p.y * p.z, p.x * p.y * (1 - p.z), p.x * (1 - p.y)};
  });
  const auto [after, result] = insert(single_cell(), points);
  EXPECT_THAT(refinement_faults(single_cell(), after, 1e-11), IsEmpty());
  EXPECT_EQ(after.vertices.size() + result.count(PointStatus::merged), 4 + points.size());
  EXPECT_LE(result.rounds.size(), 3 * std::log2(100'000));
}

TEST_P(Insert, SplitsAnEdgeWithThousandsOfCells) {
  const MeshData fan = with_fields(bouquet(3000));
  const auto [after, result] = insert(fan, {{0, 0, 0.5}, {0, 0, 0.25}});
  EXPECT_THAT(refinement_faults(fan, after), IsEmpty());
  EXPECT_EQ(after.element_count(3), 9000U);
  EXPECT_EQ(result.rounds.at(0).bucket_size.max, 3000);
}

TEST_P(Insert, SplitsEveryFanOfAPinchedEdge) {
  const MeshData board = with_fields(shapes::mapped(chequered_cube(3), shapes::rotated));
  Points points = shapes::edge_midpoints(board);
  for (const auto& [a, b] : shapes::edges_of(board)) {
    points.push_back(shapes::between(board.vertices[a], board.vertices[b], 0.2));
  }
  const auto [after, result] = insert(board, points);
  EXPECT_THAT(refinement_faults(board, after), IsEmpty());
  EXPECT_EQ(result.count(PointStatus::edge), points.size());
}

TEST_P(Insert, SplitsAStoredTriangleThatIsNoFace) {
  MeshData cube = shapes::kuhn(2);
  cube.vertices.push_back({0.5, -1, 0});
  cube.triangles.nodes = {0, 1, 27};
  const auto [after, result] = insert(cube, {{0.25, 0, 0}});
  EXPECT_EQ(after.triangles.nodes, (std::vector<Index>{0, 28, 27, 28, 1, 27}));
}

TEST_P(Insert, FindsPointsInAMeshGradedAMillionToOne) {
  const auto graded = [](const Point& p) {
    return Point{std::pow(1e6, p.x), std::pow(1e6, p.y), std::pow(1e6, p.z)};
  };
  const MeshData mesh = shapes::mapped(shapes::kuhn(10), graded);
  const auto [after, result] =
      insert(mesh, shapes::mapped(shapes::random_points(1000), graded), {.snap_distance = 0});
  EXPECT_THAT(refinement_faults(mesh, after), IsEmpty());
  EXPECT_EQ(result.count(PointStatus::interior), 1000U);
}

TEST_P(Insert, RaceGivesAValidMesh) {
  const MeshData cube = with_fields(shapes::mapped(tagged_cube(6), shapes::rotated));
  Mesh mesh(context(), cube);
  mesh.insert(shapes::edge_midpoints(cube), {.step = {.nomination = Nomination::race}});
  mesh.validate();
  EXPECT_THAT(refinement_faults(cube, mesh.to_host()), IsEmpty());
  EXPECT_EQ(mesh.cell_count(), 8 * cube.element_count(3));
}

TEST_P(Insert, CancellingLeavesAValidMeshWithItsHistory) {
  const MeshData cube = with_fields(shapes::kuhn(1));
  InsertOptions options;
  options.step.on_round = [](const Progress& progress) { return progress.rounds < 2; };
  Mesh mesh(context(), cube);
  mesh.start_history();
  const InsertResult result = mesh.insert(context().copy(shapes::random_points(900)), options);
  EXPECT_TRUE(result.cancelled);
  EXPECT_EQ(result.count(PointStatus::interior), 6 + 24U);
  EXPECT_EQ(result.count(PointStatus::failed), 870U);
  EXPECT_THAT(refinement_faults(cube, mesh.to_host()), IsEmpty());

  const History history = mesh.history();
  EXPECT_EQ(history.cell_parent, result.transfer.cell_parents().to_host());
  EXPECT_EQ(history.cell_round, std::vector<Index>(96, 2));
  EXPECT_EQ(std::count(history.vertex_round.begin(), history.vertex_round.end(), 1), 6);
  EXPECT_EQ(std::count(history.vertex_bucket_size.begin(), history.vertex_bucket_size.end(), 1),
            30);
}

TEST_P(Insert, RefusesBadArgumentsBeforeAnyChange) {
  Mesh mesh(context(), single_cell());
  EXPECT_THAT(
      [&] {
        mesh.insert(Points{{0.1, 0.1, 0.1}, {0, HUGE_VAL, 0}});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("point 1 is at (0, inf, 0)")));
  EXPECT_THAT(
      [&] {
        mesh.insert(Points{{0.1, 0.1, 0.1}}, {.snap_distance = -1});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("snap distance")));
  EXPECT_EQ(mesh.cell_count(), 1U);
}

}  // namespace
}  // namespace tetrefine::testing
