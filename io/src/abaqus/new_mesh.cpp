#include "abaqus/new_mesh.hpp"

namespace tetrefine::io::abaqus {

void refuse(const Card& card, std::string_view cause) {
  card.place.fail("{} cannot be carried to the new mesh: {}; {} leaves out all but the mesh",
                  printable(card.title), cause, the_option("mesh_only"));
}

NewMesh::NewMesh(const FileContext& file, const MeshData& mesh)
    : data(mesh),
      deck(*mesh.provenance.deck),
      // The deck's sets have their own labels, so there is nothing to warn of.
      listing(file, mesh, find_sets(FileContext(file.path()), mesh)) {
  const OutputSets& sets = listing.sets;
  for (const auto* kind :
       {&sets.element_sets, &sets.surfaces, &sets.node_sets, &sets.node_surfaces}) {
    for (const OutputSet& set : *kind) {
      for (const GroupMembers& members : set.groups)
        groups_[{members.group.dimension, members.group.number}].push_back(&members);
    }
  }
  for (const Sets& kind : deck.sets) {
    for (const Set& set : kind.all) taken_names_.insert(set.label);
  }
  for (const Field& field : mesh.point_fields) {
    if (field.name.starts_with(deck_prefix)) listing.written_fields.insert(&field);
  }
  for (int dimension = 1; dimension <= 3; ++dimension)
    listing.written_fields.insert(find_scalar(mesh.elements(dimension).fields, frozen_field));
  find_instances(file);
}

void NewMesh::find_instances(const FileContext& file) {
  const auto only = static_cast<Index>(
      std::ranges::find(deck.instances, true, &Instance::has_elements) - deck.instances.begin());
  node_instances_.resize(data.vertices.size(), no_index);
  const auto give = [&](Index node, std::size_t instance) {
    if (node_instances_[node] != no_index && node_instances_[node] != instance)
      file.fail("the instances of the deck now share nodes; {} writes them as one mesh",
                the_option("mesh_only"));
    node_instances_[node] = static_cast<Index>(instance);
  };
  for (std::size_t i = 0; i < deck.instances.size(); ++i) {
    if (deck.instances[i].all_elements == nullptr) continue;
    for (const Index node : listing.nodes_of(find(*deck.instances[i].all_elements))) give(node, i);
  }
  for (Index node = 0; node < data.vertices.size(); ++node) {
    const std::size_t by_number = deck.instance_of(true, listing.node_number(node));
    if (by_number < deck.instances.size()) give(node, by_number);
    if (node_instances_[node] == no_index) node_instances_[node] = only;
  }
}

Item NewMesh::node(Index vertex) const {
  const std::size_t instance = node_instances_[vertex];
  return {instance, listing.node_number(vertex) - deck.instances[instance].nodes.offset};
}

Item NewMesh::element(ListedElement element) const {
  const std::size_t instance =
      node_instances_[element_nodes(data, element.block, element.index)[0]];
  return {instance, listing.number_of(element) - deck.instances[instance].elements.offset};
}

Item NewMesh::old_item(bool is_node, std::int64_t number) const {
  const std::size_t place = deck.instance_of(is_node, number);
  const Instance& instance = deck.instances.at(place);
  return {place, number - (is_node ? instance.nodes : instance.elements).offset};
}

std::vector<Item> NewMesh::nodes(const OutputSet& set) {
  std::vector<Item> items;
  for (const Index vertex : listing.nodes_of(set, true)) items.push_back(node(vertex));
  return items;
}

std::vector<Item> NewMesh::elements(const OutputSet& set) {
  std::vector<Item> items;
  for (const ListedElement member : listing.elements_of(set)) items.push_back(element(member));
  return items;
}

OutputSet NewMesh::find(const Set& set) const {
  OutputSet found{.name = std::string(set.full_name()), .label = set.label};
  if (!set.flags.empty()) found.field = find_scalar(data.point_fields, set.flags);
  for (const Group& group : set.groups) {
    const auto entry = groups_.find({group.dimension, group.number});
    if (entry == groups_.end()) continue;
    for (const GroupMembers* members : entry->second) found.groups.push_back(*members);
  }
  return found;
}

const std::vector<ListedFace>& NewMesh::faces(const Set& surface) {
  const auto [entry, is_new] = faces_.try_emplace(&surface);
  if (is_new) entry->second = listing.faces_of(find(surface));
  return entry->second;
}

const Field::Reals& NewMesh::reals(const std::string& field) const {
  const auto found = std::ranges::find(data.point_fields, field, &Field::name);
  if (found == data.point_fields.end() || !std::holds_alternative<Field::Reals>(found->values))
    throw InvalidInput(
        fmt::format("the mesh has lost the field '{}', which its deck needs", field));
  return std::get<Field::Reals>(found->values);
}

std::string NewMesh::free_name() {
  std::string name;
  do {
    name = fmt::format("{}{}", own_set_prefix, ++name_count_);
  } while (taken_names_.contains(name));
  return name;
}

bool NewRows::is_foreign(std::size_t instance) const {
  return instance != instance_ && mesh.deck.instances[instance].placement != nullptr;
}

std::string_view NewRows::label_of(std::size_t instance) const {
  return mesh.deck.instances[instance].placement->parameters.at("NAME");
}

void NewRows::add(bool is_node, Item item, const std::string& rest) {
  if (!is_foreign(item.instance)) return add_line(fmt::format("{}{}", item.number, rest));
  if (mesh.deck.names_instances)
    return add_line(fmt::format("{}.{}{}", label_of(item.instance), item.number, rest));
  foreign_[{is_node, item.instance, rest}].push_back(item);
}

void NewRows::add_faces(const Set& surface, std::string_view letters, std::string_view rest) {
  std::set<const Set*> used;
  for (const auto& [element, label] : mesh.faces(surface)) {
    const Item item = mesh.element(element);
    const std::string tail =
        fmt::format(", {}{}{}", letters, label.substr(letters.empty() ? 0 : 1), rest);
    const auto scaffold = surface.scaffolds.find({item.instance, label});
    if (scaffold == surface.scaffolds.end()) {
      add(false, item, tail);
    } else if (used.insert(scaffold->second).second) {
      add_line(scaffold->second->face_use.spelling + tail);
    }
  }
}

void NewRows::flush() {
  for (const auto& [key, members] : std::exchange(foreign_, {})) {
    const std::string name = mesh.free_name();
    sets += set_cards(std::get<0>(key), name, ", INTERNAL", members);
    add_line(name + std::get<2>(key));
  }
}

std::string NewRows::set_cards(bool of_nodes, std::string_view label, std::string_view options,
                               std::span<const Item> members) const {
  std::string cards;
  std::size_t next = 0;
  do {
    const std::size_t instance = members.empty() ? instance_ : members[next].instance;
    std::vector<std::int64_t> numbers;
    for (; next < members.size() && members[next].instance == instance; ++next)
      numbers.push_back(members[next].number);
    cards += fmt::format("*{0}, {0}={1}{2}", of_nodes ? "NSET" : "ELSET", label, options);
    if (is_foreign(instance)) cards += fmt::format(", INSTANCE={}", label_of(instance));
    cards += '\n' + lines_of(numbers);
  } while (next < members.size());
  return cards;
}

}  // namespace tetrefine::io::abaqus
