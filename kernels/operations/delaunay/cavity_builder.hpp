#pragma once

#include "kernels/operations/delaunay/cavity_pool.hpp"
#include "kernels/parallel/team_table.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {

/// For each cell of a cavity: its record, its entry, two walls, and two slots in each of two
/// tables.
inline constexpr Index cavity_words_a_cell = 8 + 1 + 2 + 2 + 2;
/// A cavity starts in its team's scratch, and the last attempt moves a larger one to the pool.
using CavityNeeds = TeamNeeds<64 * cavity_words_a_cell, 64, 160 * cavity_words_a_cell>;

/// One team's cavity while it grows, breadth first from the cells of a split, and shrinks again.
/// Its work items are the faces of its cells: item `4k + f` is face `f` of the `k`th cell.
class CavityBuilder {
 public:
  /// How much a cavity's room grows whenever it is full.
  static constexpr Index growth = 4;

  /// The candidate withdraws rather than move to a room for more than `cell_limit` cells.
  DEVICE CavityBuilder(const Team& team, const MeshView& mesh, const CavityPoolView& pool,
                       Index candidate, Index cell_limit = no_index)
      : team_(team),
        mesh_(mesh),
        pool_(pool),
        candidate_(candidate),
        cell_limit_(cell_limit),
        capacity_(team.scratch_words / cavity_words_a_cell),
        memory_(team.scratch),
        members_(table(0)) {
    if (team.lane == 0) pool.ranges[candidate] = {};
  }

  /// Takes the split's cells. This and `grow` return false if there is no split, no room in the
  /// pool or under the limit, or the attempt is over. The candidate has then withdrawn.
  template <class Attempt>
  DEVICE bool start(Attempt& attempt, const Split& split) {
    seed_count_ = count_ = split.bucket_size;
    if (count_ == 0 || attempt.put_off_if(count_ > 1) || !make_room(attempt, 0)) return false;
    if (team_.lane == 0) take_seeds<Attempt>(split);
    team_.sync();
    return true;
  }

  /// Goes on through the items, up to `item_limit`. A face is a wall unless `rule.is_split` holds
  /// of it, or it can be crossed and `rule.takes` the cell beyond.
  template <class Attempt, class Rule>
  DEVICE bool grow(Attempt& attempt, const Rule& rule, Index item_limit = no_index) {
    for (Index end = 0; end = std::min(4 * count_, item_limit), next_ < end;) {
      if (!is_cuda && next_ == prefetched_) prefetch_far_corners(end);
      const Index item = next_ + team_.lane;
      next_ = std::min(next_ + Team::size, end);
      const HalfFace other = item < end ? beyond(item) : no_index;
      bool is_wall = item < end && !is_entry(item) && !rule.is_split(*this, item);
      bool is_new = false;

      if (is_wall && rule.can_cross(face_at(item), other)) {
        is_wall = !holds(cell_of(other));
        is_new = is_wall && rule.takes(attempt, cell_of(other));
      }
      if (attempt.put_off_if(team_.any(attempt.is_put_off))) return false;
      list_wall(is_wall && !is_new, item);
      is_new = team_.is_first_with(is_new ? cell_of(other) : no_index) && is_new;
      const Index taken = count_;
      const Index position = append_position(team_, is_new, count_);
      if (!make_room(attempt, taken)) return false;
      team_.sync();
      if (is_new) take(position, other, mesh_.cells[cell_of(other)]);
      team_.sync();
    }
    return true;
  }

  [[nodiscard]] DEVICE bool is_grown() const { return next_ == 4 * count_; }
  [[nodiscard]] DEVICE Index count() const { return count_; }
  [[nodiscard]] DEVICE Index cell(Index k) const { return cell_of(entries()[k]); }
  [[nodiscard]] DEVICE Simplex vertices(Index k) const { return records()[k].vertices; }
  /// The corner of a cell that is not on the face through which it was taken.
  [[nodiscard]] DEVICE Index far_corner(Index k) const {
    return records()[k].vertices.values[face_of(entries()[k])];
  }

  [[nodiscard]] DEVICE HalfFace face_at(Index item) const {
    return half_face(cell(item / 4), face_of(item));
  }
  [[nodiscard]] DEVICE Simplex vertices_of(Index item) const {
    return face_vertices(vertices(item / 4), face_of(item));
  }
  [[nodiscard]] DEVICE HalfFace beyond(Index item) const {
    return records()[item / 4].neighbours.values[item % 4];
  }

  [[nodiscard]] DEVICE Index wall_count() const { return wall_count_; }
  /// The item of a wall.
  [[nodiscard]] DEVICE Index wall(Index k) const { return walls()[k]; }

  /// Whether the cell was taken and has not been dropped.
  [[nodiscard]] DEVICE bool holds(Index cell) const { return members_.contains(cell); }

  /// All lanes call this together, each with a different cell that is held, or with `no_index`.
  DEVICE void drop(Index cell) {
    Index* slot = nullptr;
    if (cell != no_index) slot = &members_.find(cell, [=](Index held) { return held == cell; });
    team_.sync();
    if (slot != nullptr) *slot = dropped;
    team_.sync();
  }

  /// Forgets all cells but the first. None may have been dropped.
  DEVICE void keep_first(Index count) {
    if (count >= count_) return;
    count_ = count;
    list_members(count);
  }

  /// Closes the ranks after a shrinking, and lists the items for which `is_wall` holds.
  template <class IsWall>
  DEVICE void list_anew(IsWall is_wall) {
    remove_dropped();
    wall_count_ = 0;
    for (Index first = 0; first < 4 * count_; first += Team::size) {
      const Index item = first + team_.lane;
      list_wall(item < 4 * count_ && is_wall(item), item);
    }
    team_.sync();
  }

