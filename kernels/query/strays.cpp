#include "kernels/query/strays.hpp"

namespace tetrefine::BACKEND {

Buffer<Byte> find_in_cells(DeviceMesh& mesh, const StoredSimplices& stored, int corner_count) {
  const Span<const Simplex> simplices = stored.simplices.view();
  if (simplices.empty()) return {};
  // They spare most cells all their searches.
  Buffer<Byte> vertex_flags = zeros<Byte>(mesh.device, mesh.points.size());
  const Span<Byte> is_used = vertex_flags.span();
  for_each(mesh.device, "find stored", simplices.size(), [=] DEVICE(Index i) {
    for (int k = 0; k < corner_count; ++k) atomic_store(is_used[simplices[i][k]], 1);
  });

  Buffer<Byte> result = zeros<Byte>(mesh.device, simplices.size());
  const Span<Byte> found = result.span();
  const Span<const Cell> cells = mesh.cells.view();
  const SimplexTableView table = stored.table.view();
  for_each(mesh.device, "find stored", cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = cells[cell].vertices;
    Corners used = 0;
    for (int k = 0; k < 4; ++k) used |= is_used[vertices[k]] << k;
    for (Corners part = used; part != 0; part = (part - 1) & used) {
      if (count_bits(part) != corner_count) continue;
      const Index element = table.find(subsimplex(vertices, part));
      if (element != no_index) atomic_store(found[element], 1);
    }
  });
  return result;
}

}  // namespace tetrefine::BACKEND
