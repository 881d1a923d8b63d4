#include "apps/bench/growth.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "apps/bench/bad_shapes.hpp"
#include "apps/bench/timed.hpp"

namespace tetrefine::bench {
namespace {

/// What an operation starts from.
struct Operands {
  const BadInput& input;
  Mesh mesh;
  Matrix points;

  [[nodiscard]] SizeTarget edges_times(double factor) const {
    return {.size = fmt::format("{}", factor * input.edge_length)};
  }
};

struct Operation {
  std::string name;
  bool takes_points = false;
  std::function<StepResult(Operands&)> run;
};

struct Cost {
  double seconds = std::numeric_limits<double>::infinity();
  std::size_t peak_bytes = 0;
  /// The cells and points that go in, and the cells that come out.
  std::size_t elements = 0;
  std::size_t rounds = 0;
};

StepResult rebuild(Operands& on) {
  on.mesh = Mesh(on.mesh.context(), on.input.mesh);
  return {};
}

/// The mesh's vertices join the points, which alone may span no volume.
StepResult tetrahedralize(Operands& on) {
  std::vector<Point> cloud = on.input.points;
  cloud.insert(cloud.end(), on.input.mesh.vertices.begin(), on.input.mesh.vertices.end());
  auto [mesh, result] = Mesh::delaunay(on.mesh.context(), cloud);
  on.mesh = std::move(mesh);
  return std::move(result);
}

StepResult locate(Operands& on) {
  std::ignore = on.mesh.locate(on.points);
  return {};
}

StepResult sum_at_vertices(Operands& on) {
  std::ignore = on.mesh.sum_at_vertices(on.mesh.cell_volumes());
  return {};
}

std::vector<Operation> all_operations() {
  return {
      {"build", false, rebuild},
      {"locate", true, locate},
      {"vertex-sums", false, sum_at_vertices},
      {"insert", true, [](Operands& on) { return on.mesh.insert(on.points); }},
      {"insert-delaunay", true,
       [](Operands& on) { return on.mesh.insert(on.points, {.delaunay = true}); }},
      {"delaunay", true, tetrahedralize},
      {"uniform", false, [](Operands& on) { return on.mesh.refine_uniformly(1); }},
      {"mark", false, [](Operands& on) { return on.mesh.refine_marked(on.mesh.mark_where("1")); }},
      {"size", false, [](Operands& on) { return on.mesh.refine_to_size(on.edges_times(0.6)); }},
      {"improve", false, [](Operands& on) { return on.mesh.improve(); }},
      {"coarsen", false, [](Operands& on) { return on.mesh.coarsen(on.edges_times(10)); }},
  };
}

Cost cost_of(const Operation& operation, const BadInput& input, const ContextOptions& options,
             int repeats) {
  const Context context(options);
  const Matrix points = operation.takes_points ? context.copy(input.points) : Matrix();
  Cost cost;
  for (int run = 0; run < repeats; ++run) {
    Operands operands{input, Mesh(context, input.mesh), points};
    double seconds = 0;
    cost.rounds = timed(seconds, [&] { return operation.run(operands); }).rounds.size();
    cost.seconds = std::min(cost.seconds, seconds);
    cost.elements = input.mesh.element_count(3) + points.rows() + operands.mesh.cell_count();
    if (run == 0) cost.peak_bytes = context.memory_use().peak;
    operands.mesh.validate();
  }
  return cost;
}

nlohmann::ordered_json report_growth(const std::string& shape, const std::string& operation,
                                     const Cost& small, const Cost& large) {
  const auto ratio = [](double from, double to) { return to / from; };
  const double elements = ratio(small.elements, large.elements);
  const double time = ratio(small.seconds, large.seconds) / elements;
  const double memory = ratio(small.peak_bytes, large.peak_bytes) / elements;
  fmt::print("{:<12} {:<16} {:>9} {:>9} {:>6} {:>6} {:>9.2f} {:>9.2f} {:>6.2f} {:>6.2f}\n", shape,
             operation, small.elements, large.elements, small.rounds, large.rounds,
             1e3 * small.seconds, 1e3 * large.seconds, time, memory);
  std::fflush(stdout);
  return {{"shape", shape},
          {"operation", operation},
          {"elements", {small.elements, large.elements}},
          {"rounds", {small.rounds, large.rounds}},
          {"seconds", {small.seconds, large.seconds}},
          {"peak_bytes", {small.peak_bytes, large.peak_bytes}},
          {"time_ratio_per_element", time},
          {"memory_ratio_per_element", memory}};
}

bool is_chosen(const std::vector<std::string>& chosen, const std::string& name) {
  return chosen.empty() || std::count(chosen.begin(), chosen.end(), name) > 0;
}

}  // namespace

std::vector<std::string> shape_names() {
  std::vector<std::string> names;
  for (const BadShape& shape : all_bad_shapes()) names.push_back(shape.name);
  return names;
}

std::vector<std::string> operation_names() {
  std::vector<std::string> names;
  for (const Operation& operation : all_operations()) names.push_back(operation.name);
  return names;
}

nlohmann::ordered_json run_growth(const GrowthSettings& settings, const ContextOptions& options,
                                  int repeats) {
  fmt::print("Sizes {} and {}, best of {}. The ratios are for each element, so 1 is linear.\n",
             settings.size, 10 * settings.size, repeats);
  fmt::print("{:<12} {:<16} {:>19} {:>13} {:>19} {:>6} {:>6}\n", "shape", "operation",
             "elements in and out", "rounds", "ms", "time", "memory");
  auto lines = nlohmann::ordered_json::array();
  for (const BadShape& shape : all_bad_shapes()) {
    if (!is_chosen(settings.shapes, shape.name)) continue;
    const BadInput small = shape.make(settings.size);
    const BadInput large = shape.make(10 * settings.size);
    for (const Operation& operation : all_operations()) {
      if (!is_chosen(settings.operations, operation.name)) continue;
      if (!operation.takes_points && !shape.has_own_mesh) continue;
      const Cost small_cost = cost_of(operation, small, options, repeats);
      const Cost large_cost = cost_of(operation, large, options, repeats);
      lines.push_back(report_growth(shape.name, operation.name, small_cost, large_cost));
    }
  }
  if (lines.empty()) throw Error("these shapes are of points, which these operations do not take");
  return lines;
}

}  // namespace tetrefine::bench
