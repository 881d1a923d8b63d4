#pragma once

#include <string>

#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// The parts of a target that are given at the vertices of a mesh. Either list may be empty.
struct GivenMetric {
  Buffer<double> sizes;
  Buffer<Tensor> tensors;

  [[nodiscard]] bool empty() const { return sizes.empty() && tensors.empty(); }

  /// Intersects it with values that have 1, 6 or 9 components.
  /// @throws InvalidInput naming a vertex where they are no metric.
  void add(DeviceMesh& mesh, Span<const double> values, size_t width, const std::string& name);
};

/// For each vertex, the mean edge of its cells; or if they are thin, about the size that would give
/// them their mean volume.
[[nodiscard]] Buffer<double> own_sizes(DeviceMesh& mesh);

/// The end of a message about a tensor that is no metric.
[[nodiscard]] std::string not_a_metric(const Tensor& tensor);

}  // namespace tetrefine::BACKEND
