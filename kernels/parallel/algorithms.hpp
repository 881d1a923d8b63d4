#pragma once

// The parallel idioms that the kernels are written in.

#include "kernels/device/bits.hpp"
#include "kernels/device/buffer.hpp"
#include "kernels/device/for_each.hpp"
#include "kernels/parallel/atomics.hpp"
#include "kernels/parallel/primitives.hpp"
#include "kernels/parallel/scan_kernels.hpp"

namespace tetrefine::BACKEND {

/// The buffer of `value_at(i)` for each `i` under `count`.
template <class T, class Function>
[[nodiscard]] Buffer<T> tabulate(Device& device, const char* name, size_t count,
                                 Function value_at) {
  Buffer<T> result(device, count);
  const Span<T> values = result.span();
  for_each(device, name, count, [=] DEVICE(Index i) { values[i] = value_at(i); });
  return result;
}

/// Counts up from `first`.
inline void fill_sequence(Device& device, Span<Index> values, size_t first = 0) {
  for_each(device, "sequence", values.size(),
           [=] DEVICE(Index i) { values[i] = static_cast<Index>(first + i); });
}

[[nodiscard]] inline Buffer<Index> sequence(Device& device, size_t count, size_t first = 0) {
  Buffer<Index> result(device, count);
  fill_sequence(device, result.span(), first);
  return result;
}

template <class T>
[[nodiscard]] Buffer<T> gather(Device& device, Span<const T> values, Span<const Index> positions) {
  return tabulate<T>(device, "gather", positions.size(),
                     [=] DEVICE(Index i) { return values[positions[i]]; });
}

template <class T>
[[nodiscard]] Buffer<T> concatenated(Device& device, Span<const T> first, Span<const T> second) {
  return tabulate<T>(device, "join", first.size() + second.size(), [=] DEVICE(Index i) {
    return i < first.size() ? first[i] : second[i - first.size()];
  });
}

template <class T>
void scatter(Device& device, Span<const T> values, Span<const Index> positions, Span<T> to) {
  for_each(device, "scatter", positions.size(),
           [=] DEVICE(Index i) { to[positions[i]] = values[i]; });
}

/// Rows whose slot is before `first_slot` are left out.
template <class T>
void scatter_rows(Device& device, Span<const T> from, size_t width, Span<const Index> slots,
                  Span<T> to, size_t first_slot = 0) {
  for_each(device, "overwrite", slots.size(), [=] DEVICE(Index row) {
    if (slots[row] < first_slot) return;
    for (size_t k = 0; k < width; ++k) to[slots[row] * width + k] = from[row * width + k];
  });
}

/// Where each number under `count` is in a list of distinct ones, or else `no_index`.
[[nodiscard]] inline Buffer<Index> inverse_of(Device& device, Span<const Index> list,
                                              size_t count) {
  Buffer<Index> result(device, count);
  if (list.size() < count) result.fill_bytes(0xFF);
  const Span<Index> inverse = result.span();
  for_each(device, "invert", list.size(), [=] DEVICE(Index i) { inverse[list[i]] = i; });
  return result;
}

[[nodiscard]] inline Buffer<Index> inverse_of(Device& device, Span<const Index> permutation) {
  return inverse_of(device, permutation, permutation.size());
}

/// The `i` under `count` for which `keep(i)` holds, ascending.
template <class Predicate>
[[nodiscard]] Buffer<Index> select(Device& device, const char* name, size_t count, Predicate keep) {
  if (count == 0) return {device, 0};
#ifdef __CUDACC__
  const bool is_short = count <= longest_short_scan;
  Buffer<Index> output(device, is_short ? count : (count + 31) / 32);
  launch(device, name, threads_for(count), scan_threads, select_kernel<Predicate>, count, keep,
         output.data(), is_short ? device.start_chain() : ScanChain{});
  if (is_short) {
    output.resize(device.await_total());
    return output;
  }
#else
  Buffer<Index> output(device, (count + 31) / 32);
  device.timed(name, [&] {
    for_each_range(device, output.size(), 4, [&](size_t begin, size_t end) {
      const Predicate local = keep;
      for (size_t word = begin; word < end; ++word) {
        Index bits = 0;
        for (size_t i = 32 * word; i < std::min(count, 32 * word + 32); ++i) {
          bits |= (local(static_cast<Index>(i)) ? 1U : 0U) << (i % 32);
        }
        output.data()[word] = bits;
      }
    });
  });
#endif
  return positions_of_bits(device, output.view());
}

/// The positions of the flags that are not 0, ascending.
[[nodiscard]] inline Buffer<Index> flagged_positions(Device& device, Span<const Byte> flags) {
  return select(device, "flagged", flags.size(), [=] DEVICE(Index i) { return flags[i] != 0; });
}

/// The lowest `i` under `count` for which `matches(i)` holds, or `no_index`. It is called for
/// every `i`, so it may do other work too.
template <class Predicate>
[[nodiscard]] Index find_first(Device& device, const char* name, size_t count, Predicate matches) {
  Buffer<Index> result = all_ones<Index>(device, 1);
  const Span<Index> first = result.span();
  for_each(device, name, count, [=] DEVICE(Index i) {
    if (matches(i)) atomic_min(first[0], i);
  });
  return result.read(0);
}

/// Where the output of each item starts, with one more entry for the total.
template <class T>
struct Offsets {
  Buffer<T> starts;
  T total = 0;
};

/// Lays out `size_of(i)` outputs for each `i` under `count`: the first half of count, then fill.
template <class T, class Function>
[[nodiscard]] Offsets<T> lay_out(Device& device, const char* name, size_t count, Function size_of) {
#ifdef __CUDACC__
  const bool is_short = count < longest_short_scan;
  Buffer<T> starts(device, count + 1);
  launch(device, name, threads_for(count + 1), scan_threads, lay_out_kernel<T, Function>, count,
         size_of, starts.data(), is_short ? device.start_chain() : ScanChain{});
  if (is_short) return {std::move(starts), static_cast<T>(device.await_total())};
#else
  Buffer<T> starts = tabulate<T>(device, name, count + 1, [=](Index i) {
    return i < count ? static_cast<T>(size_of(i)) : T{0};
  });
#endif
  exclusive_scan(device, starts.span());
  const T total = starts.read(count);
  return {std::move(starts), total};
}

}  // namespace tetrefine::BACKEND
