#pragma once

#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/adapt.hpp"

namespace tetrefine::BACKEND {

/// The lengths that a metric may ask for.
struct SizeRange {
  double least = 0;
  double most = infinity;

  HOST_DEVICE double operator()(double size) const { return std::max(least, std::min(most, size)); }
  DEVICE Tensor operator()(const Tensor& metric) const {
    const double low = 1 / (most * most);
    const double high = 1 / (least * least);
    if (is_coarser(Tensor::isotropic(low), metric) &&
        (least == 0 || is_coarser(metric, Tensor::isotropic(high))))
      return metric;
    return Eigensystem(metric).with(
        [&](double value) { return std::min(high, std::max(low, value)); });
  }
};

/// No size is above twice the width of the mesh, which keeps all their products in range.
/// @throws InvalidInput if the bounds make no sense.
[[nodiscard]] SizeRange range_of(DeviceMesh& mesh, const SizeBounds& bounds);

}  // namespace tetrefine::BACKEND
