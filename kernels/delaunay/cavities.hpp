#pragma once

#include "kernels/round/cone.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// The points that try to go in during a round, each with the split that its cavity starts from.
struct Sites {
  Span<const Point> positions;
  Span<const Split> splits;
};

/// Where teams write their cavities: each candidate has the same room.
struct CavityRoom {
  Index capacity;
  Span<BucketRange> ranges;
  Span<Index> cells;
  Span<HalfFace> faces;
  /// Empty while the teams' own scratch is enough.
  Span<Index> tables;
  /// The complement of the largest cavity's size, or 0 if one did not fit.
  Span<Index> largest;

  /// Room for a cavity's cells and its ring: `n` cells have at most `2n + 2` faces.
  [[nodiscard]] HOST_DEVICE size_t stride() const { return 3 * size_t{capacity}; }
};

/// The cavities of one round after another. Nearly all are small, so all get little room; those
/// that do not fit withdraw, and the room grows when they hold up the work. There is no cap.
class Cavities {
 public:
  explicit Cavities(Device& device) : device_(device) {}

  /// How many of `wanted` candidates there is memory for.
  [[nodiscard]] size_t affordable(size_t wanted) const;

  /// Adapts the room to the last round, in which `done` of its candidates were dealt with.
  void review(size_t done);

  /// Forgets the last round's cavities, and lends room for `count` new ones.
  [[nodiscard]] CavityRoom prepare(size_t count);
  /// Hands the buckets to the round, once they are grown.
  [[nodiscard]] Buckets take_buckets() { return std::move(buckets_); }
  [[nodiscard]] CavitiesView view(BucketsView buckets) const { return {buckets, faces_.view()}; }

 private:
  static constexpr Index least_capacity = 128;

  Device& device_;
  Index capacity_ = least_capacity;
  size_t count_ = 0;
  Buckets buckets_;
  Buffer<HalfFace> faces_;
  Buffer<Index> tables_;
  Buffer<Index> largest_;
};

/// Grows cavities in the Delaunay triangulation of a cloud, whose hull faces have ghost cells
/// with the vertex `ghost`. Each split's cell must be in conflict with its point.
void grow_in_cloud(Device& device, const MeshView& mesh, Index ghost, const Sites& sites,
                   const CavityRoom& room);

/// Grows cavities in any mesh. They cross no surface, swallow no vertex and no stored line, and
/// make no cell as thin as `thinnest` that the split alone would not.
void grow_in_mesh(Device& device, const MeshView& mesh, double thinnest, const Sites& sites,
                  const CavityRoom& room);

}  // namespace tetrefine::BACKEND
