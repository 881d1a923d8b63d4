#include "common/files/companions.hpp"
#include "formats.hpp"
#include "medit/solution.hpp"

namespace tetrefine::io {
namespace medit {

namespace fs = std::filesystem;

fs::path own_solution(const FileContext& mesh_file) {
  const std::string_view extension = mesh_file.extension() == ".meshb" ? ".solb" : ".sol";
  return find_beside(mesh_file.path(), extension)
      .value_or(fs::path(mesh_file.path()).replace_extension(extension));
}

std::optional<fs::path> find_solution(const FileContext& mesh_file) {
  const bool is_binary = mesh_file.extension() == ".meshb";
  if (auto own = find_beside(mesh_file.path(), is_binary ? ".solb" : ".sol")) return own;
  if (find_beside(mesh_file.path(), is_binary ? ".mesh" : ".meshb")) return std::nullopt;
  return find_beside(mesh_file.path(), is_binary ? ".sol" : ".solb");
}

}  // namespace medit

Paths list_medit_files(const FileContext& file, Access access) {
  const std::filesystem::path own = medit::own_solution(file);
  return {access == Access::read ? medit::find_solution(file).value_or(own) : own};
}

}  // namespace tetrefine::io
