#pragma once

// The whole engine. Nothing here needs CUDA, VTK or Eigen.

#include "tetrefine/adapt.hpp"
#include "tetrefine/array.hpp"
#include "tetrefine/context.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/insert.hpp"
#include "tetrefine/matrix_view.hpp"
#include "tetrefine/mesh.hpp"
#include "tetrefine/mesh_arrays.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/refine.hpp"
#include "tetrefine/remesh.hpp"
#include "tetrefine/statistics.hpp"
#include "tetrefine/step.hpp"
#include "tetrefine/transfer.hpp"
