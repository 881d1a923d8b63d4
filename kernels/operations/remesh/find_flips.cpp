#include "kernels/operations/remesh/flips.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/operations/remesh/ring.hpp"
#include "kernels/surface/changes.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

/// More than the rounding of a shape, so that no two flips can undo each other.
constexpr double flip_gain = 1.001;

/// A flip, and the least shape that it leaves; or 0 if it would not raise that.
struct Offer {
  Flip flip{};
  double least = 0;
};

/// Whether it is for another cell to propose the flips that it shares with `cell`.
DEVICE bool is_worse(Span<const float> shapes, Index other, Index cell) {
  return shapes[other] < shapes[cell] || (shapes[other] == shapes[cell] && other < cell);
}

/// An adaptation flips at so many cells that it tries only what is likely to help. Unless a cell is
/// poor, that is to take away one of its longer edges, with few cells round it.
constexpr int largest_likely_ring = 5;

void keep_likely_flips(Device& device, const MetricView& metric, Span<const float> shapes,
                       Span<const Index> cells, Span<Attempts> attempts) {
  for_each(device, "try edges", cells.size(), [=] DEVICE(Index i) {
    if (shapes[cells[i]] < poor_shape) return;
    const Tetrahedron tet = metric.cell(cells[i]).in_frame();
    const double mean = sum_of_squared_edges(tet) / 6;
    unsigned likely = is_wanted;
    UNROLL
    for (int edge = 0; edge < 6; ++edge)
      likely |= squared_edge_length(tet, edge) > mean ? 1U << edge : 0;
    attempts[cells[i]] &= likely;
  });
}

DEVICE bool may_remove(const ConstraintsView& constraints, const Ring& ring) {
  const Index c = ring.around[0];
  const Index d = ring.around[ring.cut];
  if (!ring.is_whole ||
      !constraints.may_remove_edge(ring.a, ring.b, ring.surface_count, ring.surface_faces, c, d))
    return false;
  if (ring.surface_count == 0) return true;
  // A lone cell under the two triangles is flat, and is peeled off.
  const Simplex across = edge_between(c, d);
  return (ring.cut != 1 || constraints.may_lay_bare(ring.cells[0], across)) &&
         (ring.cut + 1 != ring.size || constraints.may_lay_bare(ring.cells[ring.cut], across));
}

/// Whether it is for a cell to try its edge, which may have so many cells, and the constraints
/// allow it.
DEVICE bool may_remove(const ConstraintsView& constraints, Span<const float> shapes, Index cell,
                       int edge, int largest) {
  const Simplex ends = subsimplex(constraints.mesh.cells[cell].vertices, corners_of_edge(edge));
  int size = 0;
  const bool has_turn = visit_shell(constraints.mesh, cell, ends, [&](Index other, const Cell&) {
    return ++size <= largest && !is_worse(shapes, other, cell);
  });
  return has_turn && (!constraints.may_be_on_surface(ends[0], ends[1]) ||
                      may_remove(constraints, Ring(constraints, cell, ends)));
}

/// The flip of an edge that leaves the best cells, if those are over `floor`.
template <class Gauge>
DEVICE Offer remove_edge(const Gauge& measure, const Ring& ring, Index cell, double floor,
                         Index merit) {
  const RingTriangulation found(measure, ring, floor);
  if (!(found.least > floor)) return {};
  const bool flips_surface = ring.surface_count > 0;
  return {{edge_between(ring.a, ring.b),
           cell,
           static_cast<Index>(ring.size),
           merit,
           2 * static_cast<Index>(found.triangle_count),
           found.middles,
           {flips_surface ? ring.around[0] : no_index,
            flips_surface ? ring.around[ring.cut] : no_index}},
          found.least};
}

/// The attempts of one cell.
template <class Gauge>
class FlipSearch {
 public:
  DEVICE FlipSearch(const ConstraintsView& constraints, const Gauge& measure,
                    Span<const float> shapes, Index cell)
      : constraints_(constraints),
        measure_(measure),
        mesh_(constraints.mesh),
        shapes_(shapes),
        cell_(cell),
        vertices_(mesh_.cells[cell].vertices),
        floor_(shape_to_beat(shapes[cell], flip_gain)) {}

  [[nodiscard]] DEVICE Offer remove(int edge) const {
    const Simplex ends = subsimplex(vertices_, corners_of_edge(edge));
    return remove_edge(measure_, Ring(constraints_, cell_, ends), cell_, floor_,
                       merit_of_low(shapes_[cell_]));
  }

  [[nodiscard]] DEVICE Offer flip(int face) const {
    if (!constraints_.may_remove_face(half_face(cell_, face))) return {};
    const HalfFace other = mesh_.across(half_face(cell_, face));
    const Index apex = mesh_.cells[cell_of(other)].vertices[face_of(other)];
    if (is_worse(shapes_, cell_of(other), cell_)) return {};
    double least = 1;
    for (int k = 0; k < 3 && least > floor_; ++k) {
      const auto child = measure_.cell(vertices_.with(face_corner(face, k), apex));
      least = std::min(least, child.shape_if_it_fits());
    }
    if (!(least > floor_) || measure_.is_too_long(vertices_[face], apex, vertices_)) return {};
    const Simplex corners = subsimplex(vertices_, corners_of_face(face));
    return {{corners, cell_, 2, merit_of_low(shapes_[cell_]), 3, 0, {no_index, no_index}}, least};
  }

