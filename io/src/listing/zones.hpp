#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/files/file_context.hpp"

/// A zone of SU2 or CGNS is a part with nodes of its own. A mesh holds it as a group of cells.
namespace tetrefine::io {

inline constexpr std::string_view zone_prefix = "zone:";

/// For each vertex, whether no solid has it.
[[nodiscard]] std::vector<bool> flag_loose_vertices(const MeshData& mesh);

/// Removes vertices that no solid has, and the faces, lines and points on them.
void remove_vertices(MeshData& mesh, const std::vector<bool>& is_gone);

/// At least 1. A mesh is divided only if each solid is in one zone's group, and no two zones
/// share a node, as they do once they are welded.
[[nodiscard]] std::size_t zone_count(const MeshData& mesh);

using ZoneVisitor = std::function<void(const MeshData& zone, const std::string& name)>;

/// Visits each: its solids and what lies on them, without the zone's group.
/// A mesh that is not divided is given whole, with no name.
void for_each_zone(const FileContext& file, const MeshData& mesh, const ZoneVisitor& visit);

}  // namespace tetrefine::io
