#include "arguments.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

namespace tetrefine::c {
namespace {

/// In the order of C's constants, from `TETREFINE_UINT8`.
constexpr std::array scalars{Scalar::uint8,  Scalar::int32,   Scalar::uint32, Scalar::int64,
                             Scalar::uint64, Scalar::float32, Scalar::float64};

/// Marks the view of a null array.
constexpr tetrefine_scalar scalar_of_null = -1;

/// A larger `struct_size` was never set.
constexpr std::size_t max_struct_size = 4096;

std::size_t struct_size_of(const void* given, const std::string& name) {
  const std::size_t size = *static_cast<const std::size_t*>(required(given, name));
  if (size == 0 || size > max_struct_size || size % sizeof size != 0) {
    refuse(name + ".struct_size", size, "the struct's sizeof");
  }
  return size;
}

template <class Void>
BasicMatrixView<Void> read_matrix(const tetrefine_view& given, const std::string& name) {
  BasicMatrixView<Void> view;
  if (!given.data && given.scalar == 0 && given.rows == 0) return view;
  if (given.scalar == scalar_of_null) {
    throw InvalidInput("`" + name + "` is the view of a null array");
  }

  view.scalar = read_scalar(given.scalar, name + ".scalar");
  view.location = either(given.memory, Location::host, Location::device, name + ".memory",
                         "TETREFINE_HOST or TETREFINE_DEVICE");
  view.rows = read_count(given.rows, name + ".rows");
  view.columns = read_count(given.columns, name + ".columns");
  view.row_stride = given.row_stride;
  view.column_stride = given.column_stride;
  view.data = view.empty() ? given.data : required(given.data, name + ".data");
  return view;
}

}  // namespace

void refuse(const std::string& name, std::int64_t value, const char* expected) {
  throw InvalidInput("`" + name + "` is " + std::to_string(value) + ", not " + expected);
}

std::size_t read_count(std::int64_t count, const std::string& name) {
  if (count < 0) refuse(name, count, "a count");
  return static_cast<std::size_t>(count);
}

Domain read_domain(tetrefine_domain domain) {
  return either(domain, Domain::vertices, Domain::cells, "domain",
                "TETREFINE_VERTICES or TETREFINE_CELLS");
}

Scalar read_scalar(tetrefine_scalar scalar, const std::string& name) {
  if (scalar < TETREFINE_UINT8 || scalar > TETREFINE_FLOAT64) {
    refuse(name, scalar, "a type such as TETREFINE_FLOAT64");
  }
  return scalars[scalar - TETREFINE_UINT8];
}

MatrixSpan read_span(const tetrefine_view& view, const std::string& name) {
  return read_matrix<void>(view, name);
}

MatrixView read_view(const tetrefine_view& view, const std::string& name) {
  return read_matrix<const void>(view, name);
}

tetrefine_view lend(const MatrixView& view) {
  const auto position = std::find(scalars.begin(), scalars.end(), view.scalar) - scalars.begin();
  return {.data = const_cast<void*>(view.data),
          .scalar = static_cast<tetrefine_scalar>(TETREFINE_UINT8 + position),
          .memory = view.location == Location::host ? TETREFINE_HOST : TETREFINE_DEVICE,
          .rows = static_cast<std::int64_t>(view.rows),
          .columns = static_cast<std::int64_t>(view.columns),
          .row_stride = view.row_stride,
          .column_stride = view.column_stride};
}

void read_sized(const void* given, void* known, std::size_t known_size, const std::string& name) {
  const std::size_t size = struct_size_of(given, name);
  const std::size_t shared = std::min(size, known_size);
  const auto* bytes = static_cast<const char*>(given);
  if (std::any_of(bytes + shared, bytes + size, [](char byte) { return byte != 0; })) {
    throw InvalidInput("`" + name + "` sets a member that tetrefine " + version() +
                       " does not have");
  }
  std::memcpy(known, given, shared);
}

void write_sized(const void* known, std::size_t known_size, void* given, const std::string& name) {
  const std::size_t size = struct_size_of(given, name);
  std::memset(given, 0, size);
  std::memcpy(given, known, std::min(size, known_size));
  std::memcpy(given, &size, sizeof size);
}

}  // namespace tetrefine::c

tetrefine_view tetrefine_row_major(const void* data, tetrefine_scalar scalar, int64_t rows,
                                   int64_t columns, tetrefine_memory memory) {
  return {const_cast<void*>(data), scalar, memory, rows, columns, columns, 1};
}

tetrefine_view tetrefine_column_major(const void* data, tetrefine_scalar scalar, int64_t rows,
                                      int64_t columns, tetrefine_memory memory) {
  return {const_cast<void*>(data), scalar, memory, rows, columns, 1, rows};
}

tetrefine_view tetrefine_array_view(const tetrefine_array* array) {
  if (!array) return {.scalar = tetrefine::c::scalar_of_null};
  return tetrefine::c::lend(array->view);
}

void tetrefine_array_destroy(tetrefine_array* array) { delete array; }
