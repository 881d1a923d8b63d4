#pragma once

#include <optional>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// The stored triangles or lines after the splits in `supports`, each of which puts in the
/// matching one of `vertices`. Returns nothing if none is touched.
[[nodiscard]] std::optional<StoredSimplices> split_stored(Device& device,
                                                          const StoredSimplices& stored,
                                                          SimplexTableView supports,
                                                          Span<const Index> vertices);

}  // namespace tetrefine::BACKEND
