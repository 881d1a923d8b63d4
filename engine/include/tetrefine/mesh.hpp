#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "tetrefine/array.hpp"
#include "tetrefine/context.hpp"
#include "tetrefine/insert.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/refine.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine {

namespace detail {
class MeshBackend;
}

/// A conforming mesh of positive tetrahedra, resident in a context's memory.
///
/// Steps change it in place, and tags and fields follow. Each returns once its work is done.
/// A step that throws or is cancelled leaves the valid mesh of its last finished round.
class Mesh {
 public:
  /// Copies the data, reorients the cells that are numbered the other way round, and links them.
  /// @throws InvalidInput if arrays disagree in length, an index is out of range or a coordinate
  ///         is not finite; InvalidMesh if cells are flat or folded, or three share a face.
  Mesh(const Context& context, const MeshData& data);

  /// The exact Delaunay tetrahedralization of the points' convex hull, with no flat cell. Ties are
  /// broken by coordinates. The vertices are in the points' order, less the merged ones.
  /// The result has no transfer, and `on_round` no mesh to read.
  /// @throws InvalidInput if the points are fewer than 4 distinct ones, collinear or coplanar.
  [[nodiscard]] static std::pair<Mesh, InsertResult> delaunay(const Context& context,
                                                              ArrayView<Point> points,
                                                              const CloudOptions& options = {});

  Mesh(Mesh&& other) noexcept;
  Mesh& operator=(Mesh&& other) noexcept;
  ~Mesh();

  [[nodiscard]] std::size_t vertex_count() const;
  [[nodiscard]] std::size_t cell_count() const;

  /// Makes each point a vertex. Points that cannot be inserted are left out, and their receipts say
  /// why.
  /// @throws InvalidInput, with the mesh unchanged, if a coordinate is not finite or the mesh is
  ///         of second order.
  InsertResult insert(ArrayView<Point> points, const InsertOptions& options = {});

  /// Splits every cell into 8, `levels` times.
  /// @throws TooLarge, with the mesh unchanged, if the result would not fit.
  RefineResult refine_uniformly(int levels, const RefineOptions& options = {});

  /// Bisects, once at least, each cell whose mark is not 0, and as few others as conformity takes.
  RefineResult refine_marked(ArrayView<std::uint8_t> marks, const RefineOptions& options = {});

  /// Bisects until the target is met. Sizes are evaluated afresh at each new vertex.
  /// @throws InvalidExpression; InvalidInput naming a place where the size is not positive and
  ///         finite; TooLarge as soon as it is clear that the result would not fit.
  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options = {});

  /// Marks the cells where `condition` is not 0. It is the name of a cell field, or an expression
  /// in the cell fields, `volume`, `region` and the centroid's `x`, `y` and `z`.
  /// @throws InvalidExpression; InvalidInput naming a cell where the value is NaN.
  [[nodiscard]] Array<std::uint8_t> mark_where(const std::string& condition) const;
  /// Marks the given fraction of the cells, rounded up, that have the largest `value`.
  [[nodiscard]] Array<std::uint8_t> mark_top(const std::string& value, double fraction) const;
  /// Marks the fewest cells that hold the given fraction of the sum of `value`, which must be
  /// finite and not negative.
  [[nodiscard]] Array<std::uint8_t> mark_bulk(const std::string& value, double fraction) const;

  /// A copy of the mesh. Old vertices keep their places and numbers, and new ones follow.
  [[nodiscard]] MeshData to_host() const;

  [[nodiscard]] MeshStatistics statistics() const;
  /// The quality of each cell; see `CellStatistics::quality`.
  [[nodiscard]] Array<double> cell_qualities() const;

  /// Tests every cell and every link between cells again, exactly.
  /// @throws InvalidMesh
  void validate() const;

  /// From now on, records what each round does, for `history`.
  void start_history();
  [[nodiscard]] History history() const;

 private:
  explicit Mesh(std::unique_ptr<detail::MeshBackend> backend);

  std::unique_ptr<detail::MeshBackend> backend_;
};

}  // namespace tetrefine
