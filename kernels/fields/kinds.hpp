#pragma once

// Which kind a field is of.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Such as "GlobalNodeID".
[[nodiscard]] bool is_named_as_ids(const std::string& name);

/// Chooses the field's kind if that is `FieldKind::inferred`, and gives it the type that its kind
/// takes. It is for the items of `dimension`, and need not be in the mesh yet.
/// @throws InvalidInput if it cannot be of its kind.
void settle_kind(DeviceMesh& mesh, DeviceField& field, int dimension);

/// The same for all the fields of a new mesh, whose materials then hold.
void settle_kinds(DeviceMesh& mesh);

/// Looks again at the fields that were inferred to be plain, once there are fewer surfaces.
void find_boundary_labels(DeviceMesh& mesh);

/// Call this when the mesh has changed.
void outdate_diagnostics(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
