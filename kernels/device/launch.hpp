#pragma once

// How every CUDA kernel is launched, and how it begins.

#include "kernels/device/device.hpp"

#ifdef __CUDACC__

namespace tetrefine::cuda {

/// The threads that one multiprocessor holds, on the GPU that is being compiled for.
#if __CUDA_ARCH__ == 750
inline constexpr unsigned resident_threads = 1024;
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
inline constexpr unsigned resident_threads = 2048;
#else
inline constexpr unsigned resident_threads = 1536;
#endif

/// Caps the registers so that `blocks` run at once on a multiprocessor, or as many as it holds.
#define LAUNCH_BOUNDS(threads, blocks) \
  __launch_bounds__(                   \
      threads, (blocks) * (threads) <= resident_threads ? (blocks) : resident_threads / (threads))

/// A kernel may be launched while the one before it still runs, which hides the gap between them.
/// So it must call this before it touches memory.
DEVICE inline void await_turn() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

DEVICE inline size_t thread_position() { return blockIdx.x * size_t{blockDim.x} + threadIdx.x; }

/// Light work in a long launch is bound by how fast threads start, so there each does several
/// items.
HOST_DEVICE inline unsigned items_a_thread(size_t count) {
  return count < (size_t{1} << 21) ? 1 : 4;
}

/// Calls `body(i)` for a thread's items. Those of a block are side by side, and some may be past
/// the count.
template <class Body>
DEVICE void for_own_items(size_t count, Body body) {
  const unsigned items = items_a_thread(count);
  const size_t first = blockIdx.x * size_t{blockDim.x} * items + threadIdx.x;
  NO_UNROLL
  for (unsigned k = 0; k < items; ++k) body(first + k * blockDim.x);
}

inline size_t threads_for(size_t count) { return (count - 1) / items_a_thread(count) + 1; }

template <class Kernel, class... Arguments>
void launch(Device& device, const char* name, size_t threads, unsigned block_threads, Kernel kernel,
            const Arguments&... arguments) {
  cudaLaunchAttribute early{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      .gridDim = static_cast<unsigned>((threads + block_threads - 1) / block_threads),
      .blockDim = block_threads,
      .stream = device.stream(),
      .attrs = &early,
      .numAttrs = device.can_launch_early() ? 1U : 0U};
  device.timed(name,
               [&] { Device::check(cudaLaunchKernelEx(&config, kernel, arguments...), name); });
}

}  // namespace tetrefine::cuda

#endif