 private:
  const ConstraintsView& constraints_;
  const Gauge& measure_;
  const MeshView& mesh_;
  Span<const float> shapes_;
  Index cell_;
  Simplex vertices_;
  double floor_;
};

void withdraw_misfits(DeviceMesh& mesh, Span<Offer> offers) {
  const Buffer<Simplex> quads =
      tabulate<Simplex>(mesh.device, "misfit", offers.size(), [=] DEVICE(Index i) {
        const Flip& flip = offers[i].flip;
        return Simplex{flip.support[0], flip.support[1],
                       offers[i].least > 0 ? flip.across[0] : no_index, flip.across[1]};
      });
  const Buffer<Byte> found = find_misfits(mesh, quads.view());
  const Span<const Byte> misfits = found.view();
  for_each(mesh.device, "misfit", offers.size(), [=] DEVICE(Index i) {
    if (misfits[i] != 0) offers[i] = {};
  });
}

template <class Gauge>
Buffer<Flip> best_flips(Worklist& worklist, const Gauge& measure) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  Buffer<Index> listed = worklist.cells_to_flip();
  // Any more stay listed for the next round, so that the edges can be numbered.
  listed.resize(std::min(listed.size(), max_mesh_size / 6));
  const Span<const Index> cells = listed.view();
  const Span<Attempts> attempts = worklist.attempts();
  const Span<const float> shapes = worklist.shapes();
  constexpr bool is_adapting = std::is_same_v<Gauge, MetricView>;
  if constexpr (is_adapting) keep_likely_flips(device, measure, shapes, cells, attempts);
  // Few edges get as far as the costly triangulation, so those that do are brought together.
  const Buffer<Index> removable =
      select(device, "try edges", 6 * cells.size(), [=] DEVICE(Index i) {
        const int edge = static_cast<int>(i % 6);
        if (!has_bit(attempts[cells[i / 6]], edge)) return false;
        const bool tries_all = !is_adapting || shapes[cells[i / 6]] < poor_shape;
        return may_remove(constraints, shapes, cells[i / 6], edge,
                          tries_all ? Ring::capacity : largest_likely_ring);
      });
  const Span<const Index> edges = removable.view();
  Buffer<Offer> offered =
      tabulate<Offer>(device, "remove edges", edges.size(), [=] DEVICE(Index k) {
        return FlipSearch<Gauge>(constraints, measure, shapes, cells[edges[k] / 6])
            .remove(static_cast<int>(edges[k] % 6));
      });
  if (worklist.mesh.lining) withdraw_misfits(worklist.mesh, offered.span());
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
        const FlipSearch<Gauge> search(constraints, measure, shapes, cells[i]);
        for (unsigned left = (attempts[cells[i]] & all_flips) >> 6; left != 0; left &= left - 1) {
          consider(search.flip(lowest_bit(left)), 6 + lowest_bit(left));
        }
        attempts[cells[i]] = static_cast<Attempts>(bits);
        return best.flip;
      }));
}

}  // namespace

Buffer<Flip> find_flips(Worklist& worklist, const MeasureView& measure) {
  return best_flips(worklist, measure);
}
Buffer<Flip> find_flips(Worklist& worklist, const MetricView& metric) {
  return best_flips(worklist, metric);
}

template <class Gauge>
Buffer<Index> echo_flips(Worklist& worklist, const Gauge& measure, Buffer<Flip>& flips) {
  const ConstraintsView constraints = worklist.constraints.view();
  const Span<const float> shapes = worklist.shapes();
  const auto lead_of = [=] DEVICE(const Flip& flip) -> Lead {
    return flip.across[0] == no_index
               ? Lead{}
               : Lead{flip.support, flip.cell, {}, {flip.across[0], flip.across[1]}};
  };
  const auto follow = [=] DEVICE(const Echo& echo, const Flip& leader) -> Flip {
    const Ring ring(constraints, echo.cell, sorted(echo.pivot));
    bool is_free = ring.surface_count == 2 && may_remove(constraints, ring) &&
                   edge_between(ring.around[0], ring.around[ring.cut]) ==
                       edge_between(echo.riders[0], echo.riders[1]);
    for (int k = 0; k < ring.size; ++k) is_free = is_free && constraints.may_replace(ring.cells[k]);
    const double floor = shape_to_beat(shapes[leader.cell], flip_gain);
    return is_free ? remove_edge(measure, ring, echo.cell, floor, leader.merit).flip : Flip{};
  };
  return add_echoes(worklist.mesh, flips, lead_of, follow);
}

template Buffer<Index> echo_flips(Worklist&, const MeasureView&, Buffer<Flip>&);
template Buffer<Index> echo_flips(Worklist&, const MetricView&, Buffer<Flip>&);

void give_up_flips(Worklist& worklist, Span<const Flip> flips) {
  const Span<const Cell> cells = worklist.mesh.cells.view();
  const Span<Attempts> attempts = worklist.attempts();
  for_each(worklist.mesh.device, "echoes", flips.size(), [=] DEVICE(Index i) {
    const Simplex vertices = cells[flips[i].cell].vertices;
    const Simplex edge = flips[i].support;
    attempts[flips[i].cell] &=
        ~(1U << edge_of_corners(vertices.find(edge[0]), vertices.find(edge[1])));
  });
}

}  // namespace tetrefine::BACKEND
