#pragma once

// Giving up the GIL and taking it back, also in a daemon thread while Python exits.
//
// Before 3.14, Python ends such a thread when it next wants the GIL, by unwinding its stack. That
// aborts the process at the first C++ destructor or handler. So the thread stops for good where the
// unwinding begins, as it does in later versions.

#include <nanobind/nanobind.h>

namespace tetrefine::python {

[[noreturn]] void sleep_for_good();

/// For calls of Python's C API that may wait for the GIL, as any that runs Python code may. It is
/// not inlined, since a caller that is `noexcept` need not run the destructor.
template <class Call>
[[gnu::noinline]] void call_python(const Call& call) {
  // Not a handler, which could not catch this unwinding from within another handler.
  struct Trap {
    bool is_set = true;
    ~Trap() {
      if (is_set) sleep_for_good();
    }
  } trap;
  call();
  trap.is_set = false;
}

/// For a thread that Python has called from. The stable ABI has no `PyGILState_Check`.
bool holds_gil();

class GilReleased {
 public:
  GilReleased();
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased();

 private:
  PyThreadState* thread_;
};

/// Undoes the thread's `GilReleased` for a while.
class GilRetaken {
 public:
  GilRetaken();
  GilRetaken(const GilRetaken&) = delete;
  GilRetaken& operator=(const GilRetaken&) = delete;
  ~GilRetaken();
};

/// For `Py_AtExit`: lets daemon threads finish their call or their round, before the runtimes of
/// CUDA and oneTBB are torn down under them.
void wait_for_daemon_threads();

}  // namespace tetrefine::python
