#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

/// Whole rows of an array that stays in a context's memory.
template <class Value>
struct RemoteRows {
  std::size_t count = 0;
  /// Fills `values` with the rows from `first` on.
  /// @throws InvalidInput if the mesh has changed.
  std::function<void(std::size_t first, std::span<Value> values)> download;
};

/// A mesh whose two largest arrays are fetched piece by piece, so that the host need not hold them.
/// A `Mesh` converts to one, and must outlive it. Reading it takes no link to the engine.
struct MeshStream {
  /// All but `vertices` and `cells.nodes`, which are empty.
  MeshData rest;
  RemoteRows<Point> vertices;
  RemoteRows<Index> cell_nodes;
};

}  // namespace tetrefine
