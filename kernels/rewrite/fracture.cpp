#include "kernels/rewrite/fracture.hpp"

namespace tetrefine::BACKEND {
namespace {

Offsets<Word> lay_out_children(Device& device, const WinningSplits& won) {
  return lay_out<Word>(device, "count children", won.winners.size(), [=] DEVICE(Index winner) {
    const Split split = won.splits[won.winners[winner]];
    const auto appended_each = static_cast<Index>(vertex_count_of(split.support) - 1);
    return pack(appended_each * split.bucket_size, split.bucket_size);
  });
}

/// Lists the parents, and records each one's family where its neighbours can read it.
void plan_families(DeviceMesh& mesh, const WinningSplits& won, const FractureView& fracture,
                   Span<Index> parents, Span<Index> parent_vertices) {
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "plan families", won.winners.size(), [=] DEVICE(Index winner) {
    const Index bucket = won.winners[winner];
    const Simplex support = won.splits[bucket].support;
    Index next_parent = low_half(fracture.offsets[winner]);
    Index next_child = fracture.old_cell_count + high_half(fracture.offsets[winner]);
    for (const Index cell : won.buckets[bucket]) {
      // A cell that is split alone need agree with no other, so its corners rank as they come.
      const Simplex vertices = vertex_count_of(support) == 4 ? support : cells[cell].vertices;
      Family(cell, vertices, support, next_child).record(fracture.claims);
      next_child += static_cast<Index>(vertex_count_of(support) - 1);
      parents[next_parent] = cell;
      parent_vertices[next_parent++] = won.vertices[winner];
    }
  });
}

/// Writes one cell's children with their links. It reads no other cell, only their families,
/// so neighbours can be rewritten at the same time.
DEVICE void write_children(Span<Cell> cells, const FractureView& fracture, Index parent,
                           Index vertex, Span<Index> appended_to_parent) {
  const Cell cell = cells[parent];
  const Family family = fracture.family_of(parent);
  const auto beyond = [&](int face) {
    const HalfFace other = cell.neighbours[face];
    return fracture.family_of(other == no_index ? parent : cell_of(other));
  };
  const Family neighbours[4] = {beyond(0), beyond(1), beyond(2), beyond(3)};

  UNROLL
  for (int rank = 0; rank < 4; ++rank) {
    const int corner = family.corner_of_rank(rank);
    if (corner < 0) break;
    const Index slot = family.child_of_rank(rank);
    Cell child{cell.vertices.with(corner, vertex), cell.neighbours};
    UNROLL
    for (int face = 0; face < 4; ++face) {
      const HalfFace other = cell.neighbours[face];
      if (face != corner && family.has_child_at(face)) {
        child.neighbours.set(face, half_face(family.child_at(face), corner));
      } else if (other == no_index) {
        continue;
      } else if (face != corner) {
        // The face is split, so the neighbour is in the same bucket.
        child.neighbours.set(face, half_face(neighbours[face].child_of_rank(rank), face_of(other)));
      } else if (neighbours[face].is_split()) {
        child.neighbours.set(face,
                             half_face(neighbours[face].child_at(face_of(other)), face_of(other)));
      } else if (slot != parent) {
        cells[cell_of(other)].neighbours.values[face_of(other)] = half_face(slot, face);
      }
    }
    store(cells[slot], child);
    if (rank > 0) appended_to_parent[slot - fracture.old_cell_count] = parent;
  }
}

void write_all_children(DeviceMesh& mesh, const FractureView& fracture,
                        Span<const Index> parent_vertices, Span<Index> appended_to_parent) {
  const Span<Cell> cells = mesh.cells.span();
  for_each(mesh.device, "write children", fracture.parents.size(), [=] DEVICE(Index i) {
    write_children(cells, fracture, fracture.parents[i], parent_vertices[i], appended_to_parent);
  });
}

}  // namespace

Fracture fracture(DeviceMesh& mesh, Claims& claims, const WinningSplits& won, VertexEdit vertices) {
  Device& device = mesh.device;
  const auto old_count = static_cast<Index>(mesh.cells.size());
  const ClaimsView families = claims.renew(device, old_count);
  auto [offsets, total] = lay_out_children(device, won);
  StoredChange stored = split_stored(mesh, won);
  // Before the lists below, so that they are not held while the mesh moves.
  const size_t count = size_t{old_count} + high_half(total);
  mesh.reserve_with_slack(mesh.points.size() + vertices.change.appended_count(), count);
  Fracture result{families, std::move(offsets), {device, low_half(total)}, old_count};
  Buffer<Index> parent_vertices(device, result.parents.size());
  Buffer<Index> appended_to_parent(device, high_half(total));

  const CellEdit cells{CellEdit::Kind::split, count, result.parents.view(),
                       appended_to_parent.view()};
  commit(
      mesh, {cells, std::move(vertices), std::move(stored), won.vertices, won.buckets, won.winners},
      [&] {
        plan_families(mesh, won, result.view(), result.parents.span(), parent_vertices.span());
        write_all_children(mesh, result.view(), parent_vertices.view(), appended_to_parent.span());
      });
  return result;
}

}  // namespace tetrefine::BACKEND
