#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tetrefine/adapt.hpp"
#include "tetrefine/array.hpp"
#include "tetrefine/check.hpp"
#include "tetrefine/context.hpp"
#include "tetrefine/curve.hpp"
#include "tetrefine/insert.hpp"
#include "tetrefine/mesh_arrays.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/mesh_stream.hpp"
#include "tetrefine/refine.hpp"
#include "tetrefine/remesh.hpp"
#include "tetrefine/statistics.hpp"

namespace tetrefine {

namespace detail {
class MeshBackend;
}

/// A conforming mesh of positive tetrahedra, resident in a context's memory.
///
/// Steps change it in place, and tags and fields follow. A step that is cancelled or throws leaves
/// the valid mesh of its last finished round. Any other call that throws changes nothing.
///
/// `insert`, `coarsen`, `improve`, `adapt` and `cut` work on the corners of a second-order mesh,
/// which is all that `on_round` sees, and then give it nodes again. If they throw, it is as it was.
class Mesh {
 public:
  /// Copies the data, reorients the cells that are numbered the other way round, and links them.
  /// @throws InvalidInput if arrays disagree in length, an index is out of range or a coordinate
  ///         is not finite; InvalidMesh if cells are flat or folded, or three share a face.
  Mesh(const Context& context, const MeshData& data);
  Mesh(const Context& context, const MeshArrays& arrays);
  Mesh(const Context& context, const MatrixView& vertices, const MatrixView& cells);

  /// The exact Delaunay tetrahedralization of the points' convex hull, with no flat cell. Ties are
  /// broken by coordinates. The vertices are in the points' order, less the merged ones.
  /// The transfer takes values from the points to the vertices, and `on_round` has no mesh to read.
  /// @throws InvalidInput if the points are fewer than 4 distinct ones, collinear or coplanar.
  [[nodiscard]] static std::pair<Mesh, InsertResult> delaunay(const Context& context,
                                                              const MatrixView& points,
                                                              const CloudOptions& options = {});

  Mesh(Mesh&& other) noexcept;
  Mesh& operator=(Mesh&& other) noexcept;
  ~Mesh();

  [[nodiscard]] const Context& context() const { return context_; }

  // --- Steps ---

  /// Makes each point a vertex. Points that cannot be inserted are left out, and their receipts say
  /// why.
  /// @throws InvalidInput, with the mesh unchanged, if a coordinate is not finite.
  InsertResult insert(const MatrixView& points, const InsertOptions& options = {});

  /// Splits every cell into 8, `levels` times.
  /// @throws TooLarge, with the mesh unchanged, if the result would not fit.
  RefineResult refine_uniformly(int levels, const RefineOptions& options = {});

  /// Bisects, once at least, each cell whose mark is not 0, and as few others as conformity takes.
  RefineResult refine_marked(const MatrixView& marks, const RefineOptions& options = {});

  /// Bisects until the target is met. Sizes are evaluated afresh at each new vertex.
  /// @throws InvalidExpression; InvalidInput naming a place where the size is not positive and
  ///         finite; TooLarge as soon as it is clear that the result would not fit.
  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options = {});

  /// Collapses edges that are under half as long as the target asks for. It never changes the
  /// topology, nor makes an edge or a cell that `refine_to_size` would split. The vertices that
  /// are left keep their order.
  /// @throws InvalidInput, with the mesh unchanged, as `refine_to_size` does.
  StepResult coarsen(const SizeTarget& target, const CoarsenOptions& options = {});

  /// Flips faces and edges and moves vertices, each time raising the least quality of the cells
  /// that change, until no cell under the aim can be helped.
  /// @throws InvalidInput as `coarsen` does.
  ImproveResult improve(const ImproveOptions& options = {});

  /// Splits, collapses, flips and moves until the edges have about the length that the target asks
  /// for, and the cells are well shaped in its metric. Round fixed vertices that are close to other
  /// fixed things, the size falls as far as good cells need.
  /// @throws InvalidExpression; InvalidInput naming a place where the target is no metric; TooLarge
  /// as soon as it is clear that it would not fit.
  AdaptResult adapt(const AdaptTarget& target = {}, const AdaptOptions& options = {});

  /// From now on, the surfaces are samples of smooth ones, which it recovers from the mesh as it
  /// is. Every step puts new vertices on those, and remeshing may change their triangles. Old
  /// vertices move only onto `CurveOptions::surfaces` and by `CurveOptions::project`.
  /// @throws InvalidExpression; InvalidInput, with the mesh unchanged, for an unknown group, or
  ///         naming a vertex that is far from the surface which it was given.
  StepResult curve(const CurveOptions& options = {});

