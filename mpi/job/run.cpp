// A job on several ranks. Its steps are those of any job; reading and writing differ.

#include "mpi/job/run.hpp"

#include <cstring>
#include <set>

#include <strings.h>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/rules.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/forecast.hpp"
#include "engine/job/run.hpp"
#include "engine/job/steps/steps.hpp"
#include "mpi/api/distributed_mesh.hpp"
#include "mpi/job/files.hpp"
#include "mpi/steps/passes.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

namespace fs = std::filesystem;

bool is_in_pieces(const fs::path& path) {
  return strcasecmp(path.extension().c_str(), ".pvtu") == 0;
}

void refuse_options(const Job& job) {
  using job::forbid;
  if (io::is_point_file(job.input))
    throw InvalidJob(job.input.string() + " holds points, which only one rank can tetrahedralize");
  const Message not_here = " does not work across ranks";
  forbid(!job.periodic.empty(), "periodic", {not_here});
  forbid(!job.cut.empty(), "cut", {not_here});
  forbid(job.order.has_value(), "order", {not_here});
  forbid(job.renumber, "renumber", {not_here});
  forbid(job.diagnostics, "diagnostics", {not_here});
  forbid(job.rounds.has_value(), "rounds", {not_here});
  const bool bisects = job::has_marks(job) || job.uniform != 0 || job::bisects_to_size(job);
  forbid(job.curve && (bisects || job.insert), "curved",
         {" goes with no insertion or bisection across ranks. A size is met by bisection, unless "
          "you give ",
          job::option("adapt")});
  const Message whole = " needs the input in one file, across ranks";
  forbid(is_in_pieces(job.input) && job.weld, "weld", {whole});
  forbid(is_in_pieces(job.input) && job.fields_from, "fields_from", {whole});
}

class JobOnRanks final : public job::Team {
 public:
  JobOnRanks(MPI_Comm communicator, Job job)
      : communicator_(communicator),
        ranks_(std::make_shared<Ranks>(communicator)),
        job_(std::move(job)) {}

  Report run() {
    return ranks_->together([&] {
      if (!is_root()) {
        job_.on_progress = {};
        job_.on_warning = [&](const Message& message) {
          untold_.append(message.c_str(), message.size() + 1);
        };
      }
      refuse_options(job_);
      job::prepare(job_, told_);
      job::warn_of_unused_encodings(job_);
      const job::Stopwatch stopwatch;
      read();
      report().seconds.read = stopwatch.seconds();
      const Context context = start();
      report().seconds.start = stopwatch.seconds() - report().seconds.read;
      tetrefine::Mesh mesh = spread(context);
      // Each rank would write its own, if points fail the job.
      Job steps = job_;
      steps.point_map.reset();
      job::run_steps({steps, inputs_, mesh, report(), nullptr, product_.diagnostics, *this});
      describe(mesh);
      report().seconds.engine =
          stopwatch.seconds() - report().seconds.read - report().seconds.start;
      write(mesh);
      return std::move(report());
    });
  }

  std::size_t sum(std::size_t own) override { return ranks_->sum(own); }
  std::size_t vertex_count(const tetrefine::Mesh& mesh) override {
    return whole_vertex_count(mesh);
  }
  std::vector<Point> gather(std::vector<Point> own) override { return joined(ranks_->gather(own)); }

  void run(job::Step step, job::Workspace& workspace) override {
    tetrefine::Mesh& mesh = workspace.mesh;
    // Children stay with their parents, so those are spread by how many they will have. Cells that
    // an earlier step has listed must stay where they are.
    if (report().shortfalls.empty() && step != job::adapt) {
      const SizeTarget target = workspace.target();
      const bool has_sizes = step == job::refine_to_size && (target.size || !target.points.empty());
      balance(mesh,
              has_sizes
                  ? job::blaming_option(
                        "size", [&] { return forecast_children(distribution_of(mesh), target); })
                  : std::vector(mesh.cell_count(), 1.0));
    }
    if (step != job::insert_points) return step(workspace);
    try {
      step(workspace);
    } catch (const InvalidInput&) {
      if (is_root() && job_.point_map && report().points) write_map_without_nodes();
      throw;
    }
    for (const PointReceipt& receipt : report().points->receipts)
      point_ids_.push_back(receipt.vertex == no_index ? -1
                                                      : distribution_of(mesh).ids[receipt.vertex]);
    ranks_->reduce(std::span(point_ids_), MPI_MAX);
  }

