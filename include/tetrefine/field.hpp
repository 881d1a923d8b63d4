#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tetrefine {

/// The most values that a field has for one vertex or element.
inline constexpr std::size_t max_field_width = std::size_t{1} << 20;

/// What a field's values mean, which decides how they follow a step.
enum class FieldKind {
  /// Reals are interpolated or mixed, and integers are inherited.
  plain,
  /// As read from a file: a `Mesh` that is given the field chooses its kind, from its name and
  /// its values.
  inferred,
  /// Plain, even if it has few distinct values.
  blended,
  /// On elements: no step moves or blurs the borders between its values.
  material,
  /// Integers on vertices: a new vertex off the surfaces takes no value that only they have.
  boundary_label,
  /// One integer an item. Old items keep theirs, and new ones get higher ones.
  ids,
  /// Reals such as forces and masses, whose sum stays.
  extensive,
  /// It describes the mesh as it was given, so `Mesh::to_host` leaves it out after a change.
  diagnostic,
  /// Plain, on cells: it had too many distinct values for materials. Refinement repeats them, so it
  /// is taken for materials later only if they have become very few.
  varying,
};

/// The kinds as they are spelled above, in their order.
inline constexpr std::array<std::string_view, 9> field_kind_names{
    "plain", "inferred",  "blended",    "material", "boundary_label",
    "ids",   "extensive", "diagnostic", "varying"};

[[nodiscard]] constexpr std::string_view name_of(FieldKind kind) {
  return field_kind_names.at(static_cast<std::size_t>(kind));
}

[[nodiscard]] constexpr std::optional<FieldKind> field_kind_named(std::string_view name) {
  for (std::size_t i = 0; i < field_kind_names.size(); ++i) {
    if (field_kind_names.at(i) == name) return static_cast<FieldKind>(i);
  }
  return std::nullopt;
}

/// Whether the kind is a choice that has been made, which files therefore record.
[[nodiscard]] constexpr bool is_chosen(FieldKind kind) {
  return kind != FieldKind::plain && kind != FieldKind::inferred;
}

/// The type of an array in a file.
enum class StoredType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// Named values, `width` for each vertex or element. Reals are interpolated, integers never.
struct Field {
  using Reals = std::vector<double>;
  using Integers = std::vector<std::int64_t>;

  std::string name;
  int width = 1;
  std::variant<Reals, Integers> values;

  FieldKind kind = FieldKind::plain;
  /// The type that it was read in. It is written in that one too, if the values still fit.
  std::optional<StoredType> stored_as;
  /// The time of the values, in a file that gives one.
  std::optional<double> time;
  /// New ids lie above this too, which counts the items that are gone.
  std::int64_t highest_id = -1;

  [[nodiscard]] Field with_values(std::variant<Reals, Integers> others) const {
    return {name, width, std::move(others), kind, stored_as, time, highest_id};
  }

  /// Fields are equal if their names and values are, however they were stored.
  friend bool operator==(const Field& a, const Field& b) {
    return a.name == b.name && a.width == b.width && a.values == b.values;
  }
};

}  // namespace tetrefine
