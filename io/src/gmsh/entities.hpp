#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "gmsh/input.hpp"

namespace tetrefine::io::gmsh {

/// The points, curves, surfaces and volumes of version 4. Elements take their groups from these.
class Entities {
 public:
  /// Reads the body of $Entities.
  void read(Input& input) { read_lists(input, false); }
  /// Reads the body of $PartitionedEntities. Each piece stands for the entity it was cut from.
  void read_partitioned(Input& input);

  /// The tag of the entity's elements; none if the entity is only a seam between partitions.
  [[nodiscard]] std::optional<Tag> tag(int dimension, std::int32_t entity) const;

 private:
  void read_lists(Input& input, bool are_pieces);
  void read_entity(Input& input, int dimension, bool is_piece);

  std::map<std::pair<int, std::int32_t>, std::optional<Tag>> tags_;
};

}  // namespace tetrefine::io::gmsh
