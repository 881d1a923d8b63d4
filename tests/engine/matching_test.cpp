// Periodic sides, cracks, frozen parts and other cells, under every step.

#include "tests/support/matching.hpp"

#include <numeric>
#include <set>

#include "tests/support/backend_test.hpp"
#include "tests/support/round_parts.hpp"

namespace tetrefine::testing {
namespace {
namespace matching_test {

ON_BOTH_BACKENDS(Matching);

using Step = std::function<StepResult(Mesh&)>;

/// All of them treat the two sides differently.
std::map<std::string, Step> lopsided_steps() {
  const std::vector<Point> points{{0, 0.31, 0.42},  {1, 0.31, 0.42}, {0, 0, 0.37},
                                  {0.21, 0, 0.13},  {0.3, 0.4, 0},   {0.2, 0.3, 0.5},
                                  {0.2, 0.25, 0.5}, {0.6, 0.7, 0.8}};
  const auto after_refining = [](const Step& step) {
    return [=](Mesh& m) {
      m.refine_to_size({"0.17 + 0.4 * hypot(x, y - 0.2, z - 0.4)"});
      return step(m);
    };
  };
  return {{"marks", [](Mesh& m) { return m.refine_marked(m.mark_where("x < 0.6 && z < 0.5")); }},
          {"size",
           [](Mesh& m) { return m.refine_to_size({"0.1 + 0.5 * hypot(x, y - 0.2, z - 0.4)"}); }},
          {"budget", [](Mesh& m) { return m.refine_uniformly(2, {.max_cells = 1500}); }},
          {"insert", [=](Mesh& m) { return m.insert(points); }},
          {"cavities", [=](Mesh& m) { return m.insert(points, {.delaunay = true}); }},
          {"coarsen", after_refining([](Mesh& m) { return m.coarsen({"0.5 + y"}); })},
          {"improve", after_refining([](Mesh& m) { return m.improve({.quality = 0.75}); })},
          {"adapt",
           [](Mesh& m) { return m.adapt({.size = {"0.1 + 0.3 * hypot(x, y - 0.2, z - 0.4)"}}); }}};
}

void expect_matching(const MeshData& before, const MeshData& after, double tolerance = 1e-11) {
  for (const Period& period : after.periods) {
    EXPECT_NEAR(matched_area(after, period), matched_area(before, period), tolerance);
    for (const auto& [vertex, image] : period.pairs)
      ASSERT_LT(distance(image_of(period, after.vertices[vertex]), after.vertices[image]), 1e-11);
  }
  EXPECT_NEAR(matched_area(after, {}), matched_area(before, {}), tolerance);
}

TEST_P(Matching, PeriodicSidesAndCracksGoOnMatching) {
  const std::map<std::string, MeshData> meshes{{"one", periodic_cube(3, 1)},
                                               {"three", periodic_cube(3, 3)},
                                               {"one cell thick", periodic_cube(1, 3)},
                                               {"quarter", periodic_quarter(2)},
                                               {"crack", cracked_cube(4)}};
  for (const auto& [kind, plain] : meshes) {
    for (const auto& [name, step] : lopsided_steps()) {
      SCOPED_TRACE(::testing::Message() << kind << ", " << name);
      const MeshData before = with_fields(plain);
      const MeshData after = run_step(before, step).first;
      EXPECT_NE(after.vertices, before.vertices);
      EXPECT_THAT(conservation_faults(before, after), IsEmpty());
      ASSERT_EQ(after.periods.size(), before.periods.size());
      expect_matching(before, after);
    }
  }
}

TEST_P(Matching, SizesAreMetAndCellsAreGoodOnPeriodicSides) {
  MeshData wedge = single_cell();
  wedge.periods = {periodic_quarter(1).periods[0]};
  for (const MeshData& before : {periodic_cube(1, 3), periodic_quarter(1), wedge}) {
    Mesh mesh(context(), before);
    EXPECT_EQ(mesh.refine_to_size({"0.12 + 0.3 * x"}).unmet_cells.size(), 0U);
    const AdaptResult result = mesh.adapt({.size = {"0.15"}});
    EXPECT_GT(result.fit.quality.min, 0.4);
    EXPECT_GT(result.fit.unit_edges(), 0.9);
    const std::size_t fine = mesh.periods()[0].pairs.size();
    mesh.adapt({.size = {"0.4"}});
    EXPECT_LT(2 * mesh.periods()[0].pairs.size(), fine);
    expect_matching(before, mesh.to_host());
  }
}

TEST_P(Matching, APointOnASideAppearsOnItsTwins) {
  const std::vector<Point> points{{0, 0, 0.37}, {0.2, 0.3, 1}, {0.2, 0.3, 0}};
  const auto [after, result] = insert(periodic_cube(2, 3), points);
  EXPECT_EQ(after.vertices.size(), 27U + 4 + 2);
  EXPECT_THAT(after.vertices, ::testing::Contains(Point{1, 1, 0.37}));
  EXPECT_EQ(result.count(PointStatus::merged), 1U);
  EXPECT_EQ(after.inserted_vertices.size(), 6U);
}

TEST_P(Matching, CurvedSecondOrderAndCutMeshesMatchToo) {
  MeshData before = shapes::mapped(periodic_cube(6, 0), pipe().from_cube);
  before.periods = {
      {.rotation = {std::cos(2), -std::sin(2), 0, std::sin(2), std::cos(2), 0, 0, 0, 1}},
      {{0, 0, 1}}};
  Mesh mesh(context(), before);
  const std::vector<Step> steps{
      [](Mesh& m) { return m.curve({.tolerance = 0.02}); },
      [](Mesh& m) { return m.refine_to_size({"0.3 + 0.3 * abs(y) + 0.3 * z"}); },
      [](Mesh& m) { return m.cut("x + z - 1.7"); },
      [](Mesh& m) { return m.adapt({.size = {"0.2 + 0.1 * y"}}); },
      [](Mesh& m) { return m.set_order(2); },
      [](Mesh& m) { return m.refine_marked(m.mark_where("z < 0.2")); },
      [](Mesh& m) { return m.adapt({.size = {"0.35"}}); }};
  for (const Step& step : steps) {
    step(mesh);
    const MeshData after = mesh.to_host();
    expect_matching(before, after, 0.06);
    const auto count_at = [&](double z) {
      return std::ranges::count(after.vertices, z, &Point::z);
    };
    EXPECT_EQ(std::ssize(after.periods[1].pairs), count_at(0));
    EXPECT_EQ(std::ssize(after.periods[1].pairs), count_at(1));
    EXPECT_NEAR(matched_area(after, after.periods[0]), 1, 1e-9);
  }
}

TEST_P(Matching, SidesThatDoNotMatchAreRefusedWithAPlace) {
  Mesh mesh(context(), shapes::kuhn(2));
  mesh.insert(std::vector<Point>{{1, 0.1, 0.3}});
  EXPECT_THAT(
      [&] {
        mesh.add_period({{1, 0, 0}});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("the triangle at (0, 0.1666")));
  EXPECT_THAT(
      [&] {
        mesh.add_period({{2, 0, 0}});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("no side")));
  EXPECT_THROW(mesh.add_period({.rotation = {2, 0, 0, 0, 1, 0, 0, 0, 1}}), InvalidInput);
  mesh.add_period({{0, 1, 0}});
  mesh.add_period({{0, -1, 0}});
  ASSERT_EQ(mesh.periods().size(), 1U);
  EXPECT_EQ(mesh.periods()[0].pairs.size(), 9U);
}

TEST_P(Matching, AThinPlateHasNoTwins) {
  const auto flatten = [](const Point& p) { return Point{p.x, p.y, 1e-7 * p.z}; };
  EXPECT_EQ(Mesh(context(), shapes::mapped(shapes::kuhn(1), flatten)).doubled_faces(), 0U);
  EXPECT_EQ(Mesh(context(), cracked_cube(4)).doubled_faces(), 32U);
}

TEST_P(Matching, FrozenCellsAndTrianglesStay) {
  const auto frozen_part = [](MeshData mesh) {
    std::vector<std::vector<Point>> found;
    for (const auto& [dimension, group] : {std::pair(3, 2), std::pair(2, 13)}) {
      for (std::size_t i = 0; i < mesh.element_count(dimension); ++i) {
        if (mesh.tags[mesh.elements(dimension).tags[i]].region() == group)
          found.push_back({centre_of(corners_of(mesh, dimension, i))});
      }
    }
    return found;
  };
  const MeshData before = Mesh(context(), jittered_cube(4)).to_host();
  for (const auto& [name, step] : lopsided_steps()) {
    const MeshData after = run_step(before, [&, run = step](Mesh& mesh) {
                             mesh.freeze({"east", "13"});
                             return run(mesh);
                           }).first;
    EXPECT_NE(after.vertices, before.vertices) << name;
    EXPECT_THAT(frozen_part(after), ::testing::UnorderedElementsAreArray(frozen_part(before)))
        << name;
  }
}

TEST_P(Matching, RefinementGradesUpToAFrozenSurface) {
  Mesh mesh(context(), tagged_cube(2));
  EXPECT_THROW(mesh.freeze({"lid"}), InvalidInput);
  mesh.freeze({"top"});
  const RefineResult result = mesh.refine_to_size({"0.08"});
  EXPECT_EQ(result.unmet_cells.size(), 0U);
  EXPECT_GT(result.held_cells.size(), 0U);
  EXPECT_LT(10 * result.held_cells.size(), mesh.cell_count());
  EXPECT_GT(mesh.statistics().whole.quality.min, 0.2);
}

TEST_P(Matching, AdaptationEndsWhereALayerCrossesAFrozenSurface) {
  Mesh mesh(context(), tagged_cube(4));
  mesh.freeze({"top"});
  const AdaptResult result = mesh.adapt(
      {.metric = "(0.001 + 0.2 * abs(x - 0.37))^-2; 36; 36; 0; 0; 0"},
      {.step = {.on_round = [](const Progress& progress) { return progress.cells < 40'000; }}});
  EXPECT_FALSE(result.cancelled);
  // The frozen edges are 250 times as long as the layer is thick.
  EXPECT_GT(result.fit.quality.min, 1e-3);
}

TEST_P(Matching, PrismsAreCarriedAndStayJoined) {
  const MeshData before = with_prisms(periodic_cube(3, 0), 0.01);
  for (const auto& [name, step] : lopsided_steps()) {
    const MeshData after = run_step(before, step).first;
    EXPECT_EQ(count_loose_prisms(after), 0U) << name;
    if (name == "budget") continue;
    const auto places = [](const MeshData& mesh) {
      std::vector<Point> points;
      for (const Index node : mesh.others[0].elements.nodes) points.push_back(mesh.vertices[node]);
      return points;
    };
    EXPECT_EQ(places(after), places(before)) << name;
  }
  EXPECT_EQ(Mesh(context(), before).check().unused_vertices.size(), 0U);
}

TEST_P(Matching, FacesThatAPeriodTakesToPrismsStay) {
  MeshData before = with_prisms(shapes::kuhn(2), 0.5);
  before.periods = {{{0, 0, 1.5}}, {{1, 0, 0}}};
  Mesh mesh(context(), before);
  EXPECT_THAT([&] { mesh.cut("x - 0.3"); }, ThrowsMessage<InvalidInput>(HasSubstr("frozen")));
  mesh.refine_to_size({"0.2"});
  const MeshData after = mesh.to_host();
  EXPECT_EQ(std::ranges::count(after.vertices, 1.0, &Point::z), 9);
  EXPECT_EQ(after.periods[0].pairs.size(), 9U);
  EXPECT_EQ(std::ssize(after.periods[1].pairs), std::ranges::count(after.vertices, 1.0, &Point::x));
}

TEST_P(Matching, UniformRefinementDividesPrismsAndQuadrangles) {
  MeshData before = with_fields(with_prisms(shapes::kuhn(2), 0.5));
  before.others[0].elements.fields = {{"mass", 1, Field::Reals(8, 1), FieldKind::extensive}};
  const auto [after, result] = run_step(before, [](Mesh& m) { return m.refine_uniformly(2); });
  EXPECT_EQ(after.vertices.size(), 9U * 9 * 13);
  EXPECT_EQ(after.others[0].size(), 8U * 64);
  EXPECT_EQ(after.others[1].size(), 2U * 16);
  EXPECT_EQ(after.others[0].elements.fields[0].values,
            (Field{"", 1, Field::Reals(512, 1.0 / 64)}.values));
  EXPECT_EQ(count_loose_prisms(after), 0U);
  expect_weights_give_positions(before, after, result.transfer);
  const auto turning = [](const MeshData& mesh, std::size_t block, std::size_t cell) {
    const auto at = [&](int k) {
      return mesh.vertices[mesh.others[block].elements.nodes[cell * (6 - 2 * block) + k]];
    };
    const auto [u, v] = std::pair(at(1), at(2));
    return block == 0 ? (u.x - at(0).x) * (v.y - at(0).y) - (u.y - at(0).y) * (v.x - at(0).x)
                      : (u.y - at(0).y) * (v.z - at(0).z) - (u.z - at(0).z) * (v.y - at(0).y);
  };
  for (std::size_t block = 0; block < 2; ++block) {
    const std::size_t times = after.others[block].size() / before.others[block].size();
    for (std::size_t cell = 0; cell < after.others[block].size(); ++cell)
      ASSERT_EQ(16 * turning(after, block, cell), turning(before, block, cell / times));
  }
}

TEST_P(Matching, CellsOfAllShapesShareTheirIds) {
  MeshData before = with_prisms(shapes::kuhn(2), 0.5);
  const auto ids_from = [](std::int64_t first, std::size_t count) {
    Field::Integers ids(count);
    std::iota(ids.begin(), ids.end(), first);
    return std::vector<Field>{{"id", 1, ids, FieldKind::ids}};
  };
  before.elements(3).fields = ids_from(0, 48);
  before.others[0].elements.fields = ids_from(48, 8);
  for (const auto& step : std::vector<std::function<StepResult(Mesh&)>>{
           [](Mesh& m) { return m.refine_uniformly(1); },
           [](Mesh& m) { return m.refine_to_size({"0.3"}); }}) {
    MeshData after = run_step(before, step).first;
    std::set<std::int64_t> ids;
    for (const Elements* cells : {&after.elements(3), &after.others[0].elements})
      for (const auto id : std::get<Field::Integers>(cells->fields[0].values)) ids.insert(id);
    EXPECT_EQ(ids.size(), after.elements(3).nodes.size() / 4 + after.others[0].size());
  }
}

TEST_P(Matching, OtherSolidsRefuseUniformRefinementAndAnotherOrder) {
  Mesh cohesive(context(), with_prisms(shapes::kuhn(2), 0));
  EXPECT_THAT([&] { cohesive.refine_uniformly(1); },
              ThrowsMessage<InvalidInput>(HasSubstr("size")));
  EXPECT_THROW(cohesive.set_order(2), InvalidInput);
  MeshData broken = with_prisms(shapes::kuhn(2), 0.1);
  broken.others[0].elements.nodes[0] = 999;
  EXPECT_THROW(Mesh(context(), broken), InvalidInput);
}

}  // namespace matching_test
}  // namespace
}  // namespace tetrefine::testing
