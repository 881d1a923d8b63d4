#pragma once

#include "kernels/device/launch.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

#ifdef __CUDACC__

// The bound caps the registers, so that the rare exact arithmetic spills instead of lowering
// the occupancy of every kernel that can reach it.
template <class Position, class Body>
__global__ void LAUNCH_BOUNDS(128, 6)
    for_each_kernel(size_t count, const __grid_constant__ Body body) {
  await_turn();
  for_own_items(count, [&](size_t i) {
    if (i < count) body(static_cast<Position>(i));
  });
}

#else

/// Calls `body(begin, end)` on pieces of [0, count), in parallel.
template <class Body>
void for_each_range(Device& device, size_t count, size_t grain, const Body& body) {
  const Device::RangeTask task = [](const void* closure, size_t begin, size_t end) {
    (*static_cast<const Body*>(closure))(begin, end);
  };
  device.run_ranges(count, grain, task, &body);
}

#endif

/// Calls `body(i)` for each `i` under `count`, in parallel and in any order.
template <class Position = Index, class Body>
void for_each(Device& device, const char* name, size_t count, const Body& body) {
  if (count == 0) return;
#ifdef __CUDACC__
  launch(device, name, threads_for(count), 128, for_each_kernel<Position, Body>, count, body);
#else
  device.timed(name, [&] {
    constexpr size_t grain = 256;
    for_each_range(device, count, grain, [&body](size_t begin, size_t end) {
      // A copy tells the compiler that stores cannot change what the body captured.
      const Body local = body;
      for (size_t i = begin; i < end; ++i) local(static_cast<Position>(i));
    });
  });
#endif
}

}  // namespace tetrefine::BACKEND
