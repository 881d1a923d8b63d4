#include "kernels/surface/bends.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE Point middle_of_edge(const ReferenceView& reference, const Simplex& edge) {
  return 0.5 * (reference.points[edge[0]] + reference.points[edge[1]]);
}

/// From the tangent planes at its ends: the harmonic mean of what each says, or nothing if they
/// disagree, which cannot ring.
DEVICE Point cautious_bend(const Point& along, const Point& first_normal, Point second_normal) {
  second_normal = copysign(1.0, dot(first_normal, second_normal)) * second_normal;
  const double first = -dot(first_normal, along) / 4;
  const double second = dot(second_normal, along) / 4;
  return first * second > 0
             ? (2 * first * second / (first + second)) * unit(first_normal + second_normal)
             : Point{};
}

/// Whether an estimate goes on smoothly into an exact shape across a joint, as a fillet does. Its
/// facets then bend by half as much there as they do farther in.
DEVICE bool is_tangent_at(const FacetGraph& graph, Index joint) {
  const Index other = graph.joints[joint].other;
  if (other == no_index || graph.shape_at(joint) != Shape::estimate ||
      graph.reference.facets[other / 3].is_face())
    return false;
  const auto fold_at = [&](Index at) { return 1 - graph.joints[at].cosine; };
  float inner = 0;
  for (const Index near : graph.reference.facets[joint / 3].neighbours) {
    for (Index k = 0; k < 3 && near != no_index; ++k) {
      if (graph.reference.facets[near].neighbours[k] != no_index)
        inner = std::max(inner, fold_at(3 * near + k));
    }
  }
  return fold_at(joint) < inner / 2;
}

void take_tangents(Device& device, const FacetGraph& graph, Span<Quadric> quadrics) {
  Buffer<Index> first_corners = all_ones<Index>(device, quadrics.size());
  const Span<Index> firsts = first_corners.span();
  const auto corner_of = [=] DEVICE(Index end) -> Index {
    return end % 2 == 0 ? end / 2 : FacetGraph::next(end / 2);
  };
  for_each(device, "bends", 2 * graph.joints.size(), [=] DEVICE(Index end) {
    if (is_tangent_at(graph, end / 2))
      atomic_min(firsts[graph.reference.facets[end / 6].fits[corner_of(end) % 3]], end);
  });
  for_each(device, "bends", firsts.size(), [=] DEVICE(Index i) {
    if (firsts[i] == no_index) return;
    const Index beyond = graph.joints[firsts[i] / 2].other / 3;
    quadrics[i].fan_normal = graph.reference.touch(beyond, quadrics[i].origin).normal;
    quadrics[i].is_tangent = true;
  });
}

/// That of the circle along an edge which has this normal at its start.
DEVICE Point bend_of_circle(const Point& along, const Point& normal) {
  const double sine = dot(normal, unit(along));
  const Point across = normal - sine * unit(along);
  return (-length(along) * sine / (2 + 2 * length(across))) * unit(across);
}

/// For a point near the middle of a facet's edge: the mean of what the quadrics at its ends say, as
/// far as they are trusted.
DEVICE Touch touch_at_edge(const ReferenceView& reference, Index index, const Simplex& edge,
                           const Point& point) {
  if (index == no_index) return {};
  const Facet facet = reference.facets[index];
  if (facet.shape != Shape::estimate) return reference.touch(index, point);
  const auto quadric_at = [&](int end) -> const Quadric& {
    return reference.quadrics[facet.fits[facet.corners.find(edge[end])]];
  };
  const Point up = unit(normal(reference.triangle(index)));
  const Point along = reference.points[edge[1]] - reference.points[edge[0]];
  if (quadric_at(0).is_tangent != quadric_at(1).is_tangent) {
    const Point bend = quadric_at(0).is_tangent
                           ? bend_of_circle(along, quadric_at(0).fan_normal)
                           : bend_of_circle(-1 * along, quadric_at(1).fan_normal);
    return {(middle_of_edge(reference, edge) - point) + bend, up, false};
  }
  const Point cautious = (middle_of_edge(reference, edge) - point) +
                         cautious_bend(along, quadric_at(0).fan_normal, quadric_at(1).fan_normal);
  Touch sum{cautious, up, false};
  NO_UNROLL
  for (int end = 0; end < 2; ++end) {
    const Quadric& quadric = quadric_at(end);
    const Touch its = quadric.trust > 0 ? quadric.touch(point) : Touch{};
    if (!(length(its.offset) < infinity)) continue;
    sum.offset = sum.offset + (quadric.trust / 2) * (its.offset - cautious);
    sum.normal =
        sum.normal + (quadric.trust / 2) * (copysign(1.0, dot(its.normal, up)) * its.normal - up);
  }
  sum.normal = unit(sum.normal);
  return sum;
}

