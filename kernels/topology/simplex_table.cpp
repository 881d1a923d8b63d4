#include "kernels/topology/simplex_table.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Enters the keys of the `listed` entries, or with no list all.
void enter_keys(Device& device, Span<const Simplex> keys, Span<Index> slots,
                Span<const Index> listed = {}) {
  for_each(device, "fill table", listed.empty() ? keys.size() : listed.size(), [=] DEVICE(Index i) {
    const Index entry = listed.empty() ? i : listed[i];
    const Simplex key = keys[entry];
    if (key[0] == no_index || key[3] != no_index) return;
    for (Probe probe(key, slots.size());; probe.next()) {
      const Index held = atomic_cas(slots[probe.slot()], no_index, entry);
      if (held == no_index) return;
      if (keys[held] == key) return atomic_min(slots[probe.slot()], entry);
    }
  });
}

}  // namespace

SimplexTable::SimplexTable(Device& device, Buffer<Simplex> keys) : keys_(std::move(keys)) {
  reserve(device, 0, 0);
}

void SimplexTable::reserve(Device& device, size_t capacity, size_t changes) {
  keys_.reserve(capacity);
  if (keys_.empty() || (!slots_.empty() && 2 * (slots_taken_ + changes) <= slots_.size())) return;
  // A table that is being changed gets room for as many changes as it has keys.
  const size_t room = changes == 0 ? 0 : std::max(changes, keys_.size());
  slots_ = all_ones<Index>(device, Probe::slots_for(keys_.size() + room));
  slots_taken_ = keys_.size();
  enter_keys(device, keys_.view(), slots_.span());
}

void SimplexTable::set(Device& device, Span<const Index> entries, Span<const Simplex> simplices) {
  keys_.resize(simplices.size());
  const Span<Simplex> keys = keys_.span();
  for_each(device, "table keys", entries.size(),
           [=] DEVICE(Index i) { keys[entries[i]] = sorted(simplices[entries[i]]); });
  enter_keys(device, keys, slots_.span(), entries);
  slots_taken_ += entries.size();
}

}  // namespace tetrefine::BACKEND
