#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "tests/support/assemblies.hpp"
#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Adapt);

/// The sizes along the three axes.
using AxisSizes = std::function<Point(const Point&)>;

AxisSizes everywhere(double size) {
  return [=](const Point& /*p*/) { return Point{size, size, size}; };
}

/// By the definitions of `MetricFit`, with no code of the engine.
struct JudgedFit {
  double unit_edges = 0;
  double least_quality = 1;
  double mean_quality = 0;

  JudgedFit(const MeshData& mesh, const AxisSizes& sizes_at) {
    const auto seen_from = [&](const Point& p, const Point& site) {
      const Point h = sizes_at(site);
      return Point{p.x / h.x, p.y / h.y, p.z / h.z};
    };
    const auto room_at = [&](const Point& p) {
      return sizes_at(p).x * sizes_at(p).y * sizes_at(p).z;
    };
    std::set<std::pair<Index, Index>> edges;
    for (size_t cell = 0; cell < mesh.element_count(3); ++cell) {
      std::vector<Point> corners = corners_of(mesh, 3, cell);
      const Point densest = std::ranges::min(corners, {}, room_at);
      for (Point& corner : corners) corner = seen_from(corner, densest);
      double squares = 0;
      for (const auto& [i, j] : edge_corners) {
        squares += std::pow(distance(corners[i], corners[j]), 2);
        edges.insert(std::minmax(mesh.cells.nodes[4 * cell + i], mesh.cells.nodes[4 * cell + j]));
      }
      const double quality = 12 * std::pow(3 * measure_of(corners), 2.0 / 3) / squares;
      least_quality = std::min(least_quality, quality);
      mean_quality += quality / static_cast<double>(mesh.element_count(3));
    }
    for (const auto& [i, j] : edges) {
      const Point p = mesh.vertices[i];
      const Point q = mesh.vertices[j];
      const double a = distance(seen_from(p, p), seen_from(q, p));
      const double b = distance(seen_from(p, q), seen_from(q, q));
      const double length = std::abs(a - b) < 1e-6 ? a : (a - b) / std::log(a / b);
      if (length * length >= 0.5 && length * length < 2)
        unit_edges += 1 / static_cast<double>(edges.size());
    }
  }
};

void expect_good_fit(const MeshData& mesh, const MetricFit& reported, const AxisSizes& sizes_at) {
  const JudgedFit fit(mesh, sizes_at);
  EXPECT_GT(fit.unit_edges, 0.93);
  EXPECT_GT(fit.least_quality, 0.45);
  EXPECT_GT(fit.mean_quality, 0.8);
  EXPECT_NEAR(reported.unit_edges(), fit.unit_edges, 1e-3);
  EXPECT_NEAR(reported.quality.min, fit.least_quality, 1e-6);
  EXPECT_NEAR(reported.quality.mean(), fit.mean_quality, 1e-6);
}

bool keeps_vertex(const MeshData& mesh, const Point& point) {
  return std::ranges::find(mesh.vertices, point) != mesh.vertices.end();
}

std::vector<double> at_vertices(const MeshData& mesh,
                                const std::function<double(const Point&)>& f) {
  std::vector<double> values(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, values.begin(), f);
  return values;
}

/// Notes the most cells that any round leaves.
StepOptions watching_peak(size_t& peak) {
  return {.on_round = [&peak](const Progress& progress) {
    peak = std::max(peak, progress.cells);
    return true;
  }};
}

TEST_P(Adapt, FitsAGradedSizeAndKeepsAllThatTheMeshMeans) {
  const MeshData before = with_fields(tagged_cube(6));
  const auto [after, result] = run_step(before, [](Mesh& mesh) {
    return mesh.adapt({{"0.07 + 0.25 * x"}}, {.step = {.record_cell_weights = true}});
  });
  EXPECT_THAT(conservation_faults(before, after), IsEmpty());
  EXPECT_GT(
      JudgedFit(after, [](const Point& p) { return everywhere(0.07 + 0.25 * p.x)(p); }).unit_edges,
      0.9);
  expect_weights_give_positions(before, after, result.transfer);
  expect_transfer_gives_fields(before, after, result.transfer);
  const std::vector<size_t> offsets = result.transfer.vertex_weights().offsets;
  for (size_t v = 0; v < after.vertices.size(); ++v) ASSERT_LE(offsets[v + 1] - offsets[v], 4U);
}

