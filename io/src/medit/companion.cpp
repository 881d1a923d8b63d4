#include "medit/companion.hpp"

#include <string>

#include "formats.hpp"

namespace tetrefine::io {
namespace medit {
namespace {

namespace fs = std::filesystem;

/// Tries every spelling of the extension, lower case first; a folder need not be listable.
std::optional<fs::path> find_beside(const FileContext& file, std::string_view extension) {
  for (unsigned capitals = 0; capitals < 1u << extension.size(); ++capitals) {
    std::string spelling(extension);
    for (std::size_t i = 0; i < spelling.size(); ++i) {
      if ((capitals >> i) & 1) spelling[i] = static_cast<char>(spelling[i] - 'a' + 'A');
    }
    const fs::path path = fs::path(file.path()).replace_extension(spelling);
    if (std::error_code unreadable; fs::is_regular_file(path, unreadable)) return path;
  }
  return std::nullopt;
}

}  // namespace

fs::path own_solution(const FileContext& mesh_file) {
  const std::string_view extension = mesh_file.extension() == ".meshb" ? "solb" : "sol";
  return find_beside(mesh_file, extension)
      .value_or(fs::path(mesh_file.path()).replace_extension(extension));
}

std::optional<fs::path> find_solution(const FileContext& mesh_file) {
  const bool is_binary = mesh_file.extension() == ".meshb";
  if (auto own = find_beside(mesh_file, is_binary ? "solb" : "sol")) return own;
  if (find_beside(mesh_file, is_binary ? "mesh" : "meshb")) return std::nullopt;
  return find_beside(mesh_file, is_binary ? "sol" : "solb");
}

}  // namespace medit

Paths list_medit_files(const FileContext& file, Access access) {
  const std::filesystem::path own = medit::own_solution(file);
  return {access == Access::read ? medit::find_solution(file).value_or(own) : own};
}

}  // namespace tetrefine::io
