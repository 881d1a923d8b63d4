#include "kernels/check/jacobian.hpp"

#include "kernels/check/jacobian_bounds.hpp"
#include "kernels/geometry/box.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE bool is_tangled(const MeshView& mesh, Index cell, double coordinate_epsilon) {
  const Box box = box_of(mesh.tetrahedron(cell));
  const double size = largest_coordinate(box.extent());
  const CellPart whole = whole_cell(mesh, mesh.cells[cell].vertices, size);
  const JacobianBounds first(whole);
  if (first.low > 0) return false;

  // The first term is for quarter points that were rounded in a text file, the second for slivers.
  const double noise = 1e-4 * std::max(first.high, -first.low) +
                       16 * coordinate_epsilon * (1 + largest_coordinate(box.centre()) / size);
  // Depth first, with a bit for each half taken. The bounds close to within the noise in under 30
  // levels, so each part is either cleared or has a negative corner by then.
  Word path = 0;
  int depth = 0;
  do {
    CellPart part = whole;
    for (int level = 0; level < depth; ++level) part.halve(level, ((path >> level) & 1) != 0);
    const JacobianBounds bounds(part);
    if (bounds.attained < -noise) return true;
    if (bounds.low < -2 * noise && depth < 63) {
      ++depth;
      continue;
    }
    while (depth > 0 && (path >> (depth - 1)) != 0) path ^= Word{1} << --depth;
    if (depth > 0) path |= Word{1} << (depth - 1);
  } while (depth > 0);
  return false;
}

}  // namespace

std::optional<Defect> find_tangled(Device& device, const MeshView& mesh,
                                   double coordinate_epsilon) {
  if (mesh.edge_nodes.empty()) return std::nullopt;
  const Buffer<Index> tangled = select(device, "jacobians", mesh.cells.size(), [=] DEVICE(Index i) {
    return is_tangled(mesh, i, coordinate_epsilon);
  });
  if (tangled.empty()) return std::nullopt;
  return Defect{Defect::Kind::tangled, tangled.to_host(), {}};
}

}  // namespace tetrefine::BACKEND
