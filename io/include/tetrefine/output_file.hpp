#pragma once

#include <filesystem>
#include <string_view>

namespace tetrefine::io {

/// A file that appears whole or not at all.
///
/// The bytes go to a temporary file beside the target. `commit` renames it; otherwise the
/// destructor removes it. A symbolic link is followed, and a replaced file keeps its permissions.
/// A target that cannot be replaced, such as a pipe or a terminal, is sent the bytes on `commit`.
/// Failures, a full disk among them, are thrown as `Error` and name the target.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path target);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&& other) noexcept;
  ~OutputFile();

  /// For a library that opens its output by name.
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }

  /// Appends the bytes, with no buffering: pass large pieces.
  void write(std::string_view bytes);

  /// Puts the file in the target's place. Call it once.
  void commit();

  /// Throws what the constructor would, and leaves nothing behind.
  static void check(const std::filesystem::path& target);

 private:
  void discard() noexcept;

  std::filesystem::path target_;
  /// The target with links followed. Empty if it cannot be replaced.
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
};

}  // namespace tetrefine::io
