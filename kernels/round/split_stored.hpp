#pragma once

#include <optional>

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/split.hpp"

namespace tetrefine::BACKEND {

/// What the winning splits, each of which puts in the matching one of `vertices`, make of the
/// stored triangles and lines. The mesh changes only with `apply`, which cannot fail.
class StoredSplits {
 public:
  StoredSplits(DeviceMesh& mesh, Span<const Split> splits, Span<const Index> winners,
               Span<const Index> vertices);

  void apply();

 private:
  DeviceMesh& mesh_;
  std::optional<StoredSimplices> triangles_;
  std::optional<StoredSimplices> lines_;
};

}  // namespace tetrefine::BACKEND
