#pragma once

#include <string_view>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io::tetgen {

/// The integer point field that holds the boundary markers of the nodes.
inline constexpr std::string_view marker_field = "marker";

/// The markers, made to agree with where each node lies.
///
/// A new node inherits the marker of a neighbour, even from across the interior. So a marker stands
/// only on a line or triangle that has it, or on boundary that has none of its own. On another line
/// or triangle it becomes that element's, and elsewhere 0. A tagged point overrides all this, and
/// the reader makes one of each node that would otherwise change.
[[nodiscard]] Field::Integers settle_markers(const MeshData& mesh,
                                             const Field::Integers& inherited);

}  // namespace tetrefine::io::tetgen
