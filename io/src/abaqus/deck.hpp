#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/files/file_context.hpp"
#include "common/files/limits.hpp"
#include "common/text/text.hpp"

/// The syntax of an input file, after "Input Syntax Rules" in the Abaqus manual.
namespace tetrefine::io::abaqus {

struct Source {
  FileContext file;
  std::string text;
};

/// A piece of a file, which knows its line when a message needs it.
struct Passage {
  const Source* source = nullptr;
  std::string_view text;

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    source->file.fail_at_line(line(), cause, std::forward<Args>(args)...);
  }
  [[nodiscard]] std::int64_t line() const;
};

/// The comma-separated items of a line.
class Row : public Passage {
 public:
  explicit Row(const Passage& passage) : Passage(passage), rest_(passage.text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  /// Whether all the items that are left are empty.
  [[nodiscard]] bool is_spent() const { return rest_.find_first_not_of(", \t") == rest_.npos; }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// Trimmed, with any quotes. Empty at the end.
  std::string_view item();
  std::int64_t integer();
  /// An empty or missing item is 0.
  double real();

 private:
  /// Takes the item in one pass if it is a number with nothing but spaces before it.
  template <typename Number>
  bool take_plain(Number& value);

  std::string_view rest_;
};

/// A keyword line and its data lines.
struct Card {
  Passage place;
  /// As it is spelled, in capitals.
  std::string title;
  /// In capitals and without blanks, as are the names of the parameters.
  std::string keyword;
  std::map<std::string, std::string_view> parameters;
  /// Runs of data lines, between which there were comments or other files.
  std::vector<Passage> data;
  /// The notes that stand before the card, without their prefix.
  std::vector<Passage> notes;
  bool has_blank_line = false;
  /// The text as it stands: the keyword lines, and all that follows up to the next card.
  std::string_view head;
  std::vector<std::string_view> body;
  /// The file of its parameter `INPUT` is part of its body.
  bool has_read_input = false;

  [[nodiscard]] bool has(const std::string& parameter) const {
    return parameters.contains(parameter);
  }
  /// Throws if the parameter is missing or empty.
  [[nodiscard]] std::string value(const std::string& parameter) const;
  /// Whether the parameter is there, and its value is the word or a start of it.
  [[nodiscard]] bool says(const std::string& parameter, std::string_view word) const;
  /// The keyword line without a parameter, or with another value for it.
  [[nodiscard]] std::string head_with(std::string_view parameter, std::string_view value) const;
  /// About how much there is to parse.
  [[nodiscard]] std::size_t bytes() const;

  /// The data in pieces that can be parsed apart: none ends in a line that may go on.
  [[nodiscard]] std::vector<std::vector<Passage>> pieces() const;

  template <typename Visit>
  void for_each_row(Visit visit) const {
    for_each_row(data, visit);
  }
  template <typename Visit>
  static void for_each_row(const std::vector<Passage>& runs, Visit visit) {
    for (Passage rest : runs) {
      while (!rest.text.empty()) {
        if (const Passage line = take_line(rest); !line.text.empty()) visit(Row(line));
      }
    }
  }

  /// Removes the first line from the passage, and returns it trimmed.
  static Passage take_line(Passage& rest);
};

/// The cards of a file, with those of each `*INCLUDE` in its place.
class DeckText {
 public:
  DeckText(const FileContext& file, Allowance& allowance);
  /// Lets go of the reader's callbacks, so that the text can outlive them.
  void detach();

  [[nodiscard]] const std::vector<Card>& cards() const { return cards_; }
  [[nodiscard]] const std::list<Source>& sources() const { return sources_; }
  /// The lines of the heading, after any that stand before the first card.
  [[nodiscard]] const std::vector<Passage>& heading() const { return heading_; }
  /// What stands before the first card.
  [[nodiscard]] const std::vector<std::string_view>& preamble() const { return preamble_; }
  /// All but the notes.
  [[nodiscard]] const std::vector<Passage>& comments() const { return comments_; }

 private:
  const Source& load(const FileContext& file);
  void read(const FileContext& file, int depth);
  void add_title(const Passage& line);
  void add_card(Card card, int depth);

  Allowance* allowance_;
  /// Passages point into these, so they must not move.
  std::list<Source> sources_;
  std::map<std::filesystem::path, const Source*> path_to_source_;
  std::vector<Card> cards_;
  std::vector<Passage> heading_, comments_, notes_;
  std::vector<std::string_view> preamble_;
};

[[nodiscard]] bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

/// The name that an item spells: without quotes, and without the blanks outside them.
[[nodiscard]] std::string as_label(std::string_view item);

}  // namespace tetrefine::io::abaqus
