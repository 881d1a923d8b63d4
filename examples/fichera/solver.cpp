#include "solver.hpp"

#include <cmath>

#include <tetrefine/eigen.hpp>

#include "poisson.hpp"
#include "problem.hpp"

namespace fichera {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using poisson::Space;
using tetrefine::Context;
using tetrefine::Mesh;

constexpr poisson::Problem problem{exact_solution, exact_slope, source};

/// Zienkiewicz and Zhu's estimate of each cell's squared error. Averaging the cells' gradients at
/// the vertices gives a better gradient, which stands in for the true one.
VectorXd estimate(const Mesh& mesh, const Space& space, const VectorXd& u) {
  const auto cells = static_cast<int>(space.elements.size());
  MatrixXd gradients(cells, 3);
  for (int cell = 0; cell < cells; ++cell) gradients.row(cell) = space.elements[cell].gradient(u);
  MatrixXd recovered(mesh.vertex_count(), 3);
  mesh.mean_at_vertices(gradients, mesh.cell_volumes()).copy_to(recovered);

  VectorXd indicators(cells);
  for (int cell = 0; cell < cells; ++cell) {
    const poisson::Element& element = space.elements[cell];
    const Eigen::Matrix<double, 4, 3> gaps =
        recovered(element.corners(), Eigen::all).rowwise() - gradients.row(cell);
    // The exact integral of a linear function's square, from its values at the corners.
    indicators[cell] =
        element.volume() / 20 * (gaps.squaredNorm() + gaps.colwise().sum().squaredNorm());
  }
  return indicators;
}

}  // namespace

std::vector<Level> solve_adaptively(const Context& context, const Settings& settings,
                                    const Observer& observe) {
  Mesh mesh = coarse_mesh(context);
  mesh.refine_uniformly(1);  // Until now, every vertex is on the boundary.
  VectorXd guess = VectorXd::Zero(mesh.vertex_count());

  for (std::vector<Level> levels;;) {
    const Space space = poisson::space_of(mesh);
    const poisson::System system = assemble(problem, space);
    const auto [u, iterations] = solve(space, system, guess);
    const VectorXd indicators = estimate(mesh, space, u);

    levels.push_back({
        .vertices = mesh.vertex_count(),
        .cells = mesh.cell_count(),
        .error = energy_error(problem, space, u),
        .estimate = std::sqrt(indicators.sum()),
        .warm_iterations = iterations,
        .cold_iterations = solve(space, system, VectorXd::Zero(u.size())).iterations,
    });
    if (observe) {
      mesh.set_field(tetrefine::Domain::vertices, "u", u);
      mesh.set_field(tetrefine::Domain::cells, "indicator", indicators);
      observe(levels.back(), mesh);
    }
    if (mesh.cell_count() >= settings.cells) return levels;

    const tetrefine::RefineResult step =
        settings.uniform ? mesh.refine_uniformly(1)
                         : mesh.refine_marked(mesh.mark_bulk(indicators, settings.bulk));
    guess = tetrefine::prolongation(step.transfer) * u;
  }
}

}  // namespace fichera
