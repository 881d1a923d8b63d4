#pragma once

// How arrays of any type and layout are lent, by the caller to the engine and the other way.

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tetrefine/errors.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

enum class Location { host, device };

/// The type of a matrix's entries. `bool` counts as `uint8`.
enum class Scalar { uint8, int32, uint32, int64, uint64, float32, float64 };

template <class T>
concept Number = std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, bool> ||
    std::is_same_v<T, std::uint8_t> ||(std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8));

template <Number T>
inline constexpr Scalar scalar_of = std::is_floating_point_v<T>
                                        ? (sizeof(T) == 4 ? Scalar::float32 : Scalar::float64)
                                    : sizeof(T) == 1 ? Scalar::uint8
                                    : sizeof(T) == 4
                                        ? (std::is_signed_v<T> ? Scalar::int32 : Scalar::uint32)
                                        : (std::is_signed_v<T> ? Scalar::int64 : Scalar::uint64);

namespace detail {

/// What makes up one row of an array of `T`.
template <class T>
struct RowOf {
  using Entry = T;
  static constexpr std::size_t size = 1;
};
template <class T, std::size_t Size>
struct RowOf<std::array<T, Size>> {
  using Entry = T;
  static constexpr std::size_t size = Size;
};
template <class T, std::size_t Size>
struct RowOf<T[Size]> : RowOf<std::array<T, Size>> {};
template <>
struct RowOf<Point> : RowOf<std::array<double, 3>> {};

template <class T, class Void>
concept Rows =
    Number<typename RowOf<std::remove_cv_t<T>>::Entry> && std::is_convertible_v<T*, Void*>;

template <class Container>
using ElementOf = std::remove_pointer_t<decltype(std::declval<Container&>().data())>;

template <class Container>
concept EigenLike = requires(Container& matrix) {
  matrix.rowStride();
};

}  // namespace detail

/// A borrowed matrix, with one row for each vertex, cell or point. Entry (i, j) is
/// `i * row_stride + j * column_stride` entries from `data`.
///
/// A call that needs a fixed number of columns, such as 3 for points, also takes them flat, row
/// after row. A view does not keep its container alive.
template <class Void>
struct BasicMatrixView {
  Void* data = nullptr;
  Scalar scalar = Scalar::float64;
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::ptrdiff_t row_stride = 1;
  std::ptrdiff_t column_stride = 1;
  Location location = Location::host;

  BasicMatrixView() = default;

  /// Rows that follow each other with no gaps.
  template <detail::Rows<Void> T>
  BasicMatrixView(T* first, std::size_t row_count,
                  std::size_t column_count = detail::RowOf<std::remove_cv_t<T>>::size,
                  Location where = Location::host)
      : data(first),
        scalar(scalar_of<typename detail::RowOf<std::remove_cv_t<T>>::Entry>),
        rows(row_count),
        columns(column_count),
        row_stride(static_cast<std::ptrdiff_t>(column_count)),
        location(where) {}

  /// A vector or a span of numbers, of `std::array`s or of `Point`s, or a dense Eigen matrix.
  template <class Container>
  requires detail::Rows<detail::ElementOf<Container>, Void>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a view has no data().
  BasicMatrixView(Container&& values) : BasicMatrixView(values.data(), values.size()) {
    if constexpr (detail::EigenLike<Container>) {
      rows = static_cast<std::size_t>(values.rows());
      columns = static_cast<std::size_t>(values.cols());
      row_stride = values.rowStride();
      column_stride = values.colStride();
    } else if constexpr (requires { values.location(); }) {
      location = values.location();
    }
  }

  /// What can be written can be read.
  template <class Other>
  requires(std::is_const_v<Void> && !std::is_const_v<Other>)
      BasicMatrixView(const BasicMatrixView<Other>& span)
      : data(span.data),
        scalar(span.scalar),
        rows(span.rows),
        columns(span.columns),
        row_stride(span.row_stride),
        column_stride(span.column_stride),
        location(span.location) {}

  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0; }

  /// `data` with its type.
  /// @throws InvalidInput if the entries are of another type.
  template <Number T>
  [[nodiscard]] auto* entries() const {
    if (scalar != scalar_of<T>) throw InvalidInput("the matrix holds another type of number");
    return static_cast<std::conditional_t<std::is_const_v<Void>, const T, T>*>(data);
  }
};

/// For reading.
using MatrixView = BasicMatrixView<const void>;
/// For writing.
using MatrixSpan = BasicMatrixView<void>;

}  // namespace tetrefine
