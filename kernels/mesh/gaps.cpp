#include "kernels/mesh/gaps.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {

void close_gaps(DeviceMesh& mesh) {
  if (!mesh.has_gaps) return;
  Device& device = mesh.device;
  const Span<Cell> cells = mesh.cells.span();
  Buffer<Index> all_gaps =
      select(device, "find gaps", cells.size(), [=] DEVICE(Index i) { return is_gap(cells[i]); });
  const auto kept = static_cast<Index>(cells.size() - all_gaps.size());
  Buffer<Index> beyond = select(device, "find gaps", all_gaps.size(),
                                [=] DEVICE(Index i) { return !is_gap(cells[kept + i]); });
  const Span<Index> movers = beyond.span();
  for_each(device, "find gaps", movers.size(), [=] DEVICE(Index i) { movers[i] += kept; });
  all_gaps.resize(movers.size());
  const Span<const Index> gaps = all_gaps.view();
  const Attributes moved = mesh.cell_attributes.gathered(beyond.view());

  for_each(device, "close gaps", movers.size(), [=] DEVICE(Index i) {
    Cell cell = cells[movers[i]];
    for (int face = 0; face < 4; ++face) {
      const HalfFace other = cell.neighbours[face];
      if (other == no_index) continue;
      if (cell_of(other) < kept) {
        cells[cell_of(other)].neighbours.values[face_of(other)] = half_face(gaps[i], face);
      } else {
        const size_t k =
            partition_point(movers.size(), [&](size_t m) { return movers[m] < cell_of(other); });
        cell.neighbours.set(face, half_face(gaps[k], face_of(other)));
      }
    }
    cells[gaps[i]] = cell;
  });
  mesh.cells.resize(kept);
  mesh.cell_attributes.overwrite(gaps, moved, kept);
  mesh.has_gaps = false;
  mesh.known_gaps = 0;
  mesh.pinched_edges_are_stale = true;
}

}  // namespace tetrefine::BACKEND
