#include "tetgen/table.hpp"

#include <utility>

#include "common/limits.hpp"
#include "common/line_ends.hpp"
#include "common/records.hpp"
#include "tetgen/layout.hpp"

namespace tetrefine::io::tetgen {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

}  // namespace

std::int32_t read_marker(Scanner& row) {
  const std::int64_t value = row.at_row_end() ? 0 : row.number<std::int64_t>();
  if (!std::in_range<std::int32_t>(value)) row.fail("the marker {} does not fit in 32 bits", value);
  return static_cast<std::int32_t>(value);
}

void skip_extra_columns(Scanner& row) {
  while (!row.at_row_end()) row.word();
}

void read_attributes(Scanner& row, std::vector<Field>& fields) {
  for (Field& field : fields) {
    const auto read = [&]<typename Value>(std::vector<Value>& values) {
      for (int i = 0; i < field.width; ++i) values.push_back(row.number<Value>());
    };
    std::visit(read, field.values);
  }
}

void append_attributes(std::vector<Field>& fields, const std::vector<Field>& more) {
  for (std::size_t i = 0; i < more.size(); ++i) {
    const auto add = [&]<typename Values>(Values& values) {
      append(values, std::get<Values>(more[i].values));
    };
    std::visit(add, fields[i].values);
  }
}

Table::Table(const std::filesystem::path& path, const WarningHandler& on_warning)
    : file_(path, on_warning),
      text_(read_with_line_feeds(file_)),
      scanner_(file_, without_byte_order_mark(text_)) {
  file_.warn_if_cut(text_);
  blank_comments();
  if (text_.find(',') != std::string::npos) std::ranges::replace(text_, ',', ' ');
}

/// In place, so that messages still give the right line.
void Table::blank_comments() {
  for (auto start = text_.find('#'); start != std::string::npos; start = text_.find('#', start)) {
    const std::size_t size = std::min(text_.find('\n', start), text_.size()) - start;
    std::string_view comment(&text_[start], size);
    if (comment.ends_with('\r')) comment.remove_suffix(1);
    if (comment.starts_with(note_prefix))
      notes_.push_back(as_utf8(comment.substr(note_prefix.size())));
    std::fill_n(&text_[start], size, ' ');
  }
}

std::int64_t Table::number_or(std::int64_t absent) {
  return scanner_.at_row_end() ? absent : scanner_.number<std::int64_t>();
}

void Table::end_row() {
  skip_extra_columns(scanner_);
  scanner_.end_row();
}

void Table::end_rows(std::size_t count, std::string_view noun) {
  if (parse<std::int64_t>(scanner_.word())) {
    scanner_.fail("the header announces {}, but more follow", counted(count, noun));
  }
}

std::vector<std::string_view> Table::notes(std::string_view word) const {
  std::vector<std::string_view> found;
  for (std::string_view note : notes_) {
    if (take_word(note) == word) found.push_back(note);
  }
  return found;
}

std::vector<Group> Table::group_names(int dimension) const {
  std::vector<Group> groups;
  for (std::string_view note : notes("group")) {
    const auto number = parse<std::int64_t>(take_word(note));
    if (!number || !std::in_range<std::int32_t>(*number)) continue;
    groups.push_back({dimension, static_cast<std::int32_t>(*number), std::string(note)});
  }
  return groups;
}

std::vector<Field> Table::named_fields() const {
  std::vector<Field> fields;
  for (std::string_view note : notes("field")) {
    const std::int64_t width = parse<std::int64_t>(take_word(note)).value_or(0);
    if (width < 1 || std::cmp_greater(width, max_field_width)) return {};
    const bool is_integer = take_word(note) == "integer";
    fields.push_back({std::string(note), static_cast<int>(width), Field::Reals()});
    if (is_integer) fields.back().values = Field::Integers();
  }
  return fields;
}

std::size_t Table::named_columns() const {
  std::size_t columns = 0;
  for (const Field& field : named_fields()) columns += static_cast<std::size_t>(field.width);
  return columns;
}

std::vector<Field> Table::attribute_fields(std::size_t columns) const {
  if (named_columns() == columns) return named_fields();
  check_field_count(file_, columns, "attribute");
  std::vector<Field> fields;
  for (std::size_t i = 1; i <= columns; ++i) {
    fields.push_back({i == 1 ? "attribute" : fmt::format("attribute_{}", i), 1, Field::Reals()});
  }
  return fields;
}

}  // namespace tetrefine::io::tetgen
