#include "listing/library.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <memory>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/files/output_target.hpp"

namespace tetrefine::io {
namespace {

/// All that the child has to tell.
struct Outcome {
  Listing listing;
  std::vector<std::string> warnings, left_out;
  std::string failure;
  bool lacks_memory = false;
};

/// One end of a pipe. The same calls write an outcome and read it.
class Channel {
 public:
  struct Broken {};

  Channel(int descriptor, bool writes) : descriptor_(descriptor), writes_(writes) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { ::close(descriptor_); }

  void pass(Outcome& outcome) {
    Listing& all = outcome.listing;
    pass_each(outcome.warnings, outcome.left_out, outcome.failure, outcome.lacks_memory,
              all.vertices, all.coordinate_epsilon, all.elements, all.nodes, all.vertex_numbers,
              all.element_numbers, all.sets, all.point_fields, all.element_fields, all.notes,
              all.remarks);
  }

 private:
  void pass(ListedSet& set) { pass_each(set.kind, set.number, set.name, set.members, set.sides); }
  void pass(Field& field) {
    bool is_whole = holds_alternative<Field::Integers>(field.values);
    pass_each(field.name, field.width, field.time, is_whole);
    if (is_whole && !writes_) field.values = Field::Integers();
    std::visit([this](auto& values) { this->pass(values); }, field.values);
  }
  void pass_each(auto&... values) { (pass(values), ...); }

  template <typename Value>
  void pass(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      pass_bytes(&value, sizeof value);
    } else {
      std::size_t size = value.size();
      pass(size);
      value.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
        pass_bytes(value.data(), size * sizeof(typename Value::value_type));
      } else {
        for (auto& item : value) pass(item);
      }
    }
  }

  void pass_bytes(void* start, std::size_t size) const {
    for (std::size_t done = 0; done < size;) {
      char* at = static_cast<char*>(start) + done;
      const ssize_t count =
          writes_ ? ::write(descriptor_, at, size - done) : ::read(descriptor_, at, size - done);
      if (count == 0 || (count < 0 && errno != EINTR)) throw Broken();
      if (count > 0) done += count;
    }
  }

  int descriptor_;
  bool writes_;
};

/// Keeps the parent's terminal and handlers out of what befalls the child.
void isolate(std::size_t file_bytes) {
  const int nowhere = ::open("/dev/null", O_WRONLY);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) std::signal(fault, SIG_DFL);
  std::atexit([] { ::_exit(1); });
  const rlim_t seconds = 5 + (file_bytes >> 20);
  const rlimit no_core{0, 0}, time{seconds, seconds};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::setrlimit(RLIMIT_CPU, &time);
  // A damaged count must not fill the memory. This is twice what an `Allowance` gives, and more.
  if (rlim_t pages = 0; std::ifstream("/proc/self/statm") >> pages) {
    const rlim_t bytes = pages * ::getpagesize() + (rlim_t{1} << 28) + 2048 * file_bytes;
    const rlimit space{bytes, bytes};
    ::setrlimit(RLIMIT_AS, &space);
  }
}

Outcome list_here(const std::filesystem::path& path, std::size_t file_bytes,
                  Listing (*list)(const FileContext&, Allowance&)) {
  Outcome outcome;
  Provenance noted;
  const FileContext file(
      path, [&](const Message& warning) { outcome.warnings.push_back(warning); }, &noted);
  try {
    Allowance allowance(file, file_bytes);
    outcome.listing = list(file, allowance);
  } catch (const Error& error) {
    outcome.failure = error.what();
  } catch (const std::bad_alloc&) {
    outcome.lacks_memory = true;
  }
  outcome.left_out = noted.left_out;
  return outcome;
}

std::size_t size_of(const FileContext& file) {
  file.require_readable();
  if (!file.can_be_read_twice()) file.fail("cannot be read from a pipe or a device");
  return std::filesystem::file_size(file.path());
}

}  // namespace

std::unique_lock<std::mutex> lock_libraries() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

Listing list_apart(const FileContext& file, std::span<const std::filesystem::path> companions,
                   Listing (*list)(const FileContext&, Allowance&)) {
  std::size_t bytes = size_of(file);
  for (const std::filesystem::path& path : companions) bytes += size_of(file.other(path));
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  // A child would hide the faults of our own parser from the fuzzer.
  if (file.extension() == ".xdmf" && companions.empty()) {
    Allowance allowance(file, bytes);
    return list(file, allowance);
  }
#endif

  std::unique_lock lock = lock_libraries();
  std::array<int, 2> ends{-1, -1};
  const pid_t child = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  const int start_error = errno;
  if (child == 0) {
    try {
      ::close(ends[0]);
      Channel output(::fcntl(ends[1], F_DUPFD, STDERR_FILENO + 1), true);
      isolate(bytes);
      Outcome outcome = list_here(file.path(), bytes, list);
      output.pass(outcome);
    } catch (...) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  ::close(ends[1]);
  lock.unlock();

  // The pipe closes first, which ends a child that still writes.
  const auto reap = [](const pid_t* process) {
    while (*process > 0 && ::waitpid(*process, nullptr, 0) < 0 && errno == EINTR) continue;
  };
  const std::unique_ptr<const pid_t, decltype(reap)> reaper(&child, reap);
  Channel input(ends[0], false);
  if (child < 0) {
    throw Error(fmt::format("{}: cannot start the process that reads it: {}", file.path().string(),
                            std::generic_category().message(start_error)));
  }
  Outcome outcome;
  try {
    input.pass(outcome);
  } catch (const Channel::Broken&) {
    file.fail("is damaged, or too large for the memory: its library stopped while reading it");
  }
  if (outcome.lacks_memory) throw std::bad_alloc();
  if (!outcome.failure.empty()) throw InvalidInput(outcome.failure);
  for (const std::string& part : outcome.left_out) file.note_left_out(part);
  for (const std::string& warning : outcome.warnings)
    file.warn("{}", warning.substr(file.path().string().size() + 2));
  return std::move(outcome.listing);
}

ScratchFile::ScratchFile(const FileContext& file, const std::function<void(const char*)>& open)
    : file_(file) {
  namespace fs = std::filesystem;
  // Beside the target, since the folder for temporary files is often small.
  const fs::path destination = find_destination(file.path());
  std::string folder =
      (destination.empty() ? fs::temp_directory_path() : fs::absolute(destination).parent_path()) /
      ".tetrefine-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) fail_to_write(file.path(), errno);
  const auto remove = [](const std::string* name) {
    std::error_code ignored;
    fs::remove_all(*name, ignored);
  };
  const std::unique_ptr<const std::string, decltype(remove)> remover(&folder, remove);
  const std::string path = folder + "/part";
  open(path.c_str());
  descriptor_ = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor_ < 0) fail_to_write(file.path(), errno);
}

ScratchFile::~ScratchFile() { ::close(descriptor_); }

std::vector<OutputFile> ScratchFile::stage() const {
  std::vector<OutputFile> outputs;
  OutputFile& output = outputs.emplace_back(file_.path());
  std::string buffer(std::size_t{1} << 20, '\0');
  while (const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) fail_to_write(file_.path(), errno);
    if (count > 0) output.write({buffer.data(), static_cast<std::size_t>(count)});
  }
  return outputs;
}

}  // namespace tetrefine::io
