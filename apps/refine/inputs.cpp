#include "inputs.hpp"

#include "tetrefine/errors.hpp"

namespace tetrefine::app {

Inputs read_inputs(const Options& options, Console& console) {
  Inputs inputs;
  console.show_progress("reading " + options.input.string());
  inputs.mesh = io::read_mesh(options.input, {.linear = options.linear,
                                              .tets_only = options.tets_only,
                                              .on_warning = console.warning_handler()});
  inputs.coordinates = {bounds_of(inputs.mesh.vertices), inputs.mesh.coordinate_epsilon};
  if (!options.insert) return inputs;

  if (inputs.mesh.order != 1) {
    throw InvalidInput(options.input.string() +
                       ": points cannot be inserted into a second-order mesh;"
                       " --linear drops its mid-edge nodes");
  }
  console.show_progress("reading " + options.insert->string());
  inputs.cloud = io::read_points(*options.insert, {.on_warning = console.warning_handler()});
  return inputs;
}

}  // namespace tetrefine::app
