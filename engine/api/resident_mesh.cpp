// A mesh on one back end, and when it may be read or changed.

#include "engine/api/resident_mesh.hpp"

#include "engine/api/stepper.hpp"
#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/exchange/defects.hpp"
#include "engine/exchange/fields.hpp"
#include "engine/exchange/queries.hpp"
#include "engine/steps/adaptation.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/curving.hpp"
#include "engine/steps/cutting.hpp"
#include "engine/steps/insertion.hpp"
#include "engine/steps/new_groups.hpp"
#include "engine/steps/refinement.hpp"
#include "engine/steps/remeshing.hpp"
#include "engine/steps/renumbering.hpp"
#include "engine/steps/welding.hpp"
#include "kernels/check/connections.hpp"
#include "kernels/constraints/freezing.hpp"
#include "kernels/measure/marking.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/metric/error_metric.hpp"
#include "kernels/operations/curve/corner_work.hpp"
#include "kernels/query/cell_statistics.hpp"
#include "kernels/round/commit.hpp"
#include "kernels/surface/recovery.hpp"
#include "kernels/twins/periods.hpp"

namespace tetrefine::BACKEND {
namespace {

/// These bring a step's result up to date once a second-order mesh has its nodes back.
void bring_up_to_date(Device& /*device*/, const Renumbering& /*renumbering*/,
                      StepResult& /*result*/) {}

void bring_up_to_date(Device& device, const Renumbering& renumbering, InsertResult& result) {
  const Span<const PointReceipt> old{result.receipts.data(), result.receipts.size()};
  const Span<const Index> numbers = renumbering.new_numbers.view();
  result.receipts =
      publish(device, tabulate<PointReceipt>(device, "receipts", old.size(), [=] DEVICE(Index i) {
                return PointReceipt{old[i].vertex == no_index ? no_index : numbers[old[i].vertex],
                                    old[i].status, old[i].distance};
              }));
}

void bring_up_to_date(Device& device, const Renumbering& renumbering, AdaptResult& result) {
  const MatrixView old = result.metrics;
  if (old.rows == 0) return;
  Buffer<double> metrics(device, renumbering.sources.size() * old.columns);
  interpolate(device, renumbering.sources.view(),
              Borrowed<double>(device, old, "the metric").view(), old.columns, metrics.span());
  result.metrics = publish(device, std::move(metrics), old.columns);
}

class ResidentMesh final : public OnDevice<detail::PartBackend> {
 public:
  explicit ResidentMesh(WholeMesh whole)
      : OnDevice(whole.mesh.device),
        mesh_(std::move(whole.mesh)),
        host_part_(std::move(whole.host_part)) {}

  InsertResult insert(const MatrixView& points, const InsertOptions& options) override {
    if (options.group && options.group->empty()) throw InvalidInput("a group needs a name");
    return run_on_corners(options.step, options.delaunay ? Work::replaces : Work::splits, [&] {
      InsertResult result = insert_points(mesh_, claims_, points, options);
      if (options.group) {
        add_to_point_group(mesh_, {result.receipts.data(), result.receipts.size()}, *options.group);
      }
      return result;
    });
  }
  RefineResult refine_uniformly(int levels, const RefineOptions& options) override {
    return run_step(options.step, Work::splits,
                    [&] { return BACKEND::refine_uniformly(mesh_, claims_, levels, options); });
  }
  RefineResult refine_marked(const MatrixView& marks, const RefineOptions& options) override {
    return run_step(options.step, Work::splits,
                    [&] { return BACKEND::refine_marked(mesh_, claims_, marks, options); });
  }
  RefineResult refine_to_size(const SizeTarget& target, const RefineOptions& options) override {
    return run_step(options.step, Work::splits,
                    [&] { return BACKEND::refine_to_size(mesh_, claims_, target, options); });
  }
  StepResult coarsen(const SizeTarget& target, const CoarsenOptions& options) override {
    return run_on_corners(options.step, Work::replaces,
                          [&] { return BACKEND::coarsen(mesh_, claims_, target, options); });
  }
  ImproveResult improve(const ImproveOptions& options) override {
    return run_on_corners(options.step, Work::replaces,
                          [&] { return BACKEND::improve(mesh_, claims_, options); });
  }
  AdaptResult adapt(const AdaptTarget& target, const AdaptOptions& options) override {
    return run_on_corners(options.step, Work::adapts,
                          [&] { return BACKEND::adapt(mesh_, claims_, target, options); });
  }
  StepResult curve(const CurveOptions& options) override {
    changeable();
    CurveOptions own = options;
    if (options.project) {
      own.project = [this, project = options.project](const SurfacePoints& points) {
        stepper_.shut_out([&] { project(points); });
      };
    }
    return run_step(options.step, Work::splits,
                    [&] { return BACKEND::curve(mesh_, claims_, own); });
  }
  StepResult cut(const std::string& expression, const CutOptions& options) override {
    changeable();
    return run_step(options.step, Work::replaces,
                    [&] { return BACKEND::cut(mesh_, claims_, expression, options); });
  }
  StepResult set_order(int order, const RefineOptions& options) override {
    const bool may_split = changeable().lining && order == 2;
    return run_step(options.step, may_split ? Work::splits : Work::keeps,
                    [&] { return BACKEND::set_order(mesh_, claims_, order, options); });
  }
  StepResult weld() override {
    changeable();
    return run_step({}, Work::relabels, [&] { return BACKEND::weld(mesh_); });
  }
  StepResult renumber() override {
    changeable();
    return run_step({}, Work::relabels, [&] { return BACKEND::renumber(mesh_, host_part_); });
  }
  Transfer in_one_step(const std::function<void()>& calls, bool record_cell_weights) override {
    return stepper_.join(calls, record_cell_weights);
  }
  Transfer recover_transfer() override { return stepper_.recover_transfer(); }

