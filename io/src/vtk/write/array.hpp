#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "common/files/parallel.hpp"
#include "tetrefine/huge_pages.hpp"
#include "vtk/types.hpp"

namespace tetrefine::io::vtk {

/// Takes an array's values piece by piece.
using Sink = std::function<void(Values)>;

/// An array of a file. Its values are made while it is written, so they take little memory.
struct Array {
  std::string name;
  /// Empty, and of the values' type.
  Values type;
  std::size_t rows = 0;
  int width = 1;
  std::function<void(const Sink&)> stream;
  bool is_global_ids = false;

  [[nodiscard]] std::size_t size_in_bytes() const {
    const std::size_t each = std::visit([](auto values) { return sizeof(values[0]); }, type);
    return rows * static_cast<std::size_t>(width) * each;
  }
};

template <typename Value>
Array view_of(const std::vector<Value>& values, int width) {
  return {{},
          type_of<Value>,
          values.size() / static_cast<std::size_t>(width),
          width,
          [&values](const Sink& sink) { sink(std::span(values)); }};
}

/// Sends `value_at(0)` to `value_at(count - 1)`, in pieces that are worth writing in parallel.
/// `value_at` is called on several threads.
template <typename Value, typename ValueAt>
void generate(const Sink& sink, std::size_t count, ValueAt value_at) {
  constexpr std::size_t piece_size = (std::size_t{1} << 24) / sizeof(Value);
  std::vector<Value> piece;
  for (std::size_t start = 0; start < count; start += piece_size) {
    detail::resize_in_huge_pages(piece, std::min(piece_size, count - start));
    for_each_range(piece.size(), piece_size / 64, [&](std::size_t begin, std::size_t end) {
      std::generate(
          piece.data() + begin, piece.data() + end,
          [value_at, i = start + begin]() mutable { return static_cast<Value>(value_at(i++)); });
    });
    sink(std::span<const Value>(piece));
  }
}

/// The array in the wanted type, or in a wider one if some value does not fit. Its own type is that
/// of `Field::values`.
[[nodiscard]] Array in_type(Array array, StoredType wanted);

}  // namespace tetrefine::io::vtk
