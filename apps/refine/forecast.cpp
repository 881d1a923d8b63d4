#include "forecast.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "numbers.hpp"

namespace tetrefine::app {
namespace {

/// What bisection makes of a cube whose side is the size.
constexpr double cells_a_cube = 25;

/// In the Delaunay tetrahedralization of random points.
constexpr double cells_a_point = 6.7;

double cells_of_size(const Bounds& bounds, double size) {
  return cells_a_cube * bounds.volume() / size / size / size;
}

double cells_round_points(const Options& options, const Inputs& inputs) {
  const Bounds& bounds = inputs.coordinates.bounds;
  const double size = *options.size_at_points;
  const double grade = options.grade;
  const double without_grade = cells_of_size(bounds, size);
  if (grade == 0) return without_grade;
  // A bound on the integral of 1 / (size + grade r)^3 over a ball that holds the mesh.
  const double cubes_a_point =
      4 * std::numbers::pi * std::log1p(grade * bounds.diagonal() / size) / std::pow(grade, 3);
  return std::min(without_grade,
                  cells_a_cube * cubes_a_point * static_cast<double>(inputs.cloud.points.size()));
}

double cells_for_size_target(const Options& options, const Inputs& inputs) {
  const Bounds& bounds = inputs.coordinates.bounds;
  double cells = 0;
  if (options.size) {
    const std::optional<double> size = to_number(*options.size);
    // An expression can ask any number of cells of the smallest mesh.
    cells = size ? cells_of_size(bounds, *size) : std::numeric_limits<double>::infinity();
  }
  if (options.size_at_points) cells = std::max(cells, cells_round_points(options, inputs));
  // Halving leaves cells between half the limit and the limit.
  if (options.max_volume) cells = std::max(cells, 1.5 * bounds.volume() / *options.max_volume);
  return cells;
}

}  // namespace

double forecast_new_cells(const Options& options, const Inputs& inputs) {
  const double given = static_cast<double>(inputs.mesh.element_count(3)) +
                       cells_a_point * static_cast<double>(inputs.bare_cloud.points.size());
  double cells = given * (options.has_marks() ? 2 : 1) * std::pow(8.0, options.uniform);
  cells = std::max(cells, cells_for_size_target(options, inputs));
  if (options.max_cells) cells = std::min(cells, static_cast<double>(*options.max_cells));
  return std::max(0.0, cells - given);
}

}  // namespace tetrefine::app
