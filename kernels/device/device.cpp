// What the back ends' devices have in common: turns, and accounts of memory and of time.

#include "kernels/device/device.hpp"

#include <algorithm>
#include <exception>

#include "kernels/device/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

void Device::lock() {
  turn_.lock();
  if (turn_depth_++ > 0) return;
  arithmetic_.emplace();
  begin_turn();
}

void Device::unlock() noexcept {
  // A call that throws must not go on reading the caller's arrays.
  if (std::uncaught_exceptions() > 0) drain();
  if (--turn_depth_ == 0) {
    end_turn();
    arithmetic_.reset();
  }
  turn_.unlock();
}

void* Device::allocate(size_t bytes) {
  if (bytes == 0) return nullptr;
  const size_t needed = held_bytes_ + bytes;
  void* data = needed <= memory_limit_ ? native_allocate(bytes) : nullptr;
  if (data == nullptr) {
    const std::string room = needed > memory_limit_
                                 ? "only " + bytes_in_words(static_cast<double>(memory_limit_))
                                 : std::string("not that much");
    throw TooLarge(std::string("out of ") + (is_cuda ? "GPU " : "") + "memory: at least " +
                       bytes_in_words(static_cast<double>(needed)) + " is needed, and " + room +
                       " is available",
                   needed);
  }
  held_bytes_ += bytes;
  peak_held_bytes_ = std::max(peak_held_bytes_, needed);
  return data;
}

void Device::release(void* data, size_t bytes) noexcept {
  if (data == nullptr) return;
  held_bytes_ -= bytes;
  native_release(data, bytes);
}

void* Device::allocate_from_caller(size_t bytes) {
  void* data = nullptr;
  try {
    data = allocator_->allocate(bytes, stream());
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  if (reinterpret_cast<std::uintptr_t>(data) % 64 == 0) return data;
  allocator_->deallocate(data, bytes, stream());
  throw InvalidInput("the allocator returned memory that is not aligned to 64 bytes");
}

void Device::start_profile() { profile_.emplace(); }

std::vector<KernelTime> Device::stop_profile() {
  return std::exchange(profile_, std::nullopt).value_or(std::vector<KernelTime>{});
}

void Device::record_time(const char* kernel, double seconds) {
  auto entry = std::find_if(profile_->begin(), profile_->end(), [&](const KernelTime& time) {
    return time.phase == phase_ && time.kernel == kernel;
  });
  if (entry == profile_->end()) entry = profile_->insert(entry, {phase_, kernel, 0, 0});
  entry->calls += 1;
  entry->seconds += seconds;
}

}  // namespace tetrefine::BACKEND
