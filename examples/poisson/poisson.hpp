#pragma once

// Linear elements for -Δu = f, with u given on the boundary.

#include <cstddef>
#include <vector>

#include <Eigen/SparseCore>
#include <tetrefine/tetrefine.hpp>

#include "element.hpp"

namespace poisson {

/// A known solution u, its derivative and f, as functions of the distance from the origin.
struct Problem {
  double (*solution)(double r);
  double (*slope)(double r);
  double (*source)(double r);
};

/// The mesh as the solver needs it, on the host.
struct Space {
  Eigen::MatrixXd vertices;
  std::vector<Element> elements;
  std::vector<bool> on_boundary;
};

using SparseMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// The solution is `boundary_values + x`, where `matrix * x = load`. The rows of boundary vertices
/// only say that x is 0 there, which keeps the matrix symmetric and the mesh's numbering.
struct System {
  Eigen::VectorXd boundary_values;
  SparseMatrix matrix;
  Eigen::VectorXd load;
};

struct Solution {
  Eigen::VectorXd u;
  std::size_t iterations;
};

[[nodiscard]] Space space_of(const tetrefine::Mesh& mesh);
[[nodiscard]] System assemble(const Problem& problem, const Space& space);
/// By conjugate gradients.
[[nodiscard]] Solution solve(const Space& space, const System& system, Eigen::VectorXd guess);

/// The L2 norms of the error's gradient, and of the error.
[[nodiscard]] double energy_error(const Problem& problem, const Space& space,
                                  const Eigen::VectorXd& u);
[[nodiscard]] double l2_error(const Problem& problem, const Space& space, const Eigen::VectorXd& u);

}  // namespace poisson
