#include "common/mesh/notes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/mesh/mesh_queries.hpp"
#include "common/records/number_index.hpp"
#include "common/records/stored_types.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io {
namespace {

/// A note that means nothing here is passed over.
void add_detail(Field& field, std::string_view word, std::string_view value) {
  auto* integers = std::get_if<Field::Integers>(&field.values);
  if (word == "kind") {
    field.kind = field_kind_named(value).value_or(field.kind);
  } else if (word == "time") {
    field.time = parse<double>(value);
  } else if (word == "large" && integers != nullptr) {
    integers->push_back(parse<std::int64_t>(value).value_or(0));
  } else if (word == "stored") {
    field.stored_as = stored_type_named(value);
  }
}

template <typename Lines>
std::vector<Field> parse_field_notes(const Lines& notes) {
  std::vector<Field> fields;
  for (std::string_view note : notes) {
    const std::string_view word = take_until(note, ' ');
    if (word != "field") {
      if (!fields.empty()) add_detail(fields.back(), word, trimmed(note));
      continue;
    }
    const std::int64_t width = parse<std::int64_t>(take_until(note, ' ')).value_or(0);
    if (width < 1 || std::cmp_greater(width, max_field_width)) return {};
    const bool is_integer = take_until(note, ' ') == "integer";
    fields.push_back({std::string(note), static_cast<int>(width), Field::Reals()});
    if (is_integer) fields.back().values = Field::Integers();
  }
  return fields;
}

std::optional<Field::Integers> exact_integers(const Field::Reals& reals,
                                              const Field::Integers& large) {
  Field::Integers integers;
  integers.reserve(reals.size());
  auto next_large = large.begin();
  for (const double value : reals) {
    if (value != std::trunc(value)) return std::nullopt;
    if (!may_be_rounded(value)) {
      integers.push_back(static_cast<std::int64_t>(value));
    } else if (next_large != large.end() && static_cast<double>(*next_large) == value) {
      integers.push_back(*next_large++);
    } else {
      return std::nullopt;
    }
  }
  return integers;
}

}  // namespace

std::string prefix_for(std::string_view owner) { return fmt::format("{}{} ", note_prefix, owner); }

bool needs_notes(const Field& field) {
  return holds_alternative<Field::Integers>(field.values) || is_chosen(field.kind) ||
         field.stored_as.value_or(StoredType::float64) != StoredType::float64;
}

std::string field_notes(std::string_view prefix, const Field& field) {
  const bool is_real = holds_alternative<Field::Reals>(field.values);
  std::string text = fmt::format("{}field {} {} {}\n", prefix, field.width,
                                 is_real ? "real" : "integer", printable(field.name));
  if (is_chosen(field.kind)) text += fmt::format("{}kind {}\n", prefix, name_of(field.kind));
  if (field.stored_as) {
    text += fmt::format("{}stored {}\n", prefix,
                        stored_type_names.at(static_cast<std::size_t>(*field.stored_as)));
  }
  if (field.time) text += fmt::format("{}time {}\n", prefix, *field.time);
  return text;
}

std::string large_value_notes(std::string_view prefix, const Field& field,
                              std::span<const Index> rows) {
  std::string text;
  const auto* values = std::get_if<Field::Integers>(&field.values);
  if (values == nullptr) return text;
  const auto add = [&](std::span<const std::int64_t> some) {
    for (const std::int64_t value : some) {
      if (may_be_rounded(static_cast<double>(value)))
        text += fmt::format("{}large {}\n", prefix, value);
    }
  };
  const auto width = static_cast<std::size_t>(field.width);
  if (rows.empty()) add(*values);
  for (const Index row : rows) add(std::span(*values).subspan(row * width, width));
  return text;
}

std::string node_notes(std::string_view word, std::span<const Index> vertices,
                       const NodeNumbers& numbers) {
  constexpr std::size_t per_line = 10;  // other programs read lines of limited length
  std::string text;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (i % per_line == 0) text.append(note_prefix).append(word);
    text += fmt::format(" {}", numbers.of(vertices[i]));
    if ((i + 1) % per_line == 0 || i + 1 == vertices.size()) text += '\n';
  }
  return text;
}

void Notes::add(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with(note_prefix)) notes_.push_back(as_utf8(line.substr(note_prefix.size())));
  }
}

std::vector<std::string_view> Notes::after(std::string_view word) const {
  std::vector<std::string_view> found;
  for (std::string_view note : notes_) {
    if (take_until(note, ' ') == word) found.push_back(note);
  }
  return found;
}

std::vector<Field> Notes::fields() const { return parse_field_notes(notes_); }

std::vector<Field> Notes::fields_of(std::string_view owner) const {
  return parse_field_notes(after(owner));
}

std::vector<Index> Notes::vertices(std::string_view word, const FileContext& file,
                                   const MeshData& mesh) const {
  std::vector<Index> vertices;
  const std::vector<std::string_view> lists = after(word);
  if (lists.empty()) return vertices;
  const NumberIndex nodes(file, mesh.vertex_numbers, "node");
  for (std::string_view list : lists) {
    for (list = trimmed(list); !list.empty(); list = trimmed(list)) {
      const auto number = parse<std::int64_t>(take_until(list, ' '));
      vertices.push_back(number ? nodes.find(*number) : no_index);
    }
  }
  if (const std::size_t absent = std::erase(vertices, no_index); absent > 0) {
    file.leave_out("the note \"{}\" on {} that the file lacks", word, counted(absent, "node"));
  }
  sort_distinct(vertices);
  return vertices;
}

void restore_field(Field& field, const Field& noted) {
  const auto* reals = std::get_if<Field::Reals>(&field.values);
  if (reals == nullptr) return;
  if (const auto* large = std::get_if<Field::Integers>(&noted.values)) {
    std::optional<Field::Integers> integers = exact_integers(*reals, *large);
    if (!integers) return;
    field.values = std::move(*integers);
  }
  field.kind = noted.kind;
  field.stored_as = noted.stored_as;
  if (!field.time) field.time = noted.time;
}

}  // namespace tetrefine::io
