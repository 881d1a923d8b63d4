// The caller's arrays must follow a step exactly as the mesh's own fields do.

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Transfers);

using TransferringStep = std::function<Transfer(Mesh&, const StepOptions&)>;

std::vector<TransferringStep> every_step() {
  return {
      [](Mesh& mesh, auto& step) {
        return mesh.insert(shapes::random_points(300), {.step = step}).transfer;
      },
      [](Mesh& mesh, auto& step) {
        return mesh.insert(shapes::random_points(300), {.delaunay = true, .step = step}).transfer;
      },
      [](Mesh& mesh, auto& step) { return mesh.refine_uniformly(2, {.step = step}).transfer; },
      [](Mesh& mesh, auto& step) {
        return mesh.refine_to_size({"0.15 + x"}, {.step = step}).transfer;
      },
      [](Mesh& mesh, auto& step) { return mesh.coarsen({"2"}, {.step = step}).transfer; },
      [](Mesh& mesh, auto& step) { return mesh.improve({.quality = 0.7, .step = step}).transfer; },
      run_mixed_step,
  };
}

void expect_transfer_fits(const MeshData& before, const MeshData& after, const Transfer& transfer) {
  expect_transfer_gives_fields(before, after, transfer);
  expect_weights_give_positions(before, after, transfer);
}

MeshData cube_with_fields() {
  MeshData cube = with_fields(jittered_cube(4));
  cube.cells.fields.push_back(
      {"tag", 1, Field::Integers(cube.cells.tags.begin(), cube.cells.tags.end())});
  return cube;
}

TEST_P(Transfers, CarryValuesAsTheFieldsGo) {
  const MeshData before = cube_with_fields();
  for (const TransferringStep& step : every_step()) {
    Mesh mesh(context(), before);
    const Transfer transfer = step(mesh, {.record_cell_weights = true});
    const MeshData after = mesh.to_host();
    mesh.refine_uniformly(1);
    expect_transfer_fits(before, after, transfer);
  }
}

TEST_P(Transfers, CanBeRecoveredFromAStepThatThrew) {
  const MeshData before = cube_with_fields();
  for (const TransferringStep& step : every_step()) {
    Mesh mesh(context(), before);
    MeshData seen;
    const auto on_round = [&](const Progress& progress) {
      seen = mesh.to_host();
      EXPECT_EQ(context().copy(mesh.cells()).to_host<Index>(), seen.cells.nodes);
      if (progress.rounds == 2) mesh.refine_uniformly(1);
      return true;
    };
    EXPECT_THAT([&] { step(mesh, {.on_round = on_round, .record_cell_weights = true}); },
                ThrowsMessage<InvalidInput>(HasSubstr("from within one of its own steps")));
    EXPECT_TRUE(mesh.to_host() == seen);
    EXPECT_THROW(mesh.refine_uniformly(-1), InvalidInput);
    expect_transfer_fits(before, seen, mesh.recover_transfer());
    expect_transfer_fits(seen, seen, mesh.recover_transfer());
  }
  Mesh refused(context(), before);
  EXPECT_THROW(refused.refine_uniformly(-1), InvalidInput);
  expect_transfer_fits(before, before, refused.recover_transfer());
}

TEST_P(Transfers, RefuseRealCellValuesThatTheyCouldNotConserve) {
  Mesh mesh(context(), single_cell());
  const Transfer transfer =
      mesh.insert(std::vector<Point>{{0.1, 0.1, 0.1}}, {.delaunay = true}).transfer;
  EXPECT_THAT([&] { return transfer.cell_values(std::vector{1.0}); },
              ThrowsMessage<InvalidInput>(HasSubstr("record_cell_weights")));
  const Matrix labels = transfer.cell_values(std::vector{5});
  EXPECT_EQ(labels.scalar(), Scalar::int32);
  EXPECT_EQ(labels.to_host<int>(), std::vector(4, 5));
  EXPECT_THAT([&] { return transfer.vertex_values(std::vector{1.0}); },
              ThrowsMessage<InvalidInput>(HasSubstr("1 values for 4 old vertices")));
}

