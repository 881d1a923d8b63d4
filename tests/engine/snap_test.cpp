// Points that are nearly, but not exactly, on a vertex, an edge, a face or a surface.

#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "tests/support/assemblies.hpp"
#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

/// Snapping is the same for fracture and for cavities, so the broad tests try both.
ON_BOTH_BACKENDS(Snap);

using Points = std::vector<Point>;

Points on_top(std::size_t count) {
  return shapes::mapped(shapes::random_points(count), [](const Point& p) {
    return Point{p.x, p.y, 1};
  });
}

Points as_typed(const Points& points, const shapes::PointMap& place, int decimals) {
  return shapes::mapped(points, [&](const Point& p) { return typed(place(p), decimals); });
}

/// The points whose vertex is on no triangle of the top, or farther away than `limit`.
std::size_t count_off_the_top(const MeshData& mesh, const InsertResult& result, double limit) {
  std::set<Index> top;
  for (std::size_t i = 0; i < mesh.triangles.nodes.size(); ++i) {
    if (mesh.triangles.tags[i / 3] == top_tag) top.insert(mesh.triangles.nodes[i]);
  }
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  return std::count_if(receipts.begin(), receipts.end(), [&](const PointReceipt& receipt) {
    return !top.contains(receipt.vertex) || receipt.distance > limit;
  });
}

/// Points in cells, on faces, on edges and at vertices: exact, rounded, nudged and repeated.
Points mixed_points(const MeshData& mesh, shapes::Random& random, double nudge) {
  Points points;
  for (int i = 0; i < 600; ++i) {
    Points corners = corners_of(mesh, 3, random.below(mesh.element_count(3)));
    std::swap(corners[0], corners[random.below(4)]);
    std::swap(corners[1], corners[1 + random.below(3)]);
    Point p = corners[0];
    for (std::size_t k = 1, last = random.below(4); k <= last; ++k) {
      p = shapes::between(p, corners[k], random.below(3) == 0 ? 0.5 : random());
    }
    if (random.below(8) == 0 && i > 0) p = points[random.below(points.size())];
    if (random.below(3) == 0) {
      const double step = nudge * std::pow(1e-9, random() * random());
      p = {p.x + step * (random() - 0.5), p.y + step * (random() - 0.5),
           p.z + step * (random() - 0.5)};
    }
    points.push_back(p);
  }
  return points;
}

/// Ground 1000 wide and deep, with its top at z = 500.
MeshData wide_ground() {
  return with_fields(shapes::mapped(shapes::kuhn(1), [](const Point& p) {
    return Point{1000 * p.x, 1000 * p.y, 1000 * p.z - 500};
  }));
}

/// At map coordinates, where single precision has steps of half a metre.
MeshData single_precision_block() {
  MeshData block = shapes::mapped(shapes::kuhn(2), [](const Point& p) {
    return Point{512000 + 90 * p.x, 5712000 + 90 * p.y, 90 * p.z};
  });
  block.coordinate_epsilon = 0x1p-23;
  return block;
}

std::vector<Index> vertices_of_points(const InsertResult& result) {
  std::vector<Index> vertices;
  for (const PointReceipt& receipt : result.receipts.to_host()) vertices.push_back(receipt.vertex);
  return vertices;
}

/// The points that have no vertex, or share one with a point farther away than `limit`.
std::size_t count_confused(const Points& points, const InsertResult& result, double limit) {
  const std::vector<Index> vertices = vertices_of_points(result);
  std::map<Index, Point> firsts;
  std::size_t count = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point first = firsts.emplace(vertices[i], points[i]).first->second;
    count += vertices[i] == no_index || distance(first, points[i]) > limit ? 1 : 0;
  }
  return count;
}

