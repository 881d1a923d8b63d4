#pragma once

// What the layer over MPI asks of a back end, beyond what any mesh does.

#include "engine/backend.hpp"
#include "kernels/mesh/peers.hpp"

namespace tetrefine::detail {

/// The `Lining` of a curved part, on the host.
struct HostLining {
  /// Null unless it is curved. It belongs to one context.
  std::shared_ptr<void> surface;
  /// Their tags are their ridges and patches.
  Elements ridges;
  Elements facets;
  /// One for each vertex.
  std::vector<Index> landings;
};

/// What makes a mesh a part.
struct Part {
  std::shared_ptr<Peers> peers;
  std::vector<Index> shared_vertices;
  const HostLining& lining;
};

/// How a mesh fits a target as it is.
struct Assessment : AdaptResult {
  /// For each cell, how many the target asks for in its place.
  Array<double> cell_counts;
};

/// What `Mesh::mark_top` ranks a cell by.
struct CellRank {
  double value;
  Point centroid;
};

/// It may have no cells.
class PartBackend : public MeshBackend {
 public:
  /// With `record_metric`. It changes nothing.
  virtual Assessment assess(const AdaptTarget& target) = 0;
  /// @throws InvalidInput as `mark_top` does, or if they `are_summed` as `mark_bulk` does.
  virtual std::vector<CellRank> rank_cells(const ExpressionOrValues& values, bool are_summed) = 0;

  /// Of an expression at the vertices; see `Formula`.
  virtual bool reads_shapes(const std::string& text) = 0;
  /// For each vertex, 0 unless the condition pins it.
  virtual std::vector<Index> pinned_where(const std::string& condition) = 0;

  /// The two halves of `curve`. Faces between shared vertices are no surface.
  virtual void recover_surface(const CurveOptions& options) = 0;
  virtual StepResult land(const StepOptions& options) = 0;
  virtual HostLining lining() = 0;
};

/// The way between the public classes and their back ends.
struct Access {
  static ContextBackend& backend_of(const Context& context) { return *context.backend_; }
  static MeshBackend* backend_of(const Mesh& mesh) { return mesh.backend_.get(); }
  static const TransferBackend* backend_of(const Transfer& transfer) {
    return transfer.backend_.get();
  }
  static Mesh mesh_of(const Context& context, std::unique_ptr<MeshBackend> backend) {
    return {context, std::move(backend)};
  }
};

}  // namespace tetrefine::detail
