#pragma once

// How much of one tetrahedron lies in another.

#include <array>

#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// A point, by its depths under some planes.
template <int Planes>
struct PlaneDepths {
  std::array<double, Planes> values;

  [[nodiscard]] DEVICE double last() const { return values[Planes - 1]; }
  /// Under the other planes, a part of the way to another point.
  [[nodiscard]] DEVICE PlaneDepths<Planes - 1> towards(const PlaneDepths& end, double part) const {
    PlaneDepths<Planes - 1> result;
    UNROLL
    for (int k = 0; k < Planes - 1; ++k)
      result.values[k] = (1 - part) * values[k] + part * end.values[k];
    return result;
  }
  [[nodiscard]] DEVICE PlaneDepths<Planes - 1> others() const { return towards(*this, 0); }
};

/// The share of a tetrahedron that is under all the planes. The last one leaves a tetrahedron or a
/// prism, which is three: any four in a row of its six corners. All this fits in registers.
template <int Planes>
DEVICE double share_under(PlaneDepths<Planes> a, PlaneDepths<Planes> b, PlaneDepths<Planes> c,
                          PlaneDepths<Planes> d) {
  const auto order = [](PlaneDepths<Planes>& first, PlaneDepths<Planes>& second) {
    const PlaneDepths<Planes> lower = first.last() < second.last() ? first : second;
    first = first.last() < second.last() ? second : first;
    second = lower;
  };
  order(a, b), order(c, d), order(a, c), order(b, d), order(b, c);
  if (!(a.last() > 0)) return 0;
  const auto cut = [](const auto& inner, const auto& outer) {
    return inner.last() / (inner.last() - outer.last());
  };
  std::array<PlaneDepths<Planes - 1>, 6> row{a.others(), b.others(), c.others(), d.others()};
  std::array<double, 3> shares{1, 0, 0};
  if (d.last() < 0) {
    const double ad = cut(a, d);
    if (c.last() > 0) {
      const double bd = cut(b, d);
      const double cd = cut(c, d);
      row = {row[0], row[1], row[2], a.towards(d, ad), b.towards(d, bd), c.towards(d, cd)};
      shares = {ad, (1 - ad) * bd, (1 - ad) * (1 - bd) * cd};
    } else if (const double ac = cut(a, c); b.last() > 0) {
      const double bc = cut(b, c);
      const double bd = cut(b, d);
      row = {row[0], a.towards(c, ac), a.towards(d, ad),
             row[1], b.towards(c, bc), b.towards(d, bd)};
      shares = {ac * ad, (1 - ac) * ad * bc, (1 - ad) * bc * bd};
    } else {
      const double ab = cut(a, b);
      row = {row[0], a.towards(b, ab), a.towards(c, ac), a.towards(d, ad)};
      shares = {ab * ac * ad, 0, 0};
    }
  }
  if constexpr (Planes == 1) {
    return shares[0] + shares[1] + shares[2];
  } else {
    double sum = 0;
    NO_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (shares[0] > 0) sum += shares[0] * share_under(row[0], row[1], row[2], row[3]);
      row = {row[1], row[2], row[3], row[4], row[5]};
      shares = {shares[1], shares[2]};
    }
    return sum;
  }
}

/// The four half-spaces of a positive tetrahedron, which cut others down to their part inside it.
class Clipper {
 public:
  DEVICE explicit Clipper(const Tetrahedron& tet) {
    for (int face = 0; face < 4; ++face) {
      const Triangle t = face_of(tet, face);
      const Point u = absolute(t.b - t.a);
      const Point v = absolute(t.c - t.a);
      const Point magnitude{u.y * v.z + u.z * v.y, u.z * v.x + u.x * v.z, u.x * v.y + u.y * v.x};
      planes_[face] = {t.a, normal(t), 0x1p-49 * magnitude};
    }
  }

  /// Whether a tetrahedron lies beyond one of the planes.
  [[nodiscard]] DEVICE bool shuts_out(const Tetrahedron& tet) const {
    UNROLL
    for (const Plane& plane : planes_) {
      const Four<double> depths = plane.depths_of(tet);
      if (!(depths[0] > 0 || depths[1] > 0 || depths[2] > 0 || depths[3] > 0)) return true;
    }
    return false;
  }

  /// The share of a tetrahedron's volume that is inside.
  [[nodiscard]] DEVICE double share_of(const Tetrahedron& tet) const {
    const auto depths_of = [&](const Point& point) -> PlaneDepths<4> {
      return {planes_[0].depth_of(point), planes_[1].depth_of(point), planes_[2].depth_of(point),
              planes_[3].depth_of(point)};
    };
    return share_under(depths_of(tet[0]), depths_of(tet[1]), depths_of(tet[2]), depths_of(tet[3]));
  }

 private:
  struct Plane {
    Point origin;
    Point outward;
    Point error;

    /// It is 0 within rounding, so that cells which only touch share nothing.
    [[nodiscard]] DEVICE double depth_of(const Point& point) const {
      const Point offset = origin - point;
      const double depth = dot(outward, offset);
      return fabs(depth) > dot(error, absolute(offset)) ? depth : 0;
    }
    [[nodiscard]] DEVICE Four<double> depths_of(const Tetrahedron& tet) const {
      return {depth_of(tet[0]), depth_of(tet[1]), depth_of(tet[2]), depth_of(tet[3])};
    }
  };

  Plane planes_[4];
};

}  // namespace tetrefine::BACKEND
