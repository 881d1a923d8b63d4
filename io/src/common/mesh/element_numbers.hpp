#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

/// The numbers to write for the elements, in a format whose dimensions share the numbers from 1 up.
///
/// An element keeps its own, unless that is under 1, or an earlier element or one of a higher
/// dimension has it. The others, and those that have none, count on from the highest.
class ElementNumbers {
 public:
  /// If any number would be over `limit`, all the elements are counted from 1 instead.
  explicit ElementNumbers(const MeshData& mesh,
                          std::int64_t limit = std::numeric_limits<std::int64_t>::max());

  [[nodiscard]] std::int64_t of(int block, std::size_t element) const {
    return numbers_[static_cast<std::size_t>(block)][element];
  }
  /// Those above it are free.
  [[nodiscard]] std::int64_t highest() const { return highest_; }
  /// Whether the limit cost the elements their numbers.
  [[nodiscard]] bool are_lost() const { return are_lost_; }

 private:
  void keep_own(const MeshData& mesh);

  std::vector<std::vector<std::int64_t>> numbers_;
  std::int64_t highest_ = 0;
  bool are_lost_ = false;
};

}  // namespace tetrefine::io
