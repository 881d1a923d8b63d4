#pragma once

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

/// The groups of cells that are called `wanted`: one by its number, or else all of that name.
/// @throws InvalidInput if no cell is in any.
[[nodiscard]] std::vector<std::int32_t> regions_called(const std::string& wanted,
                                                       const MeshData& mesh);

}  // namespace tetrefine::job
