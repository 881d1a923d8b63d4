#pragma once

#include "kernels/round/cone.hpp"

namespace tetrefine::BACKEND {

/// Corrects the real fields of the new cells, each a copy of the old cell behind its face, so that
/// their integral over each region of each cavity stays, and no value leaves the old range.
///
/// An old cell gives its value to the new cells on its faces as far as its volume goes. What is
/// left of the old cells is pooled, and the pool's mean fills what the new cells lack.
void conserve_real_fields(DeviceMesh& mesh, const ConeLayout& layout, Span<const Point> apexes,
                          Attributes& new_cells);

}  // namespace tetrefine::BACKEND
