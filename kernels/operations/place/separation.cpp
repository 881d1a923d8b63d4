#include "kernels/operations/place/separation.hpp"

#include "kernels/geometry/ordering.hpp"
#include "kernels/operations/insert/candidates.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Of two points that meet, the later in this order gives way.
enum class Mobility { unmoved, needs_surface, free_to_leave };

/// Where a point was given, and where it has snapped to.
struct Projection {
  Point given;
  Point place;
  double move;
  Mobility mobility;

  [[nodiscard]] DEVICE bool comes_after(const Projection& other) const {
    if (mobility != other.mobility) return mobility > other.mobility;
    return move != other.move ? move > other.move : precedes(other.given, given);
  }
};

/// Its functions take a position among the doubtful points.
struct Projections {
  PlacedPointsView points;
  DoubtfulPoints doubtful;
  /// How often each has given way. Empty until one has.
  Span<const Index> retreats;

  [[nodiscard]] DEVICE bool is_outside(Index k) const {
    return points.states[doubtful.listed[k]].place == no_index;
  }

  [[nodiscard]] DEVICE Projection at(Index k) const {
    const Point place = points.positions[doubtful.listed[k]];
    const double move = distance(doubtful.given[k], place);
    const bool has_retreated = !retreats.empty() && retreats[k] > 0;
    // The least snap distance moves a point by under 1 + sqrt(2) times itself.
    const Mobility mobility = move <= 3 * points.tolerances.floor() ? Mobility::unmoved
                              : has_retreated && doubtful.homes[k] == no_index
                                  ? Mobility::needs_surface
                                  : Mobility::free_to_leave;
    return {doubtful.given[k], place, move, mobility};
  }

  [[nodiscard]] DEVICE bool can_give_way(Index k) const {
    return !is_outside(k) && at(k).mobility != Mobility::unmoved;
  }

  /// Two points this near could merge with each other, or with one vertex.
  [[nodiscard]] DEVICE double touching() const { return 2 * points.tolerances.floor(); }

  /// A point gives way to none that lands farther from it.
  [[nodiscard]] DEVICE double range_of(const Projection& own) const {
    return own.mobility == Mobility::free_to_leave ? own.move : touching();
  }

  /// Points meet if they touch, or if snapping has more than halved the distance between them.
  [[nodiscard]] DEVICE bool gives_way(const Projection& own, Index k) const {
    const double apart = distance(own.place, points.positions[doubtful.listed[k]]);
    if (apart > range_of(own) || is_outside(k)) return false;
    const double before = distance(own.given, doubtful.given[k]);
    return before > points.tolerances.floor() && apart <= std::max(touching(), before / 2) &&
           own.comes_after(at(k));
  }
};

/// As a rule few points are doubtful and none gives way, which this tells without a tree.
bool may_any_give_way(Device& device, const Projections& projections) {
  constexpr size_t most_to_scan = 2048;
  const size_t count = projections.doubtful.listed.size();
  const auto may_give_way = [=] DEVICE(Index k) -> bool {
    if (!projections.can_give_way(k)) return false;
    const Projection own = projections.at(k);
    bool found = count > most_to_scan;
    for (Index other = 0; other < count && !found; ++other)
      found = projections.gives_way(own, other);
    return found;
  };
  return find_first(device, "keep apart", count, may_give_way) != no_index;
}

/// Drops enough repeats that a search meets few of any one point.
Buffer<Index> without_repeats(Device& device, Span<const Point> points) {
  const Buffer<Index> sorted = order_along_curve(device, points);
  const Span<const Index> order = sorted.view();
  const Buffer<Index> firsts = select(device, "keep apart", order.size(), [=] DEVICE(Index i) {
    return i == 0 || !(points[order[i]] == points[order[i - 1]]);
  });
  return gather(device, order, firsts.view());
}

Buffer<Index> list_giving_way(Device& device, const Projections& projections,
                              Buffer<Index> rivals) {
  const Buffer<Point> places =
      positions_of(device, projections.points, projections.doubtful.listed);
  const BoxTree tree = build_point_tree(device, places.view(), std::move(rivals));
  const BoxTreeView near = tree.view;
  return select(device, "keep apart", places.size(), [=] DEVICE(Index k) {
    if (!projections.can_give_way(k)) return false;
    const Projection own = projections.at(k);
    const double range = projections.range_of(own);
    bool found = false;
    // With room for rounding, or the shape of the tree would decide at the very limit.
    near.search(own.place, (1 + 0x1p-40) * range * range, [&](Index other) {
      found = projections.gives_way(own, other);
      return !found;
    });
    return found;
  });
}

/// A vector with coordinates from -1 to 1 that looks random. It does not depend on the mesh or on
/// the order of the points, so a point that is inserted again steps to the same place.
DEVICE Point scrambled_step(const Point& given, Index seed) {
  const auto next = [&] {
    for (int axis = 0; axis < 3; ++axis) {
      // Adding 0 makes both zeros one.
      const auto bits = bits_as<Word>(coordinate(given, axis) + 0.0);
      seed = scramble(scramble(seed + high_half(bits)) + low_half(bits) + 1);
    }
    return 0x1p-31 * seed - 1;
  };
  const double x = next();
  const double y = next();
  return {x, y, next()};
}

/// Places the point anew, after it has given way `retreats` times.
DEVICE void retreat(const Snapper& snapper, Index i, Point from, Index home, Index retreats) {
  const PlacedPointsView& points = snapper.points;
  const Tolerances& tolerances = points.tolerances;
  const Origin origin = origin_in(snapper.mesh, tolerances, home);
  NearestFace nearest = snapper.nearest_to(from, home == no_index ? tolerances.largest_snap()
                                                 : retreats == 1  ? origin.snap_distance
                                                                  : tolerances.floor());
  if (home == no_index && retreats > 1) {
    // The steps grow, so that any crowd gets room.
    const double stride = nearest.distance * (retreats - 1);
    from = snapper.foot_on(nearest.face, from) + stride * scrambled_step(from, retreats);
    nearest = snapper.nearest_to(from, 2 * stride + tolerances.floor());
  }
  points.positions[i] = from;
  points.states[i] = {home, Stage::free, 0};
  points.origin(i) = {origin.carrier, tolerances.floor()};
  if (nearest.face != no_index) snapper.move_onto(i, nearest.face);
}

}  // namespace

void keep_apart(Device& device, const Snapper& snapper, const DoubtfulPoints& doubtful) {
  if (!may_any_give_way(device, {snapper.points, doubtful, {}})) return;
  Buffer<Index> counts = zeros<Index>(device, doubtful.listed.size());
  const Span<Index> retreats = counts.span();
  const Buffer<Index> rivals = without_repeats(device, doubtful.given);
  while (true) {
    const Buffer<Index> listed =
        list_giving_way(device, {snapper.points, doubtful, counts.view()}, rivals.clone());
    if (listed.empty()) return;
    const Span<const Index> leaving = listed.view();
    for_each(device, "keep apart", leaving.size(), [=] DEVICE(Index item) {
      const Index k = leaving[item];
      retreat(snapper, doubtful.listed[k], doubtful.given[k], doubtful.homes[k], ++retreats[k]);
    });
  }
}

}  // namespace tetrefine::BACKEND
