#pragma once

// Kernel and engine sources are compiled twice, into tetrefine::cpu and tetrefine::cuda.

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define BACKEND cuda
#define DEVICE __device__
#define HOST_DEVICE __host__ __device__
#define OUT_OF_LINE __noinline__
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define BACKEND cpu
#define DEVICE
#define HOST_DEVICE
#define OUT_OF_LINE __attribute__((noinline))
#define UNROLL _Pragma("GCC unroll 6")
#define NO_UNROLL
#endif

namespace tetrefine::BACKEND {

using Byte = std::uint8_t;
using Word = std::uint64_t;
using std::size_t;

#ifdef __CUDACC__
inline constexpr bool is_cuda = true;
#else
inline constexpr bool is_cuda = false;
#endif

/// Starts a read that will be needed soon. A GPU has other threads to run meanwhile.
DEVICE inline void prefetch([[maybe_unused]] const void* address) {
#ifndef __CUDACC__
  __builtin_prefetch(address);
#endif
}

}  // namespace tetrefine::BACKEND
