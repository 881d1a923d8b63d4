#pragma once

#include <vector>

#include "apps/bench/rows.hpp"

namespace tetrefine::bench {

struct Measurement {
  std::string hardware;
  std::size_t input_cells = 0;
  std::size_t vertices = 0;
  std::size_t cells = 0;
  std::size_t rounds = 0;
  double volume = 0;
  /// The timed work, once for each repeat, ascending.
  std::vector<double> seconds;
  /// The mean of the same on all the host's threads together.
  double cpu_seconds = 0;
  /// From host arrays to a linked and validated mesh.
  double build_seconds = 0;
  double upload_seconds = 0;
  /// 0 if the mesh was not copied, or too large to copy.
  double download_seconds = 0;
  /// All that the context held at once, less the caller's points.
  std::size_t peak_bytes = 0;
  /// From one more run, in which each kernel is waited for.
  std::vector<KernelTime> kernels;

  [[nodiscard]] double median_seconds() const { return seconds[seconds.size() / 2]; }
  [[nodiscard]] double nanoseconds_per_cell() const {
    return 1e9 * median_seconds() / static_cast<double>(cells);
  }
};

/// Warms a new context with one run, times `repeats` more, and validates a last, profiled one.
[[nodiscard]] Measurement measure(const Job& job, const ContextOptions& options, int repeats,
                                  bool downloads);

}  // namespace tetrefine::bench
