#include "engine/insertion.hpp"

#include "engine/exchange.hpp"
#include "engine/step.hpp"
#include "engine/storage.hpp"
#include "kernels/insert/candidates.hpp"
#include "kernels/insert/placement.hpp"
#include "kernels/insert/relocation.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Inserts the points of one pass. In each round every cell with waiting points proposes one.
class FractureInsertion final : public Operation {
 public:
  FractureInsertion(DeviceMesh& mesh, Claims& claims, PlacedPoints& points, Stage pass)
      : mesh_(mesh),
        claims_(claims),
        points_(points.view()),
        pass_(pass),
        waiting_(points_of_pass(mesh.device, points_, pass)) {}

  std::optional<Proposal> propose(Index round) override {
    if (waiting_.empty()) return std::nullopt;
    Device& device = mesh_.device;
    const MeshView mesh = mesh_.view();
    Runs by_cell = bucket_by_cell(device, mesh.cells.size(), points_, pass_, std::move(waiting_));
    if (by_cell.size() == 0) return std::nullopt;
    candidates_ = {};
    candidates_ = propose_points(device, mesh, points_, by_cell, round);
    waiting_ = std::move(by_cell.items);
    return Proposal{build_buckets(device, mesh, candidates_.splits.view()), waiting_.size()};
  }

  VertexRows rewrite(BucketsView buckets, Span<const Index> winners) override {
    Device& device = mesh_.device;
    const Buffer<Index> chosen = gather(device, candidates_.points.view(), winners);
    const Buffer<Point> positions = gather<Point>(device, points_.positions, chosen.view());
    VertexRows rows = carrier_weights(device, mesh_.view(), points_, chosen.view());
    const Buffer<Index> vertices = sequence(device, winners.size(), mesh_.points.size());

    Fracture fracture(mesh_, claims_,
                      {candidates_.splits.view(), buckets, winners, vertices.view()},
                      winners.size());
    mesh_.add_vertices(positions.view(), rows);
    fracture.apply();

    const Device::Phase relocating(device, "relocate");
    mark_inserted(device, points_, candidates_, winners, vertices.view());
    // The points of later passes must follow their cells too.
    relocate_points(device, mesh_.view(), fracture.view(), points_,
                    pass_ == Stage::free ? std::optional(waiting_.view()) : std::nullopt);
    return rows;
  }

 private:
  DeviceMesh& mesh_;
  Claims& claims_;
  PlacedPointsView points_;
  Stage pass_;
  Buffer<Index> waiting_;
  Candidates candidates_;
};

/// Most points split one cell into four. Points that merge make none, so a miss is no error yet.
void reserve_for(DeviceMesh& mesh, size_t point_count) {
  try {
    const size_t cells = mesh.cells.size() + 3 * point_count;
    mesh.reserve(mesh.points.size() + point_count, cells + cells / 64);
  } catch (const TooLarge&) {
    return;
  }
}

}  // namespace

InsertResult insert_points(DeviceMesh& mesh, Claims& claims, ArrayView<Point> points,
                           const InsertOptions& options) {
  Device& device = mesh.device;
  if (!mesh.edge_nodes.empty()) {
    throw InvalidInput(
        "points cannot be inserted into a second-order mesh; --linear drops the nodes on its "
        "edges");
  }
  if (options.snap_distance &&
      !(*options.snap_distance >= 0 && *options.snap_distance < infinity)) {
    throw InvalidInput("the snap distance must be finite and not negative");
  }
  if (points.size > max_mesh_size) {
    mesh.check_fits(static_cast<double>(points.size), 3 * static_cast<double>(points.size));
  }
  const Borrowed<Point> given(device, points);
  check_coordinates(device, given.view(), [](Index i) { return "point " + std::to_string(i); });

  reserve_for(mesh, points.size);
  PlacedPoints placed = place_points(mesh, given.view(), options.snap_distance);
  Step step(mesh, claims, options);
  for (const Stage pass : {Stage::surface_edge, Stage::surface_triangle, Stage::free}) {
    FractureInsertion insertion(mesh, claims, placed, pass);
    step.run(insertion);
  }

  const Device::Phase finishing(device, "finish");
  Receipts receipts = write_receipts(device, mesh.points.view(), given.view(), placed);
  return {step.finish(), publish(device, std::move(receipts.receipts)), receipts.counts};
}

}  // namespace tetrefine::BACKEND
