// Which calls are a rank's own, which all make together, and which are refused.

#include "mpi/api/distributed_mesh.hpp"

#include <mutex>

#include "mpi/parts/call.hpp"
#include "mpi/parts/refusals.hpp"
#include "mpi/queries/figures.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

using detail::ExpressionOrValues;

[[noreturn]] void refuse(const std::string& call) {
  throw InvalidInput({"", call, " does not work across ranks"});
}

class DistributedMesh final : public detail::MeshBackend {
 public:
  DistributedMesh(const std::shared_ptr<Ranks>& ranks, const Context& context, MeshData data)
      : mesh_(ranks, context, std::move(data)) {}

  void lock() const override { detail::Access::backend_of(mesh_.context).lock(); }
  void unlock() const noexcept override { detail::Access::backend_of(mesh_.context).unlock(); }

  Distribution& usable() {
    check_usable();
    return mesh_;
  }

  void fail_together(const std::function<void()>& work) const override {
    check_idle();
    mesh_.ranks->together(work);
  }

  /// Calls `work(distribution, arguments...)` on all ranks.
  template <class Work, class... Arguments>
  auto together(const Call& call, const Work& work, const Arguments&... arguments) {
    check_idle();
    return mesh_.ranks->together([&] {
      call.compare(*mesh_.ranks, mesh_.context);
      return std::invoke(work, mesh_, arguments...);
    });
  }

  /// The same for work that changes the mesh.
  template <class Work, class... Arguments>
  auto step(const Call& call, const Work& work, const Arguments&... arguments) {
    std::invoke_result_t<const Work&, Distribution&, const Arguments&...> result;
    run_step(call, [&] { result = work(mesh_, arguments...); });
    return result;
  }

  // --- Steps ---

