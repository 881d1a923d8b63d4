#pragma once

// Selections and layouts on the GPU. A round has several, and most are short: CUB would take three
// launches and a copy for each. Here one launch computes the values, scans them, and writes their
// total to the host: on an H200 in 10 us, where CUB takes 11 to 15 to select and 30 to lay out.
// Longer ones leave the scan to CUB.

#include "kernels/device/bits.hpp"
#include "kernels/device/launch.hpp"
#include "kernels/parallel/atomics.hpp"
#include "tetrefine/mesh_data.hpp"

#ifdef __CUDACC__

namespace tetrefine::cuda {

/// Each thread of a block has one block's total to look at.
inline constexpr unsigned scan_threads = ScanChain::most_blocks;
inline constexpr size_t longest_short_scan = size_t{scan_threads} * scan_threads;

/// The sum of a value over the block's threads before this one. `total` gets that over them all.
/// The header of `cub::BlockScan` would add over 4 s to the compilation of every folder.
DEVICE inline Word scan_block(Word value, Word& total) {
  constexpr unsigned warps = scan_threads / 32;
  __shared__ Word warp_totals[warps];
  const unsigned lane = threadIdx.x % 32;
  Word sum = value;
  for (unsigned step = 1; step < 32; step *= 2) {
    const Word earlier = __shfl_up_sync(~0U, sum, step);
    if (lane >= step) sum += earlier;
  }
  __syncthreads();
  if (lane == 31) warp_totals[threadIdx.x / 32] = sum;
  __syncthreads();
  total = 0;
  for (unsigned warp = 0; warp < warps; ++warp) {
    if (warp == threadIdx.x / 32) sum += total;
    total += warp_totals[warp];
  }
  return sum - value;
}

/// The same over the whole launch. Like CUB's scans, it relies on blocks starting in order.
DEVICE OUT_OF_LINE inline Word scan_launch(Word value, ScanChain chain) {
  Word own_total = 0;
  const Word within = scan_block(value, own_total);
  if (threadIdx.x < 2) {
    atomic_store(chain.links[2 * blockIdx.x + threadIdx.x],
                 pack(chain.stamp, threadIdx.x == 0 ? high_half(own_total) : low_half(own_total)));
  }
  const auto await_half = [&](unsigned link) {
    Word word = 0;
    while (high_half(word) != chain.stamp) word = atomic_load(chain.links[link]);
    return low_half(word);
  };
  Word before = 0;
  scan_block(threadIdx.x < blockIdx.x
                 ? pack(await_half(2 * threadIdx.x), await_half(2 * threadIdx.x + 1))
                 : 0,
             before);
  if (threadIdx.x == 0 && blockIdx.x + 1 == gridDim.x)
    atomic_store(*chain.total, before + own_total);
  return before + within;
}

/// With a chain it writes the positions that are kept, and with none a bit for each position.
template <class Predicate>
__global__ void LAUNCH_BOUNDS(scan_threads, 3)
    select_kernel(size_t count, const __grid_constant__ Predicate keep, Index* output,
                  ScanChain chain) {
  await_turn();
  for_own_items(count, [&](size_t i) {
    const bool is_kept = i < count && keep(static_cast<Index>(i));
    if (chain.links == nullptr) {
      const unsigned bits = __ballot_sync(~0U, is_kept);
      if (i % 32 == 0 && i < count) output[i / 32] = bits;
      return;
    }
    const Word slot = scan_launch(is_kept ? 1 : 0, chain);
    if (is_kept) output[slot] = static_cast<Index>(i);
  });
}

/// With a chain it writes the starts, and with none the sizes.
template <class T, class Function>
__global__ void LAUNCH_BOUNDS(scan_threads, 3)
    lay_out_kernel(size_t count, const __grid_constant__ Function size_of, T* output,
                   ScanChain chain) {
  await_turn();
  for_own_items(count + 1, [&](size_t i) {
    Word value = i < count ? static_cast<T>(size_of(static_cast<Index>(i))) : 0;
    if (chain.links != nullptr) value = scan_launch(value, chain);
    if (i <= count) output[i] = static_cast<T>(value);
  });
}

}  // namespace tetrefine::cuda

#endif
