#pragma once

#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {

/// Second derivatives of values at the vertices: the gradient of the gradient, each a mean over the
/// cells at a vertex, by volume.
class HessianRecovery {
 public:
  HessianRecovery(DeviceMesh& mesh, const Partition& neighbours);

  /// Of the values that are `stride` apart. It is 0 where it is no more than their rounding gives.
  [[nodiscard]] Buffer<Tensor> operator()(const double* values, size_t stride) const;

 private:
  DeviceMesh& mesh_;
  const Partition& neighbours_;
  Partition stars_;
  Buffer<double> on_boundary_;
};

}  // namespace tetrefine::BACKEND
