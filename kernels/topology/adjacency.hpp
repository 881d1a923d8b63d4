#pragma once

#include <optional>
#include <vector>

#include "kernels/device/buffer.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::BACKEND {

/// A reason why some cells do not form a mesh.
struct Defect {
  enum class Kind {
    flat,
    inverted,
    /// More than two cells share a face.
    crowded_face,
    /// Two cells lie on the same side of their common face.
    folded,
    /// A cell's neighbour does not name it in return, or lacks its face.
    broken_link,
    /// A second-order cell has a negative Jacobian.
    tangled,
  };

  Kind kind;
  /// All the cells with this defect, ascending.
  std::vector<Index> cells;
  /// Where the defect is at a face, the cells on the first such face.
  std::vector<Index> cells_on_face;
};

/// Makes every cell positive by exchanging its first two vertices if need be, and finds its
/// neighbours.
[[nodiscard]] std::optional<Defect> orient_and_link(Device& device, Span<const Point> points,
                                                    Span<Cell> cells);

[[nodiscard]] std::optional<Defect> find_inverted(Device& device, Span<const Point> points,
                                                  Span<const Cell> cells);

/// Tests the orientation and the links of every cell.
[[nodiscard]] std::optional<Defect> find_defect(Device& device, Span<const Point> points,
                                                Span<const Cell> cells);

}  // namespace tetrefine::BACKEND
