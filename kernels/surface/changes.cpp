#include "kernels/surface/changes.hpp"

#include "kernels/surface/misfit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// One element of the lining, and what a candidate would make of it.
struct Replacement {
  Index candidate;
  Index element;
  Piece piece;
  /// The end that all the candidate's new edges have, and the other ends of those in this element.
  Simplex new_edges{no_index, no_index, no_index, no_index};
};

/// Across a groove, positive cells do not show that a new edge is there already, or that another
/// candidate makes it too. Such a one fits not at all.
void refuse_doubled_edges(DeviceMesh& mesh, Span<const Replacement> all, Span<double> fits) {
  Device& device = mesh.device;
  const auto edge_at = [=] DEVICE(Index i) -> Simplex {
    const Simplex ends = all[i / 2].new_edges;
    const Index end = ends[1 + static_cast<int>(i % 2)];
    return end == no_index ? lone_vertex(no_index) : edge_between(ends[0], end);
  };
  const SimplexTable table(device, tabulate<Simplex>(device, "misfit", 2 * all.size(), edge_at));
  const SimplexTableView edges = table.view();
  Buffer<Byte> flags = zeros<Byte>(device, edges.keys.size());
  const Span<Byte> is_there = flags.span();
  const LiningView lining = mesh.lining.value().view();
  for_each(device, "misfit", lining.size(), [=] DEVICE(Index element) {
    const Simplex v = lining[element];
    for (int k = 0; k < 3; ++k) {
      const Index entry = edges.find(edge_between(v[k], v[(k + 1) % 3]));
      if (entry != no_index) atomic_store(is_there[entry], 1);
    }
  });
  for_each(device, "misfit", is_there.size(), [=] DEVICE(Index i) {
    const Index first = edges.find(edges.keys[i]);
    if (first != no_index &&
        (is_there[first] != 0 || all[first / 2].candidate != all[i / 2].candidate))
      atomic_min_length(fits[all[i / 2].candidate], 0);
  });
}

/// For each candidate the inverse of its worst misfit, so that threads can take the least.
void note_worst(DeviceMesh& mesh, Span<const Replacement> all, const Buffer<Piece>& pieces,
                Span<double> fits) {
  const Buffer<double> measured = misfits_of(mesh, pieces.view());
  const Span<const double> misfits = measured.view();
  for_each(mesh.device, "misfit", all.size(),
           [=] DEVICE(Index i) { atomic_min_length(fits[all[i].candidate], 1 / misfits[i]); });
}

Buffer<double> filled(Device& device, size_t count, double value) {
  return tabulate<double>(device, "misfit", count, [=] DEVICE(Index /*i*/) { return value; });
}

/// `fits` holds what is known of each candidate so far.
Buffer<Byte> judge(DeviceMesh& mesh, Span<const Replacement> all, Span<double> fits) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  note_worst(
      mesh, all,
      tabulate<Piece>(device, "misfit", all.size(), [=] DEVICE(Index i) { return all[i].piece; }),
      fits);
  refuse_doubled_edges(mesh, all, fits);
  Buffer<double> before = filled(device, fits.size(), 1);
  const auto old_piece = [=] DEVICE(Index i) -> Piece {
    const double fit = fits[all[i].candidate];
    return fit > 0 && fit < 1 ? piece_of(view, lining, all[i].element) : Piece{};
  };
  note_worst(mesh, all, tabulate<Piece>(device, "misfit", all.size(), old_piece), before.span());
  const Span<const double> least = before.view();
  return tabulate<Byte>(device, "misfit", fits.size(),
                        [=] DEVICE(Index i) { return fits[i] < least[i] ? 1 : 0; });
}

