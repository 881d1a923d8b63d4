#include "abaqus/placement.hpp"

#include <cmath>
#include <numbers>

namespace tetrefine::io::abaqus {
namespace {

Point plus(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Point times(double factor, Point a) { return {factor * a.x, factor * a.y, factor * a.z}; }
Point minus(Point a, Point b) { return plus(a, times(-1, b)); }
double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Point read_point(Row& row) { return {row.real(), row.real(), row.real()}; }

void translate(Row& row, std::span<Point> points) {
  const Point shift = read_point(row);
  if (shift == Point{}) return;
  for (Point& point : points) point = plus(point, shift);
}

void rotate(Row& row, std::span<Point> points) {
  const Point origin = read_point(row), direction = minus(read_point(row), origin);
  const double degrees = row.real();
  if (degrees == 0) return;
  if (direction == Point{}) row.fail("the two points on the axis of rotation are the same");
  const Point axis = times(1 / std::sqrt(dot(direction, direction)), direction);

  // Right angles are exact, so that planes stay flat.
  const auto snapped = [&](double value) {
    return std::fmod(degrees, 90) == 0 ? std::round(value) : value;
  };
  const double angle = degrees * std::numbers::pi / 180;
  const double cosine = snapped(std::cos(angle)), sine = snapped(std::sin(angle));
  for (Point& point : points) {
    const Point arm = minus(point, origin), along = times(dot(axis, arm), axis);
    const Point across = plus(times(cosine, minus(arm, along)), times(sine, cross(axis, arm)));
    point = plus(origin, plus(along, across));
  }
}

}  // namespace

void place_instance(const Card& instance, std::span<Point> points) {
  int rows = 0;
  instance.for_each_row([&](Row row) {
    if (++rows > 2) row.fail("an instance has only a translation and a rotation");
    (rows == 1 ? translate : rotate)(row, points);
  });
}

}  // namespace tetrefine::io::abaqus
