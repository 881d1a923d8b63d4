#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Uniform);

auto by_levels(int levels, const RefineOptions& options = {}) {
  return [=](Mesh& mesh) { return mesh.refine_uniformly(levels, options); };
}

TEST_P(Uniform, GivesEightChildrenALevel) {
  for (const MeshData& given : {jittered_cube(2), renumbered(chequered_cube(3)), bouquet(100)}) {
    const MeshData before = with_fields(given);
    const auto [after, result] = run_step(before, by_levels(2));
    EXPECT_THAT(refinement_faults(before, after), IsEmpty());
    EXPECT_THAT(nesting_faults(before, after, result.transfer.cell_parents().to_host()), IsEmpty());
    expect_weights_give_positions(before, after, result.transfer);
    EXPECT_EQ(result.transfer.children_per_parent().min, 64);
    EXPECT_EQ(after.element_count(2), 16 * before.element_count(2));
    EXPECT_EQ(after.element_count(1), 4 * before.element_count(1));
    EXPECT_EQ(result.rounds.size(), 2U);
  }
}

TEST_P(Uniform, KeepsTheQualityOfAKuhnMesh) {
  Mesh mesh(context(), renumbered(shapes::kuhn(2)));
  const double before = mesh.statistics().whole.quality.min;
  mesh.refine_uniformly(3);
  EXPECT_GE(mesh.statistics().whole.quality.min, 0.9 * before);
}

TEST_P(Uniform, SplitsLooseTrianglesOnlyWhereCellsDo) {
  MeshData cube = shapes::kuhn(2);
  cube.vertices.push_back({0.5, -1, 0});
  // The first has one side on the cells, and the others two, in each position.
  cube.triangles.nodes = {0, 1, 27, 1, 0, 3, 0, 3, 1, 3, 1, 0};
  const MeshData after = run_step(cube, by_levels(1)).first;
  EXPECT_EQ(after.element_count(2), 2 + 9U);
  EXPECT_THAT(refinement_faults(cube, after),
              ::testing::ElementsAre("11 stored triangles are no face"));
}

TEST_P(Uniform, LeavesEdgesWhoseMidpointsWouldInvertACell) {
  const MeshData cube = with_fields(cube_with_slivers());
  const auto [after, result] = run_step(cube, by_levels(2));
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_GT(result.unmet_cells.size(), 0U);
  EXPECT_GT(after.element_count(3), 56 * cube.element_count(3));
}

TEST_P(Uniform, SpendsABudgetOnPartOfALevel) {
  const MeshData cube = with_fields(jittered_cube(2));
  const auto [after, result] = run_step(cube, by_levels(30, {.max_cells = 2000}));
  EXPECT_THAT(refinement_faults(cube, after), IsEmpty());
  EXPECT_THAT(after.element_count(3), AllOf(::testing::Gt(1980U), ::testing::Le(2000U)));
  EXPECT_TRUE(result.reached_max_cells);
  EXPECT_EQ(result.unmet_cells.size(), after.element_count(3));
}

TEST_P(Uniform, RefusesTooManyLevelsBeforeTheWork) {
  Mesh mesh(context(), shapes::kuhn(1));
  EXPECT_THAT([&] { mesh.refine_uniformly(10); },
              ThrowsMessage<TooLarge>(HasSubstr("6442450944 cells")));
  EXPECT_EQ(mesh.cell_count(), 6U);
}

TEST_P(Uniform, LeavesALineOfNoCellWithItsValues) {
  MeshData before = single_cell();
  before.vertices.insert(before.vertices.end(), {{0.1, 0.1, 0.1}, {0.2, 0.2, 0.2}});
  before.lines.nodes = {4, 5};
  before.lines.fields = {{"area", 1, Field::Reals{0.5}}};
  EXPECT_EQ(run_step(before, [](Mesh& mesh) { return mesh.refine_uniformly(1); }).first.lines,
            before.lines);
}

}  // namespace
}  // namespace tetrefine::testing
