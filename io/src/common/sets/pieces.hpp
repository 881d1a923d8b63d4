#pragma once

#include <numeric>
#include <vector>

#include "tetrefine/mesh_data.hpp"

namespace tetrefine::io {

/// Items that are joined into connected pieces.
class Pieces {
 public:
  explicit Pieces(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The one item that stands for the whole piece.
  [[nodiscard]] Index root_of(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(Index first, Index second) { parents_[root_of(first)] = root_of(second); }

 private:
  std::vector<Index> parents_;
};

}  // namespace tetrefine::io
