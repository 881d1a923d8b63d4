#include "common/files/companions.hpp"

#include <system_error>

#include "common/text/text.hpp"

namespace tetrefine::io {
namespace {

namespace fs = std::filesystem;

bool holds_unread_contents(const fs::path& path, const Provenance& provenance,
                           std::string_view blank) {
  std::error_code no_file;
  const std::uintmax_t size = fs::file_size(path, no_file);
  if (no_file || size == 0 || was_read(path, provenance)) return false;
  return size != blank.size() || FileContext(path).read_all() != blank;
}

[[noreturn]] void refuse_for_companion(const FileContext& named, const fs::path& companion,
                                       std::string_view fate) {
  named.fail(
      "cannot be written: {} was neither named nor read, and {}; move it away, or write to "
      "another name",
      companion.string(), fate);
}

}  // namespace

/// Tries every spelling, since a folder need not be listable.
std::optional<fs::path> find_beside(const fs::path& path, std::string_view extension) {
  const std::string upper = upper_case(extension);
  for (unsigned capitals = 0; capitals < 1U << (extension.size() - 1); ++capitals) {
    std::string spelling(extension);
    for (std::size_t i = 1; i < spelling.size(); ++i) {
      if ((capitals >> (i - 1)) & 1) spelling[i] = upper[i];
    }
    fs::path found = fs::path(path).replace_extension(spelling);
    if (std::error_code unreadable; fs::is_regular_file(found, unreadable)) return found;
  }
  return std::nullopt;
}

void check_filling(const FileContext& named, const fs::path& companion,
                   const Provenance& provenance, std::string_view signature,
                   std::string_view blank) {
  if (!holds_unread_contents(companion, provenance, blank)) return;
  std::error_code absent;
  if (fs::exists(named.path(), absent) &&
      (signature.empty() || FileContext(companion).read_all().ends_with(signature))) {
    return;
  }
  refuse_for_companion(named, companion, "would be overwritten");
}

void check_emptying(const FileContext& named, const fs::path& companion,
                    const Provenance& provenance, std::string_view blank) {
  if (!holds_unread_contents(companion, provenance, blank)) return;
  refuse_for_companion(named, companion, "would be taken for a part of the new mesh");
}

}  // namespace tetrefine::io
