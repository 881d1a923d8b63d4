#pragma once

#include "kernels/round/cone.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// The points that try to go in during a round, each with the split that its cavity starts from.
struct Sites {
  Span<const Point> positions;
  Span<const Split> splits;
};

/// Where teams write their cavities. Each takes what it needs from a pool.
struct CavityRoom {
  Span<BucketRange> ranges;
  Span<Index> pool;
  /// One counter. It passes the size of the pool if that ran out.
  Span<Word> taken;
};

/// The cavities of one round after another.
class Cavities {
 public:
  explicit Cavities(Device& device) : device_(device), taken_(zeros<Word>(device, 2)) {}

  /// Lends room for `count` new cavities. The last round dealt with `done` of its candidates.
  [[nodiscard]] CavityRoom prepare(size_t count, size_t done);
  /// Hands the grown buckets to the round. If the pool ran out, all the candidates
  /// withdraw, since it is chance which of them went short, and the next round has more.
  [[nodiscard]] Buckets take_buckets();

 private:
  Device& device_;
  size_t spare_words_ = size_t{1} << 18;
  Buckets buckets_;
  /// Rounds take turns with two counters, and each clears the next one's, which spares a launch.
  Buffer<Word> taken_;
  size_t turn_ = 0;
  CavityRoom room_;
};

/// Grows cavities in the Delaunay triangulation of a cloud, whose hull faces have ghost cells
/// with the vertex `ghost`. Each split's cell must be in conflict with its point. The sites come
/// oldest first, and a young one with a huge cavity withdraws.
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
