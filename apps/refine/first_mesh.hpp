#pragma once

#include "console.hpp"
#include "inputs.hpp"
#include "options.hpp"
#include "outcome.hpp"
#include "tetrefine/mesh.hpp"

namespace tetrefine::app {

/// The mesh that the steps start from: the input mesh, or the tetrahedralization of the input
/// points. These are moved out of `inputs`, so that their memory is free before the steps run.
[[nodiscard]] Mesh make_first_mesh(const Context& context, const Options& options, Inputs& inputs,
                                   Console& console, Outcome& outcome);

}  // namespace tetrefine::app
