#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/step.hpp"

namespace tetrefine {

struct InsertOptions {
  /// A point within this distance of a surface is moved onto it, and one as near to a vertex of
  /// its cell is merged. By default, 1e-6 of the longest edge of the cell that holds the point, or
  /// the rounding of the mesh's coordinates if that is more; but then two points are merged with
  /// each other only if they agree to rounding.
  std::optional<double> snap_distance;
  /// Replace the Delaunay cavity of each point, which gives far better cells than fracture. A
  /// cavity crosses no surface, and swallows no vertex and no stored line.
  bool delaunay = false;
  StepOptions step;
  /// Also make the points' vertices stored points, in the group of this name.
  std::optional<std::string> group;
};

struct CloudOptions {
  /// A point within this distance of a vertex is merged. By default only equal points are.
  std::optional<double> snap_distance;
  /// Values for each point, which become the point fields.
  std::vector<Field> fields;
  StepOptions step;
};

enum class PointStatus : std::uint32_t {
  /// Became a vertex in a cell, on a face or on an edge. A cloud's vertices count as interior.
  interior,
  face,
  edge,
  /// Lies within the snap distance of a vertex, which stands for it.
  merged,
  /// Lies farther than the snap distance from the mesh.
  outside,
  /// No split gives positive cells, or the step was cancelled first.
  failed,
};
inline constexpr std::size_t point_status_count = 6;

/// The status as it is spelled above.
[[nodiscard]] const char* name_of(PointStatus status);

/// What became of one point.
struct PointReceipt {
  /// `no_index` for a point that is outside or failed.
  Index vertex;
  PointStatus status;
  /// From the point to its vertex or, if it has none, to the mesh.
  double distance;

  friend bool operator==(const PointReceipt&, const PointReceipt&) = default;
};

struct InsertResult : StepResult {
  /// One for each point, in their order.
  Array<PointReceipt> receipts;
  std::array<std::size_t, point_status_count> status_counts{};

  [[nodiscard]] std::size_t count(PointStatus status) const {
    return status_counts.at(static_cast<std::size_t>(status));
  }
};

}  // namespace tetrefine
