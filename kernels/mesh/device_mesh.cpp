#include "kernels/mesh/device_mesh.hpp"

#include "kernels/device/words.hpp"
#include "kernels/parallel/reduce.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

MeshView DeviceMesh::view() {
  // No operation pinches an edge, so a mesh without pinched edges stays so.
  if (pinched_edges_are_stale && !pinched_edges.edges.empty()) {
    pinched_edges = find_pinched_edges(device, cells.view(), points.size());
  }
  pinched_edges_are_stale = false;
  return {points.view(),
          cells.view(),
          cell_attributes[Label::tag].view(),
          triangles.table.view(),
          lines.table.view(),
          pinched_edges.view(),
          edge_nodes.view(),
          vertex_attributes[Label::constraints].view(),
          frozen.view()};
}

void DeviceMesh::check_fits(double vertex_count, double cell_count) const {
  const double bytes =
      vertex_count * static_cast<double>(sizeof(Point) + vertex_attributes.bytes_per_item()) +
      cell_count * static_cast<double>(sizeof(Cell) + cell_attributes.bytes_per_item());
  const auto limit = static_cast<double>(device.memory_limit());
  const bool can_be_indexed = std::max(vertex_count, cell_count) <= max_mesh_size;
  if (can_be_indexed && bytes <= limit) return;
  throw TooLarge(
      "the job needs at least " + count_in_words(cell_count) + " cells and " +
          bytes_in_words(bytes) + ", but " +
          (can_be_indexed ? "only " + bytes_in_words(limit) + (is_cuda ? " of GPU" : " of") +
                                " memory is available"
                          : "a mesh can hold " + std::to_string(max_mesh_size) + " cells at most"),
      can_be_indexed ? static_cast<size_t>(bytes) : 0);
}

void DeviceMesh::reserve(size_t vertex_count, size_t cell_count) {
  check_fits(static_cast<double>(vertex_count), static_cast<double>(cell_count));
  cells.reserve(cell_count);
  cell_attributes.reserve(cell_count);
  points.reserve(vertex_count);
  vertex_attributes.reserve(vertex_count);
  if (journal) journal->make_room();
}

void DeviceMesh::reserve_with_slack(size_t vertex_count, size_t cell_count) {
  check_fits(static_cast<double>(vertex_count), static_cast<double>(cell_count));
  const auto room = [](size_t needed, size_t capacity) {
    // A move holds the old buffer and the new at once, which only a large mesh feels.
    const size_t slack = std::max(needed / 8, std::min(needed / 2, size_t{1} << 20));
    return needed <= capacity ? capacity : std::min(needed + slack, max_mesh_size);
  };
  try {
    reserve(room(vertex_count, points.capacity()), room(cell_count, cells.capacity()));
  } catch (const TooLarge&) {
    reserve(vertex_count, cell_count);
  }
}

void DeviceMesh::try_to_reserve(size_t vertex_count, size_t cell_count) {
  try {
    reserve(vertex_count, cell_count);
  } catch (const TooLarge&) {
    return;
  }
}

Span<Point> DeviceMesh::room_for_vertices(size_t count) {
  reserve_with_slack(points.size() + count, cells.size());
  return {points.data() + points.size(), count};
}

void DeviceMesh::change_vertices(VertexChange&& change) {
  if (change.rows.size() == 0) return;
  points.resize(points.size() + change.appended_count());
  change.apply_to(device, vertex_attributes);
  if (journal) journal->note(device, std::move(change));
}

void start_journal(DeviceMesh& mesh) {
  mesh.journal.reset();
  mesh.cell_attributes[Label::parent] = {};
  Buffer<Index> parents(mesh.device, mesh.cells.capacity());
  parents.resize(mesh.cells.size());
  fill_sequence(mesh.device, parents.span());
  mesh.cell_attributes[Label::parent] = std::move(parents);
  mesh.journal = {mesh.points.size(), mesh.cells.size(), mesh.revision};
}

void scale_points(Device& device, Span<Point> points, double factor) {
  for_each(device, "scale", factor == 1 ? 0 : points.size(),
           [=] DEVICE(Index i) { points[i] = factor * points[i]; });
}

Box bounding_box(DeviceMesh& mesh) {
  if (mesh.peers) return {mesh.peers->low, mesh.peers->high};
  const MeshView view = mesh.view();
  return reduce<Box>(mesh.device, "bounds", view.cells.size(),
                     [=] DEVICE(Index cell) { return box_of(view.tetrahedron(cell)); });
}

}  // namespace tetrefine::BACKEND
