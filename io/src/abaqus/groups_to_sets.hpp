#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/files/file_context.hpp"

namespace tetrefine::io::abaqus {

/// A group and the positions of its elements in one block.
struct GroupMembers {
  Group group;
  int block = 0;
  std::vector<Index> elements;
};

/// A set to be written, and what it is made from.
struct OutputSet {
  std::string name;
  /// The name as it is written.
  std::string label;
  /// The blocks of one group stand together.
  std::vector<GroupMembers> groups;
  /// For a set of nodes, a field that is 1 on members; or null.
  const Field* field = nullptr;
};

struct OutputSets {
  std::vector<OutputSet> element_sets, surfaces, node_sets, node_surfaces;
  /// The groups that name an element type.
  std::vector<GroupMembers> types;
};

/// Sorts the groups by the conventions, and warns of names that have to change.
[[nodiscard]] OutputSets find_sets(const FileContext& file, const MeshData& mesh);

}  // namespace tetrefine::io::abaqus
