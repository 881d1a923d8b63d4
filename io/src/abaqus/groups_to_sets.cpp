#include "abaqus/groups_to_sets.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "abaqus/element_types.hpp"
#include "common/mesh/notes.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

std::vector<GroupMembers> find_groups(const MeshData& mesh, int dimension) {
  std::map<std::int32_t, std::string> names;
  for (const Group& group : mesh.groups) {
    if (group.dimension == dimension) names[group.number] = group.name;
  }
  std::vector<GroupMembers> groups;
  for (const int block : blocks_in(mesh, {dimension})) {
    std::map<std::int32_t, std::vector<Index>> found;
    const std::vector<Index>& tags = elements_of(mesh, block).tags;
    for (Index element = 0; element < tags.size(); ++element) {
      for (const std::int32_t number : mesh.tags[tags[element]].groups)
        found[number].push_back(element);
    }
    for (auto& [number, elements] : found)
      groups.push_back({{dimension, number, names[number]}, block, std::move(elements)});
  }
  std::ranges::stable_sort(groups, {},
                           [](const GroupMembers& members) { return members.group.number; });
  return groups;
}

std::string set_name(const Group& group) {
  constexpr std::array kinds{"POINT", "LINE", "SURFACE", "REGION"};
  const std::string_view name = without_marks(group.dimension, group.name);
  if (!name.empty()) return std::string(name);
  return fmt::format("{}_{}", kinds.at(static_cast<std::size_t>(group.dimension)), group.number);
}

/// The kind of set that a group or field of this name goes into.
std::vector<OutputSet>& sets_for(int dimension, std::string_view name, OutputSets& sets) {
  if (name.starts_with(node_set_prefix)) return sets.node_sets;
  if (name.starts_with(node_surface_prefix)) return sets.node_surfaces;
  if (dimension == 3 || (dimension > 0 && name.starts_with(element_set_prefix)))
    return sets.element_sets;
  return dimension == 2 || is_edge(facet_of(dimension, name)) ? sets.surfaces : sets.node_sets;
}

/// For each list of sets and each name, the last set that has it.
using SetPlaces = std::map<std::pair<const std::vector<OutputSet>*, std::string>, std::size_t>;

/// Groups of one name join, unless they are of the same kind and so are meant to be distinct.
void add_group(std::vector<OutputSet>& sets, GroupMembers members, SetPlaces& places) {
  const std::string name = set_name(members.group);
  const auto is_rival = [&](const GroupMembers& other) {
    return other.group.dimension == members.group.dimension &&
           other.group.name == members.group.name && other.group.number != members.group.number;
  };
  std::size_t& place = places.try_emplace({&sets, name}, sets.size()).first->second;
  if (place < sets.size() && std::ranges::any_of(sets[place].groups, is_rival)) place = sets.size();
  if (place == sets.size()) sets.push_back({name});
  sets[place].groups.push_back(std::move(members));
}

/// The labels that came from a deck, by their names. Each is one item of a line.
std::map<std::string, std::string> find_given_labels(const MeshData& mesh) {
  std::map<std::string, std::string> labels;
  for (const Group& group : mesh.groups) {
    if (!group.name.starts_with(label_prefix)) continue;
    const std::string label = printable(group.name.substr(label_prefix.size()));
    const std::string line = label + ",x";
    if (Row({nullptr, line}).item() == label) labels[as_label(label)] = label;
  }
  return labels;
}

void make_labels(std::vector<OutputSet>& sets, const std::map<std::string, std::string>& given,
                 std::vector<std::string>& changes) {
  constexpr std::size_t max_stem_size = 72;
  std::set<std::string> taken;
  for (OutputSet& set : sets) {
    set.label = given.contains(set.name) ? given.at(set.name) : label_for(set.name);
    const std::string stem = as_label(set.label).substr(0, max_stem_size);
    for (int copy = 2; !taken.insert(upper_case(as_label(set.label))).second; ++copy)
      set.label = label_for(fmt::format("{}_{}", stem, copy));
    if (as_label(set.label) != set.name)
      changes.push_back(fmt::format("{} as {}", excerpt(set.name), excerpt(as_label(set.label))));
  }
}

}  // namespace

OutputSets find_sets(const FileContext& file, const MeshData& mesh) {
  OutputSets sets;
  SetPlaces places;
  for (const Field& field : mesh.point_fields) {
    const std::string name(without_marks(0, field.name));
    const bool is_marked =
        field.name.starts_with(node_set_prefix) || field.name.starts_with(node_surface_prefix);
    if (!is_marked || name.empty() || field.width != 1) continue;
    std::vector<OutputSet>& kind = sets_for(0, field.name, sets);
    places[{&kind, name}] = kind.size();
    kind.push_back({.name = name, .field = &field});
  }
  for (int dimension = 3; dimension >= 0; --dimension) {
    for (GroupMembers& members : find_groups(mesh, dimension)) {
      const std::string name = members.group.name;
      if (dimension > 0 && name.starts_with(type_prefix) &&
          find_element_type(name.substr(type_prefix.size()))) {
        sets.types.push_back(std::move(members));
      } else {
        add_group(sets_for(dimension, name, sets), std::move(members), places);
      }
    }
  }
  const std::map<std::string, std::string> given = find_given_labels(mesh);
  std::vector<std::string> changes;
  for (auto* kind : {&sets.element_sets, &sets.surfaces, &sets.node_sets, &sets.node_surfaces})
    make_labels(*kind, given, changes);
  if (!changes.empty())
    file.warn("the format does not allow every name; wrote {}", listed(changes));
  const auto is_condition = [](const Group& g) { return g.name.starts_with(condition_prefix); };
  if (std::ranges::any_of(mesh.groups, is_condition))
    file.warn("left out the types of the boundary conditions");
  return sets;
}

}  // namespace tetrefine::io::abaqus
