#include <algorithm>
#include <cmath>
#include <map>

#include "tests/support/backend_test.hpp"
#include "tests/support/round_parts.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(SecondOrder);

/// A quadratic map, which second-order cells follow exactly. It keeps x.
Point bent(const Point& p) { return {p.x, p.y + 0.3 * p.x * p.x, p.z + 0.2 * p.x * p.y}; }

Point unbent(const Point& p) {
  const double y = p.y - 0.3 * p.x * p.x;
  return {p.x, y, p.z - 0.2 * p.x * y};
}

MeshData curved_cube() {
  return shapes::mapped(with_fields(with_edge_nodes(jittered_cube(2))), bent);
}

/// The nodes that are not, before bending, in the middle of their edges.
std::size_t count_nodes_astray(const MeshData& straight) {
  std::size_t astray = 0;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const std::vector<Index>& nodes = straight.elements(dimension).nodes;
    for (std::size_t i = 0; i < nodes.size(); i += straight.nodes_per_element(dimension)) {
      const auto at = [&](int k) { return straight.vertices[nodes[i + k]]; };
      for (int edge = 0; edge < dimension * (dimension + 1) / 2; ++edge) {
        const Point middle = shapes::between(at(edge_corners[edge][0]), at(edge_corners[edge][1]));
        if (distance(at(dimension + 1 + edge), middle) > 1e-14) ++astray;
      }
    }
  }
  return astray;
}

TEST_P(SecondOrder, NewNodesLieOnTheParentsMap) {
  const MeshData cube = curved_cube();
  const std::vector<std::function<RefineResult(Mesh&)>> steps{
      [](Mesh& mesh) { return mesh.refine_uniformly(2); },
      [](Mesh& mesh) { return mesh.refine_uniformly(2, {.max_cells = 1000}); },
      [](Mesh& mesh) { return mesh.refine_marked(mesh.mark_where("x < 0.3")); },
      [](Mesh& mesh) { return mesh.refine_to_size({"0.5 - 0.4 * x"}); }};
  for (const auto& step : steps) {
    const auto [after, result] = run_step(cube, step);
    ASSERT_EQ(after.order, 2);
    EXPECT_GT(after.element_count(3), cube.element_count(3));
    EXPECT_THAT(validity_faults(after), IsEmpty());
    const MeshData straight = shapes::mapped(after, unbent);
    EXPECT_EQ(count_nodes_astray(straight), 0U);
    EXPECT_THAT(refinement_faults(shapes::mapped(cube, unbent), straight), IsEmpty());
    expect_weights_give_positions(cube, after, result.transfer);
    for (const Point& vertex : after.vertices) ASSERT_TRUE(vertex.x == 1 || vertex.x < 0.999);
  }
}

TEST_P(SecondOrder, APositiveFieldStaysPositive) {
  MeshData cube = curved_cube();
  Field::Reals sizes;
  for (const Point& vertex : cube.vertices) sizes.push_back(vertex.x == 0 ? 9 : 0.3);
  cube.point_fields = {{"h", 1, sizes}};
  const MeshData after = run_step(cube, [](Mesh& mesh) { return mesh.refine_uniformly(1); }).first;
  EXPECT_THAT(std::get<Field::Reals>(after.point_fields[0].values),
              ::testing::Each(::testing::Gt(0)));
}

double quadratic(const Point& p) { return p.x * p.x - 2 * p.y * p.z + p.z; }

std::vector<std::function<StepResult(Mesh&)>> steps_on_corners(const shapes::PointMap& place) {
  const std::vector<Point> points = shapes::mapped(shapes::random_points(10), place);
  return {[=](Mesh& mesh) { return mesh.insert(points); },
          [=](Mesh& mesh) { return mesh.insert(points, {.delaunay = true}); },
          [](Mesh& mesh) { return mesh.coarsen({"2"}); },
          [](Mesh& mesh) { return mesh.improve({.quality = 0.8}); },
          [](Mesh& mesh) { return mesh.adapt({.size = {"0.2"}}); }};
}

