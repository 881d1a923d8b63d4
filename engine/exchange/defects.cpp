#include "engine/exchange/defects.hpp"

#include <algorithm>

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/check_data.hpp"
#include "kernels/check/jacobian.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

std::string list_cells(const std::vector<Index>& cells, const MeshData& data) {
  constexpr size_t most_named = 5;
  const size_t named = std::min(cells.size(), most_named);
  std::string list;
  for (size_t i = 0; i < named; ++i) {
    if (i > 0) list += i + 1 == cells.size() ? " and " : ", ";
    list += detail::element_name(data, 3, cells[i]);
  }
  if (named < cells.size()) list += " and " + std::to_string(cells.size() - named) + " more";
  return list;
}

std::string describe(const Defect& defect, const MeshData& data) {
  const std::string are = defect.cells.size() == 1 ? " is" : " are";
  switch (defect.kind) {
    case Defect::Kind::flat:
      return list_cells(defect.cells, data) + are + " flat, with four corners in one plane";
    case Defect::Kind::inverted:
      return list_cells(defect.cells, data) + are + " flat or inverted";
    case Defect::Kind::crowded_face:
      return list_cells(defect.cells_on_face, data) + " share one face, which only two cells can";
    case Defect::Kind::folded:
      return "the mesh is folded: " + list_cells(defect.cells_on_face, data) +
             " lie on the same side of their common face";
    case Defect::Kind::tangled:
      return list_cells(defect.cells, data) + are +
             " tangled: the nodes on the edges make the Jacobian negative";
    case Defect::Kind::broken_link:
      break;
  }
  return list_cells(defect.cells, data) + are + " linked to the wrong neighbour";
}

}  // namespace

void refuse(const Defect& defect, const MeshData& data) {
  std::string message = describe(defect, data);
  if (!defect.cells_on_face.empty() && defect.cells.size() > defect.cells_on_face.size()) {
    message += " (" + std::to_string(defect.cells.size()) + " cells have such a face)";
  }
  if (defect.kind == Defect::Kind::tangled) throw TangledMesh(message, defect.cells);
  throw InvalidMesh(message, defect.cells);
}

void check_and_link(DeviceMesh& mesh, const MeshData& names) {
  Device& device = mesh.device;
  mesh.check_fits(static_cast<double>(mesh.points.size()), static_cast<double>(mesh.cells.size()));
  check_coordinates(device, mesh.points.view(),
                    [&](Index vertex) { return detail::vertex_name(names, vertex); });
  if (const auto defect = orient_and_link(device, mesh.points.view(), mesh.cells.span())) {
    refuse(*defect, names);
  }
  mesh.pinched_edges = find_pinched_edges(device, mesh.cells.view(), mesh.points.size());
  mesh.pinched_edges_are_stale = false;
  if (const auto defect = find_tangled(device, mesh.view(), mesh.coordinate_epsilon)) {
    refuse(*defect, names);
  }
  device.synchronize();
}

void validate(DeviceMesh& mesh) {
  const MeshView view{.points = mesh.points.view(),
                      .cells = mesh.cells.view(),
                      .edge_nodes = mesh.edge_nodes.view()};
  auto defect = find_defect(mesh.device, view.points, view.cells);
  if (!defect) defect = find_tangled(mesh.device, view, mesh.coordinate_epsilon);
  if (defect) refuse(*defect, {});
}

}  // namespace tetrefine::BACKEND
