#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace tetrefine::python {
namespace {

std::atomic<int> threads_in_engine = 0;
/// Null while it holds the GIL. Python's own record of it is gone while it exits.
thread_local PyThreadState* released_thread = nullptr;

PyThreadState* release_gil() {
  ++threads_in_engine;
  return released_thread = PyEval_SaveThread();
}

void take_gil(PyThreadState* thread) {
  --threads_in_engine;
  released_thread = nullptr;
  call_python([=] { PyEval_RestoreThread(thread); });
}

}  // namespace

void sleep_for_good() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

bool holds_gil() { return released_thread == nullptr; }

GilReleased::GilReleased() : thread_(release_gil()) {}
GilReleased::~GilReleased() { take_gil(thread_); }

GilRetaken::GilRetaken() { take_gil(released_thread); }
GilRetaken::~GilRetaken() { release_gil(); }

void wait_for_daemon_threads() {
  using Clock = std::chrono::steady_clock;
  // A thread may be waiting for a context whose step has stopped for good.
  const auto deadline = Clock::now() + std::chrono::seconds(2);
  while (threads_in_engine > 0 && Clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace tetrefine::python
