#pragma once

// The ids of a file's vertices, on the way in and out.

#include "mpi/parts/piece.hpp"
#include "tetrefine/job.hpp"

namespace tetrefine::mpi {

class FileIds {
 public:
  /// Makes the ids the `vertex_numbers` of what each rank has read. They are the file's node
  /// numbers, or its global ids, or else the positions in a `whole` file. Pieces with neither are
  /// joined where their coordinates are equal.
  FileIds(Ranks& ranks, MeshData& own, bool is_whole);

  /// For a .pvtu file, which always gets global ids. Returns those.
  const std::vector<std::int64_t>& restore_in_piece(MeshData& piece) const;
  /// Closes the gaps that ranks and passes have left among new numbers.
  void restore_in_whole(MeshData& whole) const;

 private:
  void restore(MeshData& data, std::optional<Field> ids) const;

  bool has_numbers_ = false;
  std::int64_t highest_id_ = -1;
  std::int64_t highest_element_number_ = 0;
  /// The file's field of global ids, with no values, if they are the ids.
  std::optional<Field> field_;
};

}  // namespace tetrefine::mpi
