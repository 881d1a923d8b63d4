#pragma once

// What the public classes ask of a back end. One source implements it for each.

#include <memory>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::detail {

class TransferBackend {
 public:
  virtual ~TransferBackend() = default;
  [[nodiscard]] virtual Array<Index> cell_parents() const = 0;
  [[nodiscard]] virtual Summary children_per_parent() const = 0;
  [[nodiscard]] virtual SparseRows vertex_weights() const = 0;
};

class MeshBackend {
 public:
  virtual ~MeshBackend() = default;
  [[nodiscard]] virtual std::size_t vertex_count() const = 0;
  [[nodiscard]] virtual std::size_t cell_count() = 0;
  virtual InsertResult insert(ArrayView<Point> points, const InsertOptions& options) = 0;
  virtual RefineResult refine_uniformly(int levels, const RefineOptions& options) = 0;
  virtual RefineResult refine_marked(ArrayView<std::uint8_t> marks,
                                     const RefineOptions& options) = 0;
  virtual RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) = 0;
  [[nodiscard]] virtual Array<std::uint8_t> mark_where(const std::string& condition) = 0;
  [[nodiscard]] virtual Array<std::uint8_t> mark_top(const std::string& value, double fraction) = 0;
  [[nodiscard]] virtual Array<std::uint8_t> mark_bulk(const std::string& value,
                                                      double fraction) = 0;
  [[nodiscard]] virtual MeshData to_host() = 0;
  [[nodiscard]] virtual MeshStatistics statistics() = 0;
  [[nodiscard]] virtual Array<double> cell_qualities() = 0;
  virtual void validate() = 0;
  virtual void start_history() = 0;
  [[nodiscard]] virtual History history() = 0;
};

class ContextBackend {
 public:
  virtual ~ContextBackend() = default;
  [[nodiscard]] virtual Backend backend() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual std::shared_ptr<const Storage> upload(const void* data,
                                                              std::size_t bytes) = 0;
  [[nodiscard]] virtual std::size_t peak_bytes() const = 0;
  virtual void start_profile() = 0;
  [[nodiscard]] virtual std::vector<KernelTime> stop_profile() = 0;
  [[nodiscard]] virtual std::unique_ptr<MeshBackend> make_mesh(const MeshData& data) = 0;
  [[nodiscard]] virtual std::unique_ptr<MeshBackend> make_delaunay(ArrayView<Point> points,
                                                                   const CloudOptions& options,
                                                                   InsertResult& result) = 0;
};

/// The way into a back end.
struct BackendEntry {
  std::optional<std::string> (*why_unavailable)();
  std::shared_ptr<ContextBackend> (*make_context)(const ContextOptions& options);
};

}  // namespace tetrefine::detail

namespace tetrefine::cpu {
detail::BackendEntry entry();
}
namespace tetrefine::cuda {
detail::BackendEntry entry();
}
