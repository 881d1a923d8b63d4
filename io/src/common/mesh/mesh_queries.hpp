#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "common/mesh/blocks.hpp"

namespace tetrefine::io {

inline std::span<const Index> element_nodes(const MeshData& mesh, int block, std::size_t element) {
  const std::size_t width = width_of(mesh, block);
  return std::span(elements_of(mesh, block).nodes).subspan(element * width, width);
}

/// Not for points.
inline std::span<const Index> element_corners(const MeshData& mesh, int block,
                                              std::size_t element) {
  return element_nodes(mesh, block, element).first(facts_of(shape_of(mesh, block)).corners);
}

/// The element's lowest group, or 0.
inline std::int32_t region_of(const MeshData& mesh, int block, std::size_t element) {
  const std::vector<Index>& tags = elements_of(mesh, block).tags;
  return tags.empty() ? 0 : mesh.tags[tags[element]].region();
}

/// Such as "60 prisms", for each block of other cells that has any.
inline std::vector<std::string> count_other_cells(const MeshData& mesh) {
  std::vector<std::string> counts;
  for (const OtherCells& cells : mesh.others) {
    const ShapeFacts& facts = facts_of(cells.shape);
    if (cells.size() == 0) continue;
    counts.push_back(counted(cells.size(), facts.noun));
    if (facts.is_simplex()) counts.back() += fmt::format(" of {} nodes", cells.nodes_per_cell);
  }
  return counts;
}

inline bool has_entities(const MeshData& mesh) {
  return std::ranges::any_of(mesh.tags, [](const Tag& tag) { return tag.entity != 0; });
}

/// Null unless the field is there and has one component.
inline const Field* find_scalar(const std::vector<Field>& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found == fields.end() || found->width != 1 ? nullptr : &*found;
}

template <typename Value>
void sort_distinct(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace tetrefine::io
