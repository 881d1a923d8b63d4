#include <algorithm>
#include <set>

#include "engine/job/common/words.hpp"
#include "engine/job/inputs/inputs.hpp"

namespace tetrefine::job {

std::set<std::int32_t> groups_of_cells(const MeshData& mesh) {
  if (mesh.cells.tags.empty()) return {0};
  std::set<std::int32_t> groups;
  for (const Index tag : std::set(mesh.cells.tags.begin(), mesh.cells.tags.end())) {
    groups.insert(mesh.tags[tag].region());
    groups.insert(mesh.tags[tag].groups.begin(), mesh.tags[tag].groups.end());
  }
  return groups;
}

std::vector<std::int32_t> regions_called(const std::string& wanted,
                                         const std::set<std::int32_t>& regions,
                                         const std::vector<Group>& groups) {
  for (const std::int32_t region : regions) {
    if (std::to_string(region) == wanted) return {region};
  }
  std::vector<std::int32_t> named;
  for (const auto& [dimension, number, name] : groups) {
    if (dimension == 3 && name == wanted && regions.contains(number)) named.push_back(number);
  }
  if (!named.empty() && !wanted.empty()) return named;

  constexpr std::size_t most_listed = 20;
  auto names = names_of_regions(groups);
  std::vector<std::string> known;
  for (const std::int32_t region : regions) {
    if (known.size() == most_listed) break;
    const std::string& name = names[region];
    known.push_back(name.empty() ? std::to_string(region) : fmt::format("{} ({})", region, name));
  }
  if (regions.size() > most_listed) known.emplace_back("...");
  throw InvalidInput({"", "pin_regions",
                      fmt::format(": no cell is in region '{}'. The regions are {}", wanted,
                                  fmt::join(known, ", "))});
}

}  // namespace tetrefine::job
