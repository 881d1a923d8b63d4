#include "common/mesh/element_lookup.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "common/mesh/incidence.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {
namespace {

/// Ascending, and padded with `no_index`.
using Corners = std::array<Index, 4>;

inline Corners sorted_corners(const Index* nodes, int dimension) {
  Corners corners{no_index, no_index, no_index, no_index};
  for (int i = 0; i < 4; ++i) {
    if (i <= dimension) corners[i] = nodes[i];
  }
  // A sorting network has no branches to mispredict.
  const auto order = [](Index& a, Index& b) {
    const Index low = a < b ? a : b;
    b ^= a ^ low;
    a = low;
  };
  auto& [a, b, c, d] = corners;
  order(a, b);
  order(c, d);
  order(a, c);
  order(b, d);
  order(b, c);
  return corners;
}

inline Corners sorted_corners(const MeshData& mesh, int dimension, std::size_t element) {
  const std::size_t width = mesh.nodes_per_element(dimension);
  return sorted_corners(&mesh.elements(dimension).nodes[element * width], dimension);
}

/// The corners whose bits are set in the mask.
Corners select(const Corners& corners, unsigned mask) {
  Corners selected{no_index, no_index, no_index, no_index};
  for (std::size_t i = 0, count = 0; i < corners.size(); ++i) {
    if ((mask >> i) & 1) selected[count++] = corners[i];
  }
  return selected;
}

struct Entry {
  Corners corners;
  Index element;

  friend auto operator<=>(const Entry&, const Entry&) = default;
};

Incidence by_lowest_corner(const MeshData& mesh, int dimension, std::size_t vertex_count) {
  return {vertex_count, mesh.element_count(dimension),
          [&](Index i) { return std::array{sorted_corners(mesh, dimension, i)[0]}; }};
}

/// A hash table for the elements of one bucket, small enough to stay in the cache.
class SeenElements {
 public:
  void reset(std::size_t count) {
    entries_.clear();
    slots_.assign(std::bit_ceil(8 * count), no_index);
  }

  /// The first element that came with these corners.
  Index first_like(const Entry& entry) {
    const Corners& c = entry.corners;
    constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;
    for (std::uint64_t at = (((c[1] * mixer + c[2]) * mixer + c[3]) * mixer) >> 32;; ++at) {
      Index& slot = slots_[at & (slots_.size() - 1)];
      if (slot == no_index) {
        slot = static_cast<Index>(entries_.size());
        entries_.push_back(entry);
        return entry.element;
      }
      if (entries_[slot].corners == c) return entries_[slot].element;
    }
  }

 private:
  std::vector<Entry> entries_;
  std::vector<Index> slots_;
};

/// The elements of one dimension, ordered by their corners.
class SortedElements {
 public:
  SortedElements(const MeshData& mesh, int dimension, std::size_t vertex_count) : starts_(1) {
    const Incidence buckets = by_lowest_corner(mesh, dimension, vertex_count);
    entries_.reserve(mesh.element_count(dimension));
    for (std::size_t vertex = 0; vertex < vertex_count; ++vertex) {
      for (const Index i : buckets.of(vertex))
        entries_.push_back({sorted_corners(mesh, dimension, i), i});
      std::sort(entries_.begin() + starts_.back(), entries_.end());
      starts_.push_back(static_cast<Index>(entries_.size()));
    }
  }

  [[nodiscard]] std::span<const Entry> with(const Corners& corners) const {
    const auto [first, last] =
        std::equal_range(entries_.begin() + starts_[corners[0]],
                         entries_.begin() + starts_[corners[0] + 1], Entry{corners, no_index},
                         [](const Entry& a, const Entry& b) { return a.corners < b.corners; });
    return {first, last};
  }

 private:
  std::vector<Entry> entries_;
  std::vector<Index> starts_;
};

std::vector<Index> first_listings_of_others(const MeshData& mesh, int block) {
  std::vector<std::pair<std::array<Index, 8>, Index>> sorted(count_of(mesh, block));
  for (Index i = 0; i < sorted.size(); ++i) {
    std::ranges::copy(element_corners(mesh, block, i), sorted[i].first.begin());
    std::ranges::sort(sorted[i].first);
    sorted[i].second = i;
  }
  std::ranges::sort(sorted);
  std::vector<Index> firsts(sorted.size());
  for (std::size_t i = 0, first = 0; i < sorted.size(); ++i) {
    if (sorted[i].first != sorted[first].first) first = i;
    firsts[sorted[i].second] = sorted[first].second;
  }
  return firsts;
}

}  // namespace

std::vector<Index> find_first_listings(const MeshData& mesh, int block) {
  if (block >= first_other_block) return first_listings_of_others(mesh, block);
  const int dimension = block;
  std::vector<Index> firsts;
  detail::resize_in_huge_pages(firsts, mesh.element_count(dimension));
  if (firsts.empty()) return firsts;
  const Incidence buckets = by_lowest_corner(mesh, dimension, mesh.vertices.size());
  SeenElements seen;
  for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    seen.reset(buckets.of(vertex).size());
    for (const Index i : buckets.of(vertex))
      firsts[i] = seen.first_like({sorted_corners(mesh, dimension, i), i});
  }
  return firsts;
}

std::vector<Index> find_bounded_cells(const MeshData& mesh, int dimension) {
  return find_bounded_cells(mesh, dimension, mesh.vertices.size(),
                            [&](const CellSink& sink) { sink(mesh.cells.nodes); });
}

std::vector<Index> find_bounded_cells(const MeshData& mesh, int dimension, std::size_t vertex_count,
                                      const std::function<void(const CellSink&)>& send_cells) {
  std::vector<Index> cells(mesh.element_count(dimension), no_index);
  if (cells.empty()) return cells;
  const SortedElements sorted(mesh, dimension, vertex_count);
  std::vector<bool> is_used(vertex_count);
  for (const Index node : mesh.elements(dimension).nodes) is_used[node] = true;

  const auto match = [&](Index cell, const Index* nodes) {
    const auto used = std::count_if(nodes, nodes + 4, [&](Index node) { return is_used[node]; });
    if (used <= dimension) return;
    const Corners corners = sorted_corners(nodes, 3);
    for (unsigned mask = 1; mask < 16; ++mask) {
      if (std::popcount(mask) != dimension + 1) continue;
      for (const Entry& entry : sorted.with(select(corners, mask))) {
        cells[entry.element] = std::min(cells[entry.element], cell);
      }
    }
  };
  const std::size_t width = mesh.nodes_per_element(3);
  Index cell = 0;
  send_cells([&](std::span<const Index> nodes) {
    for (std::size_t at = 0; at < nodes.size(); at += width) match(cell++, &nodes[at]);
  });
  return cells;
}

}  // namespace tetrefine::io
