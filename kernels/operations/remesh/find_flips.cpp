#include "kernels/operations/remesh/flips.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/operations/remesh/ring.hpp"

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
  DEVICE FlipSearch(const ConstraintsView& constraints, const MeasureView& measure, Index cell)
      : constraints_(constraints),
        measure_(measure),
        mesh_(constraints.mesh),
        cell_(cell),
        vertices_(mesh_.cells[cell].vertices),
        shape_(measure.cell(vertices_).shape()),
        floor_(shape_to_beat(shape_, flip_gain)) {}

  /// Whether it is for this cell to try the edge, and the constraints allow it.
  [[nodiscard]] DEVICE bool may_remove(int edge) const {
    const Ring ring(constraints_, cell_, subsimplex(vertices_, corners_of_edge(edge)));
    if (!ring.is_whole) return false;
    for (int k = 0; k < ring.size; ++k) {
      if (is_worse(ring.cells[k])) return false;
    }
    const Index c = ring.around[0];
    const Index d = ring.around[ring.cut];
    if (!constraints_.may_remove_edge(ring.a, ring.b, ring.surface_count, ring.surface_faces, c, d))
      return false;
    if (ring.surface_count == 0) return true;
    // A lone cell under the two triangles is flat, and is peeled off.
    const Simplex across = edge_between(c, d);
    return (ring.cut != 1 || constraints_.may_lay_bare(ring.cells[0], across)) &&
           (ring.cut + 1 != ring.size || constraints_.may_lay_bare(ring.cells[ring.cut], across));
  }

  [[nodiscard]] DEVICE Offer remove(int edge) const {
    const Simplex ends = subsimplex(vertices_, corners_of_edge(edge));
    const Ring ring(constraints_, cell_, ends);
    const RingTriangulation found(measure_, ring, floor_);
    if (!(found.least > floor_)) return {};
    const bool flips_surface = ring.surface_count > 0;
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
    if (!constraints_.may_remove_face(half_face(cell_, face))) return {};
    const HalfFace other = mesh_.across(half_face(cell_, face));
    const Index apex = mesh_.cells[cell_of(other)].vertices[face_of(other)];
    if (measure_.is_too_long(vertices_[face], apex)) return {};
    double least = 1;
    for (int k = 0; k < 3 && least > floor_; ++k) {
      const MeasuredCell child = measure_.cell(vertices_.with(face_corner(face, k), apex));
      least = std::min(least, child.shape_if_it_fits());
    }
    if (!(least > floor_) || is_worse(cell_of(other))) return {};
    const Simplex corners = subsimplex(vertices_, corners_of_face(face));
    return {{corners, cell_, 2, merit_of_low(shape_), 3, 0, {no_index, no_index}}, least};
  }

 private:
  /// Whether it is for another cell to propose the flips that it shares with this one.
  [[nodiscard]] DEVICE bool is_worse(Index other) const {
    if (other == cell_) return false;
    const double its = measure_.cell(other).shape();
    return its < shape_ || (its == shape_ && other < cell_);
  }

  const ConstraintsView& constraints_;
  const MeasureView& measure_;
  const MeshView& mesh_;
  Index cell_;
  Simplex vertices_;
  double shape_;
  double floor_;
};

}  // namespace

Buffer<Flip> find_flips(Worklist& worklist) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const MeasureView measure = worklist.measure.view();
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
               FlipSearch(constraints, measure, cells[i / 6]).may_remove(edge);
      });
  const Span<const Index> edges = removable.view();
  const Buffer<Offer> offered =
      tabulate<Offer>(device, "remove edges", edges.size(), [=] DEVICE(Index k) {
        return FlipSearch(constraints, measure, cells[edges[k] / 6])
            .remove(static_cast<int>(edges[k] % 6));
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
        const FlipSearch search(constraints, measure, cells[i]);
        for (unsigned left = (attempts[cells[i]] & all_flips) >> 6; left != 0; left &= left - 1) {
          consider(search.flip(lowest_bit(left)), 6 + lowest_bit(left));
        }
        attempts[cells[i]] = static_cast<Attempts>(bits);
        return best.flip;
      }));
}

}  // namespace tetrefine::BACKEND
