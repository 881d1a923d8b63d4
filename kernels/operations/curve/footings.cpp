#include "kernels/operations/curve/footings.hpp"

#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/operations/curve/landing.hpp"

namespace tetrefine::BACKEND {
namespace {

/// No surface bulges by more than this share of a side.
constexpr double highest_bulge = 0.3;

struct FootingSearch {
  MeshView mesh;
  LiningView lining;
  SimplexTableView ridges;
  Tolerances tolerances;
  /// Whether points were meant to be on a surface that is only an estimate.
  bool trusts_points;
  bool is_snap_given;

  [[nodiscard]] DEVICE Triangle corners_of(Index element) const {
    return piece_of(mesh, lining, element).corners;
  }

  [[nodiscard]] DEVICE Footing operator()(Index element, const Point& point, const Touch& touch,
                                          bool was_on_facets) const {
    const Triangle t = corners_of(element);
    const Point on_surface = point + touch.offset;
    const Point to_facet = offset_to_triangle(t, point);
    const double snap = tolerances.snap(longest_side(t));
    const double bulge = length(offset_to_triangle(t, on_surface));
    const bool is_flat_here =
        bulge <= tolerances.floor() && (!was_on_facets || length(to_facet) <= snap);
    if (is_flat_here || !(bulge < longest_side(t))) return {};
    // An estimate is taken to be wrong by up to an eighth of what it adds to the facets.
    const bool is_sample = trusts_points && !touch.is_exact && !is_snap_given;
    const bool is_point =
        length(touch.offset) <= std::max(snap, is_sample ? bulge / 8 : 0) || was_on_facets;
    if (!is_point && dot(to_facet, touch.offset) > 0) return {};
    const Point target = is_point && is_sample ? point : on_surface;
    const double radius =
        std::min(distance(t.a, target), std::min(distance(t.b, target), distance(t.c, target)));
    const Point off_centre = target - (1.0 / 3) * (t.a + t.b + t.c);
    return {0,
            element,
            static_cast<Index>(0x1p16 * length(off_centre) / longest_side(t)),
            is_point,
            foot_of(element, target),
            {target, target - on_surface, radius, lining.part_of(element)}};
  }

