#pragma once

// See the functions of these names in `Mesh`.

#include <string>
#include <variant>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// A value for each cell: an expression, or the caller's array.
using CellValues = std::variant<std::string, Span<const double>>;

[[nodiscard]] Buffer<Byte> mark_where(DeviceMesh& mesh, const std::string& condition);
[[nodiscard]] Buffer<Byte> mark_top(DeviceMesh& mesh, const CellValues& value, double fraction);
[[nodiscard]] Buffer<Byte> mark_bulk(DeviceMesh& mesh, const CellValues& value, double fraction);

/// What those two rank the cells by. The second takes values that `are_summed`.
struct Ranking {
  Buffer<double> values;
  Buffer<Point> centroids;
};
[[nodiscard]] Ranking ranking_of(DeviceMesh& mesh, const CellValues& value, bool are_summed);

}  // namespace tetrefine::BACKEND
