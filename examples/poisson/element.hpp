#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <Eigen/Core>
#include <Eigen/LU>

#include "quadrature.hpp"

namespace poisson {

/// A cell and its four linear shape functions.
class Element {
 public:
  Element(std::array<int, 4> corners, const Eigen::MatrixXd& vertices) : corners_(corners) {
    // The quadrature wants the corner nearest the origin first, in case of a singularity there.
    std::sort(corners_.begin(), corners_.end(), [&](int a, int b) {
      return vertices.row(a).squaredNorm() < vertices.row(b).squaredNorm();
    });
    for (int i = 0; i < 4; ++i) positions_.col(i) = vertices.row(corners_[i]);

    const Eigen::Matrix3d edges = positions_.rightCols<3>().colwise() - positions_.col(0);
    volume_ = std::abs(edges.determinant()) / 6;
    gradients_.rightCols<3>() = edges.inverse().transpose();
    gradients_.col(0) = -gradients_.rightCols<3>().rowwise().sum();
  }

  [[nodiscard]] const std::array<int, 4>& corners() const { return corners_; }
  [[nodiscard]] double volume() const { return volume_; }

  /// The integrals of ∇φi · ∇φj.
  [[nodiscard]] Eigen::Matrix4d stiffness() const {
    return volume_ * gradients_.transpose() * gradients_;
  }

  /// The gradient of a function given at the mesh's vertices.
  [[nodiscard]] Eigen::Vector3d gradient(const Eigen::VectorXd& u) const {
    return gradients_ * u(corners_);
  }

  /// Calls `add(x, shape, weight)` at each quadrature point, with the shape functions' values.
  template <class Add>
  void integrate(Add add) const {
    for (const QuadraturePoint& point : quadrature) {
      const Eigen::Vector4d shape(point.barycentric.data());
      add(Eigen::Vector3d(positions_ * shape), shape, volume_ * point.weight);
    }
  }

 private:
  std::array<int, 4> corners_;
  Eigen::Matrix<double, 3, 4> positions_;
  Eigen::Matrix<double, 3, 4> gradients_;
  double volume_;
};

}  // namespace poisson
