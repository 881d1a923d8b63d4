#include <algorithm>

#include "common/files/limits.hpp"
#include "common/mesh/point_checks.hpp"
#include "common/records/scanner.hpp"
#include "common/records/stored_types.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "npy/header.hpp"
#include "table/axis_names.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {
namespace npy {
namespace {

template <typename Value>
Wide<Value> value_at(const Array& array, std::size_t row, std::size_t column) {
  const std::size_t index =
      array.is_fortran_order ? column * array.rows + row : row * array.width + column;
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number, not a character.
  return static_cast<Wide<Value>>(
      load<Value>(&array.data[index * sizeof(Value)], array.swaps_bytes));
}

void check_size(const FileContext& file, const Array& array, std::size_t value_bytes) {
  const std::size_t room = array.data.size() / value_bytes / array.width;
  if (array.rows > room) {
    file.fail("the file is cut short: it announces {} but holds {}", counted(array.rows, "row"),
              room);
  }
  const std::size_t left = array.data.size() - array.rows * array.width * value_bytes;
  if (left > 0) file.warn("left out {} after the array", counted(left, "byte"));
}

template <typename Value>
PointCloud read_cloud(const FileContext& file, const Array& array, const table::Axes& axes) {
  check_size(file, array, sizeof(Value));
  PointCloud cloud;
  if (array.rows == 0) return cloud;
  check_field_count(file, array.width, "column");
  detail::reserve_in_huge_pages(cloud.points, array.rows);
  for (std::size_t row = 0; row < array.rows; ++row) {
    const auto at = [&](std::size_t axis) {
      return static_cast<double>(value_at<Value>(array, row, axes[axis]));
    };
    cloud.points.push_back({at(0), at(1), at(2)});
  }
  check_points(file, cloud.points);
  for (std::size_t column = 0; column < array.width; ++column) {
    if (std::ranges::count(axes, column) > 0) continue;
    std::vector<Wide<Value>> values(array.rows);
    for (std::size_t row = 0; row < array.rows; ++row)
      values[row] = value_at<Value>(array, row, column);
    cloud.fields.push_back(
        {fmt::format("column_{}", column + 1), 1, std::move(values), FieldKind::plain, array.type});
    warn_if_wrapped(file, cloud.fields.back());
  }
  return cloud;
}

table::Axes choose_axes(const FileContext& file, const Array& array, table::Choice choice) {
  if (!choice.empty()) {
    const std::optional<table::Axes> axes = table::find_axes(file, {}, 0, choice);
    if (!axes) {
      file.fail("the columns have no names; give {} their numbers, from 1", the_option("columns"));
    }
    table::check_axes(file, *axes, array.width);
    return *axes;
  }
  if (array.rows == 3 && array.width > 3) {
    file.fail(
        "an array of shape (3, {}) could hold a point in each column; save its transpose, or give "
        "{} if it holds three points",
        array.width, the_option("columns"));
  }
  if (array.width > 3) {
    file.warn("of {} columns, the first three are taken for x, y and z; {} chooses others",
              array.width, the_option("columns"));
  }
  return {0, 1, 2};
}

}  // namespace
}  // namespace npy

PointCloud read_npy(const FileContext& file, const PointOptions& options) {
  const std::string bytes = file.read_all();
  const npy::Array array = npy::read_header(file, bytes);
  const table::Axes axes = npy::choose_axes(file, array, options.columns);
  return visit_type(
      array.type, [&]<typename Value>(Value) { return npy::read_cloud<Value>(file, array, axes); });
}

}  // namespace tetrefine::io
