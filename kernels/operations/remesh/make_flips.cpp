#include "kernels/operations/remesh/flips.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/operations/remesh/ring.hpp"
#include "kernels/topology/shell.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE void fill_two_to_three(const MeshView& mesh, const Flip& flip, NewCell* next) {
  const Cell cell = mesh.cells[flip.cell];
  const int face = lowest_bit(~corners_of(cell.vertices, flip.support));
  const HalfFace other = cell.neighbours[face];
  const Index apex = mesh.cells[cell_of(other)].vertices[face_of(other)];
  // Each new cell takes the same share of both, so the larger is the source of all.
  const bool is_other_larger = estimate_orientation(mesh.tetrahedron(cell_of(other))).value >
                               estimate_orientation(mesh.tetrahedron(cell.vertices)).value;
  for (int k = 0; k < 3; ++k) {
    *next++ = {cell.vertices.with(face_corner(face, k), apex),
               is_other_larger ? cell_of(other) : flip.cell};
  }
}

DEVICE void fill_ring(const ConstraintsView& constraints, const Flip& flip, NewCell* next) {
  const Ring ring(constraints, flip.cell, flip.support);
  const MeshView& mesh = constraints.mesh;
  Word middles = flip.middles;
  const auto next_middle = [&](int /*i*/, int /*k*/) {
    const auto middle = static_cast<int>(middles % 16);
    middles /= 16;
    return middle;
  };
  ring.for_each_polygon([&](int first, int last) {
    // A source is one of the two cells at the triangle's middle corner. Those before the smallest
    // cell take the earlier and the rest the later, so that no source is taken twice.
    int smallest = first;
    double least = infinity;
    for (int k = first; k < last; ++k) {
      const double size = estimate_orientation(mesh.tetrahedron(ring.cells[k])).value;
      if (size < least) smallest = k;
      least = std::min(least, size);
    }
    for_each_triangle(first, last, next_middle, [&](int i, int j, int k) {
      const Index source = ring.cells[j <= smallest ? j - 1 : j];
      *next++ = {{ring.around[i], ring.around[j], ring.around[k], ring.b}, source};
      *next++ = {{ring.around[k], ring.around[j], ring.around[i], ring.a}, source};
    });
  });
}

/// Only the two triangles on an edge in a surface are touched. Each gets the edge across.
StoredChange flip_stored(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                         Span<const Flip> won) {
  const Span<const Point> points = mesh.points.view();
  return edit_stored(
      mesh, buckets, winners, [=] DEVICE(Index winner) -> Simplex { return won[winner].support; },
      [=] DEVICE(Simplex triangle, const SimplexTableView& supports) -> StoredEdit {
        const Index winner = find_pivot(triangle, supports).found;
        const Flip& flip = won[winner];
        const int end = triangle.contains(flip.across[0]) ? 0 : 1;
        if (flip.across[end] != no_index && triangle.contains(flip.across[end])) {
          triangle.set(triangle.find(flip.support[end]), flip.across[1 - end]);
        }
        return StoredEdit::replacement(triangle, winner, corners_at(points, triangle));
      });
}

}  // namespace

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Flip> flips) {
  BucketLayout layout(device, flips.size(), [=] DEVICE(Index i) {
    return flips[i].bucket_size * (1 + vertex_count_of(flips[i].support));
  });
  const BucketLayout::Writer buckets = layout.writer();
  for_each(device, "list buckets", flips.size(), [=] DEVICE(Index i) {
    const Flip flip = flips[i];
    buckets.set(i, flip.bucket_size, flip.merit);
    if (flip.bucket_size == 0) return;
    Index* cells = buckets.cells_of(i);
    Index* ring = cells + flip.bucket_size;
    visit_cells_on(mesh, flip.cell, flip.support, [&](Index index, const Cell& cell) {
      *cells++ = index;
      for (Corners left = corners_of(cell.vertices, flip.support); left != 0; left &= left - 1) {
        *ring++ = cell_beyond(mesh, half_face(index, lowest_bit(left)));
      }
      return true;
    });
  });
  return layout.take();
}

Buffer<Index> make_flips(DeviceMesh& mesh, const ConstraintsView& constraints, BucketsView buckets,
                         Span<const Index> winners, Span<const Flip> won) {
  const Fillings fillings = make_fillings(
      mesh.device, buckets, winners,
      [=] DEVICE(Index winner) -> Index { return won[winner].new_cells; },
      [=] DEVICE(Index winner, NewCell * cells) {
        if (vertex_count_of(won[winner].support) == 3)
          return fill_two_to_three(constraints.mesh, won[winner], cells);
        fill_ring(constraints, won[winner], cells);
      });
  return refill(mesh, fillings, flip_stored(mesh, buckets, winners, won));
}

}  // namespace tetrefine::BACKEND
