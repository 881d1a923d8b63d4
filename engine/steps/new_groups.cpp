#include "engine/steps/new_groups.hpp"

#include <algorithm>
#include <limits>

#include "kernels/fields/materials.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A new group is numbered above those of every dimension, since some formats have one range.
std::int32_t find_or_add_group(TagList& list, int dimension, const std::string& name) {
  std::int32_t highest = 0;
  for (const Group& group : list.groups) {
    if (group.dimension == dimension && group.name == name) return group.number;
    highest = std::max(highest, group.number);
  }
  for (const Tag& tag : list.tags) {
    if (!tag.groups.empty()) highest = std::max(highest, tag.groups.back());
  }
  if (highest == std::numeric_limits<std::int32_t>::max()) {
    throw InvalidInput("group " + std::to_string(highest) + " leaves no number for a new group");
  }
  list.groups.push_back({dimension, highest + 1, name});
  return highest + 1;
}

/// The stored elements with the members, which are distinct. One that is stored already gains the
/// group.
StoredSimplices with_members(Device& device, const StoredSimplices& old,
                             Span<const Simplex> members, TagList& list, std::int32_t group) {
  const SimplexTable table(device, with_sorted_vertices(device, members));
  const SimplexTableView joins = table.view();
  const SimplexTableView stored = old.table.view();
  const Span<const Simplex> simplices = old.simplices.view();
  const Buffer<Index> joining = select(device, "group", simplices.size(), [=] DEVICE(Index i) {
    return joins.contains(sorted(simplices[i]));
  });
  const Buffer<Index> added = select(device, "group", members.size(), [=] DEVICE(Index i) {
    return !stored.contains(joins.keys[i]);
  });
  const size_t count = simplices.size() + added.size();

  TagFinder finder(list.tags);
  std::vector<Index> tags = old.attributes[Label::tag].to_host();
  if (tags.size() < simplices.size()) tags.resize(simplices.size(), finder.find({}));
  for (const Index element : joining.to_host())
    tags[element] = finder.find(list.tags[tags[element]], {group});
  if (!added.empty()) tags.resize(count, finder.find({{group}}));

  Attributes attributes = old.attributes.repeated(1);
  attributes.reserve(count);
  attributes.append_interpolated({1, all_ones<Index>(device, added.size()), {}});
  attributes[Label::tag] = {device, tags};
  return {device, concatenated(device, simplices, gather(device, members, added.view()).view()),
          std::move(attributes)};
}

/// They face the side 1.
Buffer<Simplex> faces_between(DeviceMesh& mesh, Span<const Byte> sides) {
  const MeshView view = mesh.view();
  const Buffer<Index> listed =
      select(mesh.device, "group", 4 * sides.size(), [=] DEVICE(HalfFace face) {
        return view.across(face) != no_index &&
               sides[cell_of(face)] < sides[cell_of(view.across(face))];
      });
  const Span<const HalfFace> faces = listed.view();
  return tabulate<Simplex>(mesh.device, "group", faces.size(),
                           [=] DEVICE(Index i) { return view.vertices_of(faces[i]); });
}

Buffer<Index> tags_with_sides(DeviceMesh& mesh, Span<const Byte> sides, TagList& list,
                              const std::array<std::int32_t, 2>& groups) {
  Device& device = mesh.device;
  const Buffer<Index> old_tags = tags_of_cells(mesh);
  const Span<const Index> tags = old_tags.view();
  const auto key_of = [=] DEVICE(Index cell) -> Index {
    return 2 * (tags.empty() ? 0 : tags[cell]) + sides[cell];
  };
  Buffer<Byte> flags = zeros<Byte>(device, 2 * std::max<size_t>(list.tags.size(), 1));
  const Span<Byte> is_used = flags.span();
  for_each(device, "group", sides.size(),
           [=] DEVICE(Index cell) { atomic_store(is_used[key_of(cell)], 1); });
  TagFinder finder(list.tags);
  std::vector<Index> table(flags.size());
  for (const Index key : flagged_positions(device, is_used).to_host())
    table[key] = finder.find(tags.empty() ? Tag{} : list.tags[key / 2], {groups.at(key % 2)});
  const Buffer<Index> uploaded(device, table);
  const Span<const Index> new_tags = uploaded.view();
  return tabulate<Index>(device, "group", sides.size(),
                         [=] DEVICE(Index cell) { return new_tags[key_of(cell)]; });
}

}  // namespace

void add_to_point_group(DeviceMesh& mesh, Span<const PointReceipt> receipts,
                        const std::string& name) {
  Device& device = mesh.device;
  Buffer<Byte> flags = zeros<Byte>(device, mesh.points.size());
  const Span<Byte> joins = flags.span();
  for_each(device, "group", receipts.size(), [=] DEVICE(Index i) {
    if (receipts[i].vertex != no_index) atomic_store(joins[receipts[i].vertex], 1);
  });
  const Buffer<Index> listed = flagged_positions(device, flags.view());
  const Span<const Index> vertices = listed.view();
  if (vertices.empty()) return;
  const Buffer<Simplex> members = tabulate<Simplex>(
      device, "group", vertices.size(), [=] DEVICE(Index i) { return lone_vertex(vertices[i]); });
  TagList list = mesh.tag_list;
  mesh.tagged_points = with_members(device, mesh.tagged_points, members.view(), list,
                                    find_or_add_group(list, 0, name));
  mesh.tag_list = std::move(list);
  ++mesh.revision;
}

void add_to_groups_of_cut(DeviceMesh& mesh, Span<const Byte> sides,
                          const std::array<std::string, 3>& names) {
  TagList list = mesh.tag_list;
  Buffer<Index> tags =
      tags_with_sides(mesh, sides, list,
                      {find_or_add_group(list, 3, names[0]), find_or_add_group(list, 3, names[1])});
  mesh.triangles = with_members(mesh.device, mesh.triangles, faces_between(mesh, sides).view(),
                                list, find_or_add_group(list, 2, names[2]));
  list.zone_to_tag.clear();
  mesh.cell_attributes[Label::tag] = std::move(tags);
  mesh.tag_list = std::move(list);
  ++mesh.revision;
  divide_into_zones(mesh);
}

}  // namespace tetrefine::BACKEND
