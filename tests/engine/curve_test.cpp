#include <cmath>
#include <numeric>
#include <set>

#include "tests/support/backend_test.hpp"
#include "tests/support/round_parts.hpp"

namespace tetrefine::testing {
namespace {
namespace curve_test {

ON_BOTH_BACKENDS(Curve);

using Step = std::function<StepResult(Mesh&)>;

Step when_curved(const Step& step, const CurveOptions& options = {}) {
  return [=](Mesh& mesh) {
    mesh.curve(options);
    StepResult result = step(mesh);
    EXPECT_EQ(mesh.surface_fit().stranded_vertices.size(), 0U);
    return result;
  };
}

StepResult halve(Mesh& mesh) { return mesh.refine_uniformly(1); }

std::map<std::string, Step> every_step() {
  return {{"uniform", halve},
          {"marks", [](Mesh& m) { return m.refine_marked(m.mark_where("z < 0.6")); }},
          {"size", [](Mesh& m) { return m.refine_to_size({"0.3"}); }},
          {"coarsen", [](Mesh& m) { return m.coarsen({"1"}); }},
          {"improve", [](Mesh& m) { return m.improve({.quality = 0.7}); }},
          {"adapt", [](Mesh& m) { return m.adapt({.size = {"0.25"}}); }},
          {"order", [](Mesh& m) {
             m.improve({.quality = 0.5});
             return m.set_order(2);
           }}};
}

TEST_P(Curve, EveryStepKeepsToCylindersConesAndSpheres) {
  for (const RoundPart& part : {pipe(), shell()}) {
    for (const MeshData& before : {part.tagged(6), part.bare(6)}) {
      for (const auto& [name, step] : every_step()) {
        SCOPED_TRACE(name);
        const MeshData after = run_step(before, when_curved(step, {.tolerance = 0.03})).first;
        EXPECT_NE(after.vertices, before.vertices);
        EXPECT_LT(part.largest_gap(after), 1e-7);
        EXPECT_THAT(validity_faults(after), IsEmpty());
      }
    }
  }
}

TEST_P(Curve, InterfacesCurvePlanesStayFlatAndVolumesConverge) {
  Mesh mesh(context(), pipe().tagged(6));
  mesh.curve();
  mesh.refine_uniformly(1);
  mesh.set_order(2);
  EXPECT_NEAR(mesh.region_volumes().at(1), 1.25, 1e-4);
  EXPECT_NEAR(mesh.region_volumes().at(2), 1.75, 1e-4);
  for (const Point& p : mesh.to_host().vertices)
    ASSERT_TRUE(p.z == 0 || p.z == 1 || std::abs(p.z - 0.5) < 0.499) << p.z;
}

TEST_P(Curve, ALineOnASurfaceStaysOnIt) {
  MeshData before = pipe().bare(6);
  for (Index j = 0; j < 6; ++j)
    before.lines.nodes.insert(before.lines.nodes.end(), {7 * (j + 21), 7 * (j + 22)});
  const MeshData after = run_step(before, when_curved(halve)).first;
  ASSERT_EQ(after.element_count(1), 12U);
  for (const Index node : after.lines.nodes)
    EXPECT_NEAR(pipe().to_cube(after.vertices[node]).x, 0, 1e-7);
}

TEST_P(Curve, TheGapOnATorusFallsFasterThanTheChords) {
  const auto gap_of = [&](Index n, const Step& step) {
    Mesh mesh(context(), bend().bare(n));
    step(mesh);
    return bend().largest_gap(mesh.to_host());
  };
  const double coarse = gap_of(6, when_curved(halve));
  EXPECT_LT(coarse, gap_of(6, halve) / 4);
  EXPECT_LT(gap_of(12, when_curved(halve)), coarse / 6);
}

TEST_P(Curve, NeitherUnitsNorMapCoordinatesNorSinglePrecisionMatter) {
  const MeshData part = pipe().bare(6);
  const auto cells_for = [&](double scale, double shift, bool is_single, double gap) {
    MeshData placed = shapes::mapped(part, [&](const Point& p) {
      const auto place = [&](double x) {
        return is_single ? static_cast<float>(scale * x + shift) : scale * x + shift;
      };
      return Point{place(p.x), place(p.y), place(p.z)};
    });
    if (is_single) placed.coordinate_epsilon = 0x1p-23;
    const Step adapt = when_curved([](Mesh& m) { return m.adapt({}); });
    const MeshData after = shapes::mapped(run_step(placed, adapt).first, [&](const Point& p) {
      return Point{(p.x - shift) / scale, (p.y - shift) / scale, (p.z - shift) / scale};
    });
    EXPECT_LT(pipe().largest_gap(after), gap) << scale << " " << shift;
    return static_cast<double>(after.element_count(3));
  };
  const double plain = cells_for(1, 0, false, 1e-7);
  EXPECT_NEAR(cells_for(1e-9, 0, false, 1e-7) / plain, 1, 0.15);
  EXPECT_NEAR(cells_for(100, 5e6, false, 1e-7) / plain, 1, 0.15);
  EXPECT_NEAR(cells_for(3, 1, true, 1e-5) / plain, 1, 0.15);
}

TEST_P(Curve, TheToleranceBoundsTheGapWhateverTheSize) {
  const std::vector<Step> steps{[](Mesh& m) { return m.refine_to_size({"9"}); },
                                [](Mesh& m) { return m.adapt({.size = {"9"}}); }};
  for (const Step& step : steps) {
    const MeshData after = run_step(pipe().bare(6), when_curved(step, {.tolerance = 0.004})).first;
    double largest = 0;
    for (const Face& face : boundary_of(after)) {
      const Point middle = shapes::between(after.vertices[face[0]], after.vertices[face[1]]);
      largest = std::max(largest, -pipe().to_cube(middle).x);
    }
    EXPECT_LT(largest, 0.004);
    EXPECT_GT(largest, 0.001);
  }
}

TEST_P(Curve, SecondOrderMeetsTheToleranceWithFewerCells) {
  const auto cells_at = [&](int order) {
    Mesh mesh(context(), pipe().bare(6));
    mesh.curve({.tolerance = 0.002});
    mesh.set_order(order);
    mesh.adapt({.size = {"9"}});
    mesh.validate();
    EXPECT_LT(mesh.surface_fit().largest_gap, 0.002);
    EXPECT_EQ(mesh.surface_fit().stranded_vertices.size(), 0U);
    EXPECT_LT(pipe().largest_gap(mesh.to_host()), 1e-7);
    return mesh.cell_count();
  };
  EXPECT_LT(4 * cells_at(2), cells_at(1));
}

TEST_P(Curve, ACellWithTwoFacesOnABallIsHalvedForSecondOrder) {
  MeshData ball = shapes::mapped(shapes::kuhn(6), [](const Point& p) {
    const Point q{2 * p.x - 1, 2 * p.y - 1, 2 * p.z - 1};
    const double radius = std::max({std::abs(q.x), std::abs(q.y), std::abs(q.z)});
    return shapes::between({}, q, radius == 0 ? 0 : radius / std::hypot(q.x, q.y, q.z));
  });
  ball.cells.fields = {{"mass", 1, Field::Reals(1296, 1), FieldKind::extensive}};
  ball.point_fields = {{"force", 1, Field::Reals(343, 1), FieldKind::extensive}};
  const MeshData after = run_step(ball, when_curved([](Mesh& m) { return m.set_order(2); })).first;
  EXPECT_GT(after.element_count(3), 1296U);
  const auto sum = [](const Field& field) {
    const auto& values = std::get<Field::Reals>(field.values);
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  EXPECT_NEAR(sum(after.cells.fields[0]), 1296, 1e-9);
  EXPECT_NEAR(sum(after.point_fields[0]), 343, 1e-9);
}

TEST_P(Curve, PointsOnTheTrueSurfaceAreInsertedWhereTheyAre) {
  std::vector<Point> points;
  for (const Point& p : shapes::random_points(30)) {
    points.push_back(pipe().from_cube({p.x < 0.5 ? 0.0 : 1.0, p.y, p.x < 0.9 ? p.z : 1}));
  }
  points.push_back(pipe().from_cube({1.2, 0.5, 0.5}));
  for (const bool delaunay : {false, true}) {
    const auto [after, result] = run_step(pipe().tagged(6), [&](Mesh& mesh) {
      mesh.curve();
      return mesh.insert(points, {.delaunay = delaunay});
    });
    const std::vector<PointReceipt> receipts = result.receipts.to_host();
    for (std::size_t i = 0; i < 30; ++i)
      EXPECT_LT(distance(after.vertices.at(receipts[i].vertex), points[i]), 1e-7) << i;
    EXPECT_EQ(receipts.back().status, PointStatus::outside);
  }
}

TEST_P(Curve, ACrowdOfPointsOnFewFacetsAllGoIn) {
  const std::vector<Point> points = shapes::mapped(shapes::random_points(400), [](const Point& p) {
    return pipe().from_cube({p.x < 0.5 ? 0.0 : 1.0, 0.4 + 0.2 * p.y, 0.4 + 0.2 * p.z});
  });
  const auto [after, result] = run_step(pipe().bare(6), [&](Mesh& mesh) {
    mesh.curve();
    return mesh.insert(points);
  });
  const std::vector<PointReceipt> receipts = result.receipts.to_host();
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_LT(distance(after.vertices.at(receipts[i].vertex), points[i]), 1e-7) << i;
}

TEST_P(Curve, AFilletFollowsThePlaneThatItIsTangentTo) {
  // A ring whose top is flat out to the radius 3, and then rises in an arc of radius 1.
  const auto place = [](const Point& p) {
    const double turn = std::max(0.0, 2.4 * (p.x - 0.5));
    const double radius = p.x < 0.5 ? 1.8 + 2.4 * p.x : 3 + std::sin(turn);
    return Point{radius * std::cos(p.y), radius * std::sin(p.y), p.z * (2 - std::cos(turn))};
  };
  const auto gap_after = [&](const Step& step) {
    double largest = 0;
    const MeshData after = run_step(shapes::mapped(shapes::kuhn(6), place), step).first;
    for (const Face& face : boundary_of(after)) {
      const Point& p = after.vertices[face[0]];
      const double out = std::hypot(p.x, p.y) - 3;
      const double gap = std::abs(std::hypot(out, p.z - 2) - 1);
      if (out > 0.05 && out < 0.35 && gap < 0.04) largest = std::max(largest, gap);
    }
    return largest;
  };
  EXPECT_LT(gap_after(when_curved(halve)), gap_after(halve) / 5);
}

TEST_P(Curve, SevenDigitsAreEnoughToKnowACylinder) {
  const MeshData part = shapes::mapped(pipe().bare(6), [](const Point& p) {
    return typed({p.x + 5, p.y + 5, p.z + 5}, 6);
  });
  const MeshData after =
      shapes::mapped(run_step(part, when_curved(halve)).first, [](const Point& p) {
        return Point{p.x - 5, p.y - 5, p.z - 5};
      });
  EXPECT_LT(pipe().largest_gap(after), 5e-6);
}

TEST_P(Curve, ACutStaysFlatWhereItMeetsExactShapes) {
  const Step cut_and_adapt = [](Mesh& mesh) {
    mesh.cut("x + 0.5 * z - 0.7");
    return mesh.adapt({});
  };
  const MeshData after =
      run_step(pipe().bare(6), when_curved(cut_and_adapt, {.tolerance = 0.02})).first;
  EXPECT_LT(pipe().largest_gap(after), 1e-7);
  ASSERT_GT(after.element_count(2), 0U);
  for (const Index node : after.triangles.nodes)
    ASSERT_NEAR(after.vertices[node].x + 0.5 * after.vertices[node].z, 0.7, 1e-9);
}

TEST_P(Curve, ABudgetThatLeavesGapsIsAMissedTarget) {
  Mesh mesh(context(), pipe().bare(6));
  mesh.curve({.tolerance = 1e-4});
  const RefineResult result = mesh.refine_to_size({"9"}, {.max_cells = 2000});
  EXPECT_LE(mesh.cell_count(), 2000U);
  EXPECT_TRUE(result.reached_max_cells);
  EXPECT_GT(result.unmet_cells.size(), 0U);
}

TEST_P(Curve, CellsAtTheGapsOfAFrozenPartAreHeld) {
  Mesh mesh(context(), pipe().tagged(6));
  mesh.curve({.tolerance = 0.005});
  mesh.freeze({"2"});
  const RefineResult result = mesh.refine_to_size({"9"});
  EXPECT_GT(mesh.surface_fit().largest_gap, 0.005);
  EXPECT_GT(result.held_cells.size(), 0U);
}

TEST_P(Curve, TheGapOfSecondOrderFacesIsMeasuredAllOverThem) {
  Mesh mesh(context(), shell().bare(6));
  mesh.curve();
  mesh.set_order(2);
  const MeshData after = mesh.to_host();
  const std::vector<Index> sides = mesh.surface_faces().sides.to_host<Index>();
  double widest = 0;
  for (std::size_t face = 0; face < sides.size(); face += 2) {
    const Index* nodes = &after.cells.nodes[std::size_t{10} * (sides[face] / 4)];
    for (int i = 0; i <= 12; ++i) {
      for (int j = 0; i + j <= 12; ++j) {
        std::vector<double> w{i / 12.0, j / 12.0, (12 - i - j) / 12.0};
        w.insert(w.begin() + sides[face] % 4, 0);
        Point p{};
        for (int k = 0; k < 10; ++k) {
          const double share = k < 4 ? w[k] * (2 * w[k] - 1)
                                     : 4 * w[edge_corners[k - 4][0]] * w[edge_corners[k - 4][1]];
          const Point node = after.vertices[nodes[k]];
          p = {p.x + share * node.x, p.y + share * node.y, p.z + share * node.z};
        }
        // To the spheres, the cones and the planes.
        const auto [x, y, z] = shell().to_cube(p);
        const auto to_side = [](double t) { return std::min(std::abs(t), std::abs(1 - t)); };
        widest = std::max(widest, std::min({to_side(x), (1 + x) * to_side(y), to_side(z)}));
      }
    }
  }
  EXPECT_NEAR(mesh.surface_fit().largest_gap / widest, 1, 0.1);
}

TEST_P(Curve, AnExpressionCurvesOnlyItsGroup) {
  const auto hill = [](double x) { return 1 + 0.1 * std::sin(3 * x); };
  MeshData before = shapes::mapped(tagged_cube(4), [&](const Point& p) {
    return Point{p.x, p.y, p.z * hill(p.x) + 0.3 * (1 - p.z) * p.x * p.x};
  });
  const std::string top = "z - 1 - 0.1 * sin(3 * x)";
  const CurveOptions options{.curved = false, .surfaces = {{"10", top}, {"11", top}}};
  const MeshData after = run_step(before, when_curved(halve, options)).first;
  for (const Point& p : after.vertices) {
    if (p.z > hill(p.x) - 0.02) {
      EXPECT_NEAR(p.z, hill(p.x), 1e-9);
    } else if (p.x == 0.125) {
      EXPECT_GT(p.z, 0.3 * 0.25 * 0.25 / 2 - 1e-12);
    }
  }
  Mesh mesh(context(), before);
  EXPECT_THAT(
      [&] {
        mesh.curve({.surfaces = {{"lid", top}}});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("'lid'")));
  EXPECT_THROW(mesh.curve({.surfaces = {{"10", "z - 3"}}}), InvalidInput);
  EXPECT_THAT(
      [&] {
        mesh.curve({.surfaces = {{"10", top + " - 0.05"}}});
      },
      ThrowsMessage<InvalidInput>(HasSubstr("corner")));
  EXPECT_TRUE(mesh.to_host() == Mesh(context(), before).to_host());
}

TEST_P(Curve, TheCallersFunctionPutsPointsOnItsSurface) {
  std::set<std::int32_t> groups;
  const auto project = [&](const SurfacePoints& batch) {
    groups.insert(batch.groups.begin(), batch.groups.end());
    for (Point& point : batch.points) {
      Point p = bend().to_cube(point);
      for (double* u : {&p.x, &p.y, &p.z}) {
        if (std::abs(*u - std::round(*u)) < 0.01) *u = std::round(*u);
      }
      point = bend().from_cube(p);
    }
  };
  const MeshData after = run_step(bend().tagged(6), when_curved(halve, {.project = project})).first;
  EXPECT_LT(bend().largest_gap(after), 1e-7);
  EXPECT_THAT(groups, ::testing::IsSupersetOf({10, 12, 13}));
}

TEST_P(Curve, AFunctionThatMisbehavesGetsAnError) {
  Mesh mesh(context(), pipe().bare(6));
  std::function<void(Point&)> mischief = [](Point& /*point*/) {};
  mesh.curve({.project = [&](const SurfacePoints& batch) { mischief(batch.points[0]); }});
  mischief = [&](Point& /*point*/) { mesh.curve(); };
  EXPECT_THAT([&] { return mesh.surface_fit(); }, ThrowsMessage<InvalidInput>(HasSubstr("within")));
  mischief = [](Point& point) { point.x = NAN; };
  EXPECT_THAT([&] { mesh.set_order(2); }, ThrowsMessage<InvalidInput>(HasSubstr("has answered")));
  mischief = [](Point& /*point*/) {};
  mesh.set_order(2);
  EXPECT_LT(pipe().largest_gap(mesh.to_host()), 1e-7);
}

TEST_P(Curve, AStaircaseKeepsItsShapeAndNoiseDoesNotRing) {
  const MeshData stairs =
      with_fields(shapes::kuhn(6, [](Index i, Index j, Index k) { return i + j + k < 7; }));
  for (const char* name : {"uniform", "adapt"}) {
    const MeshData after = run_step(stairs, when_curved(every_step().at(name))).first;
    EXPECT_THAT(conservation_faults(stairs, after), IsEmpty()) << name;
  }
  shapes::Random random(5);
  const MeshData rough = shapes::mapped(shapes::kuhn(10), [&](const Point& p) {
    return Point{p.x, p.y, p.z == 1 ? 1 + 0.02 * (random() - 0.5) : p.z};
  });
  Mesh mesh(context(), rough);
  when_curved(halve)(mesh);
  for (const Point& p : mesh.to_host().vertices) ASSERT_LT(p.z, 1.013);
  EXPECT_EQ(mesh.check().overlapping_cells.size(), 0U);
}

TEST_P(Curve, VerticesThatWouldCrushAThinLayerAreCounted) {
  const MeshData layered = shapes::mapped(shapes::kuhn(6), [](const Point& p) {
    return pipe().from_cube({0.001 * p.x, p.y, p.z});
  });
  Mesh mesh(context(), layered);
  mesh.curve();
  mesh.set_order(2, {.max_cells = mesh.cell_count()});
  mesh.validate();
  const MeshData after = mesh.to_host();
  const std::vector<Index> stranded = mesh.surface_fit().stranded_vertices.to_host();
  EXPECT_THAT(stranded, ::testing::Not(IsEmpty()));
  for (const Index vertex : stranded) {
    const double depth = pipe().to_cube(after.vertices[vertex]).x;
    EXPECT_GT(std::min(std::abs(depth), std::abs(depth - 0.001)), 1e-9);
  }
}

TEST_P(Curve, TheFeatureAngleDecidesWhatStaysSharp) {
  const MeshData before = with_fields(pipe().bare(6));
  const MeshData after = run_step(before, when_curved(halve, {.feature_angle = 0})).first;
  EXPECT_THAT(conservation_faults(before, after, 1e-9), IsEmpty());
  Mesh mesh(context(), before);
  EXPECT_GT(mesh.surface_fit().gentle_bends, 0U);
  mesh.curve();
  EXPECT_EQ(mesh.surface_fit().patches, 6U);
  EXPECT_EQ(mesh.surface_fit().ridges, 12U);
  EXPECT_THROW(mesh.curve({.feature_angle = 200}), InvalidInput);
  EXPECT_THROW(mesh.curve({.tolerance = 0}), InvalidInput);
}

}  // namespace curve_test
}  // namespace
}  // namespace tetrefine::testing
