#include "kernels/surface/misfit.hpp"

#include "kernels/topology/curved_cell.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The places where a piece is likely to be farthest from the surface.
struct GapSamples {
  bool is_second_order = false;

  [[nodiscard]] HOST_DEVICE Index count() const { return is_second_order ? 10 : 4; }
  [[nodiscard]] DEVICE Index on_a_side() const { return is_second_order ? 2 : 1; }

  /// Those on each side, then at second order one towards each corner, and last the centre.
  [[nodiscard]] DEVICE Point weights(Index k) const {
    if (k == count() - 1) return {1.0 / 3, 1.0 / 3, 1.0 / 3};
    // A cubic that is 0 at the ends and the middle peaks there.
    constexpr double peak = 0.2113;
    const double far = !is_second_order ? 0.5 : k % 2 == 0 ? peak : 1 - peak;
    const Point w = k < 6 ? Point{1 - far, far, 0} : Point{1 - 2 * peak, peak, peak};
    const Index turns = k < 6 ? k / on_a_side() : k - 6;
    return turns == 0 ? w : turns == 1 ? Point{w.z, w.x, w.y} : Point{w.y, w.z, w.x};
  }

  /// On the flat piece.
  [[nodiscard]] DEVICE Query query(const Piece& piece, Index k) const {
    const Triangle& t = piece.corners;
    if (k >= on_a_side() && (piece.part & ridge_bit) != 0) return {};
    const Point w = weights(k);
    return piece.query(t.a + w.y * (t.b - t.a) + w.z * (t.c - t.a));
  }

  /// One that cannot be measured counts as none.
  [[nodiscard]] DEVICE double gap(Span<const Touch> touches, Index piece) const {
    double widest = 0;
    for (const Touch& touch : touches.subspan(count() * size_t{piece}, count())) {
      if (length(touch.offset) < infinity) widest = std::max(widest, length(touch.offset));
    }
    return widest;
  }
};

}  // namespace

Buffer<double> misfits_of(DeviceMesh& mesh, Span<const Piece> pieces) {
  const Surface& surface = *mesh.lining.value().surface;
  const auto sample = [=] DEVICE(Index i) -> Query {
    return GapSamples().query(pieces[i / 4], i % 4);
  };
  const Buffer<Touch> found =
      surface.project(tabulate<Query>(mesh.device, "misfit", 4 * pieces.size(), sample).view());
  const Span<const Touch> touches = found.view();
  const Span<const Facet> facets = surface.reference().facets.view();
  const double tolerance = surface.tolerance();
  const LastingGap lasting(mesh);
  return tabulate<double>(mesh.device, "misfit", pieces.size(), [=] DEVICE(Index i) {
    const double gap = lasting(pieces[i], GapSamples().gap(touches, i)) / tolerance;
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
  const GapSamples samples{!view.edge_nodes.empty()};
  const Index each = samples.count();
  const auto sample = [=] DEVICE(Index i) -> Query {
    const Simplex v = lining[i / each];
    if (v[0] == no_index) return {};
    const Point w = samples.weights(i % each);
    Query query = samples.query(piece_of(view, lining, i / each), i % each);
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
      tabulate<Query>(mesh.device, "gaps", each * lining.size(), sample).view());
  const Span<const Touch> touches = found.view();
  const LastingGap lasting(mesh);
  const bool has_caller = static_cast<bool>(mesh.lining->surface->request().options.project);
  return tabulate<double>(mesh.device, "gaps", lining.size(), [=] DEVICE(Index i) {
    const Piece piece = piece_of(view, lining, i);
    const double gap = samples.gap(touches, i);
    // So wide a gap is a wrong answer, as CAD kernels give near the border of a face.
    const bool is_wrong = has_caller && gap > longest_side(piece.corners);
    return is_wrong ? 0 : lasting(piece, gap);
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
