#pragma once

#include <cstddef>
#include <string>

namespace tetrefine::cpu {

/// What the machine has to spare, or the least limit of the process's control groups, as a
/// container or a batch system sets it. `root` is the folder that holds /proc and /sys.
[[nodiscard]] std::size_t usable_memory(const std::string& root = "");

}  // namespace tetrefine::cpu
