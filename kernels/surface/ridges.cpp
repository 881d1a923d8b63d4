#include "kernels/surface/ridges.hpp"

#include "kernels/check/disjoint_sets.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/query/strays.hpp"
#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The facets' ridge sides and the stored lines that are edges of cells, each once and straight.
Buffer<Arc> list_arcs(DeviceMesh& mesh, const FacetGraph& graph) {
  Device& device = mesh.device;
  const Span<const Simplex> lines = mesh.lines.simplices.view();
  const Buffer<Byte> flags = find_in_cells(mesh, mesh.lines, 2);
  const Span<const Byte> is_edge = flags.view();
  const size_t sides = graph.joints.size();
  const Buffer<Index> listed = select(device, "ridges", sides + lines.size(), [=] DEVICE(Index i) {
    return i < sides ? has_bit(graph.reference.facets[i / 3].ridge_sides, static_cast<int>(i % 3))
                     : is_edge[i - sides] != 0;
  });
  const Span<const Index> items = listed.view();
  const auto key_of = [=] DEVICE(Index k) -> std::int64_t {
    const Index i = items[k];
    if (i >= sides)
      return static_cast<std::int64_t>(edge_key(lines[i - sides][0], lines[i - sides][1]));
    return static_cast<std::int64_t>(
        edge_key(graph.vertex_at(i), graph.vertex_at(FacetGraph::next(i))));
  };
  if (items.empty()) return {device, 0};
  const Groups edges =
      group_by_value(device, tabulate<std::int64_t>(device, "ridges", items.size(), key_of).view());
  const Span<const std::int64_t> keys = edges.keys.view();
  const Span<const Index> members = edges.items.view();
  const Span<const Index> starts = edges.offsets.view();
  return tabulate<Arc>(device, "ridges", keys.size(), [=] DEVICE(Index i) {
    Arc arc{edge_between(high_half(keys[i]), low_half(keys[i]))};
    for (Index k = starts[i]; k < starts[i + 1] && items[members[k]] < sides; ++k) {
      // Where three meet, as at the rim of an interface, two that cross must be kept.
      const Index facet = items[members[k]] / 3;
      const auto overlap = [&](Index other) {
        return fabs(dot(unit(normal(graph.reference.triangle(arc.facets[0]))),
                        unit(normal(graph.reference.triangle(other)))));
      };
      if (k < starts[i] + 2 || overlap(facet) < overlap(arc.facets[1]))
        arc.facets[k == starts[i] ? 0 : 1] = facet;
    }
    return arc;
  });
}

/// Walks along ridges.
struct RidgeWalk {
  ReferenceView reference;
  Span<const Arc> arcs;
  /// The ends of the arcs by vertex, each as twice its arc, plus 0 or 1.
  Span<const Index> ends;
  Span<const Index> starts;
  Span<const Index> landings;

  [[nodiscard]] DEVICE Index vertex_at(Index end) const {
    return arcs[end / 2].ends.values[end % 2];
  }
  [[nodiscard]] DEVICE Point point_at(Index end) const { return reference.points[vertex_at(end)]; }
  /// The far end of the arc that follows, or `no_index` at a corner.
  [[nodiscard]] DEVICE Index beyond(Index end) const {
    if (end == no_index || landings[vertex_at(end)] == landing::corner) return no_index;
    const Index first = starts[vertex_at(end)];
    return (ends[first] == end ? ends[first + 1] : ends[first]) ^ 1;
  }

  /// Of the angles at which a ridge is still smooth at an arc.
  [[nodiscard]] DEVICE double least_cosine(Index arc, const Smoothness& smoothness) const {
    double least = smoothness.is_curved ? smoothness.estimated : infinity;
    for (const Index facet : arcs[arc].facets) {
      const Shape shape = facet == no_index ? Shape::plane : reference.facets[facet].shape;
      if (shape == Shape::natural || shape == Shape::expression || shape == Shape::level)
        least = std::min(least, smoothness.exact);
    }
    return least;
  }
};

DEVICE bool is_corner(const RidgeWalk& walk, const ConstraintsView& constraints,
                      const Smoothness& smoothness, Index vertex) {
  const Index first = walk.starts[vertex];
  const Index count = walk.starts[vertex + 1] - first;
  if (count != 2) return count > 0;
  const Index before = walk.vertex_at(walk.ends[first] ^ 1);
  const Index after = walk.vertex_at(walk.ends[first + 1] ^ 1);
  if (constraints.line_of(vertex, before) != constraints.line_of(vertex, after)) return true;
  const MeshView& mesh = constraints.mesh;
  const Point point = mesh.points[vertex];
  const auto towards = [&](Index end) {
    return mesh.points[end] - point + 4 * bend_of(mesh, vertex, end);
  };
  const Flatness exactness =
      walk.reference.exactness(distance(mesh.points[before], mesh.points[after]));
  if (exactness.is_between(point + towards(before), point, point + towards(after)) &&
      exactness.is_between(mesh.points[before], point, mesh.points[after]))
    return false;
  return !(-dot(unit(towards(before)), unit(towards(after))) >
           walk.least_cosine(walk.ends[first] / 2, smoothness));
}

