#pragma once

// Parts that run in step split a shared edge in the same round, or not at all. So they conform
// after every round, whatever stops one of them.

#include "kernels/operations/refine/terminal_edges.hpp"

namespace tetrefine::BACKEND {

/// The cells along a part's cuts, during one bisection.
class Seam {
 public:
  explicit Seam(DeviceMesh& mesh) : mesh_(mesh), cells_(mesh.device, 0) {}

  /// Offers the splits of shared edges to the other parts, and appends theirs. Where one of those
  /// must wait, the request passes on.
  void add_echoes(Buffer<Split>& splits, const MeasureView& measure, BisectionView state);

  /// The winners that have won in every part. A cell whose edge cannot be split in some part is
  /// marked as stuck.
  [[nodiscard]] Buffer<Index> confirm(Span<const Split> splits, Span<const Index> winners,
                                      BisectionView state, Span<Index> any_stuck);

  /// A cell on each of the edges, or `no_index`.
  [[nodiscard]] Buffer<Index> find_cells(const SimplexTableView& edges);

 private:
  DeviceMesh& mesh_;
  /// Among the first `known_cells_`, those that had two shared corners.
  Buffer<Index> cells_;
  size_t known_cells_ = 0;
  std::vector<Split> offered_;
  std::map<detail::Edge, detail::Vote> votes_;
};

/// For edges whose midpoints are about to be appended: returns those of these that will be shared.
/// Parts in step all call it, and afterwards `flag_shared`.
[[nodiscard]] std::vector<Index> share_midpoints(DeviceMesh& mesh, Span<const Simplex> edges);

}  // namespace tetrefine::BACKEND
