#pragma once

#include "kernels/device/buffer.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

/// The slots that an open-addressed table of simplices tries for a key, in order.
class Probe {
 public:
  /// The key is sorted, and the slots number a power of two.
  DEVICE Probe(const Simplex& key, size_t slots) : mask_(slots - 1) {
    Word hash = pack(key[0], key[1]) * 0x9E3779B97F4A7C15U;
    hash = ((hash ^ (hash >> 32)) + key[2]) * 0x6A09E667F3BCC909U;
    slot_ = (hash ^ (hash >> 32)) & mask_;
  }

  [[nodiscard]] DEVICE size_t slot() const { return slot_; }
  DEVICE void next() { slot_ = (slot_ + 1) & mask_; }

  /// Slots for a table that stays at most half full.
  [[nodiscard]] static size_t slots_for(size_t keys) { return size_t{2} << bit_width(keys); }

 private:
  size_t mask_;
  size_t slot_;
};

struct SimplexTableView {
  Span<const Simplex> keys;
  Span<const Index> slots;

  /// The position of the first simplex with these vertices, given ascending, or `no_index`.
  [[nodiscard]] DEVICE Index find(const Simplex& key) const {
    if (slots.empty()) return no_index;
    for (Probe probe(key, slots.size());; probe.next()) {
      const Index entry = slots[probe.slot()];
      if (entry == no_index || keys[entry] == key) return entry;
    }
  }

  [[nodiscard]] DEVICE bool contains(const Simplex& key) const { return find(key) != no_index; }
};

/// Finds edges and triangles by their vertices.
class SimplexTable {
 public:
  SimplexTable() = default;
  /// The vertices of each key are ascending. Keys of four vertices, or of none, are left out.
  SimplexTable(Device& device, Buffer<Simplex> keys);

  [[nodiscard]] SimplexTableView view() const { return {keys_.view(), slots_.view()}; }

  /// Makes room for `capacity` keys in all, and for `changes` to be made by `set`.
  void reserve(Device& device, size_t capacity, size_t changes);
  /// Takes the keys of some entries anew from `simplices`, which may have grown.
  void set(Device& device, Span<const Index> entries, Span<const Simplex> simplices);

 private:
  Buffer<Simplex> keys_;
  Buffer<Index> slots_;
  /// An entry whose key has changed keeps its old slot too, where it matches nothing.
  size_t slots_taken_ = 0;
};

}  // namespace tetrefine::BACKEND
