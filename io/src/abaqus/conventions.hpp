#pragma once

#include <string>
#include <string_view>

#include "common/mesh/mesh_edits.hpp"
#include "common/sets/set_names.hpp"

/// How a deck's sets are held in a mesh, so that they are refined with it.
///
/// A group of cells is an element set, one of faces a surface, and one of lines or points a
/// node set, unless its name has one of the marks of set_names.hpp. One with `type_prefix` holds
/// the elements of a type. Other faces and lines only carry sets, and are no elements.
namespace tetrefine::io::abaqus {

/// A field that ascends along an unsorted set. Interpolation puts a new node between its parents.
inline constexpr std::string_view order_prefix = "order:";
/// A group with no members, which holds a label that its deck spells otherwise than `label_for`.
inline constexpr std::string_view label_prefix = "label:";

/// The label of the edge from a shell's corner to the next.
[[nodiscard]] std::string edge_label(Facet facet, unsigned corner);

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
