#include "kernels/geometry/ordering.hpp"
#include "kernels/mesh/bouquet.hpp"
#include "kernels/remesh/flips.hpp"
#include "kernels/remesh/proposals.hpp"
#include "kernels/remesh/ring.hpp"

namespace tetrefine::BACKEND {
namespace {

/// More than the rounding of a shape, so that no two flips can undo each other.
constexpr double flip_gain = 1.001;

/// A flip, and the least shape that it leaves; or 0 if it would not raise that.
struct Offer {
  Flip flip{};
  double least = 0;
};

/// The attempts of one cell.
class FlipSearch {
 public:
  DEVICE FlipSearch(const RulesView& rules, Index cell)
      : rules_(rules),
        mesh_(rules.surfaces.mesh),
        cell_(cell),
        vertices_(mesh_.cells[cell].vertices),
        shape_(shape(mesh_.tetrahedron(vertices_))),
        floor_(shape_to_beat(shape_, flip_gain)) {}

  /// Whether it is for this cell to try the edge, and the surfaces allow it.
  [[nodiscard]] DEVICE bool may_remove(int edge) const {
    const Ring ring(rules_, cell_, subsimplex(vertices_, corners_of_edge(edge)));
    if (!ring.is_whole) return false;
    for (int k = 0; k < ring.size; ++k) {
      if (is_worse(ring.cells[k])) return false;
    }
    return keeps_surfaces(ring);
  }

  [[nodiscard]] DEVICE Offer remove(int edge) const {
    const Simplex ends = subsimplex(vertices_, corners_of_edge(edge));
    const Ring ring(rules_, cell_, ends);
    const RingTriangulation found(rules_, ring, floor_);
    if (!(found.least > floor_)) return {};
    const bool flips_surface = ring.sheet_count > 0;
    return {{ends,
             cell_,
             static_cast<Index>(ring.size),
             merit_of_low(shape_),
             2 * static_cast<Index>(found.triangle_count),
             found.middles,
             {flips_surface ? ring.around[0] : no_index,
              flips_surface ? ring.around[ring.cut] : no_index}},
            found.least};
  }

  [[nodiscard]] DEVICE Offer flip(int face) const {
    if (mesh_.is_surface(half_face(cell_, face))) return {};
    const HalfFace other = mesh_.across(half_face(cell_, face));
    const Index apex = mesh_.cells[cell_of(other)].vertices[face_of(other)];
    if (rules_.is_too_long(vertices_[face], apex)) return {};
    double least = 1;
    for (int k = 0; k < 3 && least > floor_; ++k) {
      const Tetrahedron tet = mesh_.tetrahedron(vertices_.with(face_corner(face, k), apex));
      least = rules_.is_too_large(tet) ? 0 : std::min(least, shape(tet));
    }
    if (!(least > floor_) || is_worse(cell_of(other))) return {};
    const Simplex corners = subsimplex(vertices_, corners_of_face(face));
    return {{corners, cell_, 2, merit_of_low(shape_), 3, 0, {no_index, no_index}}, least};
  }

 private:
  /// Whether it is for another cell to propose the flips that it shares with this one.
  [[nodiscard]] DEVICE bool is_worse(Index other) const {
    if (other == cell_) return false;
    const double its = shape(mesh_.tetrahedron(other));
    return its < shape_ || (its == shape_ && other < cell_);
  }

