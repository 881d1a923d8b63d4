#pragma once

// How real values pass between the triangles or lines that one winner reshapes, so that their
// integral over each patch stays and none leaves the old range. Each keeps its value as far as its
// old size goes. What is left over is pooled, and the pool's mean fills what the others lack.

#include "kernels/round/edit_stored.hpp"

namespace tetrefine::BACKEND {

/// Corrects the real fields of `copies`, which are those of the `elements`. None of them is split.
void conserve_stored_values(DeviceMesh& mesh, const StoredSimplices& stored,
                            Span<const Index> elements, Span<const StoredEdit> edits,
                            Attributes& copies);

}  // namespace tetrefine::BACKEND
