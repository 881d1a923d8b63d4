#pragma once

// The three primitives that each back end implements in its own way.

#include "kernels/parallel/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// Replaces each value by the sum of those before it. `T` is `Index` or `Word`.
template <class T>
void exclusive_scan(Device& device, Span<T> values);

/// Sorts pairs by the low `key_bits` of their keys, stably. `Key` is `Index` or `Word`.
template <class Key>
void sort_by_key(Device& device, Buffer<Key>& keys, Buffer<Index>& values, int key_bits);

/// The positions of the flags that are not 0, ascending.
[[nodiscard]] Buffer<Index> flagged_positions(Device& device, Span<const Byte> flags);

}  // namespace tetrefine::BACKEND
