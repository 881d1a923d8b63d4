#include "listing/columns.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "common/text/text.hpp"

namespace tetrefine::io {
namespace {

/// The name and the width of the field that starts with the first column.
Field field_at(std::span<const Field> columns, const ColumnStyle& style) {
  const std::string& first = columns.front().name;
  using Suffixes = std::span<const std::string_view>;
  for (const Suffixes suffixes : {Suffixes(style.tensor), Suffixes(style.vector)}) {
    if (columns.size() < suffixes.size() || first.size() <= suffixes[0].size()) continue;
    const std::string stem = first.substr(0, first.size() - suffixes[0].size());
    const auto fits = [&](std::string_view suffix, const Field& column) {
      return column.name == stem + std::string(suffix);
    };
    if (std::equal(suffixes.begin(), suffixes.end(), columns.begin(), fits))
      return {stem, static_cast<int>(suffixes.size())};
  }
  return {first};
}

}  // namespace

std::string_view cut_to(std::string_view text, std::size_t max_size) {
  while (max_size > 0 && max_size < text.size() && (text[max_size] & 0xC0) == 0x80) --max_size;
  return text.substr(0, max_size);
}

std::string take_name(std::string_view stem, std::string_view suffix, std::size_t max_size,
                      TakenNames& taken) {
  const auto ending_in = [&](std::string_view end) {
    return fmt::format("{}{}", trimmed(cut_to(stem, max_size - end.size())), end);
  };
  const auto [first, is_new] = taken.try_emplace(ending_in(suffix));
  if (is_new && !first->first.empty()) return first->first;
  while (true) {
    std::string name = ending_in(fmt::format("_{}{}", ++first->second + 1, suffix));
    if (taken.try_emplace(name).second) return name;
  }
}

std::string allowed_name(std::string_view name, std::string_view forbidden) {
  std::string allowed = printable(trimmed(name));
  std::ranges::replace_if(
      allowed, [&](char c) { return forbidden.find(c) != forbidden.npos; }, '_');
  return allowed;
}

std::vector<std::string> column_names(std::span<const Field> fields, const ColumnStyle& style) {
  std::vector<std::string> names;
  TakenNames taken{{"GridLocation", 0}};  // its place in CGNS
  for (const Field& field : fields) {
    const std::string stem = allowed_name(field.name, style.forbidden);
    for (int i = 0; i < field.width; ++i) {
      std::string suffix = field.width == 1 ? "" : fmt::format("_{}", i + 1);
      if (field.width == 3) suffix = style.vector.at(i);
      if (field.width == 6) suffix = style.tensor.at(i);
      names.push_back(take_name(stem, suffix, style.max_size, taken));
    }
  }
  return names;
}

std::vector<double> column_of(const Field& field, int component) {
  const auto& values = std::get<Field::Reals>(field.values);
  std::vector<double> column(values.size() / field.width);
  for (std::size_t i = 0; i < column.size(); ++i) column[i] = values[i * field.width + component];
  return column;
}

void join_columns(std::vector<Field>& columns, std::span<const Field> noted,
                  const ColumnStyle& style) {
  std::size_t noted_count = 0;
  for (const Field& field : noted) noted_count += field.width;
  const bool are_noted = noted_count == columns.size() &&
                         std::ranges::equal(columns, column_names(noted, style), {}, &Field::name);
  std::vector<Field> fields;
  for (std::span<Field> rest = columns; !rest.empty(); rest = rest.subspan(fields.back().width)) {
    const Field head = are_noted ? noted[fields.size()] : field_at(rest, style);
    const std::size_t width = head.width;
    Field::Reals values(width * std::get<Field::Reals>(rest[0].values).size());
    for (std::size_t k = 0; k < width; ++k) {
      const auto column = std::get<Field::Reals>(std::move(rest[k].values));
      for (std::size_t i = 0; i < column.size(); ++i) values[i * width + k] = column[i];
    }
    fields.push_back({head.name, head.width, std::move(values)});
    fields.back().time = rest[0].time;
  }
  columns = std::move(fields);
}

}  // namespace tetrefine::io
