#include "engine/steps/insertion.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/cavity_insertion.hpp"
#include "engine/steps/curving.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/operations/curve/footings.hpp"
#include "kernels/operations/insert/candidates.hpp"
#include "kernels/operations/insert/relocation.hpp"
#include "kernels/operations/place/placement.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/misfit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Inserts the points of one pass. In each round every cell with waiting points proposes one.
class FractureInsertion final : public Operation {
 public:
  FractureInsertion(DeviceMesh& mesh, Claims& claims, PlacedPoints& points, Stage pass)
      : mesh_(mesh),
        claims_(claims),
        placed_(points),
        points_(points.view()),
        waiting_(mesh.device, points_, pass) {}

  std::optional<Proposal> propose(Index round) override {
    if (waiting_.empty()) return std::nullopt;
    const MeshView mesh = mesh_.view();
    candidates_ = {};
    candidates_ = propose_by_cell(mesh_.device, mesh, points_, waiting_, round);
    if (waiting_.empty()) return std::nullopt;
    Buffer<Index> ids = std::move(candidates_.ids);
    Buffer<Index> starts =
        mesh_.has_twins() ? echo_candidates(mesh_, points_, candidates_) : Buffer<Index>();
    Proposal proposal{build_buckets(mesh_.device, mesh, candidates_.splits.view()),
                      waiting_.size()};
    // Points on edges often meet, and take exact arithmetic to propose again.
    proposal.buckets.are_dear = proposal.buckets.cells.size() > 2 * proposal.buckets.size();
    if (!starts.empty()) {
      const Families& families =
          proposal.families.emplace(mesh_.device, proposal.buckets.view(), std::move(starts));
      fail_candidates(mesh_.device, points_, candidates_,
                      list_failed(mesh_.device, families).view());
    }
    (proposal.families ? proposal.families->joined : proposal.buckets).keys = std::move(ids);
    return proposal;
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) override {
    Device& device = mesh_.device;
    NewVertices added = promote_winners(mesh_, placed_, candidates_, winners);
    candidates_.points = {};
    const Fracture done = fracture(
        mesh_, claims_, {candidates_.splits.view(), buckets, winners, added.numbers.view()},
        {{std::move(added.rows)}});

    const Device::Phase relocating(device, "relocate");
    relocate_points(device, mesh_.view(), done.view(), points_, waiting_);
  }

 private:
  DeviceMesh& mesh_;
  Claims& claims_;
  PlacedPoints& placed_;
  PlacedPointsView points_;
  WaitingPoints waiting_;
  Candidates candidates_;
};

/// Most points split one cell into four.
size_t cells_for_fracture(size_t point_count) { return 3 * point_count + point_count / 128; }

Receipts insert_into_facets(Step& step, DeviceMesh& mesh, Claims& claims, Span<const Point> given,
                            const InsertOptions& options) {
  Device& device = mesh.device;
  const size_t count = given.size();
  const size_t added = options.delaunay ? cells_for_delaunay(count) : cells_for_fracture(count);
  mesh.try_to_reserve(mesh.points.size() + count, mesh.cells.size() + added);
  const Device::Phase locating(device, "locate");
  const QueryPoints query(mesh, given, options.snap_distance);
  PlacedPoints placed = place_points(mesh, query);
  // One on a face or an edge adds up to twice as many, and now is the cheapest time to move.
  mesh.try_to_reserve(0, mesh.cells.size() + 3 * (count + placed.doubtful.size()));
  for (const Stage pass :
       {Stage::surface_edge, Stage::surface_triangle, Stage::demoted, Stage::free}) {
    // Cavities have no echoes, and a demoted point may still split a twin.
    if (pass == Stage::demoted && !(options.delaunay && mesh.has_twins())) continue;
    if (options.delaunay && (pass == Stage::free || !mesh.has_twins())) {
      insert_by_cavities(mesh, claims, step, placed, pass);
    } else {
      FractureInsertion insertion(mesh, claims, placed, pass);
      step.run(insertion);
    }
  }

  const Device::Phase finishing(device, "finish");
  placed.point_to_origin = {};
  placed.origins = {};
  if (mesh.first_inserted) note_inserted(device, placed.states.view(), fates_of(mesh));
  return write_receipts(mesh, query.view(), placed);
}

