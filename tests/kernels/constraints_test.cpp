#include "kernels/constraints/constraints.hpp"

#include <gmock/gmock.h>

#include "engine/exchange/exchange.hpp"
#include "engine/steps/bisection.hpp"
#include "engine/steps/insertion.hpp"
#include "engine/steps/refinement.hpp"
#include "engine/steps/remeshing.hpp"
#include "kernels/constraints/freezing.hpp"
#include "kernels/fields/remap.hpp"
#include "kernels/round/settle.hpp"
#include "tests/support/judge.hpp"
#include "tests/support/kernel_test.hpp"
#include "tests/support/samples.hpp"

namespace tetrefine::BACKEND {
namespace {

using ::testing::IsEmpty;

/// A mesh at the start of a step.
struct MeshInStep {
  WholeMesh whole;
  DeviceMesh& mesh = whole.mesh;
  Claims claims;

  MeshInStep(Device& device, const MeshData& data) : whole(upload_mesh(device, data)) {
    start_journal(mesh);
    prepare_remapping(mesh, false);
  }

  [[nodiscard]] MeshData download() { return download_mesh(mesh, whole.host_part); }

  void forbid_splits_of_the_bottom(double height = 0) {
    const std::vector<Point> points = mesh.points.to_host();
    const std::vector<Cell> cells = mesh.cells.to_host();
    std::vector<Index> nodes;
    for (const Cell& cell : cells) {
      for (int face = 0; face < 4; ++face) {
        const Simplex v = face_vertices(cell.vertices, face);
        if (std::max({points[v[0]].z, points[v[1]].z, points[v[2]].z}) <= height)
          nodes.insert(nodes.end(), {v[0], v[1], v[2]});
      }
    }
    mesh.others.push_back(
        {std::make_shared<OtherCells>(OtherCells{CellShape::triangle, 3}), {mesh.device, nodes}});
    find_frozen(mesh);
  }

