#pragma once

#include "kernels/parallel/atomics.hpp"
#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

/// A small open-addressed table that one team fills. It must never be full, and a `sync` must
/// come between inserting and finding.
class TeamTable {
 public:
  /// Empties the slots.
  DEVICE TeamTable(const Team& team, Index* slots, Index size) : slots_(slots), size_(size) {
    team.sync();
    for (Index i = team.lane; i < size; i += Team::size) slots[i] = no_index;
    team.sync();
  }

  /// Adds an entry, unless that very entry is there. Returns whether it did.
  DEVICE bool insert(Index hash, Index entry) const {
    for (Index slot = first_slot(hash);; slot = after(slot)) {
      Index held = no_index;
      if constexpr (Team::size > 1) {
        held = atomic_cas(slots_[slot], no_index, entry);
      } else if (held = slots_[slot]; held == no_index) {
        slots_[slot] = entry;
      }
      if (held == no_index || held == entry) return held == no_index;
    }
  }

  /// The slot of the entry that `matches`, or else an empty one.
  template <class Matches>
  DEVICE Index& find(Index hash, Matches matches) const {
    Index slot = first_slot(hash);
    while (slots_[slot] != no_index && !matches(slots_[slot])) slot = after(slot);
    return slots_[slot];
  }

  /// For entries that are their own hash.
  [[nodiscard]] DEVICE bool contains(Index entry) const {
    return find(entry, [=](Index held) { return held == entry; }) != no_index;
  }

 private:
  [[nodiscard]] DEVICE Index first_slot(Index hash) const {
    return high_half(Word{hash * 0x9E3779B1U} * size_);
  }
  [[nodiscard]] DEVICE Index after(Index slot) const { return slot + 1 == size_ ? 0 : slot + 1; }

  Index* slots_;
  Index size_;
};

}  // namespace tetrefine::BACKEND
