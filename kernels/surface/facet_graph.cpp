#include "kernels/surface/facet_graph.hpp"

#include "kernels/check/disjoint_sets.hpp"
#include "kernels/constraints/surface_edge.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The third corner of the flat triangle that touches a facet at the middle of a side.
DEVICE Point tip_seen_from(const FacetGraph& graph, Index joint) {
  const auto bend = [&](int k) {
    return graph.reference.bend(joint / 3, static_cast<int>(joint % 3) + k);
  };
  return graph.point_at(FacetGraph::next(FacetGraph::next(joint))) +
         2 * (bend(1) + bend(2) - bend(0));
}

DEVICE Point normal_at_middle(const ReferenceView& reference, Index facet) {
  const Triangle t = reference.triangle(facet);
  return reference.touch(facet, t.a + (1.0 / 3) * ((t.b - t.a) + (t.c - t.a))).normal;
}

DEVICE void measure_angle(const FacetGraph& graph, Index index, Joint& joint) {
  const ReferenceView& reference = graph.reference;
  const Point a = graph.point_at(index);
  const Point b = graph.point_at(FacetGraph::next(index));
  const Point c = tip_seen_from(graph, index);
  const Point d = tip_seen_from(graph, joint.other);
  const Flatness exactness = reference.exactness(distance(a, b));
  const Point n = unit(normal({a, b, c}));
  joint.is_flat = exactness.is_flat_hinge(a, b, c, d) &&
                  fabs(dot(n, reference.bend(index / 3, static_cast<int>(index % 3)))) <=
                      exactness.tolerance(n, distance(a, b));
  double cosine = -dot(n, unit(normal({a, b, d})));
  if (graph.shape_at(index) == Shape::expression && !joint.is_border)
    cosine = fabs(
        dot(normal_at_middle(reference, index / 3), normal_at_middle(reference, joint.other / 3)));
  joint.cosine = static_cast<float>(cosine);
}

template <class Join>
Buffer<Index> connect(Device& device, size_t count, Span<const Byte> is_joined, Join join) {
  Buffer<Index> parents = sequence(device, count);
  const DisjointSets sets{parents.span()};
  for_each(device, "connect", is_joined.size(), [=] DEVICE(Index joint) {
    if (is_joined[joint] != 0) join(sets, joint);
  });
  return tabulate<Index>(device, "connect", count, [=] DEVICE(Index i) { return sets.root_of(i); });
}

}  // namespace

Buffer<HalfFace> list_facets(DeviceMesh& whole) {
  const MeshView mesh = whole.view();
  const SharedView shared = shared_vertices(whole);
  return select(whole.device, "facets", 4 * mesh.cells.size(), [=] DEVICE(HalfFace face) {
    const HalfFace other = mesh.across(face);
    if (other == no_index && shared.has(mesh.vertices_of(face))) return false;
    if (!mesh.is_surface(face, other)) return false;
    return other == no_index ||
           pack(mesh.tag_of(cell_of(face)), face) < pack(mesh.tag_of(cell_of(other)), other);
  });
}

Buffer<Facet> describe_facets(DeviceMesh& mesh, Span<const HalfFace> faces) {
  const MeshView view = mesh.view();
  const Span<const Index> tags = mesh.triangles.attributes[Label::tag].view();
  return tabulate<Facet>(mesh.device, "facets", faces.size(), [=] DEVICE(Index i) {
    Facet facet{view.vertices_of(faces[i])};
    const Index stored = view.triangles.find(sorted(facet.corners));
    if (stored != no_index && !tags.empty()) facet.tag = tags[stored];
    const HalfFace other = view.across(faces[i]);
    facet.may_face_either_way =
        other != no_index && view.tag_of(cell_of(other)) == view.tag_of(cell_of(faces[i]));
    return facet;
  });
}

Buffer<Point> measure_bends(Device& device, const MeshView& mesh, const ReferenceView& reference) {
  if (mesh.edge_nodes.empty()) return {};
  const FacetGraph graph{reference};
  Buffer<Point> result(device, 3 * reference.facets.size());
  const Span<Point> bends = result.span();
  const Index first_bent = find_first(device, "facets", bends.size(), [=] DEVICE(Index joint) {
    const Index a = graph.vertex_at(joint);
    const Index b = graph.vertex_at(FacetGraph::next(joint));
    const Point along = mesh.points[b] - mesh.points[a];
    bends[joint] = bend_of(mesh, a, b);
    const Point across = bends[joint] - dot(bends[joint], unit(along)) * unit(along);
    // Nodes in the middles of straight edges say nothing of the surface, however they were rounded.
    return length(across) > std::max(least_bend * length(along),
                                     reference.flatness.tolerance(across, length(along)));
  });
  if (first_bent == no_index) return {};
  return result;
}

Buffer<Joint> find_joints(DeviceMesh& mesh, const ConstraintsView& constraints,
                          const ReferenceView& reference, Span<const HalfFace> faces,
                          SimplexTableView table) {
  std::vector<std::int32_t> on_host;
  for (const Tag& tag : mesh.tag_list.tags) on_host.push_back(tag.entity);
  const Buffer<std::int32_t> uploaded(mesh.device, on_host);
  const Span<const std::int32_t> entities = uploaded.view();
  const FacetGraph graph{reference};
  return tabulate<Joint>(mesh.device, "joints", 3 * faces.size(), [=] DEVICE(Index index) {
    const Index a = graph.vertex_at(index);
    const Index b = graph.vertex_at(FacetGraph::next(index));
    const SurfaceEdge edge(constraints, cell_of(faces[index / 3]), a, b);
    const Index tip = edge.tip_beyond(graph.vertex_at(FacetGraph::next(FacetGraph::next(index))));
    if (tip == no_index) return Joint{};
    const Index other = table.find(sorted({a, b, tip, no_index}));
    const auto entity_of = [&](Index facet) {
      const Index tag = reference.facets[facet].tag;
      return tag == no_index ? 0 : entities[tag];
    };
    Joint joint{.other = FacetGraph::next(3 * other + reference.facets[other].corners.find(tip)),
                .is_border = edge.is_border(constraints),
                .is_seam = entity_of(index / 3) != entity_of(other)};
    // Both sides must agree to the bit.
    Joint first = joint;
    first.other = std::max(index, joint.other);
    measure_angle(graph, std::min(index, joint.other), first);
    first.other = joint.other;
    return first;
  });
}

Buffer<Index> connect_facets(Device& device, const FacetGraph& graph, Span<const Byte> is_joined) {
  return connect(device, graph.reference.facets.size(), is_joined,
                 [=] DEVICE(const DisjointSets& sets, Index joint) {
                   sets.join(joint / 3, graph.joints[joint].other / 3);
                 });
}

Buffer<Index> connect_corners(Device& device, const FacetGraph& graph, Span<const Byte> is_joined) {
  return connect(device, graph.joints.size(), is_joined,
                 [=] DEVICE(const DisjointSets& sets, Index joint) {
                   const Index other = graph.joints[joint].other;
                   const bool runs_alike = graph.vertex_at(joint) == graph.vertex_at(other);
                   sets.join(joint, runs_alike ? other : FacetGraph::next(other));
                   sets.join(FacetGraph::next(joint), runs_alike ? FacetGraph::next(other) : other);
                 });
}

}  // namespace tetrefine::BACKEND
