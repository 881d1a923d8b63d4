#include "kernels/surface/surface.hpp"

#include "kernels/device/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A point, and the facet whose shape it is to go onto, or `no_index`.
struct FacetProbe {
  Point point;
  Index facet;
};

/// Finds the facet or the arc of its part that is nearest to a query.
struct PartSearch {
  ReferenceView reference;
  Span<const Box> facet_boxes;
  BoxTreeView facets;
  BoxTreeView arcs;

  [[nodiscard]] DEVICE Index nearest(const Query& query) const {
    const bool is_on_ridge = (query.part & ridge_bit) != 0;
    Index best = no_index;
    double limit = 0;
    const auto consider = [&](Index i) {
      const bool is_eligible = is_on_ridge
                                   ? reference.arcs[i].ridge == query.part
                                   : facet_boxes[i].squared_distance_to(query.point) <= limit &&
                                         reference.facets[i].patch == query.part;
      const double away = !is_eligible  ? infinity
                          : is_on_ridge ? squared_distance_to_arc(i, query)
                                        : squared_distance_to_facet(i, query);
      if (away < limit) best = i;
      limit = std::min(limit, away);
      return true;
    };
    // Nearly all points are close, and a short search is much the quicker.
    NO_UNROLL
    for (double reach = std::max(query.size / 16, reference.flatness.least);
         best == no_index && reach < infinity; reach *= 8) {
      limit = reach * reach;
      (is_on_ridge ? arcs : facets).search(query.point, limit, consider);
    }
    return best;
  }

 private:
  [[nodiscard]] DEVICE double squared_distance_to_arc(Index i, const Query& query) const {
    const Simplex ends = reference.arcs[i].ends;
    const Point offset =
        offset_to_segment(reference.points[ends[0]], reference.points[ends[1]], query.point);
    return dot(offset, offset);
  }
  /// To about the nearest point of its face. One that faces the other way counts as four times as
  /// far.
  [[nodiscard]] DEVICE OUT_OF_LINE double squared_distance_to_facet(Index i,
                                                                    const Query& query) const {
    const Triangle t = reference.triangle(i);
    Point w = weights_of_nearest(t, query.point);
    if (reference.facets[i].is_face())
      w = weights_of_nearest(t, query.point - reference.bulge(i, w));
    const Point offset =
        (t.a - query.point) + w.y * (t.b - t.a) + w.z * (t.c - t.a) + reference.bulge(i, w);
    const bool is_behind =
        dot(normal(t), query.facing) < 0 && !reference.facets[i].may_face_either_way;
    return (is_behind ? 16 : 1) * dot(offset, offset);
  }
};

/// Puts points onto the shapes of facets, and then hands them to the caller's function.
struct Prober {
  Device& device;
  ReferenceView reference;
  const std::function<void(const SurfacePoints&)>& project;
  const std::vector<Tag>& tags;

  [[nodiscard]] Buffer<Touch> operator()(Span<const FacetProbe> probes) const {
    const ReferenceView shapes = reference;
    Buffer<Touch> touches = tabulate<Touch>(device, "project", probes.size(), [=] DEVICE(Index i) {
      return probes[i].facet == no_index ? Touch{} : shapes.touch(probes[i].facet, probes[i].point);
    });
    if (project) ask_caller(probes, touches.span());
    return touches;
  }

  void ask_caller(Span<const FacetProbe> probes, Span<Touch> touches) const {
    const Span<const Facet> facets = reference.facets;
    const Buffer<Index> listed = select(device, "project", probes.size(), [=] DEVICE(Index i) {
      return probes[i].facet != no_index && facets[probes[i].facet].shape < Shape::level &&
             length(touches[i].offset) < infinity;
    });
    const Span<const Index> asked = listed.view();
    if (asked.empty()) return;
    const auto point_at = [=] DEVICE(Index k) -> Point {
      return probes[asked[k]].point + touches[asked[k]].offset;
    };
    const auto tag_at = [=] DEVICE(Index k) -> Index { return facets[probes[asked[k]].facet].tag; };
    std::vector<Point> points =
        tabulate<Point>(device, "project", asked.size(), point_at).to_host();
    std::vector<std::int32_t> groups;
    std::vector<std::int32_t> entities;
    for (const Index tag : tabulate<Index>(device, "project", asked.size(), tag_at).to_host()) {
      groups.push_back(tag == no_index ? 0 : tags[tag].region());
      entities.push_back(tag == no_index ? 0 : tags[tag].entity);
    }
    project({points, groups, entities});
    if (const auto bad = std::ranges::find_if_not(points, is_in_range); bad != points.end())
      throw InvalidInput("the function to project with has answered " + in_words(*bad));
    const Buffer<Point> uploaded(device, points);
    const Span<const Point> answers = uploaded.view();
    for_each(device, "project", asked.size(), [=] DEVICE(Index k) {
      Touch& touch = touches[asked[k]];
      touch.is_exact = touch.is_exact || !(answers[k] == probes[asked[k]].point + touch.offset);
      touch.offset = answers[k] - probes[asked[k]].point;
    });
  }
};

