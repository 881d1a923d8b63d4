#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// The marks in the name of a group or a field that tell which kind of set it stands for.
namespace tetrefine::io {

/// Triangles or cells whose nodes are in a node set; or a point field that is 1 on a set that fills
/// a volume.
inline constexpr std::string_view node_set_prefix = "nset:";
/// The same for a surface of nodes, and for its lines and points too.
inline constexpr std::string_view node_surface_prefix = "nsurface:";
/// An element set of shells or beams.
inline constexpr std::string_view element_set_prefix = "elset:";

/// What a part of a surface lies on. Each part is a group.
enum class Facet : std::uint8_t {
  /// The face of a cell, or else the side of a shell, that the triangle's normal points out of.
  front,
  back,
  /// The sides of a shell that covers the face of a cell.
  shell_top,
  shell_bottom,
  /// The edges of a shell as Abaqus and as CalculiX label them, and those of a plane element.
  shell_edge,
  calculix_edge,
  plane_edge,
};

/// What follows the surface's name in that of each part.
inline constexpr std::array<std::string_view, 7> facet_suffixes{
    "", " (back)", " (SPOS)", " (SNEG)", " (E1-E3)", " (S3-S5)", " (S1-S3)"};

constexpr bool is_edge(Facet facet) { return facet >= Facet::shell_edge; }
constexpr std::string_view suffix_of(Facet facet) {
  return facet_suffixes.at(static_cast<std::size_t>(facet));
}
[[nodiscard]] Facet facet_of(int dimension, std::string_view group_name);

/// The name of a set, from that of one of its groups or fields.
[[nodiscard]] std::string_view without_marks(int dimension, std::string_view name);

}  // namespace tetrefine::io
