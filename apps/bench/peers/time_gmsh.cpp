// The row `uniform` in Gmsh.

#include <numeric>

#include <gmsh.h>

#include "apps/bench/peers/driver.hpp"

namespace tetrefine::bench {
namespace {

constexpr int tetrahedron_type = 4;

/// As one volume with no surface elements, which would be more for Gmsh to refine.
void load_model(const MeshData& mesh) {
  const int volume = gmsh::model::addDiscreteEntity(3);
  std::vector<std::size_t> tags(mesh.vertices.size());
  std::iota(tags.begin(), tags.end(), 1);
  std::vector<double> coordinates;
  for (const Point& p : mesh.vertices) coordinates.insert(coordinates.end(), {p.x, p.y, p.z});
  gmsh::model::mesh::addNodes(3, volume, tags, coordinates);

  std::vector<std::size_t> corners(mesh.cells.nodes.begin(), mesh.cells.nodes.end());
  for (std::size_t& corner : corners) ++corner;
  gmsh::model::mesh::addElementsByType(volume, tetrahedron_type, {}, corners);
}

Outcome outcome_of_model() {
  std::vector<std::size_t> tags;
  std::vector<double> xyz;
  std::vector<double> unused;
  gmsh::model::mesh::getNodes(tags, xyz, unused, -1, -1, false, false);
  std::vector<Point> at(*std::max_element(tags.begin(), tags.end()) + 1);
  for (std::size_t i = 0; i < tags.size(); ++i)
    at[tags[i]] = {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};

  Outcome outcome{GMSH_API_VERSION, tags.size()};
  std::vector<std::size_t> corners;
  gmsh::model::mesh::getElementsByType(tetrahedron_type, tags, corners);
  for (std::size_t i = 0; i < corners.size(); i += 4) {
    outcome.add_cell(at[corners[i]], at[corners[i + 1]], at[corners[i + 2]], at[corners[i + 3]]);
  }
  return outcome;
}

Outcome run_gmsh(const Request& request) {
  if (request.row != "uniform") throw std::invalid_argument("the only row is uniform");
  gmsh::initialize(0, nullptr, false);
  gmsh::option::setNumber("General.Terminal", 0);
  gmsh::option::setNumber("General.NumThreads", request.threads);
  // Spares Gmsh the search for a curved geometry.
  gmsh::option::setNumber("Mesh.SecondOrderLinear", 1);
  load_model(with_positive_cells(request.kuhn(55)));
  print_time_of([] {
    gmsh::model::mesh::refine();
    gmsh::model::mesh::refine();
  });
  Outcome outcome = outcome_of_model();
  gmsh::finalize();
  return outcome;
}

}  // namespace
}  // namespace tetrefine::bench

int main(int argc, char** argv) {
  return tetrefine::bench::drive(argc, argv, tetrefine::bench::run_gmsh);
}
