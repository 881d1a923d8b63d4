// What the back ends' devices have in common: accounts of memory and of time.

#include "kernels/parallel/device.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

std::string bytes_in_words(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g %s", bytes, units[unit]);
  return text.data();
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
  held_bytes_ = needed;
  peak_held_bytes_ = std::max(peak_held_bytes_, needed);
  return data;
}

void Device::release(void* data, size_t bytes) noexcept {
  if (data == nullptr) return;
  held_bytes_ -= bytes;
  native_release(data);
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
