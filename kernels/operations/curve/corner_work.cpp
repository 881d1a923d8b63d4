#include "kernels/operations/curve/corner_work.hpp"

#include "kernels/constraints/freezing.hpp"
#include "kernels/fields/extensive.hpp"
#include "kernels/mesh/copy.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/mesh/second_order.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "kernels/operations/curve/order.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/recovery.hpp"
#include "kernels/topology/preimage.hpp"

namespace tetrefine::BACKEND {
namespace {

bool has_bent_edge(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  const Span<const Simplex> edges = view.edge_nodes.edges.keys;
  return find_first(mesh.device, "order", edges.size(), [=] DEVICE(Index i) {
           const double size = distance(view.points[edges[i][0]], view.points[edges[i][1]]);
           return length(bend_of(view, edges[i][0], edges[i][1])) > least_bend * size;
         }) != no_index;
}

/// The ends of the edges whose node is a stored point, bears a load, or is one of another cell.
Buffer<Index> flag_holders(DeviceMesh& mesh) {
  Device& device = mesh.device;
  Buffer<Byte> node_flags = zeros<Byte>(device, mesh.points.size());
  const Span<Byte> is_held = node_flags.span();
  const Span<const Simplex> points = mesh.tagged_points.simplices.view();
  for_each(device, "order", points.size(),
           [=] DEVICE(Index i) { atomic_store(is_held[points[i][0]], 1); });
  for (const DeviceField& field : mesh.vertex_attributes.fields()) {
    if (!field.is_density) continue;
    const Loads loads(field);
    for_each(device, "order", is_held.size(),
             [=] DEVICE(Index i) { is_held[i] |= loads.are_at(i) ? 1 : 0; });
  }
  const FrozenView frozen = mesh.frozen.view();
  const Buffer<Byte> corner_flags = flag_corners_of_elements(mesh);
  const Span<const Byte> is_corner = corner_flags.view();
  Buffer<Index> result = zeros<Index>(device, is_held.size());
  const Span<Index> holders = result.span();
  const EdgeNodesView table = mesh.edge_nodes.view();
  for_each(device, "order", table.nodes.size(), [=] DEVICE(Index i) {
    const Index node = table.nodes[i];
    const bool is_tied = frozen.has(node) && !frozen.has(table.edges.keys[i]);
    if ((is_held[node] == 0 && !is_tied) || is_corner[node] != 0) return;
    for (int k = 0; k < 2; ++k) atomic_store(holders[table.edges.keys[i][k]], 1);
  });
  return result;
}

/// For each edge, the node that it had in the same place, or `no_index`.
Buffer<Index> find_old_nodes(DeviceMesh& mesh, const MeshView& old, Span<const Simplex> edges,
                             Span<const Byte> is_corner) {
  Device& device = mesh.device;
  const Span<const Index> starts = mesh.vertex_attributes[Label::start].view();
  const Span<const Point> points = mesh.points.view();
  Buffer<Index> old_to_new = all_ones<Index>(device, old.points.size());
  const Span<Index> numbers = old_to_new.span();
  for_each(device, "order", starts.size(), [=] DEVICE(Index vertex) {
    if (starts[vertex] != 0 && points[vertex] == old.points[starts[vertex] - 1])
      numbers[starts[vertex] - 1] = vertex;
  });
  return tabulate<Index>(device, "order", edges.size(), [=] DEVICE(Index i) -> Index {
    const Index a = starts[edges[i][0]] - 1;
    const Index b = starts[edges[i][1]] - 1;
    if (a == no_index || b == no_index || numbers[a] == no_index || numbers[b] == no_index)
      return no_index;
    const Index entry = old.edge_nodes.edges.find(edge_between(a, b));
    const Index node = entry == no_index ? no_index : numbers[old.edge_nodes.nodes[entry]];
    return node == no_index || is_corner[node] != 0 ? no_index : node;
  });
}

/// Old nodes may not suit the new cells round them. So all start from the middles of their edges.
void bend_edges(DeviceMesh& mesh, Span<const Index> old_nodes) {
  Buffer<Point> places = no_aims(mesh.device, mesh.points.size());
  const Span<Point> aims = places.span();
  const Span<Point> points = mesh.points.span();
  const Span<Index> landings = mesh.vertex_attributes[Label::landing].span();
  const Span<const Simplex> edges = mesh.edge_nodes.view().edges.keys;
  for_each(mesh.device, "order", edges.size(), [=] DEVICE(Index i) {
    const Index node = old_nodes[i];
    if (node == no_index) return;
    if (landings[node] != landing::stranded) aims[node] = points[node];
    points[node] = 0.5 * (points[edges[i][0]] + points[edges[i][1]]);
    landings[node] = landing::due;
  });
  const CellSet cells = CellSet::all(mesh.cells.size());
  if (land(mesh, {.cells = cells, .aims = aims}) > 0) land(mesh, {cells, /*retries=*/true});
}

/// Those that no edge has any more go, unless they are stored points.
void remove_old_nodes(DeviceMesh& mesh, const MeshView& old, Span<Byte> is_used) {
  Device& device = mesh.device;
  const Span<const Index> nodes = mesh.edge_nodes.nodes.view();
  const Span<const Simplex> points = mesh.tagged_points.simplices.view();
  for_each(device, "order", nodes.size() + points.size(), [=] DEVICE(Index i) {
    const Index vertex = i < nodes.size() ? nodes[i] : points[i - nodes.size()][0];
    if (vertex < is_used.size()) atomic_store(is_used[vertex], 1);
  });
  Buffer<Byte> node_flags = zeros<Byte>(device, old.points.size());
  const Span<Byte> was_node = node_flags.span();
  for_each(device, "order", old.edge_nodes.nodes.size(),
           [=] DEVICE(Index i) { atomic_store(was_node[old.edge_nodes.nodes[i]], 1); });
  const Span<const Index> starts = mesh.vertex_attributes[Label::start].view();
  const Span<Index> fates = fates_of(mesh);
  const FrozenView frozen = mesh.frozen.view();
  for_each(device, "order", is_used.size(), [=] DEVICE(Index vertex) {
    if (is_used[vertex] == 0 && !frozen.has(vertex) && starts[vertex] != 0 &&
        was_node[starts[vertex] - 1] != 0)
      fates[vertex] = fate::removed;
  });
  mesh.has_removed_vertices = true;
}

Renumbering renumbering_of(DeviceMesh& mesh, size_t corner_count) {
  Device& device = mesh.device;
  const Span<const Index> fates = mesh.vertex_attributes[Label::fate].view();
  Offsets<Index> kept = lay_out<Index>(device, "order", fates.size(),
                                       [=] DEVICE(Index i) { return fates[i] != fate::removed; });
  const Span<const Index> numbers = kept.starts.view();
  VertexRows rows{2, {device, 2 * size_t{kept.total}}, {}};
  const Span<Index> sources = rows.sources.span();
  for_each(device, "order", corner_count, [=] DEVICE(Index i) {
    if (fates[i] != fate::removed)
      sources[2 * size_t{numbers[i]}] = sources[2 * size_t{numbers[i]} + 1] = i;
  });
  const EdgeNodesView table = mesh.edge_nodes.view();
  for_each(device, "order", table.nodes.size(), [=] DEVICE(Index i) {
    for (int k = 0; k < 2; ++k)
      sources[2 * size_t{numbers[table.nodes[i]]} + k] = table.edges.keys[i][k];
  });
  return {std::move(kept.starts), std::move(rows)};
}

/// Of the vertices that are new or have moved, in the mesh before.
Anchors anchor_changed(DeviceMesh& mesh, Background& before, Span<const Index> changed) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  Buffer<Index> first_cells = all_ones<Index>(device, view.points.size());
  const Span<Index> firsts = first_cells.span();
  for_each(device, "order", view.cells.size(), [=] DEVICE(Index cell) {
    NO_UNROLL
    for (int k = 0; k < 10; ++k) atomic_min(firsts[view.node_of(cell, k)], cell);
  });
  const Span<const Index> ancestors = mesh.starting_cells();
  Buffer<Index> starts(device, changed.size());
  const Span<Index> old_cells = starts.span();
  const Buffer<Place> places =
      tabulate<Place>(device, "order", changed.size(), [=] DEVICE(Index i) {
        // A node of a stray element has no cell.
        const Index cell = firsts[changed[i]] == no_index ? 0 : firsts[changed[i]];
        old_cells[i] = ancestors[cell];
        return Place{view.points[changed[i]], changed[i], cell, true};
      });
  before.follow(changed, old_cells, view.points.size());
  return before.locate(places.view());
}

/// All that has become of the vertices, as one change that appends and one that drops.
std::array<VertexChange, 2> changes_since(DeviceMesh& mesh, Background& before) {
  Device& device = mesh.device;
  const MeshView old = before.mesh().view();
  const Span<const Point> points = mesh.points.view();
  const Span<const Index> starts = mesh.vertex_attributes[Label::start].view();
  const size_t first_new = std::min<size_t>(
      starts.size(),
      find_first(device, "order", starts.size(), [=] DEVICE(Index i) { return starts[i] == 0; }));
  const size_t old_count = old.points.size();
  Buffer<Index> kept = tabulate<Index>(device, "order", starts.size(), [=] DEVICE(Index i) {
    return i < first_new ? starts[i] - 1 : static_cast<Index>(old_count + i - first_new);
  });
  const Span<const Index> rows_of_vertices = kept.view();
  const Buffer<Index> listed = select(device, "order", starts.size(), [=] DEVICE(Index i) {
    return i >= first_new || !(points[i] == old.points[starts[i] - 1]);
  });
  const Span<const Index> changed = listed.view();
  const Anchors anchors = anchor_changed(mesh, before, changed);

  constexpr size_t width = 10;
  const size_t count = old_count + starts.size() - first_new;
  VertexRows rows{width, all_ones<Index>(device, width * count),
                  zeros<double>(device, width * count)};
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  for_each(device, "order", old_count, [=] DEVICE(Index i) {
    sources[width * i] = i;
    weights[width * i] = 1;
  });
  const Span<const Index> cells = anchors.cells.view();
  const Span<const double> straight = anchors.rows.weights.view();
  for_each(device, "order", changed.size(), [=] DEVICE(Index i) {
    const double* first = &straight[4 * size_t{i}];
    const auto [cell, w] =
        among_bent_cells(old, points[changed[i]],
                         {cells[i], {first[0], first[1], first[2], first[3]}}, extrapolating_reach);
    NO_UNROLL
    for (int k = 0; k < static_cast<int>(width); ++k) {
      sources[width * rows_of_vertices[changed[i]] + k] = old.node_of(cell, k);
      weights[width * rows_of_vertices[changed[i]] + k] = quadratic_weight(w, k);
    }
  });
  return {VertexChange{.rows = std::move(rows), .replaces_all = true},
          VertexChange{.kept = std::move(kept)}};
}

/// A tagged point on an edge that is split or flipped would be left in no cell.
void freeze_edges_of_points(DeviceMesh& mesh) {
  const Span<const Simplex> points = mesh.tagged_points.simplices.view();
  Buffer<Byte> flags = zeros<Byte>(mesh.device, mesh.points.size());
  const Span<Byte> is_tagged = flags.span();
  for_each(mesh.device, "order", points.size(),
           [=] DEVICE(Index i) { atomic_store(is_tagged[points[i][0]], 1); });
  const EdgeNodesView table = mesh.edge_nodes.view();
  const Buffer<Index> listed =
      select(mesh.device, "order", table.nodes.size(),
             [=] DEVICE(Index i) { return is_tagged[table.nodes[i]] != 0; });
  if (!listed.empty())
    find_frozen(mesh, false, gather(mesh.device, table.edges.keys, listed.view()));
}

void truncate(Journal& journal, size_t size) {
  while (journal.vertex_changes.size() > size) journal.vertex_changes.pop_back();
}

}  // namespace