 private:
  /// Near a side it is on that, or the side would stay behind as a groove; but never on a ridge.
  [[nodiscard]] DEVICE Point foot_of(Index element, const Point& target) const {
    const Triangle t = corners_of(element);
    const Simplex v = lining[element];
    if (v[2] == no_index) return project_onto_segment(t.a, t.b, target);
    const Point w = weights_of_nearest(t, target);
    const int far = w.x <= w.y && w.x <= w.z ? 0 : w.y <= w.z ? 1 : 2;
    const Index a = v[(far + 1) % 3];
    const Index b = v[(far + 2) % 3];
    const Point foot = project_onto_triangle(t, target);
    const Point on_side = project_onto_segment(mesh.points[a], mesh.points[b], target);
    if (coordinate(w, far) < 0.15 && distance(foot, on_side) < 2 * distance(foot, target) &&
        !ridges.contains(edge_between(a, b)))
      return on_side;
    return foot + 0x1p-12 * ((1.0 / 3) * ((t.a - foot) + (t.b - foot) + (t.c - foot)));
  }
};

/// For each of the listed points, the nearest element of a dimension, if it may bulge as far.
Buffer<Index> nearest_elements(Device& device, const FootingSearch& search, int dimension,
                               Span<const Point> points, Span<const Index> listed) {
  const size_t ridge_count = search.lining.ridges.size();
  Buffer<Index> elements = dimension == 1
                               ? sequence(device, ridge_count)
                               : sequence(device, search.lining.facets.size(), ridge_count);
  const BoxTree built =
      build_box_tree(device, std::move(elements), [=] DEVICE(Index element) -> Box {
        const Triangle t = search.corners_of(element);
        const double reach = highest_bulge * longest_side(t) + search.tolerances.snap(0);
        return widened(box_of(t.a, t.b, t.c), {reach, reach, reach});
      });
  const BoxTreeView tree = built.view;
  return tabulate<Index>(device, "footings", listed.size(), [=] DEVICE(Index i) {
    const Point point = points[listed[i]];
    Nearest best;
    tree.search(box_of(point), [&](Index element) {
      const Point offset = offset_to_triangle(search.corners_of(element), point);
      if (dot(offset, offset) < best.squared_distance) best = {element, dot(offset, offset)};
      return true;
    });
    return best.item;
  });
}

FootingSearch search_in(DeviceMesh& mesh, const Tolerances& tolerances) {
  const Lining& lining = mesh.lining.value();
  return {mesh.view(),
          lining.view(),
          lining.ridges.table.view(),
          tolerances,
          lining.surface->request().asks_for_any(),
          tolerances.is_given()};
}

}  // namespace

Buffer<Byte> find_points_on_lining(DeviceMesh& mesh, const Tolerances& tolerances,
                                   Span<const Point> points) {
  Device& device = mesh.device;
  const FootingSearch search = search_in(mesh, tolerances);
  Buffer<Byte> result = zeros<Byte>(device, points.size());
  const Span<Byte> flags = result.span();
  for (int dimension = 1; dimension <= 2 && search.trusts_points; ++dimension) {
    const Buffer<Index> found =
        nearest_elements(device, search, dimension, points, sequence(device, points.size()).view());
    const Span<const Index> nearest = found.view();
    for_each(device, "footings", points.size(), [=] DEVICE(Index i) {
      if (nearest[i] == no_index) return;
      const Triangle t = search.corners_of(nearest[i]);
      if (length(offset_to_triangle(t, points[i])) <= search.tolerances.snap(longest_side(t)))
        flags[i] |= dimension;
    });
  }
  return result;
}

Footings find_footings(DeviceMesh& mesh, int dimension, const Tolerances& tolerances,
                       Span<const Point> points, Span<const Byte> was_on_lining,
                       Span<const Index> listed) {
  Device& device = mesh.device;
  const Lining& lining = mesh.lining.value();
  const FootingSearch search = search_in(mesh, tolerances);
  const Buffer<Index> found = nearest_elements(device, search, dimension, points, listed);
  const Span<const Index> nearest = found.view();
  const Buffer<Index> close = select(device, "footings", listed.size(),
                                     [=] DEVICE(Index i) { return nearest[i] != no_index; });
  const Span<const Index> near = close.view();
  const auto query_for = [=] DEVICE(Index k) -> Query {
    return piece_of(search.mesh, search.lining, nearest[near[k]]).query(points[listed[near[k]]]);
  };
  const Buffer<Touch> projected =
      lining.surface->project(tabulate<Query>(device, "footings", near.size(), query_for).view());
  const Span<const Touch> touches = projected.view();

  Buffer<Word> claims = all_ones<Word>(device, search.lining.size());
  const Span<Word> best = claims.span();
  Buffer<Index> tallies = zeros<Index>(device, best.size());
  const Span<Index> counts = tallies.span();
  const Span<const Facet> facets = lining.surface->reference().facets.view();
  const bool has_caller = static_cast<bool>(lining.surface->request().options.project);
  const Buffer<Footing> candidates =
      tabulate<Footing>(device, "footings", near.size(), [=] DEVICE(Index k) {
        const Index element = nearest[near[k]];
        if (dimension == 2 && !has_caller &&
            facets[search.lining.part_of(element)].shape == Shape::plane)
          return Footing{};
        const Index point = listed[near[k]];
        Footing footing =
            search(element, points[point], touches[k], (was_on_lining[point] & dimension) != 0);
        if (footing.point == no_index) return footing;
        footing.point = point;
        atomic_min(best[element], pack(footing.rank, k));
        atomic_add(counts[element], 1);
        return footing;
      });
  const Span<const Footing> all = candidates.view();
  const auto wins = [=] DEVICE(Index k) -> bool {
    return all[k].point != no_index && low_half(best[all[k].element]) == k;
  };
  const Buffer<Index> lost = select(device, "footings", all.size(), [=] DEVICE(Index k) {
    return all[k].point != no_index && !wins(k);
  });
  const Span<const Index> losers = lost.view();
  Footings result{gather(device, all, select(device, "footings", all.size(), wins).view())};
  result.waiting = tabulate<Index>(device, "footings", losers.size(),
                                   [=] DEVICE(Index i) { return all[losers[i]].point; });
  result.crowded =
      select(device, "footings", counts.size(), [=] DEVICE(Index i) { return counts[i] > 2; });
  return result;
}

void take_footings(DeviceMesh& mesh, Span<const Footing> footings,
                   Span<const PointReceipt> inserted, Index first_new, Span<PointReceipt> receipts,
                   Buffer<Point>& all_aims) {
  Device& device = mesh.device;
  all_aims = concatenated<Point>(device, all_aims.view(),
                                 no_aims(device, mesh.points.size() - all_aims.size()).view());
  const Span<Point> aims = all_aims.span();
  const Span<Index> fates = fates_of(mesh);
  const Buffer<Index> listed = select(device, "footings", footings.size(), [=] DEVICE(Index i) {
    const PointReceipt receipt = inserted[i];
    if (receipt.status > PointStatus::edge || receipt.vertex < first_new) return false;
    aims[receipt.vertex] = footings[i].peg.position;
    if (!footings[i].is_point) return false;
    fates[receipt.vertex] = fate::inserted;
    receipts[footings[i].point] = receipt;
    return !(footings[i].peg.lift == Point{});
  });
  const Span<const Index> lifted = listed.view();
  if (!lifted.empty()) {
    mesh.lining.value().surface->add_pegs(
        tabulate<Peg>(device, "footings", lifted.size(), [=] DEVICE(Index k) {
          return footings[lifted[k]].peg;
        }).span());
  }
}

void fail_stranded_points(DeviceMesh& mesh, Span<const Point> points, Span<PointReceipt> receipts) {
  const Span<const Index> landings = mesh.vertex_attributes[Label::landing].view();
  const Span<const Point> vertices = mesh.points.view();
  const Span<Index> fates = fates_of(mesh);
  for_each(mesh.device, "footings", receipts.size(), [=] DEVICE(Index i) {
    const Index vertex = receipts[i].vertex;
    if (vertex == no_index || landings[vertex] != landing::stranded) return;
    receipts[i] = {no_index, PointStatus::failed, distance(points[i], vertices[vertex])};
    fates[vertex] = 0;
  });
}

}  // namespace tetrefine::BACKEND
