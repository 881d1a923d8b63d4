#pragma once

#include <deque>

#include "kernels/measure/measure.hpp"
#include "kernels/metric/background.hpp"
#include "kernels/metric/given_metric.hpp"
#include "kernels/metric/size_sources.hpp"

namespace tetrefine::BACKEND {

/// An `AdaptTarget` that has been checked, with its arrays in the back end's memory.
struct MetricRequest {
  /// Its sizes at the vertices are among the `given`.
  SizeRequest size;
  GivenMetric given;
  /// None, or one for each component.
  std::vector<std::string> expressions;
  SizeRange range;
};

/// The metric that a request asks for, anywhere in the background.
class MetricField {
 public:
  /// Both must outlive this.
  /// @throws InvalidExpression
  MetricField(DeviceMesh& background, const MetricRequest& request);

  [[nodiscard]] bool is_isotropic() const { return logarithms_.empty() && components_.empty(); }

  /// At points that have these anchors. One with no cell gets any metric.
  /// @throws InvalidInput naming a point where there is no valid one.
  [[nodiscard]] Buffer<Frame> at(Span<const Point> points, Span<const Index> cells, RowsView rows);

  /// These two return whether the field has changed.
  bool add_small_features(const ConstraintsView& constraints, const MetricView& metric);
  /// At first the size is also low round fine zones that lie between the background's vertices, so
  /// that refinement finds them.
  bool forget_hidden_zones();
  [[nodiscard]] bool has_hidden_zones() const { return hidden_zones_ > 0; }

  /// A factor for all lengths.
  double stretch = 1;

 private:
  DeviceMesh& background_;
  SizeSources sources_;
  /// They are the first sources.
  size_t hidden_zones_ = 0;
  SizeRange range_;
  SizeRequest size_request_;
  Measure measure_;
  SizeFunction size_;
  /// Of the given tensors. Interpolating those keeps a stretching where the tensors turn.
  Buffer<Tensor> logarithms_;
  std::deque<Formula> formulas_;
  Buffer<FormulaView> components_;
};

}  // namespace tetrefine::BACKEND
