#pragma once

#include <array>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/mesh/mesh_queries.hpp"

/// A mesh's groups as named sets, and the notes by which `to_mesh` restores them. These add to
/// the notes of common/mesh/notes.hpp, where `inserted` has positions from 0:
///
///     group|sides|back|nodes DIMENSION NUMBER LABEL<tab>NAME    a group that a set was made from
///     rest DIMENSION 0 LABEL                                    the set of elements in no group
///     remark NAME                                               a group of `Listing::remarks`
namespace tetrefine::io {

inline constexpr std::string_view group_word = "group", sides_word = "sides", back_word = "back",
                                  nodes_word = "nodes", rest_word = "rest";
inline constexpr std::array origin_words{group_word, sides_word, back_word, nodes_word, rest_word};

/// Exodus counts a solid's sides in the order of Abaqus, but starts at this one.
constexpr unsigned first_exodus_side(CellShape shape) {
  return shape == CellShape::prism || shape == CellShape::hexahedron ? 2 : 1;
}

struct Member {
  int block;
  Index element;
  /// The set has the other side of this face.
  bool is_back = false;
};

/// What a format makes of a group.
enum class Role : std::uint8_t { left_out, elements, sides, nodes };

struct OutputSet {
  Role role;
  int dimension;
  std::int32_t number;
  /// Distinct, and allowed in the format.
  std::string label;
  /// The groups that it is made from. Those of sides and nodes join by name.
  std::vector<Group> origins;
  /// Block by block, and those of them for which it is the first set of elements.
  std::vector<Member> members, owned;
  /// Of a set of nodes, ascending.
  std::vector<Index> nodes;

  [[nodiscard]] bool is_named() const { return !origins.empty() && !origins[0].name.empty(); }
  /// The note for `to_mesh`, if the file has the set under that label.
  [[nodiscard]] std::string notes(std::string_view written_label) const;
};

struct SetRules {
  /// Elements in no group count as one of number 0 with no name.
  std::function<Role(const Group&)> role_of;
  std::size_t max_size;
  std::string_view forbidden;
  /// If there are any, sets of all roles must differ from each other and from these.
  std::vector<std::string> reserved;
  /// False if users know the sets by their numbers.
  bool warns_of_labels = true;
};

/// By dimension from 3 down, and then by number. Those with no origin hold the ungrouped elements.
/// Warns of the groups that are left out or renamed.
[[nodiscard]] std::vector<OutputSet> find_output_sets(const FileContext& file, const MeshData& mesh,
                                                      const SetRules& rules);

/// Whether the name is that of a part of a node set, or of a field that is 1 on one.
[[nodiscard]] bool marks_nodes(std::string_view name);

/// Fields as reals, and the notes that restore their types.
struct OutputFields {
  std::vector<Field> of_nodes, of_cells;
  std::string notes;
};

/// The cells' fields have a row for each of these, which is NaN where it lacks the field. Warns of
/// those of other elements. `has_node_sets` leaves out the fields that stand for such.
[[nodiscard]] OutputFields find_output_fields(const FileContext& file, const MeshData& mesh,
                                              std::span<const Member> cells, bool has_node_sets);

/// The inserted vertices of a mesh, or of a zone that comes after so many vertices.
[[nodiscard]] std::string inserted_notes(const MeshData& mesh, std::size_t earlier = 0);

/// The types of boundary conditions, for a format that has no place for them.
[[nodiscard]] std::string remark_notes(const MeshData& mesh);

inline void require_cells(const FileContext& file, const MeshData& mesh) {
  if (mesh.cells.nodes.empty()) file.fail("the format cannot hold a mesh without cells");
}

/// Every x, every y and every z.
[[nodiscard]] std::array<std::vector<double>, 3> coordinates_of(const MeshData& mesh);

/// Appends the element's nodes in the format's order, as numbers from `first`.
void append_nodes(std::vector<std::int64_t>& numbers, const MeshData& mesh, Member member,
                  std::int64_t first, const NodeOrder& order = {});

}  // namespace tetrefine::io
