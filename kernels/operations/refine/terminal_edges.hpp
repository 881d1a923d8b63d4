#pragma once

// Terminal-edge bisection, after Rivara. An edge is split only when it is the longest of every
// cell round it; until then the request passes on to the cells with a longer one. So every cell
// is halved at its longest edge, which in practice keeps the angles bounded and needs no memory of
// past steps.

#include "kernels/operations/refine/goal.hpp"
#include "kernels/rewrite/split.hpp"
#include "kernels/round/families.hpp"

namespace tetrefine::BACKEND {

/// In place of the cell of an echo that must wait for longer edges.
inline constexpr Index waiting_echo = no_index;

struct TerminalEdges {
  /// The cells that waited to be split.
  size_t waiting = 0;
  /// Each edge once. One that may not be split, or whose midpoint would invert a cell, has
  /// withdrawn.
  Buffer<Split> splits;
};

/// Finds the waiting cells' edges that are terminal, and passes the other requests on by one cell.
/// A cell whose edge cannot be split is marked as stuck, and `any_stuck` is set.
[[nodiscard]] TerminalEdges find_terminal_edges(Device& device, const MeshView& mesh,
                                                const MeasureView& measure, BisectionView state,
                                                Span<Index> any_stuck);

/// Adds the splits at their twins, and returns the starts of the families. An echo waits only for
/// edges that are clearly longer, or rounding could make the two sides wait for each other.
[[nodiscard]] Buffer<Index> echo_terminal_edges(DeviceMesh& whole, const MeasureView& measure,
                                                BisectionView state, Buffer<Split>& splits);

/// The same for edges that another part would split, each with a cell on it or `no_index`.
[[nodiscard]] Buffer<Split> answer_requests(Device& device, const MeshView& mesh,
                                            const MeasureView& measure, BisectionView state,
                                            Span<const Simplex> edges, Span<const Index> cells);

/// Marks the cells as stuck.
void give_up_cells(Device& device, Span<const Index> cells, BisectionView state,
                   Span<Index> any_stuck);

/// Marks the leaders of the families that can never be split as stuck.
void give_up_families(Device& device, const Families& families, Span<const Split> splits,
                      bool are_deadlocked, BisectionView state, Span<Index> any_stuck);

/// The longest of the splits that add at most `spare` cells between them.
[[nodiscard]] Buffer<Split> longest_that_fit(Device& device, const MeshView& mesh,
                                             const MeasureView& measure, Span<const Split> splits,
                                             size_t spare);

}  // namespace tetrefine::BACKEND
