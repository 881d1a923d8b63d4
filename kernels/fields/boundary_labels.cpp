#include "kernels/fields/boundary_labels.hpp"

#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE void raise_nodes(const MeshView& mesh, const Simplex& simplex, Index depth,
                        Span<Index> depths) {
  const int corners = vertex_count_of(simplex);
  for (int k = 0; k < corners; ++k) atomic_min(depths[simplex[k]], depth);
  if (mesh.edge_nodes.empty()) return;
  for (int k = 0; k < corners * (corners - 1) / 2; ++k) {
    atomic_min(depths[mesh.edge_nodes.node_on(subsimplex(simplex, corners_of_edge(k)))], depth);
  }
}

Buffer<Index> measure_depths(DeviceMesh& mesh) {
  Buffer<Index> result = all_ones<Index>(mesh.device, mesh.points.size());
  const Span<Index> depths = result.span();
  const MeshView view = mesh.view();
  for_each(mesh.device, "depths", view.cells.size(), [=] DEVICE(Index cell) {
    raise_nodes(view, view.cells[cell].vertices, Depths::inside, depths);
    for (int k = 0; k < 4; ++k) {
      const HalfFace face = half_face(cell, k);
      if (!view.is_surface(face)) continue;
      raise_nodes(view, view.vertices_of(face),
                  view.across(face) == no_index ? Depths::on_boundary : Depths::on_surface, depths);
    }
  });
  for (const int dimension : {0, 1}) {
    const Span<const Simplex> simplices = mesh.stored(dimension).simplices.view();
    for_each(mesh.device, "depths", simplices.size(),
             [=] DEVICE(Index i) { raise_nodes(view, simplices[i], Depths::on_surface, depths); });
  }
  return result;
}

Buffer<std::int64_t> distinct_values(Device& device, Span<const std::int64_t> values) {
  return values.empty() ? Buffer<std::int64_t>() : group_by_value(device, values).keys;
}

DEVICE bool is_listed(Span<const std::int64_t> ascending, std::int64_t value) {
  const size_t k =
      partition_point(ascending.size(), [&](size_t m) { return ascending[m] < value; });
  return k < ascending.size() && ascending[k] == value;
}

}  // namespace

Depths::Depths(DeviceMesh& mesh) : device_(mesh.device), depths_(measure_depths(mesh)) {}

Buffer<std::int64_t> Depths::labels_from(Index depth, const DeviceField& field,
                                         size_t column) const {
  const Span<const Index> depths = depths_.view();
  const Buffer<Index> vertices = select(device_, "depths", depths.size(), [=] DEVICE(Index i) {
    return depths[i] >= depth && depths[i] != no_index;
  });
  const Span<const Index> chosen = vertices.view();
  const Span<const std::int64_t> labels = std::get<DeviceField::Integers>(field.values).view();
  const size_t width = field.width;
  return tabulate<std::int64_t>(device_, "depths", chosen.size(),
                                [=] DEVICE(Index i) { return labels[chosen[i] * width + column]; });
}

bool Depths::set_boundary_apart(const DeviceField& field, size_t column) const {
  const Buffer<std::int64_t> inner = labels_from(inside, field, column);
  // A lone vertex agrees with itself, which says nothing unless it has the label for "none".
  if (inner.size() < 2) return inner.size() == 1 && inner.read(0) <= 0;
  const Buffer<std::int64_t> distinct = distinct_values(device_, inner.view());
  if (distinct.size() == 1) return true;
  const Span<const std::int64_t> within = distinct.view();
  const Span<const std::int64_t> labels = std::get<DeviceField::Integers>(field.values).view();
  const Span<const Index> depths = depths_.view();
  const size_t width = field.width;
  return find_first(device_, "depths", depths.size(), [=] DEVICE(Index i) {
           return depths[i] == on_boundary && is_listed(within, labels[i * width + column]);
         }) == no_index;
}

InnerLabels Depths::inner_labels(const DeviceField& field, size_t column) const {
  return {distinct_values(device_, labels_from(on_surface, field, column).view()),
          distinct_values(device_, labels_from(inside, field, column).view())};
}

void Depths::confine(DeviceField& field, size_t column, const InnerLabels& before,
                     Span<const Index> old) const {
  const Span<const std::int64_t> on_surfaces = before.off_boundary.view();
  const Span<const std::int64_t> within = before.off_surfaces.view();
  const Span<const Index> depths = depths_.view();
  const Span<std::int64_t> labels = std::get<DeviceField::Integers>(field.values).span();
  const size_t width = field.width;
  for_each(device_, "confine labels", depths.size(), [=] DEVICE(Index i) {
    if (old[i] != 0 || depths[i] == on_boundary) return;
    std::int64_t& label = labels[i * width + column];
    if (is_listed(depths[i] == on_surface ? on_surfaces : within, label)) return;
    label = within.size() == 1 ? within[0] : 0;
  });
}

}  // namespace tetrefine::BACKEND
