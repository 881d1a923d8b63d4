#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abaqus/model.hpp"

namespace tetrefine::io::abaqus {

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

/// Reads a field that `Holdings::hold_values` made.
[[nodiscard]] double value_at(const Field::Reals& field, std::size_t width, Index node,
                              std::size_t column);

/// What the mesh holds for the cards of its deck, besides their own sets.
class Holdings {
 public:
  explicit Holdings(Model& model) : model_(model), deck_(*model.deck) {}

  /// These make sets and fields, once for the same contents.
  [[nodiscard]] Set& hold_nodes(const std::vector<Index>& nodes, bool is_solid);
  [[nodiscard]] Set& hold_cover(std::vector<Index> nodes, Cover cover);
  [[nodiscard]] Set& hold_faces(std::vector<ElementFace> faces);
  [[nodiscard]] Set& hold_elements(std::vector<Index> elements);
  /// If it may share a field with values on other nodes, those can leak in on a curved surface.
  [[nodiscard]] const std::string& hold_values(const NodeValues& values, bool may_share = false);

  /// The card is refused if these are gone after the steps.
  void keep_node(const Card& card, Index node);
  void keep_element(const Card& card, Index element, bool freezes = true);
  /// Freezes what the nodes cover, together with those that other cards tie.
  void tie(const Card& card, const std::vector<Index>& nodes);

  [[nodiscard]] CoverFinder& finder();
  /// Adds all this to the mesh, and the deck's own sets.
  void add_to(MeshBuilder& builder) &&;

 private:
  void note_needs_of_sets();

  Model& model_;
  Deck& deck_;
  std::optional<CoverFinder> finder_;
  std::vector<Index> kept_nodes_, tied_nodes_, frozen_elements_;
  const Card* first_tie_ = nullptr;
  std::map<std::pair<bool, std::vector<Index>>, Set*> held_nodes_;
  std::map<std::vector<Index>, Set*> held_covers_, held_elements_;
  std::map<std::vector<ElementFace>, Set*> held_faces_;
  std::map<NodeValues, std::string> held_values_;
  std::vector<Field> fields_;
  std::vector<std::size_t> shared_fields_;
};

/// Once the mesh is built. The deck takes the model's sets.
void finish_plan(Model& model, MeshData& mesh);

}  // namespace tetrefine::io::abaqus
