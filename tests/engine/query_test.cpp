#include <cmath>

#include "tests/support/backend_test.hpp"
#include "tests/support/rational.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Query);

TEST_P(Query, SamplesInsideAndOnASlopingBoundaryButNotInAHole) {
  const MeshData holed = with_fields(shapes::mapped(
      shapes::kuhn(3, [](Index i, Index j, Index k) { return i != 1 || j != 1 || k != 1; }),
      shapes::rotated));
  std::vector<Point> upright = shapes::random_points(600);
  for (size_t i = 0; i < 200; ++i) upright[i].z = 1;
  const std::vector<Point> points = shapes::mapped(upright, shapes::rotated);
  const Mesh mesh(context(), holed);
  const PointLocations found = mesh.locate(points);
  const std::vector<Index> cells = found.cells.to_host();
  const std::vector<double> linear =
      mesh.sample(found, Domain::vertices, mesh.field(Domain::vertices, "linear")).to_host();
  const std::vector<int> labels =
      mesh.sample(found, Domain::cells, std::vector(mesh.cell_count(), 7)).to_host<int>();
  for (size_t i = 0; i < points.size(); ++i) {
    const Point& p = upright[i];
    const bool is_in_hole =
        std::max({std::abs(p.x - 0.5), std::abs(p.y - 0.5), std::abs(p.z - 0.5)}) < 1.0 / 6;
    ASSERT_EQ(cells[i] == no_index, is_in_hole) << i;
    EXPECT_EQ(labels[i], is_in_hole ? 0 : 7);
    if (is_in_hole) {
      EXPECT_TRUE(std::isnan(linear[2 * i]));
    } else {
      EXPECT_NEAR(linear[2 * i], linear_function(points[i]), 1e-14);
    }
  }
  EXPECT_THAT(
      [&] { return Mesh(context(), single_cell()).sample(found, Domain::cells, std::vector{1}); },
      ThrowsMessage<InvalidInput>(HasSubstr("another mesh")));
}

// The boxes of these cells overlap so much that the search needs its slabs.
TEST_P(Query, LocatesPointsInAFanOfThinCells) {
  const MeshData fan = shapes::mapped(bouquet(6000), shapes::rotated);
  const auto near_axis = [](const Point& p) {
    return shapes::rotated({0.2 * p.x - 0.1, 0.2 * p.y - 0.1, 0.2 * p.z + 0.4});
  };
  const std::vector<Point> points = shapes::mapped(shapes::random_points(500), near_axis);
  const std::vector<Index> cells = Mesh(context(), fan).locate(points).cells.to_host();
  for (size_t i = 0; i < points.size(); ++i) {
    ASSERT_NE(cells[i], no_index) << i;
    std::array<Point, 4> cell{};
    for (size_t k = 0; k < 4; ++k)
      cell[k] = fan.vertices[fan.cells.nodes[size_t{4} * cells[i] + k]];
    for (size_t face = 0; face < 4; ++face) {
      std::array on_face = cell;
      on_face[face] = points[i];
      ASSERT_GE(rational_orientation(on_face) * rational_orientation(cell), 0) << i;
    }
  }
}

// For a few, the tree has only some of the cells.
TEST_P(Query, AFewLostPointsAreFoundAsManyAre) {
  // With a far cell, the cube has only one seed, and a gap cuts that off from most of it.
  MeshData data = shapes::kuhn(24, [](Index i, Index /*j*/, Index /*k*/) { return i != 22; });
  for (const Point& p : single_cell().vertices) {
    data.cells.nodes.push_back(static_cast<Index>(data.vertices.size()));
    data.vertices.push_back({p.x + 100, p.y + 100, p.z + 100});
  }
  const Mesh mesh(context(), data);
  // These touch the boxes of their cells only at a corner, and no boundary is near to snap to.
  std::vector<Point> points = shapes::mapped(shapes::lattice(5), [](const Point& p) {
    return Point{(5 * p.x + 1) / 24, (5 * p.y + 2) / 24, (5 * p.z + 3) / 24};
  });
  const std::size_t at_vertices = points.size();
  for (const Point& p : shapes::random_points(100)) points.push_back(p);
  const std::vector<Index> few = mesh.locate(points).cells.to_host();
  for (const Point& p : shapes::random_points(4000, 2)) points.push_back(p);
  const std::vector<Index> many = mesh.locate(points).cells.to_host();
  for (std::size_t i = 0; i < few.size(); ++i) {
    EXPECT_TRUE(i < at_vertices ? few[i] != no_index : few[i] == many[i]) << i;
  }
}

