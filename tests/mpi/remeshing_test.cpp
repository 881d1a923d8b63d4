// The cuts must leave no trace.

#include <cmath>
#include <mutex>

#include "kernels/mesh/lining.hpp"
#include "mpi/api/distributed_mesh.hpp"
#include "tests/mpi/support.hpp"
#include "tests/support/round_parts.hpp"

namespace tetrefine::testing {
namespace {

void expect_like(const Summary& quality, const Summary& serial) {
  EXPECT_GE(quality.mean(), 0.99 * serial.mean());
  EXPECT_GE(quality.min, 0.8 * serial.min);
}

void expect_like(const AdaptResult& result, const AdaptResult& serial) {
  EXPECT_GE(result.fit.unit_edges(), 0.99 * serial.fit.unit_edges());
  expect_like(result.fit.quality, serial.fit.quality);
  EXPECT_NEAR(
      static_cast<double>(result.fit.quality.count) / static_cast<double>(serial.fit.quality.count),
      1, 0.05);
}

/// Returns the mesh on the ranks.
mpi::Mesh expect_like_one_rank(const MeshData& first,
                               const std::function<AdaptResult(Mesh&)>& adapt) {
  mpi::Mesh mesh = balanced(first);
  const AdaptResult result = adapt(mesh);
  EXPECT_NO_THROW(mesh.validate());
  EXPECT_LE(mesh.cell_count() * rank_count(), mesh.whole_cell_count() * 11 / 10 + 4);
  if (own_rank() != 0) return mesh;
  Mesh serial = on_one_rank(first);
  expect_like(result, adapt(serial));
  return mesh;
}

TEST(Remeshing, GrowsFromOneCubeToASize) {
  expect_like_one_rank(shapes::kuhn(1),
                       [](Mesh& mesh) { return mesh.adapt({{"0.04 + 0.25 * abs(x - 0.5)"}}); });
}

TEST(Remeshing, ShrinksToASize) {
  expect_like_one_rank(jittered_cube(16),
                       [](Mesh& mesh) { return mesh.adapt({{"0.1 + 0.1 * z"}}); });
}

TEST(Remeshing, StretchesCellsAlongALayer) {
  // The layer lies on vertices, and between them.
  for (const int cubes : {8, 7}) {
    expect_like_one_rank(shapes::kuhn(cubes), [](Mesh& mesh) {
      return mesh.adapt({.metric = "64; 64; (0.002 + 0.3 * abs(z - 0.5))^-2; 0; 0; 0"});
    });
  }
}

TEST(Remeshing, FollowsTheErrorOfAField) {
  expect_like_one_rank(shapes::kuhn(10), [](Mesh& mesh) {
    std::vector<double> values;
    for (const auto& [x, y, z] : mesh.to_host().vertices)
      values.push_back(std::tanh(8 * (x * x + y - z - 0.3)));
    return mesh.adapt({.vertex_metrics = mesh.error_metric(values, {.vertices = 2000})});
  });
}

TEST(Remeshing, GradesAcrossCuts) {
  expect_like_one_rank(shapes::kuhn(6), [](Mesh& mesh) {
    return mesh.adapt({.size = {"x < 0.2 && y < 0.45 ? 0.05 : 1"}, .bounds = {.gradation = 1.2}});
  });
}

TEST(Remeshing, KeepsToOneBudget) {
  mpi::Mesh mesh = balanced(shapes::kuhn(6));
  EXPECT_TRUE(mesh.adapt({{"0.01 + 0.05 * x"}}, {.max_cells = 6000}).reached_max_cells);
  EXPECT_LE(mesh.whole_cell_count(), 6000);
  EXPECT_GE(mesh.whole_cell_count(), 4500);
}

TEST(Remeshing, ComesUpToABudgetFromBelow) {
  const AdaptTarget layer{.metric = "400; 400; (0.002 + 0.1 * abs(z - 0.5))^-2; 0; 0; 0"};
  mpi::Mesh mesh = balanced(shapes::kuhn(7));
  const AdaptResult result = mesh.adapt(layer, {.max_cells = 6000});
  EXPECT_LE(mesh.whole_cell_count(), 6000);
  EXPECT_GE(mesh.whole_cell_count(), 5100);
  if (own_rank() != 0) return;
  const MetricFit serial = on_one_rank(shapes::kuhn(7)).adapt(layer, {.max_cells = 6000}).fit;
  EXPECT_GE(result.fit.unit_edges(), serial.unit_edges());
  expect_like(result.fit.quality, serial.quality);
}

TEST(Remeshing, ResolvesSmallFeaturesUnderABudget) {
  // Two pins close together, in the middle, where the cuts cross.
  Mesh serial = on_one_rank(shapes::kuhn(4));
  serial.insert(std::vector<Point>{{0.5, 0.5, 0.49}, {0.501, 0.5, 0.49}});
  mpi::Mesh mesh = balanced(serial.to_host());
  const auto least_quality = [](Mesh& each) {
    return each.adapt({{"0.05"}}, {.max_cells = 4000}).fit.quality.min;
  };
  EXPECT_GE(least_quality(mesh), 0.8 * least_quality(serial));
}

TEST(Remeshing, CountsTheEdgesOfACutOnce) {
  mpi::Mesh mesh = balanced(jittered_cube(4));
  const MetricFit fit = mesh.adapt({{"0.2"}}).fit;
  const MeshData whole = whole_of(mesh);
  // By Euler's formula for a ball.
  EXPECT_EQ(fit.length.count,
            whole.vertices.size() + whole.element_count(3) + boundary_of(whole).size() / 2 - 1);
}

TEST(Remeshing, FollowsCurvedSurfaces) {
  const RoundPart part = pipe();
  const mpi::Mesh mesh = expect_like_one_rank(part.tagged(8), [](Mesh& curved) {
    curved.curve();
    return curved.adapt({{"0.15"}});
  });
  EXPECT_LT(part.largest_gap(whole_of(mesh)), 1e-7);
  EXPECT_EQ(mesh.surface_fit().patches, [&] {
    Mesh serial = on_one_rank(part.tagged(8));
    serial.curve();
    return serial.surface_fit().patches;
  }());
}

double largest_move_on_landing_again(const Mesh& mesh) {
  mpi::Distribution& own = mpi::distribution_of(mesh);
  const std::lock_guard turn(detail::Access::backend_of(own.context));
  mpi::Piece piece = own.download();
  const std::vector<Point> before = piece.data.vertices;
  std::ranges::replace(piece.lining.landings, cpu::landing::done, cpu::landing::due);
  own.adopt(std::move(piece));
  own.peers->are_in_step = false;
  if (own.cell_count() > 0) own.part->land({});
  const std::vector<Point> after = own.points();
  double largest = 0;
  for (std::size_t i = 0; i < before.size(); ++i)
    largest = std::max(largest, distance(before[i], after[i]));
  return largest;
}

TEST(Remeshing, HoldsOnlyTheSurfaceThatItsCellsNeed) {
  const RoundPart part = bend();
  const MeshData input = shapes::mapped(shapes::kuhn(20), part.from_cube);
  const auto facets_held = [](const Mesh& mesh) {
    return mpi::distribution_of(mesh).part->lining().surface->facet_count();
  };
  mpi::Mesh mesh = all_on_last_rank(input);
  mesh.curve();
  const std::size_t all = boundary_of(input).size();
  EXPECT_EQ(facets_held(mesh), own_rank() == rank_count() - 1 ? all : 0);
  // Its share, and a margin round it.
  const std::size_t most = all / rank_count() + all / 4;
  mesh.rebalance();
  EXPECT_LE(facets_held(mesh), most);
  mesh.adapt({{"0.12"}});
  EXPECT_LE(facets_held(mesh), most);

  // Whatever it has dropped comes back with the cells.
  mesh.migrate(std::vector(mesh.cell_count(), 0));
  EXPECT_EQ(facets_held(mesh), own_rank() == 0 ? all : 0);
  const MeshData whole = whole_of(mesh);
  // The facets are 6e-4 from the tori.
  EXPECT_LT(part.largest_gap(whole), 3e-5);
  EXPECT_LT(largest_move_on_landing_again(mesh), 1e-9);
}

TEST(Remeshing, LandsOnAGivenSurface) {
  // Where the inner planes meet the top are corners, which cannot move.
  mpi::Mesh mesh = balanced(tagged_cube(8));
  mesh.curve(
      {.curved = false, .surfaces = {{"10", "z - 1 - x * (1 - x) * (x - 0.5) * y * (1 - y)"}}});
  for (const auto& [x, y, z] : whole_of(mesh).vertices) {
    if (z < 0.99) continue;
    EXPECT_NEAR(z, 1 + x * (1 - x) * (x - 0.5) * y * (1 - y), 1e-9);
  }
}

TEST(Remeshing, CoarsensAndImprovesAsOneRankDoes) {
  Mesh serial = on_one_rank(shapes::kuhn(8));
  serial.insert(shapes::random_points(2000), {.delaunay = true});
  serial.release_inserted();
  mpi::Mesh mesh = balanced(serial.to_host());
  for (Mesh* each : std::array<Mesh*, 2>{&serial, &mesh}) each->improve();
  expect_like(mesh.statistics().whole.quality, serial.statistics().whole.quality);
  mesh = balanced(serial.to_host());
  for (Mesh* each : std::array<Mesh*, 2>{&serial, &mesh}) each->coarsen({"0.22"});
  expect_like(mesh.statistics().whole.quality, serial.statistics().whole.quality);
  EXPECT_LE(mesh.whole_cell_count(), serial.cell_count() * 21 / 20);
}

TEST(Remeshing, ReadsTheShapesOfCellsOnlyAtTheStart) {
  const std::array<std::function<void(Mesh&)>, 3> steps{
      [](Mesh& mesh) { mesh.adapt({{"0.6 * edge"}}); },
      [](Mesh& mesh) { mesh.coarsen({"2 * edge"}); },
      [](Mesh& mesh) { mesh.coarsen({"0.4"}, {.pins = {.where = "quality < 0.5"}}); }};
  for (const auto& step : steps) {
    Mesh serial = on_one_rank(jittered_cube(10));
    mpi::Mesh mesh = balanced(jittered_cube(10));
    step(serial);
    step(mesh);
    EXPECT_NEAR(
        static_cast<double>(mesh.whole_cell_count()) / static_cast<double>(serial.cell_count()), 1,
        0.2);
  }
}

double wave(const Point& p) { return 2 + std::sin(9 * p.x + 5 * p.y) * std::cos(7 * p.z); }

std::vector<double> waves_at(const std::vector<Point>& points, double factor = 1) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point& point : points) values.push_back(factor * wave(point));
  return values;
}

