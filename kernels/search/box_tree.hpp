#pragma once

#include <array>

#include "kernels/geometry/box.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/reduce.hpp"
#include "kernels/parallel/team.hpp"
#include "kernels/search/curve_order.hpp"

namespace tetrefine::BACKEND {

/// An item of a search, and its squared distance from the query point.
struct Nearest {
  Index item = no_index;
  double squared_distance = infinity;
};

/// A bound along three axes of its own. The boxes of long, thin items overlap by the thousand.
struct Slabs {
  /// At right angles, and of length 1 or 0.
  Point axes[3];
  /// Measured from the low corner of the node's box.
  Box ranges;

  [[nodiscard]] DEVICE Point along_axes(const Point& offset) const {
    return {dot(axes[0], offset), dot(axes[1], offset), dot(axes[2], offset)};
  }
};

/// Queries on a `BoxTree`. Node `i` of a level bounds nodes `4i` to `4i + 3` of the level below,
/// or on level 0 those items, so a search needs no pointers and no stack.
struct BoxTreeView {
  Span<const Index> items;
  Span<const Box> boxes;
  /// One for each box, or none.
  Span<const Slabs> slabs;
  /// Level `l` is the boxes from `level_starts[l]` up to the next start.
  std::array<Index, 18> level_starts{};
  int top_level = 0;

  /// Calls `visit(item)`, until it returns false, for the items that may be within a squared
  /// distance of the point. `visit` may lower that limit.
  template <class Visit>
  DEVICE void search(const Point& point, const double& limit, Visit visit) const {
    descend([&](int level, Index node) { return bound(level, node, point) <= limit; }, visit);
  }

  /// The same for the items that may meet a box.
  template <class Visit>
  DEVICE void search(const Box& box, Visit visit) const {
    descend([&](int level, Index node) { return boxes[level_starts[level] + node].meets(box); },
            visit);
  }

  /// Calls `visit(first, count)` on every lane, in order, for the runs of `items` that may meet a
  /// box. A team that has the lanes for it goes down two levels at a time.
  template <class Visit>
  DEVICE void search(const Team& team, const Box& box, Visit visit) const {
    constexpr int stride = Team::size >= 16 ? 2 : 1;
    constexpr Index fan = 1U << (2 * stride);
    const auto meeting = [&](int level, Index first) {
      unsigned mask = 0;
      for (Index k = team.lane; k - team.lane < fan; k += Team::size) {
        const bool meets = k < fan && exists(level, first + k) &&
                           boxes[level_starts[level] + first + k].meets(box);
        mask |= team.ballot(meets) << (k - team.lane);
      }
      return mask;
    };
    const int top = top_level - top_level % stride;
    std::array<unsigned, 18> pending;
    pending[top] = meeting(top, 0);
    Index first = 0;
    for (int level = top; level <= top;) {
      if (pending[level] == 0) {
        level += stride;
        first = first / (fan * fan) * fan;
        continue;
      }
      const Index node = first + lowest_bit(pending[level]);
      pending[level] &= pending[level] - 1;
      if (level == 0) {
        visit(4 * node, std::min<Index>(4, items.size() - 4 * node));
      } else {
        level -= stride;
        first = node * fan;
        pending[level] = meeting(level, first);
      }
    }
  }

  /// The item with the least `squared_distance_of(item)`, if that is at most `limit`. After trying
  /// `patience` items, it looks only for those that are 1% nearer.
  template <class Distance>
  DEVICE Nearest nearest(const Point& point, double limit, Distance squared_distance_of,
                         Index patience = no_index) const {
    Nearest best{no_index, limit};
    double wanted = limit;
    Index tried = 0;
    const auto consider = [&](Index item) {
      const double found = squared_distance_of(item);
      if (found < best.squared_distance || (found == best.squared_distance && item < best.item)) {
        best = {item, found};
      }
      wanted = (++tried > patience ? 1 / (1.01 * 1.01) : 1) * best.squared_distance;
      return true;
    };
    // A good first guess prunes the search, which runs in tree order.
    if (limit == infinity && !items.empty()) visit_leaf(likeliest_leaf(point), consider);
    search(point, wanted, consider);
    return best;
  }

