#include "kernels/operations/adapt/relaxation.hpp"

#include "kernels/operations/adapt/star_energy.hpp"
#include "kernels/operations/remesh/moves.hpp"
#include "kernels/operations/remesh/sliding.hpp"
#include "kernels/surface/changes.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

/// About half a percent of a good star's energy.
constexpr double least_gain = 0.3;

struct Relaxation {
  Place place;
  /// What the star must do better than.
  Energy bar;
  Index bucket_size;
  /// By how much it does.
  float surplus;
};

/// A poor cell that cannot be helped must not drag others down for tiny gains.
DEVICE bool passes(const Energy& energy, const Energy& bar) {
  return energy.value < bar.value && energy.least_shape > bar.least_shape &&
         (energy.poor_cells <= bar.poor_cells || energy.least_shape > 1.5 * bar.least_shape);
}

DEVICE Energy bar_for(const Energy& now, double allowance) {
  return {now.value + allowance,
          shape_to_beat(std::min(now.least_shape, +guarded_shape), 1 - 0x1p-20), now.poor_cells};
}

/// In the frame of the vertex, and within its leeway.
DEVICE Point newton_step(const EnergySlope& slope, const Frame& own, const Leeway& leeway) {
  if (leeway.is_along_axis) {
    const Point axis = own(leeway.axis);
    return (dot(axis, slope.descent) / dot(axis, slope.curvature * axis)) * axis;
  }
  const Frame root = Frame::of(slope.curvature);
  const Point descent = root.inverse_transposed(slope.descent);
  if (leeway.axis == Point{}) return root.inverse(descent);
  const Point across = root.inverse_transposed(own.inverse_transposed(leeway.axis));
  return root.inverse(descent - (dot(across, descent) / dot(across, across)) * across);
}

/// Newton's steps are as short as the worst cell is flat, so such a star goes towards its middle.
DEVICE Point step_to_middle(const MetricView& metric, const Link& link, const Point& from) {
  Point sum{};
  for (Index k = 0; k < link.neighbour_count(); ++k)
    sum = sum + (metric.points[link.neighbour(k)] - from);
  return (1.0 / link.neighbour_count()) * sum;
}

/// Writes the star to `bucket` if it finds a move.
DEVICE Relaxation try_relaxation(const Team& team, const ConstraintsView& constraints,
                                 const MetricView& metric, Seed seed, Index* bucket) {
  const MeshView& mesh = constraints.mesh;
  const Star star(team, team.scratch, mesh, seed.vertex, seed.cell);
  const SurfaceStar surface(constraints, star, team);
  if (surface.lies_on() == LiesOn::corner) return {};
  const Link link(team, team.scratch + Star::capacity, mesh, seed.vertex, star.size(),
                  [&](Index k) { return cell_of(star[k]); });
  const StarEnergy energy(team, metric, link);
  const Point from = mesh.points[seed.vertex];
  const Frame own = metric.frame_at(seed.vertex);
  const Leeway leeway = leeway_of(mesh, surface);
  const EnergySlope slope = energy.slope_at(from, own);
  const Point seen = newton_step(slope, own, leeway);
  const bool is_flat = slope.energy.least_shape < 0.01;
  if (!is_flat && !(dot(seen, slope.descent) > 2 * least_gain)) return {};

  const bool slides = surface.lies_on() != LiesOn::region;
  const Energy bar = bar_for(slope.energy, -least_gain);
  Energy best = bar;
  Point position = from;
  Point step = is_flat ? leeway(step_to_middle(metric, link, from)) : own.inverse(seen);
  // A first step that passes is doubled while that helps a poor star. One that fails is halved.
  double factor = 0;
  for (int tries = 0; tries < 5; ++tries) {
    Point trial = from + step;
    if (slides) {
      Carrier carrier = carrier_in_surface(mesh, surface, seed.vertex, trial);
      if (carrier.vertices[0] == no_index) break;
      trial = carrier.settle(mesh);
    }
    const Energy found = energy.at(trial, own);
    const bool is_better = passes(found, best);
    if (is_better) {
      best.value = found.value;
      position = trial;
    }
    if (tries == 0) factor = is_better ? 2 : 0.5;
    if (is_better ? factor < 1 || found.least_shape > guarded_shape : factor > 1) break;
    step = factor * step;
  }
  if (position == from || !surface.may_slide_to(constraints, position)) return {};
  for (Index k = team.lane; k < star.size(); k += Team::size) bucket[k] = cell_of(star[k]);
  return {{position, seed.vertex, seed.cell, slides},
          bar,
          star.size(),
          static_cast<float>(bar.value - best.value)};
}

