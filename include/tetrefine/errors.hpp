#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

/// Words for a user. They may name an option, which a program can spell as its own users know it.
struct Message : std::string {
  /// Where the text has the option's name, which is that of its member.
  std::size_t option_start = 0;
  std::size_t option_size = 0;

  Message(std::string text) : std::string(std::move(text)) {}
  Message(const char* text) : std::string(text) {}
  Message(const std::string& before, const std::string& option, const std::string& after)
      : std::string(before + option + after),
        option_start(before.size()),
        option_size(option.size()) {}

  /// Empty if it names none.
  [[nodiscard]] std::string option() const { return substr(option_start, option_size); }
  /// The text, with the option called `name`.
  [[nodiscard]] std::string spelled(const std::string& name) const {
    return substr(0, option_start) + name + substr(option_start + option_size);
  }
  [[nodiscard]] Message after(const std::string& prefix) const {
    return {prefix + substr(0, option_start), option(), substr(option_start + option_size)};
  }
};

/// The base of all that tetrefine throws. The message is fit to show to a user.
class Error : public std::runtime_error {
 public:
  explicit Error(Message message) : std::runtime_error(message), message_(std::move(message)) {}

  [[nodiscard]] const Message& message() const { return message_; }

 private:
  Message message_;
};

/// An argument, array or file is malformed.
class InvalidInput : public Error {
 public:
  using Error::Error;
};

/// An expression has a mistake. The message shows the text, with a mark under the place.
class InvalidExpression : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

/// Cells are flat or folded, or more than two share a face. The message names the first.
class InvalidMesh : public InvalidInput {
 public:
  InvalidMesh(const std::string& message, std::vector<Index> cells)
      : InvalidInput(message), cells_(std::move(cells)) {}

  /// All the offending cells, ascending.
  [[nodiscard]] const std::vector<Index>& cells() const { return cells_; }

 private:
  std::vector<Index> cells_;
};

/// The edge nodes of second-order cells make their Jacobian negative.
class TangledMesh : public InvalidMesh {
 public:
  using InvalidMesh::InvalidMesh;
};

/// The job does not fit in memory or in the index range.
class TooLarge : public Error {
 public:
  TooLarge(const std::string& message, std::size_t bytes_needed)
      : Error(message), bytes_needed_(bytes_needed) {}

  /// For memory that a context does not provide: that of files, and of results on the host.
  [[nodiscard]] static TooLarge on_host(const std::string& message, std::size_t bytes_needed) {
    TooLarge error(message, bytes_needed);
    error.is_on_host_ = true;
    return error;
  }
  [[nodiscard]] bool is_on_host() const { return is_on_host_; }

  /// A lower bound on the memory that the job takes, or 0 if no memory would suffice.
  [[nodiscard]] std::size_t bytes_needed() const { return bytes_needed_; }

 private:
  std::size_t bytes_needed_;
  bool is_on_host_ = false;
};

/// The back end is missing or has failed.
class BackendError : public Error {
 public:
  using Error::Error;
};

}  // namespace tetrefine
