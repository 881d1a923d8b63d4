#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/statistics.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name.

namespace tetrefine {

namespace detail {
class ContextBackend;
struct Access;
}  // namespace detail

enum class Backend { cpu, cuda };

/// A `cudaStream_t`.
using Stream = CUstream_st*;

/// The library's version, such as "1.2.3".
[[nodiscard]] const char* version();

/// Why the back end cannot run here, or nothing if it can. Asking about CUDA starts its driver.
[[nodiscard]] std::optional<std::string> why_unavailable(Backend backend);

/// How many GPUs the process can see.
[[nodiscard]] int gpu_count();

/// The caller's source of the back end's memory. It is called from the threads that call the
/// engine or destroy its objects.
class Allocator {
 public:
  virtual ~Allocator() = default;

  /// Returns memory aligned to 64 bytes, for use in the order of `stream`. If there is none, it
  /// returns null or throws `std::bad_alloc`.
  [[nodiscard]] virtual void* allocate(std::size_t bytes, Stream stream) = 0;
  /// Work that is queued on `stream` may still use the memory.
  virtual void deallocate(void* data, std::size_t bytes, Stream stream) noexcept = 0;
};

struct ContextOptions {
  Backend backend = Backend::cpu;
  /// The CPU back end's threads; 0 for one a core.
  int threads = 0;
  /// The most for `MemoryUse::held`; 0 for all of a GPU, or for what the host has free when
  /// the context is made.
  std::size_t memory_limit = 0;
  /// The GPU's number; by default, the calling thread's current one.
  std::optional<int> gpu;
  /// The stream for all GPU work. It must outlive the context, its meshes and their results.
  /// By default the context makes one, which keeps order with the default stream.
  std::optional<Stream> stream;
  /// By default, a pool of the context's own on the GPU, and the heap on the CPU.
  std::shared_ptr<Allocator> allocator;
};

/// In bytes.
struct MemoryUse {
  /// What the context's meshes and results take now.
  std::size_t held = 0;
  /// The same with what its pool keeps for reuse, now and at the most so far.
  std::size_t reserved = 0;
  std::size_t peak = 0;
  /// All that has been copied between the host's arrays and the context's memory.
  std::size_t uploaded = 0;
  std::size_t downloaded = 0;
};

/// The time spent in one kernel during one phase of the work.
struct KernelTime {
  std::string phase;
  std::string kernel;
  std::size_t calls = 0;
  double seconds = 0;
};

/// Where the work runs: a back end, with its threads or its stream, and its memory. Copies share
/// it.
///
/// A call reads the caller's arrays in the order of the stream, and returns once its work is done.
/// Calls on one context and its meshes take turns; those on different contexts run side by side.
class Context {
 public:
  /// @throws BackendError if the back end is unavailable.
  explicit Context(const ContextOptions& options = {});

  /// There is no move, so that no context is ever empty.
  Context(const Context& other) = default;
  Context& operator=(const Context& other) = default;
  ~Context() = default;

  [[nodiscard]] Backend backend() const;
  /// The GPU's name, or the number of threads, in words.
  [[nodiscard]] std::string description() const;
  /// The GPU's number and the stream. The CPU back end has -1 and null.
  [[nodiscard]] int gpu() const;
  [[nodiscard]] Stream stream() const;
  /// Makes the context's later work, frees included, wait for what `other` has queued by now.
  void wait_for(Stream other) const;

  /// A matrix in the context's memory, for the caller's kernels to fill.
  [[nodiscard]] Matrix zeros(Scalar type, std::size_t rows, std::size_t columns = 1) const;

  /// Copies between matrices of one shape, whatever their place, layout and type. `no_index`
  /// becomes -1 in a signed type.
  /// @throws InvalidInput if reals would become integers, or an integer does not fit.
  void copy(const MatrixView& from, const MatrixSpan& to) const;
  /// The same into the context's memory, by default with the same type.
  [[nodiscard]] Matrix copy(const MatrixView& from, std::optional<Scalar> type = {}) const;

  /// Groups the rows of `values` by their integer `keys`, and sums up each group.
  [[nodiscard]] KeyStatistics statistics_by_key(const MatrixView& keys,
                                                const MatrixView& values) const;

  [[nodiscard]] MemoryUse memory_use() const;

  /// Times every kernel, which slows short ones, until `stop_profile` returns the times.
  void start_profile();
  [[nodiscard]] std::vector<KernelTime> stop_profile();

 private:
  friend class Mesh;
  friend detail::Access;

  std::shared_ptr<detail::ContextBackend> backend_;
};

namespace detail {

template <class T>
[[nodiscard]] std::vector<T> on_host(const Context& context, const MatrixView& view) {
  std::vector<T> values = host_vector<T>(view.rows * view.columns);
  if (!values.empty()) context.copy(view, MatrixSpan(values.data(), view.rows, view.columns));
  return values;
}

}  // namespace detail
}  // namespace tetrefine
