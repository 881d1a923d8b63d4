#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "tetrefine/huge_pages.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

/// For each vertex, the items that are listed with it, ascending.
class Incidence {
 public:
  Incidence() = default;
  /// `vertices_of(item)` gives a range.
  template <typename VerticesOf>
  Incidence(std::size_t vertex_count, std::size_t item_count, const VerticesOf& vertices_of)
      : starts_(vertex_count + 1) {
    for (Index item = 0; item < item_count; ++item) {
      for (const Index vertex : vertices_of(item)) ++starts_[vertex];
    }
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    detail::resize_in_huge_pages(items_, starts_.back());
    for (auto item = static_cast<Index>(item_count); item-- > 0;) {
      for (const Index vertex : vertices_of(item)) items_[--starts_[vertex]] = item;
    }
  }

  [[nodiscard]] std::span<const Index> of(std::size_t vertex) const {
    return {items_.data() + starts_[vertex], items_.data() + starts_[vertex + 1]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Index> items_;
};

}  // namespace tetrefine::io
