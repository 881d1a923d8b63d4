#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abaqus/card_rules.hpp"
#include "abaqus/holdings.hpp"
#include "abaqus/new_mesh.hpp"

namespace tetrefine::io::abaqus {

/// A data line, and what is written for it.
struct Line {
  const Card* card;
  Row row;
  bool is_replaced = false;
  std::vector<Rewrite> rewrites;
};

/// The lines of consecutive cards that differ only in them. Some programs write a card for each.
using Lines = std::vector<Line>;

/// What the first item of a line names.
struct Target {
  /// Null for a number.
  Set* set = nullptr;
  std::vector<Index> members;

  [[nodiscard]] bool is_one_by_one() const {
    return set == nullptr || set->label.starts_with(own_set_prefix);
  }
};

/// A later step replaces forces node by node. On a part of a load, that depends on the mesh.
class ForceHistory {
 public:
  /// For one freedom, in the present step. The nodes ascend.
  void add(const Card& card, const std::string& keys, std::vector<Index> nodes, bool are_spread);
  /// As `OP=NEW` does.
  void remove_earlier(const Card& card);
  /// Objects to a load that replaces a part of another.
  void end_step(Deck& deck);

 private:
  struct Load {
    const Card* card;
    std::vector<Index> nodes;
    bool is_spread;
  };

  /// By their keyword and keys.
  std::map<std::pair<std::string, std::string>, std::vector<Load>> earlier_, present_;
};

/// Makes the plan of a deck whose mesh and sets are read.
class Planner {
 public:
  explicit Planner(Model& read_model)
      : model(read_model), deck(*read_model.deck), holdings(read_model) {}

  /// Also adds the sets to the mesh.
  void plan(MeshBuilder& builder) &&;

  /// Takes the first item from the row.
  [[nodiscard]] Target read_target(Row& row, bool are_nodes);
  /// The line stays as it is, and so does what it names: a set in its meaning, a number in its
  /// place.
  void keep(const Line& line, const Target& target, bool are_nodes);
  [[nodiscard]] bool is_surface(std::string_view item) const;
  [[nodiscard]] std::optional<Target> find_target(const Row& row, std::string_view item,
                                                  bool are_nodes);

  Model& model;
  Deck& deck;
  Holdings holdings;
  ForceHistory forces;
  /// By their kind, what the nodes have been given so far, and at the start.
  std::map<std::string, NodeValues> present_values, initial_values;
  /// The card that gives a node its axes, if any does.
  std::map<Index, const Card*> local_axes;

 private:
  void plan_instance();
  void plan_definition(const Card& card);
  void plan_run(std::span<const Card* const> cards);
  void keep_parameters(const Card& card);
  void keep_named(const Card& card, const CardRule& rule);
  void choose_scaffolds();

  std::size_t instance_ = 0;
  const Scope* scope_ = nullptr;
  std::set<const Set*> defined_;
};

/// By the role of the cards.
void plan_supports(Planner& planner, Lines& lines);
void plan_values(Planner& planner, Lines& lines, std::size_t keys);
void plan_forces(Planner& planner, Lines& lines, std::size_t keys);
void plan_element_lines(Planner& planner, Lines& lines, bool may_name_faces);

/// Takes so many items, and gives them as they follow a name on a line.
[[nodiscard]] std::string read_keys(Row& row, std::size_t count);

}  // namespace tetrefine::io::abaqus
