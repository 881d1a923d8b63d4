#include "kernels/constraints/constraints.hpp"

#include "kernels/constraints/surface_star.hpp"
#include "kernels/device/words.hpp"
#include "kernels/fields/extensive.hpp"
#include "kernels/fields/materials.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/query/strays.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr Index held_fast = vertex_flag::fixed | vertex_flag::stiff;
constexpr Index pinned_fast = held_fast | vertex_flag::pinned;

/// Integers on triangles and lines name faces and flag edges, unless their kind says otherwise.
bool has_borders(const DeviceField& field) {
  if (std::holds_alternative<DeviceField::Reals>(field.values))
    return field.kind == FieldKind::material;
  return !field.only_identifies();
}

/// Makes the borders of those fields count as a tag's do.
Buffer<Index> label_patches(Device& device, const Attributes& stored) {
  const Span<const Index> tags = stored[Label::tag].view();
  Buffer<std::int64_t> stirred =
      tabulate<std::int64_t>(device, "label patches", stored.count(),
                             [=] DEVICE(Index i) { return tags.empty() ? 0 : tags[i]; });
  for (const DeviceField& field : stored.fields()) {
    if (has_borders(field)) stir_in(device, field, stirred.span());
  }
  const Span<const std::int64_t> hashes = stirred.view();
  return tabulate<Index>(device, "label patches", hashes.size(),
                         [=] DEVICE(Index i) { return low_half(hashes[i]) % (no_index / 2); });
}

Buffer<Byte> flag_pinned_tags(DeviceMesh& mesh, const std::vector<std::int32_t>& regions) {
  if (regions.empty()) return {};
  const GroupLabels groups = groups_in_use(mesh, 3);
  std::vector<Byte> pinned(std::max<size_t>(1, mesh.tag_list.label_count(3)));
  for (const std::int32_t region : regions) {
    const auto group = groups.find(region);
    if (group == groups.end())
      throw InvalidInput("no cell is in region " + std::to_string(region) +
                         ", which is to be pinned");
    for (const Index label : group->second) pinned[label] = 1;
  }
  return {mesh.device, pinned};
}

Buffer<Index> flag_marked(DeviceMesh& mesh, Span<const Byte> marks) {
  const Span<const Index> holders = mesh.vertex_attributes[Label::holds_node].view();
  const Span<const Index> landings = mesh.vertex_attributes[Label::landing].view();
  return tabulate<Index>(mesh.device, "flag vertices", mesh.points.size(), [=] DEVICE(Index i) {
    const bool is_pinned =
        (!marks.empty() && marks[i] != 0) || (!holders.empty() && holders[i] != 0);
    const bool is_corner = !landings.empty() && landings[i] == landing::corner;
    return (is_pinned ? +pinned_fast : 0) | (is_corner ? +vertex_flag::corner : 0);
  });
}

/// All the threads of a kernel that meet at a vertex must raise the same flags.
DEVICE void raise_flags(Index& flags, Index raised) {
  const Index seen = atomic_load(flags);
  if ((seen & raised) != raised) atomic_store(flags, seen | raised);
}

DEVICE void raise_flags(Span<Index> flags, const Simplex& vertices, Index raised) {
  for (int k = 0; k < vertex_count_of(vertices); ++k) raise_flags(flags[vertices[k]], raised);
}

/// Raises flags on the stored elements, less those that have been `found`.
void flag_stored(Device& device, const StoredSimplices& stored, Span<Index> flags, Index raised,
                 Span<const Byte> found = {}) {
  const Span<const Simplex> simplices = stored.simplices.view();
  for_each(device, "flag vertices", simplices.size(), [=] DEVICE(Index i) {
    if (found.empty() || found[i] == 0) raise_flags(flags, simplices[i], raised);
  });
}

void flag_surfaces(DeviceMesh& mesh, Span<Index> flags) {
  const MeshView view = mesh.view();
  // The stored triangles come from their list, which is quicker than asking for each face.
  const MeshView unstored{.points = view.points, .cells = view.cells, .tags = view.tags};
  for_each(mesh.device, "flag vertices", 4 * view.cells.size(), [=] DEVICE(HalfFace face) {
    if (unstored.is_surface(face))
      raise_flags(flags, unstored.vertices_of(face), vertex_flag::on_surface);
  });
  flag_stored(mesh.device, mesh.triangles, flags, vertex_flag::on_surface);
  flag_stored(mesh.device, mesh.lines, flags, vertex_flag::on_surface);
  // One that is no face or edge of a cell, or is stored twice, could not follow a change.
  flag_stored(mesh.device, mesh.triangles, flags, held_fast,
              find_in_cells(mesh, mesh.triangles, 3).view());
  flag_stored(mesh.device, mesh.lines, flags, held_fast, find_in_cells(mesh, mesh.lines, 2).view());
}

