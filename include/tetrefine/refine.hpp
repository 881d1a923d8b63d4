#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine {

struct RefineOptions {
  /// Stop before the mesh outgrows this many cells.
  std::optional<std::size_t> max_cells;
  StepOptions step;
};

/// How fine the mesh is to be. All the parts that are given must hold.
struct SizeTarget {
  /// No edge may be longer than the mean of this at its two ends: a number, the name of a point
  /// field, or an expression (docs/expressions.md), which is also sampled inside the cells.
  std::optional<std::string> size;

  /// The same for one size a vertex, which is interpolated at new vertices.
  MatrixView vertex_sizes;

  /// The same for `size_at_points + grade * (distance to the nearest of points)`.
  MatrixView points;
  double size_at_points = 0;
  double grade = 0.3;

  /// No cell may be larger.
  std::optional<double> max_volume;
};

struct RefineResult : StepResult {
  /// The cells that still miss the target, ascending. Unless the step was cancelled or reached
  /// `max_cells`, they are at or near an edge whose rounded midpoint would invert a cell.
  Array<Index> unmet_cells;
  bool reached_max_cells = false;
  /// In a mesh with frozen parts, those cells are here instead, as they miss it for that reason.
  Array<Index> held_cells;
};

}  // namespace tetrefine
