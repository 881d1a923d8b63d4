#include "abaqus/short_real.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "common/text/numbers.hpp"

namespace tetrefine::io::abaqus {
namespace {

constexpr std::size_t max_size = 20;

/// The value with that many digits, as ".00123" or as "123e-9", whichever is shorter.
std::string tightest(double value, int digit_count) {
  const std::string usual = fmt::format("{:.{}e}", std::abs(value), digit_count - 1);
  const std::size_t mark = usual.find('e');
  const std::int64_t exponent = parse<std::int64_t>(usual.substr(mark + 1)).value_or(0);
  const std::string digits = usual[0] + usual.substr(2, mark - 2);
  std::string text = fmt::format("{}e{}", digits, exponent + 1 - digit_count);
  if (exponent < 0 && digits.size() + static_cast<std::size_t>(-exponent) <= text.size()) {
    text = '.' + std::string(static_cast<std::size_t>(-exponent - 1), '0') + digits;
  }
  return value < 0 ? '-' + text : text;
}

}  // namespace

ShortReal short_real(double value) {
  std::string text = fmt::format("{}", value);
  if (text.size() <= max_size) return {text};
  for (int digit_count = 17; text.size() > max_size; --digit_count)
    text = tightest(value, digit_count);
  return {text, parse<double>(text) == value};
}

}  // namespace tetrefine::io::abaqus
