#pragma once

// The caller's access to the values that a mesh carries. See the functions of these names in
// `Mesh`.

#include "kernels/mesh/device_mesh.hpp"
#include "tetrefine/mesh_arrays.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] inline const char* name_of(Domain domain) {
  return domain == Domain::vertices ? "vertices" : "cells";
}

[[nodiscard]] inline Attributes& attributes_of(DeviceMesh& mesh, Domain domain) {
  return domain == Domain::vertices ? mesh.vertex_attributes : mesh.cell_attributes;
}

/// Puts the field in the place of any of its name. If this throws, nothing changes.
void install_field(DeviceMesh& mesh, Domain domain, DeviceField field);

[[nodiscard]] MatrixView field(DeviceMesh& mesh, Domain domain, const std::string& name);
[[nodiscard]] std::vector<std::string> field_names(DeviceMesh& mesh, Domain domain);
void set_field(DeviceMesh& mesh, Domain domain, const std::string& name, const MatrixView& values,
               FieldKind kind);
void replace_values(DeviceMesh& mesh, const std::string& name, const MatrixView& values);
void set_field_kind(DeviceMesh& mesh, Domain domain, const std::string& name, FieldKind kind);
[[nodiscard]] FieldKind field_kind(DeviceMesh& mesh, Domain domain, const std::string& name);
void remove_field(DeviceMesh& mesh, Domain domain, const std::string& name);
/// `own` is the mesh on the host.
[[nodiscard]] TakenFields fields_from(DeviceMesh& mesh, const MeshData& own, const MeshData& other);
void move_vertices(DeviceMesh& mesh, const MatrixView& positions);

}  // namespace tetrefine::BACKEND
