#pragma once

#include "kernels/metric/metric_field.hpp"

namespace tetrefine::BACKEND {

/// Vertices that are about to be made or moved: where they will be, and their metric there.
struct Arrivals {
  Buffer<Point> positions;
  Anchors anchors;
  Buffer<Frame> frames;

  [[nodiscard]] Arrivals gathered(Device& device, Span<const Index> chosen) const;
};

/// The metric at the vertices of a mesh, throughout one adaptation.
class Metric {
 public:
  /// See `Background` for what the mesh must be. The request must outlive this.
  /// @throws InvalidExpression, and as `MetricField::at` does.
  Metric(DeviceMesh& mesh, const MetricRequest& request);

  [[nodiscard]] MetricView view() const;
  [[nodiscard]] MetricField& field() { return field_; }

  /// Reads the field anew, and returns the vertices at which it has changed.
  Buffer<Index> refresh();

  [[nodiscard]] Arrivals prepare(Span<const Place> places);
  /// Gives the vertices their metric. The result is for the commit that puts them in their places.
  [[nodiscard]] VertexChange admit(Buffer<Index> vertices, Arrivals arrivals, size_t appended);

 private:
  void store(Span<const Index> vertices, Span<const Frame> frames, size_t count);

  DeviceMesh& mesh_;
  Background background_;
  MetricField field_;
  Buffer<double> scales_;
  Buffer<Frame> frames_;
};

}  // namespace tetrefine::BACKEND
