#pragma once

#include <optional>

#include "kernels/geometry/box.hpp"
#include "kernels/mesh/journal.hpp"
#include "kernels/mesh/lining.hpp"
#include "kernels/mesh/peers.hpp"
#include "kernels/mesh/tag_list.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/topology/mesh_view.hpp"
#include "tetrefine/curve.hpp"

namespace tetrefine::BACKEND {

/// Stands for the vertices among the dimensions of elements, since the stored points have 0.
inline constexpr int of_vertices = -1;

/// A block of `OtherCells`, of which steps need only the nodes.
struct CarriedCells {
  static constexpr std::int64_t unnumbered = -1;

  /// It has no nodes.
  std::shared_ptr<const OtherCells> block;
  Buffer<Index> nodes;
};

/// A mesh in flat buffers.
struct DeviceMesh {
  Device& device;
  Buffer<Point> points;
  Attributes vertex_attributes;
  Buffer<Cell> cells;
  Attributes cell_attributes;
  StoredSimplices triangles;
  StoredSimplices lines;
  StoredSimplices tagged_points;
  /// See `MeshData::coordinate_epsilon`.
  double coordinate_epsilon = 0x1p-52;
  TagList tag_list;

  EdgeNodes edge_nodes;
  /// Only if some surface is curved.
  std::optional<Lining> lining;
  /// The angle and the tolerance of the last `curve`, even if that has asked for no surface.
  CurveOptions options_for_cuts{.curved = false};

  std::vector<CarriedCells> others;
  /// They have no pairs.
  std::vector<Period> periods;
  /// The faces that coincided with another when the vertices were last given or welded.
  size_t doubled_faces = 0;
  std::vector<std::string> frozen_groups;
  /// It is found anew for each step.
  Frozen frozen;

  /// Null unless it is a part of a whole; see part.hpp.
  std::shared_ptr<detail::Peers> peers;

  PinchedEdges pinched_edges;
  /// Set by a rewrite. The list is made again when next needed, so a rewrite cannot fail on it.
  bool pinched_edges_are_stale = false;

  /// Whether some slots of `cells` may be gaps; see gaps.hpp.
  bool has_gaps = false;
  /// Those that refills have left; cones do not count their few.
  size_t known_gaps = 0;
  /// See removed_vertices.hpp.
  bool has_removed_vertices = false;
  /// Whether real cell fields are only copies so far; see remap.hpp.
  bool needs_remapping = false;

  /// While points are being inserted: the vertices from this one on stand for them.
  std::optional<Index> first_inserted;

  /// What `points` have been multiplied by; see `QueryPoints`.
  double magnification = 1;

  /// The changes made in all, and the rounds since the history was started.
  Word revision = 0;
  Index round = 0;
  /// What the current step has done. It outlasts a step that throws.
  std::optional<Journal> journal;

  [[nodiscard]] MeshView view();
  /// See twins.hpp.
  [[nodiscard]] bool has_twins() const { return !periods.empty() || doubled_faces > 0; }

  [[nodiscard]] bool is_in_step() const { return peers && peers->are_in_step; }

  /// The points, lines or triangles.
  [[nodiscard]] StoredSimplices& stored(int dimension) {
    return dimension == 2 ? triangles : dimension == 1 ? lines : tagged_points;
  }
  /// The lists that rounds edit. Those at even positions hold triangles, and the others lines.
  [[nodiscard]] size_t edited_list_count() const { return lining ? 4 : 2; }
  [[nodiscard]] StoredSimplices& edited_list(size_t k) {
    return k == 0   ? triangles
           : k == 1 ? lines
           : k == 2 ? lining.value().facets
                    : lining.value().ridges;
  }
  /// Those of the elements of a dimension, or `of_vertices`.
  [[nodiscard]] Attributes& attributes(int dimension) {
    if (dimension == of_vertices) return vertex_attributes;
    return dimension == 3 ? cell_attributes : stored(dimension).attributes;
  }

  /// For each cell, its ancestor at the start of the current call of the API.
  [[nodiscard]] Span<const Index> starting_cells() const {
    return cell_attributes[cell_attributes[Label::start].empty() ? Label::parent : Label::start]
        .view();
  }

  /// Throws `TooLarge` if a mesh of this size could not be indexed or held.
  void check_fits(double vertex_count, double cell_count) const;
  /// Makes room for this many vertices and cells in all.
  void reserve(size_t vertex_count, size_t cell_count);
  /// The same, but when it must move the buffers it leaves room for the next rounds too.
  void reserve_with_slack(size_t vertex_count, size_t cell_count);

  /// Makes room for a size that is only a guess, and so no error if it does not fit.
  void try_to_reserve(size_t vertex_count, size_t cell_count);

  /// Where the positions of the next vertices are to be written. It may move the vertices.
  [[nodiscard]] Span<Point> room_for_vertices(size_t count);
  /// Appends the vertices that have been written there, or takes note of some that move, and
  /// interpolates their fields.
  void change_vertices(VertexChange&& change);
};

/// Makes the mesh keep a journal, and each cell its parent, from now on.
void start_journal(DeviceMesh& mesh);

void scale_points(Device& device, Span<Point> points, double factor);

/// The box round the cells, those of other parts too; vertices that no cell uses do not count.
[[nodiscard]] Box bounding_box(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
