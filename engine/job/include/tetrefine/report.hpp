#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine {

/// What a job did.
struct Report {
  struct Input {
    std::string file;
    /// Or the points of a point file, which has no elements.
    std::size_t vertices = 0;
    /// By dimension.
    std::array<std::size_t, 4> elements{};
    std::vector<Group> groups;
    /// The cell fields whose borders stay.
    std::vector<std::string> materials;
    bool has_frozen_parts = false;
  };

  /// One list of a `MeshCheck`.
  struct Finding {
    std::size_t count = 0;
    /// The first few by their numbers in the input, such as "nodes 4, 7, 9".
    std::string examples;
  };

  struct Check {
    std::size_t pieces = 1;
    Finding coincident_vertices;
    Finding unused_vertices;
    Finding hanging_vertices;
    Finding overlapping_cells;
  };

  struct Step {
    std::string name;
    std::size_t cells_before = 0;
    std::size_t cells_after = 0;
    std::vector<RoundStatistics> rounds;
    Summary children_per_parent;
    double seconds = 0;
  };

  /// What became of the points of `Job::insert` or, without it, of an input that is a point file.
  struct Points {
    /// Their vertices are those of the output.
    std::vector<PointReceipt> receipts;
    /// Indexed by `PointStatus`.
    std::array<std::size_t, point_status_count> status_counts{};
    /// The farthest that a point was moved or merged.
    double largest_move = 0;
  };

  struct Improvement {
    double aim = 0;
    double min_quality_before = 0;
    std::size_t cells_under_aim = 0;
  };

  struct Adaptation {
    MetricFit fit;
    std::size_t sweeps = 0;
  };

  /// See `SurfaceFit`.
  struct Surface {
    std::size_t patches = 0;
    std::size_t ridges = 0;
    double tolerance = 0;
    double largest_gap = 0;
    std::size_t stranded_vertices = 0;
    /// Of the first few.
    std::vector<Point> stranded_places;
    /// `Mesh::region_volumes`, before and after the steps.
    std::map<std::int32_t, double> volumes_before;
    std::map<std::int32_t, double> volumes;
  };

  /// A group of the boundary that had thin cells on it, and the mean of their heights.
  struct Wall {
    std::int32_t region = 0;
    double height_before = 0;
    double height = 0;
  };

  /// The cells that miss one step's target.
  struct Shortfall {
    std::string step;
    /// Otherwise the cells cannot be split.
    bool reached_max_cells = false;
    /// Their positions in the output, ascending.
    std::vector<Index> cells;
    /// Of the first few.
    std::vector<Point> centroids;
    /// How many more other ranks have.
    std::size_t elsewhere = 0;

    [[nodiscard]] std::size_t count() const { return cells.size() + elsewhere; }
  };

  struct Seconds {
    double read = 0;
    /// Starting the back end, and a try on a GPU that failed.
    double start = 0;
    /// From the arrays that were read to those that are written.
    double engine = 0;
    double write = 0;
  };

  Backend backend = Backend::cpu;
  /// Why the GPU was passed over, if the job named no back end.
  std::string why_not_gpu;
  std::string device;

  Input input;
  std::optional<std::size_t> welded_vertices;
  std::optional<TakenFields> taken_fields;
  /// Only if no step was asked for.
  std::optional<Check> check;

  std::vector<Step> steps;
  std::optional<Points> points;
  std::optional<std::size_t> marked_cells;
  std::optional<std::size_t> removed_vertices;
  std::optional<Improvement> improvement;
  std::optional<Adaptation> adaptation;
  /// If some surface is curved.
  std::optional<Surface> surface;
  /// Otherwise, whether the steps have refined facets that look like those of a curved one.
  bool refined_facets = false;
  std::vector<Shortfall> shortfalls;
  /// Those that miss the last step's target beside frozen parts, which is no shortfall.
  std::size_t held_cells = 0;
  /// Those whose heights remeshing has much changed.
  std::vector<Wall> changed_walls;

  /// Of the result: for each period its pairs of vertices, and the other cells of each shape.
  std::vector<std::size_t> periodic_pairs;
  std::map<CellShape, std::size_t> other_cells;
  /// See `Mesh::doubled_faces`.
  std::size_t doubled_faces = 0;

  std::size_t vertices = 0;
  int order = 1;
  MeshStatistics statistics;
  Seconds seconds;
  std::size_t peak_bytes = 0;

  /// Whether no cell misses its target, and no vertex its surface.
  [[nodiscard]] bool met_targets() const {
    return shortfalls.empty() && (!surface || surface->stranded_vertices == 0);
  }
  /// Of the regions that have any.
  [[nodiscard]] std::map<std::int32_t, std::string> region_names() const;
  /// With the keys of docs/command.md.
  [[nodiscard]] std::string json() const;
};

}  // namespace tetrefine
