// -Δu = f on the unit cube. The solution steps from -1 to 1 in a thin layer on a sphere round the
// origin, so the best cells there are flat, and lie along the sphere.

#include "layer.hpp"

#include <algorithm>
#include <cmath>

#include "cube.hpp"
#include "poisson.hpp"

namespace layer {
namespace {

constexpr double radius = 0.6;
constexpr double width = 0.01;

double solution(double r) { return std::tanh((r - radius) / width); }
double slope(double r) { return (1 - std::pow(solution(r), 2)) / width; }
double source(double r) { return 2 * slope(r) * (solution(r) / width - 1 / r); }

constexpr poisson::Problem problem{solution, slope, source};

}  // namespace

std::vector<Figures> solve_adaptively(const tetrefine::Context& context, const Settings& settings,
                                      const Observer& observe) {
  tetrefine::Mesh mesh = examples::unit_cube(context, 3);
  Eigen::VectorXd guess = Eigen::VectorXd::Zero(mesh.vertex_count());

  for (std::vector<Figures> steps;;) {
    const poisson::Space space = poisson::space_of(mesh);
    const auto [u, iterations] = solve(space, assemble(problem, space), guess);

    steps.push_back({
        .vertices = mesh.vertex_count(),
        .cells = mesh.cell_count(),
        .energy_error = energy_error(problem, space, u),
        .l2_error = l2_error(problem, space, u),
        .iterations = iterations,
    });
    if (observe) {
      mesh.set_field(tetrefine::Domain::vertices, "u", u);
      observe(steps.back(), mesh);
    }
    if (steps.size() > settings.steps) return steps;

    const std::size_t vertices = std::min(2 * mesh.vertex_count(), settings.vertices);
    const tetrefine::Matrix metric =
        mesh.error_metric(u, {.vertices = vertices, .isotropic = settings.isotropic});
    const tetrefine::AdaptResult step = mesh.adapt({.vertex_metrics = metric});
    guess.resize(mesh.vertex_count());
    step.transfer.vertex_values(u).copy_to(guess);
  }
}

}  // namespace layer
