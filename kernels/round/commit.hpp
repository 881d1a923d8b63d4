#pragma once

// Every rewrite ends here. It says what changes and writes its own cell records; the commit does
// all that goes with them: memory, tags and fields, stored elements, journal and history.

#include <functional>

#include "kernels/round/edit_stored.hpp"

namespace tetrefine::BACKEND {

struct VertexEdit {
  /// Those to append, whose positions are in `DeviceMesh::room_for_vertices`, or those that move.
  VertexChange change;
  /// Those that no cell has any more.
  Buffer<Index> removed;
  /// In a second-order mesh, the edges that are split at their nodes.
  Buffer<Simplex> split_edges;
};

struct CellEdit {
  enum class Kind {
    /// The cells in `slots` keep their values, and their further children are appended.
    split,
    /// The same for all cells at once: the children of cell `c` are `8c` to `8c + 7`.
    split_all,
    /// New cells go into `slots`, and may leave gaps.
    replace,
    /// The cells in `slots` keep their vertices.
    move,
  };

  Kind kind;
  /// The slots in use afterwards.
  size_t count;
  /// These two may be left empty if the cells have no attributes.
  Span<const Index> slots;
  /// The old cell whose values each new one starts from. A split may list them as it writes.
  Span<const Index> sources;
  size_t new_gaps = 0;
};

/// Make its parts first: GCC 12 destroys those of a nested initialiser twice if a later one throws.
struct Edit {
  CellEdit cells;
  VertexEdit vertices;
  StoredChange stored;

  /// For the history: the vertex that each winner puts in. With no winners, each is for one cell.
  Span<const Index> put_in;
  BucketsView buckets;
  Span<const Index> winners;
};

/// Takes all the memory that the edit needs, and only then changes the mesh. `write` must take
/// none: it writes the cell records, for which there is room by then, or the positions that move.
void commit(DeviceMesh& mesh, Edit edit, const std::function<void()>& write);

/// From now on, commits record what they do for `Mesh::history`.
void start_history(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
