#include "kernels/round/stored_values.hpp"

#include "kernels/parallel/partition.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Resizing {
  Index patch;
  double before;
  double after;

  /// The part of the new element that its old value fills.
  [[nodiscard]] DEVICE double kept() const { return std::min(1.0, before / after); }
};

/// One component of a field, on the elements of one winner.
struct Pool {
  Span<const Index> members;
  Span<const Resizing> sizes;
  double* values;
  size_t stride;

  /// Corrects the elements of one patch. Returns the next higher patch, or `no_index`.
  [[nodiscard]] DEVICE Index conserve(Index patch) const {
    Index next_patch = no_index;
    double pooled = 0;
    double least = infinity;
    double most = -infinity;
    for (const Index i : members) {
      if (sizes[i].patch > patch) next_patch = std::min(next_patch, sizes[i].patch);
      if (sizes[i].patch != patch) continue;
      pooled += sizes[i].before * values[i * stride];
      least = std::min(least, values[i * stride]);
      most = std::max(most, values[i * stride]);
    }
    double lacking = 0;
    for (const Index i : members) {
      if (sizes[i].patch != patch) continue;
      pooled -= sizes[i].kept() * sizes[i].after * values[i * stride];
      lacking += (1 - sizes[i].kept()) * sizes[i].after;
    }
    // Values that are not finite have no integral to keep, and are copied instead of spread.
    if (!(lacking > 0 && fabs(pooled) < infinity)) return next_patch;
    const auto in_range = [&](double value) { return std::max(least, std::min(most, value)); };
    const double mean = in_range(pooled / lacking);
    for (const Index i : members) {
      double& value = values[i * stride];
      if (sizes[i].patch == patch) value = in_range(value + (1 - sizes[i].kept()) * (mean - value));
    }
    return next_patch;
  }
};

}  // namespace

void conserve_stored_values(DeviceMesh& mesh, const StoredSimplices& stored,
                            Span<const Index> elements, Span<const StoredEdit> edits,
                            Attributes& copies) {
  Device& device = mesh.device;
  const Span<const Point> points = mesh.points.view();
  const Span<const Simplex> simplices = stored.simplices.view();
  const Span<const Index> patches = copies[Label::patch].view();
  const Buffer<Resizing> resizings =
      tabulate<Resizing>(device, "conserve", edits.size(), [=] DEVICE(Index i) {
        const Simplex old = simplices[elements[i]];
        return Resizing{patches[i], size_of_stored(corners_at(points, old), old), edits[i].size};
      });
  Buffer<Index> winners = tabulate<Index>(device, "conserve", edits.size(),
                                          [=] DEVICE(Index i) { return edits[i].winner; });
  const Runs by_winner =
      group_into_runs(device, winners, sequence(device, edits.size()), mesh.cells.size());

  const Span<const Resizing> sizes = resizings.view();
  const Span<const Index> members = by_winner.items.view();
  const Span<const Index> offsets = by_winner.offsets.view();
  for (DeviceField& field : copies.fields()) {
    auto* reals = std::get_if<DeviceField::Reals>(&field.values);
    if (reals == nullptr) continue;
    double* values = reals->data();
    const size_t width = field.width;
    for_each(device, "conserve", by_winner.size(), [=] DEVICE(Index run) {
      for (size_t k = 0; k < width; ++k) {
        const Pool pool{members.subspan(offsets[run], offsets[run + 1] - offsets[run]), sizes,
                        values + k, width};
        for (Index patch = 0; patch != no_index;) patch = pool.conserve(patch);
      }
    });
  }
}

}  // namespace tetrefine::BACKEND
