#include "common/files/output_target.hpp"

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text/numbers.hpp"
#include "tetrefine/output_file.hpp"

namespace tetrefine::io {
namespace {

namespace fs = std::filesystem;

/// Empty if there is none.
fs::path real_folder_of(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path.parent_path() / ".", absent);
}

bool names_descriptor(const fs::path& path) {
  const fs::path folder = real_folder_of(path);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd";
}

/// Nothing unless the path names a descriptor of this process.
std::optional<int> own_descriptor(const fs::path& path) {
  if (!names_descriptor(path) || real_folder_of(path) != real_folder_of("/proc/self/fd/0")) {
    return std::nullopt;
  }
  const std::int64_t number = parse<std::int64_t>(path.filename().native()).value_or(-1);
  return std::in_range<int>(number) ? static_cast<int>(number) : -1;
}

/// Unlike `fs::canonical`, this follows a link to a file that does not exist yet, and stops at the
/// name of a descriptor.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  while (true) {
    const fs::path link = fs::read_symlink(path, not_a_link);
    if (not_a_link || names_descriptor(path)) return path;
    path = path.parent_path() / link;
  }
}

void require_open_for_writing(int descriptor, const fs::path& target) {
  const int flags = ::fcntl(descriptor, F_GETFL);
  if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
    fail_to_write(target, "it is not open for writing");
  }
}

bool has_attribute(const fs::path& path, std::uint64_t attribute) {
  struct statx status {};
  return ::statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & attribute) != 0;
}

/// The right to write a file is not yet the right to rename another onto it.
void require_replaceable(const fs::path& destination, const fs::path& target) {
  // STATX_ATTR_MOUNT_ROOT, which older headers lack.
  constexpr std::uint64_t mount_root = 0x2000;
  if (has_attribute(destination, mount_root)) {
    fail_to_write(target, "it is a mount point, which cannot be replaced");
  }
  if (has_attribute(destination, STATX_ATTR_APPEND) ||
      has_attribute(real_folder_of(destination), STATX_ATTR_APPEND)) {
    fail_to_write(target, "it or its folder is append-only");
  }
  std::error_code absent;
  const fs::file_status folder = fs::status(real_folder_of(destination), absent);
  const bool is_sticky =
      !absent && (folder.permissions() & fs::perms::sticky_bit) != fs::perms::none;
  // This cannot remove a file, but Linux tests the right to do so before it says ENOTDIR.
  if (is_sticky && ::rmdir(destination.c_str()) != 0 && errno == EPERM) {
    fail_to_write(target, "in a sticky folder, only its owner may replace it");
  }
}

/// Our own descriptor is shared and not opened anew, so that what we print later follows the bytes.
int open_stream(const fs::path& target) {
  const std::optional<int> own = own_descriptor(follow_links(target));
  const int stream = own ? ::fcntl(*own, F_DUPFD_CLOEXEC, 0)
                         : ::open(target.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (stream < 0) fail_to_write(target, errno);
  if (own) ::lseek(stream, 0, SEEK_END);  // A pipe refuses, and has no need of it.
  return stream;
}

void copy_bytes(int source, int stream, const fs::path& target) {
  std::string piece(std::size_t{1} << 16, '\0');
  for (off_t position = 0;;) {
    const ssize_t size = ::pread(source, piece.data(), piece.size(), position);
    if (size < 0) fail_to_write(target, errno);
    if (size == 0) return;
    write_all(stream, {piece.data(), static_cast<std::size_t>(size)}, target);
    position += size;
  }
}

}  // namespace

void fail_to_write(const fs::path& target, std::string_view cause) {
  throw Error(fmt::format("{}: cannot be written: {}", target.string(), cause));
}

void fail_to_write(const fs::path& target, int error_number) {
  if (error_number == EPIPE) {
    throw ClosedPipe(target.string() + ": cannot be written: the pipe is closed");
  }
  fail_to_write(target, std::generic_category().message(error_number));
}

fs::path find_destination(const fs::path& target) {
  if (target.empty()) throw Error("the name of an output file is empty");
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) fail_to_write(target, error.value());
  if (fs::is_directory(status)) fail_to_write(target, "it is a folder");
  fs::path destination = follow_links(target);
  if (const std::optional<int> descriptor = own_descriptor(destination)) {
    require_open_for_writing(*descriptor, target);
    return {};
  }
  const bool is_stream = fs::is_other(status) || names_descriptor(destination);
  // A rename would get round the protection of a read-only file.
  if ((is_stream || fs::exists(status)) && ::access(target.c_str(), W_OK) != 0) {
    fail_to_write(target, errno);
  }
  if (is_stream) return {};
  require_replaceable(destination, target);
  return destination;
}

void write_all(int descriptor, std::string_view bytes, const fs::path& target) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // Whoever handed us the descriptor has made it non-blocking.
      pollfd room{.fd = descriptor, .events = POLLOUT};
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      fail_to_write(target, errno);
    }
  }
}

void send_to_stream(int source, const fs::path& target) {
  const int stream = open_stream(target);
  try {
    copy_bytes(source, stream, target);
  } catch (...) {
    ::close(stream);
    throw;
  }
  if (::close(stream) != 0) fail_to_write(target, errno);
}

}  // namespace tetrefine::io
