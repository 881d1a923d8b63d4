#pragma once

// The rewrite of a split: 1 cell to 4, 2 to 6 (1 to 3 on the boundary), or n to 2n round an edge.

#include "kernels/rewrite/split_stored.hpp"
#include "kernels/round/claims.hpp"
#include "kernels/round/commit.hpp"

namespace tetrefine::BACKEND {

/// Where the children of one cell go. They are ranked by the vertex that gave way in them, which
/// all the cells of a bucket agree on. Rank 0 takes the parent's slot, and the rest are appended.
///
/// A child keeps its parent's corner numbers, so each of its faces is, or is part of, the parent's
/// face of that number, or else lies between two siblings.
class Family {
 public:
  DEVICE Family(Index parent, const Simplex& vertices, const Simplex& support, Index first_appended)
      : parent_(parent), payload_(first_appended) {
    UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const unsigned at = support.matches(vertices[corner]);
      if (at != 0) payload_ |= static_cast<Word>(lowest_bit(at) + 1) << (32 + 4 * corner);
    }
  }

  /// The family that a cell's claim word records. A cell that is not split has no corners in it.
  DEVICE Family(const ClaimsView& claims, Index parent) : parent_(parent) {
    const Word word = claims.words[parent];
    payload_ = claims.is_current(word) ? word - claims.stamp : 0;
  }

  DEVICE void record(const ClaimsView& claims) const {
    claims.words[parent_] = claims.stamped(payload_);
  }

  [[nodiscard]] DEVICE bool is_split() const { return payload_ != 0; }
  [[nodiscard]] DEVICE Index first_appended() const { return low_half(payload_); }

  /// The rank of the child in which the corner gives way, or -1 if it is not on the support.
  [[nodiscard]] DEVICE int rank_at(int corner) const {
    return static_cast<int>((payload_ >> (32 + 4 * corner)) & 7) - 1;
  }
  [[nodiscard]] DEVICE bool has_child_at(int corner) const { return rank_at(corner) >= 0; }

  [[nodiscard]] DEVICE Index child_of_rank(int rank) const {
    return rank <= 0 ? parent_ : first_appended() + static_cast<Index>(rank) - 1;
  }
  /// The corner that gives way in the child of a rank, or -1 if there is no such child.
  [[nodiscard]] DEVICE int corner_of_rank(int rank) const {
    return rank_at(0) == rank   ? 0
           : rank_at(1) == rank ? 1
           : rank_at(2) == rank ? 2
           : rank_at(3) == rank ? 3
                                : -1;
  }
  /// The child that has the whole of the face opposite this corner, if any has.
  [[nodiscard]] DEVICE Index child_at(int corner) const { return child_of_rank(rank_at(corner)); }

 private:
  Index parent_;
  Word payload_;
};

/// What a finished fracture did, for finding things again.
struct FractureView {
  ClaimsView claims;
  /// For each winner, packed: the children appended before it, and the parents before it.
  Span<const Word> offsets;
  Span<const Index> parents;
  Index old_cell_count;

  [[nodiscard]] DEVICE Family family_of(Index old_cell) const { return {claims, old_cell}; }

  [[nodiscard]] DEVICE bool is_child(Index cell) const {
    return cell >= old_cell_count || family_of(cell).is_split();
  }

  /// Calls `visit(child)` for the children of all the cells that were split along with one.
  template <class Visit>
  DEVICE void for_each_child_in_bucket(const Family& family, Visit visit) const {
    const Index appended = family.first_appended() - old_cell_count;
    const size_t winner = partition_point(
        offsets.size() - 1, [&](size_t w) { return high_half(offsets[w + 1]) <= appended; });
    const Word begin = offsets[winner];
    const Word count = offsets[winner + 1] - begin;
    for (Index i = 0; i < low_half(count) + high_half(count); ++i) {
      visit(i < low_half(count) ? parents[low_half(begin) + i]
                                : old_cell_count + high_half(begin) + i - low_half(count));
    }
  }
};

/// It holds until the claims are next renewed.
struct Fracture {
  ClaimsView claims;
  Buffer<Word> offsets;
  Buffer<Index> parents;
  Index old_cell_count;

  [[nodiscard]] FractureView view() const {
    return {claims, offsets.view(), parents.view(), old_cell_count};
  }
};

/// Splits the winners' cells. `vertices` makes those that they put in.
Fracture fracture(DeviceMesh& mesh, Claims& claims, const WinningSplits& won, VertexEdit vertices);

}  // namespace tetrefine::BACKEND
