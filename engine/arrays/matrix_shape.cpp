#include "engine/arrays/matrix_shape.hpp"

#include <limits>

namespace tetrefine::detail {
namespace {

std::string shape_of(const MatrixView& view) {
  if (view.columns == 1) return std::to_string(view.rows) + " values";
  return std::to_string(view.rows) + " rows of " + std::to_string(view.columns) + " values";
}

}  // namespace

std::size_t bytes_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::uint8:
      return 1;
    case Scalar::int32:
    case Scalar::uint32:
    case Scalar::float32:
      return 4;
    case Scalar::int64:
    case Scalar::uint64:
    case Scalar::float64:
      return 8;
  }
  throw InvalidInput("a matrix has an unknown type of number");
}

std::size_t bytes_of(Scalar scalar, std::size_t rows, std::size_t columns) {
  constexpr std::size_t most = std::numeric_limits<std::ptrdiff_t>::max();
  if (columns > 0 && rows > most / 8 / columns) {
    throw TooLarge("no memory can hold " + std::to_string(rows) + " rows of " +
                       std::to_string(columns) + " values",
                   0);
  }
  return rows * columns * bytes_of(scalar);
}

MatrixView with_columns(const MatrixView& view, std::size_t columns, const std::string& name) {
  if (view.columns == columns) return view;
  if (view.rows == 0 || (view.columns == 1 && view.rows % columns == 0)) {
    return folded(view, columns);
  }
  throw InvalidInput(name + ": " + shape_of(view) + " where rows of " + std::to_string(columns) +
                     " are needed" + (view.rows == columns ? "; is it transposed?" : ""));
}

MatrixView with_rows(const MatrixView& view, std::size_t count, const char* items,
                     const std::string& name) {
  if (view.rows == count && view.columns > 0) return view;
  throw InvalidInput(name + ": " + shape_of(view) + " for " + std::to_string(count) + " " + items +
                     (view.columns == count ? "; is it transposed?" : ""));
}

MatrixView as_column(const MatrixView& view, std::size_t count, const char* items,
                     const std::string& name) {
  return with_columns(with_rows(view, count, items, name), 1, name);
}

}  // namespace tetrefine::detail