TEST_P(Query, LocationsDoNotOutlastAStep) {
  Mesh mesh(context(), shapes::kuhn(2));
  const PointLocations found = mesh.locate(shapes::random_points(5));
  mesh.refine_uniformly(1);
  EXPECT_THAT([&] { return mesh.sample(found, Domain::vertices, mesh.vertices()); },
              ThrowsMessage<InvalidInput>(HasSubstr("before this one last changed")));
}

TEST_P(Query, SamplesASecondOrderMeshQuadratically) {
  const MeshData cell = with_edge_nodes(single_cell());
  const auto quadratic = [](const Point& p) { return p.x * p.y - p.z * p.z; };
  std::vector<double> values;
  for (const Point& vertex : cell.vertices) values.push_back(quadratic(vertex));
  const Mesh mesh(context(), cell);
  const std::vector<Point> point{{0.1, 0.2, 0.3}};
  EXPECT_NEAR(mesh.sample(mesh.locate(point), Domain::vertices, values).to_host()[0],
              quadratic(point[0]), 1e-15);
  EXPECT_EQ(mesh.sum_at_vertices(std::vector{2.0}).to_host(), std::vector(10, 2.0));
}

TEST_P(Query, SumsAtVerticesAreThoseOfASerialLoop) {
  Mesh mesh(context(), chequered_cube(4));
  for (int level = 0; level < 2; ++level) {
    const MeshData data = mesh.to_host();
    const std::vector<Point> values = shapes::random_points(mesh.cell_count());
    std::vector<double> weights;
    std::vector<double> sums(3 * mesh.vertex_count());
    std::vector<double> weighted(mesh.vertex_count());
    std::vector<double> totals(mesh.vertex_count());
    for (size_t i = 0; i < data.cells.nodes.size(); ++i) {
      const Point& value = values[i / 4];
      const size_t vertex = data.cells.nodes[i];
      if (i % 4 == 0) weights.push_back(value.y);
      sums[3 * vertex] += value.x;
      sums[3 * vertex + 1] += value.y;
      sums[3 * vertex + 2] += value.z;
      weighted[vertex] += value.y * value.x;
      totals[vertex] += value.y;
    }
    EXPECT_EQ(mesh.sum_at_vertices(values).to_host(), sums);
    const std::vector<double> means = mesh.mean_at_vertices(values, weights).to_host();
    for (size_t v = 0; v < totals.size(); ++v) {
      EXPECT_EQ(means[3 * v], totals[v] == 0 ? 0 : weighted[v] / totals[v]);
    }
    mesh.refine_uniformly(1);
  }
}

TEST_P(Query, StatisticsTakeAnyIntegerKey) {
  const std::vector<std::int64_t> distinct{std::numeric_limits<std::int64_t>::min(), -1, 0, 5,
                                           std::numeric_limits<std::int64_t>::max()};
  std::vector<std::int64_t> keys;
  std::vector<std::array<int, 2>> values;
  for (int i = 0; i < 5000; ++i) {
    keys.push_back(distinct[4 - i % 5]);
    values.push_back({1, i});
  }
  const KeyStatistics found = context().statistics_by_key(keys, values);
  EXPECT_EQ(found.keys.to_host(), distinct);
  EXPECT_THAT(found.counts.to_host(), ::testing::Each(1000));
  for (int k = 0; k < 5; ++k) {
    EXPECT_EQ(found.sum.to_host()[2 * k], 1000);
    EXPECT_EQ(found.min.to_host()[2 * k + 1], 4 - k);
    EXPECT_EQ(found.max.to_host()[2 * k + 1], 4999 - k);
    EXPECT_EQ(found.mean.to_host()[2 * k + 1], 2501.5 - k);
  }
  EXPECT_EQ(context().statistics_by_key(std::vector<int>{}, std::vector<double>{}).keys.size(), 0U);
}

}  // namespace
}  // namespace tetrefine::testing
