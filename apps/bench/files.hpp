#pragma once

#include <nlohmann/json.hpp>

namespace tetrefine::bench {

/// Reads and writes files on a RAM disk, on one thread and on all, and checks what comes back.
/// Prints the rates, each the median of `repeats`, and returns them.
[[nodiscard]] nlohmann::ordered_json measure_files(int repeats);

}  // namespace tetrefine::bench
