#include "engine/steps/insertion.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/cavity_insertion.hpp"
#include "engine/steps/step.hpp"
#include "kernels/mesh/removed_vertices.hpp"
#include "kernels/operations/insert/candidates.hpp"
#include "kernels/operations/insert/relocation.hpp"
#include "kernels/operations/place/placement.hpp"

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
    Buckets buckets = build_buckets(mesh_.device, mesh, candidates_.splits.view());
    buckets.keys = std::move(candidates_.ids);
    return Proposal{std::move(buckets), waiting_.size()};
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

}  // namespace

InsertResult insert_points(DeviceMesh& mesh, Claims& claims, const MatrixView& points,
                           const InsertOptions& options) {
  Device& device = mesh.device;
  if (!mesh.edge_nodes.empty()) {
    throw InvalidInput("points cannot be inserted into a second-order mesh");
  }
  const Borrowed<Point> given = borrow_points(mesh, points, options.snap_distance);
  const size_t count = given.view().size();
  const size_t added = options.delaunay ? cells_for_delaunay(count) : cells_for_fracture(count);
  mesh.try_to_reserve(mesh.points.size() + count, mesh.cells.size() + added);
  const Device::Phase locating(device, "locate");
  const QueryPoints query(mesh, given.view(), options.snap_distance);
  PlacedPoints placed = place_points(mesh, query);
  // One on a face or an edge adds up to twice as many, and now is the cheapest time to move.
  mesh.try_to_reserve(0, mesh.cells.size() + 3 * (count + placed.doubtful.size()));
  Step step(mesh, claims, options.step);
  for (const Stage pass : {Stage::surface_edge, Stage::surface_triangle, Stage::free}) {
    if (options.delaunay) {
      insert_by_cavities(mesh, claims, step, placed, pass);
    } else {
      FractureInsertion insertion(mesh, claims, placed, pass);
      step.run(insertion);
    }
  }

  const Device::Phase finishing(device, "finish");
  placed.point_to_origin = {};
  placed.origins = {};
  note_inserted(device, placed.states.view(), fates_of(mesh));
  Receipts receipts = write_receipts(mesh, query.view(), placed);
  return {step.finish(), publish(device, std::move(receipts.receipts)), receipts.counts};
}

}  // namespace tetrefine::BACKEND
