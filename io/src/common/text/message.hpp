#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include "tetrefine/errors.hpp"

namespace tetrefine::io {

/// "the option linear": a member of `ReadOptions` or `PointOptions`, and what is said of it.
[[nodiscard]] inline Message the_option(const std::string& name, const std::string& rest = {}) {
  return {"the option ", name, rest};
}

/// As `fmt::format`, but an argument that names an option passes that on to the whole.
template <typename... Args>
[[nodiscard]] Message compose(fmt::format_string<Args...> format, Args&&... args) {
  Message whole = fmt::vformat(format, fmt::make_format_args(args...));
  [[maybe_unused]] const auto take_option = [&]<typename Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, Message>) {
      whole.option_start = whole.rfind(part) + part.option_start;
      whole.option_size = part.option_size;
    }
  };
  (take_option(args), ...);
  return whole;
}

}  // namespace tetrefine::io
