// One rank, which needs no launcher.

#include <tetrefine/mpi.hpp>

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const tetrefine::Context context(tetrefine::mpi::share_of_host(MPI_COMM_WORLD));
  const tetrefine::MeshData cell{.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                 .cells = {.nodes = {0, 1, 2, 3}}};
  tetrefine::mpi::Mesh mesh(MPI_COMM_WORLD, context, cell, std::vector<std::int64_t>{5, 6, 7, 8});
  mesh.refine_uniformly(1);
  const bool is_right = mesh.whole_cell_count() == 8 && mesh.numbering().owned == 10;
  MPI_Finalize();
  return is_right ? 0 : 1;
}
