#include "engine/exchange/fields.hpp"

#include <algorithm>

#include "engine/arrays/borrowed.hpp"
#include "engine/exchange/defects.hpp"
#include "kernels/check/jacobian.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/fields/materials.hpp"

namespace tetrefine::BACKEND {
namespace {

DeviceField& existing_field(DeviceMesh& mesh, Domain domain, const std::string& name) {
  if (DeviceField* found = attributes_of(mesh, domain).find(name)) return *found;
  const std::vector<DeviceField>& fields = attributes_of(mesh, domain).fields();
  std::string message = std::string("the ") + name_of(domain) + " have no field '" + name + "'";
  for (const DeviceField& field : fields) {
    message += (&field == fields.data() ? ", only '" : ", '") + field.name + "'";
  }
  throw InvalidInput(message);
}

}  // namespace

void install_field(DeviceMesh& mesh, Domain domain, DeviceField field) {
  settle_kind(mesh, field, domain == Domain::cells ? 3 : of_vertices);
  mesh.device.synchronize();
  Attributes& attributes = attributes_of(mesh, domain);
  DeviceField* const old = attributes.find(field.name);
  DeviceField& place = old != nullptr ? *old : attributes.fields().emplace_back();
  std::swap(place, field);
  if (place.kind != FieldKind::material && field.kind != FieldKind::material) return;
  try {
    divide_into_zones(mesh);
  } catch (...) {
    std::swap(place, field);
    if (old == nullptr) attributes.fields().pop_back();
    throw;
  }
}

MatrixView field(DeviceMesh& mesh, Domain domain, const std::string& name) {
  const DeviceField& found = existing_field(mesh, domain, name);
  return std::visit(
      [&](const auto& values) {
        return MatrixView(values.data(), values.size() / found.width, found.width, own_location);
      },
      found.values);
}

std::vector<std::string> field_names(DeviceMesh& mesh, Domain domain) {
  std::vector<std::string> names;
  for (const DeviceField& field : attributes_of(mesh, domain).fields()) names.push_back(field.name);
  return names;
}

void set_field(DeviceMesh& mesh, Domain domain, const std::string& name, const MatrixView& values,
               FieldKind kind) {
  if (name.empty()) throw InvalidInput("a field needs a name");
  DeviceField copy = copy_field(mesh.device, values, attributes_of(mesh, domain).count(),
                                name_of(domain), "field '" + name + "'");
  copy.name = name;
  copy.kind = kind;
  install_field(mesh, domain, std::move(copy));
}

void replace_values(DeviceMesh& mesh, const std::string& name, const MatrixView& values) {
  existing_field(mesh, Domain::vertices, name).values =
      copy_field(mesh.device, values, mesh.points.size(), "vertices", name).values;
}

void set_field_kind(DeviceMesh& mesh, Domain domain, const std::string& name, FieldKind kind) {
  const DeviceField& old = existing_field(mesh, domain, name);
  DeviceField copy =
      std::visit([&](const auto& values) { return old.with_values(values.clone()); }, old.values);
  copy.kind = kind;
  copy.is_outdated = old.is_outdated && kind == old.kind;
  install_field(mesh, domain, std::move(copy));
}

FieldKind field_kind(DeviceMesh& mesh, Domain domain, const std::string& name) {
  return existing_field(mesh, domain, name).kind;
}

void remove_field(DeviceMesh& mesh, Domain domain, const std::string& name) {
  if (field_kind(mesh, domain, name) == FieldKind::material) {
    set_field_kind(mesh, domain, name, FieldKind::plain);
  }
  std::vector<DeviceField>& fields = attributes_of(mesh, domain).fields();
  fields.erase(fields.begin() + (&existing_field(mesh, domain, name) - fields.data()));
}

void move_vertices(DeviceMesh& mesh, const MatrixView& positions) {
  Device& device = mesh.device;
  const std::string name = "the positions";
  const MatrixView rows = detail::with_rows(detail::with_columns(positions, 3, name),
                                            mesh.points.size(), "vertices", name);
  const Borrowed<Point> given(device, rows, name);
  check_coordinates(device, given.view(), [](Index i) { return "vertex " + std::to_string(i); });
  if (const auto defect = find_inverted(device, given.view(), mesh.cells.view()))
    refuse(*defect, {});
  MeshView moved = mesh.view();
  moved.points = given.view();
  const double epsilon = std::max(mesh.coordinate_epsilon, detail::epsilon_of(rows.scalar));
  if (const auto defect = find_tangled(device, moved, epsilon)) refuse(*defect, {});
  if (given.view().data() != mesh.points.data()) {
    device.copy(mesh.points.data(), given.view().data(), mesh.points.bytes());
  }
  outdate_diagnostics(mesh);
  mesh.coordinate_epsilon = epsilon;
  device.synchronize();
}

}  // namespace tetrefine::BACKEND