CornerWork::CornerWork(DeviceMesh& mesh)
    : mesh_(mesh),
      before_(mesh),
      revision_(mesh.revision),
      journal_size_(mesh.journal.value().vertex_changes.size()),
      only_split_cells_(mesh.journal.value().only_splits_cells) {
  freeze_edges_of_points(mesh);
  Buffer<Index> holders = flag_holders(mesh);
  Buffer<Index> starts = sequence(mesh.device, mesh.points.size(), 1);
  if (!mesh.lining && has_bent_edge(mesh)) recover_surface(mesh, {});
  mesh.vertex_attributes[Label::holds_node] = std::move(holders);
  mesh.vertex_attributes[Label::start] = std::move(starts);
  mesh.edge_nodes = {};
}

CornerWork::~CornerWork() {
  if (is_finished_ || !mesh_.journal) return;
  Journal& journal = *mesh_.journal;
  replace_contents(mesh_, std::move(before_.mesh()));
  truncate(journal, journal_size_);
  journal.only_splits_cells = only_split_cells_;
  if (mesh_.revision == revision_) return;
  // Readers have seen the revisions in between.
  ++mesh_.revision;
  if (journal.old_revision == revision_) journal.old_revision = mesh_.revision;
}

std::optional<Renumbering> CornerWork::finish() {
  if (mesh_.revision == revision_) return std::nullopt;
  settle(mesh_);
  const size_t corner_count = mesh_.points.size();
  const MeshView old = before_.mesh().view();
  Buffer<Byte> is_corner = flag_corners_of_elements(mesh_);
  Buffer<Simplex> edges = list_element_edges(mesh_);
  const Buffer<Index> old_nodes = find_old_nodes(mesh_, old, edges.view(), is_corner.view());
  add_nodes(mesh_, std::move(edges), old_nodes.view());
  if (mesh_.lining) bend_edges(mesh_, old_nodes.view());
  remove_old_nodes(mesh_, old, is_corner.span());
  Renumbering renumbering = renumbering_of(mesh_, corner_count);
  compact(mesh_);

  Journal& journal = mesh_.journal.value();
  Attributes values = before_.mesh().vertex_attributes.repeated(1);
  truncate(journal, journal_size_);
  for (VertexChange& change : changes_since(mesh_, before_)) {
    change.apply_to(mesh_.device, values);
    journal.vertex_changes.push_back(std::move(change));
  }
  mesh_.vertex_attributes.fields() = std::move(values.fields());
  mesh_.vertex_attributes[Label::start] = {};
  mesh_.vertex_attributes[Label::holds_node] = {};
  is_finished_ = true;
  return renumbering;
}

}  // namespace tetrefine::BACKEND
