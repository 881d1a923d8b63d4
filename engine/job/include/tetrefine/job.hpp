#pragma once

// From files to files in one call: all that the `refine` command does, but parsing and printing.

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tetrefine/io.hpp"
#include "tetrefine/report.hpp"
#include "tetrefine/tetrefine.hpp"

namespace tetrefine {

/// The arguments of `Mesh::mark_top` and `Mesh::mark_bulk`.
struct Share {
  std::string value;
  double fraction = 0;
};

/// The target of `Mesh::adapt`, besides `Job::target`.
struct Adaptation {
  std::optional<std::string> metric;
  /// Point fields for `Mesh::joint_error_metric`, with the options that follow.
  std::vector<std::string> error_of;
  std::optional<double> vertices;
  bool isotropic = false;
  SizeBounds bounds;
};

/// What to read, do and write. The steps run in the order of their members.
///
/// What several structs have in common is given once, and replaces their own: `step`, `pins`,
/// `target` and `on_warning`. Messages name the members, as in `max_cells` or `pins.where`.
struct Job {
  /// A mesh or, with `insertion.delaunay`, a point file to tetrahedralize.
  std::filesystem::path input;
  io::ReadOptions reading;
  io::PointOptions point_reading;
  /// A mesh or a result for `Mesh::fields_from`.
  std::optional<std::filesystem::path> fields_from;
  /// Fields to take as `FieldKind::blended`.
  std::vector<std::string> blend;
  bool release_inserted = false;
  bool weld = false;
  /// Shifts for `Mesh::add_period`, and groups for `Mesh::freeze`.
  std::vector<Point> periodic;
  std::vector<std::string> freeze;

  /// Its `step` is replaced. With a tolerance and no step that remeshes, it bisects to that.
  std::optional<CurveOptions> curve;
  /// Expressions for `Mesh::cut`.
  std::vector<std::string> cut;
  /// Of the output. It is lowered before the steps, and raised after them.
  std::optional<int> order;

  /// A file of points to make vertices.
  std::optional<std::filesystem::path> insert;
  InsertOptions insertion;
  /// Warn of points that cannot be inserted, which otherwise fail the job.
  bool skip_outside = false;

  /// A cell that any of these marks is bisected.
  std::vector<std::string> mark;
  std::vector<Share> mark_top;
  std::vector<Share> mark_bulk;
  int uniform = 0;
  /// Its `points` are the vertices that those of `insert` became.
  SizeTarget target;
  RefineOptions refinement;

  /// It takes the place of bisecting to the target, and of the next two.
  std::optional<Adaptation> adapt;
  std::optional<CoarsenOptions> coarsen;
  std::optional<ImproveOptions> improve;
  Pins pins;
  /// More of `pins.regions`, by name or number.
  std::vector<std::string> pin_regions;
  bool renumber = false;

  std::vector<std::filesystem::path> outputs;
  io::WriteOptions writing;
  /// In place of that of `writing`. By default, the one nearest to the input's.
  std::optional<io::GmshVersion> msh_version;
  /// Add arrays that show what the rounds did to the outputs.
  bool diagnostics = false;
  /// A .csv file of what became of each point. It is also written if points fail the job.
  std::optional<std::filesystem::path> point_map;
  /// A file for `Report::json`.
  std::optional<std::filesystem::path> report;
  /// A .pvd file, with one time step a round.
  std::optional<std::filesystem::path> rounds;
  /// A file for the offending cells, written only if the mesh is refused.
  std::optional<std::filesystem::path> bad_cells;

  /// In place of that of `context`. By default it is the faster for the job, and a GPU that fails
  /// gives way to the CPU, which then takes only `threads` from `context`.
  std::optional<Backend> backend;
  ContextOptions context;
  /// If its `on_round` returns false, the job fails.
  StepOptions step;

  /// Hears what is being done now, in a few words.
  std::function<void(const std::string&)> on_progress;
  /// Hears each warning once.
  io::WarningHandler on_warning;
  /// Puts the finished files in their places. A program can wrap it, to hold back signals.
  std::function<void(std::span<io::OutputFile>)> commit = io::OutputFile::commit_all;
};

/// Reads the inputs, runs the steps and writes the outputs. No file is replaced until all are
/// complete. A target that is missed is no error: see `Report::shortfalls`.
/// @throws InvalidJob, and what the readers, the steps and the writers throw.
Report run_job(const Job& job);

/// The folder for the time steps of `Job::rounds`: NAME_files, for NAME.pvd.
[[nodiscard]] std::filesystem::path folder_of_rounds(const std::filesystem::path& rounds);

/// The options contradict each other, or an output would overwrite what must stay.
class InvalidJob : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

/// A second base of an error that names several options, as a `Message` names only one.
struct MessageParts {
  /// Joined, they are the message.
  std::vector<Message> parts;
};

}  // namespace tetrefine
