#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/tag_table.hpp"

/// Regions that are given as the values of a field.
namespace tetrefine::io {

/// The field's values, if they are whole numbers of 32 bits, one for each element.
[[nodiscard]] std::optional<std::vector<std::int32_t>> as_labels(const Field& field);

/// Gives each cell the named field's value as its group. The elements of a lower dimension follow
/// only if they have no groups yet. Every element must have a tag in the table.
/// `source` names the array that the tags came from, if the reader has kept it out of the fields.
void apply_region_field(const FileContext& file, std::string_view name, std::string_view source,
                        MeshData& mesh, TagTable& table);

}  // namespace tetrefine::io
