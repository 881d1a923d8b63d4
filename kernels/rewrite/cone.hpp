#pragma once

// The rewrite of a cavity: its cells give way to one cell for each of its faces, all of which
// meet in one vertex, the apex.

#include "kernels/rewrite/split_stored.hpp"
#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {

/// A face of a cavity. With the apex, its corners make a positive cell.
struct alignas(16) Wall {
  Index a, b, c;
  HalfFace beyond;
};

/// Buckets with a ring entry for each wall. In `buckets.cells`, the walls come before a bucket,
/// and their sources after its ring. A face that the apex splits is no wall.
struct CavitiesView {
  static constexpr size_t wall_words = sizeof(Wall) / sizeof(Index);

  /// The table that links a cone. A large one has its room after the sources.
  static constexpr Index slots_a_wall = 8;
  static constexpr Index most_walls_in_scratch = 96;

  BucketsView buckets;

  /// A multiple of 8, which keeps all that follows aligned.
  [[nodiscard]] HOST_DEVICE static constexpr size_t words_for(size_t cells, size_t walls) {
    return (cells + (wall_words + 2 + (walls > most_walls_in_scratch ? slots_a_wall : 0)) * walls +
            7) /
           8 * 8;
  }

  [[nodiscard]] DEVICE Span<const Wall> walls(Index cavity) const {
    const BucketRange range = buckets.ranges[cavity];
    return {reinterpret_cast<const Wall*>(buckets.cells.data() + range.start) - range.ring_size,
            range.ring_size};
  }

  [[nodiscard]] DEVICE Index* table_room(Index cavity) const {
    const BucketRange range = buckets.ranges[cavity];
    return buckets.cells.data() + range.start + range.size + 2 * size_t{range.ring_size};
  }

  /// The cell behind each wall. The walls of one cell are next to each other.
  [[nodiscard]] DEVICE Span<const Index> sources(Index cavity) const {
    const BucketRange range = buckets.ranges[cavity];
    return buckets.cells.subspan(range.start + range.size + range.ring_size, range.ring_size);
  }
};

/// The cavities that won a round. No two share a face, and each apex sees all its cavity's faces.
struct WinningCavities {
  CavitiesView cavities;
  Span<const Index> winners;
  Span<const Index> apexes;
};

/// Where the new cells of a winner go: into its cavity's slots, and then to the end.
struct ConeSlots {
  Span<const Index> old_cells;
  Index first_appended;

  DEVICE Index operator[](Index k) const {
    const auto reused = static_cast<Index>(old_cells.size());
    return k < reused ? old_cells[k] : first_appended + k - reused;
  }
};

struct ConeLayout {
  WinningCavities won;
  /// For each winner, packed: the cells appended before it, and the new cells before it.
  Span<const Word> offsets;
  Index old_cell_count;

  [[nodiscard]] DEVICE Span<const Index> old_cells(Index winner) const {
    return won.cavities.buckets[won.winners[winner]];
  }
  [[nodiscard]] DEVICE Span<const Wall> walls(Index winner) const {
    return won.cavities.walls(won.winners[winner]);
  }
  [[nodiscard]] DEVICE ConeSlots slots(Index winner) const {
    return {old_cells(winner), old_cell_count + high_half(offsets[winner])};
  }
  /// The position of its first new cell among all the new cells.
  [[nodiscard]] DEVICE Index first(Index winner) const { return low_half(offsets[winner]); }
};

/// What filling the cavities did, for finding things again.
struct Cones {
  WinningCavities won;
  Buffer<Word> offsets;
  Index old_cell_count;

  [[nodiscard]] ConeLayout layout() const { return {won, offsets.view(), old_cell_count}; }
};

/// The winners' buckets are cavities, each grown from its split. `vertices` makes their apexes.
Cones fill_cavities(DeviceMesh& mesh, const WinningSplits& won, VertexEdit vertices);

}  // namespace tetrefine::BACKEND
