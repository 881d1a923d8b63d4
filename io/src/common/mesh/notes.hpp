#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files/file_context.hpp"
#include "common/mesh/periods.hpp"

/// Comments that hold what Gmsh, Medit and TetGen files have no place for. Each is one line:
///
///     # tetrefine [OWNER] WORD ...
///
///     field WIDTH real|integer NAME   a field, which the next four describe
///     kind KIND
///     stored TYPE
///     time TIME
///     large INTEGER                   the next of its values that a real may round
///     inserted NUMBER...              the nodes that are `MeshData::inserted_vertices`
///
/// periods.hpp has two more. Where one file has the fields of several owners, such as `node` and
/// `triangle`, it names them.
namespace tetrefine::io {

inline constexpr std::string_view note_prefix = "# tetrefine ";

/// Starts the name of an empty group that keeps the type of a CGNS boundary condition:
/// `bc:NAME/TYPE`, with `/FAMILY` if the type is a family's. No name in such a file has a slash.
/// A section without a condition has `Null`.
inline constexpr std::string_view condition_prefix = "bc:";

/// The start of a note about the owner's fields.
[[nodiscard]] std::string prefix_for(std::string_view owner);

/// Whether there is more to a field than its name and its values as reals.
[[nodiscard]] bool needs_notes(const Field& field);
[[nodiscard]] std::string field_notes(std::string_view prefix, const Field& field);
/// For integers that are written as reals, in these rows, or in all if none is given.
[[nodiscard]] std::string large_value_notes(std::string_view prefix, const Field& field,
                                            std::span<const Index> rows = {});
[[nodiscard]] std::string node_notes(std::string_view word, std::span<const Index> vertices,
                                     const NodeNumbers& numbers);

/// The notes of a file that is being read.
class Notes {
 public:
  /// Takes those of the lines that are notes.
  void add(std::string_view lines);

  /// The rest of each note that starts with the word.
  [[nodiscard]] std::vector<std::string_view> after(std::string_view word) const;
  /// Their values are the `large` ones. Empty if any is faulty.
  [[nodiscard]] std::vector<Field> fields() const;
  [[nodiscard]] std::vector<Field> fields_of(std::string_view owner) const;
  /// Ascending. Nodes that the mesh lacks are left out.
  [[nodiscard]] std::vector<Index> vertices(std::string_view word, const FileContext& file,
                                            const MeshData& mesh) const;
  [[nodiscard]] std::vector<Period> periods(const FileContext& file) const {
    return noted_periods(file, notes_);
  }

 private:
  std::vector<std::string> notes_;
};

/// Makes a field of reals what its notes say, unless its values have ceased to fit them.
void restore_field(Field& field, const Field& noted);

}  // namespace tetrefine::io
