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

}  // namespace tetrefine::BACKEND
