#pragma once

#include <string>
#include <vector>

#include "engine/job/common/stopwatch.hpp"
#include "engine/job/inputs/inputs.hpp"
#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {

struct Workspace;
/// A step is a function below, and a line in `steps_of`.
using Step = void (*)(Workspace&);

/// The processes that share the mesh, of which each runs the steps. By default there is one.
class Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] virtual std::size_t sum(std::size_t own) { return own; }
  [[nodiscard]] virtual std::size_t vertex_count(const Mesh& mesh) { return mesh.vertex_count(); }
  [[nodiscard]] virtual std::vector<Point> gather(std::vector<Point> own) { return own; }
  virtual void run(Step step, Workspace& workspace) { step(workspace); }
};

/// What the steps work with.
struct Workspace {
  const Job& job;
  const Inputs& inputs;
  Mesh& mesh;
  Report& report;
  /// Null without `Job::rounds`.
  RoundSeries* series;
  /// For `Job::diagnostics`, from the steps.
  Diagnostics& diagnostics;
  Team& team;
  /// The vertices that the inserted points became, if the target measures from them.
  std::vector<Point> inserted{};

  /// Calls `work` with the options, which gain what all steps share. Reports the step under
  /// `name`, and returns its result.
  template <class Options, class Work>
  auto run_step(const std::string& name, Options options, const Work& work) {
    const Stopwatch stopwatch;
    const std::size_t cells_before = whole_cell_count();
    options.step = begin_step(name);
    auto result = work(options);
    report.steps.push_back({name, cells_before, whole_cell_count(), result.rounds,
                            result.transfer.children_per_parent(), stopwatch.seconds()});
    return result;
  }

  [[nodiscard]] std::size_t whole_cell_count() const { return team.sum(mesh.cell_count()); }

  /// `Job::target`, with its points.
  [[nodiscard]] SizeTarget target() const;

 private:
  [[nodiscard]] StepOptions begin_step(const std::string& name);
};

void curve(Workspace& workspace);
void cut(Workspace& workspace);
void set_order(Workspace& workspace);
void insert_points(Workspace& workspace);
void refine_marked(Workspace& workspace);
void refine_uniformly(Workspace& workspace);
void refine_to_size(Workspace& workspace);
void adapt(Workspace& workspace);
void coarsen(Workspace& workspace);
void improve(Workspace& workspace);
void renumber(Workspace& workspace);

/// Those that the job asks for, in their order.
[[nodiscard]] std::vector<Step> steps_of(const Job& job);
void run_steps(Workspace workspace);

/// The mesh that the steps start from: the input mesh, welded if that is asked for, or the
/// tetrahedralization of the input points. An input mesh that no step follows is also checked.
[[nodiscard]] Mesh make_first_mesh(const Context& context, const Job& job, const Inputs& inputs,
                                   Report& report);

[[nodiscard]] bool has_required_elements(const MeshData& data);
[[nodiscard]] std::vector<std::string> materials_of(const Mesh& mesh);

/// Tells that a step starts. Returns `Job::step`, made to tell of each round.
[[nodiscard]] StepOptions announce_step(const Job& job, const std::string& name);

[[nodiscard]] Report::Points summarize_points(const InsertResult& result);

/// Tells of the walls whose thin cells are no longer as they were.
void report_walls(const Workspace& workspace, const std::vector<WallCells>& before);

/// What is known of the surfaces before the steps, to hold against what they leave.
class SurfaceWatch {
 public:
  explicit SurfaceWatch(const Workspace& workspace);
  void report(const Workspace& workspace) const;

 private:
  std::map<std::int32_t, double> volumes_;
  std::size_t gentle_bends_ = 0;
};

/// For a step that has renumbered the vertices.
void renumber_receipts(Report& report, const Transfer& transfer);

/// The cells whose parents are among `cells`, after a step that removes none.
[[nodiscard]] std::vector<Index> children_of(const std::vector<Index>& cells,
                                             const Transfer& transfer);

void warn_if_over_max_cells(const Workspace& workspace);

}  // namespace tetrefine::job