TEST_P(Adapt, StretchesCellsByTenThousandToOne) {
  const auto [after, result] = run_step(shapes::kuhn(2), [](Mesh& mesh) {
    return mesh.adapt({.metric = "4; 4; (0.00005 + 0.3*abs(z - 0.4))^-2; 0; 0; 0"});
  });
  expect_good_fit(after, result.fit, [](const Point& p) {
    return Point{0.5, 0.5, 0.00005 + 0.3 * std::abs(p.z - 0.4)};
  });
}

TEST_P(Adapt, FollowsALayerThroughTheRidgesOfATurnedCubeOnAMap) {
  const MeshData before = with_fields(shapes::mapped(shapes::kuhn(2), in_the_field));
  const std::string level = std::to_string(in_the_field({0.5, 0.5, 0.5}).z);
  const auto [after, result] = run_step(before, [&](Mesh& mesh) {
    return mesh.adapt({.metric = "5e-6; 5e-6; (0.1 + 0.4*abs(z - " + level + "))^-2; 0; 0; 0"});
  });
  EXPECT_THAT(conservation_faults(before, after, 1e-8), IsEmpty());
  EXPECT_GT(result.fit.unit_edges(), 0.9);
  EXPECT_GT(result.fit.quality.min, 0.3);
}

TEST_P(Adapt, TakesTheFinestOfSizesAndTensorsInEachDirection) {
  MeshData before = shapes::kuhn(3);
  Field::Reals full;
  std::vector<double> rows;
  for (size_t v = 0; v < before.vertices.size(); ++v) {
    full.insert(full.end(), {1, 0, 0, 0, 100, 0, 0, 0, 1});
    rows.insert(rows.end(), {1, 1, 400, 0, 0, 0});
  }
  before.point_fields = {{"m", 9, full}};
  const auto [after, result] = run_step(before, [&](Mesh& mesh) {
    return mesh.adapt(
        {{"0.3"}, "m", MatrixView(rows.data(), rows.size() / 6, 6), {.min_size = 0.08}},
        {.record_metric = true});
  });
  EXPECT_GT(JudgedFit(after, [](const Point&) { return Point{0.3, 0.1, 0.08}; }).unit_edges, 0.93);
  const std::vector<double> metrics = result.metrics.to_host();
  ASSERT_EQ(metrics.size(), 6 * after.vertices.size());
  EXPECT_THAT(std::vector(metrics.end() - 6, metrics.end()),
              ::testing::Pointwise(::testing::DoubleNear(1e-9),
                                   std::vector<double>{1 / 0.09, 100, 1 / 0.0064, 0, 0, 0}));
  EXPECT_EQ(std::ranges::min(result.qualities.to_host()), result.fit.quality.min);
}

TEST_P(Adapt, GradesAJumpInTheSize) {
  const auto [after, result] = run_step(shapes::kuhn(2), [](Mesh& mesh) {
    return mesh.adapt({.size = {"x < 0.1 ? 0.12 : 5"}, .bounds = {.gradation = 1.3}},
                      {.record_metric = true});
  });
  const std::vector<double> metrics = result.metrics.to_host();
  for (size_t v = 0; v < after.vertices.size(); ++v) {
    const double graded = 0.12 + std::log(1.3) * std::max(0.0, after.vertices[v].x - 0.1);
    ASSERT_NEAR(1 / std::sqrt(metrics[6 * v]) / graded, 1.15, 0.3);
  }
}

TEST_P(Adapt, FindsAFineZoneBetweenTheVertices) {
  Mesh mesh(context(), shapes::kuhn(2));
  mesh.adapt({{"hypot(x - 0.3, y - 0.27, z - 0.22) < 0.08 ? 0.02 : 0.5"}});
  const auto is_in_zone = [](const Point& p) { return distance(p, {0.3, 0.27, 0.22}) < 0.08; };
  EXPECT_GT(std::ranges::count_if(mesh.to_host().vertices, is_in_zone), 100);
}

TEST_P(Adapt, KeepsAValleyThatIsTooSteepForGoodCells) {
  const auto [after, result] = run_step(
      shapes::kuhn(4), [](Mesh& mesh) { return mesh.adapt({{"0.06 + 10*abs(z - 0.44)"}}); });
  const auto is_in_valley = [](const Point& p) { return std::abs(p.z - 0.44) < 0.06; };
  EXPECT_GT(std::ranges::count_if(after.vertices, is_in_valley), 150);
  EXPECT_GT(result.fit.quality.min, 0.45);
}

