#pragma once

// Improving and coarsening. Neither changes the domain: a vertex on the boundary, an interface or a
// stored triangle or line moves or goes only within a flat patch of one tag, or along a straight
// ridge. Corners and stored points stay.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/refine.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine {

/// What else is to stay.
struct Pins {
  /// One mark a vertex. Those whose mark is not 0 stay, and so do surface edges between them.
  MatrixView vertices;
  /// The same where this is not 0: an expression like a size.
  std::optional<std::string> where;
  /// The cells in any of these groups stay as they are.
  std::vector<std::int32_t> regions;
  /// All the surfaces' triangles and the stored lines stay as they are.
  bool surfaces = false;
  /// The vertices that stand for points of `Mesh::insert` or `Mesh::delaunay` stay, and so do
  /// `MeshData::inserted_vertices`.
  bool inserted = true;
};

struct ImproveOptions {
  /// The aim: cells under this quality are worked on.
  double quality = 0.4;
  /// No change makes an edge or a cell that `Mesh::refine_to_size` would split for this target.
  SizeTarget size;
  Pins pins;
  StepOptions step;
};

struct ImproveResult : StepResult {
  /// The cells that are still under the aim, ascending.
  Array<Index> unmet_cells;
};

struct CoarsenOptions {
  /// No collapse leaves a worse cell than this, unless it replaces one that was no better.
  double min_quality = 0.3;
  Pins pins;
  StepOptions step;
};

}  // namespace tetrefine
