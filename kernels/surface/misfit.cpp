#include "kernels/surface/misfit.hpp"

#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The weights of the middles of the sides, and then of the centre. A second-order side has its
/// node in the middle, so it is sampled at a quarter.
DEVICE Point weights_of_sample(Index k, bool is_second_order) {
  const double far = is_second_order ? 0.25 : 0.5;
  if (k == 3) return {1.0 / 3, 1.0 / 3, 1.0 / 3};
  return k == 0 ? Point{1 - far, far, 0} : k == 1 ? Point{0, 1 - far, far} : Point{far, 0, 1 - far};
}

DEVICE Query sample_of(const Piece& piece, Index k, const Point& weights) {
  const Triangle& t = piece.corners;
  if (k > 0 && (piece.part & ridge_bit) != 0) return {};
  return piece.query(t.a + weights.y * (t.b - t.a) + weights.z * (t.c - t.a));
}

/// One that cannot be measured counts as none.
DEVICE double gap_of(Span<const Touch> touches, Index piece) {
  double gap = 0;
  for (const Touch& touch : touches.subspan(4 * size_t{piece}, 4)) {
    if (length(touch.offset) < infinity) gap = std::max(gap, length(touch.offset));
  }
  return gap;
}

}  // namespace

Buffer<double> misfits_of(DeviceMesh& mesh, Span<const Piece> pieces) {
  const Surface& surface = *mesh.lining.value().surface;
  const auto sample = [=] DEVICE(Index i) -> Query {
    return sample_of(pieces[i / 4], i % 4, weights_of_sample(i % 4, false));
  };
  const Buffer<Touch> found =
      surface.project(tabulate<Query>(mesh.device, "misfit", 4 * pieces.size(), sample).view());
  const Span<const Touch> touches = found.view();
  const Span<const Facet> facets = surface.reference().facets.view();
  const double tolerance = surface.tolerance();
  const LastingGap lasting(mesh);
  return tabulate<double>(mesh.device, "misfit", pieces.size(), [=] DEVICE(Index i) {
    const double gap = lasting(pieces[i], gap_of(touches, i)) / tolerance;
    if ((pieces[i].part & ridge_bit) != 0) return gap;
    const double cosine = dot(unit(normal(pieces[i].corners)), touches[4 * size_t{i} + 3].normal);
    // About 37 degrees.
    constexpr double most_tilt = 0.2;
    return std::max(
        gap,
        (1 - (facets[pieces[i].part].may_face_either_way ? fabs(cosine) : cosine)) / most_tilt);
  });
}

Buffer<double> measure_gaps(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const Span<const Index> landings = mesh.vertex_attributes[Label::landing].view();
  const auto sample = [=] DEVICE(Index i) -> Query {
    const Simplex v = lining[i / 4];
    if (v[0] == no_index) return {};
    const Point w = weights_of_sample(i % 4, !view.edge_nodes.empty());
    Query query = sample_of(piece_of(view, lining, i / 4), i % 4, w);
    const int corners = vertex_count_of(v);
    for (int k = 0; k < corners; ++k) {
      const int next = (k + 1) % 3;
      if (landings[v[k]] < landing::done) return {};
      if (view.edge_nodes.empty() || next == corners) continue;
      if (landings[view.edge_nodes.node_on(edge_between(v[k], v[next]))] < landing::done) return {};
      query.point =
          query.point + (4 * coordinate(w, k) * coordinate(w, next)) * bend_of(view, v[k], v[next]);
    }
    return query;
  };
  const Buffer<Touch> found = mesh.lining.value().surface->project(
      tabulate<Query>(mesh.device, "gaps", 4 * lining.size(), sample).view());
  const Span<const Touch> touches = found.view();
  const LastingGap lasting(mesh);
  const bool has_caller = static_cast<bool>(mesh.lining->surface->request().options.project);
  return tabulate<double>(mesh.device, "gaps", lining.size(), [=] DEVICE(Index i) {
    const Piece piece = piece_of(view, lining, i);
    // So wide a gap is a wrong answer, as CAD kernels give near the border of a face.
    const bool is_wrong = has_caller && gap_of(touches, i) > longest_side(piece.corners);
    return is_wrong ? 0 : lasting(piece, gap_of(touches, i));
  });
}

Buffer<Byte> mark_cells_at_gaps(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const double tolerance = mesh.lining.value().surface->tolerance();
  if (tolerance == infinity) return {};
  const Buffer<double> measured = measure_gaps(mesh);
  const Span<const double> gaps = measured.view();
  const Buffer<Index> listed =
      select(device, "gaps", gaps.size(), [=] DEVICE(Index i) { return gaps[i] > tolerance; });
  return mark_cells_at(mesh, listed.view());
}

Buffer<Byte> mark_cells_at(DeviceMesh& mesh, Span<const Index> listed) {
  if (listed.empty()) return {};
  Device& device = mesh.device;
  const LiningView lining = mesh.lining.value().view();
  const SimplexTable table(
      device, tabulate<Simplex>(device, "gaps", listed.size(),
                                [=] DEVICE(Index k) { return sorted(lining[listed[k]]); }));
  const SimplexTableView elements = table.view();
  const Span<const Cell> cells = mesh.cells.view();
  return tabulate<Byte>(device, "gaps", cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = cells[cell].vertices;
    for (Corners part = 3; part < all_corners; ++part) {
      if (count_bits(part) > 1 && elements.contains(subsimplex(vertices, part))) return 1;
    }
    return 0;
  });
}

Buffer<Index> first_elements_at_vertices(DeviceMesh& mesh) {
  const LiningView lining = mesh.lining.value().view();
  const EdgeNodesView nodes = mesh.edge_nodes.view();
  Buffer<Index> result = all_ones<Index>(mesh.device, mesh.points.size());
  const Span<Index> firsts = result.span();
  for_each(mesh.device, "lining", lining.size(), [=] DEVICE(Index element) {
    const Simplex v = lining[element];
    for (int k = 0; k < 3 && v[k] != no_index; ++k) {
      atomic_min(firsts[v[k]], element);
      for (int other = 0; other < k && !nodes.empty(); ++other)
        atomic_min(firsts[nodes.node_on(edge_between(v[k], v[other]))], element);
    }
  });
  return result;
}

}  // namespace tetrefine::BACKEND