TEST_P(Adapt, GradingCostsTheFieldsNoSecondInterpolation) {
  const MeshData before = with_fields(shapes::kuhn(6));
  const auto [after, result] = run_step(before, [](Mesh& mesh) {
    return mesh.adapt({.size = {"x < 0.1 ? edge / 2 : 9"}, .bounds = {.gradation = 1.2}});
  });
  expect_weights_give_positions(before, after, result.transfer);
  const std::vector<size_t> offsets = result.transfer.vertex_weights().offsets;
  for (size_t v = 0; v < after.vertices.size(); ++v) ASSERT_LE(offsets[v + 1] - offsets[v], 4U);
}

TEST_P(Adapt, AConditionPinsOnlyTheVerticesThatThereWere) {
  const MeshData before = shapes::kuhn(6);
  Mesh mesh(context(), before);
  const AdaptResult result =
      mesh.adapt({{"0.13"}}, {.max_cells = 20'000, .pins = {.where = "x < 0.4"}});
  EXPECT_LT(mesh.cell_count(), 6000U);
  EXPECT_GT(result.fit.quality.min, 0.45);
  const MeshData after = mesh.to_host();
  for (const Point& p : before.vertices) EXPECT_TRUE(p.x > 0.4 || keeps_vertex(after, p));
}

TEST_P(Adapt, WithNoTargetKeepsAboutTheCellsThatThereAre) {
  for (const MeshData& before : {shapes::kuhn(6), jittered_cube(6)}) {
    Mesh mesh(context(), before);
    for (int times = 0; times < 3; ++times) mesh.adapt();
    EXPECT_NEAR(static_cast<double>(mesh.cell_count()) / 1296, 1, 0.35);
  }
}

TEST_P(Adapt, MakesGoodCellsRoundPointsThatCrowdOrGrazeASurface) {
  const std::vector<Point> points{
      {1e-3, 0.4, 0.3}, {0, 2e-3, 0.7}, {0.6, 0.6, 0.4}, {0.601, 0.6, 0.4}};
  const auto [after, result] = run_step(shapes::kuhn(3), [&](Mesh& mesh) {
    mesh.insert(points);
    return mesh.adapt();
  });
  for (const Point& point : points) EXPECT_TRUE(keeps_vertex(after, point));
  EXPECT_GT(Mesh(context(), after).statistics().whole.min_dihedral_angle, 10);
  EXPECT_LT(after.element_count(3), 4000U);
}

TEST_P(Adapt, StretchedCellsPassThroughNoMuchLargerMesh) {
  for (const Point& sides : {Point{1, 1, 100}, Point{12, 12, 0.5}}) {
    const auto stretch = [&](const Point& p) {
      return Point{sides.x * p.x, sides.y * p.y, sides.z * p.z};
    };
    Mesh mesh(context(), shapes::mapped(shapes::kuhn(6), stretch));
    size_t peak = 0;
    const AdaptResult result = mesh.adapt({{"0.6"}}, {.step = watching_peak(peak)});
    EXPECT_LT(peak, 3 * mesh.cell_count());
    EXPECT_GT(result.fit.quality.min, 0.4);
  }
}

TEST_P(Adapt, SpendsLimitedCellsEvenly) {
  for (const Index n : {2, 10}) {
    Mesh mesh(context(), shapes::kuhn(n));
    size_t peak = 0;
    const AdaptResult result =
        mesh.adapt({{"0.01"}}, {.max_cells = 2000, .step = watching_peak(peak)});
    EXPECT_TRUE(result.reached_max_cells);
    EXPECT_LE(peak, std::max<size_t>(2000, 6 * n * n * n));
    EXPECT_THAT(mesh.cell_count(), AllOf(::testing::Gt(1300U), ::testing::Le(2000U)));
    EXPECT_GT(result.fit.unit_edges(), 0.9);
  }
  Mesh mesh(context(), shapes::kuhn(2));
  EXPECT_FALSE(mesh.adapt({{"0.3"}}, {.max_cells = 2000}).reached_max_cells);
  EXPECT_THROW(mesh.adapt({{"1e-5"}}), TooLarge);
}

TEST_P(Adapt, LeavesNoCellOverTheLargestVolume) {
  Mesh mesh(context(), shapes::kuhn(2));
  mesh.adapt({.size = {.max_volume = 1e-3}});
  EXPECT_LE(mesh.statistics().whole.volume.max, 1e-3);
  EXPECT_LT(mesh.cell_count(), 3000U);
}

TEST_P(Adapt, NeitherSplitsNorMovesWhatIsPinned) {
  const MeshData before = tagged_cube(4);
  const auto [after, result] = run_step(before, [](Mesh& mesh) {
    return mesh.adapt({{"0.1"}}, {.pins = {.regions = {2}, .surfaces = true}});
  });
  EXPECT_EQ(after.element_count(2), before.element_count(2));
  EXPECT_EQ(after.element_count(1), before.element_count(1));
  EXPECT_GT(after.element_count(3), before.element_count(3));
  EXPECT_EQ(Mesh(context(), after).statistics().regions[1].figures.cells, 192U);
  for (const Point& p : before.vertices) EXPECT_TRUE(p.x < 0.5 || keeps_vertex(after, p));
}

TEST_P(Adapt, TakesValuesFromTheOwnSideOfACrackOrAContact) {
  MeshData cracked = cracked_cube(4);
  // The upper lip has vertices of its own, so the field can jump across the crack.
  Field::Reals opening(cracked.vertices.size());
  for (size_t cell = 0; cell < cracked.element_count(3); ++cell) {
    for (size_t k = 0; k < 4 && centre_of(corners_of(cracked, 3, cell)).z > 0.5; ++k) {
      const Index vertex = cracked.cells.nodes[4 * cell + k];
      opening[vertex] = std::max(0.0, 0.5 - cracked.vertices[vertex].x);
    }
  }
  cracked.point_fields = {{"u", 1, opening}};
  MeshData pair = shapes::together(shapes::kuhn(2), shapes::placed(shapes::kuhn(2), {0, 0, 0.5}));
  pair.point_fields = {{"u", 1, Field::Reals(54)}};
  std::fill_n(std::get<Field::Reals>(pair.point_fields[0].values).begin(), 27, 1);

  const auto adapted = [&](const MeshData& before) {
    return run_step(before, [](Mesh& mesh) { return mesh.adapt({{"0.17"}}); }).first;
  };
  const MeshData after = adapted(cracked);
  const auto& u = std::get<Field::Reals>(after.point_fields[0].values);
  for (size_t i = 0; i < after.cells.nodes.size(); ++i) {
    const Point p = after.vertices[after.cells.nodes[i]];
    if (p.z != 0.5 || p.x > 0.5) continue;
    const bool is_above = centre_of(corners_of(after, 3, i / 4)).z > 0.5;
    ASSERT_NEAR(u[after.cells.nodes[i]], is_above ? 0.5 - p.x : 0, 1e-14);
  }
  const MeshData both = adapted(pair);
  const auto& body = std::get<Field::Reals>(both.point_fields[0].values);
  for (size_t i = 0; i < both.cells.nodes.size(); ++i)
    ASSERT_EQ(body[both.cells.nodes[i]], body[both.cells.nodes[i - i % 4]]);
}

TEST_P(Adapt, CanBeReadAndCancelledAfterAnyRound) {
  const MeshData before = with_fields(tagged_cube(4));
  Mesh mesh(context(), before);
  const auto look = [&](const Progress& progress) {
    if (progress.rounds % 8 == 0) {
      EXPECT_THAT(conservation_faults(before, mesh.to_host()), IsEmpty());
    }
    return progress.rounds < 40;
  };
  const AdaptResult result = mesh.adapt({{"0.1 + 0.6 * y"}}, {.step = {.on_round = look}});
  EXPECT_TRUE(result.cancelled);
  EXPECT_EQ(result.rounds.size(), 40U);
  expect_weights_give_positions(before, mesh.to_host(), result.transfer);
}

TEST_P(Adapt, RefusesWhatIsNoMetricAndChangesNothing) {
  Mesh mesh(context(), shapes::kuhn(1));
  const MeshData before = mesh.to_host();
  const auto expect_refused = [&](const AdaptTarget& target, const std::string& words) {
    EXPECT_THAT([&] { mesh.adapt(target); }, ThrowsMessage<InvalidInput>(HasSubstr(words)));
    EXPECT_TRUE(mesh.to_host() == before);
  };
  std::vector<double> rows;
  for (int v = 0; v < 8; ++v) rows.insert(rows.end(), {1, 1, 1, v == 5 ? 2.0 : 0.0, 0, 0});
  expect_refused({.vertex_metrics = MatrixView(rows.data(), 8, 6)}, "at vertex 5,");
  expect_refused({.vertex_metrics = MatrixView(rows.data(), 8, 3)}, "has 3 components");
  expect_refused({.metric = "1; 1; x - 0.5; 0; 0; 0"}, "not positive definite");
  expect_refused({.metric = "1; 1; 1"}, "nor six expressions");
  expect_refused({{"x"}}, "the size is 0 at (0, 0, 0)");
  expect_refused({{"abs(x - 0.3)"}}, "tends to 0");
  expect_refused({.bounds = {.min_size = 2, .max_size = 1}}, "min_size is 2");
  expect_refused({.bounds = {.gradation = 1}}, "gradation is 1");
}

ON_BOTH_BACKENDS(ErrorMetric);

/// The same on this back end as on one CPU thread.
std::vector<double> metric_of_error(const Context& context, const MeshData& data,
                                    const std::vector<double>& values,
                                    const ErrorMetricOptions& options) {
  const MatrixView rows(values.data(), data.vertices.size(), values.size() / data.vertices.size());
  std::vector<double> metrics = Mesh(context, data).error_metric(rows, options).to_host();
  EXPECT_EQ(metrics, Mesh(Context({.threads = 1}), data).error_metric(rows, options).to_host());
  return metrics;
}

/// The place of the middle vertex's metric in that of Kuhn-8.
constexpr size_t middle_of_kuhn_8 = size_t{6} * 364;

TEST_P(ErrorMetric, OfAQuadraticHasTheShapeOfItsHessian) {
  const MeshData data = shapes::kuhn(8);
  const std::vector<double> values =
      at_vertices(data, [](const Point& p) { return p.x * p.x - 4 * p.y * p.y + 9 * p.z * p.z; });
  const std::vector<double> m =
      metric_of_error(context(), data, values, {.bounds = {.gradation = 99}});
  EXPECT_NEAR(m[middle_of_kuhn_8 + 1] / m[middle_of_kuhn_8], 4, 1e-9);
  EXPECT_NEAR(m[middle_of_kuhn_8 + 2] / m[middle_of_kuhn_8], 9, 1e-9);
  const std::vector<double> round = metric_of_error(context(), data, values, {.isotropic = true});
  EXPECT_EQ(round[middle_of_kuhn_8], round[middle_of_kuhn_8 + 2]);
}

TEST_P(ErrorMetric, WeighsColumnsAlikeWhateverTheirUnits) {
  const MeshData data = shapes::kuhn(8);
  std::vector<double> values;
  for (const Point& p : data.vertices)
    values.insert(values.end(), {1e9 * p.x * p.x, 1e-9 * p.y * p.y});
  const std::vector<double> m = metric_of_error(context(), data, values, {});
  EXPECT_NEAR(m[middle_of_kuhn_8 + 1] / m[middle_of_kuhn_8], 1, 0.01);
  EXPECT_LT(m[middle_of_kuhn_8 + 2], m[middle_of_kuhn_8] / 4);
}

TEST_P(ErrorMetric, GivesAboutTheVerticesAskedForEvenIfTheFieldIsFlatOrNoise) {
  const MeshData data = jittered_cube(6);
  shapes::Random random(1);
  const std::vector<std::function<double(const Point&)>> fields{
      [](const Point& /*p*/) { return 3; },
      [](const Point& p) { return static_cast<float>(linear_function(p)); },
      [&](const Point& /*p*/) { return random(); },
      [](const Point& p) { return std::tanh(8 * (p.x + p.y - 1)); }};
  for (size_t k = 0; k < fields.size(); ++k) {
    const std::vector<double> m =
        metric_of_error(context(), data, at_vertices(data, fields[k]), {600});
    Mesh mesh(context(), data);
    mesh.adapt({.vertex_metrics = MatrixView(m.data(), m.size() / 6, 6)});
    EXPECT_NEAR(static_cast<double>(mesh.vertex_count()), 600, 150) << k;
    EXPECT_GT(mesh.statistics().whole.quality.mean(), k < 3 ? 0.6 : 0) << k;
  }
}

TEST_P(ErrorMetric, RefusesMissingValues) {
  std::vector<double> values(8);
  values[6] = NAN;
  EXPECT_THAT([&] { (void)Mesh(context(), shapes::kuhn(1)).error_metric(values); },
              ThrowsMessage<InvalidInput>(HasSubstr("not finite at vertex 6,")));
}

}  // namespace
}  // namespace tetrefine::testing
