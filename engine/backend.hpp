#pragma once

// What the public classes ask of a back end. One source implements it for each.

#include <memory>
#include <variant>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::detail {

class Locator;
class PartBackend;
struct Part;
struct WeightedSums;

/// Every call on a back end's object is made in its context's turn.
class TakesTurns {
 public:
  virtual ~TakesTurns() = default;
  virtual void lock() const = 0;
  virtual void unlock() const noexcept = 0;
};

/// What may be one rank's share of an object.
class Spreadable : public TakesTurns {
 public:
  /// Does `work`, which all ranks are at. If it throws on any, it does on all.
  virtual void fail_together(const std::function<void()>& work) const { work(); }
};

class TransferBackend : public Spreadable {
 public:
  [[nodiscard]] virtual Matrix vertex_values(const MatrixView& old_values) const = 0;
  [[nodiscard]] virtual Matrix cell_values(const MatrixView& old_values) const = 0;
  [[nodiscard]] virtual Array<Index> vertex_map() const = 0;
  [[nodiscard]] virtual Array<Index> cell_parents() const = 0;
  [[nodiscard]] virtual Summary children_per_parent() const = 0;
  [[nodiscard]] virtual SparseRows vertex_weights() const = 0;
};

using ExpressionOrValues = std::variant<std::string, MatrixView>;

class MeshBackend : public Spreadable {
 public:
  virtual InsertResult insert(const MatrixView& points, const InsertOptions& options) = 0;
  virtual RefineResult refine_uniformly(int levels, const RefineOptions& options) = 0;
  virtual RefineResult refine_marked(const MatrixView& marks, const RefineOptions& options) = 0;
  virtual RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) = 0;
  virtual StepResult coarsen(const SizeTarget& target, const CoarsenOptions& options) = 0;
  virtual ImproveResult improve(const ImproveOptions& options) = 0;
  virtual AdaptResult adapt(const AdaptTarget& target, const AdaptOptions& options) = 0;
  virtual StepResult curve(const CurveOptions& options) = 0;
  virtual StepResult cut(const std::string& expression, const CutOptions& options) = 0;
  virtual StepResult set_order(int order, const RefineOptions& options) = 0;
  virtual StepResult weld() = 0;
  virtual StepResult renumber() = 0;
  virtual Transfer in_one_step(const std::function<void()>& calls, bool record_cell_weights) = 0;
  virtual Transfer recover_transfer() = 0;

  virtual Array<std::uint8_t> mark_where(const std::string& condition) = 0;
  virtual Array<std::uint8_t> mark_top(const ExpressionOrValues& values, double fraction) = 0;
  virtual Array<std::uint8_t> mark_bulk(const ExpressionOrValues& values, double fraction) = 0;

  virtual int order() = 0;
  virtual MatrixView vertices() = 0;
  virtual MatrixView cells() = 0;
  virtual MatrixView neighbours() = 0;
  virtual MatrixView field(Domain domain, const std::string& name) = 0;

  virtual void set_field(Domain domain, const std::string& name, const MatrixView& values,
                         FieldKind kind) = 0;
  virtual void set_field_kind(Domain domain, const std::string& name, FieldKind kind) = 0;
  virtual FieldKind field_kind(Domain domain, const std::string& name) = 0;
  virtual TakenFields fields_from(const MeshData& other) = 0;
  virtual void release_inserted() = 0;
  virtual void remove_field(Domain domain, const std::string& name) = 0;
  virtual std::vector<std::string> field_names(Domain domain) = 0;
  virtual void add_period(const Period& period) = 0;
  virtual std::vector<Period> periods() = 0;
  virtual std::size_t doubled_faces() = 0;
  virtual void freeze(const std::vector<std::string>& groups) = 0;
  virtual void move_vertices(const MatrixView& positions) = 0;

  virtual MeshData to_host() = 0;
  virtual MeshStream stream() = 0;
  virtual Array<std::int32_t> cell_regions() = 0;
  virtual std::vector<WallCells> wall_cells() = 0;
  virtual Array<double> cell_volumes() = 0;
  virtual std::map<std::int32_t, double> region_volumes() = 0;
  virtual Array<double> cell_qualities() = 0;
  virtual SurfaceFaces surface_faces() = 0;
  virtual MeshStatistics statistics() = 0;
  virtual MeshCheck check() = 0;
  virtual SurfaceFit surface_fit() = 0;
  virtual Array<Index> unmet_cells(const SizeTarget& target) = 0;
  virtual void check_expression(const std::string& text) = 0;
  virtual PointLocations locate(const MatrixView& points, std::optional<double> snap_distance) = 0;
  virtual PointLocations locate_nearest(const MatrixView& points) = 0;
  virtual Matrix sample(const PointLocations& points, Domain domain, const MatrixView& values) = 0;
  virtual Matrix sum_at_vertices(const MatrixView& values) = 0;
  virtual Matrix mean_at_vertices(const MatrixView& values, const MatrixView& weights) = 0;
  virtual Matrix error_metric(std::span<const MatrixView> fields,
                              const ErrorMetricOptions& options) = 0;
  virtual void validate() = 0;
  virtual void start_history() = 0;
  virtual History history() = 0;
};

class ContextBackend : public TakesTurns {
 public:
  [[nodiscard]] virtual Backend backend() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual int gpu() const = 0;
  [[nodiscard]] virtual Stream stream() const = 0;
  [[nodiscard]] virtual MemoryUse memory_use() const = 0;
  virtual void wait_for(Stream other) = 0;

  virtual Matrix zeros(Scalar type, std::size_t rows, std::size_t columns) = 0;
  virtual void copy(const MatrixView& from, const MatrixSpan& to) = 0;
  virtual std::shared_ptr<const Storage> upload(std::span<const std::byte> bytes) = 0;
  virtual KeyStatistics statistics_by_key(const MatrixView& keys, const MatrixView& values) = 0;
  /// A copy of real values, in which some rows are sums of rows of `terms`.
  virtual Matrix with_sums(const MatrixView& values, const WeightedSums& sums,
                           const MatrixView& terms) = 0;
  virtual void start_profile() = 0;
  virtual std::vector<KernelTime> stop_profile() = 0;

  virtual std::unique_ptr<MeshBackend> mesh_from_data(const MeshData& data) = 0;
  virtual std::unique_ptr<PartBackend> make_part(const MeshData& data, const Part& part) = 0;
  virtual std::unique_ptr<MeshBackend> mesh_from_arrays(const MeshArrays& arrays) = 0;
  virtual std::unique_ptr<MeshBackend> make_delaunay(const MatrixView& points,
                                                     const CloudOptions& options,
                                                     InsertResult& result) = 0;
};

/// The way into a back end.
struct BackendEntry {
  std::optional<std::string> (*why_unavailable)();
  std::shared_ptr<ContextBackend> (*make_context)(const ContextOptions& options);
  int (*gpu_count)() = [] { return 0; };
};

}  // namespace tetrefine::detail

namespace tetrefine::cpu {
detail::BackendEntry entry();
}
namespace tetrefine::cuda {
detail::BackendEntry entry();
}
