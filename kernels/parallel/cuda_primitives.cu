#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "kernels/parallel/primitives.hpp"

namespace tetrefine::cuda {
namespace {

/// Calls a CUB algorithm twice: to learn how much scratch memory it needs, and to run.
template <class Algorithm>
void run_cub(Device& device, const char* name, Algorithm algorithm) {
  size_t bytes = 0;
  Device::check(algorithm(nullptr, bytes), name);
  Buffer<Byte> scratch(device, std::max<size_t>(bytes, 1));
  device.timed(name, [&] { Device::check(algorithm(scratch.data(), bytes), name); });
}

}  // namespace

template <class T>
void exclusive_scan(Device& device, Span<T> values) {
  if (values.empty()) return;
  run_cub(device, "scan", [&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), values.data(),
                                         static_cast<Index>(values.size()), device.stream());
  });
}

template <class Key>
void sort_by_key(Device& device, Buffer<Key>& keys, Buffer<Index>& values, int key_bits) {
  if (keys.size() < 2 || key_bits == 0) return;
  Buffer<Key> spare_keys(device, keys.size());
  Buffer<Index> spare_values(device, keys.size());
  cub::DoubleBuffer<Key> key_pair(keys.data(), spare_keys.data());
  cub::DoubleBuffer<Index> value_pair(values.data(), spare_values.data());
  run_cub(device, "sort", [&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair,
                                           static_cast<Index>(keys.size()), 0, key_bits,
                                           device.stream());
  });
  if (key_pair.Current() != keys.data()) keys = std::move(spare_keys);
  if (value_pair.Current() != values.data()) values = std::move(spare_values);
}

Buffer<Index> flagged_positions(Device& device, Span<const Byte> flags) {
  if (flags.empty()) return {device, 0};
  // The count lands in the spare entry at the end.
  Buffer<Index> positions(device, flags.size() + 1);
  run_cub(device, "select", [&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::Flagged(
        scratch, bytes, thrust::counting_iterator<Index>(0), flags.data(), positions.data(),
        positions.data() + flags.size(), static_cast<std::int64_t>(flags.size()), device.stream());
  });
  positions.resize(positions.read(flags.size()));
  return positions;
}

template void exclusive_scan(Device&, Span<Index>);
template void exclusive_scan(Device&, Span<Word>);
template void sort_by_key(Device&, Buffer<Index>&, Buffer<Index>&, int);
template void sort_by_key(Device&, Buffer<Word>&, Buffer<Index>&, int);

}  // namespace tetrefine::cuda
