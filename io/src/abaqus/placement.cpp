#include "abaqus/placement.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "common/mesh/vectors.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// Right angles are exact, so that planes stay flat.
std::pair<double, double> cosine_and_sine(double degrees) {
  const auto snapped = [&](double value) {
    return std::fmod(degrees, 90) == 0 ? std::round(value) : value;
  };
  const double angle = degrees * std::numbers::pi / 180;
  return {snapped(std::cos(angle)), snapped(std::sin(angle))};
}

Point read_point(Row& row) { return {row.real(), row.real(), row.real()}; }

void translate(Row& row, std::span<Point> points, double sign) {
  const Point shift = times(sign, read_point(row));
  if (shift == Point{}) return;
  for (Point& point : points) point = plus(point, shift);
}

void rotate(Row& row, std::span<Point> points, double sign) {
  const Point origin = read_point(row), direction = minus(read_point(row), origin);
  const double degrees = sign * row.real();
  if (degrees == 0) return;
  if (direction == Point{}) row.fail("the two points on the axis of rotation are the same");
  const Point axis = unit(direction);
  const auto [cosine, sine] = cosine_and_sine(degrees);
  for (Point& point : points) {
    const Point arm = minus(point, origin), along = times(dot(axis, arm), axis);
    const Point across = plus(times(cosine, minus(arm, along)), times(sine, cross(axis, arm)));
    point = plus(origin, plus(along, across));
  }
}

/// The card gives an origin, and may give a point on the x axis and one in the x-y plane.
void leave_system(const Card& system, std::span<Point> points) {
  std::vector<Point> given;
  system.for_each_row([&](Row row) {
    while (!row.is_spent()) given.push_back(read_point(row));
  });
  if (given.empty()) return;
  const Point origin = given[0];
  Point x = given.size() > 1 ? minus(given[1], origin) : Point{1, 0, 0};
  if (given.size() < 3) x.z = 0;
  Point z = given.size() < 3 ? Point{0, 0, 1} : cross(x, minus(given[2], origin));
  if (given.size() > 3 || cross(z, x) == Point{})
    system.place.fail("the points of *SYSTEM do not define three axes");
  x = unit(x);
  z = unit(z);
  const Point y = cross(z, x);
  for (Point& point : points)
    point = plus(origin, plus(plus(times(point.x, x), times(point.y, y)), times(point.z, z)));
}

}  // namespace

void place_nodes(const Card& nodes, const Card* system, std::span<Point> points) {
  if (nodes.says("SYSTEM", "CYLINDRICAL")) {
    for (Point& point : points) {
      const auto [cosine, sine] = cosine_and_sine(point.y);
      point = {point.x * cosine, point.x * sine, point.z};
    }
  } else if (nodes.has("SYSTEM") && !nodes.says("SYSTEM", "RECTANGULAR")) {
    nodes.place.fail("nodes are supported only with SYSTEM=R or SYSTEM=C");
  }
  if (system != nullptr) leave_system(*system, points);
}

void place_instance(const Card& instance, std::span<Point> points) {
  int rows = 0;
  instance.for_each_row([&](Row row) {
    if (++rows > 2) row.fail("an instance has only a translation and a rotation");
    (rows == 1 ? translate : rotate)(row, points, 1);
  });
}

void return_to_part(const Card& instance, std::span<Point> points) {
  std::vector<Row> rows;
  instance.for_each_row([&](Row row) { rows.push_back(row); });
  if (rows.size() > 1) rotate(rows[1], points, -1);
  if (!rows.empty()) translate(rows[0], points, -1);
}

}  // namespace tetrefine::io::abaqus