TEST_P(Transfers, SpanAllTheCallsOfOneStep) {
  const MeshData before = cube_with_fields();
  Mesh apart(context(), before);
  Mesh joined(context(), before);
  const auto calls = [](Mesh& mesh) {
    for (int sweep = 0; sweep < 2; ++sweep) {
      mesh.refine_marked(mesh.mark_where("x < 0.3"));
      mesh.refine_to_size({"edge / 1.2"});
      mesh.coarsen({"0.6 + x"});
    }
  };
  calls(apart);
  const Transfer transfer = joined.in_one_step([&] {
    calls(joined);
    EXPECT_EQ(joined.unmet_cells({"edge"}).to_host(), apart.unmet_cells({"edge"}).to_host());
    EXPECT_THROW(joined.weld(), InvalidInput);
    EXPECT_THROW(joined.remove_field(Domain::cells, "density"), InvalidInput);
    EXPECT_THROW(joined.in_one_step([] {}), InvalidInput);
  });
  const MeshData after = joined.to_host();
  EXPECT_EQ(after.vertices, apart.to_host().vertices);
  EXPECT_EQ(after.cells.nodes, apart.to_host().cells.nodes);
  EXPECT_THAT(conservation_faults(before, after), IsEmpty());

  const std::vector<Index> map = transfer.vertex_map().to_host();
  EXPECT_GT(std::ranges::count(map, no_index), 0);
  for (Index old = 0; old < map.size(); ++old) {
    const auto found = std::ranges::find(after.vertices, before.vertices[old]);
    EXPECT_EQ(map[old], found == after.vertices.end() ? no_index : found - after.vertices.begin());
  }
}

TEST_P(Transfers, BlurCellValuesOnlyWhereCellsOverlap) {
  for (const double scale : {1.0, 1e-120}) {
    const MeshData before = shapes::mapped(
        shapes::kuhn(4), [&](const Point& p) { return shapes::between({}, p, scale); });
    std::vector<double> is_left;
    for (std::size_t cell = 0; cell < before.element_count(3); ++cell)
      is_left.push_back(centre_of(corners_of(before, 3, cell)).x < 0.5 * scale ? 1 : 0);
    const auto points = shapes::mapped(
        shapes::random_points(200), [&](const Point& p) { return shapes::between({}, p, scale); });
    Mesh mesh(context(), before);
    const auto calls = [&] {
      mesh.insert(points, {.delaunay = true});
      mesh.improve({.quality = 0.7, .pins = {.inserted = false}});
    };
    const std::vector<double> shares = mesh.in_one_step(calls, true).cell_values(is_left).to_host();
    const MeshData after = shapes::mapped(
        mesh.to_host(), [&](const Point& p) { return shapes::between({}, p, 1 / scale); });
    double left = 0;
    std::size_t straddling = 0;
    for (std::size_t cell = 0; cell < shares.size(); ++cell) {
      const std::vector<Point> corners = corners_of(after, 3, cell);
      const auto [low, high] = std::ranges::minmax(corners, {}, &Point::x);
      left += shares[cell] * measure_of(corners);
      if (low.x < 0.5 && high.x > 0.5) {
        ++straddling;
      } else {
        EXPECT_NEAR(shares[cell], high.x <= 0.5 ? 1 : 0, 1e-13);
      }
    }
    EXPECT_GT(straddling, 20U);
    EXPECT_NEAR(left, 0.5, 1e-14);
  }
}

TEST_P(Transfers, KeepTheValuesOfOverlappingBodiesApart) {
  MeshData bodies = single_cell();
  for (Index corner = 0; corner < 4; ++corner) {
    bodies.vertices.push_back(shapes::between(bodies.vertices[corner], {1, 1, 1}, 0.1));
    bodies.cells.nodes.push_back(4 + corner);
  }
  Mesh mesh(context(), bodies);
  const Transfer transfer = mesh.insert(std::vector<Point>{{0.05, 0.05, 0.05}, {0.35, 0.35, 0.35}},
                                        {.delaunay = true, .step = {.record_cell_weights = true}})
                                .transfer;
  const std::vector<Index> parents = transfer.cell_parents().to_host();
  EXPECT_EQ(parents.size(), 8U);
  EXPECT_EQ(transfer.cell_values(std::vector{0.0, 1.0}).to_host(),
            std::vector<double>(parents.begin(), parents.end()));
}

TEST_P(Transfers, TakeMemoryForTheMeshAndNotForItsRounds) {
  Mesh mesh(context(), shapes::kuhn(4));
  mesh.insert(shapes::random_points(2500));
  const std::size_t held = context().memory_use().held;
  const ImproveResult result = mesh.improve(
      {.quality = 0.8, .pins = {.inserted = false}, .step = {.record_cell_weights = true}});
  EXPECT_GT(result.rounds.size(), 200U);
  EXPECT_LT(context().memory_use().held - held, 300 * mesh.cell_count());
}

TEST_P(Transfers, TakeACloudsValuesToItsVertices) {
  std::vector<Point> points = shapes::random_points(50);
  points[10] = points[3];
  const auto [mesh, result] = Mesh::delaunay(context(), points);
  EXPECT_EQ(result.transfer.vertex_values(points).to_host(),
            context().copy(mesh.vertices()).to_host());
  const std::vector<Index> map = result.transfer.vertex_map().to_host();
  EXPECT_EQ(map[10], no_index);
  EXPECT_EQ(map[11], 10U);
}

}  // namespace
}  // namespace tetrefine::testing