 private:
  [[nodiscard]] bool is_root() const { return ranks_->rank() == 0; }
  [[nodiscard]] Report& report() { return product_.report; }

  void balance(tetrefine::Mesh& mesh, const std::vector<double>& weights) {
    if (is_uneven(*ranks_, weights, ranks_->size())) rebalance(mesh, weights);
  }

  /// For points that fail the job, which then writes no mesh.
  void write_map_without_nodes() {
    std::vector<PointReceipt>& receipts = report().points->receipts;
    for (PointReceipt& receipt : receipts) receipt.vertex = no_index;
    job::stage_point_map(job_, {}, receipts, inputs_.labels).commit();
  }

  void pass_on_warnings() {
    const std::vector<char> all =
        joined(ranks_->gather(std::vector(untold_.begin(), untold_.end())));
    untold_.clear();
    for (std::size_t at = 0; is_root() && at < all.size(); at += std::strlen(&all[at]) + 1)
      job_.on_warning(&all[at]);
  }

  void read() {
    if (is_in_pieces(job_.input)) {
      job_.reading.share = ranks_->rank();
      job_.reading.shares = ranks_->size();
      inputs_.mesh = job::read_mesh(job_);
      unify(*ranks_, inputs_.mesh);
      job::set_kinds(job_, inputs_.mesh);
      inputs_.bounds = job::bounds_of(inputs_.mesh.vertices);
    } else if (is_root()) {
      Job mesh_alone = job_;
      mesh_alone.insert.reset();
      inputs_ = job::read_inputs(mesh_alone);
    }
    job::read_points_to_insert(job_, inputs_);
    pass_on_warnings();
  }

  Context start() {
    const bool has_cells = !inputs_.mesh.cells.nodes.empty();
    if (!job_.backend && !ranks_->any(has_cells && job::is_worth_a_gpu(job_, inputs_))) {
      report().why_not_gpu = "the job is too small to be worth starting a GPU";
    } else if (!job_.backend) {
      const std::optional<std::string> obstacle = why_unavailable(Backend::cuda);
      if (ranks_->any(obstacle.has_value()))
        report().why_not_gpu = "no GPU is usable: " + obstacle.value_or("another rank has none");
    }
    ContextOptions options = job_.context;
    options.backend = report().backend =
        job_.backend.value_or(report().why_not_gpu.empty() ? Backend::cuda : Backend::cpu);
    ranks_->agree();
    const Context context(share_of_host(communicator_, options));
    report().device =
        job::counted(ranks_->size(), "rank") + ", the first with " + context.description();
    return context;
  }

  tetrefine::Mesh spread(const Context& context) {
    const bool is_whole = !is_in_pieces(job_.input);
    MeshData own = std::move(inputs_.mesh);
    if (is_whole && is_root() &&
        (job_.weld || job_.fields_from || job_.bad_cells || job::steps_of(job_).empty())) {
      inputs_.mesh = std::move(own);
      own = job::make_first_mesh(context, job_, inputs_, report()).to_host();
      inputs_.mesh = inputs_.field_source = {};
    }
    count_input(own);
    ids_.emplace(*ranks_, own, is_whole);
    tetrefine::Mesh mesh =
        job::blaming_file(job_.input, [&] { return distribute(ranks_, context, std::move(own)); });
    job::blaming_option("freeze", [&] { mesh.freeze(job_.freeze); });
    describe_input(mesh);
    if (job::steps_of(job_).empty()) balance(mesh, std::vector(mesh.cell_count(), 1.0));
    return mesh;
  }

  void count_input(const MeshData& own) {
    Report::Input& input = report().input;
    input.file = job_.input;
    for (int dimension = 0; dimension <= 3; ++dimension)
      input.elements.at(dimension) = sum(own.element_count(dimension));
    input.has_frozen_parts = ranks_->any(job::has_required_elements(own)) || !job_.freeze.empty();
  }