  InsertResult insert(const MatrixView& points, const InsertOptions& options) override {
    return step(Call("insert", options).with_points(points), mpi::insert, points, options);
  }
  RefineResult refine_uniformly(int levels, const RefineOptions& options) override {
    const Call call = Call("refine_uniformly", options).with("levels", levels);
    return step(call, refine_in_step, options, [&](const RefineOptions& in_step) {
      return mesh_.part->refine_uniformly(levels, in_step);
    });
  }
  RefineResult refine_marked(const MatrixView& marks, const RefineOptions& options) override {
    const Call call("refine_marked", options);
    return step(call, refine_in_step, options, [&](const RefineOptions& in_step) {
      return mesh_.part->refine_marked(marks, in_step);
    });
  }
  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) override {
    const Call call("refine_to_size", target, options);
    return step(call, refine_in_step, options, [&](const RefineOptions& in_step) {
      return mesh_.part->refine_to_size(as_on_other_ranks(mesh_, target), in_step);
    });
  }
  StepResult coarsen(const SizeTarget& target, const CoarsenOptions& options) override {
    return step(Call("coarsen", target, options), mpi::coarsen, target, options);
  }
  ImproveResult improve(const ImproveOptions& options) override {
    return step(Call("improve", options), mpi::improve, options);
  }
  AdaptResult adapt(const AdaptTarget& target, const AdaptOptions& options) override {
    return step(Call("adapt", target, options), mpi::adapt, target, options);
  }
  StepResult curve(const CurveOptions& options) override {
    return step(Call("curve", options), mpi::curve, options);
  }
  void move_vertices(const MatrixView& positions) override {
    run_step(Call("move_vertices"), [&] { mesh_.move_vertices(positions); });
  }

  // --- Together ---

  Array<std::uint8_t> mark_where(const std::string& condition) override {
    return together(Call("mark_where").with("condition", condition),
                    [&](Distribution& mesh) { return mesh.part->mark_where(condition); });
  }
  Array<std::uint8_t> mark_top(const ExpressionOrValues& values, double fraction) override {
    return mark("mark_top", values, fraction, /*are_summed=*/false);
  }
  Array<std::uint8_t> mark_bulk(const ExpressionOrValues& values, double fraction) override {
    return mark("mark_bulk", values, fraction, /*are_summed=*/true);
  }
  void freeze(const std::vector<std::string>& groups) override {
    together(Call("freeze").with("groups", groups),
             [&](Distribution& mesh) { mesh.part->freeze(groups); });
    mesh_.frozen_groups = groups;
  }
  MeshStatistics statistics() override { return together(Call("statistics"), whole_statistics); }
  std::map<std::int32_t, double> region_volumes() override {
    return together(Call("region_volumes"), whole_volumes);
  }
  SurfaceFit surface_fit() override { return together(Call("surface_fit"), whole_surface_fit); }
  Array<Index> unmet_cells(const SizeTarget& target) override {
    return together(Call("unmet_cells", target), [&](Distribution& mesh) {
      return mesh.part->unmet_cells(as_on_other_ranks(mesh, target));
    });
  }
  void check_expression(const std::string& text) override {
    together(Call("check_expression").with("text", text),
             [&](Distribution& mesh) { mesh.part->check_expression(text); });
  }
  Matrix sum_at_vertices(const MatrixView& values) override {
    return together(Call("sum_at_vertices"), whole_sums, values);
  }
  Matrix mean_at_vertices(const MatrixView& values, const MatrixView& weights) override {
    return together(Call("mean_at_vertices"), whole_means, values, weights);
  }
  Matrix error_metric(std::span<const MatrixView> fields,
                      const ErrorMetricOptions& options) override {
    const Call call = Call("error_metric", options).with("the count of fields", fields.size());
    return together(call, [&](Distribution& mesh) {
      ErrorMetricOptions whole = options;
      whole.vertices = options.vertices.value_or(mesh.whole_vertex_count());
      return mesh.part->error_metric(fields, whole);
    });
  }
  void validate() override { together(Call("validate"), &Distribution::validate); }

  // --- This rank's own ---

  int order() override { return 1; }
  MatrixView vertices() override { return own().vertices(); }
  MatrixView cells() override { return own().cells(); }
  MatrixView neighbours() override { return own().neighbours(); }
  MatrixView field(Domain domain, const std::string& name) override {
    return own().field(domain, name);
  }
  void set_field(Domain domain, const std::string& name, const MatrixView& values,
                 FieldKind kind) override {
    if (domain == Domain::vertices) check_spreads(name, kind);
    own().set_field(domain, name, values, kind);
    has_new_fields_ = true;
  }
  void set_field_kind(Domain domain, const std::string& name, FieldKind kind) override {
    if (domain == Domain::vertices) check_spreads(name, kind);
    own().set_field_kind(domain, name, kind);
    has_new_fields_ = true;
  }
  FieldKind field_kind(Domain domain, const std::string& name) override {
    return own().field_kind(domain, name);
  }
  void remove_field(Domain domain, const std::string& name) override {
    own().remove_field(domain, name);
  }
  std::vector<std::string> field_names(Domain domain) override { return own().field_names(domain); }
  void release_inserted() override { own().release_inserted(); }
  std::vector<Period> periods() override { return {}; }
  std::size_t doubled_faces() override { return 0; }
  MeshData to_host() override { return with_ids(own().to_host()); }
  MeshStream stream() override {
    MeshStream whole = own().stream();
    whole.rest = with_ids(std::move(whole.rest));
    return whole;
  }
  Array<std::int32_t> cell_regions() override { return own().cell_regions(); }
  /// A part cannot tell them from the cells on its cuts.
  std::vector<WallCells> wall_cells() override { return {}; }
  Array<double> cell_volumes() override { return own().cell_volumes(); }
  Array<double> cell_qualities() override { return own().cell_qualities(); }
  SurfaceFaces surface_faces() override { return own().surface_faces(); }
  PointLocations locate(const MatrixView& points, std::optional<double> snap_distance) override {
    return own().locate(points, snap_distance);
  }
  PointLocations locate_nearest(const MatrixView& points) override {
    return own().locate_nearest(points);
  }
  Matrix sample(const PointLocations& points, Domain domain, const MatrixView& values) override {
    return own().sample(points, domain, values);
  }

  // --- Refused ---

  StepResult cut(const std::string& /*expression*/, const CutOptions& /*options*/) override {
    refuse("cut");
  }
  StepResult set_order(int /*order*/, const RefineOptions& /*options*/) override {
    refuse("order");
  }
  StepResult weld() override { refuse("weld"); }
  StepResult renumber() override { refuse("renumber"); }
  Transfer in_one_step(const std::function<void()>& /*calls*/,
                       bool /*record_cell_weights*/) override {
    refuse("in_one_step");
  }
  Transfer recover_transfer() override { refuse("recover_transfer"); }
  TakenFields fields_from(const MeshData& /*other*/) override { refuse("fields_from"); }
  void add_period(const Period& /*period*/) override { refuse("periodic"); }
  MeshCheck check() override { refuse("check"); }
  void start_history() override { refuse("history"); }
  History history() override { refuse("history"); }

 private:
  detail::PartBackend& own() { return *usable().part; }

  Array<std::uint8_t> mark(const char* name, const ExpressionOrValues& values, double fraction,
                           bool are_summed) {
    const auto* text = std::get_if<std::string>(&values);
    const Call call =
        Call(name).with("values", text != nullptr ? *text : "an array").with("fraction", fraction);
    return together(call, mark_largest, values, fraction, are_summed);
  }

  /// The numbers of new elements are not yet distinct from those of other ranks.
  [[nodiscard]] MeshData with_ids(MeshData data) const {
    if (!is_stepping_) data.vertex_numbers = mesh_.ids;
    for (int dimension = 0; dimension <= 3; ++dimension) data.elements(dimension).numbers = {};
    return data;
  }

  void run_step(const Call& call, const std::function<void()>& work) {
    check_idle();
    Ranks& ranks = *mesh_.ranks;
    Neighbours& peers = *mesh_.peers;
    const std::size_t cells_before = mesh_.cell_count();
    const auto end_step = [&] {
      is_stepping_ = peers.has_changed = false;
      peers.are_in_step = true;
      peers.pass = {};
    };
    // A rank that has failed before it got here takes no part in the handler below.
    ranks.together([&] { call.compare(ranks, mesh_.context); });
    is_stepping_ = true;
    try {
      ranks.together([&] {
        const bool has_counted_fields = mesh_.has_counted_fields();
        if (ranks.any(std::exchange(has_new_fields_, false)) && has_counted_fields) mesh_.rebuild();
        peers.has_changed = false;
        work();
        if (has_counted_fields) mesh_.rebuild();
      });
    } catch (...) {
      is_spoilt_ = ranks.any_after_failure(peers.has_changed || mesh_.cell_count() != cells_before);
      end_step();
      throw;
    }
    end_step();
  }

  void check_usable() const {
    if (is_spoilt_) throw InvalidInput("a step has failed half-way, so the mesh cannot be used");
  }

  void check_idle() const {
    if (is_stepping_) throw InvalidInput("within a step, a rank can only read its own arrays");
    check_usable();
  }

  Distribution mesh_;
  bool is_stepping_ = false;
  bool is_spoilt_ = false;
  bool has_new_fields_ = false;
};

