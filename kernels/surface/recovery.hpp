#pragma once

#include "kernels/surface/surface.hpp"

namespace tetrefine::BACKEND {

/// That of the mesh's surface, or one that asks for nothing.
[[nodiscard]] SurfaceRequest request_of(const DeviceMesh& mesh);

/// Gives a settled mesh a new `Lining` and `Label::landing`. The vertices of surfaces that are
/// given are then due to land. It can build on a lining that only lacks some facets. If it throws,
/// nothing changes.
/// @throws InvalidExpression; InvalidInput for an unknown group, or one that is far from where it
///         is said to be.
void recover_surface(DeviceMesh& mesh, SurfaceRequest request, bool builds_on_lining = false);

/// The same as was last asked for, after a change that its lining does not follow. If it throws,
/// the mesh is no longer curved.
void recover_surface_anew(DeviceMesh& mesh);

void forget_surface(DeviceMesh& mesh);

/// See `SurfaceFit::gentle_bends`.
[[nodiscard]] size_t count_gentle_bends(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
