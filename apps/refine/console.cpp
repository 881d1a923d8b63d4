#include "console.hpp"

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <system_error>
#include <tuple>
#include <typeinfo>

#include <fmt/core.h>
#include <unistd.h>

namespace tetrefine::app {
namespace {

constexpr std::chrono::seconds time_before_progress{1};
constexpr std::chrono::milliseconds redraw_interval{200};

constexpr const char* erase_line = "\r\x1b[K";
// A line that wrapped could not be erased, so the terminal is told to clip it.
constexpr const char* wrap_off = "\x1b[?7l";
constexpr const char* wrap_on = "\x1b[?7h";

bool can_redraw_lines() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string printable(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
  };
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // UTF-8 writes the second block of controls, U+0080 to U+009F, as 0xc2 and the code.
    const bool is_wide_control = byte(at) == 0xc2 && (byte(at + 1) & 0xe0U) == 0x80;
    if (is_wide_control) ++at;
    if (is_wide_control || byte(at) < 0x20 || byte(at) == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte(at));
    } else {
      shown += text[at];
    }
  }
  return shown;
}

void print_message(std::string_view kind, std::string_view message) {
  std::string text = fmt::format("refine: {}: ", kind);
  for (std::size_t end = 0; (end = message.find('\n')) != std::string_view::npos;) {
    text += printable(message.substr(0, end)) + "\n  ";
    message.remove_prefix(end + 1);
  }
  put(text + printable(message) + "\n");
}

void print_last_words(std::string_view cause, std::string_view consequence) noexcept {
  // In one piece, since another thread may be printing too.
  std::array<char, 1024> text{};
  const char* start = can_redraw_lines() ? erase_line : "";
  const char* end = fmt::format_to_n(text.data(), text.size(), "{}refine: error: {}; {}\n", start,
                                     cause, consequence)
                        .out;
  std::ignore = ::write(STDERR_FILENO, text.data(), end - text.data());
}

std::string_view describe_failure(const std::exception& error) noexcept {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const auto* refusal = dynamic_cast<const std::system_error*>(&error);
  // For a thread that cannot start, oneTBB throws the bare type, which we never do.
  const bool lacks_thread = refusal != nullptr
                                ? refusal->code() == std::errc::resource_unavailable_try_again
                                : typeid(error) == typeid(std::runtime_error);
  return lacks_thread ? "out of memory or threads: a thread could not be started" : error.what();
}

Console::Console() {
  if (can_redraw_lines()) {
    drawer_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
  }
}

Console::~Console() {
  drawer_ = {};
  erase_progress();
}

void Console::show_progress(std::string_view activity) {
  const std::scoped_lock lock(mutex_);
  activity_ = printable(activity);
}

void Console::warn(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_progress();
  print_message("warning", message);
}

void Console::draw_until(const std::stop_token& stop) {
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  while (!alarm.wait_for(lock, stop, redraw_interval, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (time < time_before_progress) continue;
    put(fmt::format("{}{}[{:.0f} s] {}{}", erase_line, wrap_off, time.count(), activity_, wrap_on));
    progress_is_drawn_ = true;
  }
}

void Console::erase_progress() {
  if (progress_is_drawn_) std::fputs(erase_line, stderr);
  progress_is_drawn_ = false;
}

}  // namespace tetrefine::app
