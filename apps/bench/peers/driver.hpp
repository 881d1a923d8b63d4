#pragma once

// What the drivers share: their arguments, the stopwatch, and the lines that compare_speed.py
// reads.

#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <stdexcept>
#include <string>

#include "apps/shapes/shapes.hpp"

namespace tetrefine::bench {

/// One of refine-bench's rows, at one of its scales.
struct Request {
  std::string row;
  double scale = 1;
  int threads = 1;
  int repeats = 1;

  [[nodiscard]] MeshData kuhn(Index full_side) const {
    return shapes::kuhn(
        static_cast<Index>(std::max(1.0, std::round(full_side * std::cbrt(scale)))));
  }
  [[nodiscard]] std::vector<Point> points() const {
    return shapes::random_points(static_cast<std::size_t>(1e7 * scale));
  }
};

/// Six times the signed volume of the cell with these corners.
inline double determinant(const Point& a, const Point& b, const Point& c, const Point& d) {
  const Point u{b.x - a.x, b.y - a.y, b.z - a.z};
  const Point v{c.x - a.x, c.y - a.y, c.z - a.z};
  const Point w{d.x - a.x, d.y - a.y, d.z - a.z};
  return u.x * (v.y * w.z - v.z * w.y) + u.y * (v.z * w.x - v.x * w.z) +
         u.z * (v.x * w.y - v.y * w.x);
}

inline MeshData with_positive_cells(MeshData mesh) {
  for (std::size_t i = 0; i < mesh.cells.nodes.size(); i += 4) {
    Index* const cell = &mesh.cells.nodes[i];
    const auto& at = mesh.vertices;
    if (determinant(at[cell[0]], at[cell[1]], at[cell[2]], at[cell[3]]) < 0)
      std::swap(cell[0], cell[1]);
  }
  return mesh;
}

struct Outcome {
  std::string version;
  std::size_t vertices = 0;
  std::size_t cells = 0;
  /// Of absolute values, so that it shows folds as well as gaps.
  long double volume = 0;

  void add_cell(const Point& a, const Point& b, const Point& c, const Point& d) {
    ++cells;
    volume += std::abs(determinant(a, b, c, d)) / 6;
  }
};

/// Calls `work`, and prints the seconds that it took by the clock and on all threads.
template <class Work>
void print_time_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t cpu_start = std::clock();
  work();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("time %g %g\n", seconds.count(),
              static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
}

/// A driver's `main`. `run_once` takes the request, prints one time, and returns its outcome.
template <class Run>
int drive(int argc, char** argv, Run run_once) {
  try {
    if (argc != 5) throw std::invalid_argument("the arguments are ROW SCALE THREADS REPEATS");
    const Request request{argv[1], std::stod(argv[2]), std::stoi(argv[3]), std::stoi(argv[4])};
    Outcome last;
    for (int run = 0; run < request.repeats; ++run) last = run_once(request);
    std::printf("outcome %s %zu %zu %.17Lg\n", last.version.c_str(), last.vertices, last.cells,
                last.volume);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace tetrefine::bench
