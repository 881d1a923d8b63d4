#pragma once

#include "kernels/mesh/journal.hpp"
#include "tetrefine/transfer.hpp"

namespace tetrefine::BACKEND {

/// Multiplies the rows of a step's rounds together, on the host.
[[nodiscard]] SparseRows compose_vertex_weights(const Journal& journal);

}  // namespace tetrefine::BACKEND
