#pragma once

#include <string>
#include <vector>

namespace tetrefine::bench {

struct FileRate {
  std::string work;
  int threads = 0;
  double megabytes = 0;
  double megabytes_per_second = 0;
};

/// Reads and writes files on a RAM disk, on one thread and on all, and checks what comes back.
/// Each rate is the median of `repeats`.
[[nodiscard]] std::vector<FileRate> measure_files(int repeats);

}  // namespace tetrefine::bench
