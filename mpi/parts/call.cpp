#include "mpi/parts/call.hpp"

#include <sstream>

#include "mpi/parts/arrays.hpp"

namespace tetrefine::mpi {
namespace {

[[noreturn]] void name_difference(const Lists<char>& calls) {
  const auto other = std::ranges::find_if(calls, [&](const auto& its) { return its != calls[0]; });
  std::istringstream first({calls[0].begin(), calls[0].end()});
  std::istringstream second({other->begin(), other->end()});
  std::string one;
  std::string another;
  while (one == another && first && second) {
    std::getline(first, one, '\0');
    std::getline(second, another, '\0');
  }
  throw InvalidInput("all ranks must make the same call with the same options, but rank 0 has '" +
                     one + "' where rank " + std::to_string(other - calls.begin()) + " has '" +
                     another + "'");
}

}  // namespace

Call& Call::with(const char* name, const std::string& value) {
  words_.append(1, '\0').append(name).append(" = ").append(value);
  return *this;
}

Call& Call::with_points(const MatrixView& points) {
  points_ = points;
  return *this;
}

void Call::compare(Ranks& ranks, const Context& context) const {
  const std::hash<std::string_view> digest_of;
  const std::vector<double> points = on_host<double>(context, points_);
  const std::string words =
      Call(*this)
          .with("the digest of the points", digest_of({reinterpret_cast<const char*>(points.data()),
                                                       points.size() * sizeof(double)}))
          .words_;
  // The greatest, and the complement of the least.
  std::array<std::size_t, 2> digests{digest_of(words), ~digest_of(words)};
  ranks.reduce<std::size_t>(digests, MPI_MAX);
  if (digests[0] != ~digests[1])
    name_difference(ranks.gather(std::vector(words.begin(), words.end())));
}

// These bind all members, so that none compiles once its struct has another.

void Call::add(const StepOptions& options) {
  const auto& [nomination, on_round, record_cell_weights] = options;
  with("nomination", nomination == Nomination::race ? "race" : "priority");
  with("record_cell_weights", record_cell_weights);
}

void Call::add(const Pins& pins) {
  const auto& [vertices, where, regions, surfaces, inserted] = pins;
  with("pins.where", where).with("pins.regions", regions);
  with("pins.surfaces", surfaces).with("pins.inserted", inserted);
}

void Call::add(const SizeBounds& bounds) {
  const auto& [min_size, max_size, gradation] = bounds;
  with("min_size", min_size).with("max_size", max_size).with("gradation", gradation);
}

void Call::add(const SizeTarget& target) {
  const auto& [size, vertex_sizes, points, size_at_points, grade, max_volume] = target;
  with("size", size).with_points(points).with("size_at_points", size_at_points);
  with("grade", grade).with("max_volume", max_volume);
}

void Call::add(const AdaptTarget& target) {
  const auto& [size, metric, vertex_metrics, bounds] = target;
  with("metric", metric).add(size);
  add(bounds);
}

void Call::add(const InsertOptions& options) {
  const auto& [snap_distance, delaunay, step, group] = options;
  with("snap_distance", snap_distance).with("delaunay", delaunay).with("group", group).add(step);
}

void Call::add(const RefineOptions& options) {
  const auto& [max_cells, step] = options;
  with("max_cells", max_cells).add(step);
}

void Call::add(const CoarsenOptions& options) {
  const auto& [min_quality, pins, step] = options;
  with("min_quality", min_quality).add(pins);
  add(step);
}

void Call::add(const ImproveOptions& options) {
  const auto& [quality, size, pins, step] = options;
  with("quality", quality).add(size);
  add(pins);
  add(step);
}

void Call::add(const AdaptOptions& options) {
  const auto& [max_cells, record_metric, pins, step] = options;
  with("max_cells", max_cells).with("record_metric", record_metric).add(pins);
  add(step);
}

void Call::add(const CurveOptions& options) {
  const auto& [curved, feature_angle, tolerance, surfaces, project, step] = options;
  with("curved", curved).with("feature_angle", feature_angle).with("tolerance", tolerance);
  with("the count of surfaces", surfaces.size());
  for (const auto& [group, expression] : surfaces)
    with("group", group).with("expression", expression);
  with("project", project ? "a function" : "none").add(step);
}

void Call::add(const ErrorMetricOptions& options) {
  const auto& [vertices, isotropic, bounds] = options;
  with("vertices", vertices).with("isotropic", isotropic).add(bounds);
}

}  // namespace tetrefine::mpi
