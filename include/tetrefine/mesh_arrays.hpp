#pragma once

// A mesh, and places in it, as arrays that can stay on the GPU.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tetrefine/array.hpp"

namespace tetrefine {

/// What the rows of a field belong to.
enum class Domain { vertices, cells };

/// A first-order mesh in the caller's arrays, each on the host or on the GPU. Vertices count from
/// 0. Only `vertices` and `cells` are needed.
struct MeshArrays {
  /// Three coordinates a row. If they are floats, the mesh is taken to be rounded that coarsely.
  MatrixView vertices;
  /// Four vertices a row, and a 32-bit number for each row.
  MatrixView cells;
  MatrixView cell_regions;
  /// Faces and edges of the cells that are to keep their shape and a number, such as for boundary
  /// conditions.
  MatrixView triangles;
  MatrixView triangle_regions;
  MatrixView lines;
  MatrixView line_regions;
};

/// Each face that is on the boundary, between cells of different tags, or a stored triangle, once.
struct SurfaceFaces {
  /// Three `Index` a face, anticlockwise seen from outside its first cell.
  Matrix vertices;
  /// Two `Index` a face: itself as `4 * cell + opposite corner` of the cell on either side. On the
  /// boundary the second is `no_index`.
  Matrix sides;
  /// The `Tag::region` of the stored triangle, or 0 if there is none.
  Array<std::int32_t> regions;
};

struct PointLocations {
  /// `no_index` for a point outside the mesh.
  Array<Index> cells;
  /// Four doubles a point: its barycentric coordinates in the cell, or zeros. In a bent
  /// second-order cell, they are those at which its map gives the point.
  Matrix weights;
  /// Tells `Mesh::sample` whether they still hold. Without it, they are taken on trust.
  std::shared_ptr<const void> stamp;
};

/// What `Mesh::fields_from` did.
struct TakenFields {
  std::vector<std::string> point_fields;
  std::vector<std::string> cell_fields;
  /// Those that took the values of their own node. The others were interpolated.
  std::size_t matched_vertices = 0;
  /// How far outside the other mesh a vertex of a cell lies, at most.
  double largest_distance = 0;
  /// Of fields that were left out, and of signs that the meshes do not belong together.
  std::vector<std::string> warnings;
};

}  // namespace tetrefine
