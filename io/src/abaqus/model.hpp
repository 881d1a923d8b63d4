#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "abaqus/faces.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/records/number_index.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {

/// Where a listed element went in the mesh. The block is 0 for one that was left out.
struct ElementPlace {
  std::uint8_t block = 0;
  bool is_plane = false;
  Index index = 0;
};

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
  std::string name;
  /// As the deck first spells it, with any quotes.
  std::string label;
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
  /// So many of the members are known to be ascending and distinct.
  std::size_t tidy_count = 0;

  [[nodiscard]] bool empty() const { return members.empty() && faces.empty(); }
  /// It is there only to define a surface.
  [[nodiscard]] bool is_scaffold() const { return is_internal && defines_surface && !has_section; }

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

  std::vector<Set> all;

 private:
  std::map<std::string, std::size_t> positions_;
};

/// The numbers of the nodes, or of the elements, of one instance or of the top level.
struct Numbering {
  /// Where the first of them stands among those of the whole model.
  Index first = 0;
  std::vector<std::int64_t> numbers;
  NumberIndex index;

  [[nodiscard]] Index find(std::int64_t number) const {
    const Index position = index.find(number);
    return position == no_index ? no_index : first + position;
  }
};

struct Scope {
  /// Stands before the names of its sets: "Instance.", or nothing at the top level.
  std::string prefix;
  Numbering nodes, elements;
};

/// What a deck says beyond its vertices and elements, with the instances joined.
struct Model {
  const FileContext& file;
  const MeshData& mesh;
  Allowance allowance;
  /// By their prefixes, in capitals.
  std::map<std::string, Scope> scopes;
  std::vector<ElementPlace> elements;
  Sets node_sets, element_sets, surfaces, node_surfaces;
  /// The elements of each type, except for plain solids.
  Sets types;
  /// The vertices that `ReadOptions::linear` drops.
  std::vector<bool> is_edge_node;
  std::optional<SolidFaces> known_faces;
  /// How many shells have each edge. Filled when it is first needed.
  std::map<std::pair<Index, Index>, int> shell_edges;

  [[nodiscard]] std::array<Sets*, 4> named_sets() {
    return {&node_sets, &element_sets, &surfaces, &node_surfaces};
  }
  /// Only once all the cells are read.
  const SolidFaces& solid_faces() {
    if (!known_faces) known_faces.emplace(mesh, std::vector<bool>(mesh.vertices.size(), true));
    return *known_faces;
  }
};

/// Reads a `*NSET` or `*ELSET` card.
void read_set(const Card& card, const Scope& scope, Model& model);

/// Reads a `*SURFACE` card of elements or nodes, once all the elements and sets are read.
void read_surface(const Card& card, const Scope& scope, Model& model);

/// Adds the sets to the mesh as groups and fields, with the triangles, lines and points they need.
void add_sets(Model& model, MeshBuilder& builder);

}  // namespace tetrefine::io::abaqus