/// Fixes the corners. Stiffens the vertices where parts of the mesh touch, or a crack ends: a new
/// edge between two of those could be made on both sides, and join them.
void flag_corners_and_pinches(Device& device, const ConstraintsView& constraints,
                              Span<Index> flags) {
  const Span<const Cell> cells = constraints.mesh.cells;
  Buffer<Index> cell_counts = zeros<Index>(device, flags.size());
  Buffer<Index> first_cells = all_ones<Index>(device, flags.size());
  const Span<Index> counts = cell_counts.span();
  const Span<Index> firsts = first_cells.span();
  for_each(device, "count cells", cells.size(), [=] DEVICE(Index cell) {
    for (const Index vertex : cells[cell].vertices.values) {
      if (!constraints.is_on_surface(vertex) || (flags[vertex] & vertex_flag::examined) != 0)
        continue;
      atomic_add(counts[vertex], 1);
      atomic_min(firsts[vertex], cell);
    }
  });
  const Buffer<Index> listed = select(device, "count cells", flags.size(),
                                      [=] DEVICE(Index vertex) { return counts[vertex] > 0; });
  const Span<const Index> vertices = listed.view();
  for_each(device, "find corners", vertices.size(), [=] DEVICE(Index i) {
    const Index vertex = vertices[i];
    HalfFace scratch[Star::capacity];
    const Star star(LoneThread{}, scratch, constraints.mesh, vertex, firsts[vertex]);
    if (!star.is_whole() || star.size() != counts[vertex]) {
      flags[vertex] |= held_fast;
      return;
    }
    const SurfaceStar surface(constraints, star);
    flags[vertex] |= vertex_flag::examined;
    if (surface.lies_on() == LiesOn::corner || constraints.is_corner(vertex))
      flags[vertex] |= vertex_flag::fixed | vertex_flag::corner;
    if (surface.is_folded()) flags[vertex] |= vertex_flag::stiff;
  });
}

void flag_where(DeviceMesh& mesh, Formula& formula, const std::string& condition,
                Span<Index> flags) {
  formula.forget_vertices();
  const FormulaView bound = formula.view();
  const MeshView view = mesh.view();
  const bool by_corner = formula.uses_region();
  const size_t count = by_corner ? 4 * view.cells.size() : flags.size();
  const Index undefined = find_first(mesh.device, "flag vertices", count, [=] DEVICE(Index i) {
    const Index vertex = by_corner ? view.cells[cell_of(i)].vertices[face_of(i)] : i;
    const double value = bound.at_item({view.points[vertex], cell_of(i)}, vertex);
    if (value != 0) raise_flags(flags[vertex], pinned_fast);
    return value != value;
  });
  if (undefined == no_index) return;
  const Index vertex =
      by_corner ? mesh.cells.read(cell_of(undefined)).vertices[face_of(undefined)] : undefined;
  throw InvalidInput("'" + condition + "' is nan at " + in_words(mesh.points.read(vertex)) +
                     ", but must be a number");
}

/// Keeps a load where it is: on its point, its surface, or its part of the volume.
void flag_rims_of_loads(DeviceMesh& mesh, Span<Index> flags) {
  const Span<const Cell> cells = mesh.cells.view();
  for (const DeviceField& field : mesh.vertex_attributes.fields()) {
    // The extensive field itself is blurred until the step ends, so its density tells.
    if (!field.is_density) continue;
    const Loads loads(field);
    for_each(mesh.device, "flag vertices", cells.size(), [=] DEVICE(Index cell) {
      const Simplex corners = cells[cell].vertices;
      if (loads.are_at_all(corners)) return;
      for (const Index vertex : corners.values) {
        if (loads.are_at(vertex))
          raise_flags(flags[vertex], vertex_flag::fixed | vertex_flag::examined);
      }
    });
  }
}

