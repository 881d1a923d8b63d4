#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/file_context.hpp"

namespace tetrefine::io::vtk {

inline constexpr const char* region_array = "region";
/// A cell array of positions in `Annotations::tags`, there only if `region` leaves the tag open.
inline constexpr const char* tag_array = "tetrefine:tag";
/// Field data: the annotations as text. Its type is UInt8, since meshio fails on string arrays.
inline constexpr const char* annotation_array = "tetrefine:annotations";

/// What a mesh has and a VTK grid has no place for.
struct Annotations {
  struct UsedTag {
    int dimension;
    Tag tag;
  };
  /// A cell array that the elements of this dimension have only because a grid demands it.
  struct Filled {
    int dimension;
    std::string array;
  };

  std::vector<Group> groups;
  /// Empty if the regions say it all.
  std::vector<UsedTag> tags;
  std::vector<Filled> filled;
};

/// One line for each entry:
///
///     group DIMENSION NUMBER "NAME"
///     tag DIMENSION ENTITY COUNT GROUP...
///     filled DIMENSION "ARRAY"
[[nodiscard]] std::string to_text(const Annotations& annotations);

/// Damaged text gives a warning, and no annotations.
[[nodiscard]] Annotations parse_annotations(const FileContext& file, std::string_view text);

}  // namespace tetrefine::io::vtk
