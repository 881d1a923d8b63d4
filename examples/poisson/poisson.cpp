#include "poisson.hpp"

#include <array>
#include <cmath>
#include <stdexcept>

#include <Eigen/IterativeLinearSolvers>
#include <tetrefine/eigen.hpp>

namespace poisson {

using Eigen::Vector3d;
using Eigen::Vector4d;
using Eigen::VectorXd;

Space space_of(const tetrefine::Mesh& mesh) {
  const tetrefine::Context& context = mesh.context();
  Space space{.vertices = tetrefine::to_eigen<double>(context, mesh.vertices())};

  std::vector<std::array<int, 4>> cells(mesh.cell_count());
  context.copy(mesh.cells(), cells);
  space.elements.reserve(cells.size());
  for (const auto& corners : cells) space.elements.emplace_back(corners, space.vertices);

  // With one region and no stored triangles, the only surface is the boundary.
  space.on_boundary.resize(mesh.vertex_count());
  for (const int vertex : mesh.surface_faces().vertices.to_host<int>()) {
    space.on_boundary[vertex] = true;
  }
  return space;
}

System assemble(const Problem& problem, const Space& space) {
  const auto size = static_cast<int>(space.vertices.rows());
  System system{VectorXd::Zero(size), SparseMatrix(size, size), VectorXd::Zero(size)};
  std::vector<Eigen::Triplet<double>> entries;

  for (int vertex = 0; vertex < size; ++vertex) {
    if (!space.on_boundary[vertex]) continue;
    system.boundary_values[vertex] = problem.solution(space.vertices.row(vertex).norm());
    entries.emplace_back(vertex, vertex, 1);
  }
  for (const Element& element : space.elements) {
    const auto& corners = element.corners();
    const Eigen::Matrix4d stiffness = element.stiffness();
    Vector4d load = -stiffness * system.boundary_values(corners);
    element.integrate([&](const Vector3d& x, const Vector4d& shape, double weight) {
      load += weight * problem.source(x.norm()) * shape;
    });
    for (int i = 0; i < 4; ++i) {
      if (space.on_boundary[corners[i]]) continue;
      system.load[corners[i]] += load[i];
      for (int j = 0; j < 4; ++j) {
        if (space.on_boundary[corners[j]]) continue;
        entries.emplace_back(corners[i], corners[j], stiffness(i, j));
      }
    }
  }
  system.matrix.setFromTriplets(entries.begin(), entries.end());
  return system;
}

Solution solve(const Space& space, const System& system, VectorXd guess) {
  for (Eigen::Index vertex = 0; vertex < guess.size(); ++vertex) {
    if (space.on_boundary[vertex]) guess[vertex] = 0;
  }
  Eigen::ConjugateGradient<SparseMatrix, Eigen::Lower | Eigen::Upper> solver(system.matrix);
  solver.setTolerance(1e-6);
  const VectorXd x = solver.solveWithGuess(system.load, guess);
  if (solver.info() != Eigen::Success) throw std::runtime_error("the solver did not converge");
  return {system.boundary_values + x, static_cast<std::size_t>(solver.iterations())};
}

double energy_error(const Problem& problem, const Space& space, const VectorXd& u) {
  double squared = 0;
  for (const Element& element : space.elements) {
    const Vector3d gradient = element.gradient(u);
    element.integrate([&](const Vector3d& x, const Vector4d& /*shape*/, double weight) {
      const double r = x.norm();
      squared += weight * (problem.slope(r) / r * x - gradient).squaredNorm();
    });
  }
  return std::sqrt(squared);
}

double l2_error(const Problem& problem, const Space& space, const VectorXd& u) {
  double squared = 0;
  for (const Element& element : space.elements) {
    const Vector4d values = u(element.corners());
    element.integrate([&](const Vector3d& x, const Vector4d& shape, double weight) {
      squared += weight * std::pow(problem.solution(x.norm()) - shape.dot(values), 2);
    });
  }
  return std::sqrt(squared);
}

}  // namespace poisson
