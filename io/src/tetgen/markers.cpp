#include "tetgen/markers.hpp"

#include "common/mesh/cell_faces.hpp"
#include "tetgen/layout.hpp"

namespace tetrefine::io::tetgen {
namespace {

void keep_on_boundary(const MeshData& mesh, const Field::Integers& inherited,
                      Field::Integers& markers) {
  const std::vector<bool> is_marked(inherited.begin(), inherited.end());
  CellFaces(mesh, is_marked).for_each([&](CellFaces::Sides sides) {
    if (sides.size() > 1) return;
    for (const Index node : outward_nodes(mesh, sides[0].cell, sides[0].side)) {
      if (node != no_index) markers[node] = inherited[node];
    }
  });
}

/// Calls `visit(node, marker)` for each node of each triangle, then of each line.
template <typename Visit>
void for_each_use(const MeshData& mesh, Visit visit) {
  for (const int dimension : {2, 1}) {
    const std::vector<Index>& nodes = mesh.elements(dimension).nodes;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      visit(nodes[i], region_of(mesh, dimension, i / mesh.nodes_per_element(dimension)));
    }
  }
}

}  // namespace

Field::Integers settle_markers(const MeshData& mesh, const Field::Integers& inherited) {
  Field::Integers markers(inherited.size());
  keep_on_boundary(mesh, inherited, markers);
  for_each_use(mesh, [&](Index node, std::int32_t) { markers[node] = inherited[node]; });
  for_each_use(mesh, [&](Index node, std::int32_t marker) {
    if (marker != 0 && inherited[node] != 0) markers[node] = marker;
  });
  for_each_use(mesh, [&](Index node, std::int32_t marker) {
    if (marker != 0 && marker == inherited[node]) markers[node] = marker;
  });
  for (std::size_t point = 0; point < mesh.points.nodes.size(); ++point) {
    const std::int32_t marker = region_of(mesh, 0, point);
    if (marker != 0) markers[mesh.points.nodes[point]] = marker;
  }
  return markers;
}

}  // namespace tetrefine::io::tetgen
