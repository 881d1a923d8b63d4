#include "../calls.hpp"
#include "mpi/api/distributed_mesh.hpp"
#include "mpi/parts/arrays.hpp"

#pragma GCC visibility push(default)
#include "tetrefine/tetrefine_mpi.h"
#pragma GCC visibility pop

using namespace tetrefine;
using namespace tetrefine::c;

tetrefine_status tetrefine_mpi_context_create(MPI_Comm communicator, tetrefine_backend backend,
                                              tetrefine_context** context) {
  store(context, nullptr);
  return guarded([&] {
    mpi::Ranks ranks(communicator);
    const Context made = ranks.together([&] {
      required(context, "context");
      const Backend chosen = either(backend, Backend::cpu, Backend::cuda, "backend",
                                    "TETREFINE_CPU or TETREFINE_CUDA");
      return Context(mpi::share_of_host(ranks.agree(), {chosen}));
    });
    *context = new tetrefine_context{made};
  });
}

tetrefine_status tetrefine_mpi_mesh_create(MPI_Comm communicator, const tetrefine_context* context,
                                           const tetrefine_mesh* part, tetrefine_view vertex_ids,
                                           tetrefine_mesh** mesh) {
  store(mesh, nullptr);
  return guarded([&] {
    const auto ranks = std::make_shared<mpi::Ranks>(communicator);
    Mesh made = ranks->together([&] {
      required(mesh, "mesh");
      MeshData data = part ? part->engine.to_host() : MeshData();
      data.vertex_numbers =
          mpi::on_host<std::int64_t>(engine_of(context), read_view(vertex_ids, "vertex_ids"));
      return mpi::distribute(ranks, engine_of(context), std::move(data));
    });
    *mesh = new tetrefine_mesh{std::move(made)};
  });
}

tetrefine_status tetrefine_mpi_counts(const tetrefine_mesh* mesh, int64_t* vertices,
                                      int64_t* cells) {
  return guarded([&] {
    store(vertices, mpi::whole_vertex_count(engine_of(mesh)));
    store(cells, mpi::distribution_of(engine_of(mesh)).peers->cells);
  });
}

tetrefine_status tetrefine_mpi_vertices(const tetrefine_mesh* mesh, tetrefine_array** ids,
                                        tetrefine_array** owners) {
  return produce_arrays({ids, owners}, [&] {
    return arrays_of(mpi::distribution_of(engine_of(mesh)).ids,
                     mpi::vertex_owners(engine_of(mesh)));
  });
}

tetrefine_status tetrefine_mpi_shared_vertices(const tetrefine_mesh* mesh, tetrefine_array** ranks,
                                               tetrefine_array** offsets,
                                               tetrefine_array** vertices) {
  return produce_arrays({ranks, offsets, vertices}, [&] {
    const mpi::Sharing& sharing = mpi::distribution_of(engine_of(mesh)).sharing();
    std::vector<std::int64_t> starts{0};
    for (const std::vector<Index>& list : sharing.lists())
      starts.push_back(starts.back() + std::ssize(list));
    return arrays_of(sharing.neighbours(), std::move(starts), mpi::joined(sharing.lists()));
  });
}

tetrefine_status tetrefine_mpi_numbering(const tetrefine_mesh* mesh, tetrefine_array** numbers,
                                         int64_t* first_owned, int64_t* owned) {
  return produce_arrays({numbers}, [&] {
    mpi::Numbering found = mpi::numbering(engine_of(mesh));
    store(first_owned, found.first_owned);
    store(owned, found.owned);
    return arrays_of(std::move(found.numbers));
  });
}

tetrefine_status tetrefine_mpi_ghosts(const tetrefine_mesh* mesh, tetrefine_array** vertices,
                                      tetrefine_array** vertex_ids, tetrefine_array** cells,
                                      tetrefine_array** cell_regions, tetrefine_array** cell_ranks,
                                      tetrefine_array** cell_positions, tetrefine_step** step) {
  return run_step(step, [&] {
    mpi::Ghosts found = mpi::ghosts(engine_of(mesh));
    hand_out({vertices, vertex_ids, cells, cell_regions, cell_ranks, cell_positions},
             arrays_of(found.vertices, found.vertex_ids, found.cells, found.cell_regions,
                       found.cell_ranks, found.cell_positions));
    return StepResult{.transfer = found.transfer};
  });
}

tetrefine_status tetrefine_mpi_migrate(tetrefine_mesh* mesh, tetrefine_view destinations,
                                       tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return mpi::migrate(engine_of(mesh), read_view(destinations, "destinations"));
  });
}

tetrefine_status tetrefine_mpi_rebalance(tetrefine_mesh* mesh, tetrefine_view weights,
                                         tetrefine_step** step) {
  return run_step(Together(mesh), step,
                  [&] { return mpi::rebalance(engine_of(mesh), read_view(weights, "weights")); });
}

tetrefine_status tetrefine_mpi_gather(const tetrefine_mesh* mesh, int32_t root,
                                      tetrefine_mesh** whole) {
  store(whole, nullptr);
  return guarded([&] {
    auto made = Together(mesh)([&]() -> std::unique_ptr<tetrefine_mesh> {
      const MeshData data = mpi::gather(engine_of(mesh), root);
      if (data.vertices.empty()) return nullptr;
      required(whole, "whole");
      return std::make_unique<tetrefine_mesh>(
          tetrefine_mesh{Mesh(engine_of(mesh).context(), data)});
    });
    if (made) *whole = made.release();
  });
}
