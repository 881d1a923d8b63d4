#include "common/element_lookup.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

namespace tetrefine::io {
namespace {

/// Ascending, and padded with `no_index`.
using Corners = std::array<Index, 4>;

Corners sorted_corners(const MeshData& mesh, int dimension, std::size_t element) {
  Corners corners{no_index, no_index, no_index, no_index};
  const Index* nodes = &mesh.elements(dimension).nodes[element * mesh.nodes_per_element(dimension)];
  std::copy_n(nodes, dimension + 1, corners.begin());
  std::ranges::sort(corners);
  return corners;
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

/// The elements of one dimension, ordered by their corners and bucketed by the lowest.
class SortedElements {
 public:
  SortedElements(const MeshData& mesh, int dimension)
      : entries_(mesh.element_count(dimension)), starts_(mesh.vertices.size() + 1) {
    const auto count = static_cast<Index>(entries_.size());
    for (Index i = 0; i < count; ++i) ++starts_[sorted_corners(mesh, dimension, i)[0]];
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    for (Index i = 0; i < count; ++i) {
      const Corners corners = sorted_corners(mesh, dimension, i);
      entries_[--starts_[corners[0]]] = {corners, i};
    }
    for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
      std::sort(entries_.begin() + starts_[vertex], entries_.begin() + starts_[vertex + 1]);
    }
  }

  [[nodiscard]] std::span<const Entry> all() const { return entries_; }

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

}  // namespace

std::vector<Index> find_first_listings(const MeshData& mesh, int dimension) {
  std::vector<Index> firsts(mesh.element_count(dimension));
  if (firsts.empty()) return firsts;
  const SortedElements sorted(mesh, dimension);
  const Entry* first = sorted.all().data();
  for (const Entry& entry : sorted.all()) {
    if (entry.corners != first->corners) first = &entry;
    firsts[entry.element] = first->element;
  }
  return firsts;
}

std::vector<Index> find_bounded_cells(const MeshData& mesh, int dimension) {
  std::vector<Index> cells(mesh.element_count(dimension), no_index);
  if (cells.empty()) return cells;
  const SortedElements sorted(mesh, dimension);
  std::vector<bool> is_used(mesh.vertices.size());
  for (const Index node : mesh.elements(dimension).nodes) is_used[node] = true;

  const std::size_t cell_count = mesh.element_count(3);
  for (Index cell = 0; cell < cell_count; ++cell) {
    const Index* nodes = &mesh.cells.nodes[cell * mesh.nodes_per_element(3)];
    const auto used = std::count_if(nodes, nodes + 4, [&](Index node) { return is_used[node]; });
    if (used <= dimension) continue;
    const Corners corners = sorted_corners(mesh, 3, cell);
    for (unsigned mask = 1; mask < 16; ++mask) {
      if (std::popcount(mask) != dimension + 1) continue;
      for (const Entry& entry : sorted.with(select(corners, mask))) {
        cells[entry.element] = std::min(cells[entry.element], cell);
      }
    }
  }
  return cells;
}

}  // namespace tetrefine::io
