#pragma once

#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/tag_table.hpp"

/// Checks and changes of a `MeshData` that all formats share.
namespace tetrefine::io {

/// Throws unless the arrays agree in length and every index is in range.
void check_arrays(const FileContext& file, const MeshData& mesh);

/// The highest of its integers, and of `Field::highest_id`.
[[nodiscard]] std::int64_t highest_value(const Field& field);

/// The rows of a field for which `keep` is true.
[[nodiscard]] Field select_rows(const Field& field, const std::vector<bool>& keep);

void keep_elements(MeshData& mesh, int block, const std::vector<bool>& keep);

/// Starts the name of a group that holds the elements of one Abaqus type.
inline constexpr std::string_view type_prefix = "type:";

/// Moves the other cells of each such group to a block of that type, drops the empty blocks, and
/// sorts the rest. Every element must have a tag in the table.
void sort_other_cells(MeshData& mesh, const TagTable& table);

/// Removes those of the candidates that no element uses, and returns how many.
std::size_t remove_unused_vertices(MeshData& mesh, std::vector<bool> candidates);

/// Keeps only the first listing of each element, and gives it the groups of all of them.
/// Every element must have a tag in the table.
void merge_repeats(const FileContext& file, MeshData& mesh, int block, TagTable& table);

/// Moves the tags that are in use from the table to the mesh, in the order of their first use.
void adopt_tags(MeshData& mesh, const TagTable& table);

}  // namespace tetrefine::io
