#include "apps/bench/rows.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include <fmt/core.h>

#include "apps/bench/adaptation.hpp"
#include "apps/bench/meshes.hpp"
#include "apps/bench/sizes.hpp"
#include "apps/shapes/shapes.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::bench {
namespace {

std::size_t scaled(double count, double scale) { return static_cast<std::size_t>(count * scale); }

void require(bool holds, const char* what) {
  if (!holds) throw Error(std::string("wrong result: ") + what);
}

enum class By { fracture, cavities };

Job insert_job(By method, MeshData cube, std::vector<Point> to_insert) {
  return {.mesh = std::move(cube),
          .points = std::move(to_insert),
          .run = [method](Mesh& mesh, const MatrixView& points) -> StepResult {
            InsertResult result = mesh.insert(points, {.delaunay = method == By::cavities});
            require(result.count(PointStatus::outside) + result.count(PointStatus::failed) == 0,
                    "points were left out");
            return result;
          }};
}

Job insert_kuhn_job(By method, double count, double scale) {
  return insert_job(method, scaled_kuhn(55, scale), shapes::random_points(scaled(count, scale)));
}

Job insert_shuffled_job(By method, const ContextOptions& options, double scale) {
  return insert_job(method, shuffled_cube(Context(options), 1e6 * scale),
                    shapes::random_points(scaled(1e7, scale)));
}

Job insert_graded_job(By method, const ContextOptions& options, double scale) {
  MeshData cube = graded_cube(Context(options), 1e6 * scale);
  std::vector<Point> points = points_in_cells(cube, scaled(1e7, scale));
  return insert_job(method, std::move(cube), std::move(points));
}

Job insert_edges_job(double scale) {
  MeshData cube = shapes::mapped(scaled_kuhn(55, scale), shapes::rotated);
  std::vector<Point> midpoints = shapes::edge_midpoints(cube);
  return {.mesh = std::move(cube),
          .points = std::move(midpoints),
          .run = [](Mesh& mesh, const MatrixView& points) -> StepResult {
            const std::size_t cells = mesh.cell_count();
            InsertResult result = mesh.insert(points);
            require(
                result.count(PointStatus::edge) == points.rows && mesh.cell_count() == 8 * cells,
                "not every edge was split once");
            return result;
          }};
}

StepResult require_met(const RefineResult& result) {
  require(result.unmet_cells.size() == 0, "cells miss the target");
  return result;
}

Job uniform_job(Index n, int levels, double scale) {
  return {.mesh = scaled_kuhn(n, scale), .run = [levels](Mesh& mesh, const MatrixView& /*points*/) {
            return require_met(mesh.refine_uniformly(levels));
          }};
}

Job size_job(MeshData cube, const std::string& size) {
  return {.mesh = std::move(cube), .run = [size](Mesh& mesh, const MatrixView& /*points*/) {
            return require_met(mesh.refine_to_size({.size = size}));
          }};
}

/// A sector of a pipe. Recovering the surface is part of the time.
Job pipe_job(bool is_curved, int levels, double scale) {
  const auto bend = [](const Point& p) {
    return Point{(1 + p.x) * std::cos(2 * p.y), (1 + p.x) * std::sin(2 * p.y), p.z};
  };
  const std::string size = std::to_string(0.021 / std::cbrt(scale));
  return {.mesh = shapes::mapped(scaled_kuhn(levels > 0 ? 38 : 32, scale), bend),
          .run = [=](Mesh& mesh, const MatrixView& /*points*/) {
            if (is_curved) mesh.curve();
            return require_met(levels > 0 ? mesh.refine_uniformly(levels)
                                          : mesh.refine_to_size({.size = size}));
          }};
}

Job mark_job(double scale) {
  const auto marks = std::make_shared<Array<std::uint8_t>>();
  return {.mesh = scaled_kuhn(55, scale),
          .prepare =
              [marks](Mesh& mesh) {
                *marks = {};
                mesh.refine_uniformly(2);
                *marks = mesh.mark_top("-hypot(x - 0.4, y - 0.5, z - 0.6)",
                                       1000.0 / static_cast<double>(mesh.cell_count()));
              },
          .run =
              [marks](Mesh& mesh, const MatrixView& /*points*/) {
                const std::size_t cells = mesh.cell_count();
                StepResult result = require_met(mesh.refine_marked(*marks));
                require(mesh.cell_count() >= cells + 1000, "marked cells were not split");
                return result;
              }};
}

StepResult improve(Mesh& mesh, const MatrixView& /*points*/) {
  ImproveResult result = mesh.improve();
  require(!result.rounds.empty(), "nothing was improved");
  return result;
}

Job improve_job(double scale) {
  return {.mesh = scaled_kuhn(55, scale),
          .prepare = [points = shapes::random_points(scaled(1e6, scale))](
                         Mesh& mesh) { mesh.insert(points, {.delaunay = true}); },
          .run = improve};
}

/// The uniform levels that bring a mesh nearest to so many cells.
std::function<void(Mesh&)> refinement_to(double cells) {
  return [cells](Mesh& mesh) {
    const double levels = std::log2(cells / static_cast<double>(mesh.cell_count())) / 3;
    mesh.refine_uniformly(std::max(1, static_cast<int>(std::round(levels))));
  };
}

/// Its children keep the slivers of a part.
Job improve_part_job(MeshData part, double scale) {
  return {.mesh = std::move(part), .prepare = refinement_to(1e6 * scale), .run = improve};
}

double median_edge_of(const MeshData& mesh) {
  std::vector<double> lengths;
  for (const auto& [a, b] : shapes::edges_of(mesh)) {
    const Point &p = mesh.vertices[a], &q = mesh.vertices[b];
    lengths.push_back(std::hypot(p.x - q.x, p.y - q.y, p.z - q.z));
  }
  std::ranges::sort(lengths);
  return lengths[lengths.size() / 2];
}

Job coarsen_job(MeshData part, double scale) {
  const std::string size = fmt::format("{}", median_edge_of(part));
  return {.mesh = std::move(part),
          .prepare = refinement_to(1e7 * scale),
          .run = [size](Mesh& mesh, const MatrixView& /*points*/) {
            const std::size_t cells = mesh.cell_count();
            StepResult result = mesh.coarsen({.size = size});
            require(mesh.cell_count() < cells, "nothing was coarsened");
            return result;
          }};
}

Job random_cloud_job(double count, double scale) {
  return {.points = shapes::random_points(scaled(count, scale))};
}

Job lattice_job(double scale) {
  return {.points = shapes::lattice(static_cast<Index>(std::round(100 * std::cbrt(scale))))};
}

/// Half within 1e-4 of a sphere, a rolling ground or a wall; half in 100 clusters 0.002 wide.
Job scan_job(double scale) {
  shapes::Random random(1);
  const auto normal = [&] {
    return std::sqrt(-2 * std::log(1 - random())) * std::cos(2 * std::numbers::pi * random());
  };
  const auto near = [&](const Point& p, double spread) {
    return Point{p.x + spread * normal(), p.y + spread * normal(), p.z + spread * normal()};
  };
  const auto on_surface = [&](std::size_t surface) -> Point {
    const Point p = random.point();
    if (surface == 0) return {p.x, p.y, 0.1 + 0.05 * std::sin(9 * p.x) * std::cos(7 * p.y)};
    if (surface == 1) return {0.9 - 0.1 * p.y, p.y, p.z};
    const Point d = near({}, 1);
    const double stretch = 0.25 / std::hypot(d.x, d.y, d.z);
    return {0.4 + stretch * d.x, 0.5 + stretch * d.y, 0.6 + stretch * d.z};
  };
  const std::vector<Point> centres = shapes::random_points(100, 2);
  std::vector<Point> points(scaled(1e7, scale));
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = i % 2 == 0 ? near(on_surface(i % 3), 1e-4) : near(centres[i / 2 % 100], 0.002);
  }
  return {.points = std::move(points)};
}

}  // namespace

