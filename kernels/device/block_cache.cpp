#include "kernels/device/block_cache.hpp"

#include <algorithm>
#include <cstdlib>

#include <sys/mman.h>

#include "kernels/device/bits.hpp"

namespace tetrefine::cpu {
namespace {

constexpr size_t cache_line = 64;
constexpr size_t huge_page = size_t{2} << 20;
/// The C library reuses smaller blocks well enough.
constexpr size_t smallest_kept = size_t{1} << 18;

/// Four sizes an octave, so that like requests share blocks. What is never touched costs nothing.
size_t block_size_for(size_t bytes) {
  if (bytes < smallest_kept) return bytes;
  const size_t step = size_t{1} << (bit_width(bytes) - 3);
  return (bytes + step - 1) / step * step;
}

void* allocate_from_system(size_t bytes) {
  const bool is_large = bytes >= huge_page;
  void* data = nullptr;
  if (posix_memalign(&data, is_large ? huge_page : cache_line, bytes) != 0) return nullptr;
  // Huge pages make the first touch, and scattered reads, several times cheaper.
  if (is_large) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

}  // namespace

void* BlockCache::allocate(size_t bytes, size_t spare_bytes) {
  if (bytes < smallest_kept) return allocate_from_system(bytes);
  const size_t size = block_size_for(bytes);
  const std::lock_guard lock(mutex_);
  for (size_t i = count_; i-- > 0;) {
    if (blocks_[i].bytes == size) return take(i);
  }
  trim(spare_bytes);
  if (void* data = allocate_from_system(size)) return data;
  trim(0);
  return allocate_from_system(size);
}

void BlockCache::release(void* data, size_t bytes) noexcept {
  if (bytes < smallest_kept) return std::free(data);
  const std::lock_guard lock(mutex_);
  if (count_ == blocks_.size()) std::free(take(0));
  blocks_[count_] = {data, block_size_for(bytes)};
  kept_bytes_ += blocks_[count_++].bytes;
}

size_t BlockCache::kept_bytes() const {
  const std::lock_guard lock(mutex_);
  return kept_bytes_;
}

void* BlockCache::take(size_t position) noexcept {
  const Block block = blocks_[position];
  std::shift_left(blocks_.data() + position, blocks_.data() + count_--, 1);
  kept_bytes_ -= block.bytes;
  return block.data;
}

void BlockCache::trim(size_t most_bytes) noexcept {
  while (kept_bytes_ > most_bytes) std::free(take(0));
}

}  // namespace tetrefine::cpu
