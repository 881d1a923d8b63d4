#pragma once

// Work that is shared by a few threads in step: a warp on the GPU, and one thread on the CPU.
// Lanes take items in order, so what a team computes does not depend on its size.
// The headers of cooperative groups would add 4 s to the compilation of every folder.

#include <array>

#include "kernels/device/bits.hpp"
#include "kernels/device/for_each.hpp"
#include "kernels/device/span.hpp"

namespace tetrefine::BACKEND {

/// A team of one. In a larger team, all lanes must make each of these calls together.
struct LoneThread {
  static constexpr Index size = 1;
  static constexpr Index lane = 0;
  Index* scratch = nullptr;
  Index scratch_words = 0;

  /// Makes each lane's writes visible to the others.
  DEVICE void sync() const {}
  /// The flags of all lanes, one bit each.
  [[nodiscard]] DEVICE unsigned ballot(bool flag) const { return flag ? 1 : 0; }
  [[nodiscard]] DEVICE bool any(bool flag) const { return flag; }
  [[nodiscard]] DEVICE Index max(Index value) const { return value; }
  [[nodiscard]] DEVICE double min(double value) const { return value; }
  [[nodiscard]] DEVICE Word from_first(Word value) const { return value; }
  /// Whether no earlier lane has the same key.
  [[nodiscard]] DEVICE bool is_first_with(Index /*key*/) const { return true; }
};

#ifdef __CUDACC__

struct Team {
  static constexpr Index size = 32;
  static constexpr unsigned everyone = ~0U;
  Index lane;
  Index* scratch;
  Index scratch_words;

  DEVICE void sync() const { __syncwarp(); }
  [[nodiscard]] DEVICE unsigned ballot(bool flag) const { return __ballot_sync(everyone, flag); }
  [[nodiscard]] DEVICE bool any(bool flag) const { return __any_sync(everyone, flag) != 0; }
  [[nodiscard]] DEVICE Index max(Index value) const {
    for (int step = 16; step > 0; step /= 2) value = ::max(value, exchange(value, step));
    return value;
  }
  [[nodiscard]] DEVICE double min(double value) const {
    for (int step = 16; step > 0; step /= 2) value = fmin(value, exchange(value, step));
    return value;
  }
  [[nodiscard]] DEVICE Word from_first(Word value) const { return __shfl_sync(everyone, value, 0); }
  /// The value of the lane whose number differs in the bits of `step`.
  template <class T>
  [[nodiscard]] DEVICE T exchange(const T& value, int step) const {
    auto words = bits_as<std::array<unsigned, sizeof(T) / 4>>(value);
    UNROLL
    for (size_t k = 0; k < sizeof(T) / 4; ++k) words[k] = __shfl_xor_sync(everyone, words[k], step);
    return bits_as<T>(words);
  }
  [[nodiscard]] DEVICE bool is_first_with(Index key) const {
    return (__match_any_sync(everyone, key) & ((1U << lane) - 1)) == 0;
  }
};

inline constexpr unsigned teams_in_block = 4;

template <class Needs, class Body>
__global__ void LAUNCH_BOUNDS(teams_in_block* Team::size, 512 / Needs::registers)
    team_kernel(size_t count, const __grid_constant__ Body body) {
  __shared__ __align__(32) Index scratch[teams_in_block][Needs::scratch_words];
  await_turn();
  const unsigned team = threadIdx.x / Team::size;
  const size_t i = thread_position() / Team::size;
  if (i < count)
    body(Team{threadIdx.x % Team::size, scratch[team], Needs::scratch_words},
         static_cast<Index>(i));
}

#else

using Team = LoneThread;

#endif

/// What a kernel of teams takes. The less it is, the more teams run at once on a GPU.
template <Index ScratchWords, unsigned Registers, Index LastScratchWords = ScratchWords>
struct TeamNeeds {
  /// Of fast memory that the team has to itself: a multiple of 8.
  static constexpr Index scratch_words = ScratchWords;
  static constexpr unsigned registers = Registers;
  /// For a last attempt; see deferral.hpp.
  static constexpr Index last_scratch_words = LastScratchWords;
};

/// Calls `body(team, i)` for each `i` under `count`, on every lane of one team.
template <class Needs = TeamNeeds<8, 32>, class Body>
void for_each_team(Device& device, const char* name, size_t count, const Body& body) {
  if (count == 0) return;
#ifdef __CUDACC__
  launch(device, name, count * Team::size, teams_in_block * Team::size, team_kernel<Needs, Body>,
         count, body);
#else
  device.timed(name, [&] {
    constexpr size_t grain = 16;
    for_each_range(device, count, grain, [&body](size_t begin, size_t end) {
      const Body local = body;
      alignas(32) Index scratch[Needs::last_scratch_words];
      for (size_t i = begin; i < end; ++i)
        local(Team{scratch, Needs::last_scratch_words}, static_cast<Index>(i));
    });
  });
#endif
}

/// The total of `total_of(k)` over each `k` under `count`, on every lane. It is added up in the
/// same order by a team of any size. `add` must not care which of two totals takes the other in.
template <class Total, class Function>
DEVICE Total reduce_by(const Team& team, Index count, Function total_of) {
  constexpr Index columns = 32;
#ifdef __CUDACC__
  Total total{};
  NO_UNROLL
  for (Index k = team.lane; k < count; k += columns) total.add(total_of(k));
  for (int step = columns / 2; step > 0; step /= 2) total.add(team.exchange(total, step));
  return total;
#else
  Total totals[columns] = {};
  for (Index k = team.lane; k < count; ++k) totals[k % columns].add(total_of(k));
  for (Index step = columns / 2; step > 0; step /= 2) {
    for (Index k = 0; k < step; ++k) totals[k].add(totals[k + step]);
  }
  return totals[0];
#endif
}

/// Calls `visit(k)` on every lane, in order, for each `k` under `count` that `passes`. The lanes
/// share the tests.
template <class Lanes, class Test, class Visit>
DEVICE void for_each_passing(const Lanes& team, Index count, Test passes, Visit visit) {
  for (Index first = 0; first < count; first += Lanes::size) {
    const Index own = first + team.lane;
    for (unsigned left = team.ballot(own < count && passes(own)); left != 0; left &= left - 1)
      visit(first + lowest_bit(left));
  }
}

/// Gives the lanes that raise `flag` the next positions of a list of `count` entries, in order.
template <class Lanes>
DEVICE Index append_position(const Lanes& team, bool flag, Index& count) {
  const unsigned flags = team.ballot(flag);
  const Index position = count + count_bits(flags & ((1U << team.lane) - 1));
  count += count_bits(flags);
  return position;
}

}  // namespace tetrefine::BACKEND
