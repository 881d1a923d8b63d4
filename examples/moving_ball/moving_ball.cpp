#include "moving_ball.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "cube.hpp"

namespace moving_ball {
namespace {

using tetrefine::Domain;
using tetrefine::Mesh;

Mesh make_cube(const tetrefine::Context& context) {
  Mesh mesh = examples::unit_cube(context, 2);
  std::vector<double> density;
  for (const bool is_left : mesh.mark_where("x < 0.5").to_host())
    density.push_back(is_left ? 2 : 1);
  mesh.set_field(Domain::cells, "density", density);
  return mesh;
}

/// Fine within 0.1 of a centre that goes round a circle, and growing from there.
tetrefine::SizeTarget size_at(int step) {
  const std::string angle = "2 * pi * " + std::to_string(step) + " / " + std::to_string(step_count);
  const std::string distance =
      "hypot(x - 0.5 - cos(" + angle + ") / 4, y - 0.5 - sin(" + angle + ") / 4, z - 0.5)";
  return {.size = "0.05 + 0.6 * max(0, " + distance + " - 0.1)"};
}

Figures measure(const Mesh& mesh, const tetrefine::MetricFit& fit) {
  const tetrefine::Summary quality = mesh.statistics().whole.quality;
  const std::vector<double> volumes = mesh.cell_volumes().to_host();
  std::vector<double> density(mesh.cell_count());
  mesh.context().copy(mesh.field(Domain::cells, "density"), density);
  return {.cells = mesh.cell_count(),
          .unit_edges = fit.unit_edges(),
          .least_quality = quality.min,
          .mean_quality = quality.mean(),
          .mass = std::inner_product(density.begin(), density.end(), volumes.begin(), 0.0),
          .least_density = std::ranges::min(density),
          .greatest_density = std::ranges::max(density)};
}

}  // namespace

std::vector<Figures> run(const tetrefine::Context& context, const Report& report) {
  Mesh mesh = make_cube(context);
  std::vector<Figures> steps;
  for (int step = 1; step <= step_count; ++step) {
    const tetrefine::AdaptResult result = mesh.adapt({.size = size_at(step)});
    steps.push_back(measure(mesh, result.fit));
    if (report) report(step, steps.back(), mesh);
  }
  return steps;
}

}  // namespace moving_ball
