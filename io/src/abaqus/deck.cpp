#include "abaqus/deck.hpp"

#include <algorithm>
#include <utility>

#include "abaqus/card_rules.hpp"
#include "abaqus/conventions.hpp"
#include "abaqus/keywords.hpp"
#include "common/files/line_ends.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

namespace fs = std::filesystem;

constexpr int max_include_depth = 16;
/// The length of the longest path. A name is repeated in many places, so it needs a limit.
constexpr std::size_t max_parameter_bytes = 4096;
/// What a card, or opening a file, costs beyond its text.
constexpr std::size_t card_bytes = 64, include_bytes = 4096;

void add_parameters(Card& card, Row& row) {
  while (!row.at_end()) {
    const std::string_view item = row.item();
    const std::size_t sign = std::min(item.find('='), item.size());
    const std::string name = upper_case(as_label(item.substr(0, sign)));
    if (!name.empty())
      card.parameters[name] = trimmed(item.substr(std::min(sign + 1, item.size())));
  }
}

/// A keyword line that ends in a comma goes on. Some programs leave a comma there before the data,
/// so the next line must also look like parameters.
bool continues(std::string_view line, Passage rest) {
  if (!line.ends_with(',')) return false;
  const std::string_view next = Card::take_line(rest).text;
  const std::string first = upper_case(trimmed(next.substr(0, next.find(','))));
  const auto starts = [&](std::string_view flag) {
    return first.size() >= 3 && flag.starts_with(first);
  };
  return !next.starts_with('*') && (next.find('=') != std::string_view::npos ||
                                    starts("GENERATE") || starts("INTERNAL") || starts("UNSORTED"));
}

Card read_keyword(const Passage& line, Passage& rest) {
  Row row(line);
  Card card{.place = line, .title = upper_case(row.item())};
  card.keyword = as_label(card.title).substr(1);
  add_parameters(card, row);
  while (continues(row.text, rest)) {
    row = Row(Card::take_line(rest));
    add_parameters(card, row);
  }
  return card;
}

/// Decks made on Windows use its separators, and are careless of letter case. Empty if it is
/// missing.
fs::path find_input(const Card& card, const fs::path& folder) {
  std::string name = card.value("INPUT");
  std::ranges::replace(name, '\\', '/');
  std::error_code error;
  for (const fs::path& base : {folder, card.place.source->file.path().parent_path()}) {
    fs::path path = base / name;
    if (fs::is_regular_file(path, error)) return path;
    for (const auto& entry :
         fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", error)) {
      if (lower_case(entry.path().filename().string()) == lower_case(path.filename().string()) &&
          entry.is_regular_file(error)) {
        return entry.path();
      }
    }
  }
  return {};
}

/// Where the first piece of the text ends, or `npos` if it is all one.
std::size_t piece_size(std::string_view text) {
  constexpr std::size_t least_bytes = std::size_t{1} << 17;
  std::size_t end = text.find('\n', least_bytes);
  while (end != text.npos && trimmed(text.substr(0, end)).ends_with(',')) {
    end = text.find('\n', text.find_first_not_of(" \t\r\n", end));
  }
  return end;
}

/// Removes the lines before the next that holds a star, as they can only be data, and returns them.
std::string_view take_lines_without_star(std::string_view& text) {
  const std::string_view lines = text.substr(0, text.substr(0, text.find('*')).rfind('\n') + 1);
  text.remove_prefix(lines.size());
  return trimmed(lines);
}

[[noreturn]] void fail_for_lack_of_keyword(const Passage& line) {
  line.fail("expected a keyword such as *NODE, found {}", excerpt(line.text));
}

}  // namespace

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string as_label(std::string_view item) {
  std::string label;
  bool is_quoted = false;
  for (const char c : item) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || !is_blank(c)) {
      label += c;
    }
  }
  return as_utf8(label);
}

std::int64_t Passage::line() const {
  return 1 + std::count(source->text.data(), text.data(), '\n');
}

std::string_view Row::item() {
  std::size_t size = 0;
  for (bool is_quoted = false; size < rest_.size() && (is_quoted || rest_[size] != ','); ++size) {
    if (rest_[size] == '"') is_quoted = !is_quoted;
  }
  const std::string_view found = trimmed(rest_.substr(0, size));
  rest_.remove_prefix(std::min(size + 1, rest_.size()));
  return found;
}

template <typename Number>
bool Row::take_plain(Number& value) {
  const char* first = rest_.data();
  const char* const last = first + rest_.size();
  while (first != last && *first == ' ') ++first;
  const char* const end = parse_prefix(first, last, value);
  if (end == nullptr || (end != last && *end != ',')) return false;
  rest_ = {end == last ? end : end + 1, last};
  return true;
}

std::int64_t Row::integer() {
  if (std::int64_t value = 0; take_plain(value)) return value;
  const std::string_view found = item();
  if (const auto value = parse<std::int64_t>(found)) return *value;
  fail("expected a whole number, found {}", found.empty() ? "nothing" : excerpt(found));
}

double Row::real() {
  if (double value = 0; take_plain(value)) return value;
  const std::string_view found = item();
  if (found.empty()) return 0;
  if (const auto value = parse<double>(found)) return *value;
  // Fortran has more letters for the exponent, and needs none before its sign.
  std::string fortran = upper_case(found);
  if (const std::size_t mark = fortran.find_first_of("DEQ+-", 1); mark != std::string::npos)
    fortran.replace(mark, fortran[mark] == '+' || fortran[mark] == '-' ? 0 : 1, "E");
  if (const auto value = parse<double>(fortran)) return *value;
  fail("expected a number, found {}", excerpt(found));
}

