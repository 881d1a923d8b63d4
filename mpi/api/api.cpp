// The public class, which passes each call on.

#include <sched.h>

#include "kernels/device/host_memory.hpp"
#include "mpi/api/distributed_mesh.hpp"
#include "mpi/parts/arrays.hpp"

namespace tetrefine::mpi {
namespace {

/// `make_part` may throw on any rank.
tetrefine::Mesh spread(MPI_Comm communicator, const Context& context,
                       const std::function<MeshData()>& make_part, const MatrixView& vertex_ids) {
  const auto ranks = std::make_shared<Ranks>(communicator);
  return ranks->together([&] {
    MeshData part = make_part();
    part.vertex_numbers = on_host<std::int64_t>(context, vertex_ids);
    return distribute(ranks, context, std::move(part));
  });
}

}  // namespace

ContextOptions share_of_host(MPI_Comm communicator, ContextOptions options) {
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(host, &rank);
  MPI_Comm_size(host, &size);
  // A launcher may have bound each rank to some cores.
  cpu_set_t own{};
  cpu_set_t all{};
  sched_getaffinity(0, sizeof own, &own);
  MPI_Allreduce(&own, &all, sizeof own, MPI_BYTE, MPI_BOR, host);
  MPI_Comm_free(&host);
  if (options.threads == 0)
    options.threads = std::max(1, std::min(CPU_COUNT(&all) / size, CPU_COUNT(&own)));
  if (options.backend == Backend::cuda && !options.gpu)
    options.gpu = rank % std::max(1, gpu_count());
  if (options.backend == Backend::cpu && options.memory_limit == 0)
    options.memory_limit = cpu::usable_memory() / size;
  return options;
}

Mesh::Mesh(MPI_Comm communicator, const Context& context, MeshData part,
           const MatrixView& vertex_ids)
    : tetrefine::Mesh(spread(
          communicator, context, [&] { return std::move(part); }, vertex_ids)) {}

Mesh::Mesh(MPI_Comm communicator, const Context& context, const MeshArrays& part,
           const MatrixView& vertex_ids)
    : tetrefine::Mesh(spread(
          communicator, context,
          [&] {
            return part.cells.empty() ? MeshData() : tetrefine::Mesh(context, part).to_host();
          },
          part.cells.empty() ? MatrixView() : vertex_ids)) {}

const std::vector<std::int64_t>& Mesh::vertex_ids() const { return distribution_of(*this).ids; }
std::vector<std::int32_t> Mesh::vertex_owners() const { return mpi::vertex_owners(*this); }
std::size_t Mesh::whole_cell_count() const { return distribution_of(*this).peers->cells; }

std::vector<SharedVertices> Mesh::shared_vertices() const {
  const Sharing& sharing = distribution_of(*this).sharing();
  std::vector<SharedVertices> lists;
  for (const int rank : sharing.neighbours())
    lists.push_back({rank, sharing.lists()[lists.size()]});
  return lists;
}

std::size_t Mesh::whole_vertex_count() const { return mpi::whole_vertex_count(*this); }
Numbering Mesh::numbering() const { return mpi::numbering(*this); }
Ghosts Mesh::ghosts() const { return mpi::ghosts(*this); }
StepResult Mesh::migrate(const MatrixView& destinations) {
  return mpi::migrate(*this, destinations);
}
StepResult Mesh::rebalance(const MatrixView& weights) { return mpi::rebalance(*this, weights); }
StepResult Mesh::rebalance_for(const SizeTarget& target) {
  return mpi::rebalance_for(*this, target);
}
MeshData Mesh::gather(int root) const { return mpi::gather(*this, root); }

}  // namespace tetrefine::mpi
