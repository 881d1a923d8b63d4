#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "abaqus/carried_deck.hpp"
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
  /// The only instance, whose numbers CalculiX lets the top level use.
  const Scope* fallback = nullptr;

  [[nodiscard]] const Numbering& numbering(bool of_nodes) const {
    const Numbering& own = of_nodes ? nodes : elements;
    return own.numbers.empty() && fallback != nullptr ? fallback->numbering(of_nodes) : own;
  }
};

/// What a deck says beyond its vertices and elements, with the instances joined.
struct Model {
  const FileContext& file;
  const MeshData& mesh;
  Allowance allowance;
  /// Null unless the cards are carried.
  Deck* deck = nullptr;
  /// By their prefixes, in capitals.
  std::map<std::string, Scope> scopes;
  std::vector<ElementPlace> elements;
  /// As in the mesh, also of those that were left out.
  std::vector<std::int64_t> element_numbers;
  Sets node_sets, element_sets, surfaces, node_surfaces;
  /// The elements of each type, except for plain solids.
  Sets types;
  /// For each vertex that `ReadOptions::linear` drops, two corners that it lies between.
  std::unordered_map<Index, std::array<Index, 2>> edge_nodes;
  std::optional<SolidFaces> known_faces;
  /// How many shells have each edge. Filled when it is first needed.
  std::map<std::pair<Index, Index>, int> shell_edges;

  /// For a part of a card that the mesh has no place for.
  void lose(const Card& card, const std::string& part) const {
    if (deck == nullptr) return file.leave_out("{}", part);
    deck->object(card, "it would lose " + part);
  }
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

/// Other surfaces are analytical, or cut out by geometry.
[[nodiscard]] inline bool is_mesh_surface(const Card& card) {
  return card.keyword == "SURFACE" && !card.has("CROP") &&
         (!card.has("TYPE") || card.says("TYPE", "ELEMENT") || card.says("TYPE", "NODE"));
}

/// Reads a `*SURFACE` card of elements or nodes, once all the elements and sets are read.
void read_surface(const Card& card, const Scope& scope, Model& model);

/// Adds the sets to the mesh as groups and fields, with the triangles, lines and points they need.
void add_sets(Model& model, MeshBuilder& builder);

}  // namespace tetrefine::io::abaqus