std::string Card::value(const std::string& parameter) const {
  const std::string_view text = has(parameter) ? parameters.at(parameter) : "";
  const bool is_bare_path = parameter == "INPUT" && !text.starts_with('"');
  std::string found = is_bare_path ? std::string(text) : as_label(text);
  if (found.empty()) place.fail("{} needs the parameter {}", printable(title), parameter);
  if (found.size() > max_parameter_bytes) {
    place.fail("the value of {} is longer than {} bytes", parameter, max_parameter_bytes);
  }
  return found;
}

bool Card::says(const std::string& parameter, std::string_view word) const {
  return has(parameter) && word.starts_with(upper_case(value(parameter)));
}

std::string Card::head_with(std::string_view parameter, std::string_view value) const {
  Row row({place.source, head});
  std::string line(row.item());
  while (!row.at_end()) {
    const std::string_view item = row.item();
    const std::string name = upper_case(as_label(item.substr(0, item.find('='))));
    if (!parameter.starts_with(name)) line += fmt::format(", {}", item);
  }
  return value.empty() ? line : fmt::format("{}, {}={}", line, parameter, value);
}

std::size_t Card::bytes() const {
  std::size_t total = card_bytes + place.text.size();
  for (const auto& [name, value] : parameters) total += value.size();
  for (const Passage& run : data) total += run.text.size();
  for (const Passage& note : notes) total += note.text.size();
  return total;
}

std::vector<std::vector<Passage>> Card::pieces() const {
  std::vector<std::vector<Passage>> found(1);
  for (Passage rest : data) {
    for (std::size_t size; (size = piece_size(rest.text)) < rest.text.size();
         found.emplace_back()) {
      found.back().push_back({rest.source, rest.text.substr(0, size)});
      rest.text.remove_prefix(size);
    }
    found.back().push_back(rest);
  }
  return found;
}

Passage Card::take_line(Passage& rest) {
  return {rest.source, trimmed(take_until(rest.text, '\n'))};
}

DeckText::DeckText(const FileContext& file, Allowance& allowance) : allowance_(&allowance) {
  read(file, 0);
  if (cards_.empty() && !heading_.empty()) fail_for_lack_of_keyword(heading_.front());
  for (const Card& card : cards_) {
    if (card.keyword == "HEADING") card.for_each_row([&](Row row) { heading_.push_back(row); });
  }
}

void DeckText::detach() {
  allowance_ = nullptr;
  for (Source& source : sources_) source.file = FileContext(source.file.path());
}

const Source& DeckText::load(const FileContext& file) {
  std::error_code no_path;  // as for a pipe
  const Source*& source = path_to_source_[fs::canonical(file.path(), no_path)];
  if (source == nullptr) {
    source = &sources_.emplace_back(Source{file, read_with_line_feeds(file)});
    allowance_->add_file(source->text.size());
  }
  // A card takes many times the memory of its line.
  allowance_->spend(1, include_bytes + 16 * source->text.size(), "its repeated includes");
  return *source;
}

void DeckText::read(const FileContext& file, int depth) {
  const Source& source = load(file);
  Passage rest{&source, without_byte_order_mark(source.text)};
  bool follows_data = false;
  const char* body_start = rest.text.data();
  const auto end_body = [&](const char* end) {
    if (end != body_start)
      (cards_.empty() ? preamble_ : cards_.back().body).emplace_back(body_start, end);
  };
  while (!rest.text.empty()) {
    const char* const line_start = rest.text.data();
    const Passage line = Card::take_line(rest);
    if (line.text.empty()) {
      if (!cards_.empty()) cards_.back().has_blank_line = true;
      continue;
    }
    const bool is_data = !line.text.starts_with('*');
    if (is_data && cards_.empty()) {
      add_title(line);
    } else if (is_data && follows_data) {
      std::string_view& run = cards_.back().data.back().text;
      const std::string_view more = take_lines_without_star(rest.text);
      const std::string_view last = more.empty() ? line.text : more;
      run = {run.data(), last.data() + last.size()};
    } else if (is_data) {
      cards_.back().data.push_back(line);
    } else if (line.text.starts_with(note_prefix)) {
      notes_.push_back({&source, line.text.substr(note_prefix.size())});
    } else if (line.text.starts_with("**")) {
      comments_.push_back(line);
    } else {
      end_body(line_start);
      Card card = read_keyword(line, rest);
      body_start = rest.text.data();
      card.head = {line_start, body_start};
      add_card(std::move(card), depth);
    }
    follows_data = is_data;
  }
  end_body(rest.text.data());
  if (follows_data) file.warn_if_cut(source.text);
}

void DeckText::add_title(const Passage& line) {
  if (parse<std::int64_t>(Row(line).item())) fail_for_lack_of_keyword(line);
  heading_.push_back(line);
}

void DeckText::add_card(Card card, int depth) {
  const bool is_mesh = spell_out(card), is_include = card.keyword == "INCLUDE";
  fs::path input;
  if (is_include || (card.has("INPUT") && (is_mesh || rule_for(card).has_rows_in_input()))) {
    input = find_input(card, sources_.front().file.path().parent_path());
    card.has_read_input = !input.empty();
    if (input.empty() && is_mesh)
      card.place.fail("there is no file {} to include", excerpt(card.value("INPUT")));
    if (depth == max_include_depth) {
      card.place.fail("files include each other without end, or more than {} deep",
                      max_include_depth);
    }
  }
  if (!is_include) {
    card.notes = std::exchange(notes_, {});
    cards_.push_back(std::move(card));
  }
  if (!input.empty()) read(sources_.front().file.other(input), depth + 1);
}

}  // namespace tetrefine::io::abaqus
