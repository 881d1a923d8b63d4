#include "kernels/operations/remesh/worklist.hpp"

#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

Worklist::Worklist(DeviceMesh& whole, Constraints& its_constraints)
    : mesh(whole),
      constraints(its_constraints),
      attempts_(mesh.device, 0),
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
  return select(mesh.device, "list cells", attempts.size(),
                [=] DEVICE(Index cell) { return attempts[cell] != 0; })
      .size();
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
  Buffer<Index> listed = select(mesh.device, "list cells", cells.size(), [=] DEVICE(Index cell) {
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
  for_each(mesh.device, "list cells", state.bits.size(),
           [=] DEVICE(Index i) { state.rest(i, Purpose::flip); });
  return listed;
}

Buffer<Seed> Worklist::vertices_to_try(Purpose purpose, VertexShare share) {
  Device& device = mesh.device;
  const ConstraintsView allowed = constraints.view();
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Attempts> attempts = attempts_.view();
  const Wakefulness state = wakefulness();
  Buffer<Index> first_cells = all_ones<Index>(device, state.bits.size());
  const Span<Index> firsts = first_cells.span();
  for_each(device, "list vertices", cells.size(), [=] DEVICE(Index cell) {
    if (attempts[cell] == 0) return;
    const Corners listed = purpose == Purpose::collapse ? attempts[cell] : all_corners;
    for (int k = 0; k < 4; ++k) {
      const Index vertex = cells[cell].vertices.values[k];
      if (!has_bit(listed, k) || !share.has(vertex) || !state.is_awake(vertex, purpose)) continue;
      if (purpose == Purpose::move ? allowed.may_move(vertex) : allowed.may_go(vertex))
        atomic_min(firsts[vertex], cell);
    }
  });
  const Buffer<Index> listed =
      select(device, "list vertices", firsts.size(),
             [=] DEVICE(Index vertex) { return firsts[vertex] != no_index; });
  const Span<const Index> vertices = listed.view();
  return tabulate<Seed>(device, "list vertices", vertices.size(), [=] DEVICE(Index i) {
    return Seed{vertices[i], firsts[vertices[i]]};
  });
}

}  // namespace tetrefine::BACKEND
