// A refined mesh through a file and back. FORMAT in the environment is the file's extension.

#include <cstdlib>
#include <string>

#include <tetrefine/io.hpp>
#include <tetrefine/tetrefine.hpp>

int main() {
  const char* format = std::getenv("FORMAT");
  const std::string path = std::string("refined.") + (format ? format : "msh");

  tetrefine::MeshData data;
  data.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  data.cells.nodes = {0, 1, 2, 3};
  tetrefine::Mesh mesh(tetrefine::Context(), data);
  mesh.refine_uniformly(2);
  tetrefine::io::write_mesh(path, mesh);
  return tetrefine::io::read_mesh(path).element_count(3) == 64 ? 0 : 1;
}
