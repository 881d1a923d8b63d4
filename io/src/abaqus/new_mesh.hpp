#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "abaqus/carried_deck.hpp"
#include "abaqus/listing.hpp"

namespace tetrefine::io::abaqus {

/// A node or an element, as its instance numbers it.
struct Item {
  std::size_t instance;
  std::int64_t number;
};

[[noreturn]] void refuse(const Card& card, std::string_view cause);

/// The mesh after the steps, in the terms of its deck.
class NewMesh {
 public:
  NewMesh(const FileContext& file, const MeshData& mesh);

  [[nodiscard]] Item node(Index vertex) const;
  [[nodiscard]] Item element(ListedElement element) const;
  [[nodiscard]] bool is_old(Index vertex) const {
    return deck.instance_of(true, listing.node_number(vertex)) < deck.instances.size();
  }
  /// One that has kept its number.
  [[nodiscard]] Item old_item(bool is_node, std::int64_t number) const;
  [[nodiscard]] std::vector<Item> nodes(const OutputSet& set);
  [[nodiscard]] std::vector<Item> elements(const OutputSet& set);
  /// What has become of a set.
  [[nodiscard]] OutputSet find(const Set& set) const;
  /// Found once for each surface.
  [[nodiscard]] const std::vector<ListedFace>& faces(const Set& surface);
  [[nodiscard]] const Field::Reals& reals(const std::string& field) const;
  /// For a set of our own.
  [[nodiscard]] std::string free_name();

  const MeshData& data;
  const Deck& deck;
  Listing listing;

 private:
  void find_instances(const FileContext& file);

  std::map<std::pair<int, std::int32_t>, std::vector<const GroupMembers*>> groups_;
  std::map<const Set*, std::vector<ListedFace>> faces_;
  std::vector<Index> node_instances_;
  std::set<std::string> taken_names_;
  std::size_t name_count_ = 0;
};

/// The data lines of one card.
class NewRows {
 public:
  NewRows(NewMesh& new_mesh, std::size_t instance) : mesh(new_mesh), instance_(instance) {}

  void add_line(std::string_view line) { (text += line) += '\n'; }
  /// `rest` follows the item's name, and so starts with a comma.
  void add(bool is_node, Item item, const std::string& rest);
  void add_node(Index vertex, const std::string& rest) { add(true, mesh.node(vertex), rest); }
  /// With `letters`, those take the place of the label's first.
  void add_faces(const Set& surface, std::string_view letters = "", std::string_view rest = "");
  /// Lists what was added but lies in other instances, through sets.
  void flush();
  /// The cards of a set, one for each instance that it reaches into.
  [[nodiscard]] std::string set_cards(bool of_nodes, std::string_view label,
                                      std::string_view options,
                                      std::span<const Item> members) const;

  NewMesh& mesh;
  std::string text;
  /// The sets that the text needs.
  std::string sets;

 private:
  [[nodiscard]] bool is_foreign(std::size_t instance) const;
  [[nodiscard]] std::string_view label_of(std::size_t instance) const;

  std::size_t instance_;
  std::map<std::tuple<bool, std::size_t, std::string>, std::vector<Item>> foreign_;
};

}  // namespace tetrefine::io::abaqus