/// Of the circle's arc from `a` to `b` that goes on to `c`.
DEVICE Point bend_towards(const Point& a, const Point& b, const Point& c) {
  const Point u = a - c;
  const Point v = b - c;
  return (0.5 / (length(u) * length(v) + dot(u, v))) * cross(b - a, cross(u, v));
}

/// A circle or a line that the vertices on one side confirm. Failing that, the harmonic mean of two
/// circles, which is straight where they bend opposite ways, and so cannot ring.
DEVICE Point estimate_bend(const RidgeWalk& walk, Index arc) {
  const Point a = walk.point_at(2 * arc);
  const Point b = walk.point_at(2 * arc + 1);
  const Flatness exactness = walk.reference.exactness(distance(a, b));
  const auto is_nil = [&](const Point& bend) {
    return length(bend) <= exactness.tolerance(bend, distance(a, b));
  };
  Point guesses[2] = {};
  int sides = 0;
  for (Index side = 0; side < 2; ++side) {
    const Index next = walk.beyond(2 * arc + side);
    if (next == no_index) continue;
    const Index second = walk.beyond(next);
    const Point near = bend_towards(a, b, walk.point_at(next));
    const Point far = second == no_index ? near : bend_towards(a, b, walk.point_at(second));
    if (is_nil(near)) return {};
    if (second != no_index && is_nil(far - near)) return near;
    guesses[1] = sides == 0 ? far : near;
    if (sides++ == 0) guesses[0] = near;
  }
  if (!(dot(guesses[0], guesses[1]) > 0)) return {};
  const double first = length(guesses[0]);
  const double second = length(guesses[1]);
  return (1 / (first + second)) * (second * guesses[0] + first * guesses[1]);
}

void flag_tips_of_cones(Device& device, const FacetGraph& graph, Span<Index> landings) {
  for_each(device, "corners", graph.joints.size(), [=] DEVICE(Index corner) {
    const Facet& facet = graph.reference.facets[corner / 3];
    if (facet.shape == Shape::natural &&
        graph.reference.quadrics[facet.fits[0]].has_tip_at(graph.point_at(corner)))
      atomic_store(landings[graph.vertex_at(corner)], landing::corner);
  });
}

}  // namespace

Ridges find_ridges(DeviceMesh& mesh, const ConstraintsView& constraints, const FacetGraph& graph,
                   const Smoothness& smoothness) {
  Device& device = mesh.device;
  const Buffer<Arc> straight = list_arcs(mesh, graph);
  RidgeWalk walk{graph.reference, straight.view()};
  const size_t count = straight.size();
  const Partition by_vertex =
      partition_by_key(device,
                       tabulate<Index>(device, "ridges", 2 * count,
                                       [=] DEVICE(Index end) { return walk.vertex_at(end); }),
                       mesh.points.size());
  walk.ends = by_vertex.items.view();
  walk.starts = by_vertex.offsets.view();
  Ridges ridges;
  ridges.landings =
      tabulate<Index>(device, "corners", mesh.points.size(), [=] DEVICE(Index vertex) {
        return is_corner(walk, constraints, smoothness, vertex) ? +landing::corner : +landing::done;
      });
  flag_tips_of_cones(device, graph, ridges.landings.span());
  walk.landings = ridges.landings.view();

  Buffer<Index> parents = sequence(device, count);
  const DisjointSets sets{parents.span()};
  for_each(device, "ridges", 2 * count, [=] DEVICE(Index end) {
    if (walk.beyond(end) != no_index) sets.join(end / 2, walk.beyond(end) / 2);
  });
  ridges.arcs = tabulate<Arc>(device, "ridges", count, [=] DEVICE(Index i) {
    Arc arc = walk.arcs[i];
    arc.ridge = ridge_bit | sets.root_of(i);
    if (!walk.reference.bends.empty()) {
      arc.bend = bend_of(constraints.mesh, arc.ends[0], arc.ends[1]);
    } else if (smoothness.is_curved) {
      arc.bend = estimate_bend(walk, i);
      const double steepness = 4 * dot(arc.bend, arc.bend) /
                               squared_distance(walk.point_at(2 * i), walk.point_at(2 * i + 1));
      arc.weight = (1 - steepness) / (1 + steepness);
    }
    return arc;
  });
  return ridges;
}

}  // namespace tetrefine::BACKEND
