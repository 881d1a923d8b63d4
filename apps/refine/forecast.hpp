#pragma once

#include "inputs.hpp"
#include "options.hpp"

namespace tetrefine::app {

/// The order of magnitude of the cells that refinement will add, for choosing a back end.
/// Infinite if there is no telling.
[[nodiscard]] double forecast_new_cells(const Options& options, const Inputs& inputs);

}  // namespace tetrefine::app
