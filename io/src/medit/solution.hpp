#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "common/files/file_context.hpp"
#include "medit/keywords.hpp"

/// Solution files: rows of unnamed fields, side by side.
namespace tetrefine::io::medit {

/// The last line of one that we wrote.
inline constexpr std::string_view solution_signature = "# tetrefine solution\n";

/// The fields that go to a solution file, by owner.
using Solution = std::array<std::vector<const Field*>, owner_count>;

/// .sol for .mesh and .solb for .meshb: the file that exists, in any letter case, or else a new
/// name.
[[nodiscard]] std::filesystem::path own_solution(const FileContext& mesh_file);

/// The file to read: the mesh's own, or else that of the other encoding, unless a mesh file of
/// that encoding claims it.
[[nodiscard]] std::optional<std::filesystem::path> find_solution(const FileContext& mesh_file);

/// Adds the file's fields to a mesh whose vertices and elements are still as its file lists them.
void read_solution(const FileContext& file, MeshData& mesh);

/// Warns of the names that would not be read back, and of a metric that Mmg would miss.
void warn_of_changes(const FileContext& file, const Solution& solution);

void write_solution(OutputFile& target, bool is_binary, const Solution& solution);

}  // namespace tetrefine::io::medit
