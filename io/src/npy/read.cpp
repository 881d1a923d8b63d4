#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#include "common/files/huge_pages.hpp"
#include "common/files/limits.hpp"
#include "common/mesh/point_checks.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "npy/header.hpp"
#include "table/axis_names.hpp"

namespace tetrefine::io {
namespace npy {
namespace {

template <typename Value>
Value value_at(const Array& array, std::size_t row, std::size_t column) {
  const std::size_t index =
      array.is_fortran_order ? column * array.rows + row : row * array.width + column;
  std::array<char, sizeof(Value)> bytes;
  std::memcpy(bytes.data(), array.data.data() + index * sizeof(Value), sizeof(Value));
  const auto stored = std::bit_cast<Value>(bytes);
  if (!array.swaps_bytes) return stored;
  std::ranges::reverse(bytes);
  return std::bit_cast<Value>(bytes);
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
Field read_field(const FileContext& file, const Array& array, std::size_t column) {
  using Stored = std::conditional_t<std::is_integral_v<Value>, std::int64_t, double>;
  std::vector<Stored> values(array.rows);
  for (std::size_t row = 0; row < array.rows; ++row) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number, not a character.
    values[row] = static_cast<Stored>(value_at<Value>(array, row, column));
  }
  if (std::is_unsigned_v<Value> && std::ranges::min(values) < 0) {
    file.warn("in column {}, values from 2^63 on become negative", column + 1);
  }
  return {fmt::format("column_{}", column + 1), 1, std::move(values)};
}

template <typename Value>
PointCloud read_cloud(const FileContext& file, const Array& array, const table::Axes& axes) {
  check_size(file, array, sizeof(Value));
  PointCloud cloud;
  if (array.rows == 0) return cloud;
  check_field_count(file, array.width, "column");
  reserve_in_huge_pages(cloud.points, array.rows);
  for (std::size_t row = 0; row < array.rows; ++row) {
    const auto at = [&](std::size_t axis) {
      return static_cast<double>(value_at<Value>(array, row, axes[axis]));
    };
    cloud.points.push_back({at(0), at(1), at(2)});
  }
  check_points(file, cloud.points);
  for (std::size_t column = 0; column < array.width; ++column) {
    if (std::ranges::count(axes, column) > 0) continue;
    cloud.fields.push_back(read_field<Value>(file, array, column));
  }
  return cloud;
}

struct Reader {
  std::string_view type;
  StoredType stored_as;
  PointCloud (*read)(const FileContext&, const Array&, const table::Axes&);
};

constexpr auto readers = std::to_array<Reader>({
    {"f8", StoredType::float64, read_cloud<double>},
    {"f4", StoredType::float32, read_cloud<float>},
    {"i8", StoredType::int64, read_cloud<std::int64_t>},
    {"i4", StoredType::int32, read_cloud<std::int32_t>},
    {"i2", StoredType::int16, read_cloud<std::int16_t>},
    {"i1", StoredType::int8, read_cloud<std::int8_t>},
    {"u8", StoredType::uint64, read_cloud<std::uint64_t>},
    {"u4", StoredType::uint32, read_cloud<std::uint32_t>},
    {"u2", StoredType::uint16, read_cloud<std::uint16_t>},
    {"u1", StoredType::uint8, read_cloud<std::uint8_t>},
});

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
  const auto reader = std::ranges::find(npy::readers, array.type, &npy::Reader::type);
  if (reader == npy::readers.end()) {
    file.fail("the array has the type {}; save it as float64, float32 or integers",
              excerpt(array.type));
  }
  PointCloud cloud = reader->read(file, array, npy::choose_axes(file, array, options.columns));
  for (Field& field : cloud.fields) field.stored_as = reader->stored_as;
  return cloud;
}

}  // namespace tetrefine::io
