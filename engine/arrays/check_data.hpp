#pragma once

#include <string>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::detail {

/// Throws `TooLarge` if a mesh cannot index so many `items`.
void check_count(std::size_t count, const std::string& items);

/// Throws `InvalidInput` unless the arrays agree in length and each tag is in the table.
void check_lengths_and_tags(const MeshData& data, bool may_be_empty = false);

void check_fields(const std::vector<Field>& fields, std::size_t count);

/// What to call an element or a vertex in a message: by its number in the file, if it has one.
[[nodiscard]] std::string element_name(const MeshData& data, int dimension, std::size_t element);
[[nodiscard]] std::string vertex_name(const MeshData& data, std::size_t vertex);

}  // namespace tetrefine::detail
