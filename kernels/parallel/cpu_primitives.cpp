#include <algorithm>
#include <numeric>
#include <vector>

#include <tbb/blocked_range.h>
#include <tbb/parallel_scan.h>

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::cpu {
namespace {

constexpr size_t block_size = size_t{1} << 15;

/// One stable pass of a radix sort, on `bits` bits from `shift`. `tbb::parallel_sort`, which
/// compares, takes five times as long for a million pairs.
template <class Key>
void sort_by_digit(Device& device, Span<const Key> keys, Span<const Index> values, int shift,
                   int bits, Span<Key> sorted_keys, Span<Index> sorted_values) {
  const size_t digits = size_t{1} << bits;
  const size_t blocks = (keys.size() + block_size - 1) / block_size;
  const auto digit_of = [=](Key key) { return (key >> shift) & (digits - 1); };
  std::vector<Index> slots(blocks * digits);
  // Calls `visit(i, slot)` for each item, with the slot of its block and digit.
  const auto visit_items = [&](const auto& visit) {
    for_each_range(device, blocks, 1, [&](size_t first, size_t last) {
      for (size_t block = first; block < last; ++block) {
        Index* own = &slots[block * digits];
        const size_t end = std::min(keys.size(), (block + 1) * block_size);
        for (size_t i = block * block_size; i < end; ++i) visit(i, own[digit_of(keys[i])]);
      }
    });
  };
  visit_items([](size_t /*i*/, Index& count) { ++count; });
  Index total = 0;
  for (size_t digit = 0; digit < digits; ++digit) {
    for (size_t block = 0; block < blocks; ++block) {
      total += std::exchange(slots[block * digits + digit], total);
    }
  }
  visit_items([=](size_t i, Index& next) {
    const Index slot = next++;
    sorted_keys[slot] = keys[i];
    sorted_values[slot] = values[i];
  });
}

}  // namespace

template <class T>
void exclusive_scan(Device& device, Span<T> values) {
  using Range = tbb::blocked_range<T*>;
  const auto scan_range = [](const Range& range, T sum, bool is_final) {
    if (!is_final) return std::accumulate(range.begin(), range.end(), sum);
    for (T& value : range) sum += std::exchange(value, sum);
    return sum;
  };
  device.timed("scan", [&] {
    device.run_in_arena([&] {
      tbb::parallel_scan(Range(values.begin(), values.end(), block_size), T{0}, scan_range,
                         std::plus<T>());
    });
  });
}

template <class Key>
void sort_by_key(Device& device, Buffer<Key>& keys, Buffer<Index>& values, int key_bits) {
  if (keys.size() < 2 || key_bits == 0) return;
  constexpr int widest_digit = 11;
  const int passes = (key_bits + widest_digit - 1) / widest_digit;
  const int digit_bits = (key_bits + passes - 1) / passes;
  Buffer<Key> spare_keys(device, keys.size());
  Buffer<Index> spare_values(device, keys.size());
  device.timed("sort", [&] {
    for (int shift = 0; shift < key_bits; shift += digit_bits) {
      sort_by_digit(device, keys.view(), values.view(), shift,
                    std::min(digit_bits, key_bits - shift), spare_keys.span(), spare_values.span());
      std::swap(keys, spare_keys);
      std::swap(values, spare_values);
    }
  });
}

Buffer<Index> positions_of_bits(Device& device, Span<const Index> words) {
  const auto offsets = lay_out<Index>(device, "select", words.size(), [=](Index w) {
    return words[w] == 0 ? 0 : count_bits(words[w]);
  });
  Buffer<Index> result(device, offsets.total);
  const Span<const Index> starts = offsets.starts.view();
  const Span<Index> positions = result.span();
  for_each(device, "select", words.size(), [=](Index w) {
    Index next = starts[w];
    for (Index bits = words[w]; bits != 0; bits &= bits - 1)
      positions[next++] = 32 * w + lowest_bit(bits);
  });
  return result;
}

template void exclusive_scan(Device&, Span<Index>);
template void exclusive_scan(Device&, Span<Word>);
template void sort_by_key(Device&, Buffer<Index>&, Buffer<Index>&, int);
template void sort_by_key(Device&, Buffer<Word>&, Buffer<Index>&, int);

}  // namespace tetrefine::cpu
