#pragma once

#include <atomic>
#include <cfenv>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/device/platform.hpp"
#include "tetrefine/context.hpp"

namespace tetrefine::BACKEND {

/// While it lives, the thread rounds to nearest and keeps subnormals, as the exact tests need. A
/// library built with -ffast-math turns the latter off for the whole process.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&outer_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&outer_); }

 private:
  std::fenv_t outer_{};
};

#ifdef __CUDACC__
/// Where the blocks of a short scan tell each other their totals, and the host the whole.
struct ScanChain {
  static constexpr unsigned most_blocks = 256;

  /// Two for each block: the halves of its total, each under the stamp.
  Word* links = nullptr;
  Word* total = nullptr;
  std::uint32_t stamp = 0;
};

/// A word that is 0 when it is taken. Its taker clears the next, which spares a launch.
struct Counter {
  std::uint32_t* value = nullptr;
  std::uint32_t* next = nullptr;
};
#endif

/// A back end's memory and its queue of work: a stream and a pool, or an arena of threads.
/// Work runs in the order it is issued; only what passes to or from the host waits for it.
class Device : public std::enable_shared_from_this<Device> {
 public:
  explicit Device(const ContextOptions& options);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] static std::optional<std::string> why_unavailable();
  [[nodiscard]] static int gpu_count();
  [[nodiscard]] std::string description() const;
  [[nodiscard]] int gpu() const;
  [[nodiscard]] Stream stream() const;

  /// Begins and ends the calling thread's turn, during which the GPU is its current one and its
  /// arithmetic the default.
  void lock();
  void unlock() noexcept;

  /// @throws TooLarge
  [[nodiscard]] void* allocate(size_t bytes);
  void release(void* data, size_t bytes) noexcept;
  [[nodiscard]] MemoryUse memory_use() const;
  [[nodiscard]] size_t memory_limit() const { return memory_limit_; }

  /// Throws `InvalidInput` if a caller's array is not where it is said to be, or out of reach.
  void check_location(const void* data, Location location, const std::string& name) const;

  void upload(void* to, const void* host, size_t bytes);
  void download(void* host, const void* from, size_t bytes);
  void copy(void* to, const void* from, size_t bytes);
  void fill_bytes(void* to, Byte value, size_t bytes);
  void synchronize();
  void wait_for(Stream other);

#ifdef __CUDACC__
  /// Throws if `status` is an error.
  static void check(cudaError_t status, const char* action);
  [[nodiscard]] bool can_launch_early() const;
  /// The total of each chain must be awaited before the next is started.
  [[nodiscard]] ScanChain start_chain();
  [[nodiscard]] Word await_total();
  [[nodiscard]] Counter take_counter();
#else
  /// The oneTBB algorithms that `work` calls run on this device's threads.
  void run_in_arena(const std::function<void()>& work);
  using RangeTask = void (*)(const void* closure, size_t begin, size_t end);
  /// Runs the task on pieces of [0, count), none much shorter than `grain`.
  void run_ranges(size_t count, size_t grain, RangeTask task, const void* closure);
#endif

  void start_profile();
  [[nodiscard]] std::vector<KernelTime> stop_profile();

  /// Names the phase that kernels count towards while it lives.
  class Phase {
   public:
    Phase(Device& device, const char* name)
        : device_(device), outer_(std::exchange(device.phase_, name)) {}
    Phase(const Phase&) = delete;
    Phase& operator=(const Phase&) = delete;
    ~Phase() { device_.phase_ = outer_; }

   private:
    Device& device_;
    const char* outer_;
  };

  /// Calls `launch`, and times its work if a profile is being taken.
  template <class Launch>
  void timed(const char* kernel, Launch launch) {
    if (profile_) start_timer();
    launch();
    if (profile_) record_time(kernel, stop_timer());
  }

 private:
  struct Native;

  void begin_turn();
  void drain() noexcept;
  void end_turn() noexcept;
  /// Returns null if the memory is not there.
  void* native_allocate(size_t bytes);
  void native_release(void* data, size_t bytes) noexcept;
  void* allocate_from_caller(size_t bytes);
  void start_timer();
  double stop_timer();
  void record_time(const char* kernel, double seconds);

  std::unique_ptr<Native> native_;
  std::shared_ptr<Allocator> allocator_;
  size_t memory_limit_;
  std::recursive_mutex turn_;
  /// A callback can take a turn within a turn.
  int turn_depth_ = 0;
  std::optional<DefaultArithmetic> arithmetic_;
  /// Results may be destroyed out of turn.
  std::atomic<size_t> held_bytes_ = 0;
  size_t peak_held_bytes_ = 0;
  size_t uploaded_bytes_ = 0;
  size_t downloaded_bytes_ = 0;
  const char* phase_ = "other";
  std::optional<std::vector<KernelTime>> profile_;
};

}  // namespace tetrefine::BACKEND
