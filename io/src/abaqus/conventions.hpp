#pragma once

#include <string_view>

/// How a deck's sets are held in a mesh, so that they are refined with it.
///
/// A group of cells is an element set, one of triangles a surface, and one of lines or points a
/// node set, unless its name has one of these marks.
namespace tetrefine::io::abaqus {

/// Triangles whose nodes are in a node set; or a point field that is 1 on a set that fills a
/// volume.
inline constexpr std::string_view node_set_prefix = "nset:";
/// An element set of shells or beams.
inline constexpr std::string_view element_set_prefix = "elset:";
/// The elements of one type. Other triangles and lines only carry sets, and are no elements.
inline constexpr std::string_view type_prefix = "type:";
/// The part of a surface that faces against the normals of its triangles.
inline constexpr std::string_view back_suffix = " (back)";

/// Starts a comment that holds what the format has no place for:
///     group, DIMENSION, NUMBER, NAME   the group that the next card was written from
///     node, NUMBER, X, Y, Z            a position with more digits than a data line may have
inline constexpr std::string_view note_prefix = "** tetrefine ";

}  // namespace tetrefine::io::abaqus