  /// Makes the place where an expression is 0 an interface, and the two sides groups. Vertices near
  /// it move onto it, and other edges that cross it are split. Later steps keep to it.
  /// @throws InvalidExpression; InvalidInput, with the mesh unchanged, if the expression is not
  ///         finite at a vertex, or has the same sign at all of them. If it throws anything else,
  ///         the mesh may no longer be curved.
  StepResult cut(const std::string& expression, const CutOptions& options = {});

  /// 2 gives each edge a node, which is on the surface where that is curved, and 1 drops the nodes.
  /// Edges are split where a cell could not bend with the surface.
  StepResult set_order(int order, const RefineOptions& options = {});

  /// Merges each of `MeshCheck::coincident_vertices` with the vertex that it lies at, and joins
  /// the cells that then share a face. The vertices that are left keep their order.
  /// @throws InvalidMesh, with the mesh unchanged, if the result would not be valid.
  StepResult weld();

  /// Orders the vertices and the cells along a Hilbert curve, so that neighbours are near in
  /// memory. Their numbers in files become 1, 2, 3... in that order, and other elements follow the
  /// cells.
  /// @throws InvalidInput, with the mesh unchanged, if it has a `Provenance::deck`.
  StepResult renumber();

  /// Makes one step of all those from `insert` to `adapt` that `calls` runs on this mesh, and
  /// returns its transfer; their own are empty. Between them the mesh may be read, but not
  /// otherwise changed. See `StepOptions` for `record_cell_weights`.
  Transfer in_one_step(const std::function<void()>& calls, bool record_cell_weights = false);

  /// The transfer of the last step that changed the mesh and then threw. It is handed out once;
  /// if there is none, this one changes nothing.
  [[nodiscard]] Transfer recover_transfer();

  // --- Marks ---

  /// Marks the cells where `condition` is not 0. It is the name of a cell field, or an expression
  /// (docs/expressions.md) that is evaluated in each cell.
  /// @throws InvalidExpression; InvalidInput naming a cell where the value is NaN.
  [[nodiscard]] Array<std::uint8_t> mark_where(const std::string& condition) const;
  /// Marks the given fraction of the cells, rounded up, that have the largest value.
  [[nodiscard]] Array<std::uint8_t> mark_top(const std::string& value, double fraction) const;
  [[nodiscard]] Array<std::uint8_t> mark_top(const MatrixView& values, double fraction) const;
  /// Marks the fewest cells that hold the given fraction of the sum of the values, which must be
  /// finite and not negative.
  [[nodiscard]] Array<std::uint8_t> mark_bulk(const std::string& value, double fraction) const;
  [[nodiscard]] Array<std::uint8_t> mark_bulk(const MatrixView& values, double fraction) const;

  // --- Views of the mesh's own memory. They hold until the next call that is not const, and
  //     within `on_round` until it returns. ---

  [[nodiscard]] std::size_t vertex_count() const;
  [[nodiscard]] std::size_t cell_count() const;
  /// See `MeshData::order`.
  [[nodiscard]] int order() const;
  /// Three doubles a vertex, with no gaps.
  [[nodiscard]] MatrixView vertices() const;
  /// Four corners a cell, as `Index`. The rows are `row_stride` apart.
  [[nodiscard]] MatrixView cells() const;
  /// For the face opposite each corner, the same face as `4 * cell + corner` of the neighbour, or
  /// `no_index` on the boundary. The rows are `row_stride` apart.
  [[nodiscard]] MatrixView neighbours() const;
  /// Doubles or 64-bit integers, with no gaps.
  /// @throws InvalidInput if there is no such field.
  [[nodiscard]] MatrixView field(Domain domain, const std::string& name) const;

  // --- Changes that keep the cells ---

  /// Adds or replaces a field, which then follows every step and can be named in expressions.
  /// @throws InvalidInput if the kind does not suit the domain or the values.
  void set_field(Domain domain, const std::string& name, const MatrixView& values,
                 FieldKind kind = FieldKind::plain);
  /// Changes how a field follows the steps from now on.
  void set_field_kind(Domain domain, const std::string& name, FieldKind kind);
  /// Never `FieldKind::inferred`, but what was inferred.
  [[nodiscard]] FieldKind field_kind(Domain domain, const std::string& name) const;
  void remove_field(Domain domain, const std::string& name);
  [[nodiscard]] std::vector<std::string> field_names(Domain domain) const;

  /// Takes the fields of another mesh, in place of any of the same names: point fields at the
  /// vertices and cell fields at the centroids, or outside it at its nearest point. A vertex takes
  /// the values of the node of its own number or position as they are, if that lies at its place.
  /// The other mesh need not be valid. Ids, diagnostics and what formats record in fields stay out.
  /// @throws InvalidInput, with the mesh unchanged, if it has no field, or the two hardly overlap.
  TakenFields fields_from(const MeshData& other);

