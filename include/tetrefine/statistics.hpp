#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tetrefine/array.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine {

/// The count, sum and range of some values; all 0 if there are none.
struct Summary {
  std::size_t count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;

  [[nodiscard]] double mean() const { return count == 0 ? 0 : sum / static_cast<double>(count); }

  friend bool operator==(const Summary&, const Summary&) = default;
};

/// Figures over a set of cells. Sums are taken in a fixed order, so they are the same on every run.
struct CellStatistics {
  std::size_t cells = 0;
  Summary volume;
  /// The mean ratio, 12 (3V)^(2/3) / (sum of squared edge lengths): 1 if regular, 0 if flat.
  Summary quality;
  /// In degrees.
  double min_dihedral_angle = 0;
  double max_dihedral_angle = 0;
  /// The cells in each tenth of the quality range, from the worst.
  std::array<std::size_t, 10> quality_histogram{};

  friend bool operator==(const CellStatistics&, const CellStatistics&) = default;
};

struct RegionStatistics {
  /// The cells' `Tag::region`.
  std::int32_t region = 0;
  CellStatistics figures;

  friend bool operator==(const RegionStatistics&, const RegionStatistics&) = default;
};

/// The cells on the boundary faces of one `Tag::region` of the stored triangles, or 0 for the rest.
struct WallCells {
  std::int32_t region = 0;
  /// The means of their heights over the faces, and of the roots of twice the faces' areas.
  double height = 0;
  double width = 0;
};

struct MeshStatistics {
  CellStatistics whole;
  /// The regions that have cells, ascending.
  std::vector<RegionStatistics> regions;
  double boundary_area = 0;

  friend bool operator==(const MeshStatistics&, const MeshStatistics&) = default;
};

/// Figures for each key that occurs, one row a key. Sums are taken in a fixed order.
struct KeyStatistics {
  /// Ascending.
  Array<std::int64_t> keys;
  Array<std::int64_t> counts;
  /// Doubles, with the columns of the values.
  Matrix sum;
  Matrix mean;
  Matrix min;
  Matrix max;
};

/// What the rounds did to each cell and vertex since `Mesh::start_history`. Rounds count from 1
/// across steps, and 0 stands for the mesh as it was then.
struct History {
  /// The cell that each cell came from.
  std::vector<Index> cell_parent;
  /// The round that made each cell.
  std::vector<Index> cell_round;
  /// The round that made each vertex.
  std::vector<Index> vertex_round;
  /// The cells in the bucket that each vertex won.
  std::vector<Index> vertex_bucket_size;
};

}  // namespace tetrefine
