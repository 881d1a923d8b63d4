#include "tetgen/layout.hpp"

#include <string>

#include "common/files/companions.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::tetgen {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

fs::path companion(const fs::path& path, std::string_view extension) {
  const std::string given = path.extension().string();
  if (lower_case(given) == extension) return path;

  const bool is_upper = given == ".NODE" || given == ".ELE";
  const fs::path alike =
      fs::path(path).replace_extension(is_upper ? upper_case(extension) : std::string(extension));
  return is_present(alike) ? alike : find_beside(path, extension).value_or(alike);
}

}  // namespace tetrefine::io::tetgen
