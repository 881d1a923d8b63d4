#include "listing/zones.hpp"

#include <map>
#include <numeric>
#include <set>

#include "common/mesh/mesh_edits.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace {

using ZoneNames = std::map<std::int32_t, std::string>;

ZoneNames find_zones(const MeshData& mesh) {
  ZoneNames named, used;
  for (const Group& group : mesh.groups) {
    if (group.dimension == 3 && group.name.starts_with(zone_prefix))
      named[group.number] = group.name.substr(zone_prefix.size());
  }
  if (named.empty()) return {};
  const auto is_zone = [&](std::int32_t group) { return named.contains(group); };
  std::vector<std::optional<std::int32_t>> zone_at(mesh.vertices.size());
  for (const int block : blocks_in(mesh, {3})) {
    const std::vector<Index>& tags = elements_of(mesh, block).tags;
    if (tags.empty()) return {};
    for (std::size_t cell = 0; cell < tags.size(); ++cell) {
      const std::vector<std::int32_t>& groups = mesh.tags[tags[cell]].groups;
      if (std::ranges::count_if(groups, is_zone) != 1) return {};
      const std::int32_t zone = *std::ranges::find_if(groups, is_zone);
      used.insert(*named.find(zone));
      for (const Index node : element_nodes(mesh, block, cell)) {
        if (std::exchange(zone_at[node], zone).value_or(zone) != zone) return {};
      }
    }
  }
  return used;
}

MeshData zone_of(MeshData mesh, std::int32_t zone) {
  // Groups of lower dimensions may have the zone's number, and so share its tags.
  const auto tag_count = static_cast<Index>(mesh.tags.size());
  for (Index tag = 0; tag < tag_count; ++tag) {
    mesh.tags.push_back(mesh.tags[tag]);
    std::erase(mesh.tags.back().groups, zone);
  }
  std::vector<bool> is_outside(mesh.vertices.size(), true);
  for (const int block : blocks_in(mesh, {3})) {
    std::vector<bool> keep(count_of(mesh, block));
    for (std::size_t i = 0; i < keep.size(); ++i) {
      Index& tag = elements_of(mesh, block).tags[i];
      if (std::ranges::count(mesh.tags[tag].groups, zone) == 0) continue;
      keep[i] = true;
      tag += tag_count;
      for (const Index node : element_nodes(mesh, block, i)) is_outside[node] = false;
    }
    keep_elements(mesh, block, keep);
  }
  remove_vertices(mesh, is_outside);
  return mesh;
}

}  // namespace

std::vector<bool> flag_loose_vertices(const MeshData& mesh) {
  std::vector<bool> is_loose(mesh.vertices.size(), true);
  for (const int block : blocks_in(mesh, {3})) {
    for (const Index node : elements_of(mesh, block).nodes) is_loose[node] = false;
  }
  return is_loose;
}

std::vector<std::int64_t> positions_in_zones(const MeshData& mesh, bool drops_loose) {
  MeshData numbered = mesh;
  numbered.vertex_numbers.resize(mesh.vertices.size());
  std::iota(numbered.vertex_numbers.begin(), numbered.vertex_numbers.end(), 0);
  if (drops_loose) remove_vertices(numbered, flag_loose_vertices(mesh));
  std::vector<std::int64_t> positions(mesh.vertices.size(), -1);
  for_each_zone(FileContext(""), numbered, [&](const MeshData& zone, const std::string& /*name*/) {
    for (std::int64_t i = 0; i < std::ssize(zone.vertex_numbers); ++i) {
      if (std::int64_t& position = positions[zone.vertex_numbers[i]]; position < 0) position = i;
    }
  });
  return positions;
}

void remove_vertices(MeshData& mesh, const std::vector<bool>& is_gone) {
  const auto goes = [&](Index vertex) { return is_gone[vertex]; };
  for (const int block : blocks_in(mesh, {2, 1, 0})) {
    std::vector<bool> keep(count_of(mesh, block));
    for (std::size_t i = 0; i < keep.size(); ++i)
      keep[i] = std::ranges::none_of(element_nodes(mesh, block, i), goes);
    keep_elements(mesh, block, keep);
  }
  std::erase_if(mesh.inserted_vertices, goes);
  remove_unused_vertices(mesh, is_gone);
}

std::size_t zone_count(const MeshData& mesh) {
  return std::max<std::size_t>(find_zones(mesh).size(), 1);
}

void for_each_zone(const FileContext& file, const MeshData& mesh,
                   const std::function<void(const MeshData&, const std::string&)>& visit) {
  const ZoneNames zones = find_zones(mesh);
  if (zones.empty()) visit(mesh, "");
  if (zones.size() > 1) file.warn("each of the {} zones counts its own nodes", zones.size());
  for (const auto& [number, name] : zones) visit(zone_of(mesh, number), name);
}

}  // namespace tetrefine::io