void project_places(DeviceMesh& mesh, Span<Relaxation> moves) {
  Buffer<Slide> listed = tabulate<Slide>(mesh.device, "project", moves.size(), [=] DEVICE(Index i) {
    return Slide{moves[i].place.vertex, no_index, moves[i].place.position};
  });
  project_slides(mesh, listed.span());
  const Span<const Slide> slides = listed.view();
  for_each(mesh.device, "project", moves.size(),
           [=] DEVICE(Index i) { moves[i].place.position = slides[i].target; });
}

/// Adds the echoes, which may use up what their leader gains, and lists all the stars anew.
Buffer<Index> echo_relaxations(Worklist& worklist, const MetricView& metric,
                               Buffer<Relaxation>& moves, Buckets& buckets) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const auto lead_of = [=] DEVICE(const Relaxation& move) -> Lead {
    return {lone_vertex(move.place.vertex), move.place.cell, move.place.position};
  };
  const auto follow = [=] DEVICE(const Echo& echo, const Relaxation& leader) -> Relaxation {
    HalfFace scratch[Star::capacity];
    const Star star(LoneThread{}, scratch, constraints.mesh, echo.pivot[0], echo.cell);
    const bool may = may_echo_move(constraints, leader.place.vertex, leader.place.cell,
                                   SurfaceStar(constraints, star), echo.pivot[0], echo.position);
    const Point position = may ? echo.position : constraints.mesh.points[echo.pivot[0]];
    return {{position, echo.pivot[0], echo.cell, true},
            {},
            may ? star.size() : 0,
            leader.surplus / static_cast<float>(echo.count - 1)};
  };
  Buffer<Index> starts = add_echoes(worklist.mesh, moves, lead_of, follow);
  const Span<Relaxation> all = moves.span();
  BucketLayout layout(device, all.size(), [=] DEVICE(Index i) { return all[i].bucket_size; });
  const BucketLayout::Writer writer = layout.writer();
  const auto list = [=] DEVICE(const Team& team, Index i) {
    const Relaxation move = all[i];
    if (team.lane == 0) writer.set(i, move.bucket_size, merit_of_low(move.bar.least_shape));
    if (move.bucket_size == 0) return;
    const Index vertex = move.place.vertex;
    const Star star(team, team.scratch, constraints.mesh, vertex, move.place.cell);
    for (Index k = team.lane; k < star.size(); k += Team::size)
      writer.cells_of(i)[k] = cell_of(star[k]);
    // A leader has its bar already.
    if (move.bar.value != 0) return;
    const Link link(team, team.scratch + Star::capacity, constraints.mesh, vertex, star.size(),
                    [&](Index k) { return cell_of(star[k]); });
    const Energy now =
        StarEnergy(team, metric, link).at(metric.points[vertex], metric.frame_at(vertex));
    if (team.lane == 0) all[i].bar = bar_for(now, move.surplus);
  };
  for_each_team<TeamNeeds<Star::capacity + Link::words, 128>>(device, "echoes", all.size(), list);
  buckets = layout.take(true);
  buckets.are_dear = buckets.go_by_merit = true;
  return starts;
}

/// A tensor turns as its vertex moves, and a surface bends, so only now can the move be judged.
void withdraw_misjudged(Worklist& worklist, const MetricView& metric, Span<const Relaxation> all,
                        Relaxations& found) {
  const MeshView mesh = worklist.mesh.view();
  const Wakefulness state = worklist.wakefulness();
  const BucketsView buckets = found.buckets.view();
  const Span<BucketRange> ranges = found.buckets.ranges.span();
  const Span<const Frame> frames = found.arrivals.frames.view();
  const Span<const Place> places = found.places.view();
  // An echo may lead too.
  const bool rests = !worklist.mesh.has_twins();
  const auto judge = [=] DEVICE(const Team& team, Index i) {
    const Relaxation move = all[i];
    if (move.bucket_size == 0 || (frames.empty() && !move.place.is_on_surface)) return;
    const Span<const Index> cells = buckets[i];
    const Link link(team, team.scratch, mesh, move.place.vertex, move.bucket_size,
                    [&](Index k) { return cells[k]; });
    const Energy energy = StarEnergy(team, metric, link)
                              .at(places[i].position,
                                  frames.empty() ? metric.frame_at(move.place.vertex) : frames[i]);
    if (team.lane != 0 || passes(energy, move.bar)) return;
    ranges[i].size = 0;
    if (rests) state.rest(move.place.vertex, Purpose::move);
  };
  for_each_team<TeamNeeds<Link::words, 80>>(worklist.mesh.device, "judge moves", all.size(), judge);
}

}  // namespace

