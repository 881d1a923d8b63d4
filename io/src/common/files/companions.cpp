#include "common/files/companions.hpp"

#include <system_error>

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
