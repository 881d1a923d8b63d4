#pragma once

#include <map>
#include <utility>
#include <vector>

#include "common/mesh/mesh_builder.hpp"

namespace tetrefine::io::abaqus {

/// The groups that elements have joined, as linked lists with shared tails. A tag for each step
/// would take room in the square of their number.
class Memberships {
 public:
  explicit Memberships(const MeshData& mesh) : links_(1) {
    for (int block = 0; block < block_count(mesh); ++block)
      lasts_.emplace_back(count_of(mesh, block));
  }

  /// The members of one set must come in a row, to share their links.
  void join(int block, Index element, Index tag) {
    Index& last = lasts_.at(block)[element];
    const Index sibling = links_[last].newest_next;
    if (sibling != no_index && links_[sibling].tag == tag) {
      last = sibling;
      return;
    }
    links_.push_back({last, tag});
    last = links_[last].newest_next = static_cast<Index>(links_.size() - 1);
  }

  /// Adds the groups to the elements' tags.
  void settle(MeshBuilder& builder) && {
    std::map<std::pair<Index, Index>, Index> united;
    for (int block = 1; block < std::ssize(lasts_); ++block) {
      const std::vector<Index>& lasts = lasts_.at(block);
      for (std::size_t element = 0; element < lasts.size(); ++element) {
        if (lasts[element] == 0) continue;
        Index& own = elements_of(builder.mesh(), block).tags[element];
        const auto [entry, is_new] = united.try_emplace({own, lasts[element]});
        if (is_new) entry->second = builder.tags().unite(tags_since(own, lasts[element]));
        own = entry->second;
      }
    }
  }

 private:
  struct Link {
    Index previous = no_index;
    Index tag = no_index;
    Index newest_next = no_index;
  };

  [[nodiscard]] std::vector<Index> tags_since(Index own, Index last) const {
    std::vector<Index> tags{own};
    for (Index at = last; at != 0; at = links_[at].previous) tags.push_back(links_[at].tag);
    return tags;
  }

  /// The first stands for no groups.
  std::vector<Link> links_;
  std::vector<std::vector<Index>> lasts_;
};

}  // namespace tetrefine::io::abaqus
