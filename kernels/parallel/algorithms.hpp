#pragma once

// The parallel idioms that the kernels are written in.

#include "kernels/parallel/atomics.hpp"
#include "kernels/parallel/bits.hpp"
#include "kernels/parallel/buffer.hpp"
#include "kernels/parallel/for_each.hpp"
#include "kernels/parallel/primitives.hpp"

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

/// The `i` under `count` for which `keep(i)` holds, ascending.
template <class Predicate>
[[nodiscard]] Buffer<Index> select(Device& device, const char* name, size_t count, Predicate keep) {
  const Buffer<Byte> flags = tabulate<Byte>(device, name, count, keep);
  return flagged_positions(device, flags.view());
}

/// The lowest `i` under `count` for which `matches(i)` holds, or `no_index`.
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
  Buffer<T> starts = tabulate<T>(device, name, count + 1, [=] DEVICE(Index i) {
    return i < count ? static_cast<T>(size_of(i)) : T{0};
  });
  exclusive_scan(device, starts.span());
  const T total = starts.read(count);
  return {std::move(starts), total};
}

}  // namespace tetrefine::BACKEND
