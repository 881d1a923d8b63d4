#pragma once

#include "kernels/geometry/tensor.hpp"
#include "kernels/mesh/device_mesh.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {

/// Makes the metrics at the vertices finer, until none asks for lengths over `gradation` times
/// those of a unit away.
void grade(DeviceMesh& mesh, const Partition& neighbours, double gradation, Span<Tensor> metrics);

}  // namespace tetrefine::BACKEND
