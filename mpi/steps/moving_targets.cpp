#include "mpi/steps/moving_targets.hpp"

#include <cmath>

#include "kernels/expression/elementary.hpp"
#include "kernels/geometry/tensor.hpp"
#include "mpi/parts/arrays.hpp"
#include "mpi/queries/figures.hpp"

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

/// Along x.
std::vector<double> sizes_of(const std::vector<double>& tensors) {
  std::vector<double> sizes;
  for (std::size_t i = 0; i < tensors.size(); i += 6) sizes.push_back(1 / std::sqrt(tensors[i]));
  return sizes;
}

/// One rank gives each place the value in its old cell. Those do not travel, so vertices take
/// the geometric mean.
std::vector<double> mean_sizes(Distribution& mesh, const std::string& size) {
  std::vector<double> values = mesh.part->at_centroids(size);
  for (double& value : values) value = cpu::elementary::log(value);
  values = whole_means(mesh, values, {}).to_host();
  for (double& value : values) value = cpu::elementary::exp(value);
  return values;
}

}  // namespace

MovingPins::MovingPins(Passes& passes, const Pins& given) : mesh_(passes.mesh), pins_(given) {
  for (const std::int32_t region : given.regions) {
    if (!mesh_.peers->groups[3].contains(region))
      throw InvalidInput("no cell is in region " + std::to_string(region) +
                         ", which is to be pinned");
  }
  const bool has_marks = mesh_.ranks->any(!given.vertices.empty());
  if (!has_marks && !given.where) return;
  const std::size_t count = mesh_.ids.size();
  const std::vector<double> marks =
      has_marks ? on_host<double>(mesh_.context,
                                  detail::as_column(given.vertices, count, "vertices", "the pins"))
                : std::vector<double>(count);
  // A condition pins only the vertices that there are now.
  const std::vector<Index> flags =
      given.where ? mesh_.part->pinned_where(*given.where) : std::vector<Index>(count);
  pins_.where.reset();
  std::vector<std::int64_t> ids = mesh_.ids;
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    if (marks[vertex] == 0 && flags[vertex] == 0) ids[vertex] = -1;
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
  std::vector<double> sizes;
  if (given.size && mesh.part->reads_shapes(*given.size)) {
    sizes = sizes_of(mesh.part->assess({{std::exchange(target_.size, {}), given.vertex_sizes}})
                         .metrics.to_host());
  } else if (mesh.ranks->any(!given.vertex_sizes.empty())) {
    sizes = on_host<double>(mesh.context, detail::as_column(given.vertex_sizes, mesh.ids.size(),
                                                            "vertices", "the sizes"));
  } else {
    return;
  }
  mesh.sharing().take_from_owners(sizes);
  sizes_ = &passes.carry_target(sizes);
}

const SizeTarget& MovingSize::now() {
  if (sizes_ != nullptr) target_.vertex_sizes = *sizes_;
  return target_;
}

MovingMetric::MovingMetric(Passes& passes, const AdaptTarget& given)
    : passes_(passes), target_(given) {
  Distribution& mesh = passes.mesh;
  // What is known only at the present vertices goes there, and the formulas stay.
  AdaptTarget at_vertices{{.vertex_sizes = given.size.vertex_sizes}, {}, given.vertex_metrics};
  const bool reads_shapes = given.size.size && mesh.part->reads_shapes(*given.size.size);
  std::vector<double> sizes;
  if (reads_shapes) {
    sizes = mean_sizes(mesh, *std::exchange(target_.size.size, {}));
    if (!given.size.vertex_sizes.empty()) {
      const auto column =
          detail::as_column(given.size.vertex_sizes, sizes.size(), "vertices", "the sizes");
      std::ranges::transform(sizes, on_host<double>(mesh.context, column), sizes.begin(),
                             std::ranges::min);
    }
    at_vertices.size.vertex_sizes = sizes;
  }
  if (given.metric) {
    std::string sum = *given.metric;
    std::ranges::replace(sum, ';', '+');
    if (std::ranges::count(*given.metric, ';') != 5 || mesh.part->reads_shapes(sum))
      std::swap(at_vertices.metric, target_.metric);
  }
  has_formulas_ = target_.metric || target_.size.size || !given.size.points.empty();
  const bool has_arrays =
      mesh.ranks->any(!given.vertex_metrics.empty() || !given.size.vertex_sizes.empty());
  target_.bounds.gradation.reset();
  if (has_formulas_ && !has_arrays && !at_vertices.metric && !reads_shapes) return;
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
  const std::vector<double> sizes = sizes_of(values);
  bool is_stretched = false;
  for (auto v = values.begin(); v != values.end(); v += 6) {
    is_stretched =
        is_stretched || v[0] != v[1] || v[0] != v[2] || v[3] != 0 || v[4] != 0 || v[5] != 0;
  }
  const auto logarithm = [](double value) { return cpu::elementary::log(value); };
  values_ = mesh.ranks->any(is_stretched)
                ? &passes_.carry_target(as_tensors(with_eigenvalues(values, logarithm)))
                : &passes_.carry_target(sizes);
}

}  // namespace tetrefine::mpi
