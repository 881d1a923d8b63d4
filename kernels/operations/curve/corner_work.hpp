#pragma once

// Lets a step that knows only corners work on a second-order mesh. Meanwhile the nodes are unused
// vertices, and the mesh is curved by its own faces unless it has another surface.

#include "kernels/metric/background.hpp"

namespace tetrefine::BACKEND {

/// How the vertices are numbered once the nodes are back.
struct Renumbering {
  /// For each vertex as the step left it.
  Buffer<Index> new_numbers;
  /// For each vertex, those of the step that it is the middle of.
  VertexRows sources;
};

/// The vertices have `Label::start`: their number before, from 1, or 0 if they are new.
class CornerWork {
 public:
  /// The mesh must be settled, and have a journal.
  explicit CornerWork(DeviceMesh& mesh);
  CornerWork(const CornerWork&) = delete;
  CornerWork& operator=(const CornerWork&) = delete;
  /// Unless the work was finished, it puts the mesh back as it was.
  ~CornerWork();

  /// An edge that is still in its place gets its node back, and the others new ones. Whatever is
  /// new or has moved reads its fields from the second-order mesh. Nothing, if nothing has changed.
  std::optional<Renumbering> finish();

 private:
  DeviceMesh& mesh_;
  Background before_;
  Word revision_;
  size_t journal_size_;
  bool only_split_cells_;
  bool is_finished_ = false;
};

}  // namespace tetrefine::BACKEND
