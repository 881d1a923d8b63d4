#pragma once

#include <array>
#include <mutex>

#include "kernels/device/platform.hpp"

namespace tetrefine::cpu {

/// The CPU's memory pool, which keeps the last blocks to be freed. `malloc` and oneTBB's allocator
/// give large ones back and fault them in again, so filling 40 MB takes them 14 times as long.
class BlockCache {
 public:
  BlockCache() = default;
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { trim(0); }

  /// Returns null if the memory is not there. To take any from the system, it first gives back what
  /// it keeps beyond `spare_bytes`.
  [[nodiscard]] void* allocate(size_t bytes, size_t spare_bytes);
  void release(void* data, size_t bytes) noexcept;

  [[nodiscard]] size_t kept_bytes() const;

 private:
  struct Block {
    void* data;
    size_t bytes;
  };

  void* take(size_t position) noexcept;
  void trim(size_t most_bytes) noexcept;

  mutable std::mutex mutex_;
  /// The oldest first.
  std::array<Block, 256> blocks_{};
  size_t count_ = 0;
  size_t kept_bytes_ = 0;
};

}  // namespace tetrefine::cpu
