#pragma once

#include <vector>

#include "kernels/metric/gradation.hpp"

namespace tetrefine::BACKEND {

/// Values at the vertices, `width` to each.
struct VertexValues {
  Span<const double> values;
  size_t width;
};

/// See `Mesh::error_metric`. The result has six entries a vertex.
[[nodiscard]] Buffer<double> error_metric(DeviceMesh& mesh, const std::vector<VertexValues>& fields,
                                          const ErrorMetricOptions& options);

}  // namespace tetrefine::BACKEND
