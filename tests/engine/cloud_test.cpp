// The Delaunay tetrahedralization of bare points.

#include <cmath>
#include <numeric>
#include <set>

#include "tests/support/backend_test.hpp"
#include "tests/support/rational.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Cloud);

using Points = std::vector<Point>;

/// The pairs of hull faces that meet in a reflex edge. With none, the hull is convex.
std::size_t count_dents(const MeshData& mesh) {
  const std::vector<Face> boundary = boundary_of(mesh);
  std::multimap<std::pair<Index, Index>, Index> far_corners;
  for (const auto& [a, b, c] : boundary)
    far_corners.insert({{{a, b}, c}, {{a, c}, b}, {{b, c}, a}});
  std::size_t dents = 0;
  for (std::size_t i = 0; i < mesh.cells.nodes.size(); ++i) {
    const auto node = [&](std::size_t k) { return mesh.cells.nodes[i / 4 * 4 + (i + k) % 4]; };
    Face face{node(1), node(2), node(3)};
    std::sort(face.begin(), face.end());
    if (!std::binary_search(boundary.begin(), boundary.end(), face)) continue;
    for (const auto& edge : {std::pair(face[0], face[1]), {face[0], face[2]}, {face[1], face[2]}}) {
      for (auto [other, end] = far_corners.equal_range(edge); other != end; ++other) {
        const Points p = corners_of(mesh, 3, i / 4);
        std::array cell{p[0], p[1], p[2], p[3]};
        cell[i % 4] = mesh.vertices[other->second];
        if (rational_orientation(cell) < 0) ++dents;
      }
    }
  }
  return dents;
}

/// Expects the Delaunay mesh of the whole hull, the same as on one CPU thread, and returns it.
MeshData expect_delaunay(const Context& context, const Points& points, std::size_t distinct) {
  const auto [mesh, result] = Mesh::delaunay(context, points);
  mesh.validate();
  MeshData data = mesh.to_host();
  EXPECT_THAT(validity_faults(data), IsEmpty());
  EXPECT_EQ(count_non_delaunay(data), 0U);
  EXPECT_EQ(count_dents(data), 0U);
  EXPECT_EQ(data.vertices.size(), distinct);
  EXPECT_EQ(std::set<Index>(data.cells.nodes.begin(), data.cells.nodes.end()).size(), distinct);
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  Index next = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_EQ(data.vertices.at(receipts[i].vertex), points[i]);
    EXPECT_EQ(receipts[i].status,
              receipts[i].vertex == next ? PointStatus::interior : PointStatus::merged);
    if (receipts[i].vertex == next) ++next;
  }
  EXPECT_EQ(next, distinct);
  EXPECT_TRUE(Mesh::delaunay(Context({.threads = 1}), points).first.to_host() == data);
  return data;
}

/// For clouds that are too large for the exact judge.
InsertResult expect_all_go_in(const Context& context, const Points& points) {
  auto [mesh, result] = Mesh::delaunay(context, points);
  mesh.validate();
  EXPECT_EQ(mesh.vertex_count(), points.size());
  EXPECT_TRUE(Mesh::delaunay(Context({.threads = 1}), points).first.to_host() == mesh.to_host());
  return std::move(result);
}

size_t count_tries(const StepResult& result) {
  size_t tries = 0;
  for (const auto& round : result.rounds) tries += round.candidates;
  return tries;
}

TEST_P(Cloud, RandomPoints) {
  for (const std::size_t count : {4, 5, 9, 2000})
    expect_delaunay(context(), shapes::random_points(count), count);
}

TEST_P(Cloud, Lattices) {
  const Points lattice = shapes::lattice(7);
  const MeshData mesh = expect_delaunay(context(), lattice, 343);
  EXPECT_NEAR(Mesh(context(), mesh).statistics().whole.volume.sum, 216, 1e-11);
  expect_delaunay(context(), shapes::mapped(lattice, shapes::rotated), 343);
  expect_delaunay(context(), shapes::mapped(lattice, in_the_field), 343);
}

