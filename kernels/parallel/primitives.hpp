#pragma once

// The three primitives that each back end implements in its own way.

#include "kernels/device/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// Replaces each value by the sum of those before it. `T` is `Index` or `Word`.
template <class T>
void exclusive_scan(Device& device, Span<T> values);

/// Sorts pairs by the low `key_bits` of their keys, stably. `Key` is `Index` or `Word`.
template <class Key>
void sort_by_key(Device& device, Buffer<Key>& keys, Buffer<Index>& values, int key_bits);

/// The positions of the set bits, ascending. Word `w` has the bits from `32 w`.
[[nodiscard]] Buffer<Index> positions_of_bits(Device& device, Span<const Index> words);

}  // namespace tetrefine::BACKEND
