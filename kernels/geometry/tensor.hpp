#pragma once

// Symmetric 3 x 3 matrices, and the positive definite ones that measure lengths.

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

struct Tensor {
  double xx, yy, zz, xy, yz, xz;

  [[nodiscard]] HOST_DEVICE static Tensor isotropic(double value) {
    return {value, value, value, 0, 0, 0};
  }
  /// The symmetric part of a b'.
  [[nodiscard]] DEVICE static Tensor outer(const Point& a, const Point& b) {
    return {a.x * b.x,
            a.y * b.y,
            a.z * b.z,
            0.5 * (a.x * b.y + a.y * b.x),
            0.5 * (a.y * b.z + a.z * b.y),
            0.5 * (a.x * b.z + a.z * b.x)};
  }
  [[nodiscard]] DEVICE static Tensor outer(const Point& a) {
    return {a.x * a.x, a.y * a.y, a.z * a.z, a.x * a.y, a.y * a.z, a.x * a.z};
  }

  DEVICE Point operator*(const Point& v) const {
    return {dot({xx, xy, xz}, v), dot({xy, yy, yz}, v), dot({xz, yz, zz}, v)};
  }
  DEVICE friend Tensor operator*(double s, const Tensor& t) {
    return {s * t.xx, s * t.yy, s * t.zz, s * t.xy, s * t.yz, s * t.xz};
  }
  DEVICE friend Tensor operator+(const Tensor& a, const Tensor& b) {
    return {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.yz + b.yz, a.xz + b.xz};
  }
};

/// The linear map after which lengths in a metric M are ordinary ones: the upper triangular R with
/// R'R = M. Unlike M, it loses few digits to a stretching of 10,000 to 1.
struct alignas(16) Frame {
  double xx, xy, xz, yy, yz, zz;

  [[nodiscard]] HOST_DEVICE static Frame isotropic(double scale) {
    return {scale, 0, 0, scale, 0, scale};
  }
  /// Cholesky's factor. See `is_valid`.
  [[nodiscard]] DEVICE static Frame of(const Tensor& m) {
    const double xx = sqrt(m.xx);
    const double xy = m.xy / xx;
    const double xz = m.xz / xx;
    const double yy = sqrt(m.yy - xy * xy);
    const double yz = (m.yz - xy * xz) / yy;
    return {xx, xy, xz, yy, yz, sqrt(m.zz - xz * xz - yz * yz)};
  }

  /// Whether the tensor was finite and positive definite.
  [[nodiscard]] DEVICE bool is_valid() const { return zz > 0 && xx + yy + zz < infinity; }
  /// By how much it multiplies volumes.
  [[nodiscard]] DEVICE double density() const { return xx * yy * zz; }
  [[nodiscard]] DEVICE Tensor tensor() const {
    return {xx * xx, xy * xy + yy * yy, xz * xz + yz * yz + zz * zz,
            xx * xy, xy * xz + yy * yz, xx * xz};
  }

  DEVICE Point operator()(const Point& v) const {
    return {xx * v.x + xy * v.y + xz * v.z, yy * v.y + yz * v.z, zz * v.z};
  }
  [[nodiscard]] DEVICE Point inverse(const Point& u) const {
    const double z = u.z / zz;
    const double y = (u.y - yz * z) / yy;
    return {(u.x - xy * y - xz * z) / xx, y, z};
  }
  /// Normals and gradients go out of the frame by this, and into it by the next.
  [[nodiscard]] DEVICE Point transposed(const Point& g) const {
    return {xx * g.x, xy * g.x + yy * g.y, xz * g.x + yz * g.y + zz * g.z};
  }
  [[nodiscard]] DEVICE Point inverse_transposed(const Point& n) const {
    const double x = n.x / xx;
    const double y = (n.y - xy * x) / yy;
    return {x, y, (n.z - xz * x - yz * y) / zz};
  }
};

/// By Jacobi's rotations, which are accurate for equal and for very unequal values alike.
struct Eigensystem {
  double values[3];
  Point axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  DEVICE OUT_OF_LINE explicit Eigensystem(Tensor t) : values{t.xx, t.yy, t.zz} {
    // The other entries fall quadratically, so four turns are usual.
    for (int turn = 0; turn < 12 && (t.xy != 0 || t.yz != 0 || t.xz != 0); ++turn) {
      rotate(0, 1, t.xy, t.xz, t.yz);
      rotate(1, 2, t.yz, t.xy, t.xz);
      rotate(0, 2, t.xz, t.xy, t.yz);
    }
  }

  /// The tensor with the same axes, and `change(value)` for each value.
  template <class Change>
  [[nodiscard]] DEVICE Tensor with(Change change) const {
    return change(values[0]) * Tensor::outer(axes[0]) + change(values[1]) * Tensor::outer(axes[1]) +
           change(values[2]) * Tensor::outer(axes[2]);
  }

 private:
  /// Clears the entry between the axes `p` and `q`. The next two are theirs with the third axis.
  DEVICE void rotate(int p, int q, double& between, double& of_p, double& of_q) {
    const double entry = between;
    between = 0;
    if (!(fabs(entry) > 0x1p-56 * (fabs(values[p]) + fabs(values[q])))) return;
    const double ratio = (values[q] - values[p]) / (2 * entry);
    const double tangent = copysign(1.0, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1);
    const double sine = tangent * cosine;
    values[p] -= tangent * entry;
    values[q] += tangent * entry;
    const double old_entry = of_p;
    of_p = cosine * old_entry - sine * of_q;
    of_q = sine * old_entry + cosine * of_q;
    const Point old_axis = axes[p];
    axes[p] = cosine * old_axis - sine * axes[q];
    axes[q] = sine * old_axis + cosine * axes[q];
  }
};

/// Whether a metric makes no length longer than another does.
DEVICE inline bool is_coarser(const Tensor& metric, const Tensor& other) {
  return Frame::of(other + -1 * metric).is_valid();
}

/// The metric that is the finer of two along each of the directions that are conjugate in both.
DEVICE inline Tensor intersection(const Tensor& a, const Tensor& b) {
  if (is_coarser(b, a)) return a;
  if (is_coarser(a, b)) return b;
  const Frame frame = Frame::of(a);
  const Point x = frame.inverse({1, 0, 0});
  const Point y = frame.inverse({0, 1, 0});
  const Point z = frame.inverse({0, 0, 1});
  Eigensystem seen(
      {dot(x, b * x), dot(y, b * y), dot(z, b * z), dot(x, b * y), dot(y, b * z), dot(x, b * z)});
  for (Point& axis : seen.axes) axis = frame.transposed(axis);
  return seen.with([](double value) { return std::max(value, 1.0); });
}

}  // namespace tetrefine::BACKEND