  Array<Byte> mark_where(const std::string& condition) override {
    return publish(device(), BACKEND::mark_where(readable(), condition));
  }
  Array<Byte> mark_top(const detail::ExpressionOrValues& values, double fraction) override {
    return mark(BACKEND::mark_top, values, fraction);
  }
  Array<Byte> mark_bulk(const detail::ExpressionOrValues& values, double fraction) override {
    return mark(BACKEND::mark_bulk, values, fraction);
  }

  int order() override { return readable().edge_nodes.empty() ? 1 : 2; }
  MatrixView vertices() override {
    const Buffer<Point>& points = readable().points;
    return {points.data(), points.size(), 3, own_location};
  }
  MatrixView cells() override { return part_of_cells(&Cell::vertices); }
  MatrixView neighbours() override { return part_of_cells(&Cell::neighbours); }
  MatrixView field(Domain domain, const std::string& name) override {
    return BACKEND::field(readable(), domain, name);
  }

  void set_field(Domain domain, const std::string& name, const MatrixView& values,
                 FieldKind kind) override {
    BACKEND::set_field(changeable(), domain, name, values, kind);
  }
  void set_field_kind(Domain domain, const std::string& name, FieldKind kind) override {
    BACKEND::set_field_kind(changeable(), domain, name, kind);
  }
  FieldKind field_kind(Domain domain, const std::string& name) override {
    return BACKEND::field_kind(mesh_, domain, name);
  }
  TakenFields fields_from(const MeshData& other) override {
    DeviceMesh& mesh = changeable();
    return BACKEND::fields_from(mesh, download_mesh(mesh, host_part_), other);
  }
  void release_inserted() override { changeable().vertex_attributes[Label::fate] = {}; }
  void remove_field(Domain domain, const std::string& name) override {
    BACKEND::remove_field(changeable(), domain, name);
  }
  std::vector<std::string> field_names(Domain domain) override {
    return BACKEND::field_names(stepper_.has_hidden_fields() ? readable() : mesh_, domain);
  }
  void add_period(const Period& period) override { BACKEND::add_period(changeable(), period); }
  std::vector<Period> periods() override { return list_periods(readable()); }
  size_t doubled_faces() override { return mesh_.doubled_faces; }
  void freeze(const std::vector<std::string>& groups) override {
    for (const std::string& group : groups)
      static_cast<void>(simplices_to_freeze(changeable(), group));
    changeable().frozen_groups = std::vector(groups);
  }
  void move_vertices(const MatrixView& positions) override {
    BACKEND::move_vertices(changeable(), positions);
    ++moves_;
    recover_surface_anew(mesh_);
  }

