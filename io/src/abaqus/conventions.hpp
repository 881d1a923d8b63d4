#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/mesh/mesh_edits.hpp"

/// How a deck's sets are held in a mesh, so that they are refined with it.
///
/// A group of cells is an element set, one of faces a surface, and one of lines or points a
/// node set, unless its name has one of these marks. One with `type_prefix` holds the elements of a
/// type. Other faces and lines only carry sets, and are no elements.
namespace tetrefine::io::abaqus {

/// Triangles or cells whose nodes are in a node set; or a point field that is 1 on a set that fills
/// a volume.
inline constexpr std::string_view node_set_prefix = "nset:";
/// The same for a surface of nodes, and for its lines and points too.
inline constexpr std::string_view node_surface_prefix = "nsurface:";
/// An element set of shells or beams.
inline constexpr std::string_view element_set_prefix = "elset:";
/// A field that ascends along an unsorted set. Interpolation puts a new node between its parents.
inline constexpr std::string_view order_prefix = "order:";
/// A group with no members, which holds a label that its deck spells otherwise than `label_for`.
inline constexpr std::string_view label_prefix = "label:";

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
/// The label of the edge from a shell's corner to the next.
[[nodiscard]] std::string edge_label(Facet facet, unsigned corner);

/// The name of a set, from that of one of its groups or fields.
[[nodiscard]] std::string_view without_marks(int dimension, std::string_view name);

/// The name as Abaqus allows it, with quotes only if it needs them: CalculiX takes them for a part
/// of the name.
[[nodiscard]] std::string label_for(std::string_view name);

/// Starts a comment that holds what the format has no place for:
///     group, DIMENSION, NUMBER, NAME   the group that the next card was written from
///     surface nodes                    the next card repeats the surface of its name
///     node, NUMBER, X, Y, Z            a position with more digits than a data line may have
///     inserted, NUMBER, ...            nodes that stand for inserted points
///     period, ...; rotation, ...       as in common/mesh/periods.hpp
inline constexpr std::string_view note_prefix = "** tetrefine ";
inline constexpr std::string_view surface_nodes_note = "surface nodes";

}  // namespace tetrefine::io::abaqus
