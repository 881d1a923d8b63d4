#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/job/outputs/round_series.hpp"
#include "tetrefine/job.hpp"

namespace tetrefine::job {

// --- Before the steps ---

/// The meshes to write that have this extension, in any letter case.
[[nodiscard]] std::size_t count_outputs(const Job& job, const char* extension);

/// Finds what would stop the files from being written, before any time is spent on them.
/// @throws as `check_for_collisions`; Error if a format is unknown or a file cannot be written.
void check_outputs(const Job& job);

/// @throws InvalidJob if an output would overwrite any file of an input or of another output,
///         except that a mesh may replace the input mesh.
void check_for_collisions(const Job& job);

/// @throws InvalidJob if an output would replace a file of the input, and lack a part of it.
void check_replacements(const Job& job, const Provenance& input);

/// Warns of each option for writing that no output has.
void warn_of_unused_encodings(const Job& job);

// --- After them ---

/// The arrays that only a step can give.
struct Diagnostics {
  std::vector<Field> on_vertices;
  std::vector<Field> on_cells;
};

/// What the engine leaves for the outputs.
struct Product {
  Report report;
  /// Empty if nothing needs it.
  MeshData mesh;
  /// The meshes that were written while they were downloaded: all of them, or none.
  std::vector<io::OutputFile> streamed;
  /// Null without `Job::rounds`.
  std::unique_ptr<RoundSeries> series;
  /// The columns for the point map to repeat.
  std::vector<io::Labels> labels;
  Diagnostics diagnostics;
};

/// Gives them their centroids.
void place_shortfalls(const MeshData& mesh, Report& report);

/// Takes what the report and the outputs need from the finished mesh.
void gather_result(const Job& job, const Mesh& mesh, Product& product);

/// Writes the meshes, the point map, the report and the series. All take their places together,
/// once the last is complete. The time that it takes is added to the report.
void write_outputs(const Job& job, Product& product);

// --- Single outputs ---

/// All that a point file says besides the coordinates: its labels, and then its other fields as
/// text. A table should be read with `numbers_as_labels`, which keeps its order and its spelling.
[[nodiscard]] std::vector<io::Labels> columns_to_repeat(const io::PointCloud& cloud);

/// Writes the point map, for the caller to commit. `mesh` holds the points' vertices.
[[nodiscard]] io::OutputFile stage_point_map(const Job& job, const MeshData& mesh,
                                             const std::vector<PointReceipt>& receipts,
                                             const std::vector<io::Labels>& labels);

/// Adds the diagnostic arrays to `data`, a copy of a mesh whose history was recorded.
/// Fields of the same names, such as an earlier run's, are replaced. Returns their names.
std::vector<std::string> add_diagnostics(const Mesh& mesh, MeshData& data, Diagnostics more = {});

/// Writes the cells for which a mesh was refused, if the job has a file for them. Returns a line
/// for the refusal, which tells where or how to see them.
[[nodiscard]] Message show_bad_cells(const Job& job, const MeshData& mesh,
                                     const std::vector<Index>& cells);

}  // namespace tetrefine::job
