#pragma once

#include <filesystem>
#include <string_view>

/// What the name of an output stands for: a file to replace, or a stream to feed. A stream is a
/// pipe, a device, or an open descriptor such as /dev/stdout, even if a file is behind it.
namespace tetrefine::io {

[[noreturn]] void fail_to_write(const std::filesystem::path& target, std::string_view cause);
/// Throws `ClosedPipe` for EPIPE.
[[noreturn]] void fail_to_write(const std::filesystem::path& target, int error_number);

/// The path to rename onto, or an empty one for a stream. Throws if it is plain already that the
/// target will refuse.
[[nodiscard]] std::filesystem::path find_destination(const std::filesystem::path& target);

/// The target is for messages.
void write_all(int descriptor, std::string_view bytes, const std::filesystem::path& target);

/// Appends the whole of an open file to the stream.
void send_to_stream(int source, const std::filesystem::path& target);

}  // namespace tetrefine::io
