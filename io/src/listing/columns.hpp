#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tetrefine/field.hpp"

/// Names of limited length, and fields in formats that store each component under a name.
namespace tetrefine::io {

/// The longest start of so many bytes that splits no character.
[[nodiscard]] std::string_view cut_to(std::string_view text, std::size_t max_size);

/// With the number of copies of each, so that many names that start alike need no search.
using TakenNames = std::map<std::string, int>;

/// The stem, cut or numbered as need be, and the suffix. It is added to those that are taken.
[[nodiscard]] std::string take_name(std::string_view stem, std::string_view suffix,
                                    std::size_t max_size, TakenNames& taken);

/// With an underscore for each of those characters, and no blanks at its ends.
[[nodiscard]] std::string allowed_name(std::string_view name, std::string_view forbidden);

struct ColumnStyle {
  /// The suffixes. Fields of other widths get _1, _2 and so on.
  std::array<std::string_view, 3> vector;
  std::array<std::string_view, 6> tensor;
  std::size_t max_size;
  std::string_view forbidden;
};

/// One for each component of each field.
[[nodiscard]] std::vector<std::string> column_names(std::span<const Field> fields,
                                                    const ColumnStyle& style);

/// Of a field of reals.
[[nodiscard]] std::vector<double> column_of(const Field& field, int component);

/// Makes the noted fields of the columns if they bear those names, and else joins them by their
/// suffixes. They are reals of equal length.
void join_columns(std::vector<Field>& columns, std::span<const Field> noted,
                  const ColumnStyle& style);

}  // namespace tetrefine::io
