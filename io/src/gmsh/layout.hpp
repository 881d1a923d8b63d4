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

/// The elements of one block. Version 4 keeps those of an entity together.
struct Run {
  int block = 0;
  std::vector<Listing> listings;
};

/// The elements of one dimension as a file lists them.
struct Layer {
  /// One for each tag in use, with positive groups and a positive entity number of its own.
  std::vector<Tag> entities;
  std::vector<Run> runs;
  std::vector<Group> names;
};

/// One entry of $Periodic.
struct Link {
  const Period* period = nullptr;
  Period::EntityLink entities;
  std::vector<std::array<Index, 2>> pairs;
};

/// A point element that is no part of the mesh, but makes an entity exist for a link.
struct Anchor {
  Index vertex = 0;
  std::int32_t entity = 0;
};

struct Layout {
  /// By dimension.
  std::array<Layer, 4> layers;
  std::vector<Link> links;
  std::vector<Anchor> anchors;
  /// Those of the listings, through all the layers, then of the anchors. Empty if they count
  /// from 1.
  std::vector<std::int64_t> numbers;

  /// With the anchors.
  [[nodiscard]] std::size_t listing_count() const;
  [[nodiscard]] std::int64_t number_at(std::size_t place) const {
    return numbers.empty() ? static_cast<std::int64_t>(place) + 1 : numbers[place];
  }
};

/// Warns of groups and elements that need other numbers.
[[nodiscard]] Layout lay_out(const FileContext& file, const MeshData& mesh, GmshVersion version);

}  // namespace tetrefine::io::gmsh