void flag_pins(DeviceMesh& mesh, const ConstraintsView& constraints, const Pins& pins,
               Span<Index> flags) {
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "flag vertices", pins.regions.empty() ? 0 : cells.size(),
           [=] DEVICE(Index cell) {
             if (!constraints.may_replace(cell))
               raise_flags(flags, cells[cell].vertices, held_fast);
           });
  const Span<const Index> fates =
      pins.inserted ? mesh.vertex_attributes[Label::fate].view() : Span<const Index>();
  const bool pins_surfaces = pins.surfaces;
  const SharedView shared = shared_vertices(mesh);
  for_each(mesh.device, "flag vertices", flags.size(), [=] DEVICE(Index vertex) {
    if (pins_surfaces && constraints.is_on_surface(vertex)) flags[vertex] |= pinned_fast;
    // The edges at it are looked at more closely if it counts as on a surface.
    if (constraints.mesh.frozen.has(vertex))
      flags[vertex] |= vertex_flag::fixed | vertex_flag::on_surface;
    // Two parts could each make an edge between the same two.
    if (shared.has(vertex)) flags[vertex] |= held_fast | vertex_flag::shared;
    if (!fates.empty() && fates[vertex] != 0) flags[vertex] |= vertex_flag::fixed;
  });
}

}  // namespace

Flatness flatness_of(DeviceMesh& mesh) {
  const Box bounds = bounding_box(mesh);
  const Point reach = box_of(absolute(bounds.low), absolute(bounds.high)).high;
  // Doubles have often been through a few operations, and a file with 16 digits.
  return {16 * 0x1p-52 * largest_coordinate(reach), 2 * mesh.coordinate_epsilon * reach};
}

Constraints::Constraints(DeviceMesh& mesh, const Pins& pins, Span<const Byte> marks)
    : mesh_(mesh),
      pins_(pins),
      flatness_(flatness_of(mesh)),
      pinned_tags_(flag_pinned_tags(mesh, pins.regions)),
      flags_(mesh.vertex_attributes[Label::constraints], flag_marked(mesh, marks)),
      triangle_patches_(mesh.triangles.attributes[Label::patch],
                        label_patches(mesh.device, mesh.triangles.attributes)),
      line_patches_(mesh.lines.attributes[Label::patch],
                    label_patches(mesh.device, mesh.lines.attributes)) {
  if (pins.where) where_.emplace(mesh, *pins.where, Domain::vertices);
}

void Constraints::flag_new_vertices() {
  const Span<Index> flags = flags_.column.span();
  // A star that had too many cells may have fewer now.
  for_each(mesh_.device, "flag vertices", flags.size(), [=] DEVICE(Index vertex) {
    if ((flags[vertex] & (vertex_flag::pinned | vertex_flag::examined)) == 0)
      flags[vertex] &= ~held_fast;
  });
  flag_surfaces(mesh_, flags);
  flag_corners_and_pinches(mesh_.device, view(), flags);
  flag_stored(mesh_.device, mesh_.tagged_points, flags, vertex_flag::fixed);
  flag_pins(mesh_, view(), pins_, flags);
}

void Constraints::flag_vertices() {
  const Span<Index> flags = flags_.column.span();
  flag_new_vertices();
  flag_rims_of_loads(mesh_, flags);
  if (where_ && pins_.where) flag_where(mesh_, *where_, *pins_.where, flags);
}

void Constraints::flag_wedges() {
  // A cell on a thinner triangle has a quality under 0.3.
  constexpr double least_sine = 0.125;
  const ConstraintsView constraints = view();
  const Span<Index> flags = flags_.column.span();
  for_each(mesh_.device, "find wedges", 4 * mesh_.cells.size(), [=] DEVICE(HalfFace face) {
    const MeshView& mesh = constraints.mesh;
    const Simplex corners = mesh.vertices_of(face);
    if (!constraints.may_be_on_surface(corners[0], corners[1]) || !mesh.is_surface(face)) return;
    NO_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Simplex v{corners[k], corners[(k + 1) % 3], corners[(k + 2) % 3], no_index};
      const Triangle t = mesh.triangle(v);
      const auto is_ridge = [&](Index end) {
        return SurfaceEdge(constraints, cell_of(face), v[0], end).is_ridge(constraints);
      };
      if (length(normal(t)) < least_sine * dot(t.b - t.a, t.c - t.a) && is_ridge(v[1]) &&
          is_ridge(v[2]))
        raise_flags(flags, v, vertex_flag::at_wedge);
    }
  });
}

ConstraintsView Constraints::view() {
  return {mesh_.view(),
          triangle_patches_.column.view(),
          line_patches_.column.view(),
          pinned_tags_.view(),
          flatness_,
          mesh_.lining.has_value(),
          mesh_.lining ? mesh_.lining->ridges.table.view() : SimplexTableView()};
}

Buffer<Index> pinned_where(DeviceMesh& mesh, const std::string& condition) {
  Formula formula(mesh, condition, Domain::vertices);
  Buffer<Index> flags = zeros<Index>(mesh.device, mesh.points.size());
  flag_where(mesh, formula, condition, flags.span());
  return flags;
}

}  // namespace tetrefine::BACKEND