TEST_P(Snap, RoundedMidpointsGiveEightTimesTheCells) {
  const auto tiny = [](const Point& p) {
    return shapes::rotated({0x1p-30 * p.x, 0x1p-30 * p.y, 0x1p-30 * p.z});
  };
  for (const shapes::PointMap& place :
       {shapes::PointMap(shapes::rotated), {tiny}, {in_the_field}}) {
    const MeshData cube = with_fields(shapes::mapped(tagged_cube(6), place));
    const Points midpoints = shapes::edge_midpoints(cube);
    const auto [after, result] = insert(cube, midpoints);
    EXPECT_THAT(refinement_faults(cube, after, 1e-11), IsEmpty());
    EXPECT_EQ(after.element_count(3), 8 * cube.element_count(3));
    EXPECT_EQ(result.count(PointStatus::edge), midpoints.size());
    for (const PointReceipt& receipt : result.receipts.to_host()) ASSERT_EQ(receipt.distance, 0);
  }
}

TEST_P(Snap, TypedElectrodesLandOnASlopingSurface) {
  const MeshData ground = with_fields(shapes::mapped(jittered_cube(6), in_the_field));
  for (const bool delaunay : {false, true}) {
    const auto [after, result] =
        insert(ground, as_typed(on_top(200), in_the_field, 6), {.delaunay = delaunay});
    EXPECT_THAT(refinement_faults(ground, after, 1e-11), IsEmpty());
    EXPECT_EQ(after.vertices.size(), ground.vertices.size() + 200);
    EXPECT_EQ(count_off_the_top(after, result, 1e-6), 0U);
  }
}

TEST_P(Snap, CoarselyTypedPointsLandOnTheirSide) {
  const MeshData cube = shapes::mapped(tagged_cube(2), shapes::rotated);
  for (const bool delaunay : {false, true}) {
    const auto [after, result] = insert(cube, as_typed(on_top(5000), shapes::rotated, 4),
                                        {.snap_distance = 1e-4, .delaunay = delaunay});
    EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
    EXPECT_EQ(count_off_the_top(after, result, 3e-4), 0U);
  }
}

TEST_P(Snap, PointsExactlyTheSnapDistanceFromASurfaceDoNotBendIt) {
  const MeshData cube = tagged_cube(2);
  const Points points = as_typed(
      shapes::random_points(3000), [](const Point& p) { return p; }, 2);
  const auto [after, result] = insert(cube, points, {.snap_distance = 0.01});
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_EQ(result.count(PointStatus::failed) + result.count(PointStatus::outside), 0U);
}

TEST_P(Snap, DuplicatesAndNearVerticesMerge) {
  const MeshData cube = shapes::mapped(shapes::kuhn(2), shapes::rotated);
  Points points;
  for (const Point& v : cube.vertices) points.push_back({std::nextafter(v.x, 9), v.y, v.z});
  points.insert(points.end(), 500, shapes::rotated({0.3, 0.2, 0.1}));
  const auto [after, result] = insert(cube, points);
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  for (Index i = 0; i < points.size(); ++i) EXPECT_EQ(receipts[i].vertex, std::min(i, 27U));
  EXPECT_EQ(receipts[27].status, PointStatus::interior);
  EXPECT_EQ(receipts[5].distance, points[5].x - cube.vertices[5].x);
  EXPECT_EQ(result.count(PointStatus::merged), points.size() - 1);
  EXPECT_EQ(result.rounds.size(), 1U);
}

TEST_P(Snap, APointInTheNotchIsOutside) {
  const MeshData ell = shapes::kuhn(2, [](Index i, Index j, Index /*k*/) { return i + j < 2; });
  const auto [after, result] = insert(ell, {{0.75, 0.625, 0.3}, {0.9, 0.2, 0.3}, {0.2, 0.2, 4}});
  EXPECT_EQ(result.receipts.to_host(),
            (std::vector<PointReceipt>{{no_index, PointStatus::outside, 0.125},
                                       {27, PointStatus::interior, 0},
                                       {no_index, PointStatus::outside, 3}}));
}

TEST_P(Snap, SinglePrecisionWidensTheSnapDistance) {
  MeshData cell = shapes::mapped(single_cell(), [](const Point& p) {
    return Point{p.x + 1000, p.y, p.z};
  });
  const Points below{{1000.25, 0.25, -1e-4}};
  EXPECT_EQ(insert(cell, below).second.count(PointStatus::outside), 1U);
  cell.coordinate_epsilon = 0x1p-23;
  EXPECT_EQ(insert(cell, below).first.vertices.back(), (Point{1000.25, 0.25, 0}));
}

