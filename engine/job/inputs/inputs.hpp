#pragma once

#include <set>
#include <vector>

#include "tetrefine/job.hpp"

namespace tetrefine::job {

/// A bounding box.
struct Bounds {
  Point low{};
  Point high{};
};

/// All 0 if there are no points.
[[nodiscard]] Bounds bounds_of(const std::vector<Point>& points);

/// The contents of the files that a job reads.
struct Inputs {
  /// The input is one of these two. It is freed once the engine has it for good.
  MeshData mesh;
  std::optional<io::PointCloud> bare_cloud;
  /// Of the input. See `MeshData::coordinate_epsilon`.
  Bounds bounds;
  double coordinate_epsilon = 0;

  /// That of `Job::fields_from`. It is freed with the input.
  MeshData field_source;
  /// The points of `Job::insert`.
  io::PointCloud cloud;
  /// The columns for the point map to repeat.
  std::vector<io::Labels> labels;
  /// `Job::pins`, with `Job::pin_regions`.
  Pins pins;
};

[[nodiscard]] Inputs read_inputs(const Job& job);

/// Parts of that.
[[nodiscard]] MeshData read_mesh(const Job& job);
void set_kinds(const Job& job, MeshData& mesh);
void read_points_to_insert(const Job& job, Inputs& inputs);

/// A cell that is in no group counts as in group 0.
[[nodiscard]] std::set<std::int32_t> groups_of_cells(const MeshData& mesh);

/// Those of the `regions` that are called `wanted`: one by its number, or else all of that name.
/// @throws InvalidInput if there is none.
[[nodiscard]] std::vector<std::int32_t> regions_called(const std::string& wanted,
                                                       const std::set<std::int32_t>& regions,
                                                       const std::vector<Group>& groups);

}  // namespace tetrefine::job
