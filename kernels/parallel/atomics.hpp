#pragma once

// Relaxed atomics on unsigned integers. The end of a kernel is the only ordering we rely on.
// The header of `cuda::atomic_ref` would add 2 s to the compilation of every folder.

#include <atomic>
#include <type_traits>

#include "kernels/device/bits.hpp"

namespace tetrefine::BACKEND {

template <class T>
DEVICE inline T atomic_load(const T& target) {
#ifdef __CUDACC__
  return *static_cast<const volatile T*>(&target);
#else
  return std::atomic_ref(const_cast<T&>(target)).load(std::memory_order_relaxed);
#endif
}

template <class T>
DEVICE inline void atomic_store(T& target, std::type_identity_t<T> value) {
#ifdef __CUDACC__
  *static_cast<volatile T*>(&target) = value;
#else
  std::atomic_ref(target).store(value, std::memory_order_relaxed);
#endif
}

#ifdef __CUDACC__
/// The type by which CUDA's atomics know an integer of this size.
template <class T>
using CudaInteger = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
#endif

/// Stores `desired` if the target holds `expected`. Returns what it held.
template <class T>
DEVICE inline T atomic_cas(T& target, std::type_identity_t<T> expected,
                           std::type_identity_t<T> desired) {
#ifdef __CUDACC__
  return atomicCAS(reinterpret_cast<CudaInteger<T>*>(&target), expected, desired);
#else
  std::atomic_ref(target).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
  return expected;
#endif
}

template <class T>
DEVICE inline void atomic_min(T& target, std::type_identity_t<T> value) {
  // Reading first spares most of the traffic on a crowded word.
  T seen = atomic_load(target);
#ifdef __CUDACC__
  if (value < seen) atomicMin(reinterpret_cast<CudaInteger<T>*>(&target), value);
#else
  const std::atomic_ref word(target);
  while (value < seen && !word.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
#endif
}

/// Doubles that are not negative order as their bits do.
DEVICE inline void atomic_min_length(double& target, double value) {
  atomic_min(reinterpret_cast<Word&>(target), bits_as<Word>(value));
}

/// Returns what the target held.
template <class T>
DEVICE inline T atomic_add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDACC__
  return atomicAdd(reinterpret_cast<CudaInteger<T>*>(&target), value);
#else
  return std::atomic_ref(target).fetch_add(value, std::memory_order_relaxed);
#endif
}

}  // namespace tetrefine::BACKEND
