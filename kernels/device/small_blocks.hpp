#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <vector>

#include "kernels/device/bits.hpp"

namespace tetrefine::cuda {

/// Cuts one slab into blocks of a few sizes, and hands out again those that come back. A small
/// round takes dozens, and the driver's pool is slow beside its kernels. One stream uses them all,
/// in order.
class SmallBlocks {
 public:
  static constexpr size_t slab_bytes = size_t{12} << 20;

  /// With no slab, it has no blocks.
  void adopt(void* slab) {
    for (size_t shelf = 0; shelf < shelves_.size(); ++shelf)
      shelves_[shelf].reserve(slab_bytes / (smallest << shelf));
    slab_ = static_cast<Byte*>(slab);
  }
  [[nodiscard]] void* slab() const { return slab_; }

  /// Returns null if it has none.
  [[nodiscard]] void* take(size_t bytes) {
    const size_t shelf = shelf_of(bytes);
    if (slab_ == nullptr || shelf >= shelves_.size()) return nullptr;
    const std::lock_guard lock(mutex_);
    if (shelves_[shelf].empty()) {
      if (cut_bytes_ + (smallest << shelf) > slab_bytes) return nullptr;
      shelves_[shelf].push_back(slab_ + cut_bytes_);
      cut_bytes_ += smallest << shelf;
    }
    void* block = shelves_[shelf].back();
    shelves_[shelf].pop_back();
    return block;
  }

  /// Returns whether the block was one of these.
  [[nodiscard]] bool take_back(void* block, size_t bytes) {
    const std::less<const void*> is_before;
    if (slab_ == nullptr || is_before(block, slab_) || !is_before(block, slab_ + slab_bytes))
      return false;
    const std::lock_guard lock(mutex_);
    shelves_[shelf_of(bytes)].push_back(block);
    return true;
  }

 private:
  static constexpr size_t smallest = 4096;

  [[nodiscard]] static size_t shelf_of(size_t bytes) { return bit_width((bytes - 1) / smallest); }

  Byte* slab_ = nullptr;
  size_t cut_bytes_ = 0;
  /// Results may be destroyed on any thread.
  std::mutex mutex_;
  /// Each is for blocks twice as large as the last.
  std::array<std::vector<void*>, 7> shelves_;
};

}  // namespace tetrefine::cuda