TEST_P(Cloud, TiesDependNeitherOnTheOrderNorOnTheNomination) {
  Points points = shapes::lattice(9);
  const auto cells = cells_by_coordinates(Mesh::delaunay(context(), points).first.to_host());
  std::shuffle(points.begin(), points.end(), std::mt19937(1));
  const Mesh raced =
      Mesh::delaunay(context(), points, {.step = {.nomination = Nomination::race}}).first;
  EXPECT_TRUE(cells_by_coordinates(raced.to_host()) == cells);
}

TEST_P(Cloud, PointsOnOneSphere) {
  Points points;
  for (const Point& p : shapes::lattice(65)) {
    const Point q{p.x - 32, p.y - 32, p.z - 32};
    if (q.x * q.x + q.y * q.y + q.z * q.z == 1025) points.push_back(q);
  }
  expect_delaunay(context(), points, 480);
}

TEST_P(Cloud, CopiesAndATightCluster) {
  const Points spread = shapes::random_points(500);
  Points points = shapes::mapped(shapes::random_points(500, 2), [](const Point& p) {
    return shapes::between({0.5, 0.5, 0.5}, p, 1e-4);
  });
  for (int copy = 0; copy < 2; ++copy) points.insert(points.end(), spread.begin(), spread.end());
  expect_delaunay(context(), points, 1000);

  const auto [mesh, result] = Mesh::delaunay(context(), points, {.snap_distance = 2e-4});
  EXPECT_EQ(mesh.vertex_count(), 501U);
  for (const PointReceipt& receipt : result.receipts.to_host()) ASSERT_LE(receipt.distance, 2e-4);
}

TEST_P(Cloud, AClusterThatHoldsMostPointsMergesIntoOne) {
  Points points = shapes::mapped(shapes::random_points(500), [](const Point& p) {
    return shapes::between({0.2, 0.2, 0.2}, p, 1e-4);
  });
  EXPECT_THAT([&] { (void)Mesh::delaunay(context(), points, {.snap_distance = 0.01}); },
              ThrowsMessage<InvalidInput>(HasSubstr("snap distance")));
  for (const Point& corner : single_cell().vertices) points.push_back(corner);
  EXPECT_EQ(Mesh::delaunay(context(), points, {.snap_distance = 0.01}).first.vertex_count(), 5U);
}

TEST_P(Cloud, TwoSkewLines) {
  Points points;
  for (int i = 0; i < 150; ++i)
    points.insert(points.end(), {{i / 149.0, 0.5, 0}, {0.5, i / 149.0, 1}});
  EXPECT_EQ(expect_delaunay(context(), points, 300).element_count(3), 149U * 149);
}

// Each point of the lattice takes thousands of cells at once, and leaves long walks behind.
TEST_P(Cloud, ALineThroughALatticeTakesFewRounds) {
  Points points = shapes::mapped(shapes::random_points(10000), [](const Point& p) {
    return shapes::between({0.4, 0.8, 0.6}, {3.6, 2.8, 3.4}, p.x);
  });
  for (const Point& p : shapes::lattice(5)) points.push_back(p);
  EXPECT_LT(expect_all_go_in(context(), points).rounds.size(), 150U);
}

TEST_P(Cloud, OutliersGoInBeforeTheCrowdBesideThem) {
  Points points = shapes::mapped(shapes::random_points(20000), [](const Point& p) {
    return Point{p.x, 0.1, 0.1};
  });
  for (const Point& p : shapes::lattice(2)) points.push_back(p);
  EXPECT_LT(largest_bucket(expect_all_go_in(context(), points)), 500);
}

