#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/notes.hpp"
#include "common/records/number_index.hpp"
#include "gmsh/input.hpp"

namespace tetrefine::io::gmsh {

/// One entry of $Periodic, as it was read.
struct ReadLink {
  Period::EntityLink entities;
  std::optional<Period> motion;
  /// The numbers of a node and of its image.
  std::vector<std::array<std::int64_t, 2>> nodes;
};

/// Reads the body of $Periodic.
void read_links(Input& input, std::vector<ReadLink>& links);

/// Gives the mesh the distinct periods of the links, and drops the points that only anchor them.
void add_periods(const FileContext& file, std::vector<ReadLink> links, const NumberIndex& nodes,
                 const Notes& notes, MeshBuilder& builder);

}  // namespace tetrefine::io::gmsh
