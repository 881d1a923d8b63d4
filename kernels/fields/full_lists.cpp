#include "kernels/fields/full_lists.hpp"

#include <algorithm>
#include <set>

#include "kernels/parallel/algorithms.hpp"
#include "kernels/query/vertex_stars.hpp"

namespace tetrefine::BACKEND {
namespace {

/// No mesh of so many cells has fewer vertices, edges or faces.
bool is_long_enough(size_t count, int dimension, size_t cells) {
  return dimension == 0 ? count * count > 2 * cells : count > dimension * cells;
}

bool is_full(DeviceMesh& mesh, const StoredSimplices& stored, int dimension) {
  const Span<const Cell> cells = mesh.cells.view();
  if (!is_long_enough(stored.simplices.size(), dimension, cells.size())) return false;
  const SimplexTableView table = stored.table.view();
  const auto has_unlisted_part = [=] DEVICE(Index cell) -> bool {
    for (Corners part = 1; part < all_corners; ++part) {
      if (count_bits(part) != dimension + 1) continue;
      if (!table.contains(subsimplex(cells[cell].vertices, part))) return true;
    }
    return false;
  };
  // The first cells settle it for nearly every short list.
  const size_t sample = std::min<size_t>(cells.size(), 256);
  return find_first(mesh.device, "full lists", sample, has_unlisted_part) == no_index &&
         find_first(mesh.device, "full lists", cells.size(), has_unlisted_part) == no_index;
}

/// The members of a list, and the cells that they bound.
struct ListMembers {
  Span<const Simplex> simplices;
  Span<const Cell> cells;
  /// The cells at each vertex.
  Span<const Index> stars;
  Span<const Index> offsets;