  [[nodiscard]] size_t vertices_on_the_bottom() const {
    size_t count = 0;
    for (const Point& point : mesh.points.to_host()) count += point.z == 0 ? 1 : 0;
    return count;
  }
};

KERNEL_TEST(BisectionLeavesWhatMayNotBeSplit) {
  MeshInStep cube(device(), shapes::kuhn(2));
  cube.forbid_splits_of_the_bottom();
  SizeTarget target;
  target.size = "0.3";
  const RefineResult result = refine_to_size(cube.mesh, cube.claims, target, {});
  EXPECT_EQ(cube.vertices_on_the_bottom(), 9U);
  EXPECT_GT(cube.mesh.points.size(), 100U);
  EXPECT_GE(result.held_cells.size(), 8U);
  EXPECT_THAT(testing::refinement_faults(shapes::kuhn(2), cube.download()), IsEmpty());
}

KERNEL_TEST(UniformRefinementLeavesWhatMayNotBeSplit) {
  MeshInStep cube(device(), shapes::kuhn(2));
  cube.forbid_splits_of_the_bottom();
  EXPECT_GE(refine_uniformly(cube.mesh, cube.claims, 1, {}).held_cells.size(), 8U);
  EXPECT_EQ(cube.vertices_on_the_bottom(), 9U);
  EXPECT_EQ(cube.mesh.points.size(), 125U - 16);
}

KERNEL_TEST(InsertionLeavesWhatMayNotBeSplit) {
  // On an edge and in a face of the bottom, and the same on the top.
  const std::vector<Point> points{{0.25, 0, 0}, {0.25, 0.125, 0}, {0.25, 0, 1}, {0.25, 0.125, 1}};
  for (const bool delaunay : {false, true}) {
    MeshInStep cube(device(), shapes::kuhn(2));
    cube.forbid_splits_of_the_bottom();
    InsertOptions options;
    options.delaunay = delaunay;
    const InsertResult result = insert_points(cube.mesh, cube.claims, points, options);
    EXPECT_EQ(result.count(PointStatus::failed), 2U);
    EXPECT_EQ(cube.vertices_on_the_bottom(), 9U);
    EXPECT_EQ(cube.mesh.points.size(), 27U + 2);
    EXPECT_THAT(testing::refinement_faults(shapes::kuhn(2), cube.download()), IsEmpty());
  }
}

KERNEL_TEST(InsertionLeavesCellsThatMayNotBeSplit) {
  const std::vector<Point> points = shapes::random_points(60);
  const auto is_low = [](const Point& point) { return point.z < 0.5; };
  for (const bool delaunay : {false, true}) {
    MeshInStep cube(device(), shapes::kuhn(2));
    cube.forbid_splits_of_the_bottom(0.5);
    InsertOptions options;
    options.delaunay = delaunay;
    const InsertResult result = insert_points(cube.mesh, cube.claims, points, options);
    EXPECT_EQ(result.count(PointStatus::failed), std::ranges::count_if(points, is_low));
    const MeshData after = cube.download();
    size_t low_cells = 0;
    for (size_t cell = 0; cell < after.element_count(3); ++cell)
      low_cells += std::ranges::any_of(testing::corners_of(after, 3, cell), is_low) ? 1 : 0;
    EXPECT_EQ(low_cells, 24U);
  }
}

/// The operations of a mixed step, each after one that makes, moves or drops vertices.
enum class Part { collapse, smooth, split, collapse_again };

void run_part(Part part, MeshInStep& cube, Constraints& constraints, Measure& measure) {
  const StepOptions options;
  Step step(cube.mesh, cube.claims, options);
  if (part == Part::smooth) {
    flip_and_smooth(step, cube.mesh, constraints, measure, 0.8);
  } else if (part == Part::split) {
    const std::unique_ptr<Goal> goal = size_goal(cube.mesh, measure, ~size_t{0});
    Bisection bisection(cube.mesh, cube.claims, *goal, ~size_t{0});
    step.run(bisection);
  } else {
    collapse_short_edges(step, cube.mesh, constraints, measure, part == Part::collapse ? 0.5 : 0);
  }
}

KERNEL_TEST(OneMeasureAndOneSetOfConstraintsServeAMixedStep) {
  MeshData start = testing::with_fields(testing::tagged_cube(6));
  const Point pinned{5.0 / 6, 5.0 / 6, 2.0 / 6};
  std::vector<double> sizes;
  std::vector<Byte> marks;
  for (const Point& point : start.vertices) {
    sizes.push_back(0.15 + point.x * point.x);
    marks.push_back(testing::distance(point, pinned) < 1e-9 ? 1 : 0);
  }
  start.point_fields.push_back({"h", 1, sizes});

  // The sizes and the pin come as arrays, and must follow the vertices.
  MeshInStep mixed(device(), start);
  std::optional<Constraints> constraints;
  std::optional<Measure> measure;
  const Pins no_pins;
  SizeTarget given;
  given.size = "0.2 + 4 * distance('surface 13')";
  const Buffer<double> given_sizes(device(), sizes);
  const SizeRequest request{given, {}, given_sizes.view()};
  constraints.emplace(mixed.mesh, no_pins, Buffer<Byte>(device(), marks).view());
  measure.emplace(mixed.mesh, request);

  // Separate steps find them anew.
  MeshInStep apart(device(), start);
  Pins pins;
  pins.where = "hypot(x - 5/6, y - 5/6, z - 2/6) < 1e-9";
  SizeTarget by_field;
  by_field.size = "min(h, " + *given.size + ")";
  const SizeRequest own_request{by_field};

  for (const Part part : {Part::collapse, Part::smooth, Part::split, Part::collapse_again}) {
    const Word before = mixed.mesh.revision;
    run_part(part, mixed, *constraints, *measure);
    EXPECT_GT(mixed.mesh.revision, before);
    Constraints own_constraints(apart.mesh, pins, {});
    Measure own_measure(apart.mesh, own_request);
    run_part(part, apart, own_constraints, own_measure);
    settle(apart.mesh);
  }
  settle(mixed.mesh);
  const MeshData result = mixed.download();
  EXPECT_EQ(result.point_fields.size(), start.point_fields.size());
  EXPECT_TRUE(testing::cells_by_coordinates(result) ==
              testing::cells_by_coordinates(apart.download()));
  EXPECT_THAT(testing::conservation_faults(start, result), IsEmpty());

  constraints.reset();
  measure.reset();
  EXPECT_TRUE(mixed.mesh.vertex_attributes[Label::constraints].empty());
  EXPECT_TRUE(mixed.mesh.vertex_attributes.given_sizes().empty());
  EXPECT_TRUE(mixed.mesh.triangles.attributes[Label::patch].empty());
}

}  // namespace
}  // namespace tetrefine::BACKEND
