#pragma once

// Between first and second order. The mesh must be settled.

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// Gives each edge a node: its entry of `nodes` or, where that is `no_index`, a new one at its
/// middle. With no entries, all are new.
void add_nodes(DeviceMesh& mesh, Buffer<Simplex> listed, Span<const Index> nodes = {});

/// The new nodes get no share of an extensive field.
void raise_order(DeviceMesh& mesh);
/// The ends of an edge get its node's share of an extensive field. Stored points on nodes go.
void lower_order(DeviceMesh& mesh);

/// For each vertex, whether it is a corner of a cell, a triangle or a line.
[[nodiscard]] Buffer<Byte> flag_corners_of_elements(DeviceMesh& mesh);

}  // namespace tetrefine::BACKEND
