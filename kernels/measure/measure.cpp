#include "kernels/measure/measure.hpp"

#include <numbers>

#include "kernels/device/words.hpp"
#include "kernels/measure/size_survey.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<double> least_sizes(Device& device, const SizeFunction& function) {
  const Span<const Cell> cells = function.mesh.cells;
  Buffer<double> result = tabulate<double>(device, "sizes", function.mesh.points.size(),
                                           [=] DEVICE(Index /*vertex*/) { return +any_size; });
  const Span<double> sizes = result.span();
  const Index invalid = find_first(device, "sizes", 4 * cells.size(), [=] DEVICE(HalfFace corner) {
    const Index vertex = cells[cell_of(corner)].vertices.values[face_of(corner)];
    const double size = function.at_corner(vertex, cell_of(corner));
    atomic_min_length(sizes[vertex], size);
    return !is_valid_size(size);
  });
  if (invalid != no_index) refuse_size(device, function, invalid);
  return result;
}

/// Keeps the cells round a fine zone that their corners do not show.
void lower_to_limits(Device& device, const SizeFunction& function, Span<double> vertex_sizes) {
  const SizeSurvey survey(device, function);
  if (!survey.is_steep()) return;
  const Span<const Cell> cells = function.mesh.cells;
  const Buffer<double> found = survey.limits(function, CellSet::all(cells.size()));
  const Span<const double> limits = found.view();
  for_each(device, "sizes", cells.size(), [=] DEVICE(Index cell) {
    if (!is_valid_size(limits[cell])) return;
    for (const Index vertex : cells[cell].vertices.values)
      atomic_min_length(vertex_sizes[vertex], limits[cell]);
  });
}

struct SizeSample {
  Point position;
  double size;
};

SizeSample sample_at(Device& device, const SizeFunction& function, Index corner) {
  const auto sample = [=] DEVICE(Index /*only*/) -> SizeSample {
    const Index vertex = function.mesh.cells[cell_of(corner)].vertices[face_of(corner)];
    return {function.mesh.points[vertex], function(vertex, cell_of(corner))};
  };
  return tabulate<SizeSample>(device, "sizes", 1, sample).read(0);
}

}  // namespace

Measure::Measure(DeviceMesh& mesh, const SizeRequest& request)
    : mesh_(mesh),
      request_(request),
      given_(mesh.vertex_attributes.given_sizes(), copy_of(mesh.device, request.vertex_sizes)),
      stored_(mesh.device, 0) {
  if (!request.points.empty()) {
    tree_ =
        build_point_tree(mesh.device, request.points, sequence(mesh.device, request.points.size()));
  }
  if (request.target.size) formula_.emplace(mesh, *request.target.size, Domain::vertices);
}

void Measure::restart() {
  if (formula_) formula_->forget_vertices();
  stored_.resize(0);
  vertex_sizes_ = {};
}

void Measure::size_vertices() {
  restart();
  if (!request_.limits_edges()) return;
  const SizeFunction size = function();
  vertex_sizes_ = least_sizes(mesh_.device, size);
  if (can_dip()) lower_to_limits(mesh_.device, size, vertex_sizes_.span());
}

MeasureView Measure::view() const {
  const double max_volume = request_.target.max_volume.value_or(infinity);
  return {mesh_.points.view(), mesh_.cells.view(), vertex_sizes_.view(), max_volume,
          std::cbrt(6 * std::numbers::sqrt2 * max_volume)};
}

SizeFunction Measure::function() {
  SizeFunction size{mesh_.view(),
                    formula_ ? formula_->view() : FormulaView{},
                    {given_.column.empty() ? nullptr : given_.column.data(), nullptr, 1},
                    tree_.view,
                    request_.points,
                    request_.target.size_at_points,
                    request_.target.grade};
  if (depends_on_cell()) return size;
  const auto known = static_cast<Index>(stored_.size());
  stored_.reserve(mesh_.points.capacity());
  stored_.resize(mesh_.points.size());
  const Span<double> stored = stored_.span();
  for_each(mesh_.device, "sizes", stored.size() - known,
           [=] DEVICE(Index i) { stored[known + i] = size(known + i, no_index); });
  size.stored = stored;
  return size;
}

void refuse_size(Device& device, const SizeFunction& function, Index corner) {
  const SizeSample found = sample_at(device, function, corner);
  throw InvalidInput("the size is " + in_words(found.size) + " at " + in_words(found.position) +
                     ", but must be positive and finite");
}

}  // namespace tetrefine::BACKEND
