#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/sets/node_cover.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {

/// A face of a cell, or a side or an edge of a shell.
struct ElementFace {
  /// A position in `Model::elements`.
  Index element = 0;
  Facet facet = Facet::front;
  /// Which face of a cell, or which edge, from 0.
  unsigned side = 0;

  friend auto operator<=>(const ElementFace&, const ElementFace&) = default;
};

struct Set {
  /// Elements that are listed only for one face each, as the first line that does so has it.
  struct FaceUse {
    Set* surface = nullptr;
    std::string label, spelling;
  };

  std::string name;
  /// As the deck first spells it, with any quotes.
  std::string label;
  /// The first card that defines it, and the first that needs it as it is.
  const Card *card = nullptr, *user = nullptr;
  /// Vertices, or positions in `Model::elements`.
  std::vector<Index> members;
  /// What a surface of elements has instead.
  std::vector<ElementFace> faces;
  /// The groups that the set was written from, as its notes give them.
  std::vector<Group> origins;
  bool repeats_surface = false;
  bool is_internal = false;
  bool is_unsorted = false;
  bool defines_surface = false;
  bool has_section = false;
  /// Its nodes stand for a body, even if all are on its surface.
  bool is_solid = false;
  /// It is there only to define something else, and the mesh does not hold it.
  bool is_scaffold = false;
  /// So many of the members are known to be ascending and distinct.
  std::size_t tidy_count = 0;
  FaceUse face_use;

  /// What holds it in the mesh: groups, or the point field of this name.
  std::optional<Cover> cover;
  std::vector<Group> groups;
  std::string flags;
  /// The numbers of its elements that are no part of the mesh, such as springs.
  std::vector<std::int64_t> shapeless;
  /// For a surface, the scaffolds that list its elements, by their instance and face label.
  std::map<std::pair<std::size_t, std::string>, const Set*> scaffolds;

  [[nodiscard]] bool empty() const { return members.empty() && faces.empty(); }
  /// The name that its label was made from.
  [[nodiscard]] std::string_view full_name() const {
    if (origins.empty() || origins[0].name.empty()) return name;
    return without_marks(origins[0].dimension, origins[0].name);
  }

  /// Of what its nodes cover, if the notes tell.
  [[nodiscard]] std::optional<int> noted_dimension() const {
    if (origins.empty()) return std::nullopt;
    return std::ranges::max(origins, {}, &Group::dimension).dimension;
  }

  void give_faces(Set& surface, std::string face_label, std::string_view spelling) {
    if (!std::exchange(defines_surface, true))
      face_use = {&surface, std::move(face_label), std::string(spelling)};
  }

  /// Put off until the members are needed, since many cards may add to one set.
  void tidy() {
    if (is_unsorted || tidy_count == members.size()) return;
    sort_distinct(members);
    tidy_count = members.size();
  }
};

/// Sets in the order of their definition. Names are matched in any letter case.
class Sets {
 public:
  [[nodiscard]] Set* find(const std::string& name) {
    const auto found = positions_.find(upper_case(name));
    return found == positions_.end() ? nullptr : &all[found->second];
  }
  Set& find_or_add(const std::string& name) {
    const auto [entry, is_new] = positions_.try_emplace(upper_case(name), all.size());
    if (is_new) all.push_back({.name = name});
    return all[entry->second];
  }
  /// The set that a parameter of the card names.
  Set& open(const std::string& prefix, const Card& card, const std::string& parameter) {
    Set& set = find_or_add(prefix + card.value(parameter));
    const std::string_view label = card.parameters.at(parameter);
    if (set.label.empty()) set.label = label.starts_with('"') ? as_utf8(label) : as_label(label);
    if (set.card == nullptr) set.card = &card;
    return set;
  }
  /// Takes the prefix from each name that stays distinct without it.
  void shorten_names(const std::string& prefix) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      std::string& name = all[i].name;
      if (name.starts_with(prefix) &&
          positions_.emplace(upper_case(name.substr(prefix.size())), i).second)
        name.erase(0, prefix.size());
    }
  }

  /// They keep their addresses.
  std::deque<Set> all;

 private:
  std::map<std::string, std::size_t> positions_;
};

}  // namespace tetrefine::io::abaqus