/// What the linear interpolant of `wave` on `input` is at the vertices of a mesh.
std::vector<double> sampled_waves(const MeshData& input, const Mesh& mesh, double factor = 1) {
  const Mesh serial = on_one_rank(input);
  return serial
      .sample(serial.locate_nearest(mesh.to_host().vertices), Domain::vertices,
              waves_at(input.vertices, factor))
      .to_host();
}

auto is_to_rounding(const std::vector<double>& values) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-12), values);
}

TEST(Remeshing, TakesFieldsFromTheInput) {
  const auto expect_from_input = [](const MeshData& input, bool is_curved, const auto& step) {
    mpi::Mesh mesh = balanced(input);
    if (is_curved) mesh.curve();
    const std::vector<double> old = waves_at(mesh.to_host().vertices);
    mesh.set_field(Domain::vertices, "u", old);
    const Transfer transfer = step(mesh).transfer;
    const std::vector<double> values = copied<double>(mesh, mesh.field(Domain::vertices, "u"));
    EXPECT_THAT(values, is_to_rounding(sampled_waves(input, mesh)));
    EXPECT_EQ(transfer.vertex_values(old).to_host(), values);
  };
  const MeshData cube = jittered_cube(6);
  expect_from_input(cube, false, [](Mesh& mesh) { return mesh.coarsen({"0.4"}); });
  expect_from_input(cube, false, [](Mesh& mesh) { return mesh.improve({.quality = 0.7}); });
  expect_from_input(cube, false, [](Mesh& mesh) { return mesh.adapt({{"0.1 + 0.1 * x"}}); });
  expect_from_input(shapes::kuhn(2), false, [](Mesh& mesh) { return mesh.adapt({{"0.12"}}); });
  expect_from_input(pipe().tagged(6), true, [](Mesh& mesh) { return mesh.adapt({{"0.25"}}); });
}

