#pragma once

// Work that is shared by a few threads in step: a warp on the GPU, and one thread on the CPU.
// Lanes take items in order, so what a team computes does not depend on its size.

#include "kernels/parallel/bits.hpp"
#include "kernels/parallel/for_each.hpp"
#include "kernels/parallel/span.hpp"

namespace tetrefine::BACKEND {

/// The words of fast memory that a team has to itself.
inline constexpr Index team_scratch_size = 512;

/// A team of one. In a larger team, all lanes must make each of these calls together.
struct LoneThread {
  static constexpr Index size = 1;
  static constexpr Index lane = 0;
  Index* scratch = nullptr;

  /// Makes each lane's writes visible to the others.
  DEVICE void sync() const {}
  /// The flags of all lanes, one bit each.
  [[nodiscard]] DEVICE unsigned ballot(bool flag) const { return flag ? 1 : 0; }
  [[nodiscard]] DEVICE bool any(bool flag) const { return flag; }
  [[nodiscard]] DEVICE Index max(Index value) const { return value; }
  /// Whether no earlier lane has the same key.
  [[nodiscard]] DEVICE bool is_first_with(Index /*key*/) const { return true; }
};

#ifdef __CUDACC__

struct Team {
  static constexpr Index size = 32;
  static constexpr unsigned everyone = ~0U;
  Index lane;
  Index* scratch;

  DEVICE void sync() const { __syncwarp(); }
  [[nodiscard]] DEVICE unsigned ballot(bool flag) const { return __ballot_sync(everyone, flag); }
  [[nodiscard]] DEVICE bool any(bool flag) const { return __any_sync(everyone, flag) != 0; }
  [[nodiscard]] DEVICE Index max(Index value) const {
    for (int step = 16; step > 0; step /= 2) {
      value = ::max(value, __shfl_xor_sync(everyone, value, step));
    }
    return value;
  }
  [[nodiscard]] DEVICE bool is_first_with(Index key) const {
    return (__match_any_sync(everyone, key) & ((1U << lane) - 1)) == 0;
  }
};

template <class Body>
__global__ void __launch_bounds__(block_threads, 6)
    team_kernel(size_t count, const __grid_constant__ Body body) {
  constexpr unsigned teams = block_threads / Team::size;
  __shared__ Index scratch[teams][team_scratch_size];
  const unsigned team = threadIdx.x / Team::size;
  const size_t i = blockIdx.x * size_t{teams} + team;
  if (i < count) body(Team{threadIdx.x % Team::size, scratch[team]}, static_cast<Index>(i));
}

#else

using Team = LoneThread;

#endif

/// Calls `body(team, i)` for each `i` under `count`, on every lane of one team.
template <class Body>
void for_each_team(Device& device, const char* name, size_t count, const Body& body) {
  if (count == 0) return;
  device.timed(name, [&] {
#ifdef __CUDACC__
    const auto blocks =
        static_cast<unsigned>((count * Team::size + block_threads - 1) / block_threads);
    team_kernel<<<blocks, block_threads, 0, device.stream()>>>(count, body);
    Device::check(cudaGetLastError(), name);
#else
    constexpr size_t grain = 16;
    for_each_range(device, count, grain, [&body](size_t begin, size_t end) {
      const Body local = body;
      Index scratch[team_scratch_size];
      for (size_t i = begin; i < end; ++i) local(Team{scratch}, static_cast<Index>(i));
    });
#endif
  });
}

/// Gives the lanes that raise `flag` the next positions of a list of `count` entries, in order.
DEVICE inline Index append_position(const Team& team, bool flag, Index& count) {
  const unsigned flags = team.ballot(flag);
  const Index position = count + count_bits(flags & ((1U << team.lane) - 1));
  count += count_bits(flags);
  return position;
}

}  // namespace tetrefine::BACKEND
