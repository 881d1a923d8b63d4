#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abaqus/card_rules.hpp"
#include "abaqus/model.hpp"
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

/// `width` values for each of some nodes, which ascend.
struct NodeValues {
  std::size_t width = 0;
  std::vector<Index> nodes;
  std::vector<double> values;

  bool operator==(const NodeValues&) const = default;
  bool operator<(const NodeValues& other) const {
    return std::tie(nodes, values) < std::tie(other.nodes, other.values);
  }
};

/// Reads a field that `Planner::hold_values` made.
[[nodiscard]] double value_at(const Field::Reals& field, std::size_t width, Index node,
                              std::size_t column);

/// Makes the plan of a deck whose mesh and sets are read.
class Planner {
 public:
  explicit Planner(Model& read_model) : model(read_model), deck(*read_model.deck) {}

  /// Also adds the sets to the mesh.
  void plan(MeshBuilder& builder) &&;

  /// Takes the first item from the row.
  [[nodiscard]] Target read_target(Row& row, bool are_nodes);
  /// The line stays as it is, and so does what it names: a set in its meaning, a number in its
  /// place.
  void keep(const Line& line, const Target& target, bool are_nodes);
  void keep_node(const Card& card, Index node);
  void keep_element(const Card& card, Index element, bool freezes = true);

  /// These make sets and fields that the mesh will hold, once for the same contents.
  [[nodiscard]] Set& hold_nodes(const std::vector<Index>& nodes, bool is_solid);
  [[nodiscard]] Set& hold_cover(std::vector<Index> nodes, Cover cover);
  [[nodiscard]] Set& hold_faces(std::vector<ElementFace> faces);
  [[nodiscard]] Set& hold_elements(std::vector<Index> elements);
  [[nodiscard]] const std::string& hold_values(NodeValues values);

  /// Forces that are put on the nodes in the present step, for one freedom.
  void note_forces(const Card& card, const std::string& key, std::vector<Index> nodes,
                   bool are_spread);

  [[nodiscard]] CoverFinder& finder();
  [[nodiscard]] bool is_surface(std::string_view item) const;
  [[nodiscard]] std::optional<Target> find_target(const Row& row, std::string_view item,
                                                  bool are_nodes);

  Model& model;
  Deck& deck;

 private:
  struct Forces {
    const Card* card;
    std::vector<Index> nodes;
    bool are_spread;
  };
  using ForcesByKey = std::map<std::pair<std::string, std::string>, std::vector<Forces>>;

  void plan_instance();
  void plan_definition(const Card& card);
  void plan_run(std::span<const Card* const> cards);
  void keep_parameters(const Card& card);
  void keep_named(const Card& card, const CardRule& rule);
  void end_step();
  void choose_scaffolds();
  void note_needs_of_sets();
  [[nodiscard]] Set& new_set(Sets& sets);

  std::size_t instance_ = 0;
  const Scope* scope_ = nullptr;
  std::optional<CoverFinder> finder_;
  std::set<const Set*> defined_;
  std::vector<Index> kept_nodes_, tied_nodes_, frozen_elements_;
  const Card* first_tie_ = nullptr;
  std::map<std::vector<Index>, Set*> held_nodes_, held_covers_, held_elements_;
  std::map<std::vector<ElementFace>, Set*> held_faces_;
  std::map<NodeValues, std::string> held_values_;
  ForcesByKey active_forces_, new_forces_;
};

/// By the role of the cards.
void plan_supports(Planner& planner, Lines& lines);
void plan_values(Planner& planner, Lines& lines, std::size_t keys);
void plan_forces(Planner& planner, Lines& lines, std::size_t keys);
void plan_element_lines(Planner& planner, Lines& lines, bool may_name_faces);

/// Takes so many items, and gives them as they follow a name on a line.
[[nodiscard]] std::string read_keys(Row& row, std::size_t count);

/// Once the mesh is built. The deck takes the model's sets.
void finish_plan(Model& model, MeshData& mesh);

}  // namespace tetrefine::io::abaqus