/// The share of a bend that cannot fold a facet on the edge.
DEVICE double share_without_fold(const ReferenceView& reference, Index facet, const Simplex& edge,
                                 const Point& bend) {
  if (facet == no_index) return 1;
  const Simplex corners = reference.facets[facet].corners;
  const Point along = unit(reference.points[edge[1]] - reference.points[edge[0]]);
  const Point to_tip =
      reference.points[corners[lowest_bit(~corners_of(corners, edge))]] - reference.points[edge[0]];
  const Point height = to_tip - dot(to_tip, along) * along;
  return 1 / std::max(1.0, 5 * dot(bend, height) / dot(height, height));
}

/// From its own estimate, the middle of an arc goes towards the shapes on both sides.
DEVICE void fit_arc(const ReferenceView& reference, Arc& arc) {
  const auto is_estimate = [&](int side) {
    return arc.facets[side] != no_index &&
           reference.facets[arc.facets[side]].shape == Shape::estimate;
  };
  if (!is_estimate(0) && !is_estimate(1)) return;
  const Point middle = middle_of_edge(reference, arc.ends);
  NO_UNROLL
  for (int turn = 0; turn < 4; ++turn) {
    const Point point = middle + arc.bend;
    // Estimates that are nearly parallel may not meet.
    constexpr double damping = 0.2;
    const Point step =
        step_onto_both(touch_at_edge(reference, arc.facets[0], arc.ends, point),
                       touch_at_edge(reference, arc.facets[1], arc.ends, point), damping);
    if (length(step) < infinity) arc.bend = arc.bend + step;
  }
  for (const Index facet : arc.facets)
    arc.bend = share_without_fold(reference, facet, arc.ends, arc.bend) * arc.bend;
  for (const Index facet : arc.facets) {
    if (facet == no_index || reference.facets[facet].shape == Shape::estimate) continue;
    const Point offset = reference.touch(facet, middle + arc.bend).offset;
    if (length(offset) < infinity) arc.bend = arc.bend + offset;
  }
  arc.weight = 1;
}

/// Flags the facet, and each other, if their bends take up most of the room between them.
DEVICE bool flag_if_closing_in(const ReferenceView& reference, const BoxTreeView& tree, Index facet,
                               Span<Byte> flags) {
  bool has_flagged = false;
  NO_UNROLL
  for (int k = 0; k < 7; ++k) {
    // The middles of the sides, the centre, and near each corner.
    const auto weight = [&](int corner) {
      return k == 6 ? 1.0 / 3 : k % 3 != corner ? (k < 3 ? 0.5 : 0.1) : (k < 3 ? 0 : 0.8);
    };
    const Point w{weight(0), weight(1), weight(2)};
    const Triangle t = reference.triangle(facet);
    const Point place = t.a + w.y * (t.b - t.a) + w.z * (t.c - t.a);
    const Point bulge = reference.bulge(facet, w);
    if (bulge == Point{}) continue;
    tree.search(place, 9 * dot(bulge, bulge), [&](Index other) {
      const Triangle its = reference.triangle(other);
      const Point foot = weights_in_plane(its, place);
      const Point room = offset_to_triangle(its, place);
      if (foot.x < 0 || foot.y < 0 || foot.z < 0 || length(room) <= 0x1p-10 * length(bulge) ||
          dot(room, room + reference.bulge(other, foot) - bulge) > 0.3 * dot(room, room))
        return true;
      atomic_store(flags[facet], 1);
      atomic_store(flags[other], 1);
      return has_flagged = true;
    });
  }
  return has_flagged;
}

