#pragma once

// Cutting a mesh where an expression is 0. Vertices near that place snap onto it, and the edges
// that still cross it are split (Labelle and Shewchuk, Isosurface stuffing).

#include "kernels/operations/adapt/splits.hpp"
#include "kernels/operations/remesh/moves.hpp"

namespace tetrefine::BACKEND {

struct LevelSetView {
  MeshView mesh;
  FormulaView formula;
  /// At the vertices. It is exactly 0 at those on the cut.
  Span<const double> values;

  [[nodiscard]] DEVICE bool is_crossed(Index a, Index b) const {
    return (values[a] < 0 && values[b] > 0) || (values[a] > 0 && values[b] < 0);
  }

  [[nodiscard]] DEVICE OUT_OF_LINE double value_at(Simplex vertices, Four<double> weights) const {
    Site site{mesh.points[vertices[0]], no_index};
    for (int k = 1; k < vertex_count_of(vertices); ++k)
      site.position =
          site.position + weights[k] * (mesh.points[vertices[k]] - mesh.points[vertices[0]]);
    return formula.at(site, [&](const FieldView& field, Index k) {
      return formula.read_between(site, field, k, vertices, weights,
                                  vertices[weights[0] < 0.5 ? 1 : 0]);
    });
  }

  /// How far from `a` the edge to `b` is crossed, from 0 to 1, by the Illinois method.
  [[nodiscard]] DEVICE double crossing(Index a, Index b) const {
    double ends[2] = {0, 1};
    double levels[2] = {values[a], values[b]};
    double along = 0;
    NO_UNROLL
    for (int turn = 0; turn < 64 && fabs(ends[1] - ends[0]) > 0x1p-50; ++turn) {
      along = ends[0] + (ends[1] - ends[0]) * (levels[0] / (levels[0] - levels[1]));
      const double level = value_at({a, b, no_index, no_index}, {1 - along, along, 0, 0});
      if (!(fabs(level) > 0x1p-50 * fabs(values[a] - values[b]))) break;
      const bool brackets = (level < 0) != (levels[1] < 0);
      ends[0] = brackets ? ends[1] : ends[0];
      levels[0] = brackets ? levels[1] : levels[0] / 2;
      ends[1] = along;
      levels[1] = level;
    }
    return along;
  }
};

/// A vertex with a twin does not snap. See `add_echoes`.
[[nodiscard]] Buffer<Index> refuse_echoes(DeviceMesh& mesh, Buffer<Move>& snaps);

/// The expression throughout one cut, in which the vertices must keep their numbers.
class LevelSet {
 public:
  /// @throws InvalidExpression; InvalidInput if it is not finite at a vertex, or cuts no cell.
  LevelSet(DeviceMesh& mesh, const std::string& expression);

  /// Part of the constructor, which nvcc does not let launch kernels.
  void evaluate_at_vertices(const std::string& expression);

  [[nodiscard]] bool reads_only_position() const { return formula_.reads_only_position(); }
  [[nodiscard]] LevelSetView view();

  /// For the vertices of crossed cells: a move along an edge to a crossing that is near.
  [[nodiscard]] Buffer<Move> find_snaps(Worklist& worklist);
  void make_snaps(BucketsView buckets, Span<const Index> winners, Span<const Move> won);

  /// Each crossed edge that is the longest such edge of all its cells.
  [[nodiscard]] Buffer<EdgeSplit> find_splits();
  /// Where no split can be made, the nearer end stands for the crossing.
  void give_up(Span<const EdgeSplit> splits);
  void make_splits(Claims& claims, BucketsView buckets, Span<const Index> winners,
                   Span<const EdgeSplit> all);

  /// For the vertices on the cut that are due to land: where it meets their patch or ridge.
  [[nodiscard]] Buffer<Point> aims_on_cut();

  /// For each cell, 0 on the negative side and 1 on the other.
  [[nodiscard]] Buffer<Byte> sides_of_cells();

 private:
  DeviceMesh& mesh_;
  Formula formula_;
  Buffer<double> values_;
};

}  // namespace tetrefine::BACKEND
