#include <cmath>
#include <numbers>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {
namespace cut_test {

ON_BOTH_BACKENDS(Cut);

constexpr const char* ball = "sqrt((x - 0.5)^2 + (y - 0.45)^2 + (z - 0.52)^2) - 0.33";

double from_ball(const Point& p) { return distance(p, {0.5, 0.45, 0.52}) - 0.33; }

/// The corners of each element in the group.
std::vector<std::vector<Point>> members_of(const MeshData& mesh, const std::string& name) {
  std::vector<std::vector<Point>> members;
  for (const Group& group : mesh.groups) {
    for (std::size_t i = 0; group.name == name && i < mesh.element_count(group.dimension); ++i) {
      const Tag& tag = mesh.tags.at(mesh.elements(group.dimension).tags.at(i));
      if (std::ranges::count(tag.groups, group.number) > 0)
        members.push_back(corners_of(mesh, group.dimension, i));
    }
  }
  return members;
}

double size_of(const MeshData& mesh, const std::string& name) {
  double sum = 0;
  for (const std::vector<Point>& corners : members_of(mesh, name)) sum += measure_of(corners);
  return sum;
}

void expect_a_ball(const MeshData& mesh, double share) {
  for (const std::vector<Point>& corners : members_of(mesh, "cut")) {
    for (const Point& corner : corners) ASSERT_NEAR(from_ball(corner), 0, 1e-9);
  }
  const double area = 4 * std::numbers::pi * 0.33 * 0.33;
  EXPECT_NEAR(size_of(mesh, "cut") / area, 1, share);
  EXPECT_NEAR(size_of(mesh, "cut_inside") / (area * 0.11), 1, share);
  EXPECT_NEAR(size_of(mesh, "cut_inside") + size_of(mesh, "cut_outside"), 1, 1e-12);
  EXPECT_THAT(validity_faults(mesh), IsEmpty());
}

TEST_P(Cut, ABallBecomesAnInterfaceWithoutSlivers) {
  const auto [after, result] = run_step(shapes::kuhn(10), [](Mesh& m) { return m.cut(ball); });
  expect_a_ball(after, 0.06);
  EXPECT_GT(Mesh(context(), after).statistics().whole.quality.min, 0.1);
}

TEST_P(Cut, LaterStepsKeepToTheExpression) {
  const auto cut_and = [&](const std::function<StepResult(Mesh&)>& step) {
    return run_step(shapes::kuhn(8),
                    [&](Mesh& mesh) {
                      mesh.cut(ball);
                      return step(mesh);
                    })
        .first;
  };
  expect_a_ball(cut_and([](Mesh& mesh) { return mesh.refine_uniformly(1); }), 0.05);
  expect_a_ball(cut_and([](Mesh& mesh) { return mesh.adapt({}); }), 0.02);
}

TEST_P(Cut, APlaneKeepsRegionsFieldsAndTheirSums) {
  MeshData before = with_fields(jittered_cube(4));
  // The new triangles would have NaN, which equals nothing.
  before.triangles.fields = {};
  const auto [after, result] = run_step(before, [](Mesh& m) {
    return m.cut("z - 0.2 - 0.3 * x", {"bed", {.record_cell_weights = true}});
  });
  EXPECT_NEAR(size_of(after, "bed_inside"), 0.35, 1e-12);
  EXPECT_NEAR(size_of(after, "bed"), std::hypot(1, 0.3), 1e-12);
  expect_weights_give_positions(before, after, result.transfer);
  expect_transfer_gives_fields(before, after, result.transfer);
  const Mesh mesh(context(), after);
  EXPECT_NEAR(mesh.region_volumes().at(1), 0.5, 1e-12);
  EXPECT_NEAR(mesh.region_volumes().at(2), 0.5, 1e-12);
}

TEST_P(Cut, AFieldIsCutWhereItIsZeroAndThatSurvivesAdapting) {
  MeshData before = shapes::kuhn(10);
  Field::Reals level;
  for (const Point& vertex : before.vertices) level.push_back(from_ball(vertex));
  before.point_fields = {{"phi", 1, level}};
  const MeshData after = run_step(before, [](Mesh& mesh) {
                           mesh.curve({.curved = false, .tolerance = 0.005});
                           mesh.cut("phi");
                           return mesh.adapt({});
                         }).first;
  EXPECT_NEAR(size_of(after, "cut_inside") / (4 * std::numbers::pi * 0.33 * 0.33 * 0.11), 1, 0.08);
  EXPECT_GT(Mesh(context(), after).statistics().whole.quality.min, 0.3);
}

TEST_P(Cut, KeepsToAToleranceThatWasGivenBeforeAnySurface) {
  for (const auto& [given, order] : {std::pair{1, 1}, {2, 1}, {2, 2}}) {
    Mesh mesh(context(), given == 1 ? shapes::kuhn(6) : with_edge_nodes(shapes::kuhn(6)));
    mesh.curve({.curved = false, .tolerance = 0.02});
    if (order != given) mesh.set_order(order);
    mesh.improve();
    mesh.cut(ball);
    EXPECT_EQ(mesh.surface_fit().tolerance, 0.02);
  }
}

TEST_P(Cut, ASecondOrderMeshHasItsNodesOnTheCut) {
  const auto [after, result] = run_step(with_edge_nodes(shapes::kuhn(8)), [](Mesh& mesh) {
    mesh.cut(ball);
    return mesh.adapt({});
  });
  ASSERT_EQ(after.order, 2);
  ASSERT_THAT(after.triangles.nodes, ::testing::Not(IsEmpty()));
  for (const Index node : after.triangles.nodes)
    ASSERT_NEAR(from_ball(after.vertices[node]), 0, 1e-9);
}

TEST_P(Cut, ABallRoundOneVertexDoesNotSnapAway) {
  const auto cut = [](Mesh& mesh) { return mesh.cut("hypot(x - 0.5, y - 0.5, z - 0.5) - 0.1"); };
  EXPECT_GT(size_of(run_step(shapes::kuhn(2), cut).first, "cut_inside"), 0.001);
}

TEST_P(Cut, AnInterfaceGoesWithVerticesThatAreMoved) {
  Mesh mesh(context(), shapes::kuhn(4));
  mesh.cut("z - 0.4");
  mesh.move_vertices(shapes::mapped(mesh.to_host().vertices, [](const Point& p) {
    return Point{p.x, p.y, p.z + 0.1};
  }));
  mesh.refine_uniformly(1);
  EXPECT_NEAR(size_of(mesh.to_host(), "cut_inside"), 0.4, 1e-12);
}

TEST_P(Cut, WhatCutsNothingIsRefusedAndChangesNothing) {
  Mesh mesh(context(), shapes::kuhn(2));
  mesh.cut("x - 0.5");
  const MeshData before = mesh.to_host();
  EXPECT_EQ(before.element_count(3), 48U);
  EXPECT_THAT([&] { mesh.cut("x + 1"); }, ThrowsMessage<InvalidInput>(HasSubstr("cuts no cell")));
  EXPECT_THAT([&] { mesh.cut("log(x) + 1"); }, ThrowsMessage<InvalidInput>(HasSubstr("finite")));
  EXPECT_THAT([&] { mesh.cut("y - 0.3", {.name = "cut"}); },
              ThrowsMessage<InvalidInput>(HasSubstr("already")));
  EXPECT_TRUE(mesh.to_host() == before);
  mesh.cut("y - 0.3");
  EXPECT_NEAR(size_of(mesh.to_host(), "cut2_inside"), 0.3, 1e-12);
}

}  // namespace cut_test
}  // namespace
}  // namespace tetrefine::testing
