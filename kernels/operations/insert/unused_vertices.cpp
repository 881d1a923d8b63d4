#include "kernels/operations/insert/unused_vertices.hpp"

#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {
namespace {

/// For each given point, the nearest of the `unused` vertices within its snap distance.
Buffer<Index> nearest_unused(DeviceMesh& mesh, Buffer<Index> unused, Span<const Point> given,
                             PlacedPoints& placed) {
  const Span<const Point> vertices = mesh.points.view();
  const BoxTree tree = build_point_tree(mesh.device, vertices, std::move(unused));
  const BoxTreeView near = tree.view;
  const PlacedPointsView points = placed.view();
  Buffer<Index> result(mesh.device, given.size());
  const Span<Index> nearest = result.span();
  for_each(mesh.device, "unused vertices", given.size(), [=] DEVICE(Index i) {
    const Point point = given[points.ids[i]];
    const double limit = points.snap_distance(i);
    const auto away = [&](Index vertex) { return squared_distance(vertices[vertex], point); };
    nearest[points.ids[i]] = near.nearest(point, limit * limit, away).item;
  });
  return result;
}

template <class T>
Buffer<T> keep_rows(Device& device, Span<const T> values, size_t width, Span<const Index> rows) {
  return tabulate<T>(device, "unused vertices", width * rows.size(),
                     [=] DEVICE(Index i) { return values[width * rows[i / width] + i % width]; });
}

}  // namespace

Buffer<Index> match_unused(DeviceMesh& mesh, Buffer<Index> unused, Span<const Point> given,
                           PlacedPoints& placed) {
  Device& device = mesh.device;
  Buffer<Index> result = nearest_unused(mesh, std::move(unused), given, placed);
  const Span<Index> matches = result.span();
  const Buffer<Index> found = select(device, "unused vertices", matches.size(),
                                     [=] DEVICE(Index k) { return matches[k] != no_index; });
  if (found.empty()) return {};
  if (placed.tolerances.is_given()) return result;

  const Span<const Index> listed = found.view();
  const Span<const Point> vertices = mesh.points.view();
  Buffer<Word> bids = all_ones<Word>(device, vertices.size());
  const Span<Word> best = bids.span();
  for_each(device, "unused vertices", listed.size(), [=] DEVICE(Index item) {
    const Index k = listed[item];
    // The bits of lengths order as the lengths do.
    const auto away = bits_as<Word>(distance(given[k], vertices[matches[k]]));
    atomic_min(best[matches[k]], pack(high_half(away), k));
  });
  const double limit = placed.tolerances.merge_distance();
  for_each(device, "unused vertices", listed.size(), [=] DEVICE(Index item) {
    const Index k = listed[item];
    if (distance(given[k], given[low_half(best[matches[k]])]) > limit) matches[k] = no_index;
  });
  return result;
}

void adopt_unused(DeviceMesh& mesh, PlacedPoints& placed, Span<const Index> chosen,
                  Span<const Index> winners, NewVertices& added) {
  Device& device = mesh.device;
  const Span<const Index> ids = placed.ids.view();
  const Span<const Index> matches = placed.unused.matches.view();
  const Span<Index> takers = placed.unused.takers.span();
  const Index first = placed.unused.winners_so_far;
  placed.unused.winners_so_far += static_cast<Index>(winners.size());
  const auto match_of = [=] DEVICE(Index row) -> Index {
    return chosen[winners[row]] == no_index ? no_index : matches[ids[chosen[winners[row]]]];
  };
  // Points on one vertex merge, but no vertex may be put into two places if they fail to.
  for_each(device, "unused vertices", winners.size(), [=] DEVICE(Index row) {
    const Index vertex = match_of(row);
    if (vertex != no_index) atomic_min(takers[vertex], first + row);
  });
  const auto adopted_by = [=] DEVICE(Index row) -> Index {
    const Index vertex = match_of(row);
    return vertex != no_index && takers[vertex] == first + row ? vertex : no_index;
  };
  const Buffer<Index> others =
      select(device, "unused vertices", winners.size(),
             [=] DEVICE(Index row) { return adopted_by(row) == no_index; });
  if (others.size() == winners.size()) return;

  const Span<const Index> appended = others.view();
  VertexRows& rows = added.rows;
  rows.sources = keep_rows(device, rows.sources.view(), rows.width, appended);
  rows.weights = keep_rows(device, rows.weights.view(), rows.width, appended);
  added.copied_positions = copy_of<Point>(device, added.positions);
  added.positions = added.copied_positions.span();

  const Span<const Point> positions = added.positions;
  const Span<Index> numbers = added.numbers.span();
  const Span<PointState> states = placed.states.span();
  const auto old_count = static_cast<Index>(mesh.points.size());
  const Span<Point> vertices{mesh.points.data(), old_count + appended.size()};
  for_each(device, "unused vertices", winners.size(), [=] DEVICE(Index row) {
    Index vertex = adopted_by(row);
    if (vertex == no_index) {
      const auto is_earlier = [&](size_t k) { return appended[k] < row; };
      vertex = old_count + static_cast<Index>(partition_point(appended.size(), is_earlier));
    }
    numbers[row] = vertex;
    if (chosen[winners[row]] != no_index) states[chosen[winners[row]]].place = vertex;
    vertices[vertex] = positions[row];
  });
}

}  // namespace tetrefine::BACKEND