  MeshData to_host() override { return download_mesh(readable(), host_part_); }
  MeshStream stream() override {
    DeviceMesh& mesh = readable();
    return {download_rest(mesh, host_part_), remote_rows(mesh.points.size(), download_vertices),
            remote_rows(mesh.cells.size(), download_cell_nodes)};
  }
  Array<std::int32_t> cell_regions() override {
    return publish(device(), regions_of_cells(readable()));
  }
  std::vector<WallCells> wall_cells() override { return BACKEND::wall_cells(readable()); }
  Array<double> cell_volumes() override { return publish(device(), measure_volumes(readable())); }
  std::map<std::int32_t, double> region_volumes() override {
    return BACKEND::region_volumes(readable());
  }
  Array<double> cell_qualities() override {
    return publish(device(), measure_qualities(readable()));
  }
  SurfaceFaces surface_faces() override { return BACKEND::surface_faces(readable()); }
  MeshStatistics statistics() override { return measure_mesh(readable()); }
  MeshCheck check() override { return check_mesh(readable()); }
  SurfaceFit surface_fit() override { return BACKEND::surface_fit(readable()); }
  Array<Index> unmet_cells(const SizeTarget& target) override {
    DeviceMesh& mesh = stepper_.at_rest();
    const StepColumn<Index> starts(mesh.cell_attributes[Label::start],
                                   sequence(device(), mesh.cells.size()));
    const BorrowedTarget borrowed(mesh, target);
    Measure measure(mesh, borrowed.request());
    const std::unique_ptr<Goal> goal = size_goal(mesh, measure, cells_in_all_parts(mesh));
    return publish(device(), Bisection(mesh, claims_, *goal, mesh.cells.size()).unmet_cells());
  }
  void check_expression(const std::string& text) override {
    const Formula compiled(readable(), text, Domain::vertices);
  }

  PointLocations locate(const MatrixView& points, std::optional<double> snap_distance) override {
    return stamped(BACKEND::locate(readable(), points, snap_distance, Reach::snap));
  }
  PointLocations locate_nearest(const MatrixView& points) override {
    return stamped(BACKEND::locate(readable(), points, {}, Reach::any));
  }
  Matrix sample(const PointLocations& points, Domain domain, const MatrixView& values) override {
    DeviceMesh& mesh = readable();
    if (points.stamp && points.stamp != stepper_.stamp()) {
      throw InvalidInput(
          "the points were located in another mesh, or before this one last changed");
    }
    return BACKEND::sample(mesh, points, domain, values);
  }
  Matrix sum_at_vertices(const MatrixView& values) override {
    return gather_at_vertices(readable(), stars(), Gathering::sum, values, {});
  }
  Matrix mean_at_vertices(const MatrixView& values, const MatrixView& weights) override {
    return gather_at_vertices(readable(), stars(), Gathering::mean, values, weights);
  }
  Matrix error_metric(std::span<const MatrixView> fields,
                      const ErrorMetricOptions& options) override {
    DeviceMesh& mesh = readable();
    std::vector<Borrowed<double>> borrowed;
    std::vector<VertexValues> values;
    for (const MatrixView& field : fields) {
      const MatrixView rows = detail::with_rows(field, mesh.points.size(), "vertices", "the field");
      values.push_back({borrowed.emplace_back(device(), rows, "the field").view(), rows.columns});
    }
    return publish(device(), BACKEND::error_metric(mesh, values, options));
  }

  void validate() override { BACKEND::validate(readable()); }

  void start_history() override { BACKEND::start_history(changeable()); }
  History history() override { return download_history(readable()); }

  detail::Assessment assess(const AdaptTarget& target) override {
    return run_step({}, Work::keeps, [&] { return BACKEND::assess(mesh_, target); });
  }
  StepResult find_size_sources(const AdaptTarget& target, const Pins& pins) override {
    return run_step({}, Work::keeps, [&] {
      BACKEND::find_size_sources(mesh_, target, pins);
      return StepResult();
    });
  }
  bool reads_shapes(const std::string& text) override {
    return Formula(readable(), text, Domain::vertices).reads_shapes();
  }
  std::vector<Index> pinned_where(const std::string& condition) override {
    return BACKEND::pinned_where(readable(), condition).to_host();
  }
  std::vector<detail::CellRank> rank_cells(const detail::ExpressionOrValues& values,
                                           bool are_summed) override {
    const Ranking ranking = with_cell_values(
        values, [&](const CellValues& given) { return ranking_of(readable(), given, are_summed); });
    std::vector<detail::CellRank> ranks;
    const std::vector<Point> centroids = ranking.centroids.to_host();
    for (const double value : ranking.values.to_host())
      ranks.push_back({value, centroids[ranks.size()]});
    return ranks;
  }
  std::vector<double> at_centroids(const std::string& expression) override {
    return ranking_of(readable(), expression, /*are_summed=*/false).values.to_host();
  }
  std::vector<Index> join_vertices() override {
    return BACKEND::join_vertices(readable()).to_host();
  }
  std::unique_ptr<detail::Locator> make_locator(const std::vector<std::int64_t>& bodies) override {
    return BACKEND::make_locator(readable(), bodies);
  }
  void replace_values(const std::string& name, const MatrixView& values) override {
    BACKEND::replace_values(changeable(), name, values);
  }
  void recover_surface(const CurveOptions& options) override {
    take_surfaces(changeable(), options);
  }
  StepResult land(const StepOptions& options) override {
    return run_step(options, Work::splits, [&] { return land_all(mesh_, claims_, options); });
  }
  detail::HostLining lining() override { return download_lining(readable()); }

