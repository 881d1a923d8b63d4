#pragma once

#include <vector>

#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

/// Values at the vertices, `width` to each.
struct VertexValues {
  Span<const double> values;
  size_t width;
};

/// See `Mesh::error_metric`.
[[nodiscard]] Buffer<Tensor> error_metric(DeviceMesh& mesh, const std::vector<VertexValues>& fields,
                                          const ErrorMetricOptions& options);

}  // namespace tetrefine::BACKEND
