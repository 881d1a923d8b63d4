#include "kernels/geometry/predicates.hpp"

#include <map>

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/signs.hpp"
#include "tests/support/kernel_test.hpp"
#include "tests/support/rational.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Query {
  Tetrahedron cell;
  Point point;
};

struct Answer {
  double orientation;
  double in_sphere;
  Four<double> sides;
};

std::vector<Answer> ask(Device& device, const std::vector<Query>& given) {
  const Buffer<Query> uploaded(device, given);
  const Span<const Query> queries = uploaded.view();
  const auto answer = [=] DEVICE(Index i) -> Answer {
    const Query query = queries[i];
    LastAttempt attempt;
    return {orientation(query.cell), in_sphere(query.cell, query.point),
            sides_of_faces(attempt, query.cell, query.point)};
  };
  return tabulate<Answer>(device, "test", queries.size(), answer).to_host();
}

std::vector<double> cube_roots(Device& device, const std::vector<double>& given) {
  const Buffer<double> uploaded(device, given);
  const Span<const double> values = uploaded.view();
  return tabulate<double>(device, "test", values.size(),
                          [=] DEVICE(Index i) { return cube_root(values[i]); })
      .to_host();
}

int sign_of(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

/// Five points that are degenerate but for the rounding of `place` and perhaps a nudge.
Query nearly_degenerate(shapes::Random& random, const shapes::PointMap& place) {
  const size_t kind = random.below(3);
  const auto next = [&] {
    const Point p = random.point();
    const Point on_plane{p.x, p.y, 0.3 * p.x + 0.6 * p.y};
    const Point on_lattice{std::floor(3 * p.x), std::floor(2 * p.y), std::floor(2 * p.z)};
    Point placed = place(kind == 0 ? on_plane : kind == 1 ? on_lattice : (1 / length(p)) * p);
    if (random.below(8) == 0) placed.x = std::nextafter(placed.x, random() < 0.5 ? 1e70 : -1e70);
    return placed;
  };
  return {{next(), next(), next(), next()}, next()};
}

/// Compares with rational arithmetic. Returns how often each orientation occurred.
std::map<int, int> expect_exact(Device& device, const shapes::PointMap& place) {
  shapes::Random random(1);
  std::vector<Query> queries(1500);
  for (Query& query : queries) query = nearly_degenerate(random, place);
  const std::vector<Answer> answers = ask(device, queries);
  std::map<int, int> signs;
  for (size_t i = 0; i < queries.size() && !::testing::Test::HasFailure(); ++i) {
    const Tetrahedron& t = queries[i].cell;
    const std::array cell{t[0], t[1], t[2], t[3]};
    EXPECT_EQ(sign_of(answers[i].orientation), testing::rational_orientation(cell)) << i;
    EXPECT_EQ(sign_of(answers[i].in_sphere), testing::rational_in_sphere(cell, queries[i].point))
        << i;
    for (int face = 0; face < 4; ++face) {
      std::array on_face = cell;
      on_face[face] = queries[i].point;
      EXPECT_EQ(sign_of(answers[i].sides[face]), testing::rational_orientation(on_face)) << i;
    }
    ++signs[sign_of(answers[i].orientation)];
  }
  return signs;
}

KERNEL_TEST(PredicatesAreExactNearDegeneracy) {
  EXPECT_EQ(expect_exact(device(), [](const Point& p) { return p; }).size(), 3U);
  EXPECT_EQ(expect_exact(device(), shapes::rotated).size(), 3U);
  const auto far_away = [](const Point& p) { return shapes::rotated(p) + Point{5e5, 6e6, 300}; };
  EXPECT_EQ(expect_exact(device(), far_away).size(), 3U);
}

// On a grid of a few bits nothing is rounded, and the predicates take a short cut.
KERNEL_TEST(PredicatesAreExactOnGridsOfAnyPitch) {
  for (const double steps : {3, 255, 511, 1023, 4095, 1048575}) {
    const auto on_grid = [=](const Point& p) {
      const Point at = steps * p;
      return Point{std::round(at.x + at.y), std::round(at.y + at.z), std::round(at.z - at.x)};
    };
    EXPECT_EQ(expect_exact(device(), on_grid).size(), 3U) << steps;
  }
}

KERNEL_TEST(PredicatesAreExactAtEveryScale) {
  for (const double scale : {1e-320, 1e-300, 1e-160, 1e-105, 1e-63, 1e-30, 1e30, 3e59}) {
    const auto scaled = [=](const Point& p) { return scale * shapes::rotated(p); };
    EXPECT_EQ(expect_exact(device(), scaled).size(), 3U) << scale;
  }
}

KERNEL_TEST(PredicatesAreExactWhenMagnitudesMix) {
  const auto stretched = [](const Point& p) { return Point{4e59 * p.x, 1e-315 * p.y, p.z}; };
  EXPECT_EQ(expect_exact(device(), stretched).size(), 3U);
}

// Some of the five points are then far nearer to each other than to the rest.
KERNEL_TEST(PredicatesAreExactWhereCornersCrowd) {
  const auto graded = [](const Point& p) { return p.x < 0.6 ? 1e-20 * p : p; };
  EXPECT_EQ(expect_exact(device(), graded).size(), 3U);
}

KERNEL_TEST(CubeRootMatchesTheLibrary) {
  std::vector<double> values{0, 1};
  for (int i = 0; i < 400; ++i) values.push_back(values.back() * 0.37);
  const std::vector<double> roots = cube_roots(device(), values);
  for (size_t i = 0; i < values.size(); ++i) EXPECT_DOUBLE_EQ(roots[i], std::cbrt(values[i]));
}

}  // namespace
}  // namespace tetrefine::BACKEND
