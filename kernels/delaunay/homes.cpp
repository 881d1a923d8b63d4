#include "kernels/delaunay/homes.hpp"

#include "kernels/delaunay/hints.hpp"
#include "kernels/insert/candidates.hpp"
#include "kernels/search/locate.hpp"

namespace tetrefine::BACKEND {
namespace {

/// In tries for each finished candidate.
constexpr size_t held_up_round = 8;
/// A lost candidate's walks cost about as much as a renewal does for so many cells.
constexpr size_t cells_a_lost_walk = 512;

/// Tries from two slots, the nearer first: a neighbour's may be across a gap in the domain, and
/// the point's own may have been subdivided many times.
template <class Attempt>
DEVICE Index walk_from_either(Attempt& attempt, const MeshView& mesh, Index own, Index hint,
                              const Point& point) {
  Index first = cell_near(mesh, own);
  Index second = hint == no_index ? first : cell_near(mesh, hint);
  const auto away = [&](Index cell) {
    return squared_distance(mesh.points[mesh.cells[cell].vertices[0]], point);
  };
  if (away(second) < away(first)) {
    const Index farther = first;
    first = second;
    second = farther;
  }
  NO_UNROLL
  for (Index start = first;; start = second) {
    const Index home = walk_to(attempt, mesh, start, point);
    if (home != no_index || start == second) return home;
  }
}

Homes walk_to_homes(Device& device, const MeshView& mesh, const FreePoints& points,
                    Span<const Index> candidates) {
  Homes homes{{device, candidates.size()}, {device, candidates.size()}};
  const Span<Index> chosen = homes.points.span();
  const Span<Index> cells = homes.cells.span();
  const PlacedPointsView placed = points.placed;
  attempt_each<80>(device, "walk", candidates.size(), [=] DEVICE(auto& attempt, Index k) {
    const Index i = chosen[k] = points.curve[candidates[k]];
    cells[k] = walk_from_either(attempt, mesh, placed.states[i].place, points.hints[candidates[k]],
                                Point(placed.positions[i]));
  });
  return homes;
}

Buffer<Index> list_lost(Device& device, const Homes& homes) {
  const Span<const Index> cells = homes.cells.view();
  return select(device, "lost points", cells.size(),
                [=] DEVICE(Index k) { return cells[k] == no_index; });
}

}  // namespace

Homes HomeFinder::find(Device& device, const MeshView& mesh, const FreePoints& points,
                       const Feed& feed, Span<const Index> candidates) {
  Homes homes = walk_to_homes(device, mesh, points, candidates);
  // Beside a crowd, the cavity of a point that waits grows with the mesh.
  const bool is_due = 4 * mesh.cells.size() >= 5 * cells_when_all_found_;
  const bool is_held_up = feed.finished_under_one_in(held_up_round);
  // Counting the lost costs a wait for the device, and most meshes never lose any.
  if (!is_due && !is_held_up && !has_lost_any_) return homes;

  Buffer<Index> lost = list_lost(device, homes);
  has_lost_any_ = has_lost_any_ || !lost.empty();
  lost_since_renewal_ += lost.size();
  const auto cannot_wait = [&] {
    return (is_due && !lost.empty()) || (is_held_up && 2 * lost.size() > candidates.size());
  };
  if (cannot_wait() || cells_a_lost_walk * lost_since_renewal_ >= mesh.cells.size()) {
    renew_hints(device, mesh, points, feed.entered(), candidates);
    lost_since_renewal_ = 0;
    homes = walk_to_homes(device, mesh, points, candidates);
    lost = list_lost(device, homes);
  }
  if (cannot_wait()) {
    const Buffer<Point> positions = positions_of(device, points.placed, homes.points.view());
    locate_in_tree(device, mesh, positions.view(), std::move(lost), homes.cells.span());
    homes.are_searched = true;
  }
  if (is_due || homes.are_searched) cells_when_all_found_ = mesh.cells.size();
  return homes;
}

}  // namespace tetrefine::BACKEND
