#pragma once

// Least-squares quadrics through the origin, whose slope there has the z component 1. Coordinates
// are to be of about unit size.

#include "kernels/surface/quadric.hpp"

namespace tetrefine::BACKEND {

/// A sum of squares, each of a term that is linear in a quadric's coefficients.
class Squares {
 public:
  /// Adds the square of slope . `linear` + bend : `quadratic`.
  DEVICE OUT_OF_LINE void add(Point linear, Tensor quadratic, double weight) {
    const double row[size] = {linear.x,         linear.y,         quadratic.xx,
                              quadratic.yy,     quadratic.zz,     2 * quadratic.xy,
                              2 * quadratic.yz, 2 * quadratic.xz, linear.z};
    for (int i = 0, k = 0; i < size; ++i) {
      for (int j = 0; j <= i; ++j) entries_[k++] += weight * row[i] * row[j];
    }
  }
  DEVICE void add(const Squares& other, double weight) {
    for (int k = 0; k < entry_count; ++k) entries_[k] += weight * other.entries_[k];
  }

  /// The quadric that makes it least, by Cholesky's method. It is not finite if there is none.
  [[nodiscard]] DEVICE OUT_OF_LINE Quadric minimiser() const {
    Squares factor = *this;
    NO_UNROLL
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j <= i && j < size - 1; ++j) {
        double rest = factor.at(i, j);
        for (int k = 0; k < j; ++k) rest -= factor.at(i, k) * factor.at(j, k);
        factor.at(i, j) = j == i ? sqrt(rest) : rest / factor.at(j, j);
      }
    }
    double c[size];
    c[size - 1] = 1;
    NO_UNROLL
    for (int i = size - 2; i >= 0; --i) {
      double rest = 0;
      for (int k = i + 1; k < size; ++k) rest -= factor.at(k, i) * c[k];
      c[i] = rest / factor.at(i, i);
    }
    return {{}, {c[0], c[1], 1}, {c[2], c[3], c[4], c[5], c[6], c[7]}};
  }

  [[nodiscard]] DEVICE double value_at(const Quadric& q) const {
    const double c[size] = {q.slope.x, q.slope.y, q.bend.xx, q.bend.yy, q.bend.zz,
                            q.bend.xy, q.bend.yz, q.bend.xz, q.slope.z};
    double sum = 0;
    for (int i = 0, k = 0; i < size; ++i) {
      for (int j = 0; j <= i; ++j) sum += (i == j ? 1 : 2) * entries_[k++] * c[i] * c[j];
    }
    return std::max(sum, 0.0);
  }

 private:
  static constexpr int size = 9;
  static constexpr int entry_count = size * (size + 1) / 2;

  DEVICE double& at(int i, int j) { return entries_[i * (i + 1) / 2 + j]; }

  double entries_[entry_count] = {};
};

class QuadricFit {
 public:
  DEVICE QuadricFit() {
    // On nearly flat samples, the terms in z could put a second sheet close by.
    for (const Point& axis : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}})
      guesses_.add({}, Tensor::outer(axis, {0, 0, 1}), 0.1);
  }

  DEVICE void add_sample(const Point& point, double weight) {
    samples_.add(point, Tensor::outer(point), weight);
    weight_ += weight;
  }
  /// The surface is to go along the triangle at its middle, where the samples leave a choice.
  DEVICE void add_facet(const Triangle& t) {
    const Point middle = (1.0 / 3) * (t.a + t.b + t.c);
    const Point along = unit(t.b - t.a);
    for (const Point& tangent : {along, cross(unit(normal(t)), along)})
      guesses_.add(tangent, 2 * Tensor::outer(tangent, middle), 1);
  }

  /// The weighted mean square of its value at the samples.
  [[nodiscard]] DEVICE double misfit(const Quadric& quadric) const {
    return samples_.value_at(quadric) / weight_;
  }

  /// The guesses count as much as the samples miss. So a true quadric comes back exactly, and rough
  /// samples give a tame one.
  [[nodiscard]] DEVICE Quadric any_quadric() const {
    Quadric best;
    double doubt = 1e-3;
    NO_UNROLL
    for (int turn = 0; turn < 6; ++turn) {
      best = with_guesses(doubt).minimiser();
      doubt = std::max(10 * misfit(best), +least_doubt);
    }
    return best;
  }

  [[nodiscard]] DEVICE Quadric sphere() const {
    Squares sum = with_guesses(least_doubt);
    for (const Tensor& term :
         {Tensor{1, -1, 0, 0, 0, 0}, Tensor{0, 1, -1, 0, 0, 0}, Tensor{0, 0, 0, 1, 0, 0},
          Tensor{0, 0, 0, 0, 1, 0}, Tensor{0, 0, 0, 0, 0, 1}})
      sum.add({}, term, 1);
    return sum.minimiser();
  }

  /// A circular cone or cylinder. What makes it one is linearised at each guess in turn.
  [[nodiscard]] DEVICE Quadric cone(Quadric guess) const {
    NO_UNROLL
    for (int turn = 0; turn < 12; ++turn) {
      const Point n = unit(guess.slope);
      const Point round = steepest_bend(guess.bend, n);
      const Point ruling = cross(round, n);
      const double opening = dot(ruling, guess.bend * n) / dot(round, guess.bend * round);
      Squares sum = with_guesses(least_doubt);
      sum.add({}, Tensor::outer(ruling), 1);
      sum.add({}, Tensor::outer(round, n), 1);
      sum.add({},
              (1 + opening * opening) * Tensor::outer(round) + -1 * Tensor::outer(n) +
                  (-2 * opening) * Tensor::outer(ruling, n),
              1);
      guess = sum.minimiser();
    }
    return guess;
  }

 private:
  /// Less would be lost in the rounding of the sums.
  static constexpr double least_doubt = 1e-13;

  [[nodiscard]] DEVICE Squares with_guesses(double doubt) const {
    Squares sum = samples_;
    sum.add(guesses_, doubt);
    return sum;
  }

  /// The direction across `n` in which a quadric bends most.
  [[nodiscard]] DEVICE static Point steepest_bend(const Tensor& bend, const Point& n) {
    const Point u = unit(cross({0, 1, 0}, n));
    const Point v = cross(n, u);
    const double sign = copysign(1.0, dot(u, bend * u) + dot(v, bend * v));
    const double half = sign * (dot(u, bend * u) - dot(v, bend * v)) / 2;
    const double shear = sign * dot(u, bend * v);
    const double root = sqrt(half * half + shear * shear);
    return unit(half > 0 ? (root + half) * u + shear * v : shear * u + (root - half) * v);
  }

  Squares samples_;
  Squares guesses_;
  double weight_ = 0;
};

}  // namespace tetrefine::BACKEND
