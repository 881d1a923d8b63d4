#pragma once

// Checks of a caller's matrix that need no look at its entries. Each takes the matrix's name, for
// the message.

#include <string>

#include "tetrefine/matrix_view.hpp"

namespace tetrefine::detail {

[[nodiscard]] std::size_t bytes_of(Scalar scalar);

[[nodiscard]] constexpr bool is_real(Scalar scalar) {
  return scalar == Scalar::float32 || scalar == Scalar::float64;
}

/// See `MeshData::coordinate_epsilon`.
[[nodiscard]] constexpr double epsilon_of(Scalar scalar) {
  return scalar == Scalar::float32 ? 0x1p-23 : 0x1p-52;
}

/// Whether the rows follow each other with no gaps.
template <class Void>
[[nodiscard]] bool is_dense(const BasicMatrixView<Void>& view) {
  return (view.columns == 1 || view.column_stride == 1) &&
         (view.rows == 1 || view.row_stride == static_cast<std::ptrdiff_t>(view.columns));
}

/// @throws TooLarge if they cannot be counted.
[[nodiscard]] std::size_t bytes_of(Scalar scalar, std::size_t rows, std::size_t columns);

/// A single column, cut into rows.
template <class Void>
[[nodiscard]] BasicMatrixView<Void> folded(BasicMatrixView<Void> view, std::size_t columns) {
  view.rows /= columns;
  view.columns = columns;
  view.column_stride = view.row_stride;
  view.row_stride *= static_cast<std::ptrdiff_t>(columns);
  return view;
}

/// The matrix with this many columns, which it must have unless it is flat.
[[nodiscard]] MatrixView with_columns(const MatrixView& view, std::size_t columns,
                                      const std::string& name);

/// The same for rows, one for each of `count` things that are called `items`.
[[nodiscard]] MatrixView with_rows(const MatrixView& view, std::size_t count, const char* items,
                                   const std::string& name);

/// The matrix as one value for each item.
[[nodiscard]] MatrixView as_column(const MatrixView& view, std::size_t count, const char* items,
                                   const std::string& name);

}  // namespace tetrefine::detail