  void describe_input(const tetrefine::Mesh& mesh) {
    const Distribution& whole = distribution_of(mesh);
    Report::Input& input = report().input;
    input.vertices = whole_vertex_count(mesh) + report().welded_vertices.value_or(0);
    input.groups = MeshStream(mesh).rest.groups;
    input.materials = job::materials_of(mesh);
    inputs_.bounds = {whole.peers->low, whole.peers->high};
    inputs_.coordinate_epsilon = whole.coordinate_epsilon;
    inputs_.pins = job_.pins;
    for (const std::string& wanted : job_.pin_regions) {
      std::ranges::copy(job::regions_called(wanted, whole.peers->groups[3], input.groups),
                        std::back_inserter(inputs_.pins.regions));
    }
  }

  void describe(const tetrefine::Mesh& mesh) {
    report().vertices = whole_vertex_count(mesh);
    report().statistics = mesh.statistics();
    report().peak_bytes = ranks_->max(mesh.context().memory_use().peak);
    if (report().shortfalls.empty()) return;
    job::place_shortfalls(mesh.to_host(), report());
    for (Report::Shortfall& shortfall : report().shortfalls)
      shortfall.elsewhere = sum(shortfall.cells.size()) - shortfall.cells.size();
  }

  std::vector<io::OutputFile> stage_pieces(const Distribution& mesh) {
    std::vector<io::OutputFile> files;
    if (job::count_outputs(job_, ".pvtu") == 0) return files;
    MeshData piece = mesh.download().data;
    const std::vector<std::int64_t>& written = ids_->restore_in_piece(piece);
    for (const Index vertex : find_ids(mesh.ids, point_ids_))
      written_ids_.push_back(vertex == no_index ? -1 : written[vertex]);
    ranks_->reduce(std::span(written_ids_), MPI_MAX);
    io::WriteOptions options = job_.writing;
    options.on_warning = job_.on_warning;
    options.piece = ranks_->rank();
    options.pieces =
        joined(ranks_->gather(std::vector(piece.cells.nodes.empty() ? 0 : 1, options.piece)));
    for (const fs::path& output : job_.outputs) {
      if (!is_in_pieces(output) || piece.cells.nodes.empty()) continue;
      job_.on_progress("writing " + output.string());
      for (io::OutputFile& file : io::stage_mesh(output, piece, options))
        files.emplace_back(std::move(file)).finish();
    }
    return files;
  }

  /// What the point map gives if there is no file with all the nodes.
  [[nodiscard]] std::vector<Index> ids_for_map() const {
    const std::vector<std::int64_t>& ids = written_ids_.empty() ? point_ids_ : written_ids_;
    if (job_.point_map && std::ranges::any_of(ids, [](std::int64_t id) { return id >= no_index; }))
      throw InvalidInput("the point map cannot give ids of over 32 bits; write one file too");
    return {ids.begin(), ids.end()};
  }

  /// No file takes its place until every rank has finished all of its own.
  void write(const tetrefine::Mesh& mesh) {
    const job::Stopwatch stopwatch;
    std::vector<io::OutputFile> pieces = stage_pieces(distribution_of(mesh));
    Job rest = job_;
    std::erase_if(rest.outputs, is_in_pieces);
    rest.commit = [&](std::span<io::OutputFile> others) {
      pass_on_warnings();
      ranks_->agree();
      std::ranges::move(others, std::back_inserter(pieces));
      job_.commit(pieces);
    };
    if (!rest.outputs.empty()) product_.mesh = mpi::gather(mesh, 0);
    if (!is_root()) return rest.commit({});

    const std::vector<Index> vertices =
        rest.outputs.empty() ? ids_for_map() : find_ids(product_.mesh.vertex_numbers, point_ids_);
    for (std::size_t point = 0; point < vertices.size(); ++point)
      report().points->receipts[point].vertex = vertices[point];
    ids_->restore_in_whole(product_.mesh);
    product_.labels = std::move(inputs_.labels);
    report().seconds.write = stopwatch.seconds();
    job::write_outputs(rest, product_);
  }

  MPI_Comm communicator_;
  std::shared_ptr<Ranks> ranks_;
  Job job_;
  std::set<std::string> told_;
  /// The warnings for rank 0, each ended by a null.
  std::string untold_;
  job::Inputs inputs_;
  std::optional<FileIds> ids_;
  /// For each point, the id of its vertex in the mesh, and in the pieces that are written.
  std::vector<std::int64_t> point_ids_, written_ids_;
  job::Product product_;
};

}  // namespace

Report run_job(MPI_Comm communicator, const Job& job) {
  return JobOnRanks(communicator, job).run();
}

}  // namespace tetrefine::mpi
