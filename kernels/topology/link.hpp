#pragma once

#include "kernels/topology/star.hpp"

namespace tetrefine::BACKEND {

/// The vertices of a star's cells, and the distinct neighbours among them, in a team's scratch.
class Link {
 public:
  /// The scratch that it takes. Each cell that a walk comes to brings one vertex at most.
  static constexpr Index words = 5 * Star::capacity + 8;

  /// `cell_at(k)` is each cell of the star in turn.
  template <class CellAt>
  DEVICE Link(const Team& team, Index* scratch, const MeshView& mesh, Index vertex, Index size,
              CellAt cell_at)
      : cells_(reinterpret_cast<Simplex*>(scratch)),
        neighbours_(scratch + 4 * Star::capacity),
        size_(size) {
    for (Index k = team.lane; k < size; k += Team::size) {
      const Simplex corners = mesh.cells[cell_at(k)].vertices;
      const Simplex base = face_vertices(corners, corners.find(vertex));
      cells_[k] = {vertex, base[0], base[1], base[2]};
    }
    team.sync();
    ShortList known;
    for (Index next = 0; next < 3 * size; next += Team::size) {
      const Index item = next + team.lane;
      const Index end = item < 3 * size ? cells_[item / 3].values[1 + item % 3] : no_index;
      const bool is_unknown = end != no_index && known.is_new(end, neighbour_count_, [&](Index k) {
        return neighbours_[k];
      });
      const bool is_new = team.is_first_with(end) && is_unknown;
      const Index position = append_position(team, is_new, neighbour_count_);
      if (is_new) {
        neighbours_[position] = end;
        mesh.prefetch_point(end);
      }
      team.sync();
    }
  }

  [[nodiscard]] DEVICE Index size() const { return size_; }
  /// The star's own vertex is the first.
  [[nodiscard]] DEVICE Simplex cell(Index k) const { return cells_[k]; }

  /// Whether a cell has both of these, so that their edge is there already.
  [[nodiscard]] DEVICE bool joins(Index a, Index b) const {
    for (Index k = 0; k < size_; ++k) {
      if (cells_[k].contains(a) && cells_[k].contains(b)) return true;
    }
    return false;
  }

  [[nodiscard]] DEVICE Index neighbour_count() const { return neighbour_count_; }
  [[nodiscard]] DEVICE Index neighbour(Index k) const { return neighbours_[k]; }

 private:
  Simplex* cells_;
  Index* neighbours_;
  Index size_;
  Index neighbour_count_ = 0;
};

}  // namespace tetrefine::BACKEND
