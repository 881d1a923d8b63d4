#include <numeric>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Renumber);

StepResult renumber_step(Mesh& mesh) { return mesh.renumber(); }

double mean_index_distance(const MeshData& mesh) {
  const auto edges = shapes::edges_of(mesh);
  double sum = 0;
  for (const auto& [low, high] : edges) sum += high - low;
  return sum / static_cast<double>(edges.size());
}

std::vector<std::int64_t> numbers_from(std::int64_t first, std::size_t count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

TEST_P(Renumber, BringsNeighboursTogetherAndChangesNothingElse) {
  const MeshData before = with_fields(renumbered(jittered_cube(8)));
  const auto [after, result] = run_step(before, renumber_step);
  EXPECT_LT(mean_index_distance(after), mean_index_distance(before) / 4);
  EXPECT_EQ(cells_by_coordinates(after), cells_by_coordinates(before));
  EXPECT_THAT(conservation_faults(before, after), IsEmpty());
  EXPECT_THAT(nesting_faults(before, after, result.transfer.cell_parents().to_host()), IsEmpty());
  expect_weights_give_positions(before, after, result.transfer);
  expect_transfer_gives_fields(before, after, result.transfer);
  const std::vector<Index> old_to_new = result.transfer.vertex_map().to_host();
  for (Index v = 0; v < old_to_new.size(); ++v)
    ASSERT_EQ(after.vertices.at(old_to_new[v]), before.vertices[v]);
  EXPECT_TRUE(run_step(after, renumber_step).first == after);
}

TEST_P(Renumber, NumbersCountFromOneAndOtherCellsFollow) {
  // With its cells oriented as a mesh keeps them.
  MeshData before = Mesh(context(), with_edge_nodes(shapes::kuhn(2))).to_host();
  before.vertex_numbers = numbers_from(700, before.vertices.size());
  before.cells.numbers = numbers_from(300, 48);
  before.others = {{CellShape::line, 2, "", {.nodes = {0, 26}, .numbers = {9}}}};
  before.inserted_vertices = {13};
  const auto [after, result] = run_step(before, renumber_step);
  EXPECT_EQ(after.vertex_numbers, numbers_from(1, 125));
  EXPECT_EQ(after.cells.numbers, numbers_from(1, 48));
  EXPECT_EQ(after.others[0].elements.numbers, numbers_from(49, 1));
  EXPECT_EQ(after.vertices[after.others[0].elements.nodes[1]], before.vertices[26]);
  EXPECT_EQ(after.vertices[after.inserted_vertices.at(0)], before.vertices[13]);
  const std::vector<Index> parents = result.transfer.cell_parents().to_host();
  for (std::size_t i = 0; i < after.cells.nodes.size(); ++i) {
    ASSERT_EQ(after.vertices[after.cells.nodes[i]],
              before.vertices[before.cells.nodes[10 * parents[i / 10] + i % 10]]);
  }
}

TEST_P(Renumber, LaterStepsKeepToPeriodsPinchedEdgesAndSurfaces) {
  for (const MeshData& before : {shapes::kuhn(3), chequered_cube(3)}) {
    Mesh mesh(context(), before);
    mesh.add_period({{1, 0, 0}});
    mesh.curve();
    mesh.renumber();
    mesh.refine_to_size({"0.2 + x"});
    mesh.validate();
    const MeshData after = mesh.to_host();
    EXPECT_THAT(conservation_faults(before, after), IsEmpty());
    const auto at_start = std::ranges::count(after.vertices, 0.0, &Point::x);
    EXPECT_EQ(std::ssize(after.periods.at(0).pairs), at_start);
  }
}

}  // namespace
}  // namespace tetrefine::testing
