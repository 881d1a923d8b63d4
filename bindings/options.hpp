#pragma once

// The options that C and Python take, one row each. Types and defaults are those of the C++
// structs. A new option also needs its member in c/include/tetrefine/tetrefine.h, and its type in
// python/tetrefine/_options.py.
//
// `for_each_option` calls `visit(name, option, in_c)` for each row. `in_c` takes C's struct, and
// returns the members that stand for the option there.

#include <tuple>

#include "mesh_input.hpp"
#include "tetrefine/tetrefine.hpp"

#define OPTION_AS(name, ...) \
  visit(#name, options.name, [](const auto& c) { return std::tuple(__VA_ARGS__); })
/// In C, 0 keeps the default.
#define OPTION(name) OPTION_AS(name, c.name)
/// For one whose 0 is a value, and not the default. In C, a flag says that it is given.
#define FLAGGED_OPTION(name) OPTION_AS(name, c.name, c.has_##name)

namespace tetrefine::bindings {

/// The stream and the allocator are each language's own.
void for_each_option(ContextOptions& options, const auto& visit) {
  OPTION(backend);
  OPTION(threads);
  OPTION(memory_limit);
  FLAGGED_OPTION(gpu);
}

void for_each_option(MeshInput& options, const auto& visit) {
  OPTION(cell_regions);
  OPTION(triangles);
  OPTION(triangle_regions);
  OPTION(triangle_entities);
  OPTION(lines);
  OPTION(line_regions);
}

void for_each_option(SizeTarget& options, const auto& visit) {
  OPTION(size);
  OPTION(vertex_sizes);
  OPTION(points);
  OPTION(size_at_points);
  // C's struct has no flag for it, and 0 is a grade. So it is always given, and 0 unless it is set.
  OPTION_AS(grade, c.grade, true);
  OPTION(max_volume);
}

void for_each_option(Pins& options, const auto& visit) {
  OPTION(vertices);
  OPTION(where);
  OPTION_AS(regions, c.regions, c.region_count);
  OPTION(surfaces);
  // C has only the flag that turns it off.
  OPTION_AS(inserted, false, c.unpin_inserted);
}

/// `on_round` is each language's own.
void for_each_option(StepOptions& options, const auto& visit) {
  OPTION(nomination);
  OPTION(record_cell_weights);
}

void for_each_option(CloudOptions& options, const auto& visit) {
  FLAGGED_OPTION(snap_distance);
  for_each_option(options.step, visit);
}

void for_each_option(InsertOptions& options, const auto& visit) {
  FLAGGED_OPTION(snap_distance);
  OPTION(delaunay);
  OPTION(group);
  for_each_option(options.step, visit);
}

void for_each_option(RefineOptions& options, const auto& visit) {
  OPTION(max_cells);
  for_each_option(options.step, visit);
}

void for_each_option(CoarsenOptions& options, const auto& visit) {
  FLAGGED_OPTION(min_quality);
  OPTION(pins);
  for_each_option(options.step, visit);
}

/// The size target is read by itself, as for the other steps.
void for_each_option(ImproveOptions& options, const auto& visit) {
  FLAGGED_OPTION(quality);
  OPTION(pins);
  for_each_option(options.step, visit);
}

void for_each_option(SizeBounds& options, const auto& visit) {
  OPTION(min_size);
  OPTION(max_size);
  OPTION(gradation);
}

/// Here too the size target is read by itself.
void for_each_option(AdaptTarget& options, const auto& visit) {
  OPTION(metric);
  OPTION(vertex_metrics);
  for_each_option(options.bounds, visit);
}

void for_each_option(AdaptOptions& options, const auto& visit) {
  OPTION(max_cells);
  OPTION(record_metric);
  OPTION(pins);
  for_each_option(options.step, visit);
}

void for_each_option(CurveOptions& options, const auto& visit) {
  OPTION_AS(curved, false, c.not_curved);
  FLAGGED_OPTION(feature_angle);
  OPTION(tolerance);
  OPTION_AS(surfaces, c.surfaces, c.surface_count);
  OPTION_AS(project, c.project, c.project_data);
  for_each_option(options.step, visit);
}

void for_each_option(CutOptions& options, const auto& visit) {
  OPTION(name);
  for_each_option(options.step, visit);
}

void for_each_option(ErrorMetricOptions& options, const auto& visit) {
  OPTION(vertices);
  OPTION(isotropic);
  for_each_option(options.bounds, visit);
}

}  // namespace tetrefine::bindings

#undef OPTION_AS
#undef OPTION
#undef FLAGGED_OPTION
