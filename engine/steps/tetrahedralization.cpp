#include "engine/steps/tetrahedralization.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/check_data.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/insertion.hpp"
#include "engine/steps/step.hpp"
#include "engine/transfer/transfer.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/operations/delaunay/cloud.hpp"

namespace tetrefine::BACKEND {
namespace {

class CloudInsertion final : public Operation {
 public:
  CloudInsertion(DeviceMesh& mesh, const Curve& curve, Span<Index> vertex_of, double merge_distance)
      : mesh_(mesh),
        vertex_of_(vertex_of),
        queue_(mesh.device, curve, spacing),
        lost_walks_(mesh.cells.size()),
        pool_(mesh.device),
        merge_distance_(merge_distance) {}

  std::optional<Proposal> propose(Index /*round*/) override {
    if (!queue_.admit(0)) return std::nullopt;
    Device& device = mesh_.device;
    const MeshView mesh = mesh_.view();
    const CloudSeeds seeds = locate_in_cloud(device, mesh, points(), queue_, lost_walks_);
    grow_in_cloud(device, mesh, points().ghost(), seeds,
                  pool_.lend(seeds.splits.size(), queue_.was_slow()));
    Buckets buckets = pool_.take_buckets();
    if (merge_distance_ > 0) {
      merge_near_vertices(device, mesh, points(), queue_.view(), buckets, merge_distance_);
    }
    return Proposal{std::move(buckets), queue_.waiting()};
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) override {
    const Buffer<Index> apexes = mark_as_vertices(mesh_.device, points(), queue_.view(), winners);
    // Before the cones, so that the host can issue the next round while they are written.
    queue_.retire();
    fill_cavities(mesh_, {{}, buckets, winners, apexes.view()}, {});
  }

 private:
  static constexpr size_t spacing = 24;

  [[nodiscard]] CloudPoints points() const { return {mesh_.points.view(), vertex_of_}; }

  DeviceMesh& mesh_;
  Span<Index> vertex_of_;
  InsertionQueue queue_;
  LostWalks lost_walks_;
  CavityPool pool_;
  double merge_distance_;
};

StepResult insert_cloud(DeviceMesh& mesh, const Curve& curve, Span<Index> vertex_of,
                        const CloudOptions& options) {
  Claims claims;
  Step step(mesh, claims, options.step);
  CloudInsertion insertion(mesh, curve, vertex_of, options.snap_distance.value_or(0));
  step.run(insertion);
  return step.finish();
}

}  // namespace

DeviceMesh tetrahedralize(Device& device, const MatrixView& points, const CloudOptions& options,
                          InsertResult& result) {
  const Device::Phase sorting(device, "sort");
  const Borrowed<Point> given = borrow_points(device, points, options.snap_distance);
  const size_t count = given.view().size();
  detail::check_fields(options.fields, count);
  const Attributes fields(device, count, options.fields);
  const Curve curve = lay_curve(device, given.view());
  Buffer<Index> vertex_of = all_ones<Index>(device, count);
  DeviceMesh mesh = start_triangulation(device, given.view(), curve.points.view(),
                                        options.snap_distance.value_or(0), vertex_of.span());
  mesh.try_to_reserve(0, cells_for_delaunay(count));
  StepResult rounds = insert_cloud(mesh, curve, vertex_of.span(), options);

  const Device::Phase finishing(device, "finish");
  Receipts receipts =
      finish_triangulation(mesh, given.view(), curve.points.view(), vertex_of.view(), fields);
  mesh.coordinate_epsilon = detail::epsilon_of(points.scalar);
  settle_kinds(mesh);
  rounds.transfer = take_transfer(mesh);
  result = {std::move(rounds), publish(device, std::move(receipts.receipts)), receipts.counts};
  return mesh;
}

}  // namespace tetrefine::BACKEND
