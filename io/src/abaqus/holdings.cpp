#include "abaqus/holdings.hpp"

#include "common/records/records.hpp"

namespace tetrefine::io::abaqus {
namespace {

Set& new_set(Sets& sets) {
  return sets.all.emplace_back(Set{.name = fmt::format("{}{}", deck_prefix, sets.all.size())});
}

}  // namespace

double value_at(const Field::Reals& field, std::size_t width, Index node, std::size_t column) {
  const double* values = &field[node * (width + 1)];
  if (!(values[width] > 0))
    throw InvalidInput("a node has left the part of the mesh on which the deck gives its value");
  return values[column] / values[width];
}

CoverFinder& Holdings::finder() {
  if (!finder_) finder_.emplace(model_.mesh, model_.solid_faces(), model_.allowance);
  return *finder_;
}

void Holdings::keep_node(const Card& card, Index node) {
  if (model_.edge_nodes.contains(node)) return deck_.object(card, "it needs a node on an edge");
  kept_nodes_.push_back(node);
  deck_.needs.push_back({&card, true, model_.mesh.vertex_numbers[node]});
}

void Holdings::keep_element(const Card& card, Index element, bool freezes) {
  if (model_.elements[element].block == 0) return;
  if (freezes) frozen_elements_.push_back(element);
  deck_.needs.push_back({&card, false, model_.element_numbers[element]});
}

Set& Holdings::hold_nodes(const std::vector<Index>& nodes, bool is_solid) {
  Set*& set = held_nodes_[{is_solid, nodes}];
  if (set != nullptr) return *set;
  set = &new_set(model_.node_sets);
  set->members = nodes;
  set->is_solid = finder().fills_volume(nodes, is_solid);
  if (!set->is_solid) set->cover = finder().find(nodes, 2);
  return *set;
}

Set& Holdings::hold_cover(std::vector<Index> nodes, Cover cover) {
  std::vector<Index> key = nodes;
  key.insert(key.end(),
             {static_cast<Index>(cover.cells.size()), static_cast<Index>(cover.faces.size()),
              static_cast<Index>(cover.lines.size())});
  Set*& set = held_covers_[key];
  if (set != nullptr) return *set;
  set = &new_set(model_.node_sets);
  set->members = std::move(nodes);
  set->cover = std::move(cover);
  return *set;
}

Set& Holdings::hold_faces(std::vector<ElementFace> faces) {
  std::ranges::sort(faces);
  Set*& set = held_faces_[faces];
  if (set == nullptr) (set = &new_set(model_.surfaces))->faces = std::move(faces);
  return *set;
}

Set& Holdings::hold_elements(std::vector<Index> elements) {
  sort_distinct(elements);
  Set*& set = held_elements_[elements];
  if (set == nullptr) (set = &new_set(model_.element_sets))->members = std::move(elements);
  return *set;
}

const std::string& Holdings::hold_values(const NodeValues& values, bool may_share) {
  std::string& name = held_values_[values];
  if (!name.empty()) return name;
  // The last value is a weight, so that nodes which have no values do not dilute the others'.
  const std::size_t width = values.width + 1, count = model_.mesh.vertices.size();
  const auto has_room = [&](std::size_t place) {
    const auto& reals = std::get<Field::Reals>(fields_[place].values);
    return may_share && reals.size() == count * width &&
           std::ranges::none_of(
               values.nodes, [&](Index node) { return reals[node * width + values.width] != 0; });
  };
  const auto shared = std::ranges::find_if(shared_fields_, has_room);
  const std::size_t place = shared == shared_fields_.end() ? fields_.size() : *shared;
  if (place == fields_.size()) {
    model_.allowance.spend(count, width * sizeof(double), "its values on nodes");
    fields_.push_back({fmt::format("{}{}", deck_prefix, place), static_cast<int>(width),
                       Field::Reals(count * width), FieldKind::blended});
    if (may_share) shared_fields_.push_back(place);
  }
  auto& reals = std::get<Field::Reals>(fields_[place].values);
  for (std::size_t i = 0; i < values.nodes.size(); ++i) {
    std::copy_n(&values.values[i * values.width], values.width, &reals[values.nodes[i] * width]);
    reals[values.nodes[i] * width + values.width] = 1;
  }
  return name = fields_[place].name;
}

void Holdings::tie(const Card& card, const std::vector<Index>& nodes) {
  if (first_tie_ == nullptr) first_tie_ = &card;
  append(tied_nodes_, nodes);
}

/// A set keeps its meaning through what it covers. Where it covers nothing, its nodes must stay,
/// and so must the shells and other cells between them, along which it cannot grow.
void Holdings::note_needs_of_sets() {
  const MeshData& mesh = model_.mesh;
  const Incidence others(mesh.vertices.size(), model_.elements.size(), [&](Index element) {
    const ElementPlace place = model_.elements[element];
    return place.block == 0 || place.block == 3 ? std::span<const Index>()
                                                : element_nodes(mesh, place.block, place.index);
  });
  for (const Sets* sets : {&model_.node_sets, &model_.node_surfaces}) {
    for (const Set& set : sets->all) {
      if (set.user == nullptr || !set.cover) continue;
      const std::set<Index> members(set.members.begin(), set.members.end());
      for (const Index node : set.cover->points) {
        if (!set.cover->can_grow())
          deck_.needs.push_back({set.user, true, mesh.vertex_numbers[node]});
        for (const Index element : others.of(node)) {
          const auto nodes =
              element_nodes(mesh, model_.elements[element].block, model_.elements[element].index);
          if (std::ranges::count_if(nodes, [&](Index other) { return members.contains(other); }) >
              1)
            deck_.needs.push_back(
                {set.user, false, model_.element_numbers[element], /*is_between_nodes=*/true});
        }
      }
    }
  }
}

void Holdings::add_to(MeshBuilder& builder) && {
  sort_distinct(kept_nodes_);
  sort_distinct(tied_nodes_);
  std::ignore = hold_cover(kept_nodes_, {.points = kept_nodes_});
  std::vector<const Set*> frozen{&hold_elements(frozen_elements_)};
  if (!tied_nodes_.empty()) {
    const Cover cover =
        finder().find(tied_nodes_, finder().fills_volume(tied_nodes_, false) ? 3 : 2);
    if (!cover.cells.empty() || !cover.faces.empty() || cover.lines.size() > 1)
      deck_.needs_order = {
          first_tie_,
          "it ties whole faces or edges node by node, and another order has other nodes"};
    frozen.push_back(&hold_cover(tied_nodes_, cover));
  }
  add_sets(model_, builder);
  for (const Set* set : frozen) append(deck_.frozen, set->groups);
  note_needs_of_sets();
  std::ranges::move(fields_, std::back_inserter(builder.mesh().point_fields));
}

void finish_plan(Model& model, MeshData& mesh) {
  Deck& deck = *model.deck;
  for (const Group& group : deck.frozen) {
    if (group.dimension == 0) continue;
    Elements& elements = mesh.elements(group.dimension);
    if (elements.tags.empty()) continue;
    if (elements.fields.empty() || elements.fields.back().name != frozen_field)
      elements.fields.push_back({std::string(frozen_field), 1,
                                 Field::Integers(elements.tags.size()), FieldKind::blended});
    auto& is_required = std::get<Field::Integers>(elements.fields.back().values);
    for (std::size_t i = 0; i < elements.tags.size(); ++i)
      is_required[i] |=
          std::ranges::binary_search(mesh.tags[elements.tags[i]].groups, group.number) ? 1 : 0;
  }
  const NumberIndex nodes(model.file, mesh.vertex_numbers, "node");
  const std::vector<bool> is_in_cell = flag_nodes_of_cells(mesh);
  for (Need& need : deck.needs)
    need.is_in_cell = need.is_node && is_in_cell[nodes.find(need.number)];
  for (Sets* sets : model.named_sets()) deck.sets.push_back(std::move(*sets));
  deck.order = mesh.order;
  if (model.edge_nodes.empty()) deck.fingerprint = fingerprint_of(mesh);
}

}  // namespace tetrefine::io::abaqus