  /// Forgets which vertices were inserted, so that they may move and go like any other.
  void release_inserted();

  /// The sides that it matches go on matching in every step, as coincident faces do anyway.
  /// @throws InvalidInput, naming a place, if they do not match now.
  void add_period(const Period& period);
  /// With the pairs of vertices as they are now.
  [[nodiscard]] std::vector<Period> periods() const;
  /// How many faces of the boundary coincided with another, when the mesh was made or welded.
  [[nodiscard]] std::size_t doubled_faces() const;

  /// No step changes the cells, triangles or lines of these groups, which are names or numbers.
  /// They take the place of those of an earlier call.
  /// @throws InvalidInput for an unknown group.
  void freeze(const std::vector<std::string>& groups);

  /// Gives every vertex new coordinates. The fields stay with their vertices and cells. Curved
  /// surfaces are recovered anew. A cut forgets its expression, but `CurveOptions` still hold.
  /// @throws InvalidMesh if a cell would be flat or inverted; what `curve` throws, after which the
  ///         mesh has moved and is no longer curved.
  void move_vertices(const MatrixView& positions);

  // --- Results, which are the caller's to keep ---

  /// A copy of the whole mesh.
  [[nodiscard]] MeshData to_host() const;
  /// The same, but the vertices and cells stay here until they are asked for.
  operator MeshStream() const;

  /// The `Tag::region` of each cell.
  [[nodiscard]] Array<std::int32_t> cell_regions() const;
  [[nodiscard]] Array<double> cell_volumes() const;
  /// Ascending by region. They show boundary layers.
  [[nodiscard]] std::vector<WallCells> wall_cells() const;
  /// By `Tag::region`. Unlike the other volumes, these count the bulges of second-order cells.
  [[nodiscard]] std::map<std::int32_t, double> region_volumes() const;
  /// See `CellStatistics::quality`.
  [[nodiscard]] Array<double> cell_qualities() const;
  [[nodiscard]] SurfaceFaces surface_faces() const;
  [[nodiscard]] MeshStatistics statistics() const;
  [[nodiscard]] MeshCheck check() const;
  [[nodiscard]] SurfaceFit surface_fit() const;
  /// The cells that miss the target, ascending. It changes nothing, but views do not outlast it.
  /// @throws InvalidInput as `refine_to_size` does.
  [[nodiscard]] Array<Index> unmet_cells(const SizeTarget& target);
  /// @throws InvalidExpression if the text has a mistake as a size or a pin of this mesh.
  void check_expression(const std::string& text) const;

  /// Finds the cell of each point. A point outside the mesh but within `snap_distance` of it counts
  /// as on the boundary. The default is that of `InsertOptions`.
  [[nodiscard]] PointLocations locate(const MatrixView& points,
                                      std::optional<double> snap_distance = {}) const;
  /// The same, but any point outside counts as the nearest one of the mesh.
  [[nodiscard]] PointLocations locate_nearest(const MatrixView& points) const;
  /// Values on the vertices or the cells, at points located since the last step. Reals on vertices
  /// are interpolated, and integers come from the nearest corner. Points outside get NaN, or 0.
  [[nodiscard]] Matrix sample(const PointLocations& points, Domain domain,
                              const MatrixView& values) const;

  /// For each vertex and column, the sum over the vertex's cells, taken in a fixed order. The
  /// result is of doubles, or of floats if the values are.
  [[nodiscard]] Matrix sum_at_vertices(const MatrixView& cell_values) const;
  /// The same for the mean, with one weight a cell if any are given. It is 0 with no weight at all.
  [[nodiscard]] Matrix mean_at_vertices(const MatrixView& cell_values,
                                        const MatrixView& cell_weights = {}) const;

  /// The metric in which a mesh interpolates values at the vertices best, for `vertex_metrics`: six
  /// doubles a vertex. Each column counts as much as any other, whatever its unit.
  /// @throws InvalidInput naming a vertex whose value is not finite.
  [[nodiscard]] Matrix error_metric(const MatrixView& values,
                                    const ErrorMetricOptions& options = {}) const;
  /// The same for the columns of several fields.
  [[nodiscard]] Matrix joint_error_metric(std::span<const MatrixView> fields,
                                          const ErrorMetricOptions& options = {}) const;

  /// Tests every cell and every link between cells again, exactly.
  /// @throws InvalidMesh
  void validate() const;

  /// From now on, records what each round does, for `history`.
  void start_history();
  [[nodiscard]] History history() const;

 private:
  friend detail::Access;
  Mesh(const Context& context, std::unique_ptr<detail::MeshBackend> backend);

  Context context_;

  std::unique_ptr<detail::MeshBackend> backend_;
};

}  // namespace tetrefine