/// Without the components that would leave a plane along the axes.
DEVICE Point within_plane(const ReferenceView& reference, Index facet, const Point& point,
                          Point offset) {
  if (facet == no_index || reference.facets[facet].shape != Shape::plane) return offset;
  const Triangle t = reference.triangle(facet);
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    if (t.a.*axis == t.b.*axis && t.a.*axis == t.c.*axis && t.a.*axis == point.*axis)
      offset.*axis = 0;
  }
  return offset;
}

/// From its arc, a point goes to where the shapes on both sides meet. Faces end in the arc anyway.
void touch_ridges(const Prober& probe, Span<const Query> queries, Span<const Index> nearest,
                  Span<Touch> touches) {
  Device& device = probe.device;
  const ReferenceView reference = probe.reference;
  const Buffer<Index> listed = select(device, "project", queries.size(), [=] DEVICE(Index i) {
    return nearest[i] != no_index && (queries[i].part & ridge_bit) != 0;
  });
  const Span<const Index> chosen = listed.view();
  if (chosen.empty()) return;
  Buffer<FacetProbe> pairs(device, 2 * chosen.size());
  const Span<FacetProbe> probes = pairs.span();
  const bool has_caller = static_cast<bool>(probe.project);
  const auto go_to = [=] DEVICE(Index k, const Point& offset) {
    const Index i = chosen[k];
    touches[i].offset = offset;
    for (int side = 0; side < 2; ++side) {
      const Index facet = reference.arcs[nearest[i]].facets[side];
      const bool is_face = facet != no_index && reference.facets[facet].is_face();
      touches[i].is_exact = touches[i].is_exact && (has_caller || !is_face);
      probes[2 * k + side] = {queries[i].point + offset, is_face && !has_caller ? no_index : facet};
    }
  };
  for_each(device, "project", chosen.size(), [=] DEVICE(Index k) {
    go_to(k, reference.offset_to_arc(nearest[chosen[k]], queries[chosen[k]].point));
  });
  constexpr int turns = 4;
  for (int turn = 1; turn <= turns; ++turn) {
    const Buffer<Touch> found = probe(probes);
    const Span<const Touch> sides = found.view();
    for_each(device, "project", chosen.size(), [=] DEVICE(Index k) {
      const Index i = chosen[k];
      Point offset = touches[i].offset + step_onto_both(sides[2 * k], sides[2 * k + 1], 1e-3);
      // A coarse arc is far from the ridge, and leads to another place than the nearest.
      const Point along = cross(sides[2 * k].normal, sides[2 * k + 1].normal);
      if (2 * turn <= turns && dot(along, along) > 0.01)
        offset = offset - (dot(offset, along) / dot(along, along)) * along;
      for (Index side = 2 * k; side < 2 * k + 2 && turn == turns; ++side) {
        const Touch& its = sides[side];
        offset = offset + dot(touches[i].offset + its.offset - offset, its.normal) * its.normal;
      }
      for (Index side = 2 * k; side < 2 * k + 2 && !has_caller; ++side)
        offset = within_plane(reference, probes[side].facet, queries[i].point, offset);
      go_to(k, offset);
    });
  }
}

/// Shepard's weights, beside one of 1 for the surface as it is.
DEVICE Point lift_at(Span<const Peg> pegs, const BoxTreeView& tree, SurfacePart part,
                     const Point& point) {
  Point sum{};
  double total = 1;
  tree.search(box_of(point), [&](Index i) {
    const Peg& peg = pegs[i];
    const double away = std::max(distance(peg.position - peg.lift, point) / peg.radius, 0x1p-30);
    const double weight =
        peg.part == part && away < 1 ? (1 - away) * (1 - away) / (away * away) : 0;
    sum = sum + weight * peg.lift;
    total += weight;
    return true;
  });
  return (1 / total) * sum;
}

