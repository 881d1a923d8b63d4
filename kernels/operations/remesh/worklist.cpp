#include "kernels/operations/remesh/worklist.hpp"

#include "kernels/parallel/team.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {
namespace {

template <class Predicate>
void list_if(DeviceMesh& mesh, const CellSet& cells, Buffer<Attempts>& column, Predicate is_due) {
  column.reserve(mesh.cells.capacity());
  column.resize(mesh.cells.size());
  const Span<Attempts> attempts = column.span();
  for_each(mesh.device, "assess", cells.size(), [=] DEVICE(Index i) {
    attempts[cells[i]] = is_due(cells[i]) ? is_wanted | all_flips : 0;
  });
}

}  // namespace

Worklist::Worklist(DeviceMesh& whole, Constraints& its_constraints, Measure& its_measure)
    : mesh(whole), constraints(its_constraints), measure(its_measure), attempts_(mesh.device, 0) {
  compact(mesh);
  constraints.flag_vertices();
  measure.size_vertices();
  touched_ = zeros<Byte>(mesh.device, mesh.points.size());
  awake_ = all_ones<Byte>(mesh.device, mesh.points.size());
}

void Worklist::list_poor_cells(const CellSet& cells, double aim) {
  const double least_shape = shape_of_quality(aim);
  const ConstraintsView allowed = constraints.view();
  const MeasureView view = measure.view();
  list_if(mesh, cells, attempts_, [=] DEVICE(Index cell) -> bool {
    return view.cell(cell).shape() < least_shape && allowed.may_replace(cell);
  });
}

void Worklist::list_short_edges(const CellSet& cells) {
  const MeasureView view = measure.view();
  list_if(mesh, cells, attempts_, [=] DEVICE(Index cell) -> bool {
    const Simplex vertices = view.cells[cell].vertices;
    for (int k = 0; k < 6; ++k) {
      if (view.shortness(vertices[edge_corner(k, 0)], vertices[edge_corner(k, 1)]) < 1) return true;
    }
    return false;
  });
}

void Worklist::touch(BucketsView buckets, Span<const Index> winners) {
  const Span<const Cell> cells = mesh.cells.view();
  const Span<Attempts> attempts = attempts_.span();
  const Span<Byte> touched = touched_.span();
  const Span<Byte> awake = awake_.span();
  for_each_team(mesh.device, "touch", winners.size(), [=] DEVICE(const Team& team, Index winner) {
    const Span<const Index> bucket = buckets[winners[winner]];
    for (Index k = team.lane; k < bucket.size(); k += Team::size) {
      const Index cell = bucket[k];
      attempts[cell] = 0;
      for (const Index vertex : cells[cell].vertices.values) {
        atomic_store(touched[vertex], 1);
        atomic_store(awake[vertex], 1);
      }
    }
  });
}

Buffer<Index> Worklist::cells_to_flip() {
  const Span<const Cell> cells = mesh.cells.view();
  const Span<Attempts> attempts = attempts_.span();
  const Span<const Byte> touched = touched_.view();
  Buffer<Index> listed = select(mesh.device, "list cells", cells.size(), [=] DEVICE(Index cell) {
    unsigned bits = attempts[cell];
    if (bits == 0) return false;
    const Simplex vertices = cells[cell].vertices;
    Corners still = 0;
    for (int k = 0; k < 4; ++k) still |= touched[vertices[k]] == 0 ? 1U << k : 0;
    for (int k = 0; k < 6; ++k) bits |= (corners_of_edge(k) & still) == 0 ? 1U << k : 0;
    for (int k = 0; k < 4; ++k) bits |= (corners_of_face(k) & still) == 0 ? 64U << k : 0;
    attempts[cell] = static_cast<Attempts>(bits);
    return (bits & all_flips) != 0;
  });
  touched_.fill_bytes(0);
  return listed;
}

Buffer<Seed> Worklist::vertices_to_try(Purpose purpose) {
  Device& device = mesh.device;
  const ConstraintsView allowed = constraints.view();
  const Span<const Cell> cells = mesh.cells.view();
  const Span<const Attempts> attempts = attempts_.view();
  const Span<const Byte> awake = awake_.view();
  Buffer<Index> first_cells = all_ones<Index>(device, awake.size());
  const Span<Index> firsts = first_cells.span();
  for_each(device, "list vertices", cells.size(), [=] DEVICE(Index cell) {
    if (attempts[cell] == 0) return;
    for (const Index vertex : cells[cell].vertices.values) {
      if (awake[vertex] == 0) continue;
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