TEST_P(Snap, AGivenDistanceIsObeyedInSinglePrecision) {
  const MeshData block = single_precision_block();
  Points probes;
  for (int i = 0; i < 40; ++i) probes.push_back({512013.3, 5712014.4, 89.9 - 0.25 * i});
  for (const bool delaunay : {false, true}) {
    const auto [after, result] =
        insert(block, probes, {.snap_distance = 1e-3, .delaunay = delaunay});
    EXPECT_EQ(count_confused(probes, result, 0), 0U);
    EXPECT_EQ(after.vertices.size(), block.vertices.size() + 40);
  }
  const Points above{{512013.3, 5712014.4, 90.1}};
  const Mesh mesh(context(), block);
  EXPECT_NE(mesh.locate(above).cells.to_host()[0], no_index);
  EXPECT_EQ(mesh.locate(above, 1e-3).cells.to_host()[0], no_index);
}

TEST_P(Snap, ProbesNearerThanSinglePrecisionStayWhereTheyAre) {
  const MeshData block = single_precision_block();
  Points probes;
  for (int i = 0; i < 40; ++i) probes.push_back({512013.3, 5712024.4, 90.15 - 0.25 * i});
  for (const bool delaunay : {false, true}) {
    const auto [after, result] = insert(block, probes, {.delaunay = delaunay});
    EXPECT_THAT(refinement_faults(block, after), IsEmpty());
    const std::vector<Index> vertices = vertices_of_points(result);
    EXPECT_EQ(after.vertices.at(vertices[0]), (Point{512013.3, 5712024.4, 90}));
    for (std::size_t i = 1; i < 40; ++i) EXPECT_EQ(after.vertices.at(vertices[i]), probes[i]);
  }
}

TEST_P(Snap, APointBesideAnotherKeepsItsOwnPlace) {
  const MeshData ground = wide_ground();
  for (const auto& [first, second] : std::vector<std::pair<Point, Point>>{
           {{400, 300, 500}, {400, 300, 499.9995}},     // on the ground, and under it
           {{400, 300, 500}, {400, 300.0005, 500}},     // both on the ground
           {{400, 0, 500}, {400, 0.0005, 500}},         // on an edge, and beside it
           {{1000, 0, 500}, {999.9996, 0.0003, 500}},   // at a vertex, and beside it
           {{400, 300, 200}, {400, 300, 199.9995}}}) {  // both deep down
    for (const Points& points : {Points{first, second, second}, Points{second, first, second}}) {
      for (const bool delaunay : {false, true}) {
        const auto [after, result] = insert(ground, points, {.delaunay = delaunay});
        EXPECT_THAT(refinement_faults(ground, after), IsEmpty());
        const std::vector<Index> vertices = vertices_of_points(result);
        const std::size_t at = points[0] == first ? 0 : 1;
        EXPECT_EQ(after.vertices.at(vertices[at]), first);
        EXPECT_EQ(vertices[1 - at], vertices[2]);
        EXPECT_EQ(after.vertices.at(vertices[2]), second);
      }
    }
  }
}

TEST_P(Snap, AGivenDistanceMergesPointsWithEachOther) {
  const Points points{{400, 300, 500}, {400, 300, 499.9995}, {400, 300, 9}, {400, 300, 9.0005}};
  EXPECT_EQ(insert(wide_ground(), points, {.snap_distance = 1e-3}).first.vertices.size(), 8 + 2U);
}

TEST_P(Snap, PointsAboveEachOtherAllReachTheSurface) {
  const MeshData ground = wide_ground();
  // So many that they need a tree.
  Points points(3000, Point{400, 300, 500.00005});
  for (int i = 0; i < 8; ++i) {
    const double up = 1e-4 * i;
    points.insert(points.end(), {{400, 300, 500 + up}, {-up, -up, 500 + up}, {700, -up, 500 + up}});
  }
  for (const bool delaunay : {false, true}) {
    const auto [after, result] = insert(ground, points, {.delaunay = delaunay});
    EXPECT_THAT(refinement_faults(ground, after), IsEmpty());
    EXPECT_EQ(count_confused(points, result, 0), 0U);
    EXPECT_EQ(after.vertices.size(), 8 + 24U);
    for (const PointReceipt& receipt : result.receipts.to_host()) ASSERT_LT(receipt.distance, 5e-3);
  }
}