  template <class Predicate>
  DEVICE bool bounds_cell_where(Index member, Predicate holds) const {
    const Simplex simplex = simplices[member];
    const auto star_size = [&](Index vertex) { return offsets[vertex + 1] - offsets[vertex]; };
    Index vertex = simplex[0];
    for (int k = 1; k < vertex_count_of(simplex); ++k) {
      if (star_size(simplex[k]) < star_size(vertex)) vertex = simplex[k];
    }
    for (const Index cell : stars.subspan(offsets[vertex], star_size(vertex))) {
      const Corners shared = corners_of(cells[cell].vertices, simplex);
      if (count_bits(shared) == vertex_count_of(simplex) && holds(cell, shared)) return true;
    }
    return false;
  }
};

/// Flags the members that have a value of their own in one column. VTK wants a value for every
/// element, so programs fill in 0, `blank` or NaN, or on most members that of a cell beside them.
template <class T>
void flag_own_values(Device& device, const ListMembers& members, Span<const T> values,
                     Span<const T> of_cells, T blank, Span<Byte> stays) {
  const size_t width = values.size() / stays.size();
  const auto is_copy = [=] DEVICE(Index member) -> bool {
    return !of_cells.empty() && members.bounds_cell_where(member, [&](Index cell, Corners) {
      bool is_same = true;
      for (size_t k = 0; k < width; ++k)
        is_same = is_same && values[member * width + k] == of_cells[cell * width + k];
      return is_same;
    });
  };
  const bool copies_are_fill =
      2 * select(device, "full lists", stays.size(), is_copy).size() > stays.size();
  for_each(device, "full lists", stays.size(), [=] DEVICE(Index member) {
    if (copies_are_fill && is_copy(member)) return;
    for (const T value : values.subspan(member * width, width)) {
      if ((value < 0 || value > 0) && value != blank) stays[member] = 1;
    }
  });
}

/// Regions can come from a cell array, so groups can be fill too, unless they have names.
void flag_own_groups(DeviceMesh& mesh, const ListMembers& members, Span<const Index> labels,
                     int dimension, Span<Byte> stays) {
  if (labels.empty()) return;
  Device& device = mesh.device;
  std::set<std::int32_t> named;
  for (const Group& group : mesh.tag_list.groups) {
    if (group.dimension == dimension) named.insert(group.number);
  }
  std::vector<double> own;
  for (const Tag& tag : mesh.tag_list.tags) {
    const bool is_meant = tag.groups.size() > 1 || named.contains(tag.region());
    own.push_back(is_meant && !tag.groups.empty() ? infinity : tag.region());
  }
  const std::vector<std::int32_t> regions = mesh.tag_list.regions(3);
  const Buffer<double> of_cells(device, std::vector<double>(regions.begin(), regions.end()));
  flag_own_values(device, members, gather(device, Buffer(device, own).view(), labels).view(),
                  gather(device, of_cells.view(), mesh.cell_attributes[Label::tag].view()).view(),
                  0.0, stays);
}

/// Every element has an id and a Gmsh entity, which meshio keeps in a field.
bool says_nothing(const DeviceField& field) {
  return field.only_identifies() || field.name == "gmsh:geometrical";
}

template <class T>
void flag_own_field(DeviceMesh& mesh, const ListMembers& members, const DeviceField& field,
                    Span<Byte> stays) {
  const auto* values = std::get_if<Buffer<T>>(&field.values);
  if (values == nullptr || says_nothing(field)) return;
  Span<const T> of_cells;
  for (const DeviceField& other : mesh.cell_attributes.fields()) {
    const auto* its = std::get_if<Buffer<T>>(&other.values);
    if (its != nullptr && other.name == field.name && other.width == field.width)
      of_cells = its->view();
  }
  flag_own_values(mesh.device, members, values->view(), of_cells, T{std::is_integral_v<T> ? -1 : 0},
                  stays);
}

/// Flags the triangles on the boundary, and the beams and shells that are no part of any cell.
Buffer<Byte> flag_outer_members(Device& device, const ListMembers& members,
                                const SimplexTableView& table, int dimension) {
  return tabulate<Byte>(device, "full lists", table.keys.size(), [=] DEVICE(Index i) -> Byte {
    const auto is_any = [](Index, Corners) { return true; };
    const auto is_open = [&](Index cell, Corners face) {
      return members.cells[cell].neighbours[lowest_bit(all_corners ^ face)] == no_index;
    };
    if (dimension > 0 && !members.bounds_cell_where(i, is_any)) return 1;
    const bool is_first = table.find(table.keys[i]) == i;
    return dimension == 2 && is_first && members.bounds_cell_where(i, is_open) ? 1 : 0;
  });
}

std::optional<StoredSimplices> thinned(DeviceMesh& mesh, const StoredSimplices& stored,
                                       int dimension) {
  if (!is_full(mesh, stored, dimension)) return std::nullopt;
  Device& device = mesh.device;
  const Span<const Cell> cells = mesh.cells.view();
  const Partition stars = cells_by_vertex(mesh);
  const ListMembers members{stored.simplices.view(), cells, stars.items.view(),
                            stars.offsets.view()};

  Buffer<Byte> stays = flag_outer_members(device, members, stored.table.view(), dimension);
  flag_own_groups(mesh, members, stored.attributes[Label::tag].view(), dimension, stays.span());
  for (const DeviceField& field : stored.attributes.fields()) {
    flag_own_field<double>(mesh, members, field, stays.span());
    flag_own_field<std::int64_t>(mesh, members, field, stays.span());
  }
  const Buffer<Index> kept = flagged_positions(device, stays.view());
  return StoredSimplices(
      device, gather(device, members.simplices, kept.view()),
      kept.empty() ? Attributes(device, 0) : stored.attributes.gathered(kept.view()));
}

}  // namespace

void ListExchange::apply(DeviceMesh& mesh) {
  for (int dimension = 0; dimension < 3; ++dimension) {
    if (auto& list = lists.at(dimension)) std::swap(*list, mesh.stored(dimension));
  }
}

std::optional<ListExchange> thin_full_lists(DeviceMesh& mesh) {
  if (mesh.revision > 0 || mesh.peers) return std::nullopt;
  ListExchange exchange{{thinned(mesh, mesh.tagged_points, 0), thinned(mesh, mesh.lines, 1),
                         thinned(mesh, mesh.triangles, 2)}};
  if (!exchange.lists[0] && !exchange.lists[1] && !exchange.lists[2]) return std::nullopt;
  exchange.apply(mesh);
  return exchange;
}

}  // namespace tetrefine::BACKEND
