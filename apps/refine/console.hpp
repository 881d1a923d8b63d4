#pragma once

#include <exception>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

namespace tetrefine::app {

/// Spells control characters out, as in `\x1b`, so that a name cannot steer the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// Prints "refine: <kind>: <message>" on standard error. Further lines are indented.
void print_message(std::string_view kind, std::string_view message);

/// Prints an error over the line of progress. It takes no memory and no lock.
void print_last_words(std::string_view cause, std::string_view consequence) noexcept;

/// The exception's message, or plainer words if it comes from a lack of memory or threads.
[[nodiscard]] std::string_view describe_failure(const std::exception& error) noexcept;

/// Standard error during a job: warnings, and a line of progress.
/// The line appears only on a terminal, once the job has taken a second, and is erased at the end.
class Console {
 public:
  Console();
  ~Console();

  /// Says what is being done now. A thread draws it, so that it ticks during a long call.
  void show_progress(std::string_view activity);

  void warn(std::string_view message);

 private:
  void draw_until(const std::stop_token& stop);
  void erase_progress();

  std::mutex mutex_;
  std::string activity_;
  bool progress_is_drawn_ = false;
  std::jthread drawer_;
};

}  // namespace tetrefine::app
