#pragma once

// Where there is something to try. An attempt that has failed is made again only once the cells
// round it have changed, so a round costs little more than its own work.

#include "kernels/constraints/constraints.hpp"
#include "kernels/measure/measure.hpp"
#include "kernels/round/buckets.hpp"

namespace tetrefine::BACKEND {

/// For a cell, one bit for each of its edges and then each of its faces that is worth a flip.
using Attempts = std::uint16_t;
inline constexpr Attempts all_flips = 0x3FF;
/// The cell is of interest, whether or not anything is left to try.
inline constexpr Attempts is_wanted = 0x8000;

/// A vertex, and one of its cells.
struct Seed {
  Index vertex;
  Index cell;
};

/// For one run of flips and moves, or of collapses: no other change may come in between.
class Worklist {
 public:
  /// Compacts the mesh, and brings the constraints and the measure up to date.
  Worklist(DeviceMesh& whole, Constraints& its_constraints, Measure& its_measure);

  /// These list anew those of the cells that are under a quality, or have a short edge.
  void list_poor_cells(const CellSet& cells, double aim);
  void list_short_edges(const CellSet& cells);

  /// Notes that the winners' cells are about to change.
  void touch(BucketsView buckets, Span<const Index> winners);

  /// The cells with flips to try. Those that fail are to be cleared in `attempts`.
  [[nodiscard]] Buffer<Index> cells_to_flip();
  [[nodiscard]] Span<Attempts> attempts() { return attempts_.span(); }

  enum class Purpose { move, collapse };
  /// The vertices of the listed cells that are awake, and free for the purpose. One whose attempt
  /// fails is to be cleared in `awake`.
  [[nodiscard]] Buffer<Seed> vertices_to_try(Purpose purpose);
  [[nodiscard]] Span<Byte> awake() { return awake_.span(); }

  DeviceMesh& mesh;
  Constraints& constraints;
  Measure& measure;

 private:
  Buffer<Attempts> attempts_;
  /// For each vertex, whether its cells have changed since the last `cells_to_flip`, and since its
  /// own last attempt.
  Buffer<Byte> touched_;
  Buffer<Byte> awake_;
};

}  // namespace tetrefine::BACKEND
