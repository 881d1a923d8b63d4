#pragma once

#include <map>
#include <string>

#include "command.hpp"

namespace tetrefine::app_test {

/// Each file's bytes, and each folder with none, by relative path.
using Snapshot = std::map<std::string, std::string>;

inline Snapshot snapshot_of(const fs::path& root) {
  Snapshot found;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    found[entry.path().lexically_relative(root)] = entry.is_regular_file() ? read_file(entry) : "";
  }
  return found;
}

/// The paths that have come, gone or changed.
inline Arguments differences(Snapshot before, const Snapshot& after) {
  Arguments paths;
  for (const auto& [path, bytes] : after) {
    const auto old = before.extract(path);
    if (!old || old.mapped() != bytes) paths.push_back(path);
  }
  for (const auto& gone : before) paths.push_back(gone.first);
  return paths;
}

}  // namespace tetrefine::app_test
