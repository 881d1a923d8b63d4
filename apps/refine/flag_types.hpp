#pragma once

// Adding a flag of each type of value. It stores what it is given in `target`.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <strings.h>

#include "tetrefine/job.hpp"

namespace tetrefine::app {

/// The numbers that a flag takes.
struct Numbers {
  /// Completes "'abc' is not ...".
  const char* description;
  double least = 0;
  double most = HUGE_VAL;
  bool are_whole = false;
};

namespace numbers {
inline constexpr Numbers length{"a finite length of 0 or more"};
inline constexpr Numbers not_negative{"a finite number of 0 or more"};
inline constexpr Numbers positive{"a finite number above 0", 0x1p-1074};
inline constexpr Numbers over_one{"a finite number above 1", 1 + 0x1p-52};
inline constexpr Numbers fraction{"a fraction from 0 to 1", 0, 1};
inline constexpr Numbers quality{"a quality from 0 to 1", 0, 1};
inline constexpr Numbers angle{"an angle from 0 to 90 degrees", 0, 90};
inline constexpr Numbers level_count{"a whole number from 0 to 99", 0, 99, true};
inline constexpr Numbers cell_count{"a whole number from 1 to 1e18", 1, 1e18, true};
}  // namespace numbers

[[noreturn]] inline void refuse(const std::string& flag, const std::string& text,
                                const std::string& expected) {
  throw InvalidJob(flag + ": '" + text + "' is not " + expected);
}

/// The number that the whole text spells, if it is finite. CLI11 would read a long double first,
/// and so round twice.
inline std::optional<double> to_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(value)) return std::nullopt;
  return value;
}

inline double parse_number(const std::string& flag, const std::string& text, const Numbers& kind) {
  const double value = to_number(text).value_or(NAN);
  const bool is_in_range = value >= kind.least && value <= kind.most;
  if (is_in_range && (!kind.are_whole || value == std::floor(value))) return value;
  refuse(flag, text, kind.description);
}

/// It takes one word each time that it is given, and may repeat if `target` is a vector.
template <class Target>
CLI::Option* add_text(CLI::App& app, const std::string& flag, const std::string& placeholder,
                      Target& target, const std::string& help) {
  return app.add_option(flag, target, help)->type_name(placeholder)->allow_extra_args(false);
}

/// `extension` is that of the file's format, if it has only one.
template <class Target>
CLI::Option* add_file(CLI::App& app, const std::string& flag, Target& target,
                      const std::string& help, const std::string& extension = {}) {
  const auto find_fault = [=](const std::string& name) -> std::string {
    if (name.empty()) return "the file name is empty";
    const std::string given = std::filesystem::path(name).extension();
    if (extension.empty() || strcasecmp(given.c_str(), extension.c_str()) == 0) return {};
    return "'" + name + "' does not end in " + extension;
  };
  return add_text(app, flag, "FILE" + extension, target, help)->check(find_fault);
}

/// The help shows the number that `target` starts with, unless that is 0 or none.
template <class Target>
CLI::Option* add_number(CLI::App& app, const std::string& flag, const std::string& placeholder,
                        Target& target, const Numbers& kind, std::string help) {
  if constexpr (std::is_arithmetic_v<Target>) {
    if (target != 0) help += fmt::format(" (default: {})", target);
  }
  const auto store = [=, &target](const std::string& text) {
    target = parse_number(flag, text, kind);
  };
  return app.add_option_function<std::string>(flag, store, help)->type_name(placeholder);
}

/// It takes one of a few words, each of which stands for a value.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Value& target,
                        const std::vector<std::pair<std::string, Value>>& choices,
                        const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;

  const auto store = [=, &target](const std::string& word) {
    const auto chosen = std::ranges::find(choices, word, &std::pair<std::string, Value>::first);
    if (chosen == choices.end()) refuse(flag, word, words);
    target = chosen->second;
  };
  return app.add_option_function<std::string>(flag, store, help)->type_name(words);
}

inline void add_shares(CLI::App& app, const std::string& flag, std::vector<Share>& target,
                       const std::string& help) {
  const auto store = [=, &target](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      // The field's name may hold colons too.
      const std::size_t colon = text.rfind(':');
      if (colon == std::string::npos || colon == 0)
        refuse(flag, text, "FIELD:F, such as error:0.1");
      target.push_back(
          {text.substr(0, colon), parse_number(flag, text.substr(colon + 1), numbers::fraction)});
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, store, help)
      ->type_name("FIELD:F")
      ->allow_extra_args(false);
}

inline void add_surfaces(CLI::App& app, const std::string& flag,
                         std::vector<ImplicitSurface>& target, const std::string& help) {
  const auto store = [=, &target](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      // The expression may hold such signs too.
      const std::size_t sign = text.find('=');
      if (sign == std::string::npos || sign == 0)
        refuse(flag, text, "GROUP=EXPR, such as 'bore=x^2 + y^2 - 25'");
      target.push_back(
          {text.substr(0, text.find_last_not_of(' ', sign - 1) + 1), text.substr(sign + 1)});
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, store, help)
      ->type_name("GROUP=EXPR")
      ->allow_extra_args(false);
}

inline void add_points(CLI::App& app, const std::string& flag, const std::string& form,
                       std::vector<Point>& target, const std::string& help) {
  const auto store = [=, &target](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      std::istringstream list(text);
      Point& point = target.emplace_back();
      std::array<char, 3> marks{};
      const bool is_read =
          static_cast<bool>(list >> point.x >> marks[0] >> point.y >> marks[1] >> point.z);
      if (!is_read || marks[0] != ',' || marks[1] != ',' || list >> marks[2])
        refuse(flag, text, form + ", such as 1,0,0");
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, store, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

inline void add_columns(CLI::App& app, const std::string& flag, std::vector<std::string>& target,
                        const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    std::istringstream list(text + ',');
    for (std::string name; std::getline(list >> std::ws, name, ',');) {
      target.push_back(name.substr(0, name.find_last_not_of(' ') + 1));
    }
    if (target.size() != 3 || std::ranges::count(target, std::string()) > 0) {
      refuse(flag, text, "three names or numbers, such as east,north,height or 2,3,4");
    }
  };
  app.add_option_function<std::string>(flag, store, help)->type_name("X,Y,Z");
}

}  // namespace tetrefine::app
