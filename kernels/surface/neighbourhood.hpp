#pragma once

#include "kernels/surface/facet_graph.hpp"
#include "kernels/surface/quadric_fit.hpp"

namespace tetrefine::BACKEND {

/// The facets round a fan, ring by ring, and the quadrics that go through their vertices.
class Neighbourhood {
 public:
  /// It crosses only the joints that are flagged.
  DEVICE Neighbourhood(const FacetGraph& graph, Span<const Byte> is_open, Index corner)
      : reference_(graph.reference), origin_(graph.point_at(corner)) {
    gather(graph, is_open, corner);
    const Point first = normal(reference_.triangle(facets_[0]));
    Point sum{};
    for (int k = 0; k < fan_size_; ++k) {
      const Point n = normal(reference_.triangle(facets_[k]));
      sum = sum + copysign(1.0, dot(n, k == 0 ? first : sum)) * n;
    }
    axes_[2] = unit(sum);
    axes_[0] = unit(cross(axes_[2], fabs(axes_[2].x) < 0.6 ? Point{1, 0, 0} : Point{0, 1, 0}));
    axes_[1] = cross(axes_[2], axes_[0]);
    for (int k = 1; k < vertex_count_; ++k)
      radius_ = std::max(radius_, distance(reference_.points[vertices_[k]], origin_));
    for_each_sample([&](const Point& point, bool is_near) {
      fit_.add_sample(local(point), is_near ? 1 : far_weight);
    });
    for (int k = 0; k < facet_count_; ++k) {
      const Triangle t = reference_.triangle(facets_[k]);
      fit_.add_facet({local(t.a), local(t.b), local(t.c)});
    }
  }

  /// The sphere, cone or cylinder that all the samples lie on. Its trust is 0 if there is none.
  [[nodiscard]] DEVICE Quadric natural() const {
    const double slack = reference_.exactness(radius_).tolerance(axes_[2], radius_) / radius_;
    const Quadric any = fit_.any_quadric();
    // A cone has six degrees of freedom, and flat samples fit anything.
    if (vertex_count_ + (reference_.bends.empty() ? 0 : facet_count_) < 8 ||
        !(fit_.misfit(any) < slack * slack + 1e-14) || !(sqrt(flat_misfit(any)) > 100 * slack))
      return {};
    // Two circles lie on a sphere too, so the cone comes first.
    NO_UNROLL
    for (int tries = 0; tries < 2; ++tries) {
      Quadric found = global(tries == 0 ? fit_.cone(any) : fit_.sphere());
      bool holds = faces_like_fan(found, 0.5);
      for_each_sample([&](const Point& point, bool /*is_near*/) {
        holds = holds && found.distance_to(point) <= slack * radius_;
      });
      found.trust = 1;
      if (holds) return found;
    }
    return {};
  }

  /// It is trusted as far as it explains what a plane does not.
  [[nodiscard]] DEVICE Quadric smooth() const {
    const Quadric any = fit_.any_quadric();
    Quadric found = global(any);
    const double unexplained = sqrt(fit_.misfit(any) / flat_misfit(any));
    if (unexplained < rough && faces_like_fan(found, 0.7))
      found.trust = std::min(1.0, 2 * (1 - unexplained / rough));
    return found;
  }

 private:
  static constexpr int capacity = 64;
  /// Nearly twice the coefficients, so that a fit can fail.
  static constexpr int enough_vertices = 14;
  static constexpr double far_weight = 0.1;
  static constexpr double rough = 0.5;

  DEVICE void gather(const FacetGraph& graph, Span<const Byte> is_open, Index corner) {
    vertices_[vertex_count_++] = graph.vertex_at(corner);
    add(corner / 3);
    for (int inner = 1, done = 0; done < inner && inner < enough_vertices;
         done = inner, inner = vertex_count_) {
      for (int k = 0; k < 3 * facet_count_; ++k) {
        const Index joint = 3 * facets_[k / 3] + k % 3;
        if (is_open[joint] == 0) continue;
        const Index other = graph.joints[joint].other / 3;
        bool touches = false;
        for (int i = 0; i < inner; ++i)
          touches = touches || reference_.facets[other].corners.contains(vertices_[i]);
        if (touches) add(other);
      }
      if (done > 0) continue;
      fan_size_ = facet_count_;
      near_count_ = vertex_count_;
    }
  }

  DEVICE void add(Index facet) {
    if (facet_count_ == capacity - 3 || !append(facets_, facet_count_, facet)) return;
    for (int k = 0; k < 3; ++k)
      append(vertices_, vertex_count_, reference_.facets[facet].corners[k]);
  }

  DEVICE static bool append(Index* list, int& count, Index item) {
    for (int k = 0; k < count; ++k) {
      if (list[k] == item) return false;
    }
    list[count++] = item;
    return true;
  }

  template <class Visit>
  DEVICE void for_each_sample(Visit visit) const {
    NO_UNROLL
    for (int k = 1; k < vertex_count_; ++k) visit(reference_.points[vertices_[k]], k < near_count_);
    NO_UNROLL
    for (int k = 0; k < 3 * facet_count_ && !reference_.bends.empty(); ++k) {
      const Simplex corners = reference_.facets[facets_[k / 3]].corners;
      const Point middle =
          0.5 * (reference_.points[corners[k % 3]] + reference_.points[corners[(k + 1) % 3]]);
      visit(middle + reference_.bend(facets_[k / 3], k % 3), k < 3 * fan_size_);
    }
  }

  /// That of a quadric's tangent plane.
  [[nodiscard]] DEVICE double flat_misfit(const Quadric& quadric) const {
    return fit_.misfit({{}, quadric.slope});
  }

  /// If not, it has a fold or a second sheet among the samples.
  [[nodiscard]] DEVICE bool faces_like_fan(const Quadric& quadric, double least_cosine) const {
    const Point up = unit(quadric.slope);
    for (int k = 0; k < fan_size_; ++k) {
      const Triangle t = reference_.triangle(facets_[k]);
      const Point n = copysign(1.0, dot(normal(t), up)) * unit(normal(t));
      for (const Point& middle : {0.5 * (t.a + t.b), 0.5 * (t.b + t.c), 0.5 * (t.c + t.a)}) {
        if (!(dot(quadric.normal_at(middle), n) > least_cosine)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] DEVICE Point local(const Point& point) const {
    const Point d = (1 / radius_) * (point - origin_);
    return {dot(d, axes_[0]), dot(d, axes_[1]), dot(d, axes_[2])};
  }
  [[nodiscard]] DEVICE Quadric global(const Quadric& q) const {
    const auto& [x, y, z] = axes_;
    const Tensor bend = q.bend.xx * Tensor::outer(x) + q.bend.yy * Tensor::outer(y) +
                        q.bend.zz * Tensor::outer(z) + (2 * q.bend.xy) * Tensor::outer(x, y) +
                        (2 * q.bend.yz) * Tensor::outer(y, z) +
                        (2 * q.bend.xz) * Tensor::outer(x, z);
    return {origin_, q.slope.x * x + q.slope.y * y + z, (1 / radius_) * bend, radius_, 0, z};
  }

  const ReferenceView& reference_;
  Point origin_;
  Point axes_[3];
  double radius_ = 0;
  /// The fan and its vertices come first.
  Index facets_[capacity];
  Index vertices_[capacity];
  int facet_count_ = 0;
  int vertex_count_ = 0;
  int fan_size_ = 0;
  int near_count_ = 0;
  QuadricFit fit_;
};

}  // namespace tetrefine::BACKEND
