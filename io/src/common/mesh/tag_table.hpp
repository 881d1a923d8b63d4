#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "common/mesh/mesh_queries.hpp"

namespace tetrefine::io {

/// Distinct tags, numbered in the order in which they first come.
class TagTable {
 public:
  /// The position of the tag. Its groups may be in any order, and may repeat.
  Index add(Tag tag) {
    sort_distinct(tag.groups);
    const auto next = static_cast<Index>(tags_.size());
    const auto [entry, is_new] = positions_.try_emplace({tag.entity, tag.groups}, next);
    if (is_new) tags_.push_back(std::move(tag));
    return entry->second;
  }

  /// The same for at most one group, with 0 for none. Quick when the last call is repeated.
  Index add(std::int32_t group, std::int32_t entity) {
    if (last_position_ == no_index || last_key_ != std::pair(group, entity)) {
      last_key_ = {group, entity};
      last_position_ = add(group == 0 ? Tag{{}, entity} : Tag{{group}, entity});
    }
    return last_position_;
  }

  /// The tag with the groups of all, and the first entity that is not 0.
  Index unite(std::span<const Index> parts) {
    Tag tag;
    for (const Index part : parts) {
      tag.groups.insert(tag.groups.end(), tags_[part].groups.begin(), tags_[part].groups.end());
      if (tag.entity == 0) tag.entity = tags_[part].entity;
    }
    return add(std::move(tag));
  }

  [[nodiscard]] const std::vector<Tag>& tags() const { return tags_; }

 private:
  std::vector<Tag> tags_;
  std::map<std::pair<std::int32_t, std::vector<std::int32_t>>, Index> positions_;
  std::pair<std::int32_t, std::int32_t> last_key_;
  Index last_position_ = no_index;
};

}  // namespace tetrefine::io
