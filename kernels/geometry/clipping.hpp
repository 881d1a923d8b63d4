#pragma once

// How much of one tetrahedron lies in another.

#include "kernels/device/bits.hpp"
#include "kernels/geometry/vector.hpp"

namespace tetrefine::BACKEND {

/// What planes have left of a tetrahedron. Each vertex has three neighbours, so a cut decides only
/// which side each vertex is on, and rounding cannot spoil the links.
class ClippedCell {
 public:
  DEVICE ClippedCell() {
    for (int k = 0; k < 4; ++k) {
      vertices_[k].weights = Four<double>{}.with(k, 1);
      for (int j = 0; j < 3; ++j) vertices_[k].links[j] = face_corner(k, j);
    }
  }

  /// Keeps the part under a plane, given by the depth of each corner. Returns whether there is any.
  [[nodiscard]] DEVICE bool clip(const Four<double>& corner_depths) {
    double depths[capacity / 2];
    bool has_inner = false;
    const int old_count = count_;
    for (int i = 0; i < old_count; ++i) {
      depths[i] = 0;
      for (int k = 0; k < 4; ++k) depths[i] += vertices_[i].weights[k] * corner_depths[k];
      has_inner = has_inner || depths[i] > 0;
    }
    if (!has_inner) return false;
    for (int i = 0; i < old_count; ++i) {
      for (int j = 0; j < 3 && depths[i] >= 0; ++j) {
        const int other = vertices_[i].links[j];
        if (depths[other] < 0) cut_edge(i, j, depths[i], depths[other]);
      }
    }
    if (count_ == old_count) return true;
    for (int i = old_count; i < count_; ++i) {
      Edge edge{i, 0};
      for (int steps = 0; end_of(edge) < old_count; edge = next_in_face(edge)) {
        // Only a part that rounding has pinched to nothing can have a face that does not close.
        if (++steps > old_count) return false;
      }
      vertices_[i].links[2] = end_of(edge);
      vertices_[end_of(edge)].links[1] = i;
    }
    drop_outer(depths, old_count);
    return true;
  }

  /// Of the tetrahedron's volume.
  [[nodiscard]] DEVICE double share() const {
    const auto offset = [&](int i) {
      const Four<double>& to = vertices_[i].weights;
      const Four<double>& from = vertices_[0].weights;
      return Point{to[1] - from[1], to[2] - from[2], to[3] - from[3]};
    };
    // For each link, one bit a vertex.
    Word seen[3] = {};
    double sum = 0;
    for (int i = 0; i < 3 * count_; ++i) {
      // A fan of triangles covers the face of each edge that is not yet seen.
      for (Edge edge{i / 3, i % 3}; (seen[edge.link] >> edge.from & 1) == 0;
           edge = next_in_face(edge)) {
        seen[edge.link] |= Word{1} << edge.from;
        if (i < 3 || edge.from == i / 3 || end_of(edge) == i / 3) continue;
        sum += dot(offset(i / 3), cross(offset(edge.from), offset(end_of(edge))));
      }
    }
    return fabs(sum);
  }

 private:
  /// Four cuts leave 12 vertices. With rounding, each could double them.
  static constexpr int capacity = 48 + 12;

  struct Vertex {
    Four<double> weights;
    /// In one sense of turning.
    Byte links[3];
  };

  struct Edge {
    int from;
    int link;
  };

  [[nodiscard]] DEVICE int end_of(Edge edge) const { return vertices_[edge.from].links[edge.link]; }

  [[nodiscard]] DEVICE Edge next_in_face(Edge edge) const {
    const Byte* links = vertices_[end_of(edge)].links;
    return {end_of(edge), links[0] == edge.from ? 1 : links[1] == edge.from ? 2 : 0};
  }

  /// Ends an edge at a new vertex in the plane.
  DEVICE void cut_edge(int from, int link, double inner_depth, double outer_depth) {
    const Vertex& inner = vertices_[from];
    const Vertex& outer = vertices_[inner.links[link]];
    const double scale = 1 / (inner_depth - outer_depth);
    Vertex& made = vertices_[count_];
    for (int k = 0; k < 4; ++k) {
      made.weights.set(k,
                       scale * (inner_depth * outer.weights[k] - outer_depth * inner.weights[k]));
    }
    made.links[0] = from;
    vertices_[from].links[link] = count_++;
  }

  DEVICE void drop_outer(const double* depths, int old_count) {
    Byte places[capacity];
    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      if (i >= old_count || depths[i] >= 0) vertices_[places[i] = kept++] = vertices_[i];
    }
    count_ = kept;
    for (int i = 0; i < count_; ++i) {
      for (Byte& link : vertices_[i].links) link = places[link];
    }
  }

  Vertex vertices_[capacity];
  int count_ = 4;
};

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
    ClippedCell part;
    for (const Plane& plane : planes_) {
      if (!part.clip(plane.depths_of(tet))) return 0;
    }
    return part.share();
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
