// The rows `insert` and `delaunay` in CGAL, with exact predicates.

#include <map>

#include <CGAL/Delaunay_triangulation_3.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/hilbert_sort.h>
#include <tbb/global_control.h>

#include "apps/bench/peers/driver.hpp"

namespace tetrefine::bench {
namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Triangulation = CGAL::Triangulation_3<Kernel>;
using ParallelDelaunay = CGAL::Delaunay_triangulation_3<
    Kernel, CGAL::Triangulation_data_structure_3<CGAL::Triangulation_vertex_base_3<Kernel>,
                                                 CGAL::Delaunay_triangulation_cell_base_3<Kernel>,
                                                 CGAL::Parallel_tag>>;
using Vertex = Triangulation::Vertex_handle;
using Cell = Triangulation::Cell_handle;

/// The faces that have a cell on one side only, by their sorted corners.
using OpenFaces = std::map<std::array<Vertex, 3>, Triangulation::Facet>;

std::vector<Kernel::Point_3> to_cgal(const std::vector<Point>& points) {
  std::vector<Kernel::Point_3> result;
  result.reserve(points.size());
  for (const Point& p : points) result.emplace_back(p.x, p.y, p.z);
  return result;
}

void add_linked_cell(Triangulation& triangulation, const std::array<Vertex, 4>& corners,
                     OpenFaces& open) {
  const Cell cell = triangulation.tds().create_cell(corners[0], corners[1], corners[2], corners[3]);
  for (int i = 0; i < 4; ++i) {
    corners[i]->set_cell(cell);
    std::array face{corners[(i + 1) % 4], corners[(i + 2) % 4], corners[(i + 3) % 4]};
    std::sort(face.begin(), face.end());
    const auto [entry, is_new] = open.try_emplace(face, cell, i);
    if (is_new) continue;
    triangulation.tds().set_adjacency(cell, i, entry->second.first, entry->second.second);
    open.erase(entry);
  }
}

/// Takes the very cells of a convex mesh, and joins its boundary to the vertex at infinity.
void load(Triangulation& triangulation, const MeshData& mesh) {
  triangulation.tds().cells().clear();
  triangulation.tds().set_dimension(3);
  std::vector<Vertex> vertices;
  for (const Kernel::Point_3& point : to_cgal(mesh.vertices)) {
    vertices.push_back(triangulation.tds().create_vertex());
    vertices.back()->set_point(point);
  }
  OpenFaces open;
  for (std::size_t first = 0; first < mesh.cells.nodes.size(); first += 4) {
    const auto corner = [&](int i) { return vertices[mesh.cells.nodes[first + i]]; };
    add_linked_cell(triangulation, {corner(0), corner(1), corner(2), corner(3)}, open);
  }
  for (const auto& entry : OpenFaces(open)) {
    const auto [cell, opposite] = entry.second;
    std::array corners{cell->vertex(0), cell->vertex(1), cell->vertex(2), cell->vertex(3)};
    corners[opposite] = triangulation.infinite_vertex();
    std::swap(corners[0], corners[1]);
    add_linked_cell(triangulation, corners, open);
  }
  if (!triangulation.is_valid()) throw std::runtime_error("CGAL refuses the mesh");
}

template <class AnyTriangulation>
Outcome outcome_of(const AnyTriangulation& triangulation) {
  Outcome outcome{CGAL_VERSION_STR, triangulation.number_of_vertices()};
  for (const auto cell : triangulation.finite_cell_handles()) {
    const auto corner = [&](int i) {
      const Kernel::Point_3& p = cell->vertex(i)->point();
      return Point{p.x(), p.y(), p.z()};
    };
    outcome.add_cell(corner(0), corner(1), corner(2), corner(3));
  }
  return outcome;
}

/// CGAL splits on one thread only.
Outcome insert(const Request& request) {
  Triangulation triangulation;
  load(triangulation, with_positive_cells(request.kuhn(55)));
  std::vector<Kernel::Point_3> points = to_cgal(request.points());
  print_time_of([&] {
    // For uniform points, this is quicker than the median policy on two threads.
    CGAL::hilbert_sort(points.begin(), points.end(), CGAL::Hilbert_sort_middle_policy());
    Vertex hint;
    for (const Kernel::Point_3& point : points) hint = triangulation.insert(point, hint);
  });
  return outcome_of(triangulation);
}

Outcome delaunay(const Request& request) {
  constexpr int locks_per_axis = 50;
  ParallelDelaunay::Lock_data_structure locks(CGAL::Bbox_3(0, 0, 0, 1, 1, 1), locks_per_axis);
  ParallelDelaunay triangulation(Kernel(), &locks);
  const std::vector<Kernel::Point_3> points = to_cgal(request.points());
  print_time_of([&] { triangulation.insert(points.begin(), points.end()); });
  return outcome_of(triangulation);
}

Outcome run_cgal(const Request& request) {
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, request.threads);
  if (request.row == "insert") return insert(request);
  if (request.row == "delaunay") return delaunay(request);
  throw std::invalid_argument("the rows are insert and delaunay");
}

}  // namespace
}  // namespace tetrefine::bench

int main(int argc, char** argv) {
  return tetrefine::bench::drive(argc, argv, tetrefine::bench::run_cgal);
}
