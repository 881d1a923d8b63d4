#include "vtk/read/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tetrefine::io::vtk {
namespace {

template <typename Value>
bool parse_value(std::string_view word, Value& value) {
  const char* last = word.data() + word.size();
  const char* first = skip_plus(word.data(), last);
  if constexpr (std::is_integral_v<Value>) {
    const auto [end, error] = std::from_chars(first, last, value);
    return error == std::errc{} && end == last;
  } else {
    // A value that is too small for the type becomes 0, and one that is too large infinity.
    const auto [end, error] = fast_float::from_chars(first, last, value);
    return error != std::errc::invalid_argument && end == last &&
           !(std::isinf(value) && std::ranges::any_of(word, is_digit));
  }
}

}  // namespace

Numbers parse_numbers(Scanner& words, StoredType type, std::size_t count,
                      const std::function<void(std::string_view)>& refuse) {
  return visit_type(type, [&]<typename Value>(std::span<const Value>) {
    return collect(count, [&] {
      Value value{};
      if (const std::string_view word = words.word(); !parse_value(word, value)) refuse(word);
      return value;
    });
  });
}

Numbers unpack_bits(const Numbers& bytes, std::size_t count) {
  Field::Integers bits(count);
  for (std::size_t i = 0; i < count; ++i) {
    bits[i] = std::get<Field::Integers>(bytes)[i / 8] >> (7 - i % 8) & 1;
  }
  return bits;
}

bool make_integers(Numbers& numbers) {
  const auto* reals = std::get_if<Field::Reals>(&numbers);
  if (reals == nullptr) return true;
  const auto is_whole = [](double v) { return v == std::trunc(v) && std::abs(v) < 0x1p63; };
  if (!std::ranges::all_of(*reals, is_whole)) return false;
  numbers = Field::Integers(reals->begin(), reals->end());
  return true;
}

void give_kind(Field& field, FieldKind kind) {
  if (kind == FieldKind::ids && field.width != 1) return;
  const bool needs_integers = kind == FieldKind::ids || kind == FieldKind::boundary_label;
  if (needs_integers && !make_integers(field.values)) return;
  const auto* integers = std::get_if<Field::Integers>(&field.values);
  if (kind == FieldKind::extensive && integers != nullptr) {
    field.values = Field::Reals(integers->begin(), integers->end());
  }
  field.kind = kind;
}

}  // namespace tetrefine::io::vtk
