#pragma once

// Two faces of the boundary are *twins* if a period takes one onto the other, or if they coincide.
// No round keeps them up to date: they are found from the coordinates whenever they are needed.

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {

struct Motion {
  Point rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  Point shift{};

  [[nodiscard]] HOST_DEVICE Point turn(const Point& v) const {
    return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
  }
  HOST_DEVICE Point operator()(const Point& point) const { return turn(point) + shift; }
  [[nodiscard]] HOST_DEVICE bool rotates() const { return rows[0].x + rows[1].y + rows[2].z != 3; }
};

/// The identity, and then each period and its inverse.
[[nodiscard]] std::vector<Motion> motions_of(const std::vector<Period>& periods);

/// A face that has a twin.
struct TwinFace {
  /// Its corners and, at second order, the nodes on its sides; and their images.
  Index nodes[6];
  Index images[6];
  /// That of its twin.
  Index other_cell = no_index;
  Index motion = 0;

  /// `no_index` if the vertex is not one of its own.
  [[nodiscard]] DEVICE Index image_of(Index vertex) const {
    for (int k = 0; k < 6; ++k) {
      if (nodes[k] == vertex) return images[k];
    }
    return no_index;
  }
};

struct TwinsView {
  Span<const Point> points;
  Span<const Motion> motions;
  Span<const TwinFace> faces;
  /// By vertex, the places that it has among the faces' nodes, each as `6 face + k`.
  Span<const Index> places;
  Span<const Index> starts;
};

/// They hold until the mesh next changes.
struct Twins {
  Span<const Point> points;
  Buffer<Motion> motions;
  Buffer<TwinFace> faces;
  Partition by_vertex;

  [[nodiscard]] TwinsView view() const {
    return {points, motions.view(), faces.view(), by_vertex.items.view(), by_vertex.offsets.view()};
  }
};

[[nodiscard]] Twins find_twins(DeviceMesh& mesh);

/// Sets `DeviceMesh::doubled_faces`.
void count_doubled_faces(DeviceMesh& mesh);

/// As far as six digits of coordinates up to `far` put them, for a face of this size.
DEVICE inline double periodic_reach(double far, double size) {
  return std::clamp(1e-5 * far, 1e-6 * size, 0.25 * size);
}

DEVICE inline Point centre_of_face(const MeshView& mesh, HalfFace face) {
  const Triangle t = mesh.triangle(mesh.vertices_of(face));
  return (1.0 / 3) * (t.a + t.b + t.c);
}

/// For each of the faces. One with no twin has no other cell.
[[nodiscard]] Buffer<TwinFace> match_faces(Device& device, const MeshView& mesh,
                                           const Buffer<HalfFace>& boundary,
                                           Span<const Motion> motions);

struct NodeImage {
  Index node;
  /// The other vertex that is at its image, or `no_index`.
  Index image;
  Index motion;
};

/// For each node of the other cells, and each motion.
[[nodiscard]] Buffer<NodeImage> find_images_of_others(DeviceMesh& mesh);

/// Near the axis of a rotation, a cell can have an edge and its twin, which one round cannot both
/// split. These are the edges between their far ends.
[[nodiscard]] Buffer<Simplex> list_edges_between_twins(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