Buffer<Box> boxes_of_facets(Device& device, const ReferenceView& reference) {
  return tabulate<Box>(device, "tree boxes", reference.facets.size(),
                       [=] DEVICE(Index i) { return reference.box_of_face(i); });
}

BoxTree build_arc_tree(Device& device, const ReferenceView& reference) {
  return build_box_tree(device, sequence(device, reference.arcs.size()),
                        [=] DEVICE(Index i) -> Box {
                          return box_of(reference.points[reference.arcs[i].ends[0]],
                                        reference.points[reference.arcs[i].ends[1]]);
                        });
}

}  // namespace

Surface::Surface(Device& device, SurfaceRequest request, Reference reference, std::vector<Tag> tags,
                 double tolerance)
    : device_(device),
      request_(std::move(request)),
      reference_(std::move(reference)),
      tags_(std::move(tags)),
      tolerance_(tolerance),
      facet_boxes_(boxes_of_facets(device, reference_.view())),
      facet_tree_(build_facet_tree(device, reference_.view())),
      arc_tree_(build_arc_tree(device, reference_.view())),
      pegs_(device, 0) {}

Buffer<Index> Surface::find_nearest(Span<const Query> queries) const {
  const PartSearch search{reference_.view(), facet_boxes_.view(), facet_tree_.view, arc_tree_.view};
  const bool has_caller = static_cast<bool>(request_.options.project);
  return tabulate<Index>(device_, "find facets", queries.size(), [=] DEVICE(Index i) {
    const Query query = queries[i];
    const bool is_on_plane = (query.part & ridge_bit) == 0 && !has_caller &&
                             search.reference.facets[query.part].shape == Shape::plane;
    return is_on_plane || query.part == no_index ? query.part : search.nearest(query);
  });
}

Buffer<Touch> Surface::project(Span<const Query> queries) const {
  const ReferenceView reference = reference_.view();
  const Prober probe{device_, reference, request_.options.project, tags_};
  const bool has_caller = static_cast<bool>(probe.project);
  const Buffer<Index> found = find_nearest(queries);
  const Span<const Index> nearest = found.view();
  const auto probe_for = [=] DEVICE(Index i) -> FacetProbe {
    return {queries[i].point, (queries[i].part & ridge_bit) == 0 ? nearest[i] : no_index};
  };
  Buffer<Touch> result =
      probe(tabulate<FacetProbe>(device_, "project", queries.size(), probe_for).view());
  const Span<Touch> touches = result.span();
  touch_ridges(probe, queries, nearest, touches);

  const Span<const Peg> pegs = pegs_.view();
  const BoxTreeView peg_tree = peg_tree_.view;
  for_each(device_, "project", queries.size(), [=] DEVICE(Index i) {
    const Query query = queries[i];
    Point& offset = touches[i].offset;
    if (nearest[i] == no_index) return;
    const bool is_on_ridge = (query.part & ridge_bit) != 0;
    // What is made of a plane's points is in it, however they were rounded.
    if (!is_on_ridge && !has_caller && reference.facets[nearest[i]].shape == Shape::plane)
      offset = {};
    if (!pegs.empty()) offset = offset + lift_at(pegs, peg_tree, query.part, query.point + offset);
    const Simplex near =
        is_on_ridge ? reference.arcs[nearest[i]].ends : reference.facets[nearest[i]].corners;
    const double size = is_on_ridge ? distance(reference.points[near[0]], reference.points[near[1]])
                                    : longest_side(reference.triangle(nearest[i]));
    if (length(offset) <= reference.flatness.tolerance(offset, size)) offset = {};
    if (!(length(offset) < infinity)) offset = {infinity, 0, 0};
  });
  return result;
}

void Surface::add_pegs(Span<Peg> added) {
  const Span<const Peg> kept = pegs_.view();
  const BoxTreeView tree = peg_tree_.view;
  for_each(device_, "pegs", added.size(), [=] DEVICE(Index i) {
    Peg& peg = added[i];
    peg.lift = peg.lift + lift_at(kept, tree, peg.part, peg.position - peg.lift);
  });
  Buffer<Peg> joined = concatenated<Peg>(device_, kept, added);
  const Span<const Peg> all = joined.view();
  peg_tree_ = build_box_tree(device_, sequence(device_, all.size()), [=] DEVICE(Index i) -> Box {
    const Point reach{all[i].radius, all[i].radius, all[i].radius};
    return {all[i].position - all[i].lift - reach, all[i].position - all[i].lift + reach};
  });
  pegs_ = std::move(joined);
}

}  // namespace tetrefine::BACKEND
