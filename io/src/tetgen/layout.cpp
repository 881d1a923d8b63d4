#include "tetgen/layout.hpp"

#include <string>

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

  // Bit i of `capitals` stands for letter i.
  const auto spelled = [&](unsigned capitals) {
    std::string text(extension);
    for (std::size_t i = 1; i < text.size(); ++i) {
      const bool is_capital = ((capitals >> (i - 1)) & 1) != 0 && !is_digit(text[i]);
      if (is_capital) text[i] = static_cast<char>(text[i] - 'a' + 'A');
    }
    return fs::path(path).replace_extension(text);
  };
  fs::path alike = spelled(given == ".NODE" || given == ".ELE" ? ~0U : 0U);
  if (is_present(alike)) return alike;
  for (unsigned capitals = 0; capitals < 1U << (extension.size() - 1); ++capitals) {
    if (is_present(spelled(capitals))) return spelled(capitals);
  }
  return alike;
}

}  // namespace tetrefine::io::tetgen
