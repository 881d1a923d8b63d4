// `tetrefine._mpi`: what a distributed mesh has beyond a `_core.Mesh`. Communicators come as
// Fortran's handles, so it needs no header of mpi4py.

#include "../../any_result.hpp"
#include "../core/keywords.hpp"
#include "../core/records.hpp"
#include "mpi/api/distributed_mesh.hpp"

namespace tetrefine::python {
namespace {

using MeshRef = const Held<Mesh>&;
using StepRef = const Held<bindings::AnyResult>&;
using RanksRef = const Held<std::shared_ptr<mpi::Ranks>>&;

Held<Mesh> distribute(RanksRef ranks, const Held<Context>& context, const Held<Mesh>* part,
                      const MatrixView& ids) {
  return Held((*ranks)->together([&] {
    MeshData data = part != nullptr ? (*part)->to_host() : MeshData();
    if (!ids.empty()) data.vertex_numbers = context->copy(ids).to_host<std::int64_t>();
    while (ids.empty() && data.vertex_numbers.size() < data.vertices.size())
      data.vertex_numbers.push_back(std::ssize(data.vertex_numbers));
    return mpi::distribute(*ranks, *context, std::move(data));
  }));
}

/// A rank keeps its own exception, and the others get its words in the nearest of the engine's.
nb::object together(RanksRef ranks, nb::handle work) {
  std::exception_ptr own;
  try {
    return (*ranks)->together([&] {
      try {
        return call_back(work);
      } catch (const nb::python_error& error) {
        own = std::current_exception();
        const std::string words = nb::str(error.value()).c_str();
        if (error.matches(PyExc_MemoryError)) throw TooLarge(words, 1);
        if (error.matches(PyExc_ValueError)) throw InvalidInput(words);
        throw Error(words.empty() ? nb::inst_name(error.value()).c_str() : words);
      }
    });
  } catch (const Error&) {
    if (own) std::rethrow_exception(own);
    throw;
  }
}

auto share_of_host(MPI_Fint communicator, Backend backend) {
  const ContextOptions options = mpi::share_of_host(MPI_Comm_f2c(communicator), {backend});
  return std::tuple(options.threads, options.memory_limit, options.gpu);
}

auto shared_vertices(MeshRef mesh) {
  const mpi::Sharing& sharing = mpi::distribution_of(*mesh).sharing();
  std::map<int, Block> lists;
  for (std::size_t k = 0; k < sharing.lists().size(); ++k)
    lists[sharing.neighbours()[k]] = Block::of(sharing.lists()[k]);
  return lists;
}

auto numbering(MeshRef mesh) {
  mpi::Numbering found = mpi::numbering(*mesh);
  return std::tuple(Block::of(std::move(found.numbers)), found.first_owned, found.owned);
}

auto ghosts(MeshRef mesh) {
  const mpi::Ghosts found = mpi::ghosts(*mesh);
  return std::tuple(std::vector{Block::of(found.vertices), Block::of(found.vertex_ids),
                                Block::of(found.cells), Block::of(found.cell_regions),
                                Block::of(found.cell_ranks), Block::of(found.cell_positions)},
                    Held(found.transfer));
}

void rebalance_for(StepRef step, MeshRef mesh, Keywords keywords) {
  const auto target = read_options<SizeTarget>(keywords);
  const GilReleased released;
  step->finish(mpi::rebalance_for(*mesh, target));
}

void bind_ranks(nb::module_& module) {
  Py_AtExit(wait_for_daemon_threads);
  nb::class_<Held<std::shared_ptr<mpi::Ranks>>>(module, "Ranks")
      .def_static("make",
                  [](MPI_Fint communicator) {
                    return Held(std::make_shared<mpi::Ranks>(MPI_Comm_f2c(communicator)));
                  })
      .def("together", together)
      .def("distribute", distribute, nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  const auto def = [&](const char* name, auto function) {
    module.def(name, function, WithoutGil());
  };
  def("share_of_host", share_of_host);
  def("vertex_ids", [](MeshRef mesh) { return Block::of(mpi::distribution_of(*mesh).ids); });
  def("vertex_owners", [](MeshRef mesh) { return Block::of(mpi::vertex_owners(*mesh)); });
  def("whole_cell_count", [](MeshRef mesh) { return mpi::distribution_of(*mesh).peers->cells; });
  def("whole_vertex_count", [](MeshRef mesh) { return mpi::whole_vertex_count(*mesh); });
  def("shared_vertices", shared_vertices);
  def("numbering", numbering);
  def("ghosts", ghosts);
  def("gather", [](MeshRef mesh, int root) { return Held(mpi::gather(*mesh, root)); });
  def("migrate", [](StepRef step, MeshRef mesh, const MatrixView& ranks) {
    step->finish(mpi::migrate(*mesh, ranks));
  });
  def("rebalance", [](StepRef step, MeshRef mesh, const MatrixView& weights) {
    step->finish(mpi::rebalance(*mesh, weights));
  });
  module.def("rebalance_for", rebalance_for);
}

}  // namespace
}  // namespace tetrefine::python

NB_MODULE(_mpi, module) { tetrefine::python::bind_ranks(module); }