TEST(Remeshing, LeavesTheGapsOfAFieldWhereTheyWere) {
  mpi::Mesh mesh = balanced(shapes::kuhn(4));
  std::vector<double> values;
  for (const Point& p : mesh.to_host().vertices) values.push_back(p.x < 0.6 ? 1 : std::nan(""));
  mesh.set_field(Domain::vertices, "u", values);
  mesh.adapt({{"0.11"}});
  values = copied<double>(mesh, mesh.field(Domain::vertices, "u"));
  const std::vector<Point> points = mesh.to_host().vertices;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double beyond = points[i].x - 0.5;
    wrong += std::abs(beyond) > 1e-9 && std::isnan(values[i]) != (beyond > 0) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 0U);
}

TEST(Remeshing, TakesSizesFromTheInput) {
  const MeshData cube = jittered_cube(6);
  mpi::Mesh mesh = balanced(cube);
  const std::vector<double> metrics =
      mesh.adapt({{.vertex_sizes = waves_at(mesh.to_host().vertices, 0.07)}},
                 {.record_metric = true})
          .metrics.to_host();
  std::vector<double> sizes;
  for (std::size_t i = 0; i < metrics.size(); i += 6) sizes.push_back(1 / std::sqrt(metrics[i]));
  EXPECT_THAT(sizes, is_to_rounding(sampled_waves(cube, mesh, 0.07)));
}

