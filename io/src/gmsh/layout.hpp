#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/files/file_context.hpp"

namespace tetrefine::io::gmsh {

/// One line of $Elements.
struct Listing {
  Index element = 0;
  /// A position in `Layer::entities`.
  Index entity = 0;
  /// For version 2, which lists an element once for each group. 0 stands for none.
  std::int32_t group = 0;
};

/// The elements of one dimension as a file lists them.
struct Layer {
  /// One for each tag in use, with positive groups and a positive entity number of its own.
  std::vector<Tag> entities;
  /// Version 4 keeps those of an entity together.
  std::vector<Listing> listings;
  std::vector<Group> names;
};

struct Layout {
  /// By dimension.
  std::array<Layer, 4> layers;
  /// Those of the listings, through all the layers. Empty if they count from 1.
  std::vector<std::int64_t> numbers;

  [[nodiscard]] std::size_t listing_count() const;
  [[nodiscard]] std::int64_t number_at(std::size_t place) const {
    return numbers.empty() ? static_cast<std::int64_t>(place) + 1 : numbers[place];
  }
};

/// Warns of groups and elements that need other numbers.
[[nodiscard]] Layout lay_out(const FileContext& file, const MeshData& mesh, GmshVersion version);

}  // namespace tetrefine::io::gmsh
