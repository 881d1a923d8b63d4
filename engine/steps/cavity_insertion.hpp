#pragma once

#include "engine/steps/step.hpp"
#include "kernels/operations/insert/placed_points.hpp"

namespace tetrefine::BACKEND {

/// Inserts the points of one pass by Delaunay cavities.
void insert_by_cavities(DeviceMesh& mesh, Claims& claims, Step& step, PlacedPoints& points,
                        Stage pass);

}  // namespace tetrefine::BACKEND