Buffer<Replacement> replacements_of(DeviceMesh& mesh, Span<const Slide> slides) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  Buffer<Index> vertex_to_slide = all_ones<Index>(device, view.points.size());
  const Span<Index> owners = vertex_to_slide.span();
  for_each(device, "misfit", slides.size(), [=] DEVICE(Index i) {
    if (slides[i].vertex != no_index) owners[slides[i].vertex] = i;
  });
  const Buffer<Index> listed = select(device, "misfit", 3 * lining.size(), [=] DEVICE(Index i) {
    const Index vertex = lining[i / 3][static_cast<int>(i % 3)];
    return vertex != no_index && owners[vertex] != no_index;
  });
  const Span<const Index> corners = listed.view();
  return tabulate<Replacement>(device, "misfit", corners.size(), [=] DEVICE(Index k) {
    const Index element = corners[k] / 3;
    const auto corner = static_cast<int>(corners[k] % 3);
    const Simplex vertices = lining[element];
    Replacement replacement{owners[vertices[corner]], element};
    const Slide slide = slides[replacement.candidate];
    if (slide.into != no_index && vertices.contains(slide.into)) return replacement;
    const Tetrahedron moved = corners_at(view.points, vertices).with(corner, slide.target);
    replacement.piece = {{moved[0], moved[1], moved[vertex_count_of(vertices) - 1]},
                         lining.part_of(element)};
    for (int side = 1; side <= 2 && slide.into != no_index; ++side) {
      const Index end = vertices[(corner + side) % 3];
      if (end == no_index || lining.find({slide.vertex, slide.into, end, no_index}) != no_index)
        continue;
      replacement.new_edges = replacement.new_edges.with(0, slide.into).with(side, end);
    }
    return replacement;
  });
}

}  // namespace

void project_slides(DeviceMesh& mesh, Span<Slide> slides) {
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const Buffer<Index> first_elements = first_elements_at_vertices(mesh);
  const Span<const Index> elements = first_elements.view();
  const auto query_for = [=] DEVICE(Index i) -> Query {
    const Slide slide = slides[i];
    if (slide.vertex == no_index || elements[slide.vertex] == no_index) return {};
    return piece_of(view, lining, elements[slide.vertex]).query(slide.target);
  };
  const Buffer<Touch> found = mesh.lining.value().surface->project(
      tabulate<Query>(mesh.device, "project", slides.size(), query_for).view());
  const Span<const Touch> touches = found.view();
  for_each(mesh.device, "project", slides.size(), [=] DEVICE(Index i) {
    const Point target = slides[i].target + touches[i].offset;
    slides[i].target = is_in_range(target) ? target : view.points[slides[i].vertex];
  });
}

Buffer<Byte> find_misfits(DeviceMesh& mesh, Span<const Slide> slides) {
  Device& device = mesh.device;
  const Buffer<Replacement> listed = replacements_of(mesh, slides);
  const Span<const Replacement> all = listed.view();
  if (all.empty()) return zeros<Byte>(device, slides.size());
  // The samples of the new facets would miss a tip that is cut off, so the old place counts too.
  Buffer<double> values = filled(device, slides.size(), infinity);
  const Span<double> fits = values.span();
  const Span<const Point> points = mesh.points.view();
  const LastingGap lasting(mesh);
  for_each(device, "misfit", all.size(), [=] DEVICE(Index i) {
    if (all[i].piece.part == no_index) return;
    const Point old = points[slides[all[i].candidate].vertex];
    atomic_min_length(fits[all[i].candidate],
                      lasting(all[i].piece, length(offset_to_triangle(all[i].piece.corners, old))));
  });
  const double tolerance = mesh.lining.value().surface->tolerance();
  for_each(device, "misfit", fits.size(),
           [=] DEVICE(Index i) { fits[i] = fits[i] < infinity ? tolerance / fits[i] : infinity; });
  return judge(mesh, all, fits);
}

Buffer<Byte> find_misfits(DeviceMesh& mesh, Span<const Simplex> flips) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const Buffer<Index> listed = select(device, "misfit", flips.size(),
                                      [=] DEVICE(Index i) { return flips[i][2] != no_index; });
  const Span<const Index> chosen = listed.view();
  if (chosen.empty()) return zeros<Byte>(device, flips.size());
  const auto replace = [=] DEVICE(Index i) -> Replacement {
    const Simplex quad = flips[chosen[i / 2]];
    const auto end = static_cast<int>(i % 2);
    const Index element = lining.find({quad[0], quad[1], quad[2 + end], no_index});
    const Simplex old = lining[element];
    return {chosen[i / 2],
            element,
            {view.triangle(old.with(old.find(quad[end]), quad[3 - end])), lining.part_of(element)},
            edge_between(quad[2], quad[3])};
  };
  return judge(mesh, tabulate<Replacement>(device, "misfit", 2 * chosen.size(), replace).view(),
               filled(device, flips.size(), infinity).span());
}

}  // namespace tetrefine::BACKEND
