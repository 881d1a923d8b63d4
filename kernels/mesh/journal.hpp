#pragma once

// What a step has done to the mesh's values, so that the same can be done to the caller's. It holds
// a row for each vertex that was made or moved, and nothing for what the rounds did to cells.

#include <memory>
#include <optional>
#include <vector>

#include "kernels/mesh/attributes.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

/// What rows give that refer to the vertices of a `Background`.
struct Resampling {
  Attributes values;
  /// The background's vertices.
  size_t old_count;
  size_t appended;
};

/// Vertices that have been appended, moved or dropped.
struct VertexChange {
  VertexRows rows;
  /// The vertex of each row. Empty if they are appended.
  Buffer<Index> moved;
  /// In place of rows: the vertices that are left, ascending unless they are renumbered.
  Buffer<Index> kept;
  /// For `Journal::note`.
  std::optional<Resampling> resampling;
  /// Whether it has a row for every vertex, in terms of those before it.
  bool replaces_all = false;

  [[nodiscard]] size_t appended_count() const {
    return resampling ? resampling->appended : moved.empty() && !replaces_all ? rows.size() : 0;
  }

  void apply_to(Device& device, Attributes& vertices) const;
};

/// Where the cells of a mesh are.
struct CellShapes {
  Span<const Point> points;
  /// Those of one cell, and `stride` further on those of the next.
  const Simplex* corners = nullptr;
  size_t stride = 1;
  size_t count = 0;
  /// It keeps them in memory. Null if they are the present mesh's own.
  std::shared_ptr<const void> owner;
};

struct Journal {
  size_t old_vertex_count = 0;
  size_t old_cell_count = 0;
  Word old_revision = 0;

  std::vector<VertexChange> vertex_changes;
  /// After a weld: for each old vertex, the old one that stands for it.
  Buffer<Index> stand_ins;

  /// While this holds, a cell's values are its parent's.
  bool only_splits_cells = true;
  /// Changes that bend the mesh to its surfaces do not end that: values go with their cells.
  bool is_bending = false;
  /// Otherwise real values are remapped from the cells that the step began with.
  std::optional<CellShapes> old_cells;
  /// For each of those, the first that it is joined to within its tag. Bodies may overlap.
  Buffer<Index> old_pieces;
  /// The mesh's own values on those, for each of its cell fields. Empty if it needs no remapping.
  std::vector<Buffer<double>> old_values;
  /// Whether the caller has asked for the means to remap other values.
  bool records_cell_weights = false;

  /// Adds an entry that `replaces_all`. Until another is added, it takes in the changes that have a
  /// `resampling`, so however often a vertex moves, it has one row.
  void begin_resampling(Device& device, size_t vertex_count);
  void make_room_to_resample(size_t vertex_count);
  /// Either way, the change's buffers stay where they are while both live.
  void note(Device& device, VertexChange&& change);

  /// So that a round which has begun to change the mesh cannot fail to note it.
  void make_room() {
    if (vertex_changes.size() < vertex_changes.capacity()) return;
    vertex_changes.reserve(2 * vertex_changes.size() + 8);
  }
};

}  // namespace tetrefine::BACKEND
