#include "kernels/surface/excerpt.hpp"

#include <unordered_map>

namespace tetrefine::BACKEND {
namespace {

/// A piece is at most half its length from its surface, and a facet at most its whole length from
/// one that is given.
DEVICE Box widened(const Triangle& t, double share) {
  const double reach = share * longest_side(t);
  return BACKEND::widened(box_of(t.a, t.b, t.c), {reach, reach, reach});
}

/// For each facet, and then for each arc, whether a piece of its patch or ridge is near it.
std::vector<Byte> flag_near(Device& device, const ReferenceView& reference,
                            Span<const Piece> pieces) {
  const auto box_of_piece = [=] DEVICE(Index i) -> Box { return widened(pieces[i].corners, 0.5); };
  const BoxTree built = build_box_tree(device, sequence(device, pieces.size()), box_of_piece);
  const BoxTreeView tree = built.view;
  const size_t facets = reference.facets.size();
  const auto is_needed = [=] DEVICE(Index i) -> Byte {
    Piece own;
    if (i < facets) {
      own = {reference.triangle(i), reference.facets[i].patch};
    } else {
      const Arc arc = reference.arcs[i - facets];
      const Point end = reference.points[arc.ends[1]];
      own = {{reference.points[arc.ends[0]], end, end}, arc.ridge};
    }
    const Box box = widened(own.corners, 1);
    bool is_near = false;
    tree.search(box, [&](Index k) {
      is_near = pieces[k].part == own.part && box_of_piece(k).meets(box);
      return !is_near;
    });
    return is_near ? 1 : 0;
  };
  return tabulate<Byte>(device, "excerpt", facets + reference.arcs.size(), is_needed).to_host();
}

template <class Entry>
void sort_without_repeats(std::vector<Entry>& entries) {
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.number < b.number; });
  entries.erase(std::unique(entries.begin(), entries.end(),
                            [](const Entry& a, const Entry& b) { return a.number == b.number; }),
                entries.end());
}

/// Its points, facets, arcs and quadrics count from 0.
Reference reference_from(Device& device, const Excerpt& excerpt) {
  std::vector<Point> points;
  std::unordered_map<Index, Index> positions;
  const auto renumber = [&](Index& vertex, const Point& point) {
    const auto [entry, is_new] = positions.try_emplace(vertex, points.size());
    if (is_new) points.push_back(point);
    vertex = entry->second;
  };
  std::vector<Facet> facets;
  std::vector<Point> bends;
  std::vector<Quadric> quadrics;
  for (const Excerpt::FacetEntry& entry : excerpt.facets) {
    Facet& facet = facets.emplace_back(entry.facet);
    facet.patch = excerpt.position_of(facet.patch);
    for (int k = 0; k < 3; ++k) {
      renumber(facet.corners.values[k], entry.corners[k]);
      facet.neighbours[k] = excerpt.position_of(facet.neighbours[k]);
      bends.push_back(entry.bends[k]);
    }
    if (facet.shape != Shape::natural) continue;
    facet.fits[0] = quadrics.size();
    quadrics.push_back(entry.quadric);
  }
  std::vector<Arc> arcs;
  for (const Excerpt::ArcEntry& entry : excerpt.arcs) {
    Arc& arc = arcs.emplace_back(entry.arc);
    for (int k = 0; k < 2; ++k) {
      renumber(arc.ends.values[k], entry.ends[k]);
      arc.facets[k] = excerpt.position_of(arc.facets[k]);
    }
  }
  return {.points = {device, points},
          .facets = {device, facets},
          .bends = {device, bends},
          .quadrics = {device, quadrics},
          .arcs = {device, arcs}};
}

}  // namespace

Index Excerpt::position_of(Index facet) const {
  const auto found = std::ranges::lower_bound(facets, facet, {}, &FacetEntry::number);
  return found != facets.end() && found->number == facet ? found - facets.begin() : no_index;
}

std::shared_ptr<const Excerpt> contents_of(const Surface& surface) {
  if (surface.excerpt) return surface.excerpt;
  const Reference& reference = surface.reference();
  const std::vector<Point> points = reference.points.to_host();
  const std::vector<Point> bends = reference.bends.to_host();
  const std::vector<Quadric> quadrics = reference.quadrics.to_host();
  Excerpt all;
  for (const Facet& facet : reference.facets.to_host()) {
    Excerpt::FacetEntry entry{static_cast<Index>(all.facets.size()), facet};
    for (size_t k = 0; k < 3; ++k) {
      entry.corners[k] = points[facet.corners.values[k]];
      if (!bends.empty()) entry.bends[k] = bends[3 * all.facets.size() + k];
    }
    if (facet.shape == Shape::natural) entry.quadric = quadrics[facet.fits[0]];
    all.facets.push_back(entry);
  }
  for (const Arc& arc : reference.arcs.to_host()) {
    all.arcs.push_back(
        {static_cast<Index>(all.arcs.size()), arc, {points[arc.ends[0]], points[arc.ends[1]]}});
  }
  return std::make_shared<const Excerpt>(std::move(all));
}

Excerpt excerpt_for(Device& device, const Surface& surface, const Excerpt& contents,
                    Span<const Piece> pieces) {
  std::vector<Byte> is_needed = flag_near(device, surface.reference().view(), pieces);
  const size_t facets = contents.facets.size();
  Excerpt excerpt;
  for (size_t i = 0; i < contents.arcs.size(); ++i) {
    if (is_needed[facets + i] == 0) continue;
    for (const Index facet : excerpt.arcs.emplace_back(contents.arcs[i]).arc.facets) {
      if (facet != no_index) is_needed[contents.position_of(facet)] = 1;
    }
  }
  // The lowest facet of a patch stands for it, however far it is.
  for (size_t i = facets; i-- > 0;) {
    if (is_needed[i] == 0) continue;
    is_needed[contents.position_of(contents.facets[i].facet.patch)] = 1;
    excerpt.facets.push_back(contents.facets[i]);
  }
  return excerpt;
}

std::shared_ptr<Surface> surface_from(Device& device, const Surface& like, Excerpt excerpt) {
  sort_without_repeats(excerpt.facets);
  sort_without_repeats(excerpt.arcs);
  Reference reference = reference_from(device, excerpt);
  std::vector<Span<const expression::Instruction>> programs;
  for (const auto& program : like.reference().programs)
    programs.push_back(reference.programs.emplace_back(program.clone()).view());
  reference.expressions = {device, programs};
  reference.flatness = like.reference().flatness;
  reference.written = like.reference().written;
  auto surface = std::make_shared<Surface>(device, like.request(), std::move(reference),
                                           like.tags(), like.tolerance());
  surface->excerpt = std::make_shared<const Excerpt>(std::move(excerpt));
  return surface;
}

}  // namespace tetrefine::BACKEND