TEST(Remeshing, KeepsTheFieldsOfOverlappingBodiesApart) {
  MeshData bodies = shapes::kuhn(4);
  const MeshData other = shapes::mapped(bodies, [](const Point& p) {
    return Point{p.x + 0.3, p.y + 0.1, p.z + 0.2};
  });
  Field::Reals values(125, 1);
  values.resize(250, 2);
  bodies.point_fields = {{"body", 1, values}};
  bodies.vertices.insert(bodies.vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const Index node : other.cells.nodes) bodies.cells.nodes.push_back(125 + node);
  mpi::Mesh mesh = balanced(bodies);
  mesh.adapt({{"0.17"}});
  const MeshData whole = whole_of(mesh);
  values = std::get<Field::Reals>(whole.point_fields[0].values);
  const std::vector<Index>& nodes = whole.cells.nodes;
  std::size_t mixed = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i)
    mixed += values[nodes[i]] != values[nodes[i - i % 4]] ? 1 : 0;
  EXPECT_EQ(mixed, 0);
}

TEST(Remeshing, KeepsPinsAndSizesThatAreGivenAsArrays) {
  mpi::Mesh mesh = balanced(shapes::kuhn(10));
  std::vector<std::uint8_t> pins;
  for (const Point& vertex : mesh.to_host().vertices) pins.push_back(vertex.x == 0.5 ? 1 : 0);
  mesh.coarsen({.vertex_sizes = std::vector(pins.size(), 1.0)}, {.pins = {.vertices = pins}});
  const std::vector<Point> left = whole_of(mesh).vertices;
  EXPECT_EQ(std::ranges::count(left, 0.5, &Point::x), 121);
  EXPECT_LT(left.size(), 500);
}

}  // namespace
}  // namespace tetrefine::testing
