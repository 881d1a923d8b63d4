#include "kernels/operations/insert/placed_points.hpp"

#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {
namespace {

struct StatusCounts {
  Index counts[point_status_count] = {};

  DEVICE void add(const StatusCounts& other) {
    for (size_t i = 0; i < point_status_count; ++i) counts[i] += other.counts[i];
  }
};

/// A point that still waits was overtaken by a cancellation.
DEVICE PointState outcome_of(const PointState& state) {
  return state.stage == Stage::done ? state : PointState::done(no_index, PointStatus::failed);
}

}  // namespace

Receipts count_statuses(Device& device, Buffer<PointReceipt> receipts) {
  const Span<const PointReceipt> all = receipts.view();
  const auto total = reduce<StatusCounts>(device, "count", all.size(), [=] DEVICE(Index i) {
    const auto status = static_cast<size_t>(all[i].status);
    StatusCounts one;
    for (size_t k = 0; k < point_status_count; ++k) one.counts[k] = k == status ? 1 : 0;
    return one;
  });
  Receipts result{std::move(receipts), {}};
  std::copy_n(total.counts, point_status_count, result.counts.begin());
  return result;
}

void note_inserted(Device& device, Span<const PointState> states, Span<Index> fates) {
  for_each(device, "receipts", states.size(), [=] DEVICE(Index i) {
    const Index vertex = outcome_of(states[i]).place;
    if (vertex != no_index) atomic_store(fates[vertex], fate::inserted);
  });
}

Receipts write_receipts(DeviceMesh& mesh, Span<const Point> given, PlacedPoints& points) {
  Device& device = mesh.device;
  const Span<const Point> vertices = mesh.points.view();
  const double scale = 1 / mesh.magnification;
  const PlacedPointsView placed = points.view();
  // Scattering the places and gathering the states moves far less than scattering the receipts.
  const Buffer<Index> inverse = inverse_of(device, placed.ids);
  const Span<const Index> places = inverse.view();
  const bool has_adopted = !points.unused.matches.empty();
  Buffer<PointReceipt> result =
      tabulate<PointReceipt>(device, "receipts", given.size(), [=] DEVICE(Index k) {
        const PointState state = outcome_of(placed.states[places[k]]);
        const auto status = state.status();
        const bool may_be_away =
            status == PointStatus::merged || (has_adopted && state.place != no_index);
        return PointReceipt{state.place, status,
                            may_be_away ? scale * distance(given[k], vertices[state.place]) : 0};
      });
  const Span<PointReceipt> receipts = result.span();
  const Span<const Index> doubtful = points.doubtful.view();
  for_each(device, "receipts", doubtful.size(), [=] DEVICE(Index k) {
    const Index i = doubtful[k];
    PointReceipt& receipt = receipts[placed.ids[i]];
    if (receipt.status == PointStatus::merged) return;
    receipt.distance = scale * distance(given[placed.ids[i]], placed.positions[i]);
  });
  return count_statuses(device, std::move(result));
}

}  // namespace tetrefine::BACKEND
