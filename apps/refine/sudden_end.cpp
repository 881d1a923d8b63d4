#include "sudden_end.hpp"

#include <csignal>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include "console.hpp"

namespace tetrefine::app {
namespace {

struct Ending {
  /// Whoever ends the process takes it, and keeps it.
  std::recursive_mutex mutex;
  bool is_committed = false;
  std::filesystem::path new_folder;
};

Ending& ending() {
  // Never destroyed, since a signal can come while `main` returns.
  static auto* const state = new Ending;
  return *state;
}

/// Returns what the user should know of the outputs.
const char* abandon_outputs() noexcept {
  ending().mutex.lock();
  io::OutputFile::abandon_all();
  ::rmdir(ending().new_folder.c_str());
  return ending().is_committed ? "the outputs are complete" : "no mesh was written";
}

void end_on_signal(sigset_t signals) {
  int signal = 0;
  if (sigwait(&signals, &signal) != 0) return;
  const char* outputs = abandon_outputs();
  // So that a second signal gets through if standard error is stuck.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  print_last_words(signal == SIGINT ? "interrupted" : "terminated", outputs);
  // A shell stops its script only if the signal itself ends us.
  std::raise(signal);
}

void watch_for_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // as under nohup
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(end_on_signal, signals).detach();
}

/// A thread of oneTBB that cannot start the next one throws where we cannot catch.
[[noreturn]] void end_on_exception() {
  const char* outputs = abandon_outputs();
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    print_last_words(describe_failure(error), outputs);
    std::_Exit(EXIT_FAILURE);
  }
  print_last_words("an internal error", outputs);
  std::abort();
}

/// Else an output would get the descriptor of a closed stream, and with it our messages.
void occupy_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace

void guard_against_sudden_end() {
  occupy_standard_streams();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_terminate(end_on_exception);
  watch_for_signals();
}

void guard_outputs(Job& job) {
  job.commit = [](std::span<io::OutputFile> files) {
    const std::scoped_lock lock(ending().mutex);
    io::OutputFile::commit_all(files);
    ending().is_committed = !files.empty();
  };
  if (!job.rounds) return;
  std::filesystem::path folder = folder_of_rounds(*job.rounds);
  const std::scoped_lock lock(ending().mutex);
  if (::access(folder.c_str(), F_OK) != 0) ending().new_folder.swap(folder);
}

}  // namespace tetrefine::app
