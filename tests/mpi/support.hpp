#pragma once

// Every rank runs every test, so none may use ASSERT, which would leave the others waiting.

#include <cstdlib>
#include <functional>
#include <numeric>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/judge.hpp"
#include "tests/support/samples.hpp"
#include "tetrefine/mpi.hpp"

namespace tetrefine::testing {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

/// On the GPU if TETREFINE_BACKEND is "cuda".
inline const Context& rank_context() {
  const char* name = std::getenv("TETREFINE_BACKEND");
  const bool is_cuda = name != nullptr && std::string(name) == "cuda";
  static const Context* const context =
      new Context(mpi::share_of_host(MPI_COMM_WORLD, {is_cuda ? Backend::cuda : Backend::cpu}));
  return *context;
}

inline Mesh on_one_rank(const MeshData& whole) { return {Context({.threads = 1}), whole}; }

inline std::vector<std::int64_t> ids_from(std::int64_t first, std::size_t count) {
  std::vector<std::int64_t> ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

/// With ids that 32 bits cannot hold.
inline mpi::Mesh all_on_last_rank(const MeshData& whole, const Context& context = rank_context()) {
  const MeshData own = own_rank() == rank_count() - 1 ? whole : MeshData();
  return {MPI_COMM_WORLD, context, own, ids_from(std::int64_t{1} << 40, own.vertices.size())};
}

inline mpi::Mesh balanced(const MeshData& whole, const Context& context = rank_context()) {
  mpi::Mesh mesh = all_on_last_rank(whole, context);
  mesh.rebalance();
  return mesh;
}

inline MeshData whole_of(const mpi::Mesh& mesh) {
  MeshData whole;
  for (int root = 0; root < rank_count(); ++root) {
    MeshData gathered = mesh.gather(root);
    if (root == own_rank()) whole = std::move(gathered);
  }
  return whole;
}

template <class Number>
Number summed(Number own) {
  auto sum = static_cast<double>(own);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return static_cast<Number>(sum);
}

template <class T>
std::vector<T> copied(const Mesh& mesh, const MatrixView& view) {
  return mesh.context().copy(view).to_host<T>();
}

}  // namespace tetrefine::testing