/// Returns the receipts of the points that have become vertices; the others have none.
Buffer<PointReceipt> insert_footings(Step& step, DeviceMesh& mesh, Claims& claims,
                                     Span<const Point> given, const InsertOptions& options) {
  Device& device = mesh.device;
  Buffer<PointReceipt> result = all_ones<PointReceipt>(device, given.size());
  const Span<PointReceipt> receipts = result.span();
  const Tolerances tolerances(bounding_box(mesh), 0x1p-1074, mesh.coordinate_epsilon,
                              options.snap_distance);
  const Buffer<Byte> on_lining = find_points_on_lining(mesh, tolerances, given);
  Buffer<Point> aims(device, 0);
  // Later footings can uncover a point that was under the facets, so those are gone over again.
  for (const int dimension : {1, 2, 2, 2}) {
    const Word revision = mesh.revision;
    Buffer<Index> waiting = select(device, "footings", given.size(),
                                   [=] DEVICE(Index i) { return receipts[i].vertex == no_index; });
    // Equal points stay a crowd for ever.
    for (int halvings = 0; !waiting.empty() && !step.is_cancelled();) {
      Footings found =
          find_footings(mesh, dimension, tolerances, given, on_lining.view(), waiting.view());
      if (!found.crowded.empty() && halvings++ < 30) {
        const Buffer<Byte> marks = mark_cells_at(mesh, found.crowded.view());
        const std::unique_ptr<Goal> goal = marked_goal(mesh, marks.view());
        Bisection bisection(mesh, claims, *goal, ~size_t{0});
        step.run(bisection);
      } else if (const Span<const Footing> footings = found.chosen.view(); !footings.empty()) {
        const Buffer<Point> feet = tabulate<Point>(
            device, "footings", footings.size(), [=] DEVICE(Index i) { return footings[i].foot; });
        const auto first_new = static_cast<Index>(mesh.points.size());
        const Receipts inserted =
            insert_into_facets(step, mesh, claims, feet.view(), {.delaunay = options.delaunay});
        scale_points(device, mesh.points.span(), 1 / std::exchange(mesh.magnification, 1));
        take_footings(mesh, footings, inserted.receipts.view(), first_new, receipts, aims);
        waiting = std::move(found.waiting);
      } else {
        break;
      }
      land_fully(step, mesh, {.aims = aims.view()});
    }
    if (dimension == 2 && mesh.revision == revision) break;
  }
  fail_stranded_points(mesh, given, receipts);
  return result;
}

Receipts insert_into_curved(Step& step, DeviceMesh& mesh, Claims& claims, Span<const Point> given,
                            const InsertOptions& options) {
  Device& device = mesh.device;
  const Buffer<PointReceipt> on_surfaces = insert_footings(step, mesh, claims, given, options);
  const Span<const PointReceipt> early = on_surfaces.view();
  const Buffer<Index> listed = select(device, "footings", given.size(), [=] DEVICE(Index i) {
    return early[i].vertex == no_index && early[i].status != PointStatus::failed;
  });
  mesh.first_inserted = mesh.points.size();
  const Receipts others =
      insert_into_facets(step, mesh, claims, gather(device, given, listed.view()).view(), options);
  Buffer<PointReceipt> result = on_surfaces.clone();
  const Span<PointReceipt> receipts = result.span();
  scatter(device, others.receipts.view(), listed.view(), receipts);
  settle(mesh);
  land_fully(step, mesh);
  const Span<const Point> points = mesh.points.view();
  for_each(device, "receipts", given.size(), [=] DEVICE(Index i) {
    if (receipts[i].vertex != no_index)
      receipts[i].distance = distance(given[i], points[receipts[i].vertex]);
  });
  return count_statuses(device, std::move(result));
}

}  // namespace

InsertResult insert_points(DeviceMesh& mesh, Claims& claims, const MatrixView& points,
                           const InsertOptions& options) {
  const Borrowed<Point> given = borrow_points(mesh, points, options.snap_distance);
  Step step(mesh, claims, options.step);
  part_twins(step, mesh, claims);
  if (!mesh.lining) mesh.first_inserted = mesh.points.size();
  Receipts receipts = (mesh.lining ? insert_into_curved : insert_into_facets)(
      step, mesh, claims, given.view(), options);
  return {step.finish(), publish(mesh.device, std::move(receipts.receipts)), receipts.counts};
}

}  // namespace tetrefine::BACKEND
