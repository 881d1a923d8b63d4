#include "engine/steps/cavity_insertion.hpp"

#include "kernels/operations/delaunay/mesh_points.hpp"

namespace tetrefine::BACKEND {
namespace {

/// What the passes share: growing the candidates' splits into cavities, and filling the winners.
class CavityInsertion : public Operation {
 public:
  CavityInsertion(DeviceMesh& mesh, PlacedPoints& points, double least_quality)
      : mesh_(mesh),
        placed_(points),
        points_(points.view()),
        floor_{points.tolerances.rounding(), least_quality},
        pool_(mesh.device) {}

  void rewrite(BucketsView buckets, Span<const Index> winners) final {
    NewVertices added = promote_winners(mesh_, placed_, candidates_, winners);
    follow(fill_cavities(mesh_, {candidates_.splits.view(), buckets, winners, added.numbers.view()},
                         {{std::move(added.rows)}}),
           winners);
  }

 protected:
  /// Brings the waiting points up to date after a rewrite.
  virtual void follow(const Cones& cones, Span<const Index> winners) = 0;

  /// Grows the first `count` candidates.
  Buckets grow(size_t count, bool was_slow) {
    const Buffer<Point> positions =
        positions_of(mesh_.device, points_, candidates_.points.view().subspan(0, count));
    grow_in_mesh(mesh_.device, mesh_.view(), floor_, positions.view(),
                 candidates_.splits.view().subspan(0, count), pool_.lend(count, was_slow));
    return pool_.take_buckets();
  }

  DeviceMesh& mesh_;
  PlacedPoints& placed_;
  PlacedPointsView points_;
  CellFloor floor_;
  CavityPool pool_;
  Candidates candidates_;
};

/// Points on a surface may be just outside the mesh, where no walk would find them. So they
/// follow their triangles through every round, as they do under fracture.
class SurfaceCavities final : public CavityInsertion {
 public:
  SurfaceCavities(DeviceMesh& mesh, Claims& claims, PlacedPoints& points, Stage pass)
      : CavityInsertion(mesh, points, least_quality),
        claims_(claims),
        waiting_(mesh.device, points_, pass) {
    if (pass == Stage::surface_edge && !waiting_.empty()) {
      later_ = points_of_pass(mesh.device, points_, Stage::surface_triangle);
    }
  }

  std::optional<Proposal> propose(Index round) override {
    if (waiting_.empty()) return std::nullopt;
    const size_t waited = waiting_.size();
    candidates_ = propose_by_cell(mesh_.device, mesh_.view(), points_, waiting_, round);
    if (waiting_.empty()) return std::nullopt;
    const bool was_slow = is_slow_round(tried_, waited - waiting_.size());
    // More would only take memory: each has room for a whole cavity.
    tried_ = std::min(candidates_.points.size(), size_t{1} << 18);
    return Proposal{grow(tried_, was_slow), waiting_.size()};
  }

 private:
  /// A point on a surface can barely see the triangles round it, and would cover them in slivers.
  static constexpr double least_quality = 0.15;

  void follow(const Cones& cones, Span<const Index> /*winners*/) override {
    const Device::Phase phase(mesh_.device, "relocate");
    for (const Buffer<Index>* listed : {&waiting_.runs.items, &later_}) {
      if (listed->empty()) continue;
      const ClaimsView claims =
          claims_.renew(mesh_.device, mesh_.cells.size(), mesh_.cells.capacity());
      relocate_surface_points(mesh_.device, mesh_.view(), cones, claims, points_, listed->view());
    }
  }

  Claims& claims_;
  WaitingPoints waiting_;
  Buffer<Index> later_;
  size_t tried_ = 0;
};

/// The other points enter a few at a time, and walk to their cells.
class FreeCavities final : public CavityInsertion {
 public:
  FreeCavities(DeviceMesh& mesh, PlacedPoints& points)
      : CavityInsertion(mesh, points, 0),
        curve_(lay_curve_of_free_points(mesh.device, points_)),
        queue_(mesh.device, curve_, spacing),
        lost_walks_(mesh.cells.size()),
        first_vertex_count_(mesh.points.size()) {}

  std::optional<Proposal> propose(Index /*round*/) override {
    if (!queue_.admit(first_vertex_count_)) return std::nullopt;
    candidates_ = propose_free_points(mesh_.device, mesh_.view(), {points_, curve_.points.view()},
                                      queue_, lost_walks_);
    return Proposal{grow(candidates_.points.size(), queue_.was_slow()), queue_.waiting()};
  }

 private:
  /// A try costs more than in a cloud, so fewer are risked.
  static constexpr size_t spacing = 32;

  void follow(const Cones& /*cones*/, Span<const Index> winners) override {
    mark_finished(mesh_.device, queue_.view(), winners);
  }

  Curve curve_;
  InsertionQueue queue_;
  LostWalks lost_walks_;
  size_t first_vertex_count_;
};

}  // namespace

void insert_by_cavities(DeviceMesh& mesh, Claims& claims, Step& step, PlacedPoints& points,
                        Stage pass) {
  if (pass == Stage::free) {
    FreeCavities insertion(mesh, points);
    step.run(insertion);
  } else {
    SurfaceCavities insertion(mesh, claims, points, pass);
    step.run(insertion);
  }
}

}  // namespace tetrefine::BACKEND
