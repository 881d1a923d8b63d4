#include "common/mesh/periods.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/mesh/vectors.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io {

bool is_rigid(const Period& period) {
  const auto [x, y, z] = rows_of(period);
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= 2 * motion_tolerance; };
  return is_near(dot(x, x), 1) && is_near(dot(y, y), 1) && is_near(dot(x, y), 0) &&
         is_near(length(minus(cross(x, y), z)), 0) && std::isfinite(length(period.shift));
}

std::string period_notes(const MeshData& mesh, std::string_view prefix,
                         std::string_view separator) {
  std::string text;
  const auto add = [&](std::string_view word, Point p) {
    text += fmt::format("{0}{1}{2}{3}{2}{4}{2}{5}\n", prefix, word, separator, p.x, p.y, p.z);
  };
  for (const Period& period : mesh.periods) {
    add("period", period.shift);
    if (period.rotation == Period().rotation) continue;
    for (const Point row : rows_of(period)) add("rotation", row);
  }
  return text;
}

std::vector<Period> noted_periods(const FileContext& file, std::span<const std::string> notes) {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  std::vector<Period> periods;
  std::size_t filled = 0;
  for (std::string note : notes) {
    std::erase(note, ',');
    std::string_view rest = note;
    const std::string_view word = take_until(rest, ' ');
    const auto next = [&] { return parse<double>(take_until(rest, ' ')).value_or(missing); };
    if (word == "period") {
      periods.push_back({.shift = {next(), next(), next()}});
      filled = 0;
    } else if (word == "rotation") {
      if (periods.empty() || filled == 9) file.fail("the note {} has no period", excerpt(note));
      if (filled == 0) periods.back().rotation.fill(missing);
      for (int i = 0; i < 3; ++i) periods.back().rotation.at(filled++) = next();
    }
  }
  check_rigid(file, periods);
  return periods;
}

void check_rigid(const FileContext& file, std::span<const Period> periods) {
  const auto found = std::ranges::find_if_not(periods, is_rigid);
  if (found == periods.end()) return;
  file.fail("period {} is damaged: it is no shift or rotation", found - periods.begin() + 1);
}

}  // namespace tetrefine::io
