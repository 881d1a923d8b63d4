#include "inputs.hpp"

#include "tetrefine/errors.hpp"

namespace tetrefine::app {
namespace {

Inputs read_mesh(const Options& options, Console& console) {
  Inputs inputs;
  console.show_progress("reading " + options.input.string());
  inputs.mesh = io::read_mesh(options.input, {.linear = options.linear,
                                              .tets_only = options.tets_only,
                                              .region_field = options.region_field,
                                              .on_warning = console.warning_handler()});
  inputs.coordinates = {bounds_of(inputs.mesh.vertices), inputs.mesh.coordinate_epsilon};
  return inputs;
}

io::PointCloud read_points(const std::filesystem::path& path, const Options& options,
                           Console& console) {
  console.show_progress("reading " + path.string());
  return io::read_points(path,
                         {.columns = options.columns, .on_warning = console.warning_handler()});
}

Inputs read_bare_cloud(const Options& options, Console& console) {
  Inputs inputs{.bare_cloud = read_points(options.input, options, console)};
  inputs.coordinates.bounds = bounds_of(inputs.bare_cloud.points);
  return inputs;
}

}  // namespace

Inputs read_inputs(const Options& options, Console& console) {
  Inputs inputs = options.starts_from_points() ? read_bare_cloud(options, console)
                                               : read_mesh(options, console);
  if (!options.insert) return inputs;

  if (inputs.mesh.order != 1) {
    throw InvalidInput(options.input.string() +
                       ": points cannot be inserted into a second-order mesh;"
                       " --linear drops its mid-edge nodes");
  }
  inputs.cloud = read_points(*options.insert, options, console);
  return inputs;
}

}  // namespace tetrefine::app
