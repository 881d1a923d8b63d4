#include "kernels/constraints/surface_star.hpp"
#include "kernels/metric/metric_view.hpp"
#include "kernels/operations/remesh/collapses.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/surface/changes.hpp"
#include "kernels/topology/link.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A smaller gain is not worth a vertex.
constexpr double mending_gain = 1.05;

/// One team's search for the best collapse of a vertex.
template <class Gauge>
struct CollapseSearch {
  const Team& team;
  const Gauge& measure;
  const Star& star;
  const Link& link;

  [[nodiscard]] DEVICE bool makes_long_edge(Index into) const {
    bool found = false;
    for (Index k = team.lane; k < link.neighbour_count() && !found; k += Team::size) {
      const Index end = link.neighbour(k);
      found = end != into && measure.is_too_long(into, end, edge_between(star.vertex(), end)) &&
              !link.joins(into, end);
    }
    return team.any(found);
  }

  /// Of the cells that are left with `into` in the vertex's place. It may stop at one that is under
  /// `floor`, and a cell that is too large counts as 0.
  [[nodiscard]] DEVICE double least_shape_with(Index into, double floor) const {
    double least = 1;
    for (Index k = team.lane; k < link.size() && least >= floor; k += Team::size) {
      const Simplex old = link.cell(k);
      if (!old.contains(into))
        least = std::min(least, measure.cell(old.with(0, into)).shape_if_it_fits());
    }
    return team.min(least);
  }

  [[nodiscard]] DEVICE double least_shape_now() const {
    double least = 1;
    for (Index k = team.lane; k < link.size(); k += Team::size)
      least = std::min(least, measure.cell(link.cell(k)).shape());
    return team.min(least);
  }

  [[nodiscard]] DEVICE bool has_fixed_neighbour(const ConstraintsView& constraints) const {
    bool found = false;
    for (Index k = team.lane; k < link.neighbour_count(); k += Team::size)
      found = found || !constraints.may_go(link.neighbour(k));
    return team.any(found);
  }

  [[nodiscard]] DEVICE Index cells_without(Index into) const {
    Index count = 0;
    for (Index k = team.lane; k - team.lane < link.size(); k += Team::size)
      count += count_bits(team.ballot(k < link.size() && !link.cell(k).contains(into)));
    return count;
  }
};

/// An echo has only one way to go. To mend its leader's cells, it may leave any that are no worse.
template <class Gauge>
DEVICE Collapse best_collapse(const Team& team, const ConstraintsView& constraints,
                              const Gauge& measure, Seed seed, const CollapseRule& rule,
                              const Collapse* echo = nullptr) {
  const MeshView& mesh = constraints.mesh;
  const Star star(team, team.scratch, mesh, seed.vertex, seed.cell);
  const SurfaceStar surface(constraints, star, team);
  Collapse best{};
  if (surface.lies_on() == LiesOn::corner) return best;
  const Link link(team, team.scratch + Star::capacity, mesh, seed.vertex, star.size(),
                  [&](Index k) { return cell_of(star[k]); });
  const CollapseSearch<Gauge> search{team, measure, star, link};
  const auto first_to_beat = [&]() -> double {
    if (echo != nullptr && rule.mends()) return echo->floor;
    const double present = search.least_shape_now();
    if (rule.mends()) return shape_to_beat(present, mending_gain);
    const bool is_at_fixed = search.has_fixed_neighbour(constraints);
    const double floor = shape_of_quality(is_at_fixed ? rule.quality_at_fixed : rule.quality);
    return shape_to_beat(std::min(floor, present), 1);
  };
  // Most vertices would make a long edge whichever way they went, so no shape is measured till
  // then.
  double floor = -1;
  double to_beat = 0;
  const auto is_offered = [&](Index k) {
    const Index end = link.neighbour(k);
    return (echo != nullptr ? end == echo->into
                            : measure.shortness(seed.vertex, end) < (rule.mends() ? 2 : 1)) &&
           surface.may_slide_towards(end);
  };
  for_each_passing(team, link.neighbour_count(), is_offered, [&](Index k) {
    const Index into = link.neighbour(k);
    if (search.makes_long_edge(into)) return;
    if (floor < 0) to_beat = floor = first_to_beat();
    const double least = search.least_shape_with(into, to_beat);
    if (least < to_beat || (least == to_beat && best.bucket_size > 0)) return;
    const Index count = search.cells_without(into);
    if (count == 0 || !surface.may_merge(constraints, link, into)) return;
    to_beat = least;
    best = {seed, into, star.size(), merit_of_low(measure.shortness(seed.vertex, into)), count};
  });
  best.floor = static_cast<float>(floor);
  return best;
}