TEST_P(SecondOrder, EveryStepCarriesAQuadraticFieldExactly) {
  MeshData cube = with_fields(with_edge_nodes(jittered_cube(4)));
  Field::Reals values;
  for (const Point& vertex : cube.vertices) values.push_back(quadratic(vertex));
  cube.point_fields.push_back({"q", 1, values});
  for (const auto& step : steps_on_corners(std::identity())) {
    const auto [after, result] = run_step(cube, step);
    ASSERT_EQ(after.order, 2);
    EXPECT_NE(after.vertices, cube.vertices);
    EXPECT_EQ(count_nodes_astray(after), 0U);
    EXPECT_THAT(conservation_faults(cube, after), IsEmpty());
    expect_weights_give_positions(cube, after, result.transfer);
    const auto& carried = std::get<Field::Reals>(after.point_fields.back().values);
    for (std::size_t i = 0; i < carried.size(); ++i)
      ASSERT_NEAR(carried[i], quadratic(after.vertices[i]), 1e-12);
  }
}

TEST_P(SecondOrder, ALinearFieldIsExactInStronglyBentCells) {
  // The sides of the cube stay flat.
  const auto wave = [](const Point& p) {
    return Point{p.x + p.x * (1 - p.x) * 0.4 * std::sin(9 * p.y + 5 * p.z), p.y, p.z};
  };
  MeshData wavy = shapes::mapped(with_edge_nodes(shapes::kuhn(3)), wave);
  Field::Reals given;
  for (const Point& vertex : wavy.vertices) given.push_back(linear_function(vertex));
  wavy.point_fields = {{"u", 1, given}};
  const auto largest_error = [](const std::vector<Point>& points, const Matrix& found) {
    const std::vector<double> values = found.to_host<double>();
    double largest = 0;
    for (std::size_t i = 0; i < points.size(); ++i)
      largest = std::max(std::abs(values.at(i) - linear_function(points[i])), largest);
    return largest;
  };
  const auto error_in = [&](const Mesh& mesh) {
    return largest_error(mesh.to_host().vertices,
                         context().copy(mesh.field(Domain::vertices, "u")));
  };

  Mesh mesh(context(), wavy);
  const std::vector<Point> points = shapes::random_points(2000);
  EXPECT_LT(largest_error(points, mesh.sample(mesh.locate(points), Domain::vertices, given)),
            1e-12);
  Mesh other(context(), shapes::kuhn(11));
  other.fields_from(wavy);
  EXPECT_LT(error_in(other), 1e-12);
  mesh.adapt({.size = {"0.12"}});
  EXPECT_LT(error_in(mesh), 1e-12);
}

TEST_P(SecondOrder, ATaggedPointOnAnEdgeStaysInTheCells) {
  MeshData cube = with_edge_nodes(jittered_cube(3));
  cube.points.nodes = {cube.cells.nodes[10 * 40 + 4]};
  for (const auto& step : steps_on_corners(std::identity())) {
    const MeshData after = run_step(cube, step).first;
    EXPECT_EQ(after.vertices[after.points.nodes.at(0)], cube.vertices[cube.points.nodes[0]]);
    EXPECT_THAT(after.cells.nodes, ::testing::Contains(after.points.nodes[0]));
  }
}

TEST_P(SecondOrder, EveryStepKeepsToTheCurvedFaces) {
  const MeshData cube = shapes::mapped(with_edge_nodes(jittered_cube(4)), bent);
  for (const auto& step : steps_on_corners(bent)) {
    const MeshData after = run_step(cube, step).first;
    EXPECT_LT((RoundPart{bent, unbent}.largest_gap(after)), 1e-7);
    EXPECT_NEAR(Mesh(context(), after).region_volumes().at(1), 0.5, 1e-4);
  }
}

TEST_P(SecondOrder, RaisingAndLoweringGiveTheMeshBack) {
  const MeshData cube = with_fields(jittered_cube(2));
  Mesh mesh(context(), cube);
  const MeshData before = mesh.to_host();
  const Transfer raising = mesh.set_order(2).transfer;
  const MeshData raised = mesh.to_host();
  EXPECT_EQ(raised.vertices.size(), 125U);
  EXPECT_EQ(count_nodes_astray(raised), 0U);
  expect_transfer_gives_fields(before, raised, raising);
  mesh.set_order(1);
  EXPECT_TRUE(mesh.to_host() == before);
  EXPECT_THROW(mesh.set_order(3), InvalidInput);
}

TEST_P(SecondOrder, RefusesTwoNodesOnOneEdge) {
  MeshData cube = curved_cube();
  std::swap(cube.cells.nodes[4], cube.cells.nodes[7]);
  EXPECT_THAT([&] { Mesh(context(), cube); },
              ThrowsMessage<InvalidInput>(HasSubstr("on one edge")));
}

