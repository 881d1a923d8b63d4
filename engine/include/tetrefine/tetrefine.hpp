#pragma once

// The whole engine. Nothing here needs CUDA or VTK.

#include "tetrefine/array.hpp"
#include "tetrefine/context.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/insert.hpp"
#include "tetrefine/mesh.hpp"
#include "tetrefine/mesh_data.hpp"
#include "tetrefine/refine.hpp"
#include "tetrefine/statistics.hpp"
#include "tetrefine/step.hpp"
