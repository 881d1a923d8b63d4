#include "kernels/measure/groups.hpp"

#include <algorithm>

#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The elements of one dimension.
struct TaggedElements {
  Span<const Cell> cells;
  Span<const Simplex> stored;
  Span<const Index> labels;

  [[nodiscard]] size_t size() const { return cells.size() + stored.size(); }
  [[nodiscard]] DEVICE Index label_of(Index i) const { return labels.empty() ? 0 : labels[i]; }
  DEVICE Simplex operator[](Index i) const { return cells.empty() ? stored[i] : cells[i].vertices; }
};

TaggedElements tagged_elements(DeviceMesh& mesh, int dimension) {
  if (dimension == 3) return {mesh.cells.view(), {}, mesh.cell_attributes[Label::tag].view()};
  const StoredSimplices& stored = mesh.stored(dimension);
  return {{}, stored.simplices.view(), stored.attributes[Label::tag].view()};
}

struct UsedGroup : Group {
  std::vector<Index> labels;

  [[nodiscard]] std::string full_number() const {
    constexpr std::array kinds{"point ", "line ", "surface ", "volume "};
    return kinds.at(dimension) + std::to_string(number);
  }
};

/// The cells' come first.
std::vector<UsedGroup> all_groups_in_use(DeviceMesh& mesh) {
  std::map<std::pair<int, std::int32_t>, std::string> names;
  for (const Group& group : mesh.tag_list.groups)
    names.emplace(std::pair(group.dimension, group.number), group.name);
  std::vector<UsedGroup> groups;
  for (int dimension = 3; dimension >= 0; --dimension) {
    for (auto& [number, labels] : groups_in_use(mesh, dimension))
      groups.push_back({{dimension, number, names[{dimension, number}]}, std::move(labels)});
  }
  return groups;
}

std::string list_groups(const std::vector<UsedGroup>& groups) {
  constexpr size_t most_listed = 20;
  std::string list;
  for (size_t i = 0; i < std::min(groups.size(), most_listed); ++i) {
    list += (i == 0 ? "'" : ", '") + groups[i].full_number() + "'";
    if (!groups[i].name.empty()) list += " (" + groups[i].name + ")";
  }
  return groups.size() > most_listed ? list + ", ..." : list;
}

std::vector<UsedGroup> groups_called(const std::string& wanted, const std::vector<UsedGroup>& all,
                                     SharedNumber shared_number) {
  std::vector<UsedGroup> found;
  const auto finds = [&](const auto& matches) {
    std::ranges::copy_if(all, std::back_inserter(found), matches);
    return !found.empty();
  };
  const auto has_name = [&](const UsedGroup& group) { return group.name == wanted; };
  const auto has_number = [&](const UsedGroup& group) {
    return std::to_string(group.number) == wanted || group.full_number() == wanted;
  };
  // Abaqus's sets are such groups as "nset:NAME".
  const auto has_label = [&](const UsedGroup& group) { return group.name.ends_with(':' + wanted); };
  if (!wanted.empty() && finds(has_name)) return found;
  if (!finds(has_number)) {
    if (!wanted.empty() && finds(has_label)) return found;
    throw InvalidInput("no element is in a group '" + wanted + "'; the groups are " +
                       list_groups(all));
  }
  if (shared_number == SharedNumber::means_cells && found[0].dimension == 3) found.resize(1);
  if (found.size() == 1) return found;
  throw InvalidInput("several groups have the number " + wanted + "; write one of " +
                     list_groups(found));
}

}  // namespace

GroupLabels groups_in_use(DeviceMesh& mesh, int dimension) {
  GroupLabels groups;
  if (mesh.peers) {
    for (const std::int32_t number : mesh.peers->groups.at(dimension)) groups[number] = {};
  }
  const TaggedElements elements = tagged_elements(mesh, dimension);
  if (elements.labels.empty()) {
    if (dimension == 3 && !elements.cells.empty()) groups[0] = {0};
    return groups;
  }
  Buffer<Byte> found = zeros<Byte>(mesh.device, mesh.tag_list.label_count(dimension));
  const Span<Byte> flags = found.span();
  for_each(mesh.device, "find groups", elements.size(), [=] DEVICE(Index i) {
    if (atomic_load(flags[elements.labels[i]]) == 0) atomic_store(flags[elements.labels[i]], 1);
  });
  const std::vector<Byte> is_used = found.to_host();
  for (Index label = 0; label < is_used.size(); ++label) {
    if (is_used[label] == 0) continue;
    const Tag& tag = mesh.tag_list.of(dimension, label);
    if (tag.groups.empty() && dimension == 3) groups[0].push_back(label);
    for (const std::int32_t number : tag.groups) groups[number].push_back(label);
  }
  return groups;
}

Selection select_group(DeviceMesh& mesh, const std::string& wanted, SharedNumber shared_number) {
  std::array<std::vector<Byte>, 4> chosen;
  for (const UsedGroup& group : groups_called(wanted, all_groups_in_use(mesh), shared_number)) {
    std::vector<Byte>& flags = chosen.at(group.dimension);
    flags.resize(std::max<size_t>(1, mesh.tag_list.label_count(group.dimension)));
    for (const Index label : group.labels) flags[label] = 1;
  }
  Selection selection;
  for (size_t dimension = 0; dimension < chosen.size(); ++dimension) {
    if (!chosen.at(dimension).empty())
      selection.at(dimension) = {mesh.device, chosen.at(dimension)};
  }
  return selection;
}

Buffer<Simplex> selected_simplices(DeviceMesh& mesh, const Selection& selection) {
  Buffer<Simplex> result(mesh.device, 0);
  for (int dimension = 0; dimension < 4; ++dimension) {
    const Span<const Byte> is_chosen = selection.at(dimension).view();
    if (is_chosen.empty()) continue;
    const TaggedElements elements = tagged_elements(mesh, dimension);
    const Buffer<Index> found =
        select(mesh.device, "find groups", elements.size(),
               [=] DEVICE(Index i) { return is_chosen[elements.label_of(i)] != 0; });
    const Span<const Index> chosen = found.view();
    const size_t first = result.size();
    result.resize(first + chosen.size());
    const Span<Simplex> simplices = result.span();
    for_each(mesh.device, "find groups", chosen.size(),
             [=] DEVICE(Index i) { simplices[first + i] = elements[chosen[i]]; });
  }
  return result;
}

}  // namespace tetrefine::BACKEND
