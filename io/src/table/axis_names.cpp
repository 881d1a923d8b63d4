#include "table/axis_names.hpp"

#include <algorithm>

#include "common/text/numbers.hpp"
#include "common/text/text.hpp"
#include "table/cell.hpp"

namespace tetrefine::io::table {
namespace {

struct AxisName {
  std::string_view name;
  std::size_t axis;
};

// clang-format off
constexpr auto plain_names = std::to_array<AxisName>({{"x", 0}, {"y", 1}, {"z", 2}});
/// These count only for an axis that has no plain name. Depth is missing: its sign is unknown.
constexpr auto other_names = std::to_array<AxisName>({
    {"easting", 0}, {"northing", 1}, {"elevation", 2}, {"east", 0}, {"north", 1}, {"elev", 2},
    {"points:0", 0}, {"points:1", 1}, {"points:2", 2},
    {"points_0", 0}, {"points_1", 1}, {"points_2", 2},
});
// clang-format on

/// Letter case and a unit in brackets make no difference.
std::string key_of(std::string_view name) {
  return lower_case(trimmed(name.substr(0, name.find_first_of("(["))));
}

std::optional<std::size_t> axis_of(std::string_view name, std::span<const AxisName> known) {
  const std::string key = key_of(name);
  const auto found = std::ranges::find(known, key, &AxisName::name);
  return found == known.end() ? std::nullopt : std::optional(found->axis);
}

template <typename Fits>
std::optional<std::size_t> find_column(const FileContext& file, const Cells& names,
                                       std::int64_t line, std::size_t axis, Fits fits) {
  std::optional<std::size_t> found;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!fits(names[column])) continue;
    if (found) {
      file.fail_at_line(line, "columns {} and {} both stand for {}; {}", *found + 1, column + 1,
                        plain_names[axis].name, ask_for_columns());
    }
    found = column;
  }
  return found;
}

std::optional<std::size_t> find_usual_column(const FileContext& file, const Cells& names,
                                             std::int64_t line, std::size_t axis) {
  const auto find_among = [&](std::span<const AxisName> known) {
    return find_column(file, names, line, axis,
                       [&](std::string_view name) { return axis_of(name, known) == axis; });
  };
  const std::optional<std::size_t> plain = find_among(plain_names);
  return plain ? plain : find_among(other_names);
}

std::optional<std::size_t> find_chosen_column(const FileContext& file, const Cells& names,
                                              std::int64_t line, std::size_t axis,
                                              std::string_view choice) {
  if (const auto number = parse<std::int64_t>(choice)) {
    if (*number < 1) {
      file.fail("{} counts from 1, so there is no column {}", the_option("columns"), *number);
    }
    return static_cast<std::size_t>(*number - 1);
  }
  const auto exact = find_column(file, names, line, axis,
                                 [&](std::string_view name) { return text_in(name) == choice; });
  if (exact) return exact;
  return find_column(file, names, line, axis, [&](std::string_view name) {
    return key_of(text_in(name)) == lower_case(choice) || lower_case(name) == lower_case(choice);
  });
}

}  // namespace

bool names_an_axis(std::string_view name) {
  return axis_of(name, plain_names) || axis_of(name, other_names);
}

std::optional<Axes> find_axes(const FileContext& file, const Cells& names, std::int64_t line,
                              Choice choice) {
  if (!choice.empty() && choice.size() != 3) {
    file.fail("{} takes three columns, for x, y and z, not {}", the_option("columns"),
              choice.size());
  }
  Axes axes{};
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::optional<std::size_t> column =
        choice.empty() ? find_usual_column(file, names, line, axis)
                       : find_chosen_column(file, names, line, axis, trimmed(choice[axis]));
    if (!column) return std::nullopt;
    axes[axis] = *column;
  }
  if (axes[0] == axes[1] || axes[1] == axes[2] || axes[0] == axes[2]) {
    file.fail("{} names one column twice", the_option("columns"));
  }
  return axes;
}

void check_axes(const FileContext& file, const Axes& axes, std::size_t width) {
  const std::size_t last = std::ranges::max(axes);
  if (last < width) return;
  file.fail("{} asks for column {}, but there are only {}", the_option("columns"), last + 1, width);
}

}  // namespace tetrefine::io::table