  [[nodiscard]] DEVICE bool keeps_surfaces(const Ring& ring) const {
    if (!rules_.are(RulesView::on_surface, ring.a, ring.b)) return true;
    const Surfaces& surfaces = rules_.surfaces;
    if (surfaces.line_tag(ring.a, ring.b) != no_index || is_pinched(ring.a, ring.b)) return false;
    if (ring.sheet_count != 2) return ring.sheet_count == 0;
    const Index c = ring.around[0];
    const Index d = ring.around[ring.cut];
    if (rules_.are(RulesView::frozen, ring.a, ring.b) || rules_.are(RulesView::frozen, c, d))
      return false;
    const Tetrahedron quad = mesh_.tetrahedron({ring.a, ring.b, c, d});
    // An old triangle with no area has no way up, so the new ones are held against each other too.
    return surfaces.is_flat_hinge(quad[0], quad[1], quad[2], quad[3]) &&
           surfaces.is_flat_hinge(quad[2], quad[3], quad[0], quad[1]) &&
           surfaces.have_same_tags(ring.sheets[0], ring.sheets[1]) &&
           surfaces.can_slide({quad[1], quad[0], quad[2]}, quad[3]) &&
           surfaces.can_slide({quad[0], quad[1], quad[3]}, quad[2]) &&
           (ring.cut != 1 || can_peel(ring.cells[0], c, d)) &&
           (ring.cut + 1 != ring.size || can_peel(ring.cells[ring.cut], c, d));
  }

  [[nodiscard]] DEVICE bool is_pinched(Index a, Index b) const {
    return !mesh_.pinched_edges.cells_round(edge_between(a, b)).empty();
  }

  /// A flat cell under the two triangles goes, and its edge (c, d) comes into their surface. That
  /// edge must be in no other.
  [[nodiscard]] DEVICE bool can_peel(Index flat, Index c, Index d) const {
    const Simplex edge = edge_between(c, d);
    return visit_bouquet(mesh_, flat, edge, [&](Index index, const Cell& cell) {
      const Corners others = all_corners ^ corners_of(cell.vertices, edge);
      return !mesh_.is_surface(half_face(index, lowest_bit(others))) &&
             !mesh_.is_surface(half_face(index, lowest_bit(others & (others - 1))));
    });
  }

  const RulesView& rules_;
  const MeshView& mesh_;
  Index cell_;
  Simplex vertices_;
  double shape_;
  double floor_;
};

}  // namespace

Buffer<Flip> find_flips(Device& device, const RulesView& rules, Worklist& worklist) {
  Buffer<Index> listed = worklist.cells_to_flip();
  // Any more stay listed for the next round, so that the edges can be numbered.
  listed.resize(std::min(listed.size(), max_mesh_size / 6));
  const Span<const Index> cells = listed.view();
  const Span<Attempts> attempts = worklist.attempts();
  // Few edges get as far as the costly triangulation, so those that do are brought together.
  const Buffer<Index> removable =
      select(device, "try edges", 6 * cells.size(), [=] DEVICE(Index i) {
        const int edge = static_cast<int>(i % 6);
        return has_bit(attempts[cells[i / 6]], edge) &&
               FlipSearch(rules, cells[i / 6]).may_remove(edge);
      });
  const Span<const Index> edges = removable.view();
  const Buffer<Offer> offered =
      tabulate<Offer>(device, "remove edges", edges.size(), [=] DEVICE(Index k) {
        return FlipSearch(rules, cells[edges[k] / 6]).remove(static_cast<int>(edges[k] % 6));
      });
  const Span<const Offer> offers = offered.view();
  return successful(
      device, tabulate<Flip>(device, "try flips", cells.size(), [=] DEVICE(Index i) {
        Offer best;
        unsigned bits = is_wanted;
        const auto consider = [&](const Offer& offer, unsigned bit) {
          if (offer.least > 0) bits |= 1U << bit;
          if (offer.least > best.least) best = offer;
        };
        size_t k =
            partition_point(edges.size(), [&](size_t other) { return edges[other] / 6 < i; });
        for (; k < edges.size() && edges[k] / 6 == i; ++k) consider(offers[k], edges[k] % 6);
        const FlipSearch search(rules, cells[i]);
        for (unsigned left = (attempts[cells[i]] & all_flips) >> 6; left != 0; left &= left - 1) {
          consider(search.flip(lowest_bit(left)), 6 + lowest_bit(left));
        }
        attempts[cells[i]] = static_cast<Attempts>(bits);
        return best.flip;
      }));
}

}  // namespace tetrefine::BACKEND
