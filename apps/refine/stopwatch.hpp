#pragma once

#include <chrono>
#include <utility>

namespace tetrefine::app {

class Stopwatch {
 public:
  /// The seconds since the start, or since the last lap.
  [[nodiscard]] double seconds() const { return Duration(Clock::now() - start_).count(); }

  /// Returns `seconds` and starts again.
  double lap() {
    const Clock::time_point now = Clock::now();
    return Duration(now - std::exchange(start_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Duration = std::chrono::duration<double>;

  Clock::time_point start_ = Clock::now();
};

}  // namespace tetrefine::app
