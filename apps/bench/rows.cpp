#include "apps/bench/rows.hpp"

#include <cmath>

#include "apps/shapes/shapes.hpp"

namespace tetrefine::bench {
namespace {

MeshData scaled_kuhn(Index n, double scale) {
  return shapes::kuhn(static_cast<Index>(std::max(1.0, std::round(n * std::cbrt(scale)))));
}

std::size_t scaled(double count, double scale) { return static_cast<std::size_t>(count * scale); }

void require(bool holds, const char* what) {
  if (!holds) throw Error(std::string("wrong result: ") + what);
}

Job insert_job(double scale) {
  return {.mesh = scaled_kuhn(55, scale),
          .points = shapes::random_points(scaled(1e7, scale)),
          .run = [](Mesh& mesh, ArrayView<Point> points) -> StepResult {
            InsertResult result = mesh.insert(points);
            require(result.count(PointStatus::outside) + result.count(PointStatus::failed) == 0,
                    "points were left out");
            return result;
          }};
}

Job insert_edges_job(double scale) {
  MeshData cube = shapes::mapped(scaled_kuhn(55, scale), shapes::rotated);
  std::vector<Point> midpoints = shapes::edge_midpoints(cube);
  return {.mesh = std::move(cube),
          .points = std::move(midpoints),
          .run = [](Mesh& mesh, ArrayView<Point> points) -> StepResult {
            const std::size_t cells = mesh.cell_count();
            InsertResult result = mesh.insert(points);
            require(
                result.count(PointStatus::edge) == points.size && mesh.cell_count() == 8 * cells,
                "not every edge was split once");
            return result;
          }};
}

}  // namespace

std::vector<Row> all_rows() {
  return {
      {"insert", "10M random points into Kuhn-55", insert_job},
      {"insert-edges", "all rounded edge midpoints of a rotated Kuhn-55", insert_edges_job},
  };
}

}  // namespace tetrefine::bench
