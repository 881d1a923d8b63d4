#pragma once

#include "kernels/metric/metric_field.hpp"

namespace tetrefine::BACKEND {

/// Vertices that are about to be made or moved: where they will be, and their metric there.
struct Arrivals {
  Buffer<Point> positions;
  /// In the input, and if the metric has been graded, the cells in the mesh that it was graded on.
  Anchors anchors;
  Buffer<Index> graded_cells;
  Buffer<Frame> frames;

  [[nodiscard]] Arrivals gathered(Device& device, Span<const Index> chosen) const;
};

/// The metric at the vertices of a mesh, throughout one adaptation. While it lives, they must keep
/// their numbers, and be made or moved only through `admit`.
class Metric {
 public:
  /// The mesh must be compact and have a journal, and the step must not have changed it yet.
  /// @throws InvalidExpression, and as `MetricField::at` does.
  Metric(DeviceMesh& mesh, MetricRequest request);

  [[nodiscard]] MetricView view() const;
  [[nodiscard]] Buffer<Tensor> tensors() const;
  /// After a change to it, call `refresh`.
  [[nodiscard]] MetricField& field() { return *field_; }

  /// Reads the field anew, and returns the vertices at which it has changed.
  Buffer<Index> refresh();
  /// Makes the field what the present vertices show of it, graded, for `refresh` to read. The mesh
  /// must have no gaps.
  void grade(double gradation);
  /// Frees the memory of all but `view` and `tensors`.
  void forget_field();

  [[nodiscard]] Arrivals prepare(Span<const Place> places);
  /// Gives the vertices their metric. The result is for the commit that puts them in their places.
  [[nodiscard]] VertexChange admit(Buffer<Index> vertices, Arrivals arrivals, size_t appended);

 private:
  void store(Span<const Index> vertices, Span<const Frame> frames, size_t count);

  DeviceMesh& mesh_;
  std::optional<Background> input_;
  bool is_input_shared_ = false;
  std::optional<Background> graded_on_;
  std::optional<MetricField> field_;
  Buffer<double> scales_;
  Buffer<Frame> frames_;
};

}  // namespace tetrefine::BACKEND