 private:
  template <class Enters, class Visit>
  DEVICE void descend(Enters enters, Visit& visit) const {
    if (items.empty()) return;
    int level = top_level;
    Index node = 0;
    while (true) {
      if (exists(level, node) && enters(level, node)) {
        if (level > 0) {
          --level;
          node *= 4;
          continue;
        }
        if (!visit_leaf(node, visit)) return;
      }
      for (; node % 4 == 3; node /= 4) ++level;
      if (level == top_level) return;
      ++node;
    }
  }

  [[nodiscard]] DEVICE bool exists(int level, Index node) const {
    return level_starts[level] + node < level_starts[level + 1];
  }

  /// No item of the node has a lower squared distance from the point.
  [[nodiscard]] DEVICE double bound(int level, Index node, const Point& point) const {
    const Box& box = boxes[level_starts[level] + node];
    if (slabs.empty()) return box.squared_distance_to(point);
    const Slabs& own = slabs[level_starts[level] + node];
    return std::max(
        box.squared_distance_to(point),
        (1 - 0x1p-40) * own.ranges.squared_distance_to(own.along_axes(point - box.low)));
  }

  template <class Visit>
  DEVICE bool visit_leaf(Index leaf, Visit& visit) const {
    const size_t end = std::min(items.size(), size_t{leaf} * 4 + 4);
    for (size_t i = size_t{leaf} * 4; i < end; ++i) {
      if (!visit(items[i])) return false;
    }
    return true;
  }

  [[nodiscard]] DEVICE Index likeliest_leaf(const Point& point) const {
    Index node = 0;
    for (int level = top_level - 1; level >= 0; --level) {
      const Index first = node * 4;
      double least = infinity;
      for (Index child = first; child < first + 4 && exists(level, child); ++child) {
        const double found = bound(level, child, point);
        if (child == first || found < least) {
          least = found;
          node = child;
        }
      }
    }
    return node;
  }
};

/// A tree of bounding boxes over items in Hilbert order. It suits any domain and any grading.
struct BoxTree {
  Buffer<Index> items;
  Buffer<Box> boxes;
  BoxTreeView view;
  Buffer<Slabs> slabs;
};

/// Builds the tree over `items`, where `box_of_item(item)` bounds each.
template <class BoxOf>
[[nodiscard]] BoxTree build_box_tree(Device& device, Buffer<Index> items, BoxOf box_of_item) {
  if (items.empty()) return {};
  const Span<const Index> given = items.view();
  const auto centre_at = [=] DEVICE(Index i) -> Point { return box_of_item(given[i]).centre(); };
  Buffer<Index> order = order_along_curve(
      device, tabulate<Point>(device, "tree centres", given.size(), centre_at).view());
  items = gather(device, given, order.view());
  order = {};

  BoxTreeView tree{.items = items.view()};
  for (size_t nodes = (items.size() + 3) / 4;; nodes = (nodes + 3) / 4, ++tree.top_level) {
    tree.level_starts[tree.top_level + 1] = tree.level_starts[tree.top_level] + nodes;
    if (nodes == 1) break;
  }
  Buffer<Box> boxes(device, tree.level_starts[tree.top_level + 1]);
  tree.boxes = boxes.view();

  const Span<const Index> sorted = tree.items;
  Span<const Box> below;
  for (int level = 0; level <= tree.top_level; ++level) {
    const Index start = tree.level_starts[level];
    const Span<Box> nodes = boxes.span().subspan(start, tree.level_starts[level + 1] - start);
    for_each(device, "tree boxes", nodes.size(), [=] DEVICE(Index node) {
      const size_t end = std::min(level == 0 ? sorted.size() : below.size(), size_t{node} * 4 + 4);
      nodes[node] = reduce_serially<Box>(size_t{node} * 4, end, [&](Index i) {
        return level == 0 ? box_of_item(sorted[i]) : below[i];
      });
    });
    below = nodes;
  }
  return {std::move(items), std::move(boxes), tree};
}

/// The tree over the `listed` points.
[[nodiscard]] inline BoxTree build_point_tree(Device& device, Span<const Point> points,
                                              Buffer<Index> listed) {
  return build_box_tree(device, std::move(listed),
                        [=] DEVICE(Index i) -> Box { return box_of(points[i]); });
}

}  // namespace tetrefine::BACKEND
