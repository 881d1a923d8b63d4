#include "kernels/search/cell_order.hpp"

#include "kernels/parallel/algorithms.hpp"
#include "kernels/search/curve_order.hpp"

namespace tetrefine::BACKEND {
namespace {

Buffer<Index> order_by_first_vertex(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const Buffer<Index> found =
      inverse_of(device, order_along_curve(device, mesh.points.view()).view());
  const Span<const Index> places = found.view();
  const Span<const Cell> cells = mesh.cells.view();
  Buffer<Index> keys = tabulate<Index>(device, "sort cells", cells.size(), [=] DEVICE(Index i) {
    const Simplex v = cells[i].vertices;
    return std::min(std::min(places[v[0]], places[v[1]]), std::min(places[v[2]], places[v[3]]));
  });
  Buffer<Index> order = sequence(device, cells.size());
  sort_by_key(device, keys, order, bit_width(places.size()));
  return order;
}

}  // namespace

void sort_cells(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const Buffer<Index> sorted = order_by_first_vertex(mesh);
  const Span<const Index> order = sorted.view();
  const Buffer<Index> inverse = inverse_of(device, order);
  const Span<const Index> slots = inverse.view();
  // Half a record at a time takes half the memory.
  Buffer<Simplex> spare(device, order.size());
  mesh.cell_attributes.overwrite(slots, mesh.cell_attributes.repeated(1), order.size());

  const Span<Cell> cells = mesh.cells.span();
  const Span<Simplex> halves = spare.span();
  for_each(device, "sort cells", cells.size(),
           [=] DEVICE(Index i) { halves[i] = cells[order[i]].vertices; });
  for_each(device, "sort cells", cells.size(), [=] DEVICE(Index i) {
    cells[i].vertices = halves[i];
    halves[i] = relinked(cells[order[i]].neighbours, slots);
  });
  for_each(device, "sort cells", cells.size(),
           [=] DEVICE(Index i) { cells[i].neighbours = halves[i]; });
  mesh.pinched_edges_are_stale = true;
}

}  // namespace tetrefine::BACKEND
