#pragma once

#include <array>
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
    for (int dimension = 1; dimension <= 3; ++dimension)
      lasts_.at(dimension).resize(mesh.element_count(dimension));
  }

  /// The members of one set must come in a row, to share their links.
  void join(int dimension, Index element, Index tag) {
    Index& last = lasts_.at(dimension)[element];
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
    for (int dimension = 3; dimension >= 1; --dimension) {
      const std::vector<Index>& lasts = lasts_.at(dimension);
      for (std::size_t element = 0; element < lasts.size(); ++element) {
        if (lasts[element] == 0) continue;
        Index& own = builder.mesh().elements(dimension).tags[element];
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
  std::array<std::vector<Index>, 4> lasts_;
};

}  // namespace tetrefine::io::abaqus
