// Zoltan's recursive coordinate bisection of the cells' centroids.

#include "mpi/ranks/partition.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include <zoltan.h>

#include "kernels/geometry/vector.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::mpi {
namespace {

struct Cells {
  const MeshData& mesh;
  const std::vector<double>& weights;
  /// Zoltan's weights are floats.
  double heaviest;
  int rank;
};

int count_cells(void* data, int* error) {
  *error = ZOLTAN_OK;
  return static_cast<int>(static_cast<Cells*>(data)->mesh.element_count(3));
}

void list_cells(void* data, int /*global_width*/, int /*local_width*/, ZOLTAN_ID_PTR global,
                ZOLTAN_ID_PTR local, int /*weight_width*/, float* weights, int* error) {
  const Cells& cells = *static_cast<Cells*>(data);
  for (std::size_t cell = 0; cell < cells.mesh.element_count(3); ++cell) {
    global[2 * cell] = cells.rank;
    global[2 * cell + 1] = local[cell] = cell;
    weights[cell] = static_cast<float>(
        cells.weights.empty() || cells.heaviest == 0 ? 1 : cells.weights[cell] / cells.heaviest);
  }
  *error = ZOLTAN_OK;
}

int count_axes(void* /*data*/, int* error) {
  *error = ZOLTAN_OK;
  return 3;
}

// NOLINTNEXTLINE(readability-non-const-parameter): Zoltan's signature.
void place_cell(void* data, int /*global_width*/, int /*local_width*/, ZOLTAN_ID_PTR /*global*/,
                ZOLTAN_ID_PTR local, double* place, int* error) {
  using namespace cpu;
  const MeshData& mesh = static_cast<Cells*>(data)->mesh;
  Point sum{};
  for (std::size_t k = 0; k < 4; ++k)
    sum = sum + mesh.vertices[mesh.cells.nodes[std::size_t{4} * *local + k]];
  std::ranges::copy(std::array{sum.x / 4, sum.y / 4, sum.z / 4}, place);
  *error = ZOLTAN_OK;
}

struct ZoltanList {
  int count = 0;
  ZOLTAN_ID_PTR global = nullptr;
  ZOLTAN_ID_PTR local = nullptr;
  int* ranks = nullptr;
  int* parts = nullptr;

  ~ZoltanList() { Zoltan_LB_Free_Part(&global, &local, &ranks, &parts); }
};

}  // namespace

std::vector<std::int32_t> partition(Ranks& ranks, const MeshData& own,
                                    const std::vector<double>& weights, int parts) {
  std::vector<std::int32_t> destinations(own.element_count(3));
  // Zoltan reports a lack of memory if a single cell is to be shared out.
  parts = static_cast<int>(std::min<std::size_t>(parts, ranks.sum(destinations.size())));
  if (parts == 1) return destinations;
  Cells cells{own, weights, ranks.max(weights.empty() ? 0 : std::ranges::max(weights)),
              ranks.rank()};
  const std::string part_count = std::to_string(parts);
  float version = 0;
  Zoltan_Initialize(0, nullptr, &version);
  const auto destroy = [](Zoltan_Struct* each) { Zoltan_Destroy(&each); };
  const std::unique_ptr<Zoltan_Struct, decltype(destroy)> zoltan(Zoltan_Create(ranks.agree()));
  if (!zoltan) throw std::bad_alloc();
  for (const auto& [name, value] :
       {std::pair{"DEBUG_LEVEL", "0"},
        {"LB_METHOD", "RCB"},
        {"NUM_GID_ENTRIES", "2"},
        {"OBJ_WEIGHT_DIM", "1"},
        {"RETURN_LISTS", "PARTS"},
        {"RCB_OUTPUT_LEVEL", "0"},
        // Or it warns, on standard error, of meshes too small to balance.
        {"IMBALANCE_TOL", "1e9"},
        {"NUM_GLOBAL_PARTS", part_count.c_str()}})
    Zoltan_Set_Param(zoltan.get(), name, value);
  Zoltan_Set_Num_Obj_Fn(zoltan.get(), count_cells, &cells);
  Zoltan_Set_Obj_List_Fn(zoltan.get(), list_cells, &cells);
  Zoltan_Set_Num_Geom_Fn(zoltan.get(), count_axes, &cells);
  Zoltan_Set_Geom_Fn(zoltan.get(), place_cell, &cells);

  ZoltanList unused;
  ZoltanList all;
  std::array<int, 3> facts{};
  ranks.agree();
  const int status =
      Zoltan_LB_Partition(zoltan.get(), facts.data(), &facts[1], &facts[2], &unused.count,
                          &unused.global, &unused.local, &unused.ranks, &unused.parts, &all.count,
                          &all.global, &all.local, &all.ranks, &all.parts);
  if (status == ZOLTAN_MEMERR) throw std::bad_alloc();
  if (status == ZOLTAN_FATAL) throw Error("Zoltan could not partition the mesh");
  for (int i = 0; i < all.count; ++i) destinations[all.local[i]] = all.parts[i];
  return destinations;
}

}  // namespace tetrefine::mpi
