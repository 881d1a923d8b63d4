// The row `size` in MFEM, whose `Mesh` refines on one thread.

#include <numbers>

#include <mfem.hpp>

#include "apps/bench/peers/driver.hpp"

namespace tetrefine::bench {
namespace {

/// MFEM's default, three bisections, is slower here and makes four times the cells.
constexpr int one_bisection = mfem::Refinement::X;

Point position(const mfem::Mesh& mesh, int vertex) {
  const double* p = mesh.GetVertex(vertex);
  return {p[0], p[1], p[2]};
}

double squared_distance(const Point& a, const Point& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// As in refine-bench.
double size_at(const Point& p, double scale) {
  const double radius = std::sqrt(squared_distance(p, {0.5, 0.5, 0.5}));
  return std::numbers::sqrt2 / std::cbrt(scale) * (0.002 + 0.15 * std::abs(radius - 0.3));
}

mfem::Mesh to_mfem(const MeshData& data) {
  mfem::Mesh mesh(3, static_cast<int>(data.vertices.size()),
                  static_cast<int>(data.element_count(3)));
  for (const Point& p : data.vertices) mesh.AddVertex(p.x, p.y, p.z);
  const std::vector<int> corners(data.cells.nodes.begin(), data.cells.nodes.end());
  for (std::size_t i = 0; i < corners.size(); i += 4) mesh.AddTet(&corners[i]);
  mesh.FinalizeTetMesh(/*generate_edges=*/1, /*refine=*/1);
  return mesh;
}

bool has_long_edge(const mfem::Mesh& mesh, int cell, const std::vector<double>& sizes) {
  const int* corners = mesh.GetElement(cell)->GetVertices();
  for (int a = 0; a < 4; ++a) {
    for (int b = a + 1; b < 4; ++b) {
      const double limit = (sizes[corners[a]] + sizes[corners[b]]) / 2;
      if (squared_distance(position(mesh, corners[a]), position(mesh, corners[b])) > limit * limit)
        return true;
    }
  }
  return false;
}

void refine_to_size(mfem::Mesh& mesh, double scale) {
  std::vector<double> sizes;
  while (true) {
    for (auto vertex = static_cast<int>(sizes.size()); vertex < mesh.GetNV(); ++vertex) {
      sizes.push_back(size_at(position(mesh, vertex), scale));
    }
    mfem::Array<mfem::Refinement> marked;
    for (int cell = 0; cell < mesh.GetNE(); ++cell) {
      if (has_long_edge(mesh, cell, sizes)) marked.Append(mfem::Refinement(cell, one_bisection));
    }
    if (marked.Size() == 0) return;
    mesh.GeneralRefinement(marked, /*nonconforming=*/0);
  }
}

Outcome run_mfem(const Request& request) {
  if (request.row != "size") throw std::invalid_argument("the only row is size");
  mfem::Mesh mesh = to_mfem(with_positive_cells(request.kuhn(32)));
  print_time_of([&] { refine_to_size(mesh, request.scale); });
  Outcome outcome{MFEM_VERSION_STRING, static_cast<std::size_t>(mesh.GetNV())};
  for (int cell = 0; cell < mesh.GetNE(); ++cell) {
    const auto corner = [&](int i) {
      return position(mesh, mesh.GetElement(cell)->GetVertices()[i]);
    };
    outcome.add_cell(corner(0), corner(1), corner(2), corner(3));
  }
  return outcome;
}

}  // namespace
}  // namespace tetrefine::bench

int main(int argc, char** argv) {
  return tetrefine::bench::drive(argc, argv, tetrefine::bench::run_mfem);
}
