#pragma once

// Exact arithmetic is seldom needed, but on a GPU its registers slow every thread of a kernel that
// can reach it. So a hot kernel is compiled twice from one source: a quick attempt does the usual
// items, and a last attempt does those that it has put off. The CPU makes only the last.

#include "kernels/device/buffer.hpp"
#include "kernels/parallel/atomics.hpp"
#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

/// Once it is put off, it must leave nothing behind that the last attempt would read.
struct QuickAttempt {
  static constexpr bool is_last = false;
  bool is_put_off = false;

  /// These return whether the attempt is over.
  DEVICE bool put_off_if(bool is_hard) { return is_put_off |= is_hard; }
  DEVICE bool put_off() { return is_put_off = true; }
};

struct LastAttempt {
  static constexpr bool is_last = true;
  static constexpr bool is_put_off = false;

  DEVICE static bool put_off_if(bool /*is_hard*/) { return false; }
  DEVICE static bool put_off() { return false; }
};

#ifdef __CUDACC__

inline constexpr unsigned attempt_threads = 128;

template <class Lanes, class Needs, class Attempt, class Body>
DEVICE void make_attempt(Attempt& attempt, const Body& body, Index item) {
  if constexpr (Lanes::size == 1) {
    body(attempt, item);
  } else {
    constexpr Index words = Attempt::is_last ? Needs::last_scratch_words : Needs::scratch_words;
    __shared__ __align__(32) Index scratch[attempt_threads / Lanes::size][words];
    const Team team{threadIdx.x % Lanes::size, scratch[threadIdx.x / Lanes::size], words};
    body(attempt, team, item);
    attempt.put_off_if(team.any(attempt.is_put_off));
    team.sync();
  }
}

template <class Lanes, class Needs, class Body>
__global__ void LAUNCH_BOUNDS(attempt_threads, 512 / Needs::registers)
    quick_kernel(size_t count, const __grid_constant__ Body body, Index* list, Index* listed) {
  await_turn();
  const size_t i = thread_position() / Lanes::size;
  if (i >= count) return;
  QuickAttempt attempt;
  make_attempt<Lanes, Needs>(attempt, body, static_cast<Index>(i));
  if (attempt.is_put_off && threadIdx.x % Lanes::size == 0) {
    list[atomic_add(*listed, 1)] = static_cast<Index>(i);
  }
}

/// With no list, it does all `count` items.
template <class Lanes, class Needs, class Body>
__global__ void LAUNCH_BOUNDS(attempt_threads, 4)
    last_kernel(size_t count, const __grid_constant__ Body body, const Index* list,
                Counter listed) {
  await_turn();
  if (list != nullptr) {
    count = *listed.value;
    if (thread_position() == 0) *listed.next = 0;
  }
  LastAttempt attempt;
  for (size_t k = thread_position() / Lanes::size; k < count;
       k += gridDim.x * (attempt_threads / Lanes::size)) {
    make_attempt<Lanes, Needs>(attempt, body, list != nullptr ? list[k] : static_cast<Index>(k));
  }
}

template <class Lanes, class Needs, class Body>
void launch_attempts(Device& device, const char* name, size_t count, const Body& body) {
  // So many threads run at once even with the last attempt's registers.
  constexpr size_t one_wave = size_t{1} << 16;
  const size_t threads = count * Lanes::size;
  if (threads == 0) return;
  Buffer<Index> list(device, threads > one_wave ? count : 0);
  const Counter listed = list.empty() ? Counter{} : device.take_counter();
  if (!list.empty()) {
    launch(device, name, threads, attempt_threads, quick_kernel<Lanes, Needs, Body>, count, body,
           list.data(), listed.value);
  }
  launch(device, name, std::min(threads, 2 * one_wave), attempt_threads,
         last_kernel<Lanes, Needs, Body>, count, body, static_cast<const Index*>(list.data()),
         listed);
}

#endif

/// Calls `body(attempt, i)` for each `i` under `count`. `Registers` are for the quick attempt.
template <unsigned Registers = 64, class Body>
void attempt_each(Device& device, const char* name, size_t count, const Body& body) {
#ifdef __CUDACC__
  launch_attempts<LoneThread, TeamNeeds<0, Registers>>(device, name, count, body);
#else
  for_each(device, name, count, [=](Index i) {
    LastAttempt attempt;
    body(attempt, i);
  });
#endif
}

/// Calls `body(attempt, team, i)` on every lane of a team. If one lane puts it off, all do.
template <class Needs, class Body>
void attempt_each_in_teams(Device& device, const char* name, size_t count, const Body& body) {
#ifdef __CUDACC__
  launch_attempts<Team, Needs>(device, name, count, body);
#else
  for_each_team<Needs>(device, name, count, [=](const Team& team, Index i) {
    LastAttempt attempt;
    body(attempt, team, i);
  });
#endif
}

}  // namespace tetrefine::BACKEND
