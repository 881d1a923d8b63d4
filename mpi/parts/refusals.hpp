#pragma once

// What cannot be spread over ranks. Each throws `InvalidInput` that names it.

#include "mpi/parts/distribution.hpp"

namespace tetrefine::mpi {

/// For a point field.
void check_spreads(const std::string& name, FieldKind kind);

/// What one rank's data shows by itself.
void refuse_what_cannot_spread(const MeshData& data);

/// What a caller has listed, which a part may not show as it was given.
struct StoredLists {
  explicit StoredLists(const MeshData& data);

  std::size_t lines;
  std::size_t triangles;
  /// For each vertex.
  std::vector<std::uint8_t> is_point;
  /// Whether any point is in no group.
  bool has_blank_points;
};

/// These are made together.
void refuse_cracks(const Distribution& mesh);
/// One rank drops such lists, but no part can tell that it has its share of one.
void refuse_full_lists(const Distribution& mesh, StoredLists lists);

}  // namespace tetrefine::mpi
