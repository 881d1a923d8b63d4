#include "kernels/rewrite/refill.hpp"

#include "kernels/mesh/gaps.hpp"

namespace tetrefine::BACKEND {
namespace {

struct FillingsView {
  BucketsView buckets;
  Span<const Index> winners;
  Span<const Word> offsets;
  Span<const NewCell> cells;

  explicit FillingsView(const Fillings& fillings)
      : buckets(fillings.buckets),
        winners(fillings.winners),
        offsets(fillings.offsets.starts.view()),
        cells(fillings.cells.view()) {}

  [[nodiscard]] DEVICE Span<const Index> old_cells(Index winner) const {
    return buckets[winners[winner]];
  }
  [[nodiscard]] DEVICE Index first(Index winner) const { return low_half(offsets[winner]); }
  [[nodiscard]] DEVICE Index count(Index winner) const { return first(winner + 1) - first(winner); }
};

/// New cells take their bucket's slots, and then go to the end. Returns how many do that.
size_t place_new_cells(DeviceMesh& mesh, const FillingsView& fillings, Span<Index> slots,
                       Span<Index> sources) {
  Device& device = mesh.device;
  const auto appended =
      lay_out<Index>(device, "count cells", fillings.winners.size(), [=] DEVICE(Index winner) {
        const Index count = fillings.count(winner);
        return count - std::min<Index>(count, fillings.old_cells(winner).size());
      });
  const Span<const Index> starts = appended.starts.view();
  const auto end = static_cast<Index>(mesh.cells.size());
  for_each(device, "place cells", slots.size(), [=] DEVICE(Index i) {
    const Index winner = fillings.cells[i].winner;
    const Span<const Index> bucket = fillings.old_cells(winner);
    const Index k = i - fillings.first(winner);
    sources[i] = fillings.cells[i].source;
    slots[i] = k < bucket.size() ? bucket[k]
                                 : end + starts[winner] + k - static_cast<Index>(bucket.size());
  });
  return appended.total;
}

/// A face is shared with another new cell, or else it is one of the bucket's own faces, or else it
/// is new on the boundary.
void link_new_cells(DeviceMesh& mesh, const FillingsView& fillings, Span<const Index> slots,
                    Span<Cell> linked, Span<Byte> outer_faces) {
  const Span<const Cell> old = mesh.cells.view();
  for_each(mesh.device, "link cells", linked.size(), [=] DEVICE(Index i) {
    const Index winner = fillings.cells[i].winner;
    Cell cell{fillings.cells[i].vertices, {no_index, no_index, no_index, no_index}};
    unsigned open = all_corners;
    const auto match = [&](const Simplex& other, auto link_from) {
      const Corners shared = corners_of(cell.vertices, other);
      const unsigned faces = shared == all_corners     ? open
                             : count_bits(shared) == 3 ? open & ~shared
                                                       : 0;
      for (unsigned left = faces; left != 0; left &= left - 1) {
        const int face = lowest_bit(left);
        const Corners theirs = corners_of(other, face_vertices(cell.vertices, face));
        cell.neighbours.set(face, link_from(lowest_bit(~theirs)));
      }
      open ^= faces;
    };
    for (Index k = fillings.first(winner); k < fillings.first(winner + 1) && open != 0; ++k) {
      if (k != i)
        match(fillings.cells[k].vertices, [&](int face) { return half_face(slots[k], face); });
    }
    outer_faces[i] = static_cast<Byte>(open);
    for (const Index index : fillings.old_cells(winner)) {
      if (open != 0)
        match(old[index].vertices, [&](int face) { return old[index].neighbours[face]; });
    }
    linked[i] = cell;
  });
}

/// Leaves gaps in the slots that no new cell takes. A bucket with no new cell at all is a flat cell
/// that is peeled off the boundary, which its neighbours then reach.
void clear_old_cells(DeviceMesh& mesh, const FillingsView& fillings) {
  const Span<Cell> cells = mesh.cells.span();
  for_each(mesh.device, "clear cells", fillings.winners.size(), [=] DEVICE(Index winner) {
    const Span<const Index> bucket = fillings.old_cells(winner);
    const Index count = fillings.count(winner);
    for (int face = 0; face < 4 && count == 0; ++face) {
      const HalfFace other = cells[bucket[0]].neighbours[face];
      if (other != no_index) cells[cell_of(other)].neighbours.values[face_of(other)] = no_index;
    }
    for (Index k = count; k < bucket.size(); ++k) cells[bucket[k]] = gap_near(bucket[0], 0);
  });
}

void write_new_cells(DeviceMesh& mesh, Span<const Cell> linked, Span<const Byte> outer_faces,
                     Span<const Index> slots) {
  const Span<Cell> cells = mesh.cells.span();
  for_each(mesh.device, "write cells", linked.size(), [=] DEVICE(Index i) {
    const Cell cell = linked[i];
    cells[slots[i]] = cell;
    for (unsigned left = outer_faces[i]; left != 0; left &= left - 1) {
      const HalfFace other = cell.neighbours[lowest_bit(left)];
      if (other == no_index) continue;
      cells[cell_of(other)].neighbours.values[face_of(other)] =
          half_face(slots[i], lowest_bit(left));
    }
  });
}

}  // namespace

Buffer<Index> refill(DeviceMesh& mesh, const Fillings& fillings, StoredChange stored,
                     VertexEdit vertices) {
  Device& device = mesh.device;
  const FillingsView view(fillings);
  const size_t made = fillings.cells.size();
  Buffer<Index> slots(device, made);
  Buffer<Index> sources(device, made);
  const size_t appended = place_new_cells(mesh, view, slots.span(), sources.span());
  Buffer<Cell> linked(device, made);
  // The faces of each new cell whose neighbour is outside its bucket, one bit each.
  Buffer<Byte> outer_faces(device, made);
  link_new_cells(mesh, view, slots.view(), linked.span(), outer_faces.span());

  const CellEdit cells{CellEdit::Kind::replace, mesh.cells.size() + appended, slots.view(),
                       sources.view(), high_half(fillings.offsets.total) + appended - made};
  commit(mesh, {cells, std::move(vertices), std::move(stored)}, [&] {
    clear_old_cells(mesh, view);
    write_new_cells(mesh, linked.view(), outer_faces.view(), slots.view());
  });
  return slots;
}

}  // namespace tetrefine::BACKEND
