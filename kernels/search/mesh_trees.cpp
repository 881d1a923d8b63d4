#include "kernels/search/mesh_trees.hpp"

#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The corners of a tree's items. A face has its last one twice.
struct ItemCorners {
  MeshView mesh;
  bool are_faces;

  DEVICE Tetrahedron operator()(Index item) const {
    if (!are_faces) return mesh.tetrahedron(item);
    const Triangle t = mesh.triangle(mesh.vertices_of(item));
    return {t.a, t.b, t.c, t.c};
  }
};

BoxTree build_tree(Device& device, Buffer<Index> items, const ItemCorners& corners) {
  return build_box_tree(device, std::move(items),
                        [=] DEVICE(Index item) -> Box { return box_of(corners(item)); });
}

/// Along the longest edge, across the widest face, and across both.
DEVICE Slabs slabs_along(const Tetrahedron& tet) {
  const int edge = longest_edge(tet);
  const Point along = unit(tet[edge_corner(edge, 1)] - tet[edge_corner(edge, 0)]);
  Point widest{};
  for (int face = 0; face < 4; ++face) {
    const Point its = normal(face_of(tet, face));
    if (length(its) > length(widest)) widest = its;
  }
  // The normal of a needle is mostly rounding, and need not be across it.
  const Point side = cross(along, unit(widest));
  if (length(side) < 0.1) return {{along, {}, {}}, {}};
  return {{along, cross(unit(side), along), unit(side)}, {}};
}

/// Each node takes its axes from its middle item.
void fit_level(Device& device, const ItemCorners& corners, const BoxTreeView& tree, int level,
               Span<Slabs> all) {
  const Index start = tree.level_starts[level];
  const Span<Slabs> slabs = all.subspan(start, tree.level_starts[level + 1] - start);
  const Span<const Box> boxes = tree.boxes.subspan(start, slabs.size());
  const Span<const Index> items = tree.items;
  const int shift = 2 * (level + 1);
  const Buffer<Index> offsets =
      tabulate<Index>(device, "slabs", slabs.size() + 1, [=] DEVICE(Index node) {
        const size_t first = std::min(size_t{node} << shift, items.size());
        const size_t last = std::min((size_t{node} + 1) << shift, items.size());
        if (node < slabs.size()) slabs[node] = slabs_along(corners(items[(first + last) / 2]));
        return static_cast<Index>(first);
      });
  const Buffer<Box> found =
      reduce_buckets<Box>(device, "slabs", offsets.view(), [=] DEVICE(Index i) -> Box {
        const size_t node = size_t{i} >> shift;
        Tetrahedron tet = corners(items[i]);
        for (Point& corner : tet.values) corner = slabs[node].along_axes(corner - boxes[node].low);
        return box_of(tet);
      });
  const Span<const Box> ranges = found.view();
  for_each(device, "slabs", slabs.size(), [=] DEVICE(Index node) {
    const double rounding = 0x1p-47 * largest_coordinate(boxes[node].extent()) + 0x1p-1000;
    const Point margin{rounding, rounding, rounding};
    slabs[node].ranges = {ranges[node].low - margin, ranges[node].high + margin};
  });
}

void add_slabs(Device& device, const ItemCorners& corners, BoxTree& tree) {
  tree.slabs = {device, tree.boxes.size()};
  for (int level = 0; level <= tree.view.top_level; ++level) {
    fit_level(device, corners, tree.view, level, tree.slabs.span());
  }
  tree.view.slabs = tree.slabs.view();
}

}  // namespace

Buffer<HalfFace> list_surface_faces(Device& device, const MeshView& mesh) {
  return select(device, "surface faces", 4 * mesh.cells.size(), [=] DEVICE(HalfFace face) {
    return face < mesh.across(face) && mesh.is_surface(face);
  });
}

BoxTree build_surface_tree(Device& device, const MeshView& mesh) {
  const ItemCorners corners{mesh, true};
  BoxTree tree = build_tree(device, list_surface_faces(device, mesh), corners);
  const Span<const Index> faces = tree.view.items;
  const size_t thin = select(device, "thin faces", faces.size(), [=] DEVICE(Index i) {
                        const Tetrahedron t = corners(faces[i]);
                        return 200 * area({t[0], t[1], t[2]}) < sum_of_squared_edges(t) / 4;
                      }).size();
  // Without slabs, a point near some of these may have to try them all.
  if (thin * thin > 64 * faces.size()) add_slabs(device, corners, tree);
  return tree;
}

BoxTree build_cell_tree(Device& device, const MeshView& mesh, Buffer<Index> cells) {
  return build_tree(device, std::move(cells), {mesh, false});
}

void add_slabs_to_cell_tree(Device& device, const MeshView& mesh, BoxTree& tree) {
  add_slabs(device, {mesh, false}, tree);
}

}  // namespace tetrefine::BACKEND
