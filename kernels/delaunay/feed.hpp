#pragma once

#include <optional>

#include "kernels/delaunay/curve.hpp"

namespace tetrefine::BACKEND {

/// Hands points to the rounds a few at a time. They are known by their places along a curve, and
/// enter in about bit-reversed order, so that the candidates of a round are evenly spread and
/// seldom meet. Nothing is kept up to date for a point that has not entered.
class Feed {
 public:
  /// A large mesh gets one candidate for `spacing` vertices. A lower one saves rounds, and wastes
  /// more tries. The curve must outlive the feed.
  Feed(Device& device, const Curve& curve, size_t spacing);

  /// Finds the finished candidates, for `admit` to drop. It waits for the device, so a round may
  /// call it early, before its longest kernel.
  void retire();

  /// Lets in as many points as suit a mesh of this many vertices. Returns all the candidates, the
  /// oldest first.
  [[nodiscard]] Span<const Index> admit(size_t vertex_count);

  /// How many candidates the last round finished.
  [[nodiscard]] size_t done() const { return done_; }
  [[nodiscard]] bool finished_under_one_in(size_t count) const { return count * done_ < tried_; }

  /// For each candidate, a slot at or near its cell, for the round to update. A newcomer has that
  /// of an earlier neighbour on the curve, or `no_index`.
  [[nodiscard]] Span<Index> hints() { return hints_.span(); }
  /// For each point, whether it needs no more rounds, for the round to set.
  [[nodiscard]] Span<Byte> finished() { return finished_.span(); }

  [[nodiscard]] Span<const Index> entered() const { return order_.view().subspan(0, entered_); }
  [[nodiscard]] size_t waiting() const { return order_.size() - entered_ + candidates_.size(); }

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
  size_t tried_ = 0;
  size_t done_ = 0;
};

}  // namespace tetrefine::BACKEND
