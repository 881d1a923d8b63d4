// Each primitive counts in blocks, sums the blocks' counts, and fills the blocks in parallel.

#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/parallel/bits.hpp"
#include "kernels/parallel/for_each.hpp"
#include "kernels/parallel/primitives.hpp"

namespace tetrefine::cpu {
namespace {

constexpr size_t block_size = size_t{1} << 15;

size_t block_count(size_t items) { return (items + block_size - 1) / block_size; }

/// Calls `body(block, begin, end)` for each block, in parallel.
template <class Body>
void for_each_block(Device& device, size_t items, const Body& body) {
  for_each_range(device, block_count(items), 1, [&](size_t first, size_t last) {
    for (size_t block = first; block < last; ++block) {
      body(block, block * block_size, std::min(items, (block + 1) * block_size));
    }
  });
}

/// One stable pass of a radix sort, on `bits` bits from `shift`.
template <class Key>
void sort_by_digit(Device& device, Span<const Key> keys, Span<const Index> values, int shift,
                   int bits, Span<Key> sorted_keys, Span<Index> sorted_values) {
  const size_t digits = size_t{1} << bits;
  const size_t blocks = block_count(keys.size());
  const auto digit_of = [=](Key key) { return (key >> shift) & (digits - 1); };
  std::vector<Index> slots(blocks * digits);
  for_each_block(device, keys.size(), [&](size_t block, size_t begin, size_t end) {
    Index* counts = &slots[block * digits];
    for (size_t i = begin; i < end; ++i) ++counts[digit_of(keys[i])];
  });
  Index total = 0;
  for (size_t digit = 0; digit < digits; ++digit) {
    for (size_t block = 0; block < blocks; ++block) {
      total += std::exchange(slots[block * digits + digit], total);
    }
  }
  for_each_block(device, keys.size(), [&](size_t block, size_t begin, size_t end) {
    Index* next = &slots[block * digits];
    for (size_t i = begin; i < end; ++i) {
      const Index slot = next[digit_of(keys[i])]++;
      sorted_keys[slot] = keys[i];
      sorted_values[slot] = values[i];
    }
  });
}

}  // namespace

template <class T>
void exclusive_scan(Device& device, Span<T> values) {
  device.timed("scan", [&] {
    T* data = values.data();
    std::vector<T> starts(block_count(values.size()));
    for_each_block(device, values.size(), [&](size_t block, size_t begin, size_t end) {
      starts[block] = std::accumulate(data + begin, data + end, T{0});
    });
    T total = 0;
    for (T& start : starts) total += std::exchange(start, total);
    for_each_block(device, values.size(), [&](size_t block, size_t begin, size_t end) {
      T sum = starts[block];
      for (size_t i = begin; i < end; ++i) sum += std::exchange(data[i], sum);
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
  Buffer<Index> positions;
  device.timed("select", [&] {
    std::vector<size_t> starts(block_count(words.size()));
    for_each_block(device, words.size(), [&](size_t block, size_t begin, size_t end) {
      size_t count = 0;
      for (size_t w = begin; w < end; ++w) count += words[w] == 0 ? 0 : count_bits(words[w]);
      starts[block] = count;
    });
    size_t total = 0;
    for (size_t& start : starts) total += std::exchange(start, total);
    positions = Buffer<Index>(device, total);
    for_each_block(device, words.size(), [&](size_t block, size_t begin, size_t end) {
      Index* next = positions.data() + starts[block];
      for (size_t w = begin; w < end; ++w) {
        for (Index bits = words[w]; bits != 0; bits &= bits - 1) {
          *next++ = static_cast<Index>(32 * w + lowest_bit(bits));
        }
      }
    });
  });
  return positions;
}

template void exclusive_scan(Device&, Span<Index>);
template void exclusive_scan(Device&, Span<Word>);
template void sort_by_key(Device&, Buffer<Index>&, Buffer<Index>&, int);
template void sort_by_key(Device&, Buffer<Word>&, Buffer<Index>&, int);

}  // namespace tetrefine::cpu
