#pragma once

// Flips: the cells on a face or an edge give way to others with the same vertices.

#include "kernels/metric/metric_view.hpp"
#include "kernels/operations/remesh/worklist.hpp"
#include "kernels/rewrite/refill.hpp"

namespace tetrefine::BACKEND {

struct Flip {
  /// The face or the edge that goes, ascending, and a cell on it.
  Simplex support;
  Index cell;
  Index bucket_size;
  Index merit;
  Index new_cells;
  /// For an edge, `RingTriangulation::middles`.
  Word middles;
  /// For an edge in a surface, the ends of the edge that takes its place, and else `no_index`.
  Index across[2];

  [[nodiscard]] DEVICE Index added_cells() const {
    return new_cells - std::min(new_cells, bucket_size);
  }
};

/// Each listed cell's best flip, among those in whose bucket it is the worst cell.
[[nodiscard]] Buffer<Flip> find_flips(Worklist& worklist, const MeasureView& measure);
[[nodiscard]] Buffer<Flip> find_flips(Worklist& worklist, const MetricView& metric);

/// See `add_echoes`. An echo may leave no cell as poor as its leader's.
template <class Gauge>
[[nodiscard]] Buffer<Index> echo_flips(Worklist& worklist, const Gauge& measure,
                                       Buffer<Flip>& flips);
void give_up_flips(Worklist& worklist, Span<const Flip> flips);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Flip> flips);

/// `won` has the flip of each winner. Returns the new cells.
[[nodiscard]] Buffer<Index> make_flips(DeviceMesh& mesh, const ConstraintsView& constraints,
                                       BucketsView buckets, Span<const Index> winners,
                                       Span<const Flip> won);

}  // namespace tetrefine::BACKEND