/// The Jacobian of a ten-node cell at barycentric weights, from its shape functions.
double jacobian_at(const std::vector<Point>& nodes, const std::array<double, 4>& weights) {
  std::array<std::array<double, 3>, 4> by_weight{};
  const auto add = [&](int k, double factor, const Point& p) {
    by_weight[k] = {by_weight[k][0] + factor * p.x, by_weight[k][1] + factor * p.y,
                    by_weight[k][2] + factor * p.z};
  };
  for (int k = 0; k < 4; ++k) add(k, 4 * weights[k] - 1, nodes[k]);
  for (int edge = 0; edge < 6; ++edge) {
    const auto [a, b] = edge_corners[edge];
    add(a, 4 * weights[b], nodes[4 + edge]);
    add(b, 4 * weights[a], nodes[4 + edge]);
  }
  const auto m = [&](int row, int axis) {
    return by_weight[row][axis % 3] - by_weight[0][axis % 3];
  };
  double sum = 0;
  for (int i = 0; i < 3; ++i)
    sum += m(1, i) * (m(2, i + 1) * m(3, i + 2) - m(2, i + 2) * m(3, i + 1));
  return sum;
}

/// The least on a lattice of `n` steps along each edge.
double least_jacobian(const std::vector<Point>& nodes, int n) {
  double least = 1e9;
  const double step = 1.0 / n;
  for (int i = 0; i <= n; ++i) {
    for (int j = 0; i + j <= n; ++j) {
      for (int k = 0; i + j + k <= n; ++k) {
        least = std::min(
            least, jacobian_at(nodes, {step * i, step * j, step * k, step * (n - i - j - k)}));
      }
    }
  }
  return least;
}

bool is_refused_as_tangled(const Context& context, const MeshData& mesh) {
  try {
    Mesh(context, mesh).validate();
  } catch (const InvalidMesh& error) {
    EXPECT_THAT(error.what(), HasSubstr("cell 0 is tangled"));
    return true;
  }
  return false;
}

TEST_P(SecondOrder, ACellIsRefusedJustWhereItsJacobianIsNegative) {
  shapes::Random random(11);
  int accepted = 0;
  int negative_only_between_nodes = 0;
  for (int trial = 0; trial < 500; ++trial) {
    MeshData cell = with_edge_nodes(single_cell());
    std::vector<Point> nodes;
    for (const Index node : cell.cells.nodes) {
      Point& p = cell.vertices[node];
      if (node >= 4) p = shapes::between(p, {p.x + random() - 0.5, p.y + random() - 0.5, p.z}, 0.7);
      nodes.push_back(p);
    }
    if (least_jacobian(nodes, 2) < -0.05) continue;
    const double least = least_jacobian(nodes, 16);
    if (least > -0.002 && least < 0.04) continue;
    accepted += least > 0 ? 1 : 0;
    negative_only_between_nodes += least < 0 && least_jacobian(nodes, 2) > 0 ? 1 : 0;
    ASSERT_EQ(is_refused_as_tangled(context(), cell), least < 0) << trial << ": " << least;
    const auto mirrored = [](const Point& p) { return Point{-p.x, p.y, p.z}; };
    ASSERT_EQ(is_refused_as_tangled(context(), shapes::mapped(cell, mirrored)), least < 0);
  }
  EXPECT_GT(accepted, 20);
  EXPECT_GT(negative_only_between_nodes, 0);
}

TEST_P(SecondOrder, QuarterPointsAndStraightSliversAreNotTangled) {
  const auto with_nodes_at = [](double fraction) {
    MeshData cell = with_edge_nodes(single_cell());
    for (Index k = 1; k < 4; ++k)
      cell.vertices[3 + k] = shapes::between({}, cell.vertices[k], fraction);
    return shapes::mapped(cell, [](const Point& p) { return typed(shapes::rotated(p), 7); });
  };
  EXPECT_FALSE(is_refused_as_tangled(context(), with_nodes_at(0.25)));
  EXPECT_TRUE(is_refused_as_tangled(context(), with_nodes_at(0.2)));
  EXPECT_FALSE(is_refused_as_tangled(context(), with_edge_nodes(cube_with_slivers())));
}

}  // namespace
}  // namespace tetrefine::testing