TEST_P(Snap, TightClustersOnSlopingSurfacesGetAVertexEach) {
  const MeshData cube = shapes::mapped(shapes::kuhn(2), shapes::rotated);
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    shapes::Random random(seed);
    Points points;
    for (int cluster = 0; cluster < 40; ++cluster) {
      const Point centre{random(), cluster % 2 == 0 ? random() : 1, 1};
      for (int i = 0; i < 8; ++i) {
        const auto near = [&, spread = 4e-7 * std::pow(1e-5, random())](double value) {
          return value + spread * (2 * random() - 1);
        };
        points.push_back(shapes::rotated({near(centre.x), near(centre.y), near(centre.z)}));
      }
    }
    const auto [after, result] = insert(cube, points, {.delaunay = seed % 2 == 1});
    EXPECT_THAT(refinement_faults(cube, after, 1e-10), IsEmpty()) << seed;
    EXPECT_EQ(count_confused(points, result, 1e-12), 0U) << seed;
  }
}

TEST_P(Snap, InsertingTheSamePointsAgainChangesNothing) {
  const MeshData ground = wide_ground();
  const Points points{{400, 300, 500},      {400, 300, 499.9995}, {400, 300, 500.0002},
                      {700, 200, 499.9995}, {600, 0.0002, 500},   {999.9999, 0.0001, 500},
                      {100, 700, 20},       {100, 700, 20.0001}};
  for (const bool delaunay : {false, true}) {
    Mesh mesh(context(), ground);
    const InsertResult first = mesh.insert(points, {.delaunay = delaunay});
    EXPECT_EQ(count_confused(points, first, 0), 0U);
    const MeshData once = mesh.to_host();
    EXPECT_EQ(vertices_of_points(mesh.insert(points, {.delaunay = delaunay})),
              vertices_of_points(first));
    EXPECT_TRUE(mesh.to_host() == once);
  }
}

TEST_P(Snap, APointOnAnUnusedVertexBringsItIntoTheMesh) {
  MeshData loose = shapes::kuhn(1);
  loose.vertices.insert(loose.vertices.end(),
                        {{0.3, 0.4, 0.5}, {0.6, 0.2, 1}, {0.7, 0.7, 0.2}, {0.5, 0, 0}});
  loose = with_fields(loose);
  auto& values = std::get<Field::Reals>(loose.point_fields[0].values);
  values[2 * 8] = 77;
  const Points points{
      {0.3, 0.4, 0.5 + 3e-7}, {0.3, 0.4, 0.5 + 1e-7}, {0.6, 0.2, 1}, {0.6, 0.2, 1}, {0.5, 0, 0},
      {0.1, 0.8, 0.3}};
  for (const bool delaunay : {false, true}) {
    const auto [after, result] = insert(loose, points, {.delaunay = delaunay});
    EXPECT_THAT(validity_faults(after), IsEmpty());
    const auto is_new = ::testing::Ge(12U);
    EXPECT_THAT(vertices_of_points(result), ::testing::ElementsAre(is_new, 8, 9, 9, 11, is_new));
    EXPECT_NEAR(result.receipts.to_host()[1].distance, 1e-7, 1e-15);
    ASSERT_EQ(after.vertices.size(), 14U);
    EXPECT_EQ(Points(after.vertices.begin(), after.vertices.begin() + 12), loose.vertices);
    EXPECT_EQ(std::set(after.cells.nodes.begin(), after.cells.nodes.end()).size(), 13U);
    EXPECT_EQ(std::get<Field::Reals>(after.point_fields[0].values)[2 * 8], 77);
    expect_weights_give_positions(loose, after, result.transfer);
  }
  EXPECT_THAT(vertices_of_points(insert(loose, points, {.snap_distance = 1e-3}).second),
              ::testing::ElementsAre(8, 8, 9, 9, 11, 12));
}