void withdraw_misfits(Worklist& worklist, Span<Collapse> collapses, Purpose purpose) {
  DeviceMesh& mesh = worklist.mesh;
  const Span<const Point> points = mesh.points.view();
  const Buffer<Slide> slides =
      tabulate<Slide>(mesh.device, "misfit", collapses.size(), [=] DEVICE(Index i) {
        const Collapse collapse = collapses[i];
        return collapse.bucket_size == 0
                   ? Slide{}
                   : Slide{collapse.seed.vertex, collapse.into, points[collapse.into]};
      });
  const Buffer<Byte> found = find_misfits(mesh, slides.view());
  const Span<const Byte> misfits = found.view();
  const Wakefulness state = worklist.wakefulness();
  for_each(mesh.device, "misfit", collapses.size(), [=] DEVICE(Index i) {
    if (misfits[i] == 0) return;
    collapses[i].bucket_size = 0;
    state.rest(collapses[i].seed.vertex, purpose);
  });
}

}  // namespace

template <class Gauge>
Buffer<Collapse> find_collapses(Worklist& worklist, const Gauge& measure, const CollapseRule& rule,
                                VertexShare share) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const Buffer<Seed> listed = worklist.vertices_to_try(rule.purpose, share);
  const Span<const Seed> seeds = listed.view();
  const Wakefulness state = worklist.wakefulness();
  Buffer<Collapse> attempts(device, seeds.size());
  const Span<Collapse> collapses = attempts.span();
  const auto attempt = [=] DEVICE(const Team& team, Index i) {
    const Collapse collapse = best_collapse(team, constraints, measure, seeds[i], rule);
    if (team.lane != 0) return;
    collapses[i] = collapse;
    if (collapse.bucket_size == 0) state.rest(seeds[i].vertex, rule.purpose);
  };
  for_each_team<TeamNeeds<Star::capacity + Link::words, 80>>(device, "try collapses", seeds.size(),
                                                             attempt);
  if (worklist.mesh.lining) withdraw_misfits(worklist, collapses, rule.purpose);
  return successful(device, attempts);
}

template <class Gauge>
Buffer<Index> echo_collapses(Worklist& worklist, const Gauge& measure, const CollapseRule& rule,
                             Buffer<Collapse>& collapses) {
  const ConstraintsView constraints = worklist.constraints.view();
  const auto lead_of = [=] DEVICE(const Collapse& collapse) -> Lead {
    return {lone_vertex(collapse.seed.vertex), collapse.seed.cell, {}, {collapse.into, no_index}};
  };
  // It takes a team to try one, so at first an echo has only a mark for its size.
  const auto follow = [=] DEVICE(const Echo& echo, const Collapse& leader) -> Collapse {
    return {{echo.pivot[0], echo.cell},
            echo.riders[0],
            constraints.may_go(echo.pivot[0]) ? no_index : 0,
            0,
            0,
            leader.floor};
  };
  Buffer<Index> starts = add_echoes(worklist.mesh, collapses, lead_of, follow);
  const Span<Collapse> all = collapses.span();
  const auto attempt = [=] DEVICE(const Team& team, Index i) {
    const Collapse echo = all[i];
    if (echo.bucket_size != no_index) return;
    const Collapse found = best_collapse(team, constraints, measure, echo.seed, rule, &echo);
    team.sync();
    if (team.lane == 0) all[i] = found;
  };
  for_each_team<TeamNeeds<Star::capacity + Link::words, 80>>(worklist.mesh.device, "echoes",
                                                             all.size(), attempt);
  return starts;
}

template Buffer<Index> echo_collapses(Worklist&, const MeasureView&, const CollapseRule&,
                                      Buffer<Collapse>&);
template Buffer<Index> echo_collapses(Worklist&, const MetricView&, const CollapseRule&,
                                      Buffer<Collapse>&);
template Buffer<Collapse> find_collapses(Worklist&, const MeasureView&, const CollapseRule&,
                                         VertexShare);
template Buffer<Collapse> find_collapses(Worklist&, const MetricView&, const CollapseRule&,
                                         VertexShare);

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Collapse> collapses) {
  return list_stars(device, mesh, collapses, true);
}

}  // namespace tetrefine::BACKEND
