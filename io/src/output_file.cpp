#include "tetrefine/output_file.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "tetrefine/errors.hpp"

namespace tetrefine::io {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& target, std::string_view cause) {
  throw Error(fmt::format("{}: cannot be written: {}", target.string(), cause));
}

[[noreturn]] void fail(const fs::path& target, int error_number) {
  fail(target, std::generic_category().message(error_number));
}

/// Unlike `fs::canonical`, this also follows a link to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  while (true) {
    const fs::path link = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / link;
  }
}

/// The path to rename onto, or an empty one for a pipe or a device.
fs::path find_destination(const fs::path& target) {
  if (target.empty()) throw Error("the name of an output file is empty");
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (!fs::status_known(status)) fail(target, error.value());
  if (fs::is_directory(status)) fail(target, "it is a folder");
  // A rename would get round the protection of a read-only file.
  if (fs::exists(status) && ::access(target.c_str(), W_OK) != 0) fail(target, errno);
  return fs::is_other(status) ? fs::path() : follow_links(target);
}

void send_to_stream(const fs::path& source, const fs::path& target) {
  std::ifstream input(source, std::ios::binary);
  std::ofstream output(target, std::ios::binary);
  if (input.peek() != std::ifstream::traits_type::eof()) output << input.rdbuf();
  output.close();
  if (!output || input.peek() != std::ifstream::traits_type::eof()) fail(target, errno);
}

}  // namespace

OutputFile::OutputFile(fs::path target)
    : target_(std::move(target)), destination_(find_destination(target_)) {
  const bool is_stream = destination_.empty();
  const fs::path folder = is_stream ? fs::temp_directory_path() : destination_.parent_path();
  std::error_code absent;
  // What will replace a file stays private until it is given that file's permissions.
  const mode_t mode = fs::exists(target_, absent) ? 0600 : 0666;
  std::random_device random;
  do {
    temporary_ = folder / fmt::format(".tetrefine-{:08x}.part", random());
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ >= 0) return;
  if (errno == ENOENT) fail(target_, fmt::format("there is no folder {}", folder.string()));
  fail(target_, errno);
}

OutputFile::OutputFile(OutputFile&& other) noexcept { *this = std::move(other); }

OutputFile& OutputFile::operator=(OutputFile&& other) noexcept {
  if (this != &other) {
    discard();
    target_ = std::move(other.target_);
    destination_ = std::move(other.destination_);
    temporary_ = std::exchange(other.temporary_, {});
    descriptor_ = std::exchange(other.descriptor_, -1);
  }
  return *this;
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (const int error = errno; error != EINTR) {
      discard();  // so that the part which was written can never be committed
      fail(target_, error);
    }
  }
}

void OutputFile::commit() {
  // A network file system may report a full disk only now.
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(target_, errno);
  if (destination_.empty()) {
    send_to_stream(temporary_, target_);
    discard();
    return;
  }
  std::error_code error;
  if (const fs::file_status old = fs::status(destination_, error); fs::exists(old)) {
    fs::permissions(temporary_, old.permissions(), error);  // not every file system has them
  }
  fs::rename(temporary_, destination_, error);
  if (error) fail(target_, error.value());
  temporary_.clear();
}

void OutputFile::check(const fs::path& target) { const OutputFile trial(target); }

void OutputFile::discard() noexcept {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  temporary_.clear();
}

}  // namespace tetrefine::io
