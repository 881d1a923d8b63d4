#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "tetrefine/errors.hpp"

namespace tetrefine::io {

/// The reader of a pipe left before it had all the bytes. Unless SIGPIPE is ignored, that signal
/// comes first.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// A file that appears whole or not at all.
///
/// The bytes go to a temporary file in the target's folder. `commit` renames it; otherwise the
/// destructor removes it. Where the file system allows, it has no name until then, so that even a
/// killed process leaves nothing behind.
///
/// A symbolic link is followed, and a replaced file keeps its permissions. A pipe, a device, or an
/// open descriptor such as /dev/stdout is not replaced: the bytes are appended to it at the end.
/// Failures, a full disk among them, are thrown as `Error` and name the target.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path target);
  OutputFile(OutputFile&& other) noexcept;
  OutputFile& operator=(OutputFile&& other) noexcept;
  ~OutputFile();

  /// Appends the bytes, with no buffering: pass large pieces.
  void write(std::string_view bytes);

  /// Ends the writing, and does the slow part of `commit`: bytes that will replace a file are
  /// forced to the disk, and those for a pipe or a device are sent.
  void finish();

  /// Finishes the file if need be, and puts it in the target's place. Call it once.
  void commit();

  /// The same for files that belong together: none is renamed until all are ready. If a rename
  /// fails even so, the earlier ones stand, and the error lists them.
  static void commit_all(std::span<OutputFile> files);

  /// Throws what the constructor would, and leaves nothing behind.
  static void check(const std::filesystem::path& target);

  /// For a process that is about to end without unwinding. Waits for renames that have begun,
  /// removes all temporary files, and blocks for good any other thread that goes on to make or
  /// commit one. It takes a lock, so call it from a thread and not from a signal handler.
  static void abandon_all() noexcept;

 private:
  enum class Stage : unsigned char { writing, finished, gone };

  void open_unnamed(const std::filesystem::path& folder, unsigned mode);
  void open_named(const std::filesystem::path& folder, unsigned mode);
  void settle_on_disk();
  void give_name();
  [[nodiscard]] bool take_place();
  void discard() noexcept;

  std::filesystem::path target_;
  /// The target with links followed. Empty if it cannot be replaced.
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  /// Whether `temporary_` is an entry of the folder, and not just a way to the descriptor.
  bool is_named_ = false;
  Stage stage_ = Stage::writing;
};

}  // namespace tetrefine::io
