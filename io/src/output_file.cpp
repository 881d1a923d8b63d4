#include "tetrefine/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files/output_target.hpp"
#include "common/files/ram_disk.hpp"

namespace tetrefine::io {
namespace {

namespace fs = std::filesystem;

/// The process's temporary files that have a name. The lock is held while a name comes or goes.
struct TemporaryNames {
  std::recursive_mutex mutex;
  std::set<fs::path> paths;
};

TemporaryNames& temporary_names() {
  // Never destroyed, since `abandon_all` can run while another thread exits.
  static auto* const names = new TemporaryNames;
  return *names;
}

/// Calls `create` on new names in the folder until one is free. It returns false and sets `errno`
/// if it fails.
template <class Create>
fs::path take_name(const fs::path& folder, const fs::path& target, const Create& create) {
  auto& [mutex, paths] = temporary_names();
  const std::scoped_lock lock(mutex);
  std::random_device random;
  while (true) {
    fs::path name = folder / fmt::format(".tetrefine-{:08x}.part", random());
    const auto [entry, is_new] = paths.insert(name);
    if (!is_new) continue;
    if (create(name.c_str())) return name;
    const int error = errno;
    paths.erase(entry);
    if (error == ENOENT)
      fail_to_write(target, fmt::format("there is no folder {}", folder.string()));
    if (error != EEXIST) fail_to_write(target, error);
  }
}

}  // namespace

OutputFile::OutputFile(fs::path target)
    : target_(std::move(target)), destination_(find_destination(target_)) {
  const bool is_stream = destination_.empty();
  const fs::path folder = is_stream ? fs::temp_directory_path() : destination_.parent_path();
  std::error_code absent;
  // What will replace a file stays private until it is given that file's permissions.
  const mode_t mode = fs::exists(target_, absent) ? 0600 : 0666;
  try {
    open_unnamed(folder, mode);
    if (descriptor_ < 0) open_named(folder, mode);
  } catch (...) {
    discard();
    throw;
  }
}

OutputFile::OutputFile(OutputFile&& other) noexcept { *this = std::move(other); }

OutputFile& OutputFile::operator=(OutputFile&& other) noexcept {
  if (this != &other) {
    discard();
    target_ = std::move(other.target_);
    destination_ = std::move(other.destination_);
    temporary_ = std::exchange(other.temporary_, {});
    descriptor_ = std::exchange(other.descriptor_, -1);
    is_named_ = std::exchange(other.is_named_, false);
    stage_ = std::exchange(other.stage_, Stage::gone);
  }
  return *this;
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::write(std::string_view bytes) {
  if (stage_ != Stage::writing) fail_to_write(target_, "it is closed");
  try {
    if (!append_to_ram_disk(descriptor_, bytes)) write_all(descriptor_, bytes, target_);
  } catch (...) {
    discard();  // so that the part which was written can never be committed
    throw;
  }
}

void OutputFile::finish() {
  if (stage_ == Stage::finished) return;
  if (stage_ == Stage::gone) fail_to_write(target_, "it is closed");
  stage_ = Stage::gone;  // A second try could succeed although bytes were lost.
  if (destination_.empty()) {
    send_to_stream(descriptor_, target_);
  } else {
    settle_on_disk();
  }
  stage_ = Stage::finished;
}

void OutputFile::commit() { commit_all({this, 1}); }

void OutputFile::commit_all(std::span<OutputFile> files) {
  for (OutputFile& file : files) file.finish();
  {
    const std::scoped_lock lock(temporary_names().mutex);
    for (OutputFile& file : files) file.give_name();
    for (std::size_t done = 0; done < files.size(); ++done) {
      if (files[done].take_place()) continue;
      std::string cause = std::generic_category().message(errno);
      for (std::size_t i = 0; i < done; ++i) {
        cause += (i == 0 ? "; already written: " : ", ") + files[i].target_.string();
      }
      fail_to_write(files[done].target_, cause);
    }
  }
  for (OutputFile& file : files) file.discard();
}

void OutputFile::check(const fs::path& target) { const OutputFile trial(target); }

void OutputFile::abandon_all() noexcept {
  auto& [mutex, paths] = temporary_names();
  mutex.lock();
  for (const fs::path& path : paths) ::unlink(path.c_str());
}

/// Leaves the descriptor at -1 if the system has no such files.
void OutputFile::open_unnamed(const fs::path& folder, unsigned mode) {
  descriptor_ = ::open((folder / ".").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor_ < 0) return;
  temporary_ = fmt::format("/proc/self/fd/{}", descriptor_);
  // Such a file holds its descriptor until the commit, and a long series must not use them all up.
  const bool can_be_spared = descriptor_ < ::sysconf(_SC_OPEN_MAX) / 2;
  if (!can_be_spared || ::access(temporary_.c_str(), F_OK) != 0) {
    ::close(std::exchange(descriptor_, -1));
  }
}

void OutputFile::open_named(const fs::path& folder, unsigned mode) {
  temporary_ = take_name(folder, target_, [&](const char* name) {
    descriptor_ = ::open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return descriptor_ >= 0;
  });
  is_named_ = true;
}

void OutputFile::settle_on_disk() {
  if (struct stat old{}; ::stat(destination_.c_str(), &old) == 0) {
    ::fchmod(descriptor_, old.st_mode & ALLPERMS);  // not every file system has permissions
    // Else a power cut could leave neither the old bytes nor the new.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_to_write(target_, errno);
  }
  // A network file system may report a full disk only on closing.
  const int closing = is_named_ ? std::exchange(descriptor_, -1) : ::dup(descriptor_);
  if (closing < 0 || ::close(closing) != 0) fail_to_write(target_, errno);
}

void OutputFile::give_name() {
  if (is_named_ || destination_.empty()) return;
  temporary_ = take_name(destination_.parent_path(), target_, [&](const char* name) {
    return ::linkat(AT_FDCWD, temporary_.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  });
  is_named_ = true;
  // Freeing a large old file is slow. Holding it puts that off until all the renames are done.
  ::close(descriptor_);
  descriptor_ = ::open(destination_.c_str(), O_PATH | O_CLOEXEC);
}

/// Returns false and sets `errno` if it fails.
bool OutputFile::take_place() {
  if (destination_.empty()) return true;
  if (::rename(temporary_.c_str(), destination_.c_str()) != 0) return false;
  temporary_names().paths.erase(temporary_);
  is_named_ = false;
  return true;
}

void OutputFile::discard() noexcept {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  if (std::exchange(is_named_, false)) {
    auto& [mutex, paths] = temporary_names();
    const std::scoped_lock lock(mutex);
    ::unlink(temporary_.c_str());
    paths.erase(temporary_);
  }
  temporary_.clear();
  stage_ = Stage::gone;
}

}  // namespace tetrefine::io
