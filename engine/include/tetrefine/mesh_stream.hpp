#pragma once

// How the file library reads a `Mesh` without linking the engine. It is not for callers.

#include <cstddef>
#include <functional>
#include <span>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

class Mesh;

namespace detail {

/// Whole rows of an array that stays in a context's memory.
template <class Value>
struct RemoteRows {
  std::size_t count = 0;
  /// Fills `values` with the rows from `first` on.
  /// @throws InvalidInput if the mesh has changed.
  std::function<void(std::size_t first, std::span<Value> values)> download;
};

struct MeshStream {
  /// All but `vertices` and `cells.nodes`, which are empty.
  MeshData rest;
  RemoteRows<Point> vertices;
  RemoteRows<Index> cell_nodes;
};

/// The mesh must outlive the result.
[[nodiscard]] MeshStream stream_of(const Mesh& mesh);

}  // namespace detail
}  // namespace tetrefine