TEST_P(Snap, AnUnusedVertexJustOffASurfaceMovesOntoIt) {
  MeshData loose = shapes::kuhn(1);
  const Points points{{0.6, 0.2, 1 + 1e-7}, {0.3, 0.6, 1 - 1e-7}};
  loose.vertices.insert(loose.vertices.end(), points.begin(), points.end());
  const auto [after, result] = insert(loose, points);
  EXPECT_THAT(vertices_of_points(result), ::testing::ElementsAre(8, 9));
  EXPECT_EQ(Points(after.vertices.begin() + 8, after.vertices.end()),
            (Points{{0.6, 0.2, 1}, {0.3, 0.6, 1}}));
}

TEST_P(Snap, PointsNearALineBecomeItsNodes) {
  const MeshData cube = tagged_cube(2);
  const Points points{{0.25, 0.251, 0.253}, {0.75, 0.75, 0.75 + 1e-9}};
  const auto [after, result] = insert(cube, points, {.snap_distance = 0.01});
  EXPECT_THAT(validity_faults(after), IsEmpty());
  EXPECT_EQ(after.element_count(1), 4U);
  for (const PointReceipt& receipt : result.receipts.to_host()) EXPECT_EQ(receipt.distance, 0);
}

TEST_P(Snap, AVertexNearASurfaceMergesWithItself) {
  const MeshData cube = shapes::mapped(shapes::kuhn(2), [](const Point& p) {
    return Point{p.x, p.y, p.z == 0.5 ? 0.95 : p.z};
  });
  const auto [after, result] = insert(cube, {cube.vertices[13]}, {.snap_distance = 0.06});
  EXPECT_EQ(result.receipts.to_host()[0], (PointReceipt{13, PointStatus::merged, 0}));
}

TEST_P(Snap, TouchingBodiesAreNotWelded) {
  MeshData bodies = single_cell();
  bodies.vertices.insert(bodies.vertices.end(), {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, -1}});
  bodies.cells.nodes.insert(bodies.cells.nodes.end(), {4, 5, 6, 7});
  const auto [after, result] = insert(bodies, {{0.25, 0.25, 0}, {0.1, 0.15, -0.5}});
  EXPECT_THAT(refinement_faults(bodies, after), IsEmpty());
  EXPECT_EQ(after.element_count(3), 3 + 4U);
  // The new vertex is on a face of the other body, which does not match and so gets no twin.
  EXPECT_EQ(insert(after, after.vertices).second.count(PointStatus::merged), 10U);
}

TEST_P(Snap, RandomMixesGiveAValidMesh) {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    shapes::Random random(seed);
    MeshData mesh = seed % 2 == 0 ? jittered_cube(2) : chequered_cube(2);
    // Lines bend by design, which would hide a surface that does.
    mesh.lines = {};
    const bool is_far = seed % 3 == 2;
    if (seed % 3 > 0) mesh = shapes::mapped(mesh, is_far ? in_the_field : shapes::rotated);
    const double size = is_far ? 1000 : 1;
    InsertOptions options;
    if (seed >= 12) options.snap_distance = seed < 24 ? 0 : size * std::pow(1e-4, random()) / 20;
    const Points points =
        mixed_points(mesh, random, options.snap_distance.value_or(size * 1e-6) + 1e-15);
    for (const bool delaunay : {false, true}) {
      options.delaunay = delaunay;
      const auto [after, result] = insert(mesh, points, options);
      EXPECT_THAT(refinement_faults(mesh, after, 1e-10), IsEmpty());
      EXPECT_EQ(result.count(PointStatus::failed), 0U);
      if (options.snap_distance) continue;
      const double rounding = is_far ? 3e-6 : 1e-12;
      EXPECT_EQ(count_confused(points, result, rounding), result.count(PointStatus::outside));
    }
  }
}

/// The cells, triangles and lines in a random order, each with its corners in a random order.
MeshData with_shuffled_elements(const MeshData& mesh, shapes::Random& random) {
  const auto shuffled = [&](std::size_t count) {
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (; count > 1; --count) std::swap(order[count - 1], order[random.below(count)]);
    return order;
  };
  MeshData result = mesh;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const Elements& from = mesh.elements(dimension);
    Elements& to = result.elements(dimension) = {};
    const std::size_t width = mesh.nodes_per_element(dimension);
    for (const std::size_t element : shuffled(mesh.element_count(dimension))) {
      for (const std::size_t k : shuffled(width))
        to.nodes.push_back(from.nodes[width * element + k]);
      if (!from.tags.empty()) to.tags.push_back(from.tags[element]);
    }
  }
  return result;
}

