#pragma once

#include <deque>

#include "kernels/measure/measure.hpp"
#include "kernels/metric/background.hpp"
#include "kernels/metric/given_metric.hpp"
#include "kernels/metric/size_range.hpp"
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
  /// The mesh, and what the request refers to, must outlive this.
  /// @throws InvalidExpression
  MetricField(DeviceMesh& background, MetricRequest request);

  [[nodiscard]] bool is_isotropic() const { return logarithms_.empty() && components_.empty(); }

  /// At points that have these anchors. One with no cell gets any metric.
  /// @throws InvalidInput naming a point where there is no valid one.
  [[nodiscard]] Buffer<Frame> at(Span<const Point> points, const Anchors& anchors);

  /// Whether all of it is known at the background's vertices.
  [[nodiscard]] bool is_given() const {
    return size_.formula.program.empty() && size_.points.empty() && components_.empty();
  }
  [[nodiscard]] bool depends_on_cell() const {
    return measure_.depends_on_cell() || std::ranges::any_of(formulas_, &Formula::uses_region);
  }
  [[nodiscard]] const SizeRange& range() const { return range_; }

  /// Lowers the size where an expression is too steep to follow, and unless it is stretched, round
  /// small features and tight bends. Returns whether that has changed the field.
  bool add_sources(DeviceMesh& mesh, const ConstraintsView& constraints, const MetricView& metric);

  /// Starts from what earlier passes over a whole have found, and tells `pass` of new sources.
  void resume(detail::Peers::Pass& pass);

  /// A factor for all lengths.
  double stretch = 1;

 private:
  DeviceMesh& background_;
  SizeSources sources_;
  detail::Peers::Pass* pass_ = nullptr;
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
