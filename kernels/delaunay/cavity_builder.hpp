#pragma once

#include "kernels/delaunay/cavities.hpp"
#include "kernels/parallel/team_table.hpp"

namespace tetrefine::BACKEND {

/// One team's cavity while it grows, breadth first from the cells of a split, and shrinks again.
/// Its work items are the faces of its cells: item `4k + f` is face `f` of the `k`th cell.
class CavityBuilder {
 public:
  DEVICE CavityBuilder(const Team& team, const MeshView& mesh, const CavityRoom& room,
                       Index candidate)
      : team_(team),
        mesh_(mesh),
        room_(room),
        candidate_(candidate),
        start_(candidate * CavityRoom::block_entries),
        scratch_(team.scratch),
        members_(team, scratch_, 2 * capacity_) {}

  /// Takes the split's cells, and then each cell for which `joins(face, beyond)` holds across a
  /// face of the cavity. Returns false, and withdraws, if there is no split or no room.
  template <class Joins>
  DEVICE bool grow(const Split& split, Joins joins) {
    if (team_.lane == 0) room_.ranges[candidate_] = {};
    if (split.bucket_size == 0) return false;
    count_ = split.bucket_size;
    if (!has_room() && !move_to_spare_blocks(0)) return false;
    if (team_.lane == 0) take_seeds(split);
    team_.sync();
    for (Index next = 0; next < 4 * count_;) {
      const Index item = next + team_.lane;
      const bool is_active = item < 4 * count_;
      next = std::min(next + Team::size, 4 * count_);
      const HalfFace beyond = is_active ? mesh_.across(face_at(item)) : no_index;
      const bool is_new = beyond != no_index && !members_.contains(cell_of(beyond)) &&
                          joins(face_at(item), cell_of(beyond));
      const bool adds = team_.is_first_with(is_new ? cell_of(beyond) : no_index) && is_new;
      const Index taken = count_;
      const Index position = append_position(team_, adds, count_);
      if (!has_room() && !move_to_spare_blocks(taken)) return false;
      team_.sync();
      if (adds) take(position, cell_of(beyond));
      team_.sync();
    }
    return true;
  }

  [[nodiscard]] DEVICE Index count() const { return count_; }
  [[nodiscard]] DEVICE Index cell(Index k) const { return room_.cells[start_ + k]; }
  [[nodiscard]] DEVICE HalfFace face_at(Index item) const {
    return half_face(room_.cells[start_ + item / 4], static_cast<int>(item % 4));
  }

  /// Whether the cell was taken and has not been dropped.
  [[nodiscard]] DEVICE bool holds(Index cell) const { return members_.contains(cell); }

  [[nodiscard]] DEVICE bool holds_beyond(HalfFace face) const {
    const HalfFace beyond = mesh_.across(face);
    return beyond != no_index && holds(cell_of(beyond));
  }

  /// All lanes call this together, each with a different cell that is held, or with `no_index`.
  DEVICE void drop(Index cell) {
    Index* slot = nullptr;
    if (cell != no_index) slot = &members_.find(cell, [=](Index held) { return held == cell; });
    team_.sync();
    if (slot != nullptr) *slot = dropped;
    team_.sync();
    has_dropped_ = true;
  }

  /// An empty table with room for the vertices of the cells.
  [[nodiscard]] DEVICE TeamTable vertex_table() const {
    return {team_, scratch_ + 2 * size_t{capacity_}, 2 * capacity_};
  }

  /// Writes the bucket, with the faces for which `is_coned(face)` holds and the ring beyond them.
  template <class IsConed>
  DEVICE void finish(IsConed is_coned) {
    if (has_dropped_) remove_dropped();
    Index faces = 0;
    for (Index first = 0; first < 4 * count_; first += Team::size) {
      const Index item = first + team_.lane;
      const bool is_listed = item < 4 * count_ && is_coned(face_at(item));
      const size_t entry = start_ + count_ + append_position(team_, is_listed, faces);
      if (!is_listed) continue;
      const HalfFace beyond = mesh_.across(face_at(item));
      room_.faces[entry] = face_at(item);
      room_.cells[entry] = beyond == no_index ? no_index : cell_of(beyond);
    }
    if (team_.lane == 0) room_.ranges[candidate_] = {start_, count_, faces, 0};
  }

 private:
  static_assert(CavityRoom::block_table_words <= team_scratch_size);

  /// No cell has this number, and it keeps the table's chains whole.
  static constexpr Index dropped = no_index - 1;

  [[nodiscard]] DEVICE bool has_room() const { return count_ + 2 <= capacity_; }

  /// Moves the `taken` cells so far to where there is room for the count.
  DEVICE bool move_to_spare_blocks(Index taken) {
    while (!has_room()) capacity_ *= 4;
    const Word blocks = capacity_ / CavityRoom::block_cells;
    const Word asked = team_.lane == 0 ? atomic_add(room_.spares_taken[0], blocks) : 0;
    const size_t first = team_.max(static_cast<Index>(std::min(asked, Word{room_.spare_count()})));
    if (first + blocks > room_.spare_count()) return false;
    const size_t old_start = start_;
    start_ = (room_.ranges.size() + first) * CavityRoom::block_entries;
    scratch_ = &room_.spare_tables[first * CavityRoom::block_table_words];
    members_ = {team_, scratch_, 2 * capacity_};
    for (Index k = team_.lane; k < taken; k += Team::size) take(k, room_.cells[old_start + k]);
    return true;
  }

  DEVICE void take(Index position, Index cell) {
    room_.cells[start_ + position] = cell;
    members_.insert(cell, cell);
  }

  DEVICE void take_seeds(const Split& split) {
    if (split.bucket_size == 1) return take(0, split.cell);
    Index position = 0;
    visit_cells_on(mesh_, split.cell, split.support, [&](Index cell, const Cell& /*record*/) {
      take(position++, cell);
      return true;
    });
  }

  DEVICE void remove_dropped() {
    Index kept = 0;
    for (Index first = 0; first < count_; first += Team::size) {
      const Index cell =
          first + team_.lane < count_ ? room_.cells[start_ + first + team_.lane] : no_index;
      const bool stays = cell != no_index && holds(cell);
      const Index position = append_position(team_, stays, kept);
      team_.sync();
      if (stays) room_.cells[start_ + position] = cell;
    }
    team_.sync();
    count_ = kept;
  }

  const Team& team_;
  const MeshView& mesh_;
  const CavityRoom& room_;
  Index candidate_;
  Index capacity_ = CavityRoom::block_cells;
  size_t start_;
  Index* scratch_;
  TeamTable members_;
  Index count_ = 0;
  bool has_dropped_ = false;
};

}  // namespace tetrefine::BACKEND
