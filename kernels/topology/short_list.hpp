#pragma once

#include "kernels/parallel/team.hpp"

namespace tetrefine::BACKEND {

/// Tells whether a key is new to a team's list of under 256. A GPU's lanes each scan the list,
/// which takes no memory. A CPU would guess the end of every scan wrong, so it keeps a table of
/// positions.
class ShortList {
 public:
  /// `key_at(k)` is entry `k` of `size`. The team must append a key that is new.
  template <class KeyAt>
  DEVICE bool is_new(Index key, Index size, KeyAt key_at) {
#ifdef __CUDACC__
    bool is_known = false;
    for (Index k = 0; k < size; ++k) is_known |= key_at(k) == key;
    return !is_known;
#else
    for (auto slot = static_cast<Byte>((key * 0x9E3779B1U) >> 24);; ++slot) {
      if (ends_[slot] == 0) {
        ends_[slot] = static_cast<Byte>(size + 1);
        return true;
      }
      if (key_at(ends_[slot] - 1U) == key) return false;
    }
#endif
  }

#ifndef __CUDACC__
 private:
  /// A position plus 1, or 0 in a free slot.
  std::array<Byte, 256> ends_{};
#endif
};

}  // namespace tetrefine::BACKEND
