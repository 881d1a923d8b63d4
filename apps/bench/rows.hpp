#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bench {

/// The work of one row, ready to be repeated.
struct Job {
  MeshData mesh;
  std::vector<Point> points;
  /// Untimed work on the resident mesh. May be empty.
  std::function<void(Mesh&)> prepare;
  /// The timed work, which throws if its result falls short. Without it or `adaptations`, the
  /// points' Delaunay tetrahedralization is timed.
  std::function<StepResult(Mesh&, const MatrixView&)> run;
  /// Timed in turn, in place of `run`. The time is the median step's, and all else the last one's.
  std::vector<AdaptTarget> adaptations;
};

struct Row {
  std::string name;
  std::string work;
  /// `scale` is the share of the row's full size.
  std::function<Job(double scale)> make_job;
  /// The row that does the like on a Kuhn mesh, if this one is to be compared with it.
  std::string kuhn_row;
};

/// The rows that read one of these have no `make_job` without it.
struct MeshFiles {
  /// An unstructured mesh of the unit cube.
  std::string cube;
  std::string part;
};

/// The rows whose input the engine makes do so in a context with `options`.
[[nodiscard]] std::vector<Row> all_rows(const ContextOptions& options = {},
                                        const MeshFiles& files = {});

}  // namespace tetrefine::bench