// They have long walks, and their cavities grow while they wait.
TEST_P(Cloud, StraysKeepPaceWithTheLineBesideThem) {
  const Points points = shapes::line_with_strays(80000);
  const auto until_half = [&](const Progress& now) { return 2 * now.waiting > points.size(); };
  const Points inserted = Mesh::delaunay(context(), points, {.step = {.on_round = until_half}})
                              .first.to_host()
                              .vertices;
  const auto is_stray = [](const Point& p) { return p.y != 0.5; };
  EXPECT_GT(std::count_if(inserted.begin(), inserted.end(), is_stray), 300) << "400 are due";
}

// Beside the far point, all the others are in one step of a single curve.
TEST_P(Cloud, AFarPointCostsFewTries) {
  Points points = shapes::line_with_strays(10000);
  const size_t usual = count_tries(expect_all_go_in(context(), points));
  points.push_back({-1e9, -1e9, -1e9});
  EXPECT_LT(count_tries(expect_all_go_in(context(), points)), 3 * usual / 2);
}

// The scattered points that come late each see much of the ring.
TEST_P(Cloud, HugeCavitiesAreGrownAFewAtATime) {
  const Points ring = shapes::mapped(shapes::random_points(24000), [](const Point& p) {
    return Point{0.5 + 0.3 * std::cos(6.283 * p.x), 0.5 + 0.3 * std::sin(6.283 * p.x), 0.4};
  });
  // How many meet in a round is chance.
  for (const int seed : {4, 12, 13}) {
    Points points = ring;
    for (const Point& p : shapes::random_points(100, seed)) points.push_back(p);
    expect_all_go_in(context(), points);
    const Context fresh({.threads = 1});
    const size_t cells = Mesh::delaunay(fresh, points).first.cell_count();
    EXPECT_LT(fresh.memory_use().peak / cells, 260U) << "seed " << seed;
  }
}

// Only their rounding spans a volume. A walk that strays along the needles takes many tries.
TEST_P(Cloud, PointsRoundedOffALineTakeFewTries) {
  const Points points = shapes::mapped(shapes::random_points(10000), [](const Point& p) {
    return shapes::between({}, {0.3, 0.7, 0.55}, p.x);
  });
  EXPECT_LT(count_tries(expect_all_go_in(context(), points)), 5 * points.size());
}

TEST_P(Cloud, APlaneAndOnePointOffIt) {
  Points points = shapes::mapped(shapes::lattice(20), [](const Point& p) {
    return Point{p.x, p.y, 0};
  });
  points.push_back({3.3, 4.4, 0.01});
  EXPECT_EQ(expect_delaunay(context(), points, 401).element_count(3), 2U * 19 * 19);
}

TEST_P(Cloud, FieldsComeFromTheFirstOfEqualPoints) {
  const Points points{{0, 0, 0}, {1, 0, 0}, {-0.0, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  CloudOptions options{.fields = {{"number", 1, Field::Integers{0, 1, 2, 3, 4}}}};
  EXPECT_EQ(Mesh::delaunay(context(), points, options).first.to_host().point_fields,
            (std::vector<Field>{{"number", 1, Field::Integers{0, 1, 3, 4}}}));
  options.fields[0].width = 2;
  EXPECT_THROW((void)Mesh::delaunay(context(), points, options), InvalidInput);
}

TEST_P(Cloud, SaysWhyPointsSpanNoVolume) {
  const auto expect_refused = [&](const Points& points, const char* message) {
    EXPECT_THAT([&] { (void)Mesh::delaunay(context(), points); },
                ThrowsMessage<InvalidInput>(HasSubstr(message)));
  };
  expect_refused({}, "4 distinct points, but there are only 0");
  expect_refused({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0, 0, 0}}, "there are only 3");
  expect_refused({{0, 0, 0}, {1, 2, 3}, {2, 4, 6}, {4, 8, 12}}, "collinear");
  expect_refused({{0, 0, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 2}, {5, 2, 7}}, "coplanar");
}

}  // namespace
}  // namespace tetrefine::testing
