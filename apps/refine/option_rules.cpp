#include "option_rules.hpp"

#include <string>

#include "errors.hpp"

namespace tetrefine::app {
namespace {

void check_for_point_input(const Options& options) {
  const std::string input = options.input.string();
  if (!options.delaunay) {
    throw UsageError(input +
                     " holds points, not a mesh. Add --delaunay to tetrahedralize them,\n"
                     "or give a mesh as the input and use --insert " +
                     input);
  }
  if (options.region_field) {
    throw UsageError("--region-field needs a mesh, and " + input + " holds points");
  }
}

void check_for_mesh_input(const Options& options) {
  if (options.insert) return;
  if (options.delaunay) {
    throw UsageError("--delaunay has no points to work on. Add --insert FILE to insert some into " +
                     options.input.string() + ",\nor give a point file as the input");
  }
  const std::string lack = " requires --insert, or a point file as the input";
  if (!options.columns.empty()) throw UsageError("--columns" + lack);
  if (options.snap) throw UsageError("--snap" + lack);
  if (options.point_map) throw UsageError("--point-map" + lack);
}

void check_remeshing(const Options& options) {
  if (options.coarsen && !options.has_size_target()) {
    throw UsageError("--coarsen requires --size, --size-at-points or --max-volume");
  }
  if (options.remeshes()) return;
  const std::string lack = " requires --coarsen or --improve";
  if (options.pin) throw UsageError("--pin" + lack);
  if (!options.pin_regions.empty()) throw UsageError("--pin-region" + lack);
  if (options.pin_surfaces) throw UsageError("--pin-surfaces" + lack);
}

}  // namespace

void check_combination(const Options& options) {
  if (options.starts_from_points()) {
    check_for_point_input(options);
  } else {
    check_for_mesh_input(options);
  }
  check_remeshing(options);
}

}  // namespace tetrefine::app
