#include "kernels/operations/remesh/worklist.hpp"

#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

Worklist::Worklist(DeviceMesh& whole, Constraints& its_constraints)
    : mesh(whole),
      constraints(its_constraints),
      attempts_(mesh.device, 0),
      first_cells_(mesh.device, 0),
      shapes_(mesh.device, 0),
      awake_(mesh.device, 0) {}

Wakefulness Worklist::wakefulness() {
  const size_t known = awake_.size();
  awake_.reserve(mesh.points.capacity());
  awake_.resize(mesh.points.size());
  if (known < awake_.size())
    mesh.device.fill_bytes(awake_.data() + known, 0xFF, awake_.size() - known);
  return {awake_.span()};
}

void Worklist::wake(Span<const Index> vertices) {
  const Wakefulness state = wakefulness();
  for_each(mesh.device, "wake", vertices.size(), [=] DEVICE(Index i) { state.wake(vertices[i]); });
}

void Worklist::wake_only(Span<const Index> vertices) {
  const Span<Byte> bits = wakefulness().bits;
  mesh.device.fill_bytes(bits.data(), 0, bits.size());
  wake(vertices);
}

size_t Worklist::listed_count() const {
  const Span<const Attempts> attempts = attempts_.view();
  const Span<const Index> cells = listed_.view();
  return select(mesh.device, "list cells", cells.size(),
                [=] DEVICE(Index i) { return attempts[cells[i]] != 0; })
      .size();
}

void Worklist::relist(Buffer<Index> kept, const CellSet& cells, Span<const Attempts> found) {
  const Span<Attempts> attempts = attempts_.span();
  const Span<const Index> earlier = listed_.view();
  const Span<Index> list = kept.span();
  for_each(mesh.device, "list cells", std::max(list.size(), found.size()), [=] DEVICE(Index i) {
    if (i < found.size()) attempts[cells[i]] = found[i];
    if (i >= list.size()) return;
    const Index k = list[i];
    list[i] = k < earlier.size() ? earlier[k] : cells[static_cast<Index>(k - earlier.size())];
  });
  listed_ = std::move(kept);
}

void Worklist::touch(BucketsView buckets, Span<const Index> winners) {
  const Span<const Cell> cells = mesh.cells.view();
  const Span<Attempts> attempts = attempts_.span();
  const Wakefulness state = wakefulness();
  for_each_team(mesh.device, "touch", winners.size(), [=] DEVICE(const Team& team, Index winner) {
    const Span<const Index> bucket = buckets[winners[winner]];
    for (Index k = team.lane; k < bucket.size(); k += Team::size) {
      const Index cell = bucket[k];
      attempts[cell] = 0;
      for (const Index vertex : cells[cell].vertices.values) state.wake(vertex);
    }
  });
}

Buffer<Index> Worklist::cells_to_flip() {
  const Span<const Cell> cells = mesh.cells.view();
  const Span<Attempts> attempts = attempts_.span();
  const Wakefulness state = wakefulness();
  const Span<const Index> listed = listed_.view();
  Buffer<Index> kept = select(mesh.device, "list cells", listed.size(), [=] DEVICE(Index i) {
    const Index cell = listed[i];
    unsigned bits = attempts[cell];
    if (bits == 0) return false;
    const Simplex vertices = cells[cell].vertices;
    Corners still = 0;
    for (int k = 0; k < 4; ++k) still |= state.is_awake(vertices[k], Purpose::flip) ? 0 : 1U << k;
    for (int k = 0; k < 6; ++k) bits |= (corners_of_edge(k) & still) == 0 ? 1U << k : 0;
    for (int k = 0; k < 4; ++k) bits |= (corners_of_face(k) & still) == 0 ? 64U << k : 0;
    attempts[cell] = static_cast<Attempts>(bits);
    return (bits & all_flips) != 0;
  });
  const Span<Index> due = kept.span();
  for_each(mesh.device, "list cells", std::max(state.bits.size(), due.size()), [=] DEVICE(Index i) {
    if (i < state.bits.size()) state.rest(i, Purpose::flip);
    if (i < due.size()) due[i] = listed[due[i]];
  });
  return kept;
}

Buffer<Seed> Worklist::vertices_to_try(Purpose purpose, VertexShare share) {
  Device& device = mesh.device;
  const ConstraintsView allowed = constraints.view();
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Attempts> attempts = attempts_.view();
  const Wakefulness state = wakefulness();
  if (first_cells_.size() < state.bits.size()) {
    first_cells_ = {};
    first_cells_ = all_ones<Index>(device, state.bits.size());
  }
  const Span<Index> firsts = first_cells_.span();
  const Span<const Index> listed = listed_.view();
  for_each(device, "list vertices", listed.size(), [=] DEVICE(Index i) {
    const Index cell = listed[i];
    if (attempts[cell] == 0) return;
    const Corners wanted = purpose == Purpose::collapse ? attempts[cell] : all_corners;
    for (int k = 0; k < 4; ++k) {
      const Index vertex = cells[cell].vertices.values[k];
      if (!has_bit(wanted, k) || !share.has(vertex) || !state.is_awake(vertex, purpose)) continue;
      if (purpose == Purpose::move ? allowed.may_move(vertex) : allowed.may_go(vertex))
        atomic_min(firsts[vertex], cell);
    }
  });
  // They are sought among all vertices, or among the cells' corners if those are fewer.
  const size_t count = std::min(state.bits.size(), 4 * listed.size());
  const bool by_corner = count < state.bits.size();
  const auto vertex_at = [=] DEVICE(Index i) -> Index {
    return by_corner ? cells[listed[i / 4]].vertices.values[i % 4] : i;
  };
  const Buffer<Index> kept = select(device, "list vertices", count, [=] DEVICE(Index i) {
    const Index first = firsts[vertex_at(i)];
    return by_corner ? first == listed[i / 4] : first != no_index;
  });
  const Span<const Index> found = kept.view();
  return tabulate<Seed>(device, "list vertices", found.size(), [=] DEVICE(Index i) {
    const Seed seed{vertex_at(found[i]), firsts[vertex_at(found[i])]};
    firsts[seed.vertex] = no_index;
    return seed;
  });
}

}  // namespace tetrefine::BACKEND