std::vector<Row> all_rows(const ContextOptions& options, const MeshFiles& files) {
  const auto on_file = [](const std::string& path, auto job_on) -> std::function<Job(double)> {
    if (path.empty()) return {};
    return [=](double scale) { return job_on(io::read_mesh(path), scale); };
  };
  const auto sphere_job = [](MeshData cube, double scale) {
    return size_job(std::move(cube), sphere_size(scale));
  };
  using std::bind_front;
  return {
      {"insert", "10M random points into Kuhn-55", bind_front(insert_kuhn_job, By::fracture, 1e7)},
      {"insert-1m", "1M random points into Kuhn-55",
       bind_front(insert_kuhn_job, By::fracture, 1e6)},
      {"insert-edges", "all rounded edge midpoints of a rotated Kuhn-55", insert_edges_job},
      {"uniform", "Kuhn-55, two levels", bind_front(uniform_job, 55, 2)},
      {"size", "Kuhn-32, refined round a sphere",
       [](double scale) { return size_job(scaled_kuhn(32, scale), sphere_size(scale)); }},
      {"size-unstructured", "the same size on an unstructured cube",
       on_file(files.cube, sphere_job), "size"},
      {"pipe", "Kuhn-32 bent into a pipe, refined to a size", bind_front(pipe_job, false, 0)},
      {"pipe-curved", "the same onto its recovered surface", bind_front(pipe_job, true, 0), "pipe"},
      {"pipe-uniform", "Kuhn-38 bent into a pipe, two levels", bind_front(pipe_job, false, 2)},
      {"pipe-uniform-curved", "the same onto its recovered surface", bind_front(pipe_job, true, 2),
       "pipe-uniform"},
      {"mark", "1,000 neighbouring cells marked in a mesh of 64M", mark_job},
      {"delaunay-100k", "100,000 random points", bind_front(random_cloud_job, 1e5)},
      {"delaunay-1m", "1M random points", bind_front(random_cloud_job, 1e6)},
      {"delaunay", "10M random points", bind_front(random_cloud_job, 1e7)},
      {"delaunay-lattice", "100^3 integer points", lattice_job},
      {"delaunay-scan", "10M points near surfaces and in tight clusters", scan_job},
      {"insert-delaunay", "10M random points into Kuhn-55 by cavities",
       bind_front(insert_kuhn_job, By::cavities, 1e7)},
      {"insert-shuffled", "10M random points into 1M unstructured cells, numbered at random",
       bind_front(insert_shuffled_job, By::fracture, options), "insert"},
      {"insert-delaunay-shuffled", "the same by cavities",
       bind_front(insert_shuffled_job, By::cavities, options), "insert-delaunay"},
      {"size-shuffled", "200k unstructured cells, numbered at random, refined round a sphere",
       [=](double scale) {
         return size_job(shuffled_cube(Context(options), 2e5 * scale), sphere_size(scale));
       },
       "size"},
      {"insert-graded", "10M points, spread like the cells, into 1M strongly graded cells",
       bind_front(insert_graded_job, By::fracture, options), "insert"},
      {"insert-delaunay-graded", "the same by cavities",
       bind_front(insert_graded_job, By::cavities, options), "insert-delaunay"},
      {"size-graded", "200k strongly graded cells, refined to a fifth of their size",
       [=](double scale) {
         return size_job(graded_cube(Context(options), 2e5 * scale), graded_size(28e6 * scale));
       },
       "size"},
      {"improve", "Kuhn-55 with 1M random points inserted by cavities", improve_job},
      {"improve-part", "a real part, refined uniformly to about 1M cells",
       on_file(files.part, improve_part_job)},
      {"coarsen", "the part at about 10M cells, coarsened to its first median edge",
       on_file(files.part, coarsen_job)},
      {"adapt-front", "a step of a fine spherical front through a cube", front_job},
      {"adapt-tagged", "the same with regions, tagged sides and fields", tagged_front_job},
      {"adapt-polar", "Kuhn-16 to the metric polar-2, with a sixth of its sizes",
       bind_front(polar_job, 16, 6)},
      {"adapt-small", "Kuhn-8 to the metric polar-2", bind_front(polar_job, 8, 1)},
      {"billion", "Kuhn-68, three uniform levels", bind_front(uniform_job, 68, 3)},
  };
}

}  // namespace tetrefine::bench
