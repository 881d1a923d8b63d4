#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

inline std::span<const Index> element_nodes(const MeshData& mesh, int dimension,
                                            std::size_t element) {
  const std::size_t width = mesh.nodes_per_element(dimension);
  return std::span(mesh.elements(dimension).nodes).subspan(element * width, width);
}

/// The element's lowest group, or 0.
inline std::int32_t region_of(const MeshData& mesh, int dimension, std::size_t element) {
  const std::vector<Index>& tags = mesh.elements(dimension).tags;
  return tags.empty() ? 0 : mesh.tags[tags[element]].region();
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
