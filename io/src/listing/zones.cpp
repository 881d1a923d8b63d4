#include "listing/zones.hpp"

#include <map>
#include <numeric>
#include <set>

#include "common/mesh/mesh_edits.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace {

using ZoneNames = std::map<std::int32_t, std::string>;
/// Ascending.
using Zones = std::span<const ZoneNames::value_type>;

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

/// Drops the tags and groups that no element has, and takes the solids out of the group `zone`.
void trim_tags(MeshData& mesh, std::optional<std::int32_t> zone) {
  const std::vector<Tag> all = std::exchange(mesh.tags, {});
  std::set<std::pair<int, std::int32_t>> used;
  // Groups of lower dimensions may have the zone's number, so dimensions share no tags.
  for (int dimension = 0; dimension <= 3; ++dimension) {
    std::vector<Index> old_to_new(all.size(), no_index);
    for (const int block : blocks_in(mesh, {dimension})) {
      for (Index& tag : elements_of(mesh, block).tags) {
        if (old_to_new[tag] == no_index) {
          old_to_new[tag] = static_cast<Index>(mesh.tags.size());
          std::vector<std::int32_t>& groups = mesh.tags.emplace_back(all[tag]).groups;
          if (dimension == 3 && zone) std::erase(groups, *zone);
          for (const std::int32_t group : groups) used.emplace(dimension, group);
        }
        tag = old_to_new[tag];
      }
    }
  }
  std::erase_if(mesh.groups, [&](const Group& group) {
    return !used.contains({group.dimension, group.number});
  });
}

/// The solids of these zones, and what lies on them.
MeshData part_of(MeshData mesh, Zones zones) {
  const auto is_wanted = [&](std::int32_t group) {
    return std::ranges::binary_search(zones, group, {}, &ZoneNames::value_type::first);
  };
  for (const int block : blocks_in(mesh, {3})) {
    std::vector<bool> keep;
    for (const Index tag : elements_of(mesh, block).tags)
      keep.push_back(std::ranges::any_of(mesh.tags[tag].groups, is_wanted));
    keep_elements(mesh, block, keep);
  }
  remove_vertices(mesh, flag_loose_vertices(mesh));
  trim_tags(mesh, zones.size() == 1 ? std::optional(zones[0].first) : std::nullopt);
  return mesh;
}

/// By halves, since a pass over the whole mesh for each zone would take quadratic time.
void visit_zones(const MeshData& mesh, Zones zones, const ZoneVisitor& visit) {
  for (const Zones half : {zones.first(zones.size() / 2), zones.subspan(zones.size() / 2)}) {
    if (half.size() == 1) visit(part_of(mesh, half), half[0].second);
    if (half.size() > 1) visit_zones(part_of(mesh, half), half, visit);
  }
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

void for_each_zone(const FileContext& file, const MeshData& mesh, const ZoneVisitor& visit) {
  const ZoneNames zones = find_zones(mesh);
  if (zones.empty()) visit(mesh, "");
  if (zones.size() > 1) file.warn("each of the {} zones counts its own nodes", zones.size());
  visit_zones(mesh, std::vector(zones.begin(), zones.end()), visit);
}

}  // namespace tetrefine::io
