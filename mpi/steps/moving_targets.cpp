#include "mpi/steps/moving_targets.hpp"

#include <cmath>

#include "kernels/expression/elementary.hpp"
#include "kernels/geometry/tensor.hpp"
#include "mpi/parts/arrays.hpp"

namespace tetrefine::mpi {
namespace {

MatrixView as_tensors(const std::vector<double>& values) {
  return {values.data(), values.size() / 6, 6};
}

template <class Function>
std::vector<double> with_eigenvalues(std::vector<double> tensors, Function change) {
  for (auto v = tensors.begin(); v != tensors.end(); v += 6) {
    const cpu::Tensor changed = cpu::Eigensystem({v[0], v[1], v[2], v[3], v[4], v[5]}).with(change);
    std::ranges::copy(cpu::bits_as<std::array<double, 6>>(changed), v);
  }
  return tensors;
}

}  // namespace

MovingPins::MovingPins(Passes& passes, const Pins& given) : mesh_(passes.mesh), pins_(given) {
  if (given.where) mesh_.part->check_expression(*given.where);
  for (const std::int32_t region : given.regions) {
    if (!mesh_.peers->groups[3].contains(region))
      throw InvalidInput("no cell is in region " + std::to_string(region) +
                         ", which is to be pinned");
  }
  if (!mesh_.ranks->any(!given.vertices.empty())) return;
  const auto marks = on_host<double>(
      mesh_.context, detail::as_column(given.vertices, mesh_.ids.size(), "vertices", "the pins"));
  std::vector<std::int64_t> ids = mesh_.ids;
  for (std::size_t vertex = 0; vertex < ids.size(); ++vertex) {
    if (marks[vertex] == 0) ids[vertex] = -1;
  }
  mesh_.sharing().take_greatest(ids);
  ids_ = &passes.carry_along(Domain::vertices, ids);
}

const Pins& MovingPins::now() {
  if (ids_ == nullptr) return pins_;
  marks_.clear();
  for (const std::int64_t id : ids_->to_host<std::int64_t>())
    marks_.push_back(id == mesh_.ids[marks_.size()] ? 1 : 0);
  pins_.vertices = marks_;
  return pins_;
}

MovingSize::MovingSize(Passes& passes, const SizeTarget& given) : target_(given) {
  Distribution& mesh = passes.mesh;
  if (given.size) mesh.part->check_expression(*given.size);
  if (!mesh.ranks->any(!given.vertex_sizes.empty())) return;
  std::vector<double> sizes = on_host<double>(
      mesh.context,
      detail::as_column(given.vertex_sizes, mesh.ids.size(), "vertices", "the sizes"));
  mesh.sharing().take_from_owners(sizes);
  sizes_ = &passes.carry_along(Domain::vertices, sizes);
}

const SizeTarget& MovingSize::now() {
  if (sizes_ != nullptr) target_.vertex_sizes = *sizes_;
  return target_;
}

MovingMetric::MovingMetric(Passes& passes, const AdaptTarget& given)
    : passes_(passes), target_(given) {
  Distribution& mesh = passes.mesh;
  const bool has_six = given.metric && given.metric->find(';') != std::string::npos;
  has_formulas_ = has_six || given.size.size || !given.size.points.empty();
  const bool has_arrays =
      mesh.ranks->any(!given.vertex_metrics.empty() || !given.size.vertex_sizes.empty());
  target_.bounds.gradation.reset();
  if (has_formulas_ && !has_arrays && (has_six || !given.metric)) return;
  AdaptTarget at_vertices;
  at_vertices.size.vertex_sizes = given.size.vertex_sizes;
  at_vertices.vertex_metrics = given.vertex_metrics;
  if (!has_six) std::swap(at_vertices.metric, target_.metric);
  if (has_arrays && given.size.vertex_sizes.empty())
    at_vertices.vertex_metrics =
        detail::with_rows(given.vertex_metrics, mesh.ids.size(), "vertices", "the metric");
  take(mesh.part->assess(at_vertices).metrics);
}

const AdaptTarget& MovingMetric::now() {
  if (values_ == nullptr) return target_;
  target_.size.vertex_sizes = {};
  target_.vertex_metrics = *values_;
  if (values_->columns() == 1) return target_;
  tensors_ = with_eigenvalues(values_->to_host(),
                              [](double value) { return cpu::elementary::exp(value); });
  target_.vertex_metrics = as_tensors(tensors_);
  return target_;
}

void MovingMetric::grade(double gradation) {
  AdaptTarget graded = now();
  graded.bounds.gradation = gradation;
  const Matrix metrics = passes_.mesh.part->assess(graded).metrics;
  passes_.mesh.peers->pass = {};
  target_ = {.size = {.max_volume = target_.size.max_volume}};
  take(metrics);
}

void MovingMetric::take(const Matrix& metrics) {
  Distribution& mesh = passes_.mesh;
  std::vector<double> values = metrics.to_host();
  mesh.sharing().take_from_owners(values, 6);
  std::vector<double> sizes;
  bool is_stretched = false;
  for (auto v = values.begin(); v != values.end(); v += 6) {
    is_stretched =
        is_stretched || v[0] != v[1] || v[0] != v[2] || v[3] != 0 || v[4] != 0 || v[5] != 0;
    sizes.push_back(1 / std::sqrt(v[0]));
  }
  if (values_ == nullptr) values_ = &passes_.carry_along(Domain::vertices, sizes);
  const auto logarithm = [](double value) { return cpu::elementary::log(value); };
  *values_ = mesh.ranks->any(is_stretched)
                 ? mesh.context.copy(as_tensors(with_eigenvalues(values, logarithm)))
                 : mesh.context.copy(sizes);
}

}  // namespace tetrefine::mpi
