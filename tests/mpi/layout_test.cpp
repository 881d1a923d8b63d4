// What a solver asks of the parts, and what it is refused.

#include <set>

#include "tests/mpi/support.hpp"
#include "tests/support/matching.hpp"
#include "tests/support/round_parts.hpp"
#include "tests/support/test_allocator.hpp"

namespace tetrefine::testing {
namespace {

mpi::Mesh refined_cube() {
  mpi::Mesh mesh = balanced(tagged_cube(4));
  mesh.refine_to_size({"0.15 + x"});
  return mesh;
}

TEST(Layout, TakesOwnCellsAndIdsAlone) {
  const MeshData cube = shapes::kuhn(3);
  std::vector<Index> cells;
  for (std::size_t i = 0; i < cube.cells.nodes.size(); ++i) {
    if (i / 4 % rank_count() == static_cast<std::size_t>(own_rank()))
      cells.push_back(cube.cells.nodes[i]);
  }
  mpi::Mesh mesh(MPI_COMM_WORLD, rank_context(), MeshArrays{cube.vertices, cells}, ids_from(7, 64));
  EXPECT_EQ(mesh.whole_vertex_count(), 64);
  EXPECT_NEAR(mesh.statistics().boundary_area, 6, 1e-12);
  mesh.refine_uniformly(1);
  EXPECT_EQ(mesh.cell_count(), 2 * cells.size());
  EXPECT_EQ(whole_of(mesh).vertex_numbers, ids_from(7, 343));
}

TEST(Layout, OwnersNumberTheirVerticesInTurn) {
  const mpi::Mesh mesh = refined_cube();
  const auto [numbers, first, owned] = mesh.numbering();
  const std::vector<std::int32_t> owners = mesh.vertex_owners();
  EXPECT_EQ(summed(owned), mesh.whole_vertex_count());
  std::int64_t next = first;
  for (std::size_t vertex = 0; vertex < numbers.size(); ++vertex) {
    EXPECT_TRUE(owners[vertex] == own_rank() ? numbers[vertex] == next++ : numbers[vertex] < first);
  }
  EXPECT_EQ(next, first + owned);

  const std::vector<Point> places = mesh.to_host().vertices;
  EXPECT_EQ(mesh.shared_vertices().empty(), rank_count() == 1);
  for (const auto& [rank, vertices] : mesh.shared_vertices()) {
    std::vector<double> own;
    for (const Index v : vertices) {
      own.insert(own.end(), {places[v].x, places[v].y, places[v].z, static_cast<double>(numbers[v]),
                             static_cast<double>(mesh.vertex_ids()[v])});
    }
    std::vector<double> theirs = own;
    MPI_Sendrecv_replace(theirs.data(), static_cast<int>(theirs.size()), MPI_DOUBLE, rank, 0, rank,
                         0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(own, theirs);
  }
}

TEST(Layout, GhostsCompleteEveryStar) {
  const mpi::Mesh mesh = refined_cube();
  const mpi::Ghosts ghosts = mesh.ghosts();
  MeshData wider = mesh.to_host();
  const std::size_t own_count = wider.vertices.size();
  EXPECT_EQ(ghosts.transfer.vertex_values(mesh.vertex_ids()).to_host<std::int64_t>(),
            ghosts.vertex_ids);
  EXPECT_EQ(ghosts.transfer.cell_values(mesh.cell_regions()).to_host<std::int32_t>(),
            ghosts.cell_regions);
  EXPECT_EQ(ghosts.transfer.cell_values(ids_from(0, mesh.cell_count())).to_host<Index>(),
            ghosts.cell_positions);
  EXPECT_EQ(std::ranges::count(ghosts.cell_ranks, own_rank()), 0);
  wider.vertices.insert(wider.vertices.end(), ghosts.vertices.begin(), ghosts.vertices.end());
  for (const auto& cell : ghosts.cells)
    wider.cells.nodes.insert(wider.cells.nodes.end(), cell.begin(), cell.end());
  std::vector<double> stars(wider.vertices.size());
  for (std::size_t i = 0; i < wider.cells.nodes.size(); ++i)
    stars[wider.cells.nodes[i]] += measure_of(corners_of(wider, 3, i / 4));
  stars.resize(own_count);
  EXPECT_THAT(mesh.sum_at_vertices(mesh.cell_volumes()).to_host(),
              ::testing::Pointwise(::testing::DoubleNear(1e-14), stars));
  EXPECT_THAT(
      mesh.mean_at_vertices(std::vector(mesh.cell_count(), 2.0), mesh.cell_volumes()).to_host(),
      ::testing::Each(::testing::DoubleNear(2, 1e-14)));
}

TEST(Layout, WeightsAreBalanced) {
  mpi::Mesh mesh = balanced(shapes::kuhn(8));
  mesh.rebalance_for({"0.04 + 0.5 * x"});
  mesh.refine_to_size({"0.04 + 0.5 * x"});
  EXPECT_LE(mesh.cell_count() * rank_count(), mesh.whole_cell_count() * 5 / 4);
  const Array<double> volumes = mesh.cell_volumes();
  const std::vector<double> moved = mesh.rebalance(volumes).transfer.cell_values(volumes).to_host();
  EXPECT_NEAR(std::reduce(moved.begin(), moved.end()), 1.0 / rank_count(), 0.01);
}

TEST(Layout, NumbersAndIdsStayDistinctAndLabelsOnTheBoundary) {
  MeshData cube = shapes::kuhn(4);
  const auto is_outside = [](const Point& p) {
    return std::min({p.x, p.y, p.z, 1 - p.x, 1 - p.y, 1 - p.z}) == 0;
  };
  Field::Integers walls;
  for (const Point& vertex : cube.vertices) walls.push_back(is_outside(vertex) ? 5 : -1);
  cube.point_fields = {{"wall", 1, walls, FieldKind::boundary_label},
                       {"id", 1, ids_from(9, 125), FieldKind::ids}};
  cube.cells.numbers = ids_from(100, 384);
  cube.cells.fields = {{"id", 1, ids_from(3, 384), FieldKind::ids}};
  mpi::Mesh mesh = balanced(cube);
  mesh.refine_uniformly(1);
  mesh.adapt({{"0.1 + 0.1 * x"}});
  const MeshData whole = whole_of(mesh);
  const auto integers = [](const Field& field) { return std::get<Field::Integers>(field.values); };
  const auto distinct = [](const Field::Integers& values) {
    return std::set(values.begin(), values.end()).size();
  };
  EXPECT_EQ(distinct(whole.cells.numbers), whole.element_count(3));
  EXPECT_EQ(distinct(integers(whole.cells.fields[0])), whole.element_count(3));
  EXPECT_EQ(distinct(integers(whole.point_fields[1])), whole.vertices.size());
  walls = integers(whole.point_fields[0]);
  for (std::size_t vertex = 0; vertex < walls.size(); ++vertex) {
    const auto [x, y, z] = whole.vertices[vertex];
    EXPECT_TRUE(std::min({x, y, z, 1 - x, 1 - y, 1 - z}) < 1e-9 || walls[vertex] == -1);
  }
}

TEST(Layout, VerticesMoveWithTheirOwners) {
  mpi::Mesh mesh = refined_cube();
  mesh.move_vertices(shapes::mapped(mesh.to_host().vertices, [](const Point& p) {
    return Point{2 * p.x, p.y, p.z};
  }));
  EXPECT_NO_THROW(mesh.validate());
  EXPECT_NEAR(mesh.region_volumes().at(1), 1, 1e-12);
}

TEST(Refusals, NameWhatCannotBeSpread) {
  const auto refusal = [](const char* words) {
    return ThrowsMessage<InvalidInput>(HasSubstr(words));
  };
  EXPECT_THAT([] { all_on_last_rank(cracked_cube(4)); }, refusal("two faces coincide"));
  EXPECT_THAT([] { all_on_last_rank(periodic_cube(2, 1)); }, refusal("periodic"));
  EXPECT_THAT([] { all_on_last_rank(with_prisms(tagged_cube(2), 0.02)); }, refusal("other than"));
  EXPECT_THAT([] { all_on_last_rank(with_edge_nodes(shapes::kuhn(1))); }, refusal("second-order"));
  EXPECT_THAT([] { all_on_last_rank({}); }, refusal("no tetrahedra"));
  MeshData listed = single_cell();
  listed.points.nodes = {0, 1, 2, 3};
  EXPECT_THAT([&] { all_on_last_rank(listed); }, refusal("all vertices"));
  mpi::Mesh mesh = balanced(pipe().tagged(4));
  EXPECT_THAT([&] { mesh.cut("z - 0.3"); }, refusal("across ranks"));
  mesh.curve();
  EXPECT_THAT([&] { mesh.refine_uniformly(1); }, refusal("curved"));
  if (rank_count() == 1) return;

  const MeshData cell = single_cell();
  const auto give = [&](const MeshData& own, std::int64_t first) {
    const mpi::Mesh given(MPI_COMM_WORLD, rank_context(), own, ids_from(first, 4));
  };
  EXPECT_THAT([&] { give(cell, 0); }, refusal("no ghosts"));
  EXPECT_THAT([&] { give(cell, std::int64_t{4} * own_rank()); }, refusal("must have the same ids"));
  const MeshData apart = shapes::mapped(cell, [](const Point& p) {
    return Point{p.x + 9 * own_rank(), p.y, p.z};
  });
  EXPECT_THAT([&] { give(apart, std::int64_t{3} * own_rank()); }, refusal("on another"));
}

TEST(Failures, OnOneRankAreThrownOnAll) {
  mpi::Mesh mesh = balanced(shapes::kuhn(4));
  const std::vector<std::uint8_t> marks(mesh.cell_count() + (own_rank() == 0 ? 1 : 0));
  EXPECT_THAT([&] { mesh.refine_marked(marks); },
              ThrowsMessage<InvalidInput>(HasSubstr("the marks")));
  EXPECT_THROW(mesh.adapt({{"x +"}}), InvalidExpression);
  EXPECT_THROW(mesh.improve({.pins = {.regions = {77}}}), InvalidInput);
  EXPECT_NO_THROW(mesh.validate());

  RefineOptions options;
  options.step.on_round = [](const Progress& now) {
    return own_rank() > 0 || now.rounds < 3 ? true : throw Error("enough");
  };
  EXPECT_THAT([&] { mesh.refine_to_size({"0.05"}, options); },
              ThrowsMessage<Error>(HasSubstr("enough")));
  EXPECT_THAT([&] { mesh.validate(); }, ThrowsMessage<InvalidInput>(HasSubstr("half-way")));
}

TEST(Failures, ToMakeTheSameCallAreNamedOnAll) {
  if (rank_count() == 1) return;
  const bool is_odd = own_rank() == 1;
  const auto expect_named = [](const char* words, const std::function<void()>& call) {
    EXPECT_THAT(call, ThrowsMessage<InvalidInput>(HasSubstr(words)));
  };
  mpi::Mesh mesh = balanced(shapes::kuhn(3));
  expect_named("rank 0 has 'levels = 1' where rank 1 has 'levels = 2'",
               [&] { mesh.refine_uniformly(is_odd ? 2 : 1); });
  expect_named("'size = 0.2'", [&] { mesh.refine_to_size({is_odd ? "0.2" : "0.3"}); });
  expect_named("'gradation = none' where rank 1 has 'gradation = 1.5'", [&] {
    mesh.adapt({.bounds = {.gradation = is_odd ? std::optional(1.5) : std::nullopt}});
  });
  expect_named("pins.regions",
               [&] { mesh.improve({.pins = {.regions = std::vector(is_odd ? 1 : 0, 0)}}); });
  expect_named("points", [&] { mesh.insert(shapes::random_points(3, is_odd ? 1 : 2)); });
  expect_named("'root = 1'", [&] { static_cast<void>(mesh.gather(is_odd ? 1 : 0)); });
  expect_named("'validate' where rank 1 has 'rebalance'",
               [&] { is_odd ? static_cast<void>(mesh.rebalance()) : mesh.validate(); });
  mesh.refine_uniformly(1);
  EXPECT_EQ(mesh.whole_cell_count(), 8 * 162);
}

TEST(Failures, OfMemoryAnywhereInAStepHangNoRank) {
  const auto allocator = std::make_shared<TestAllocator>(rank_context());
  const Context context(
      {.backend = rank_context().backend(), .threads = 1, .allocator = allocator});
  const std::vector<std::function<void(mpi::Mesh&)>> steps{
      [](mpi::Mesh& mesh) { mesh.refine_to_size({"0.2 + x"}); },
      [](mpi::Mesh& mesh) { mesh.insert(shapes::edge_midpoints(shapes::kuhn(1))); },
      [](mpi::Mesh& mesh) { mesh.coarsen({"2"}); },
      [](mpi::Mesh& mesh) { mesh.improve({.quality = 0.9}); }};
  for (const auto& step : steps) {
    int failures = 0;
    for (std::size_t successes = 0; successes < 400; successes += 1 + successes / 2) {
      mpi::Mesh mesh = balanced(shapes::kuhn(3), context);
      if (own_rank() == 0) allocator->until_failure = successes;
      int failed = 0;
      try {
        step(mesh);
      } catch (const TooLarge&) {
        failed = 1;
      }
      allocator->until_failure.reset();
      EXPECT_EQ(summed(failed), failed * rank_count());
      failures += failed;
    }
    EXPECT_GT(failures, 5);
  }
}

}  // namespace
}  // namespace tetrefine::testing
