#include "kernels/constraints/surface_star.hpp"
#include "kernels/operations/remesh/best_position.hpp"
#include "kernels/operations/remesh/moves.hpp"
#include "kernels/surface/changes.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Smaller gains would go on for many rounds, and blur the fields each time.
constexpr double move_gain = 1.02;

DEVICE Carrier cell_as_carrier(const MeshView& mesh, const Star& star, Index k,
                               const Point& point) {
  const Simplex vertices = star.vertices_of(mesh, k);
  const Tetrahedron tet = mesh.tetrahedron(vertices);
  const Estimate whole = estimate_orientation(tet);
  Carrier carrier;
  if (!whole.is_decisive()) return carrier;
  const Four<double> parts = Sides(tet, point).values;
  const double scale = 1 / whole.value;
  carrier.offer(vertices, {scale * parts[0], scale * parts[1], scale * parts[2], scale * parts[3]});
  return carrier;
}

DEVICE Carrier find_carrier(const Team& team, const MeshView& mesh, const Star& star,
                            const SurfaceStar& surface, const Point& point) {
  if (surface.lies_on() != LiesOn::region)
    return carrier_in_surface(mesh, surface, star.vertex(), point);
  const auto deepest = reduce_by<Best>(team, star.size(), [&](Index k) {
    return Best{cell_as_carrier(mesh, star, k, point).depth, k};
  });
  return cell_as_carrier(mesh, star, static_cast<Index>(deepest.item), point);
}

/// The star, and the vertices of its cells.
using MoveNeeds = TeamNeeds<5 * Star::capacity, 102>;

DEVICE Move try_move(const Team& team, const ConstraintsView& constraints,
                     const MeasureView& measure, Seed seed) {
  const MeshView& mesh = constraints.mesh;
  const Star star(team, team.scratch, mesh, seed.vertex, seed.cell);
  const SurfaceStar surface(constraints, star, team);
  if (surface.lies_on() == LiesOn::corner) return {};

  const double present = least_shape(team, measure, star, mesh.points[seed.vertex]);
  const double floor = shape_to_beat(present, move_gain);
  auto* cells = reinterpret_cast<Simplex*>(team.scratch + Star::capacity);
  const Point best =
      PositionSearch(team, mesh, measure, star, leeway_of(mesh, surface), cells).best();
  if (best == mesh.points[seed.vertex]) return {};
  Carrier carrier = find_carrier(team, mesh, star, surface, best);
  if (carrier.vertices[0] == no_index) return {};
  const Point position = carrier.settle(mesh);
  Move move{carrier.vertices, carrier.weights, position};
  if (move.weights[0] < 0 || !(least_shape(team, measure, star, move.position, floor) > floor) ||
      !surface.may_slide_to(constraints, move.position)) {
    return {};
  }
  move.seed = seed;
  move.bucket_size = star.size();
  move.merit = merit_of_low(present);
  return move;
}

/// Whether the move leaves refinement nothing to split that it did not have.
DEVICE bool keeps_size(const MeshView& mesh, const MeasureView& measure, const Star& star,
                       const Move& move) {
  for (const HalfFace base : star) {
    const MeasuredCell old = measure.cell(cell_of(base));
    if (old.with(face_of(base), move.position).may_be_too_large() && !old.may_be_too_large())
      return false;
    for (int k = 0; k < 3 && !measure.sizes.empty(); ++k) {
      const Index end = mesh.vertices_of(base)[k];
      if (measure.edge(move.position, move.size, end).may_be_too_long() &&
          !measure.is_too_long(move.seed.vertex, end))
        return false;
    }
  }
  return true;
}

/// It has a kernel of its own, so that the search need not carry the evaluator.
void withdraw_oversize(Worklist& worklist, Measure& sizes, Span<Move> moves, bool rests) {
  const MeasureView measure = sizes.view();
  if (measure.sizes.empty() && measure.max_volume == infinity) return;
  const MeshView mesh = worklist.mesh.view();
  const SizeFunction function = measure.sizes.empty() ? SizeFunction{} : sizes.function();
  const bool by_cell = sizes.depends_on_cell();
  const Wakefulness state = worklist.wakefulness();
  for_each(worklist.mesh.device, "check sizes", moves.size(), [=] DEVICE(Index i) {
    Move& move = moves[i];
    if (move.bucket_size == 0) return;
    HalfFace scratch[Star::capacity];
    const Star star(LoneThread{}, scratch, mesh, move.seed.vertex, move.seed.cell);
    move.size = any_size;
    for (const HalfFace base : star) {
      if (measure.sizes.empty()) break;
      const double size = function.exactly_between({move.position, cell_of(base)}, move.carrier,
                                                   move.weights, move.seed.vertex);
      move.size = is_valid_size(size) ? std::min(move.size, size) : 0;
      if (!by_cell) break;
    }
    if (move.size > 0 && keeps_size(mesh, measure, star, move)) return;
    move.bucket_size = 0;
    if (rests) state.rest(move.seed.vertex, Purpose::move);
  });
}