DistributedMesh& backend_of(const tetrefine::Mesh& mesh) {
  auto* backend = dynamic_cast<DistributedMesh*>(detail::Access::backend_of(mesh));
  if (backend == nullptr) throw InvalidInput("the mesh is not spread over ranks");
  return *backend;
}

template <class Work, class... Arguments>
auto together(const tetrefine::Mesh& mesh, const Call& call, const Work& work,
              const Arguments&... arguments) {
  const std::lock_guard turn(backend_of(mesh));
  return backend_of(mesh).together(call, work, arguments...);
}

}  // namespace

tetrefine::Mesh distribute(const std::shared_ptr<Ranks>& ranks, const Context& context,
                           MeshData part) {
  const std::lock_guard turn(detail::Access::backend_of(context));
  return detail::Access::mesh_of(
      context, std::make_unique<DistributedMesh>(ranks, context, std::move(part)));
}

Distribution& distribution_of(const tetrefine::Mesh& mesh) { return backend_of(mesh).usable(); }

std::vector<std::int32_t> vertex_owners(const tetrefine::Mesh& mesh) {
  const Distribution& own = distribution_of(mesh);
  return own.sharing().owners(own.ids.size());
}
std::size_t whole_vertex_count(const tetrefine::Mesh& mesh) {
  return together(mesh, Call("whole_vertex_count"), &Distribution::whole_vertex_count);
}
Numbering numbering(const tetrefine::Mesh& mesh) {
  return together(mesh, Call("numbering"), number_by_owner);
}
Ghosts ghosts(const tetrefine::Mesh& mesh) { return together(mesh, Call("ghosts"), find_ghosts); }
MeshData gather(const tetrefine::Mesh& mesh, int root) {
  return together(mesh, Call("gather").with("root", root), gather_on, root);
}

StepResult migrate(tetrefine::Mesh& mesh, const MatrixView& destinations) {
  const std::lock_guard turn(backend_of(mesh));
  return backend_of(mesh).step(Call("migrate"), move_cells, destinations);
}

StepResult rebalance(tetrefine::Mesh& mesh, const MatrixView& weights) {
  const std::lock_guard turn(backend_of(mesh));
  return backend_of(mesh).step(Call("rebalance"), balance_cells, weights);
}

StepResult rebalance_for(tetrefine::Mesh& mesh, const SizeTarget& target) {
  return rebalance(mesh, together(mesh, Call("rebalance_for", target), forecast_children, target));
}

}  // namespace tetrefine::mpi
