#pragma once

#include <filesystem>
#include <optional>

#include "common/files/file_context.hpp"

/// The solution file that goes with a mesh file. Its extension may be in any letter case.
namespace tetrefine::io::medit {

/// .sol for .mesh and .solb for .meshb: the file that exists, or else a new name.
[[nodiscard]] std::filesystem::path own_solution(const FileContext& mesh_file);

/// The file to read: the mesh's own, or else that of the other encoding, unless a mesh file of
/// that encoding claims it.
[[nodiscard]] std::optional<std::filesystem::path> find_solution(const FileContext& mesh_file);

}  // namespace tetrefine::io::medit