  /// An empty table with room for the vertices of the cells.
  [[nodiscard]] DEVICE TeamTable vertex_table() const { return table(1); }

  /// Writes the bucket, with its walls and the ring beyond them.
  DEVICE void finish() const {
    Index* words = take_from_pool(CavitiesView::words_for(count_, wall_count_));
    if (words == nullptr) return;
    auto* faces = reinterpret_cast<Wall*>(words);
    Index* cells = words + size_t{wall_count_} * CavitiesView::wall_words;
    for (Index k = team_.lane; k < count_; k += Team::size) cells[k] = cell(k);
    for (Index k = team_.lane; k < wall_count_; k += Team::size) {
      const Simplex corners = vertices_of(wall(k));
      const HalfFace other = beyond(wall(k));
      faces[k] = {corners[0], corners[2], corners[1], other};
      cells[count_ + k] = other == no_index ? no_index : cell_of(other);
      cells[count_ + wall_count_ + k] = cell(wall(k) / 4);
    }
    if (team_.lane > 0) return;
    pool_.ranges[candidate_] = {static_cast<Word>(cells - pool_.words.data()), 0, count_,
                                wall_count_};
  }

 private:
  /// No cell has this number, and it keeps the table's chains whole.
  static constexpr Index dropped = no_index - 1;

  [[nodiscard]] DEVICE Cell* records() const { return reinterpret_cast<Cell*>(memory_); }
  /// Each cell, as the face through which it was taken.
  [[nodiscard]] DEVICE HalfFace* entries() const { return memory_ + size_t{8} * capacity_; }
  [[nodiscard]] DEVICE Index* walls() const { return memory_ + size_t{9} * capacity_; }
  [[nodiscard]] DEVICE TeamTable table(size_t which) const {
    return {team_, memory_ + (11 + 2 * which) * capacity_, 2 * capacity_};
  }

  [[nodiscard]] DEVICE bool is_entry(Index item) const {
    return item / 4 >= seed_count_ && face_of(entries()[item / 4]) == face_of(item);
  }

  /// A lone thread would wait for each of the frontier's vertices in turn.
  DEVICE void prefetch_far_corners(Index end) {
    for (; prefetched_ < end; ++prefetched_) {
      const HalfFace other = beyond(prefetched_);
      if (other != no_index)
        mesh_.prefetch_point(mesh_.cells[cell_of(other)].vertices[face_of(other)]);
    }
  }

  DEVICE void list_wall(bool is_wall, Index item) {
    const Index position = append_position(team_, is_wall, wall_count_);
    if (is_wall) walls()[position] = item;
  }

  [[nodiscard]] DEVICE Index* take_from_pool(Word words) const {
    const Word first = team_.from_first(team_.lane == 0 ? atomic_add(pool_.taken[0], words) : 0);
    return first + words <= pool_.words.size() ? pool_.words.data() + first : nullptr;
  }

  /// Makes room for the count, and keeps the `taken` cells so far. `n` cells have at most `2n + 2`
  /// walls, and a team of any size moves at the same counts.
  template <class Attempt>
  DEVICE bool make_room(Attempt& attempt, Index taken) {
    if (count_ + 2 <= capacity_) return true;
    if (attempt.put_off()) return false;
    team_.sync();
    const Cell* old_records = records();
    const HalfFace* old_entries = entries();
    const Index* old_walls = walls();
    while (count_ + 2 > capacity_) capacity_ *= growth;
    if (capacity_ > cell_limit_) return false;
    memory_ = take_from_pool(Word{cavity_words_a_cell} * capacity_);
    if (memory_ == nullptr) return false;
    for (Index k = team_.lane; k < taken; k += Team::size) {
      records()[k] = old_records[k];
      entries()[k] = old_entries[k];
    }
    for (Index k = team_.lane; k < wall_count_; k += Team::size) walls()[k] = old_walls[k];
    list_members(taken);
    return true;
  }

  DEVICE void list_members(Index count) {
    members_ = table(0);
    for (Index k = team_.lane; k < count; k += Team::size) members_.insert(cell(k), cell(k));
    team_.sync();
  }

  DEVICE void take(Index position, HalfFace entry, const Cell& found) {
    const Cell record = found;
    records()[position] = record;
    entries()[position] = entry;
    members_.insert(cell_of(entry), cell_of(entry));
    mesh_.prefetch_neighbours(record);
  }

  template <class Attempt>
  DEVICE void take_seeds(const Split& split) {
    if (split.bucket_size == 1 || !Attempt::is_last)
      return take(0, half_face(split.cell, 0), mesh_.cells[split.cell]);
    Index position = 0;
    visit_cells_on(mesh_, split.cell, split.support, [&](Index cell, const Cell& record) {
      take(position++, half_face(cell, 0), record);
      return true;
    });
  }

  DEVICE void remove_dropped() {
    Index kept = 0;
    for (Index first = 0; first < count_; first += Team::size) {
      const Index k = std::min(first + team_.lane, count_ - 1);
      const Cell record = records()[k];
      const HalfFace entry = entries()[k];
      const bool stays = k == first + team_.lane && holds(cell_of(entry));
      const Index position = append_position(team_, stays, kept);
      team_.sync();
      if (stays) {
        records()[position] = record;
        entries()[position] = entry;
      }
    }
    team_.sync();
    count_ = kept;
  }

  const Team& team_;
  const MeshView& mesh_;
  const CavityPoolView& pool_;
  Index candidate_;
  Index cell_limit_;
  Index capacity_;
  Index* memory_;
  TeamTable members_;
  Index seed_count_ = 0;
  Index count_ = 0;
  Index wall_count_ = 0;
  /// The first item that is still to do.
  Index next_ = 0;
  Index prefetched_ = 0;
};

}  // namespace tetrefine::BACKEND
