#pragma once

// A candidate has `bucket_size`, which is 0 if its attempt failed, and `merit`.

#include "kernels/operations/remesh/worklist.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/topology/star.hpp"

namespace tetrefine::BACKEND {

/// No change makes a worse cell. Below this, rounding could hide that it is worse than the old.
inline constexpr double least_new_shape = 0x1p-40;

/// A cell under this quality is poor, and so is one under that shape.
inline constexpr double poor_quality = 0.3;
inline constexpr double poor_shape = 0.16431676725154984;

/// What a bucket's least shape must pass to count as raised by the factor `gain`.
DEVICE inline double shape_to_beat(double least, double gain) {
  return std::max(least * gain, +least_new_shape);
}

/// Of a star whose vertex is at `position`. It may stop at one that is no more than `floor`.
template <class Lanes>
DEVICE double least_shape(const Lanes& team, const MeasureView& measure, const Star& star,
                          const Point& position, double floor = 0) {
  double least = 1;
  for (Index k = team.lane; k < star.size() && least > floor; k += Lanes::size)
    least =
        std::min(least, measure.cell(cell_of(star[k])).with(face_of(star[k]), position).shape());
  return team.min(least);
}

/// The most for a value of 0, and the least for 1.
DEVICE inline Index merit_of_low(double value) {
  return static_cast<Index>((1 - std::min(value, 1.0)) * ((1 << merit_bits) - 1));
}

template <class Candidate>
[[nodiscard]] Buffer<Candidate> successful(Device& device, const Buffer<Candidate>& attempts) {
  const Span<const Candidate> all = attempts.view();
  const Buffer<Index> kept = select(device, "keep candidates", all.size(),
                                    [=] DEVICE(Index i) { return all[i].bucket_size > 0; });
  return gather(device, all, kept.view());
}

/// Drops the last of those that add cells, until all together add no more than `room`.
template <class Candidate>
void keep_those_that_fit(Device& device, Buffer<Candidate>& candidates, size_t room) {
  if (room > max_mesh_size) return;
  const Span<const Candidate> all = candidates.view();
  const auto added = lay_out<Word>(device, "budget", all.size(),
                                   [=] DEVICE(Index i) { return all[i].added_cells(); });
  if (added.total <= room) return;
  const Span<const Word> before = added.starts.view();
  const Buffer<Index> kept = select(device, "budget", all.size(), [=] DEVICE(Index i) {
    return before[i + 1] <= room || before[i + 1] == before[i];
  });
  candidates = gather(device, all, kept.view());
}

template <class Candidate>
void put_to_rest(Worklist& worklist, Span<const Candidate> candidates, Purpose purpose) {
  const Wakefulness state = worklist.wakefulness();
  for_each(worklist.mesh.device, "echoes", candidates.size(),
           [=] DEVICE(Index i) { state.rest(candidates[i].seed.vertex, purpose); });
}

/// The entry of a ring for the cell beyond a face.
DEVICE inline Index cell_beyond(const MeshView& mesh, HalfFace face) {
  const HalfFace other = mesh.across(face);
  return other == no_index ? no_index : cell_of(other);
}

/// The buckets of candidates with a `seed`. A change that keeps the cells' links needs no ring.
template <class Candidate>
[[nodiscard]] Buckets list_stars(Device& device, const MeshView& mesh,
                                 Span<const Candidate> candidates, bool has_ring) {
  BucketLayout layout(device, candidates.size(), [=] DEVICE(Index i) {
    return candidates[i].bucket_size * (has_ring ? 2 : 1);
  });
  const BucketLayout::Writer buckets = layout.writer();
  const auto list = [=] DEVICE(const Team& team, Index i) {
    if (candidates[i].bucket_size == 0) return buckets.set(i, 0, 0);
    const Seed seed = candidates[i].seed;
    const Star star(team, team.scratch, mesh, seed.vertex, seed.cell);
    if (team.lane == 0) buckets.set(i, star.size(), candidates[i].merit);
    Index* cells = buckets.cells_of(i);
    for (Index k = team.lane; k < star.size(); k += Team::size) {
      cells[k] = cell_of(star[k]);
      if (has_ring) cells[star.size() + k] = cell_beyond(mesh, star[k]);
    }
  };
  for_each_team<TeamNeeds<Star::capacity, 40>>(device, "list buckets", candidates.size(), list);
  return layout.take(true);
}

}  // namespace tetrefine::BACKEND
