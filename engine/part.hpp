#pragma once

// What the layer over MPI asks of a back end, beyond what any mesh does.

#include <cmath>
#include <limits>

#include "engine/backend.hpp"
#include "kernels/mesh/peers.hpp"

namespace tetrefine::detail {

/// What a rank holds of the surfaces that were recovered from the whole. It belongs to one context.
class SurfaceShare {
 public:
  /// The facets and the arcs of an `Excerpt`. Those of several may be put end to end.
  using Bytes = std::array<std::vector<std::byte>, 2>;

  virtual ~SurfaceShare() = default;
  /// It lets a test see that no rank holds the whole surface.
  [[nodiscard]] virtual std::size_t facet_count() const = 0;
  /// What some elements of a lining need.
  [[nodiscard]] virtual Bytes excerpt(const std::vector<Point>& vertices, const Elements& ridges,
                                      const Elements& facets) const = 0;
  /// Another share of the same surfaces.
  [[nodiscard]] virtual std::shared_ptr<const SurfaceShare> from(const Bytes& excerpts) const = 0;
};

/// The `Lining` of a curved part, on the host.
struct HostLining {
  /// Null unless it is curved.
  std::shared_ptr<const SurfaceShare> surface;
  /// Their tags are their ridges and patches, as the whole numbers them.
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

/// Finds points in some cells. It must go in its context's turn.
class Locator {
 public:
  struct Sought {
    Point point;
    std::int64_t body;
  };
  /// The nearest point of the body.
  struct Found {
    double squared_distance = std::numeric_limits<double>::infinity();
    Index corners[4] = {};
    double weights[4] = {};

    [[nodiscard]] bool is_any() const { return std::isfinite(squared_distance); }
  };

  virtual ~Locator() = default;
  /// The low and the high corner of the cells' box.
  [[nodiscard]] virtual std::array<Point, 2> bounds() const = 0;
  [[nodiscard]] virtual std::vector<Found> locate(const std::vector<Sought>& points,
                                                  double reach) const = 0;
};

/// For each of some rows, four terms and their weights.
struct WeightedSums {
  std::vector<Index> rows;
  std::vector<Index> terms;
  std::vector<double> weights;
};

/// It may have no cells.
class PartBackend : public MeshBackend {
 public:
  /// With `record_metric`. It changes nothing.
  virtual Assessment assess(const AdaptTarget& target) = 0;
  /// Of the small features that `adapt` would find. It changes nothing else.
  virtual StepResult find_size_sources(const AdaptTarget& target, const Pins& pins) = 0;
  /// @throws InvalidInput as `mark_top` does, or if they `are_summed` as `mark_bulk` does.
  virtual std::vector<CellRank> rank_cells(const ExpressionOrValues& values, bool are_summed) = 0;
  virtual std::vector<double> at_centroids(const std::string& expression) = 0;

  /// Of an expression at the vertices; see `Formula`.
  virtual bool reads_shapes(const std::string& text) = 0;
  /// For each vertex, 0 unless the condition pins it.
  virtual std::vector<Index> pinned_where(const std::string& condition) = 0;

  /// For each vertex, the first that cells join it to.
  virtual std::vector<Index> join_vertices() = 0;
  /// Of the cells as they are now. Each vertex has the label of its body.
  virtual std::unique_ptr<Locator> make_locator(const std::vector<std::int64_t>& bodies) = 0;

  /// Keeps all else about a point field.
  virtual void replace_values(const std::string& name, const MatrixView& values) = 0;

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