 private:
  using Work = Stepper::Work;

  template <class Run>
  std::invoke_result_t<Run> run_step(const StepOptions& options, Work work, Run run) {
    stars_.reset();
    return stepper_.run(work, options.record_cell_weights, run);
  }

  template <class Run>
  std::invoke_result_t<Run> run_on_corners(const StepOptions& options, Work work, Run run) {
    return run_step(options, work, [&] {
      if (mesh_.edge_nodes.empty()) return run();
      CornerWork corners(mesh_);
      auto result = run();
      if (const std::optional<Renumbering> renumbering = corners.finish())
        bring_up_to_date(device(), *renumbering, result);
      return result;
    });
  }

  DeviceMesh& changeable() { return stepper_.changeable(); }
  DeviceMesh& readable() { return stepper_.readable(); }

  PointLocations stamped(PointLocations found) {
    found.stamp = stepper_.stamp();
    return found;
  }

  /// Kept, since a solver asks for sums many times between steps.
  const Partition& stars() {
    DeviceMesh& mesh = readable();
    if (!stars_ || stars_stamp_ != stepper_.stamp()) stars_ = cells_by_vertex(mesh);
    stars_stamp_ = stepper_.stamp();
    return *stars_;
  }

  MatrixView part_of_cells(Four<Index> Cell::*part) {
    const Buffer<Cell>& cells = readable().cells;
    // A rank may have none.
    const Index* first = cells.empty() ? nullptr : &(cells.data()->*part).values[0];
    MatrixView view(first, cells.size(), 4, own_location);
    view.row_stride = sizeof(Cell) / sizeof(Index);
    return view;
  }

  /// Each piece takes a turn of its own, so a slow disk does not hold up the context's other work.
  template <class Value>
  RemoteRows<Value> remote_rows(size_t count,
                                void (*download)(const DeviceMesh&, size_t, std::span<Value>)) {
    return {count, [this, download, stamp = stepper_.stamp(), moves = moves_](
                       size_t first, std::span<Value> values) {
              const std::lock_guard turn(device());
              const DeviceMesh& mesh = readable();
              if (stamp != stepper_.stamp() || moves != moves_)
                throw InvalidInput("the mesh changed while it was being written");
              download(mesh, first, values);
            }};
  }

  template <class Use>
  std::invoke_result_t<Use, CellValues> with_cell_values(const detail::ExpressionOrValues& values,
                                                         Use use) {
    if (const auto* text = std::get_if<std::string>(&values)) return use(*text);
    const MatrixView column = detail::as_column(std::get<MatrixView>(values),
                                                readable().cells.size(), "cells", "the values");
    return use(Borrowed<double>(device(), column, "the values").view());
  }

  template <class Mark>
  Array<Byte> mark(Mark choose, const detail::ExpressionOrValues& values, double fraction) {
    return with_cell_values(values, [&](const CellValues& given) {
      return publish(device(), choose(readable(), given, fraction));
    });
  }

  DeviceMesh mesh_;
  Claims claims_;
  MeshData host_part_;
  Stepper stepper_{mesh_};
  /// Calls of `move_vertices`, which leave the revision as it is.
  size_t moves_ = 0;
  std::optional<Partition> stars_;
  Stepper::Stamp stars_stamp_;
};

}  // namespace

std::unique_ptr<detail::PartBackend> make_resident(WholeMesh mesh) {
  return std::make_unique<ResidentMesh>(std::move(mesh));
}

}  // namespace tetrefine::BACKEND