/// The search stays on the facets. A move must be as good once it is on the surface.
void project_moves(Worklist& worklist, const MeasureView& measure, Span<Move> moves) {
  DeviceMesh& mesh = worklist.mesh;
  const ConstraintsView constraints = worklist.constraints.view();
  Buffer<Slide> listed = tabulate<Slide>(mesh.device, "project", moves.size(), [=] DEVICE(Index i) {
    const bool slides = moves[i].bucket_size > 0 && constraints.is_on_surface(moves[i].seed.vertex);
    return Slide{slides ? moves[i].seed.vertex : no_index, no_index, moves[i].position};
  });
  project_slides(mesh, listed.span());
  const Span<const Slide> slides = listed.view();
  const Buffer<Byte> found = find_misfits(mesh, slides);
  const Span<const Byte> misfits = found.view();
  const Wakefulness state = worklist.wakefulness();
  for_each(mesh.device, "project", moves.size(), [=] DEVICE(Index i) {
    if (slides[i].vertex == no_index) return;
    Move& move = moves[i];
    HalfFace scratch[Star::capacity];
    const Star star(LoneThread{}, scratch, constraints.mesh, move.seed.vertex, move.seed.cell);
    const double floor = shape_to_beat(
        least_shape(LoneThread{}, measure, star, measure.points[move.seed.vertex]), move_gain);
    move.position = slides[i].target;
    if (misfits[i] == 0 && least_shape(LoneThread{}, measure, star, move.position, floor) > floor)
      return;
    move.bucket_size = 0;
    state.rest(move.seed.vertex, Purpose::move);
  });
}

}  // namespace

Buffer<Move> find_moves(Worklist& worklist, Measure& sizes) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const MeasureView measure = sizes.view();
  const Buffer<Seed> listed = worklist.vertices_to_try(Purpose::move);
  const Span<const Seed> seeds = listed.view();
  const Wakefulness state = worklist.wakefulness();
  Buffer<Move> attempts(device, seeds.size());
  const Span<Move> moves = attempts.span();
  const auto attempt = [=] DEVICE(const Team& team, Index i) {
    const Move move = try_move(team, constraints, measure, seeds[i]);
    if (team.lane != 0) return;
    moves[i] = move;
    if (move.bucket_size == 0) state.rest(seeds[i].vertex, Purpose::move);
  };
  for_each_team<MoveNeeds>(device, "try moves", seeds.size(), attempt);
  if (worklist.mesh.lining) project_moves(worklist, measure, moves);
  withdraw_oversize(worklist, sizes, moves, /*rests=*/true);
  return successful(device, attempts);
}

Buffer<Index> echo_moves(Worklist& worklist, Measure& sizes, Buffer<Move>& moves) {
  const ConstraintsView constraints = worklist.constraints.view();
  const MeasureView measure = sizes.view();
  const auto lead_of = [=] DEVICE(const Move& move) -> Lead {
    return {lone_vertex(move.seed.vertex), move.seed.cell, move.position};
  };
  const auto follow = [=] DEVICE(const Echo& echo, const Move& leader) -> Move {
    const MeshView& mesh = constraints.mesh;
    const Seed seed{echo.pivot[0], echo.cell};
    HalfFace scratch[Star::capacity];
    const Star first(LoneThread{}, scratch, mesh, leader.seed.vertex, leader.seed.cell);
    const double floor = shape_to_beat(
        least_shape(LoneThread{}, measure, first, mesh.points[leader.seed.vertex]), move_gain);
    const Star star(LoneThread{}, scratch, mesh, seed.vertex, seed.cell);
    const SurfaceStar surface(constraints, star);
    if (!may_echo_move(constraints, leader.seed.vertex, leader.seed.cell, surface, seed.vertex,
                       echo.position) ||
        !(least_shape(LoneThread{}, measure, star, echo.position, floor) > floor))
      return {};
    Carrier carrier = carrier_in_surface(mesh, surface, seed.vertex, echo.position);
    if (carrier.vertices[0] == no_index) return {};
    static_cast<void>(carrier.settle(mesh));
    return {carrier.vertices, carrier.weights, echo.position, 0, seed, star.size(), leader.merit};
  };
  Buffer<Index> starts = add_echoes(worklist.mesh, moves, lead_of, follow);
  withdraw_oversize(worklist, sizes, moves.span(), /*rests=*/false);
  return starts;
}

void note_moves(Worklist& worklist, Measure& measure, Span<const Move> won) {
  const Span<double> sizes = measure.vertex_sizes();
  const MoveCounter counter = worklist.constraints.move_counter();
  for_each(worklist.mesh.device, "note moves", won.size(), [=] DEVICE(Index i) {
    if (!sizes.empty()) sizes[won[i].seed.vertex] = won[i].size;
    counter.count(won[i].seed.vertex);
  });
}

}  // namespace tetrefine::BACKEND
