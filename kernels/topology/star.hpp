#pragma once

#include "kernels/topology/mesh_view.hpp"
#include "kernels/topology/short_list.hpp"

namespace tetrefine::BACKEND {

/// The cells at a vertex that a walk from one of them finds.
class Star {
 public:
  /// A vertex with more cells stays where it is, until flips have taken some of them away.
  static constexpr Index capacity = 128;

  /// The walk is breadth first, by a team or a lone thread. `scratch` has `capacity` entries.
  template <class Lanes>
  DEVICE Star(const Lanes& team, HalfFace* scratch, const MeshView& mesh, Index vertex, Index start)
      : vertex_(vertex), bases_(scratch) {
    const auto base_of = [&](Index cell) {
      mesh.prefetch_neighbours(mesh.cells[cell]);
      return half_face(cell, mesh.cells[cell].vertices.find(vertex));
    };
    ShortList known;
    const auto cell_at = [&](Index k) { return cell_of(scratch[k]); };
    known.is_new(start, 0, cell_at);
    if (team.lane == 0) scratch[0] = base_of(start);
    team.sync();
    for (Index next = 0; next < 3 * size_;) {
      const Index item = next + team.lane;
      const HalfFace other = item < 3 * size_ ? mesh.across(inner_face(item)) : no_index;
      const bool is_unknown = other != no_index && known.is_new(cell_of(other), size_, cell_at);
      const Index cell = is_unknown ? cell_of(other) : no_index;
      next = std::min(next + Lanes::size, 3 * size_);
      const bool is_new = team.is_first_with(cell) && cell != no_index;
      const Index position = append_position(team, is_new, size_);
      if (!is_whole()) return;
      team.sync();
      if (is_new) scratch[position] = base_of(cell);
      team.sync();
    }
  }

  /// If not, nothing else may be asked.
  [[nodiscard]] DEVICE bool is_whole() const { return size_ <= capacity; }
  [[nodiscard]] DEVICE Index vertex() const { return vertex_; }
  [[nodiscard]] DEVICE Index size() const { return size_; }

  /// Each cell as the face that is opposite the vertex.
  [[nodiscard]] DEVICE const HalfFace* begin() const { return bases_; }
  [[nodiscard]] DEVICE const HalfFace* end() const { return bases_ + size_; }
  DEVICE HalfFace operator[](Index k) const { return bases_[k]; }

  /// Item `3k + j` is the `j`th face of cell `k` that has the vertex.
  [[nodiscard]] DEVICE HalfFace inner_face(Index item) const {
    const HalfFace base = bases_[item / 3];
    return half_face(cell_of(base), face_corner(face_of(base), static_cast<int>(item % 3)));
  }

  /// The vertices of cell `k`, with this one first.
  [[nodiscard]] DEVICE Simplex vertices_of(const MeshView& mesh, Index k) const {
    const Simplex base = mesh.vertices_of(bases_[k]);
    return {vertex_, base[0], base[1], base[2]};
  }

  /// Calls `visit(neighbour)` once for each other vertex of the cells.
  template <class Visit>
  DEVICE void for_each_neighbour(const MeshView& mesh, Visit visit) const {
    // Each cell that a walk comes to brings one vertex at most.
    Index found[capacity + 2];
    int count = 0;
    for (const HalfFace base : *this) {
      const Simplex vertices = mesh.vertices_of(base);
      for (int i = 0; i < 3; ++i) {
        int k = count;
        while (k > 0 && found[k - 1] != vertices[i]) --k;
        if (k == 0) found[count++] = vertices[i];
      }
    }
    for (int k = 0; k < count; ++k) visit(found[k]);
  }

 private:
  Index vertex_;
  Index size_ = 1;
  const HalfFace* bases_;
};

}  // namespace tetrefine::BACKEND
