#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/array.hpp"

namespace tetrefine {

namespace detail {
class ContextBackend;
}

enum class Backend { cpu, cuda };

/// The library's version, such as "1.2.3".
[[nodiscard]] const char* version();

/// Why the back end cannot run here, or nothing if it can. Asking about CUDA starts its driver.
[[nodiscard]] std::optional<std::string> why_unavailable(Backend backend);

struct ContextOptions {
  Backend backend = Backend::cpu;
  /// The CPU back end's threads; 0 for one a core.
  int threads = 0;
  /// The most bytes to hold at once; 0 for all that the machine or the GPU has.
  std::size_t memory_limit = 0;
};

/// The time spent in one kernel during one phase of the work.
struct KernelTime {
  std::string phase;
  std::string kernel;
  std::size_t calls = 0;
  double seconds = 0;
};

/// Where the work runs: a back end, with its threads or its stream, and its memory.
/// Copies share it. A context and its meshes serve one thread at a time.
class Context {
 public:
  /// @throws BackendError if the back end is unavailable.
  explicit Context(const ContextOptions& options = {});

  [[nodiscard]] Backend backend() const;
  /// The GPU's name, or the number of threads, in words.
  [[nodiscard]] std::string description() const;

  /// Copies a host array into the context's memory.
  template <class T>
  [[nodiscard]] Array<T> upload(const std::vector<T>& values) const {
    return Array<T>(upload_bytes(values.data(), values.size() * sizeof(T)));
  }

  /// The most memory held since the context was made. With CUDA, all that its pool reserved.
  [[nodiscard]] std::size_t peak_bytes() const;

  /// Times every kernel, which slows short ones, until `stop_profile` returns the times.
  void start_profile();
  [[nodiscard]] std::vector<KernelTime> stop_profile();

 private:
  friend class Mesh;

  std::shared_ptr<const detail::Storage> upload_bytes(const void* data, std::size_t bytes) const;

  std::shared_ptr<detail::ContextBackend> backend_;
};

}  // namespace tetrefine