/// Straightens the facets that would cross in a narrow wedge or slot.
void keep_apart(Device& device, Reference& reference, Span<const Joint> joints,
                SimplexTableView ridges) {
  const FacetGraph graph{reference.view(), joints};
  const BoxTree built = build_facet_tree(device, graph.reference);
  const BoxTreeView tree = built.view;
  const Span<Point> bends = reference.bends.span();
  const Span<Arc> arcs = reference.arcs.span();
  Buffer<Byte> facet_flags = zeros<Byte>(device, reference.facets.size());
  const Span<Byte> flags = facet_flags.span();
  const auto closes_in = [=] DEVICE(Index facet) -> bool {
    return flag_if_closing_in(graph.reference, tree, facet, flags);
  };
  const auto arc_of = [=] DEVICE(Index joint) -> Index {
    return ridges.find(
        edge_between(graph.vertex_at(joint), graph.vertex_at(FacetGraph::next(joint))));
  };
  // A facet that is straight flags no other, so this ends.
  while (find_first(device, "bends", flags.size(), closes_in) != no_index) {
    for_each(device, "bends", joints.size(), [=] DEVICE(Index joint) {
      if (flags[joint / 3] == 0 || graph.shape_at(joint) != Shape::estimate ||
          arc_of(joint) == no_index)
        return;
      for (const auto axis : {&Point::x, &Point::y, &Point::z})
        atomic_store(arcs[arc_of(joint)].bend.*axis, 0);
    });
    for_each(device, "bends", joints.size(), [=] DEVICE(Index joint) {
      if (graph.shape_at(joint) != Shape::estimate) return;
      if (arc_of(joint) != no_index) {
        bends[joint] = arcs[arc_of(joint)].bend;
      } else if (flags[joint / 3] != 0 || flags[joints[joint].other / 3] != 0) {
        bends[joint] = {};
      }
    });
  }
}

}  // namespace

void estimate_bends(Device& device, Reference& reference, Span<const Joint> joints) {
  const FacetGraph graph{reference.view(), joints};
  take_tangents(device, graph, reference.quadrics.span());
  const Span<Arc> arcs = reference.arcs.span();
  for_each(device, "bends", arcs.size(),
           [=] DEVICE(Index i) { fit_arc(graph.reference, arcs[i]); });
  const SimplexTable table(device, tabulate<Simplex>(device, "bends", arcs.size(),
                                                     [=] DEVICE(Index i) { return arcs[i].ends; }));
  const SimplexTableView ridges = table.view();
  reference
      .bends = tabulate<Point>(device, "bends", joints.size(), [=] DEVICE(Index joint) -> Point {
    if (graph.shape_at(joint) != Shape::estimate) return {};
    const Simplex edge =
        edge_between(graph.vertex_at(joint), graph.vertex_at(FacetGraph::next(joint)));
    if (const Index arc = ridges.find(edge); arc != no_index) return arcs[arc].bend;
    const Index first = std::min(joint, joints[joint].other) / 3;
    const Index second = std::max(joint, joints[joint].other) / 3;
    const Point bend =
        touch_at_edge(graph.reference, first, edge, middle_of_edge(graph.reference, edge)).offset;
    return std::min(share_without_fold(graph.reference, first, edge, bend),
                    share_without_fold(graph.reference, second, edge, bend)) *
           bend;
  });
  keep_apart(device, reference, joints, ridges);
}

}  // namespace tetrefine::BACKEND
