// Memory, threads and what crosses to the host.

#include <cfenv>
#include <future>

#include <tbb/task_group.h>

#include "tests/support/backend_test.hpp"
#include "tests/support/test_allocator.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Contexts);

/// One turn of a solver's loop, on arrays in the context's memory.
Matrix adapt(const Context& context, const Matrix& vertices, const Matrix& cells,
             const Matrix& points) {
  Mesh mesh(context, vertices, cells);
  Matrix values = mesh.insert(points).transfer.vertex_values(vertices);
  values =
      mesh.refine_marked(mesh.mark_top(mesh.cell_volumes(), 0.05)).transfer.vertex_values(values);
  return mesh.sample(mesh.locate(points), Domain::vertices, values);
}

struct Job {
  Context context;
  Matrix vertices;
  Matrix cells;
  Matrix points;

  Job(const Context& where, Index n, std::size_t point_count)
      : context(where),
        vertices(where.copy(shapes::kuhn(n).vertices)),
        cells(where.copy(shapes::kuhn(n).cells.nodes)),
        points(where.copy(shapes::random_points(point_count))) {}

  Matrix operator()() const { return adapt(context, vertices, cells, points); }
};

TEST_P(Contexts, OnlyCountersReachTheHost) {
  const Job job(context(), 16, 2000);
  const MemoryUse before = context().memory_use();
  const Matrix result = job();
  const MemoryUse after = context().memory_use();
  EXPECT_LT(after.downloaded - before.downloaded, 8000U);
  EXPECT_LT(after.uploaded - before.uploaded, 1000U);
  EXPECT_NEAR(result.to_host()[5], shapes::random_points(2)[1].z, 1e-14);
}

TEST_P(Contexts, AThousandCallsLeaveThePoolNoLarger) {
  const Job job(context(), 2, 10);
  job();
  const MemoryUse warm = context().memory_use();
  for (int call = 0; call < 1000; ++call) job();
  EXPECT_EQ(context().memory_use().held, warm.held);
  EXPECT_LE(context().memory_use().reserved, warm.reserved);
}

TEST_P(Contexts, ThreadsDoNotDisturbEachOther) {
  const Job shared(context(), 6, 500);
  const std::vector<double> expected = shared().to_host();
  const auto work = [&](bool has_own_context) {
    const Job job = has_own_context ? Job(Context({.backend = GetParam()}), 6, 500) : shared;
    for (int call = 0; call < 5; ++call) EXPECT_EQ(job().to_host(), expected);
  };
  std::vector<std::future<void>> threads(4);
  for (size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::async(std::launch::async, work, i < 2);
  for (std::future<void>& thread : threads) thread.get();
}

TEST_P(Contexts, TheCallersRoundingModeChangesNothingAndIsKept) {
  const MeshData before = shapes::mapped(shapes::kuhn(6), shapes::rotated);
  const std::vector<Point> points = shapes::mapped(shapes::random_points(3000), shapes::rotated);
  const auto refined = [&] {
    Mesh mesh(Context({.backend = GetParam()}), before);
    mesh.insert(points, {.delaunay = true});
    mesh.refine_uniformly(1);
    return mesh.to_host();
  };
  const MeshData expected = refined();
  std::fesetround(FE_UPWARD);
  const MeshData found = refined();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(found == expected);
}

TEST_P(Contexts, ACancelledTaskGroupDoesNotCutAStepShort) {
  const Job job(context(), 12, 3000);
  const std::vector<double> expected = job().to_host();
  std::vector<double> found;
  tbb::task_group group;
  group.run_and_wait([&] {
    group.cancel();
    found = job().to_host();
  });
  EXPECT_EQ(found, expected);
}

TEST_P(Contexts, AllMemoryComesFromTheCallersAllocatorAndGoesBack) {
  const auto allocator = std::make_shared<TestAllocator>(context());
  Matrix result;
  {
    const Job job(Context({.backend = GetParam(), .allocator = allocator}), 4, 100);
    result = job();
    EXPECT_EQ(allocator->held(), job.context.memory_use().held);
  }
  EXPECT_EQ(result.to_host(), Job(context(), 4, 100)().to_host());
  result = {};
  EXPECT_EQ(allocator->held(), 0U);
}

TEST_P(Contexts, TheMemoryLimitStopsAStepAtAValidMesh) {
  constexpr std::size_t limit = 400'000;
  const Context small({.backend = GetParam(), .memory_limit = limit});
  const MeshData before = with_fields(tagged_cube(2));
  Mesh mesh(small, before);
  EXPECT_THROW(mesh.refine_to_size({"0.0001 + 0.3 * abs(x + y + z - 1.1)"}), TooLarge);
  EXPECT_LE(small.memory_use().held, limit);
  const MeshData after = mesh.to_host();
  EXPECT_GT(after.vertices.size(), before.vertices.size());
  EXPECT_THAT(refinement_faults(before, after), IsEmpty());
  expect_weights_give_positions(before, after, mesh.recover_transfer());
}

}  // namespace
}  // namespace tetrefine::testing
