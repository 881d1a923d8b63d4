#include <chrono>
#include <cstring>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "kernels/device/block_cache.hpp"
#include "kernels/device/device.hpp"
#include "kernels/device/for_each.hpp"
#include "kernels/device/host_memory.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::cpu {
namespace {

constexpr size_t copy_grain = size_t{1} << 20;

}  // namespace

struct Device::Native {
  explicit Native(int threads) : arena(threads > 0 ? threads : tbb::task_arena::automatic) {
    // The arena's threads keep the mode that it starts in.
    const DefaultArithmetic arithmetic;
    arena.initialize();
  }

  tbb::task_arena arena;
  BlockCache pool;
  size_t peak_bytes = 0;
  std::chrono::steady_clock::time_point timer_start;
};

Device::Device(const ContextOptions& options)
    : native_(std::make_unique<Native>(options.threads)),
      allocator_(options.allocator),
      // The system lends memory that it lacks, and kills the process that touches it.
      memory_limit_(options.memory_limit > 0 ? options.memory_limit : usable_memory()) {}

Device::~Device() = default;

std::optional<std::string> Device::why_unavailable() { return std::nullopt; }
int Device::gpu_count() { return 0; }

std::string Device::description() const {
  const int threads = native_->arena.max_concurrency();
  return std::to_string(threads) + (threads == 1 ? " thread" : " threads");
}

int Device::gpu() const { return -1; }

Stream Device::stream() const { return nullptr; }

void Device::begin_turn() {}

void Device::drain() noexcept {}

void Device::end_turn() noexcept {}

void* Device::native_allocate(size_t bytes) {
  if (allocator_) return allocate_from_caller(bytes);
  // The pool may reach one and a half times the most that has been needed, within the limit.
  const size_t needed = held_bytes_ + bytes;
  const size_t most = std::min(memory_limit_, 3 * std::max(peak_held_bytes_, needed) / 2);
  void* data = native_->pool.allocate(bytes, most - needed);
  if (data != nullptr)
    native_->peak_bytes = std::max(native_->peak_bytes, needed + native_->pool.kept_bytes());
  return data;
}

void Device::native_release(void* data, size_t bytes) noexcept {
  if (allocator_) return allocator_->deallocate(data, bytes, stream());
  native_->pool.release(data, bytes);
}

MemoryUse Device::memory_use() const {
  return {held_bytes_, held_bytes_ + native_->pool.kept_bytes(),
          std::max(peak_held_bytes_, native_->peak_bytes), uploaded_bytes_, downloaded_bytes_};
}

void Device::check_location(const void* /*data*/, Location location,
                            const std::string& name) const {
  if (location == Location::host) return;
  throw InvalidInput(name + ": the CPU back end cannot reach an array on the GPU");
}

void Device::upload(void* to, const void* host, size_t bytes) {
  copy(to, host, bytes);
  uploaded_bytes_ += bytes;
}

void Device::download(void* host, const void* from, size_t bytes) {
  copy(host, from, bytes);
  downloaded_bytes_ += bytes;
}

void Device::copy(void* to, const void* from, size_t bytes) {
  for_each_range(*this, bytes, copy_grain, [=](size_t begin, size_t end) {
    std::memcpy(static_cast<Byte*>(to) + begin, static_cast<const Byte*>(from) + begin,
                end - begin);
  });
}

void Device::fill_bytes(void* to, Byte value, size_t bytes) {
  for_each_range(*this, bytes, copy_grain, [=](size_t begin, size_t end) {
    std::memset(static_cast<Byte*>(to) + begin, value, end - begin);
  });
}

void Device::synchronize() {}

void Device::wait_for(Stream /*other*/) {}

void Device::run_in_arena(const std::function<void()>& work) {
  native_->arena.execute([&] {
    // A caller's task group that is cancelled must not take half a kernel with it.
    tbb::task_group_context own(tbb::task_group_context::isolated);
    tbb::task_group(own).run_and_wait(work);
  });
}

void Device::run_ranges(size_t count, size_t grain, RangeTask task, const void* closure) {
  if (count == 0) return;
  if (count <= grain) return task(closure, 0, count);
  run_in_arena([=] {
    tbb::parallel_for(tbb::blocked_range<size_t>(0, count, grain),
                      [=](const auto& range) { task(closure, range.begin(), range.end()); });
  });
}

void Device::start_timer() { native_->timer_start = std::chrono::steady_clock::now(); }

double Device::stop_timer() {
  const auto elapsed = std::chrono::steady_clock::now() - native_->timer_start;
  return std::chrono::duration<double>(elapsed).count();
}

}  // namespace tetrefine::cpu