/// All that an insertion gives, with each new vertex named by the first point that it stands for.
auto free_of_numbering(const Context& context, const MeshData& before, const Points& points,
                       const InsertOptions& options) {
  Mesh mesh(context, before);
  const InsertResult result = mesh.insert(points, options);
  const MeshData after = mesh.to_host();
  const auto& values = std::get<Field::Reals>(after.point_fields[0].values);
  std::vector<Index> names(before.vertices.size());
  std::iota(names.begin(), names.end(), 0);
  names.resize(after.vertices.size(), no_index);
  std::vector<PointReceipt> receipts = result.receipts.to_host();
  std::vector<std::pair<Point, double>> vertices;
  for (std::size_t i = 0; i < receipts.size(); ++i) {
    Index& vertex = receipts[i].vertex;
    if (vertex == no_index) continue;
    vertices.emplace_back(after.vertices[vertex], values[2 * std::size_t{vertex}]);
    vertex = names[vertex] = std::min(names[vertex], static_cast<Index>(names.size() + i));
  }
  std::set<std::pair<std::set<Index>, Index>> elements;
  for (int dimension = 1; dimension <= 3; ++dimension) {
    const Elements& list = after.elements(dimension);
    const std::size_t width = after.nodes_per_element(dimension);
    for (std::size_t element = 0; element < after.element_count(dimension); ++element) {
      std::set<Index> corners;
      for (std::size_t k = 0; k < width; ++k)
        corners.insert(names[list.nodes[width * element + k]]);
      elements.emplace(corners, list.tags.empty() ? 0 : list.tags[element]);
    }
  }
  return std::tuple(elements, vertices, receipts, result.rounds);
}

TEST_P(Snap, FractureDoesNotDependOnTheOrderOfCellsOrCorners) {
  const MeshData half = shapes::placed(shapes::kuhn(2), {}, 0.5);
  const std::array meshes{tagged_cube(2),
                          jittered_cube(4),
                          chequered_cube(2),
                          shapes::mapped(tagged_cube(2), shapes::rotated),
                          shapes::mapped(jittered_cube(2), in_the_field),
                          cracked_cube(2),
                          cube_with_slivers(),
                          shapes::together(half, shapes::placed(shapes::kuhn(1), {0.5, 0, 0}))};
  const std::array<std::optional<double>, 4> snap_distances{std::nullopt, 0, 1e-3, 0.0625};
  for (std::uint64_t seed = 0; seed < meshes.size() * snap_distances.size(); ++seed) {
    SCOPED_TRACE(seed);
    shapes::Random random(seed);
    const MeshData mesh = with_fields(meshes.at(seed % meshes.size()));
    const InsertOptions options{.snap_distance = snap_distances.at(seed / meshes.size())};
    Points points = mixed_points(mesh, random, options.snap_distance.value_or(1e-6) + 1e-15);
    // A lattice that is full of ties and reaches outside, and a crowd that thins out from a corner.
    for (const Point& p : shapes::lattice(11))
      points.push_back({p.x / 8 - 0.125, p.y / 8, p.z / 16});
    const Points cell = corners_of(mesh, 3, 0);
    for (int i = 0; i < 400; ++i)
      points.push_back(shapes::between(cell[0], centre_of(cell), std::pow(0.95, i)));

    const auto expected = free_of_numbering(context(), mesh, points, options);
    const auto found =
        free_of_numbering(context(), with_shuffled_elements(mesh, random), points, options);
    EXPECT_TRUE(std::get<0>(found) == std::get<0>(expected)) << "the elements differ";
    EXPECT_TRUE(std::get<1>(found) == std::get<1>(expected)) << "the positions or fields differ";
    EXPECT_TRUE(std::get<2>(found) == std::get<2>(expected)) << "the receipts differ";
    EXPECT_TRUE(std::get<3>(found) == std::get<3>(expected)) << "the rounds differ";
  }
}

}  // namespace
}  // namespace tetrefine::testing
