#pragma once

// Cuts the text of an expression into tokens, and points at the mistakes in it.

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "tetrefine/errors.hpp"

namespace tetrefine::expression {

struct Token {
  enum class Kind { number, name, quoted_name, symbol, end };

  Kind kind = Kind::end;
  /// Without the quotes, if any.
  std::string_view text;
  /// In bytes from the start of the expression.
  std::size_t offset = 0;
  double number = 0;

  [[nodiscard]] bool is(std::string_view symbol) const {
    return kind == Kind::symbol && text == symbol;
  }
};

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// All that is not ASCII counts as a letter.
inline bool is_name_part(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

inline std::string in_quotes(std::string_view text) {
  const char quote = text.find('\'') == text.npos ? '\'' : text.find('"') == text.npos ? '"' : '`';
  return quote + std::string(text) + quote;
}

/// A name as it must be written in an expression.
inline std::string spelling(const std::string& name) {
  const bool is_plain =
      !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_part);
  return is_plain ? name : in_quotes(name);
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Token next() {
    while (offset_ < text_.size() && is_space(text_[offset_])) ++offset_;
    const std::string_view rest = text_.substr(offset_);
    if (rest.empty()) return take(Token::Kind::end, 0);
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1])))
      return number(rest);
    if (is_name_part(rest[0])) {
      return take(Token::Kind::name, std::ranges::find_if_not(rest, is_name_part) - rest.begin());
    }
    return rest[0] == '\'' || rest[0] == '"' || rest[0] == '`' ? quoted_name(rest) : symbol(rest);
  }

  /// Throws `cause` and `advice`, over the text with a caret under the byte at `offset`.
  [[noreturn]] void fail(std::size_t offset, const std::string& cause,
                         const std::string& advice = "") const {
    const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
    const auto column = std::ranges::count_if(text_.substr(0, offset), starts_character);
    std::string line(text_);
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' '; }, ' ');
    throw InvalidExpression(cause + " at character " + std::to_string(column + 1) +
                            (advice.empty() ? "" : "; " + advice) + "\n  " + line + "\n  " +
                            std::string(column, ' ') + '^');
  }

 private:
  Token take(Token::Kind kind, std::size_t length) {
    const Token token{kind, text_.substr(offset_, length), offset_};
    offset_ += length;
    return token;
  }

  Token number(std::string_view rest) {
    double value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc{}) fail(offset_, "number out of range");
    Token token = take(Token::Kind::number, end - rest.data());
    token.number = value;
    return token;
  }

  Token quoted_name(std::string_view rest) {
    const std::size_t close = rest.find(rest[0], 1);
    if (close == rest.npos) fail(offset_, "unclosed quote");
    Token token = take(Token::Kind::quoted_name, close + 1);
    token.text = rest.substr(1, close - 1);
    return token;
  }

  Token symbol(std::string_view rest) {
    for (const std::string_view pair : {"**", "==", "!=", "<=", ">=", "&&", "||"}) {
      if (rest.starts_with(pair)) return take(Token::Kind::symbol, 2);
    }
    const auto is_one_of = [&](std::string_view set) { return set.find(rest[0]) != set.npos; };
    if (is_one_of("+-*/%^<>!?:,()[]")) return take(Token::Kind::symbol, 1);
    fail(offset_, "unexpected " + (rest[0] < ' ' ? "control code" : in_quotes(rest.substr(0, 1))),
         is_one_of("=&|") ? "did you mean " + in_quotes(std::string(2, rest[0])) + "?"
                          : "a name with such a character goes in quotes");
  }

  std::string_view text_;
  std::size_t offset_ = 0;
};

}  // namespace tetrefine::expression
