#pragma once

// The order in which points go in by cavities. A point is known by its place on a Hilbert curve.

#include <optional>

#include "kernels/operations/delaunay/cavity_pool.hpp"

namespace tetrefine::BACKEND {

struct Curve {
  /// For each place, the point's position among those given.
  Buffer<Index> points;
  /// The places, ascending, of a point or two from each nearly empty octant beside a crowded one.
  Buffer<Index> outliers;
};

[[nodiscard]] Curve lay_curve(Device& device, Span<const Point> points);

struct QueueView {
  /// The places that try in this round, the oldest first.
  Span<const Index> candidates;
  /// For each place that has entered, the slot that its walk starts from, or `no_index`. A newcomer
  /// inherits that of an earlier neighbour on the curve.
  Span<Index> hints;
  /// For each place, whether it needs no more rounds.
  Span<Byte> finished;
};

/// Hands points to the rounds a few at a time, in about bit-reversed order, so that the candidates
/// of a round are evenly spread and seldom meet. A point costs nothing until it has entered.
class InsertionQueue {
 public:
  /// A large mesh gets one candidate for `spacing` vertices. A lower one saves rounds, and wastes
  /// more tries. The curve must outlive the queue.
  InsertionQueue(Device& device, const Curve& curve, size_t spacing);

  /// Finds the finished candidates, for `admit` to drop. It waits for the device, so a round may
  /// call it early, before its longest kernel.
  void retire();

  /// Lets in as many points as suit a mesh that had `first_vertices` before any entered. Returns
  /// whether there is a candidate.
  [[nodiscard]] bool admit(size_t first_vertices);

  [[nodiscard]] QueueView view() { return {candidates_.view(), hints_.span(), finished_.span()}; }
  [[nodiscard]] Span<const Index> entered() const { return order_.view().subspan(0, entered_); }
  [[nodiscard]] size_t waiting() const { return order_.size() - entered_ + candidates_.size(); }
  /// Of the last round.
  [[nodiscard]] bool was_slow() const { return was_slow_; }

 private:
  Device& device_;
  size_t spacing_;
  Span<const Index> outliers_;
  Buffer<Index> order_;
  Buffer<Index> hints_;
  Buffer<Byte> finished_;
  Buffer<Index> candidates_;
  /// Positions in `candidates_`, once they are known.
  std::optional<Buffer<Index>> staying_;
  size_t entered_ = 0;
  bool was_slow_ = false;
};

}  // namespace tetrefine::BACKEND
