#include "kernels/surface/shapes.hpp"

#include "kernels/parallel/reduce.hpp"
#include "kernels/surface/neighbourhood.hpp"

namespace tetrefine::BACKEND {
namespace {

template <class Predicate>
Buffer<Byte> flag_joints(Device& device, const FacetGraph& graph, Predicate holds) {
  return tabulate<Byte>(device, "joints", graph.joints.size(),
                        [=] DEVICE(Index joint) { return holds(joint) ? 1 : 0; });
}

Buffer<Byte> flag_open(Device& device, const FacetGraph& graph, double least_cosine) {
  return flag_joints(device, graph,
                     [=] DEVICE(Index joint) { return graph.is_open(joint, least_cosine); });
}

/// For each set of facets, at its root. Integers give the same sum in any order.
Buffer<Word> areas_of_sets(Device& device, const ReferenceView& reference,
                           Span<const Index> roots) {
  const auto area_of = [=] DEVICE(Index facet) -> Tally {
    return Tally::of(area(reference.triangle(facet)));
  };
  const double scale = 0x1p50 / reduce<Tally>(device, "planes", roots.size(), area_of).sum;
  Buffer<Word> result = zeros<Word>(device, roots.size());
  const Span<Word> areas = result.span();
  for_each(device, "planes", roots.size(), [=] DEVICE(Index facet) {
    atomic_add(areas[roots[facet]], static_cast<Word>(scale * area(reference.triangle(facet))));
  });
  return result;
}

DEVICE bool is_flat_face(const ReferenceView& reference, Index facet) {
  const Triangle t = reference.triangle(facet);
  const Point n = unit(normal(t));
  const double edge = longest_side(t);
  bool is_flat = true;
  for (int k = 0; k < 3; ++k)
    is_flat = is_flat && fabs(dot(n, reference.bend(facet, k))) <=
                             reference.exactness(edge).tolerance(n, edge);
  return is_flat;
}

/// Flat pieces that have a flat fan inside, or a facet with only flat fans. The strips of an
/// extruded curve have neither. Those under 1% of their patch are a scan's facets, or mere chance.
void find_planes(Device& device, const FacetGraph& graph, Span<Facet> facets, double least_cosine,
                 bool takes_lone_facets) {
  const Buffer<Byte> open = flag_open(device, graph, least_cosine);
  const Span<const Byte> is_open = open.view();
  const Buffer<Byte> flat = flag_joints(device, graph, [=] DEVICE(Index joint) {
    return is_open[joint] != 0 && graph.joints[joint].is_flat;
  });
  const Buffer<Index> fan_of_corner = connect_corners(device, graph, is_open);
  const Buffer<Index> piece_of_facet = connect_facets(device, graph, flat.view());
  const Buffer<Index> patch_of_facet = connect_facets(device, graph, is_open);
  const Span<const Index> fans = fan_of_corner.view();
  const Span<const Index> pieces = piece_of_facet.view();
  const Span<const Index> patches = patch_of_facet.view();

  Buffer<Byte> flags = zeros<Byte>(device, 2 * fans.size() + pieces.size());
  const Span<Byte> is_bent = flags.span().subspan(0, fans.size());
  const Span<Byte> is_cut_off = flags.span().subspan(fans.size(), fans.size());
  const Span<Byte> is_plane = flags.span().subspan(2 * fans.size(), pieces.size());
  for_each(device, "planes", fans.size(), [=] DEVICE(Index joint) {
    for (const Index fan : {fans[joint], fans[FacetGraph::next(joint)]}) {
      if (is_open[joint] == 0) atomic_store(is_cut_off[fan], 1);
      if (is_open[joint] != 0 && !graph.joints[joint].is_flat) atomic_store(is_bent[fan], 1);
    }
  });
  for_each(device, "planes", pieces.size(), [=] DEVICE(Index facet) {
    bool has_inner = false;
    bool are_all_flat = true;
    int open_sides = 0;
    for (Index corner = 3 * facet; corner < 3 * facet + 3; ++corner) {
      has_inner = has_inner || (is_bent[fans[corner]] == 0 && is_cut_off[fans[corner]] == 0);
      are_all_flat = are_all_flat && is_bent[fans[corner]] == 0;
      open_sides += is_open[corner];
    }
    if ((has_inner || are_all_flat) && (takes_lone_facets || open_sides > 1) &&
        is_flat_face(graph.reference, facet))
      atomic_store(is_plane[pieces[facet]], 1);
  });

  const Buffer<Word> piece_areas = areas_of_sets(device, graph.reference, pieces);
  const Buffer<Word> patch_areas = areas_of_sets(device, graph.reference, patches);
  const Span<const Word> of_piece = piece_areas.view();
  const Span<const Word> of_patch = patch_areas.view();
  for_each(device, "planes", pieces.size(), [=] DEVICE(Index facet) {
    if (facets[facet].shape == Shape::unknown && is_plane[pieces[facet]] != 0 &&
        100 * of_piece[pieces[facet]] >= of_patch[patches[facet]])
      facets[facet].shape = Shape::plane;
  });
}

/// Appends a quadric for each fan of the facets that have no shape, and gives it to their corners.
void fit_fans(Device& device, Reference& reference, Span<const Joint> joints, double least_cosine,
              Shape shape) {
  const FacetGraph graph{reference.view(), joints};
  const Buffer<Byte> open = flag_open(device, graph, least_cosine);
  const Span<const Byte> is_open = open.view();
  const Buffer<Index> fan_of_corner = connect_corners(device, graph, is_open);
  const Span<const Index> fans = fan_of_corner.view();
  const Buffer<Index> listed = select(device, "fit", fans.size(), [=] DEVICE(Index corner) {
    return fans[corner] == corner && graph.shape_at(corner) == Shape::unknown;
  });
  const Span<const Index> roots = listed.view();
  const size_t first = reference.quadrics.size();
  reference.quadrics.resize(first + roots.size());
  const Span<Quadric> quadrics = reference.quadrics.span();
  for_each(device, "fit", roots.size(), [=] DEVICE(Index i) {
    const Neighbourhood near(graph, is_open, roots[i]);
    quadrics[first + i] = shape == Shape::natural ? near.natural() : near.smooth();
  });

  const Span<Facet> facets = reference.facets.span();
  const Index first_taken = find_first(device, "fit", facets.size(), [=] DEVICE(Index index) {
    Facet& facet = facets[index];
    if (facet.shape != Shape::unknown) return false;
    for (int k = 2; k >= 0; --k) {
      const auto fit = static_cast<Index>(first + partition_point(roots.size(), [&](size_t i) {
                                            return roots[i] < fans[3 * index + k];
                                          }));
      if (shape == Shape::natural && quadrics[fit].trust == 0) continue;
      facet.fits[shape == Shape::natural ? 0 : k] = fit;
      facet.shape = shape;
    }
    return facet.shape == shape;
  });
  if (first_taken == no_index) reference.quadrics.resize(first);
}

/// Whether the facet across a joint lies on the natural quadric of the one that has the joint.
DEVICE bool goes_on_across(const FacetGraph& graph, Index joint) {
  const ReferenceView& reference = graph.reference;
  const Quadric& quadric = reference.quadrics[reference.facets[joint / 3].fits[0]];
  const Index other = graph.joints[joint].other / 3;
  for (Index corner = 3 * other; corner < 3 * other + 3; ++corner) {
    const Point point = graph.point_at(corner);
    // A fit is less sure beyond its samples.
    const double reach = 2 * quadric.radius + distance(point, quadric.origin);
    const double slack = reference.exactness(reach).tolerance(quadric.normal_at(point), reach) *
                         reach / quadric.radius;
    if (!(quadric.distance_to(point) <= slack)) return false;
  }
  return true;
}

/// Spreads them to the facets near other shapes, and to those of small groups.
void grow_naturals(Device& device, const FacetGraph& graph, Span<Facet> facets,
                   double least_cosine) {
  Buffer<Index> offered(device, facets.size());
  const Span<Index> offers = offered.span();
  const auto find_offer = [=] DEVICE(Index facet) -> bool {
    offers[facet] = no_index;
    for (Index k = 3 * facet; k < 3 * facet + 3 && facets[facet].shape == Shape::unknown; ++k) {
      const Joint& joint = graph.joints[k];
      if (!joint.is_seam && joint.cosine > least_cosine &&
          graph.shape_at(joint.other) == Shape::natural && goes_on_across(graph, joint.other))
        offers[facet] = std::min(offers[facet], facets[joint.other / 3].fits[0]);
    }
    return offers[facet] != no_index;
  };
  while (find_first(device, "grow", facets.size(), find_offer) != no_index) {
    for_each(device, "grow", facets.size(), [=] DEVICE(Index facet) {
      if (offers[facet] == no_index) return;
      facets[facet].shape = Shape::natural;
      facets[facet].fits[0] = offers[facet];
    });
  }
}

DEVICE bool is_smooth(const FacetGraph& graph, Index index, const Smoothness& smoothness) {
  const Joint& joint = graph.joints[index];
  const Shape shape = graph.shape_at(index);
  if (joint.is_border || shape != graph.shape_at(joint.other)) return false;
  switch (shape) {
    case Shape::plane:
      return joint.is_flat;
    case Shape::natural:
      return joint.cosine > smoothness.exact &&
             (goes_on_across(graph, index) || goes_on_across(graph, joint.other));
    case Shape::expression:
      return joint.cosine > smoothness.exact;
    case Shape::level:
      // A cut leaves needles, which tilt.
      return joint.cosine > 0;
    default:
      return smoothness.is_curved && joint.cosine > smoothness.estimated;
  }
}

void join_patches(Device& device, const FacetGraph& graph, Span<Facet> facets,
                  const Smoothness& smoothness) {
  const Buffer<Byte> smooth = flag_joints(
      device, graph, [=] DEVICE(Index joint) { return is_smooth(graph, joint, smoothness); });
  const Span<const Byte> is_joined = smooth.view();
  const Buffer<Index> patch_of_facet = connect_facets(device, graph, is_joined);
  const Span<const Index> patches = patch_of_facet.view();
  for_each(device, "patches", facets.size(), [=] DEVICE(Index facet) {
    facets[facet].patch = patches[facet];
    for (Index k = 0; k < 3; ++k) {
      const Index other = graph.joints[3 * facet + k].other;
      facets[facet].ridge_sides |= is_joined[3 * facet + k] == 0 ? 1 << k : 0;
      if (other != no_index && patches[other / 3] == patches[facet])
        facets[facet].neighbours[k] = other / 3;
    }
  });
}

}  // namespace

void find_shapes(Device& device, Reference& reference, Span<const Joint> joints,
                 const Smoothness& smoothness) {
  const Span<Facet> facets = reference.facets.span();
  // What the first turn takes away leaves the second smaller patches, such as fillets.
  for (int turn = 0; turn < 2 && smoothness.is_curved; ++turn) {
    const double cosine = turn == 0 ? smoothness.exact : smoothness.estimated;
    find_planes(device, {reference.view(), joints}, facets, cosine, turn > 0);
    fit_fans(device, reference, joints, cosine, Shape::natural);
    grow_naturals(device, {reference.view(), joints}, facets, cosine);
  }
  if (smoothness.is_curved && reference.bends.empty())
    fit_fans(device, reference, joints, smoothness.estimated, Shape::estimate);
  const ReferenceView view = reference.view();
  for_each(device, "patches", facets.size(), [=] DEVICE(Index facet) {
    if (facets[facet].shape != Shape::unknown) return;
    facets[facet].shape =
        !smoothness.is_curved && is_flat_face(view, facet) ? Shape::plane : Shape::own;
  });
  join_patches(device, {view, joints}, facets, smoothness);
}

}  // namespace tetrefine::BACKEND
