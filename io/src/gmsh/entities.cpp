#include "gmsh/entities.hpp"

#include <array>
#include <cstdlib>

#include "common/files/limits.hpp"

namespace tetrefine::io::gmsh {
namespace {

void skip_list(Input& input, std::size_t values_each, std::string_view noun) {
  for (std::size_t i = values_each * input.count(values_each, noun); i > 0; --i) input.int32();
}

/// Returns whether they differ in sign.
bool read_groups(Input& input, Entity& entity) {
  bool faces_both_ways = false;
  std::vector<std::int32_t>& groups = entity.tag.groups;
  for (std::size_t i = input.count(1, "group"); i > 0; --i) {
    const std::int32_t group = input.group();
    if (group == 0) continue;
    if (groups.empty()) entity.is_reversed = group < 0;
    groups.push_back(std::abs(group));
    faces_both_ways |= entity.is_reversed != (group < 0);
  }
  check_group_count(input.file(), groups.size());
  return faces_both_ways;
}

}  // namespace

void Entities::read_partitioned(Input& input) {
  input.file().warn("the {} partitions are joined into one mesh", input.size());
  input.file().note_left_out("the partitions");
  skip_list(input, 2, "ghost");
  read_lists(input, true);
}

void Entities::read_lists(Input& input, bool are_pieces) {
  const std::array counts{input.count(5, "point"), input.count(9, "curve"),
                          input.count(9, "surface"), input.count(9, "volume")};
  for (int dimension = 0; dimension <= 3; ++dimension) {
    for (std::size_t i = counts[static_cast<std::size_t>(dimension)]; i > 0; --i) {
      read_entity(input, dimension, are_pieces);
    }
  }
}

void Entities::read_entity(Input& input, int dimension, bool is_piece) {
  const std::int32_t number = input.int32();
  Entity entity{{.entity = number}};
  if (is_piece) {
    entity.is_seam = input.int32() != dimension;
    entity.tag.entity = input.int32();
    skip_list(input, 1, "partition");
  }
  input.point();
  if (dimension > 0) input.point();  // the other corner of a bounding box
  faces_both_ways_ |= read_groups(input, entity) && (dimension == 1 || dimension == 2);
  if (dimension > 0) skip_list(input, 1, "bound");
  entities_[{dimension, number}] = std::move(entity);
}

Entity Entities::find(int dimension, std::int32_t number) const {
  const auto found = entities_.find({dimension, number});
  return found == entities_.end() ? Entity{{.entity = number}} : found->second;
}

}  // namespace tetrefine::io::gmsh
