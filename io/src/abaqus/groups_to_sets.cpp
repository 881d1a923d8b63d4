#include "abaqus/groups_to_sets.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "abaqus/element_types.hpp"
#include "common/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

constexpr std::size_t max_label_size = 80;

std::vector<GroupMembers> find_groups(const MeshData& mesh, int dimension) {
  std::map<std::int32_t, GroupMembers> found;
  const std::vector<Index>& tags = mesh.elements(dimension).tags;
  for (Index element = 0; element < tags.size(); ++element) {
    for (const std::int32_t number : mesh.tags[tags[element]].groups)
      found[number].elements.push_back(element);
  }
  for (const Group& group : mesh.groups) {
    if (group.dimension == dimension && found.contains(group.number))
      found[group.number].group = group;
  }
  std::vector<GroupMembers> groups;
  for (auto& [number, members] : found) {
    members.group = {dimension, number, members.group.name};
    groups.push_back(std::move(members));
  }
  return groups;
}

std::string plain_name(const Group& group) {
  constexpr std::array kinds{"POINT", "LINE", "SURFACE", "REGION"};
  std::string_view name = group.name;
  for (const std::string_view prefix : {node_set_prefix, element_set_prefix}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (group.dimension == 2 && name.ends_with(back_suffix)) name.remove_suffix(back_suffix.size());
  if (!name.empty()) return std::string(name);
  return fmt::format("{}_{}", kinds.at(static_cast<std::size_t>(group.dimension)), group.number);
}

/// Groups of one name join, unless they are of the same kind and so are meant to be distinct.
void add_group(std::vector<OutputSet>& sets, GroupMembers members) {
  const std::string name = plain_name(members.group);
  const auto is_rival = [&](const GroupMembers& other) {
    return other.group.dimension == members.group.dimension &&
           other.group.name == members.group.name;
  };
  const auto found = std::ranges::find_if(sets, [&](const OutputSet& set) {
    return set.label == name && std::ranges::none_of(set.groups, is_rival);
  });
  (found == sets.end() ? sets.emplace_back(OutputSet{name}) : *found)
      .groups.push_back(std::move(members));
}

bool is_letter(char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); }

/// Labels are 7-bit text. A full stop would name an instance, and few readers honour the quotes
/// around a comma or an equals sign.
std::string allowed_label(std::string_view name) {
  std::string label;
  for (const char c : name) {
    const auto code = static_cast<unsigned char>(c);
    if ((code & 0xC0) == 0x80) continue;  // the tail of a UTF-8 character
    label += code < ' ' || code > '~' || std::string_view("\".,=").find(c) != std::string_view::npos
                 ? '_'
                 : c;
  }
  return label.substr(0, max_label_size);
}

void make_labels(std::vector<OutputSet>& sets, std::vector<std::string>& changes) {
  std::set<std::string> taken;
  for (OutputSet& set : sets) {
    const std::string allowed = allowed_label(set.label);
    std::string label = allowed;
    for (int copy = 2; !taken.insert(upper_case(label)).second; ++copy) {
      label = fmt::format("{}_{}", allowed.substr(0, max_label_size - 8), copy);
    }
    if (label != set.label)
      changes.push_back(fmt::format("{} as {}", excerpt(set.label), excerpt(label)));
    const auto is_plain = [](char c) {
      return is_letter(c) || is_digit(c) || c == '_' || c == '-';
    };
    const bool is_bare = is_letter(label[0]) && std::ranges::all_of(label, is_plain);
    set.label = is_bare ? label : '"' + label + '"';
  }
}

}  // namespace

bool is_node_set(const Field& field) {
  return field.name.starts_with(node_set_prefix) && field.name != node_set_prefix &&
         field.width == 1;
}

OutputSets find_sets(const FileContext& file, const MeshData& mesh) {
  OutputSets sets;
  for (const Field& field : mesh.point_fields) {
    if (is_node_set(field))
      sets.node_sets.push_back({field.name.substr(node_set_prefix.size()), {}, &field});
  }
  for (int dimension = 3; dimension >= 0; --dimension) {
    for (GroupMembers& members : find_groups(mesh, dimension)) {
      const std::string_view name = members.group.name;
      if (dimension > 0 && name.starts_with(type_prefix) &&
          find_element_type(name.substr(type_prefix.size()))) {
        sets.types.push_back(std::move(members));
      } else if (dimension == 3 || (dimension > 0 && name.starts_with(element_set_prefix))) {
        add_group(sets.element_sets, std::move(members));
      } else if (dimension == 2 && !name.starts_with(node_set_prefix)) {
        add_group(sets.surfaces, std::move(members));
      } else {
        add_group(sets.node_sets, std::move(members));
      }
    }
  }
  std::vector<std::string> changes;
  for (auto* kind : {&sets.element_sets, &sets.surfaces, &sets.node_sets})
    make_labels(*kind, changes);
  if (!changes.empty())
    file.warn("the format does not allow every name; wrote {}", listed(changes));
  return sets;
}

}  // namespace tetrefine::io::abaqus
