#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "common/text/distinct_names.hpp"
#include "common/text/message.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io {

/// The file being read or written. Errors and warnings pass through here, so that each names it.
class FileContext {
 public:
  /// With a `provenance`, what is read and what is left out is noted there.
  explicit FileContext(std::filesystem::path path, WarningHandler on_warning = {},
                       Provenance* provenance = nullptr)
      : path_(std::move(path)), on_warning_(std::move(on_warning)), provenance_(provenance) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Another file whose warnings go to the same place.
  [[nodiscard]] FileContext other(const std::filesystem::path& path) const {
    return FileContext(path, on_warning_, provenance_);
  }
  /// In lower case, with its dot.
  [[nodiscard]] std::string extension() const;

  /// Unlike a pipe, whose bytes are gone once they are read.
  [[nodiscard]] bool can_be_read_twice() const;
  /// Throws unless the file exists and may be read. It then counts as one of the mesh's files.
  void require_readable() const;
  [[nodiscard]] std::string read_all() const;
  /// For a text format with no closing mark, in which half a number would pass for a whole one.
  void warn_if_cut(std::string_view text) const;

  template <typename... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    fail_at({}, compose(cause, std::forward<Args>(args)...));
  }

  template <typename... Args>
  [[noreturn]] void fail_at_line(std::int64_t line, fmt::format_string<Args...> cause,
                                 Args&&... args) const {
    fail_at(fmt::format("line {}", line), compose(cause, std::forward<Args>(args)...));
  }

  /// Throws `InvalidInput`. The place, such as "byte 12", may be empty.
  [[noreturn]] void fail_at(std::string_view place, const Message& cause) const;

  template <typename... Args>
  void warn(fmt::format_string<Args...> text, Args&&... args) const {
    if (!on_warning_) return;
    on_warning_(compose(text, std::forward<Args>(args)...).after(path_.string() + ": "));
  }

  /// Warns of a part of the file that the mesh will lack, so that it may not replace the file.
  template <typename... Args>
  void leave_out(fmt::format_string<Args...> part, Args&&... args) const {
    const std::string words = fmt::format(part, std::forward<Args>(args)...);
    note_left_out(words);
    warn("left out {}", words);
  }
  /// The same for sections, each of which is noted apart under its title, such as "$Periodic".
  void leave_out_sections(const DistinctNames& titles) const {
    for (const std::string& title : titles.names()) note_left_out(title);
    if (!titles.empty()) warn("left out {}", titles.list());
  }
  /// Notes a part with no warning.
  void note_left_out(const std::string& part) const {
    if (provenance_ == nullptr) return;
    std::vector<std::string>& parts = provenance_->left_out;
    if (parts.empty() || parts.back() != part) parts.push_back(part);
  }

 private:
  std::filesystem::path path_;
  WarningHandler on_warning_;
  Provenance* provenance_;
};

[[nodiscard]] bool was_read(const std::filesystem::path& path, const Provenance& provenance);

}  // namespace tetrefine::io
