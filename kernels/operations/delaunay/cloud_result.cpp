#include "kernels/mesh/gaps.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/operations/delaunay/cloud.hpp"

namespace tetrefine::BACKEND {
namespace {

/// For each vertex, the first given point that is equal to it; `no_index` for other places.
Buffer<Index> first_equal_points(Device& device, Span<const Point> points, Span<const Index> curve,
                                 Span<const Index> vertex_of) {
  Buffer<Index> result = all_ones<Index>(device, curve.size());
  const Span<Index> firsts = result.span();
  for_each(device, "number vertices", curve.size(), [=] DEVICE(Index i) {
    const Index vertex = vertex_of[i];
    if (vertex != no_index && points[i] == points[vertex]) atomic_min(firsts[vertex], curve[i]);
  });
  return result;
}

/// Leaves a gap for each ghost cell, and gives the other cells their vertices' new numbers.
void renumber_cells(DeviceMesh& mesh, Span<const Index> numbers) {
  const Span<Cell> cells = mesh.cells.span();
  const auto ghost = static_cast<Index>(numbers.size());
  for_each(mesh.device, "remove ghosts", cells.size(), [=] DEVICE(Index i) {
    const Simplex v = cells[i].vertices;
    if (v[0] == v[1]) return;
    if (!v.contains(ghost)) {
      cells[i].vertices = {numbers[v[0]], numbers[v[1]], numbers[v[2]], numbers[v[3]]};
      return;
    }
    const HalfFace hull = cells[i].neighbours[v.find(ghost)];
    cells[cell_of(hull)].neighbours.values[face_of(hull)] = no_index;
    cells[i] = gap_near(cell_of(hull), 0);
  });
  mesh.has_gaps = true;
  close_gaps(mesh);
}

}  // namespace

Receipts finish_triangulation(DeviceMesh& mesh, Span<const Point> given, Span<const Index> curve,
                              Span<const Index> vertex_of, const Attributes& fields) {
  Device& device = mesh.device;
  const size_t count = given.size();
  const Span<const Point> points = mesh.points.view();
  const Buffer<Index> first_points = first_equal_points(device, points, curve, vertex_of);
  const Span<const Index> firsts = first_points.view();
  Buffer<Index> kept_places = select(device, "number vertices", count,
                                     [=] DEVICE(Index i) { return firsts[i] != no_index; });
  Buffer<Index> kept_points = gather(device, firsts, kept_places.view());
  sort_by_key(device, kept_points, kept_places, bit_width(count));

  const Buffer<Index> place_to_number = inverse_of(device, kept_places.view(), count);
  const Span<const Index> numbers = place_to_number.view();

  Buffer<PointReceipt> result(device, count);
  const Span<PointReceipt> receipts = result.span();
  for_each(device, "receipts", count, [=] DEVICE(Index i) {
    const Index vertex = vertex_of[i];
    if (vertex == no_index) {
      receipts[curve[i]] = {no_index, PointStatus::failed, 0};
      return;
    }
    const auto status = firsts[vertex] == curve[i] ? PointStatus::interior : PointStatus::merged;
    receipts[curve[i]] = {numbers[vertex], status, distance(points[i], points[vertex])};
  });

  renumber_cells(mesh, numbers);
  mesh.points = gather(device, given, kept_points.view());
  mesh.vertex_attributes = fields.gathered(kept_points.view());
  mesh.vertex_attributes[Label::fate] =
      tabulate<Index>(device, "receipts", kept_points.size(),
                      [=] DEVICE(Index /*vertex*/) { return +fate::of_cloud; });
  mesh.journal = {.old_vertex_count = count};
  mesh.journal->vertex_changes.push_back({.kept = std::move(kept_points)});
  return count_statuses(device, std::move(result));
}

}  // namespace tetrefine::BACKEND
