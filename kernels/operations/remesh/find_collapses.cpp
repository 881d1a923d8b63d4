#include "kernels/constraints/surface_star.hpp"
#include "kernels/operations/remesh/collapses.hpp"
#include "kernels/operations/remesh/proposals.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The least shape of the cells that a collapse leaves, which it counts. Returns less than `floor`
/// as soon as one is, or is too large.
DEVICE double least_shape_after(const MeshView& mesh, const MeasureView& measure, const Star& star,
                                Index into, double floor, Index& count) {
  double least = 1;
  for (const HalfFace base : star) {
    const Simplex old = mesh.cells[cell_of(base)].vertices;
    if (old.contains(into)) continue;
    least = std::min(least, measure.cell(old.with(face_of(base), into)).shape_if_it_fits());
    if (least < floor) return 0;
    for (int k = 0; k < 3; ++k) {
      const Index end = old[face_corner(face_of(base), k)];
      if (measure.is_too_long(into, end) && !star.joins(mesh, into, end)) return 0;
    }
    ++count;
  }
  return least;
}

DEVICE Collapse best_collapse(const ConstraintsView& constraints, const MeasureView& measure,
                              Seed seed, double min_shape) {
  const MeshView& mesh = constraints.mesh;
  HalfFace scratch[Star::capacity];
  const Star star(LoneThread{}, scratch, mesh, seed.vertex, seed.cell);
  const SurfaceStar surface(constraints, star);
  Collapse best{};
  if (surface.lies_on() == LiesOn::corner) return best;
  const double present = least_shape(LoneThread{}, measure, star, mesh.points[seed.vertex]);
  double to_beat = shape_to_beat(std::min(min_shape, present), 1);
  star.for_each_neighbour(mesh, [&](Index into) {
    const double shortness = measure.shortness(seed.vertex, into);
    if (!(shortness < 1) || !surface.may_slide_towards(into)) return;
    Index count = 0;
    const double least = least_shape_after(mesh, measure, star, into, to_beat, count);
    if (least < to_beat || (least == to_beat && best.bucket_size > 0)) return;
    if (count == 0 || !surface.may_merge(constraints, star, into)) return;
    to_beat = least;
    best = {seed, into, star.size(), merit_of_low(shortness), count};
  });
  return best;
}

}  // namespace

Buffer<Collapse> find_collapses(Worklist& worklist, double min_quality) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const MeasureView measure = worklist.measure.view();
  const double min_shape = shape_of_quality(min_quality);
  const Buffer<Seed> listed = worklist.vertices_to_try(Worklist::Purpose::collapse);
  const Span<const Seed> seeds = listed.view();
  const Span<Byte> awake = worklist.awake();
  const auto attempt = [=] DEVICE(Index i) -> Collapse {
    const Collapse collapse = best_collapse(constraints, measure, seeds[i], min_shape);
    if (collapse.bucket_size == 0) awake[seeds[i].vertex] = 0;
    return collapse;
  };
  return successful(device, tabulate<Collapse>(device, "try collapses", seeds.size(), attempt));
}

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Collapse> collapses) {
  return list_stars(device, mesh, collapses, true);
}

}  // namespace tetrefine::BACKEND
