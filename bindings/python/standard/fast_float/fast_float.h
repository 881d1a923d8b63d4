#pragma once

// The two calls that we make of fast_float, which PyPI lacks, in terms of the standard library.

#include <algorithm>
#include <charconv>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>

namespace fast_float {

using std::chars_format;
using std::operator""sv;

/// Unlike the standard's, it gives a number that is out of range its nearest value.
template <class Real>
std::from_chars_result from_chars(const char* first, const char* last, Real& value) {
  const std::from_chars_result result = std::from_chars(first, last, value);
  if (result.ec != std::errc::result_out_of_range) return result;
  // A stream stores the nearest finite value, and fails if the number is beyond it.
  std::istringstream text(std::string(first, result.ptr));
  text.imbue(std::locale::classic());
  if (!(text >> value)) value *= 2;
  return result;
}

struct parse_options {
  parse_options(chars_format /*general*/, char mark) : decimal_point(mark) {}
  char decimal_point;
};

inline std::from_chars_result from_chars_advanced(const char* first, const char* last,
                                                  double& value, parse_options options) {
  if (options.decimal_point == '.') return from_chars(first, last, value);
  const auto ends_number = [&](char c) {
    return c != options.decimal_point && "0123456789+-eE"sv.find(c) == std::string_view::npos;
  };
  std::string text(first, std::find_if(first, last, ends_number));
  std::ranges::replace(text, options.decimal_point, '.');
  const auto [end, error] = from_chars(text.data(), text.data() + text.size(), value);
  return {first + (end - text.data()), error};
}

}  // namespace fast_float
