#pragma once

// A deck is carried as its own text, with a plan for the cards that name nodes or elements. The
// plan is made on reading, and puts what those cards cover into groups and fields. Steps keep these
// like any others, and the writer lists them again in the cards' places.

#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "abaqus/sets.hpp"

namespace tetrefine::io::abaqus {

/// Starts the names of the groups and fields that hold what a card names one by one.
inline constexpr std::string_view deck_prefix = "deck:";
/// Starts the names of the sets through which a card outside an instance lists what is in it.
inline constexpr std::string_view own_set_prefix = "_tetrefine_";

/// The engine freezes the elements that have a 1 in it.
inline constexpr std::string_view frozen_field = "medit:required";

/// An instance, a part that stands by itself, or the top level.
struct Instance {
  /// In the mesh, its numbers have the offset added. They lie above those of the instance before.
  struct Numbers {
    std::int64_t offset = 0, highest = -1;
  };

  std::string name;
  const Card* part = nullptr;
  const Card* placement = nullptr;
  /// Those of its part, then its own.
  std::vector<const Card*> cards;
  Numbers nodes, elements;
  bool has_elements = false;
  /// They are a set if other instances have any too.
  const Set* all_elements = nullptr;

  [[nodiscard]] std::string prefix() const { return name.empty() ? "" : name + "."; }
};

class NewRows;
/// Writes some data lines of a card for the new mesh.
using Rewrite = std::function<void(NewRows&)>;

struct CardPlan {
  /// The set that it defines.
  const Set* set = nullptr;
  bool has_new_rows = false;
  std::vector<Rewrite> rows;
};

/// A node or an element that a card cannot do without.
struct Need {
  const Card* card;
  bool is_node;
  std::int64_t number;
  /// The card names not this element, but some of its nodes.
  bool is_between_nodes = false;
  bool is_in_cell = false;
};

struct Objection {
  const Card* card;
  std::string cause;
};

/// Differs if a step has changed the mesh.
[[nodiscard]] std::size_t fingerprint_of(const MeshData& mesh);

/// For each vertex, whether a tetrahedron has it.
[[nodiscard]] std::vector<bool> flag_nodes_of_cells(const MeshData& mesh);

}  // namespace tetrefine::io::abaqus

struct tetrefine::Deck {
  Deck(const io::FileContext& file, io::Allowance& allowance) : text(file, allowance) {}

  /// The card cannot be carried to another mesh.
  void object(const io::abaqus::Card& card, std::string cause) {
    if (!objection) objection = {&card, std::move(cause)};
  }
  [[nodiscard]] std::size_t instance_of(bool is_node, std::int64_t number) const;

  io::abaqus::DeckText text;
  /// The top level is last.
  std::vector<io::abaqus::Instance> instances;
  std::list<io::abaqus::Sets> sets;
  /// By instance and card. Those without one pass as they are.
  std::map<std::pair<std::size_t, const io::abaqus::Card*>, io::abaqus::CardPlan> plans;
  std::vector<io::abaqus::Need> needs;
  std::optional<io::abaqus::Objection> objection;
  /// One that counts only if the order changes.
  std::optional<io::abaqus::Objection> needs_order;
  /// An option of the reader that left no way to carry any card, or empty.
  std::string spoiler;
  /// Lines name things as `Instance.Name`, which only Abaqus reads.
  bool names_instances = false;
  /// The groups whose elements no step may change.
  std::vector<Group> frozen;
  int order = 1;
  /// Of the mesh that the text itself describes.
  std::optional<std::size_t> fingerprint;
};
