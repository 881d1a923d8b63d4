#include "engine/steps/point_group.hpp"

#include <algorithm>
#include <limits>

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A new group is numbered above those of every dimension, since some formats have one range.
std::int32_t find_or_add_group(TagList& list, const std::string& name) {
  std::int32_t highest = 0;
  for (const Group& group : list.groups) {
    if (group.dimension == 0 && group.name == name) return group.number;
    highest = std::max(highest, group.number);
  }
  for (const Tag& tag : list.tags) {
    if (!tag.groups.empty()) highest = std::max(highest, tag.groups.back());
  }
  if (highest == std::numeric_limits<std::int32_t>::max()) {
    throw InvalidInput("group " + std::to_string(highest) + " leaves no number for a new group");
  }
  list.groups.push_back({0, highest + 1, name});
  return highest + 1;
}

}  // namespace

void add_to_point_group(DeviceMesh& mesh, Span<const PointReceipt> receipts,
                        const std::string& name) {
  Device& device = mesh.device;
  Buffer<Byte> flags = zeros<Byte>(device, mesh.points.size());
  const Span<Byte> joins = flags.span();
  for_each(device, "point group", receipts.size(), [=] DEVICE(Index i) {
    if (receipts[i].vertex != no_index) atomic_store(joins[receipts[i].vertex], 1);
  });

  // A vertex that is a stored point already gains the group.
  const StoredSimplices& old = mesh.tagged_points;
  const Span<const Simplex> old_points = old.simplices.view();
  const std::vector<Index> joining =
      select(device, "point group", old_points.size(), [=] DEVICE(Index i) {
        return joins[old_points[i][0]] != 0;
      }).to_host();
  for_each(device, "point group", old_points.size(),
           [=] DEVICE(Index i) { atomic_store(joins[old_points[i][0]], 0); });
  const Buffer<Index> listed = flagged_positions(device, flags.view());
  const Span<const Index> added = listed.view();
  const size_t count = old_points.size() + added.size();
  if (joining.empty() && added.empty()) return;

  TagList list = mesh.tag_list;
  const std::int32_t group = find_or_add_group(list, name);
  TagFinder finder(list.tags);
  std::vector<Index> tags = old.attributes[Label::tag].to_host();
  if (tags.size() < old_points.size()) tags.resize(old_points.size(), finder.find({}));
  for (const Index point : joining) tags[point] = finder.find(list.tags[tags[point]], {group});
  if (!added.empty()) tags.resize(count, finder.find({{group}}));

  Attributes attributes = old.attributes.repeated(1);
  attributes.reserve(count);
  attributes.append_interpolated({1, all_ones<Index>(device, added.size()), {}});
  attributes[Label::tag] = {device, tags};
  Buffer<Simplex> points = tabulate<Simplex>(device, "point group", count, [=] DEVICE(Index i) {
    return i < old_points.size()
               ? old_points[i]
               : Simplex{added[i - old_points.size()], no_index, no_index, no_index};
  });
  mesh.tagged_points = {device, std::move(points), std::move(attributes)};
  mesh.tag_list = std::move(list);
  ++mesh.revision;
}

}  // namespace tetrefine::BACKEND
