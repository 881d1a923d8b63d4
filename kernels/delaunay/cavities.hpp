#pragma once

#include "kernels/round/cone.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// The points that try to go in during a round, each with the split that its cavity starts from.
struct Sites {
  Span<const Point> positions;
  Span<const Split> splits;
};

/// Where teams write their cavities. Memory comes in blocks. Each candidate has one, which nearly
/// always suffices; a larger cavity takes spare blocks, so there is no cap.
struct CavityRoom {
  /// The cells that a block has room for. `n` cells have at most `2n + 2` faces.
  static constexpr size_t block_cells = 128;
  static constexpr size_t block_entries = 3 * block_cells;
  static constexpr size_t block_table_words = 4 * block_cells;

  Span<BucketRange> ranges;
  Span<Index> cells;
  Span<HalfFace> faces;
  /// For the spare blocks only: a team has its own scratch for one block.
  Span<Index> spare_tables;
  /// One counter. It passes the number of spare blocks if they ran out.
  Span<Word> spares_taken;

  [[nodiscard]] HOST_DEVICE size_t spare_count() const {
    return spare_tables.size() / block_table_words;
  }
};

/// The cavities of one round after another.
class Cavities {
 public:
  explicit Cavities(Device& device) : device_(device) {}

  /// Lends room for `count` new cavities. The last round dealt with `done` of its candidates.
  [[nodiscard]] CavityRoom prepare(size_t count, size_t done);
  /// Hands the grown buckets to the round. If the spare blocks ran out, all the candidates
  /// withdraw, since it is chance which of them went short, and the next round has more.
  [[nodiscard]] Buckets take_buckets();
  [[nodiscard]] CavitiesView view(BucketsView buckets) const { return {buckets, faces_.view()}; }

 private:
  Device& device_;
  size_t spare_count_ = 2048;
  Buckets buckets_;
  Buffer<HalfFace> faces_;
  Buffer<Index> spare_tables_;
  Buffer<Word> spares_taken_;
  CavityRoom room_;
};

/// Grows cavities in the Delaunay triangulation of a cloud, whose hull faces have ghost cells
/// with the vertex `ghost`. Each split's cell must be in conflict with its point.
void grow_in_cloud(Device& device, const MeshView& mesh, Index ghost, const Sites& sites,
                   const CavityRoom& room);

/// What a cavity asks of each new cell that its split alone would not make.
struct CellFloor {
  double height;
  double quality;
};

/// Grows cavities in any mesh. They cross no surface, and swallow no vertex and no stored line.
void grow_in_mesh(Device& device, const MeshView& mesh, CellFloor least, const Sites& sites,
                  const CavityRoom& room);

}  // namespace tetrefine::BACKEND
