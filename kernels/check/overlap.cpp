// Cells that are positive and unfolded cover space a number of times that changes only at boundary
// faces. So any overlap is bounded by such faces, whose cells take part in it, and the search for
// it can start from them alone.

#include "kernels/check/overlap.hpp"

#include "kernels/check/skin.hpp"
#include "kernels/search/mesh_trees.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Two convex bodies are apart if their shadows on some axis are. For tetrahedra it is enough to
/// try the normals of the faces, and of the pairs of edges.
class Shadows {
 public:
  /// Offsets in units of `size`, so that a far origin costs nothing and no product underflows.
  DEVICE Shadows(const Tetrahedron& a, const Tetrahedron& b, const Point& slack, double size)
      : slack_((1 / size) * slack) {
    UNROLL
    for (int k = 0; k < 4; ++k) {
      a_.values[k] = (1 / size) * (a[k] - a[0]);
      b_.values[k] = (1 / size) * (b[k] - a[0]);
    }
  }

  [[nodiscard]] DEVICE bool are_apart() const {
    for (int face = 0; face < 4; ++face) {
      if (part_along(normal(face_of(a_, face))) || part_along(normal(face_of(b_, face))))
        return true;
    }
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j < 6; ++j) {
        if (part_along(cross(edge_of(a_, i), edge_of(b_, j)))) return true;
      }
      // Cells along one line have no normals but rounding errors.
      if (part_along(cross(edge_of(a_, i), {1, 0, 0})) ||
          part_along(cross(edge_of(a_, i), {0, 1, 0})))
        return true;
    }
    return false;
  }

 private:
  [[nodiscard]] DEVICE static Point edge_of(const Tetrahedron& tet, int edge) {
    return tet[edge_corner(edge, 1)] - tet[edge_corner(edge, 0)];
  }

  /// It fails for an axis of length 0.
  [[nodiscard]] DEVICE bool part_along(const Point& axis) const {
    Tally a;
    Tally b;
    UNROLL
    for (int k = 0; k < 4; ++k) {
      a.add(Tally::of(dot(axis, a_.values[k])));
      b.add(Tally::of(dot(axis, b_.values[k])));
    }
    return std::min(a.max - b.min, b.max - a.min) < dot(absolute(axis), slack_);
  }

  Tetrahedron a_;
  Tetrahedron b_;
  Point slack_;
};

DEVICE bool insides_meet(const Box& a, const Box& b) {
  return a.low.x < b.high.x && b.low.x < a.high.x && a.low.y < b.high.y && b.low.y < a.high.y &&
         a.low.z < b.high.z && b.low.z < a.high.z;
}

/// The least and the greatest extent of an edge.
DEVICE Tally edge_extents(const Tetrahedron& tet) {
  Tally extents;
  UNROLL
  for (int edge = 0; edge < 6; ++edge) {
    extents.add(
        Tally::of(largest_coordinate(tet[edge_corner(edge, 0)] - tet[edge_corner(edge, 1)])));
  }
  return extents;
}

struct OverlapTest {
  MeshView mesh;
  Nearness nearness;

  /// Whether the cell overlaps one in the tree. With `is_skin`, one whose open faces it may meet.
  DEVICE bool operator()(Index cell, const BoxTreeView& tree, bool is_skin) const {
    const Tetrahedron tet = mesh.tetrahedron(cell);
    const Box box = box_of(tet);
    const auto is_overlapped = [&](Index other) {
      const Tetrahedron its = mesh.tetrahedron(other);
      return insides_meet(box, box_of(its)) && other != cell &&
             (!is_skin || box.meets(open_box(mesh, other))) && overlap(cell, tet, other, its);
    };
    return first_match(tree, box, is_overlapped) != no_index;
  }

 private:
  [[nodiscard]] DEVICE bool overlap(Index a, const Tetrahedron& first, Index b,
                                    const Tetrahedron& second) const {
    const Tally one = edge_extents(first);
    const Tally two = edge_extents(second);
    // Neither a needle's short edge nor a large cell round a small one may set the scale.
    const double size = std::min(std::max(one.min, two.min), std::min(one.max, two.max));
    const Point slack = nearness.contact(first[0], size);
    if (Shadows(first, second, slack, size).are_apart()) return false;
    return !Shadows(first, second, slack + bulge_of(mesh, a) + bulge_of(mesh, b), size).are_apart();
  }
};

}  // namespace

Buffer<Index> find_overlapping_cells(Device& device, const MeshView& mesh, const BoxTreeView& skin,
                                     const Nearness& nearness) {
  const OverlapTest overlaps{mesh, nearness};
  const Buffer<Index> at_skin = select(device, "overlap", mesh.cells.size(),
                                       [=] DEVICE(Index i) { return overlaps(i, skin, true); });
  if (at_skin.empty()) return {device, 0};

  const Span<const Index> outermost = at_skin.view();
  const Box zone = reduce<Box>(device, "overlap", outermost.size(), [=] DEVICE(Index i) {
    return box_of(mesh.tetrahedron(outermost[i]));
  });
  const auto is_in_zone = [=] DEVICE(Index cell) -> bool {
    return zone.meets(box_of(mesh.tetrahedron(cell)));
  };
  const BoxTree owner =
      build_cell_tree(device, mesh, select(device, "overlap", mesh.cells.size(), is_in_zone));
  const BoxTreeView tree = owner.view;
  return select(device, "overlap", mesh.cells.size(), [=] DEVICE(Index cell) {
    return is_in_zone(cell) && (overlaps(cell, tree, false) || overlaps(cell, skin, true));
  });
}

}  // namespace tetrefine::BACKEND
