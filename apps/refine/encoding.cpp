#include "encoding.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <optional>
#include <string>

namespace tetrefine::app {
namespace {

namespace fs = std::filesystem;

std::size_t count_outputs(const Options& options, std::string_view extension) {
  return std::ranges::count_if(
      options.outputs, [&](const fs::path& output) { return has_extension(output, extension); });
}

std::optional<io::GmshVersion> version_to_write(const Options& options) {
  if (options.msh_version) return options.msh_version;
  // A pipe cannot be read a second time.
  const bool can_tell = count_outputs(options, ".msh") > 0 && fs::is_regular_file(options.input);
  return can_tell ? io::gmsh_version_of(options.input) : std::nullopt;
}

}  // namespace

bool has_extension(const fs::path& path, std::string_view extension) {
  const auto matches = [](unsigned char given, char lower) { return std::tolower(given) == lower; };
  return std::ranges::equal(path.extension().string(), extension, matches);
}

io::WriteOptions encoding_of(const Options& options) {
  return {.ascii = options.ascii,
          .compress = options.compress,
          .gmsh_version = version_to_write(options).value_or(io::GmshVersion::v4_1)};
}

void warn_of_unused_encodings(const Options& options, Console& console) {
  const bool has_side_grids = options.rounds || options.bad_cells;
  if (options.compress && !has_side_grids && count_outputs(options, ".vtu") == 0) {
    console.warn("--compress has no effect, since no output is a .vtu file");
  }
  if (options.ascii && !has_side_grids &&
      count_outputs(options, ".meshb") == options.outputs.size()) {
    console.warn("--ascii has no effect, since no output has a text form");
  }
  if (options.msh_version && count_outputs(options, ".msh") == 0) {
    console.warn("--msh-version has no effect, since no output is a .msh file");
  }
}

}  // namespace tetrefine::app