Relaxations find_relaxations(Worklist& worklist, Metric& metric, Span<const Seed> seeds,
                             VertexShare share) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const MetricView view = metric.view();
  const Wakefulness state = worklist.wakefulness();
  const Buffer<Index> listed = select(device, "list vertices", seeds.size(), [=] DEVICE(Index i) {
    return share.has(seeds[i].vertex) && state.is_awake(seeds[i].vertex, Purpose::move);
  });
  const Span<const Index> due = listed.view();

  // With room for the largest star, no star has to be walked twice.
  Relaxations found{.buckets = {.cells = {device, due.size() * Star::capacity},
                                .are_wide = true,
                                .are_dear = true,
                                .go_by_merit = true}};
  Buffer<Relaxation> attempts(device, due.size());
  const Span<Index> stars = found.buckets.cells.span();
  const Span<Relaxation> all = attempts.span();
  const auto attempt = [=] DEVICE(const Team& team, Index i) {
    const Seed seed = seeds[due[i]];
    const Relaxation move =
        try_relaxation(team, constraints, view, seed, &stars[size_t{i} * Star::capacity]);
    if (team.lane != 0) return;
    all[i] = move;
    if (move.bucket_size == 0) state.rest(seed.vertex, Purpose::move);
  };
  for_each_team<TeamNeeds<Star::capacity + Link::words, 128>>(device, "try relaxing", due.size(),
                                                              attempt);

  const Buffer<Index> succeeded = select(device, "keep candidates", all.size(),
                                         [=] DEVICE(Index i) { return all[i].bucket_size > 0; });
  const Span<const Index> kept = succeeded.view();
  if (kept.empty()) return {};
  found.buckets.ranges = {device, kept.size()};
  const Span<BucketRange> ranges = found.buckets.ranges.span();
  Buffer<Relaxation> moves =
      tabulate<Relaxation>(device, "keep candidates", kept.size(), [=] DEVICE(Index i) {
        const Relaxation move = all[kept[i]];
        ranges[i] = {Word{kept[i]} * Star::capacity, merit_of_low(move.bar.least_shape),
                     move.bucket_size, 0};
        return move;
      });
  if (constraints.is_curved) project_places(worklist.mesh, moves.span());
  Buffer<Index> starts = worklist.mesh.has_twins()
                             ? echo_relaxations(worklist, view, moves, found.buckets)
                             : Buffer<Index>();
  const Span<const Relaxation> chosen = moves.view();
  found.places = tabulate<Place>(device, "keep candidates", chosen.size(),
                                 [=] DEVICE(Index i) { return chosen[i].place; });
  if (!view.frames.empty()) found.arrivals = metric.prepare(found.places.view());
  if (!view.frames.empty() || constraints.is_curved || !starts.empty())
    withdraw_misjudged(worklist, view, chosen, found);
  if (!starts.empty()) found.families.emplace(device, found.buckets.view(), std::move(starts));
  return found;
}

void make_relaxations(Worklist& worklist, Metric& metric, const Relaxations& found,
                      BucketsView buckets, Span<const Index> winners) {
  Device& device = worklist.mesh.device;
  const Buffer<Place> chosen = gather(device, found.places.view(), winners);
  const Span<const Place> places = chosen.view();
  Arrivals arrivals = found.arrivals.frames.empty() ? metric.prepare(places)
                                                    : found.arrivals.gathered(device, winners);
  const Buffer<Point> positions = std::move(arrivals.positions);
  const Wakefulness state = worklist.wakefulness();
  Buffer<Index> vertices = tabulate<Index>(device, "moves", places.size(), [=] DEVICE(Index i) {
    state.rest(places[i].vertex, Purpose::move);
    return places[i].vertex;
  });
  move_vertices(worklist.mesh, buckets, winners, positions.view(),
                metric.admit(std::move(vertices), std::move(arrivals), 0));
}

}  // namespace tetrefine::BACKEND
