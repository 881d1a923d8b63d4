#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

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
  // Older versions count in an `int`.
  if (CUB_VERSION < 200800 && values.size() >= size_t{1} << 31) {
    throw TooLarge("a mesh this large needs a build with CUDA 12.9 or later", 0);
  }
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

Buffer<Index> positions_of_bits(Device& device, Span<const Index> words) {
  const Offsets<Index> offsets = lay_out<Index>(
      device, "select", words.size(), [=] DEVICE(Index w) { return count_bits(words[w]); });
  Buffer<Index> result(device, offsets.total);
  const Span<const Index> ends = offsets.starts.view().subspan(1, words.size());
  const Span<Index> positions = result.span();
  // Where many bits are set, the threads that share a word write side by side.
  const Index shares = result.size() > 2 * words.size() ? 8 : 1;
  const Index first_share = shares == 1 ? ~0U : 0x01010101U;
  for_each<size_t>(device, "select", shares * words.size(), [=] DEVICE(size_t i) {
    const size_t w = shares == 1 ? i : i / 8;
    const Index word = words[w];
    for (Index bits = word & (first_share << (i & (shares - 1))); bits != 0; bits &= bits - 1) {
      const int bit = lowest_bit(bits);
      positions[ends[w] - count_bits(word >> bit)] = static_cast<Index>(32 * w + bit);
    }
  });
  return result;
}

template void exclusive_scan(Device&, Span<Index>);
template void exclusive_scan(Device&, Span<Word>);
template void sort_by_key(Device&, Buffer<Index>&, Buffer<Index>&, int);
template void sort_by_key(Device&, Buffer<Word>&, Buffer<Index>&, int);

}  // namespace tetrefine::cuda
