#include <cmath>

#include "tests/support/assemblies.hpp"
#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

using ::testing::ElementsAre;

ON_BOTH_BACKENDS(FieldsFrom);

template <class Function>
MeshData with_values(MeshData mesh, Function value_at) {
  Field::Reals values;
  for (const Point& vertex : mesh.vertices) values.push_back(value_at(vertex));
  mesh.point_fields = {{"u", 1, values}};
  return mesh;
}

/// It must come out the same on one CPU thread.
std::pair<MeshData, TakenFields> take(const Context& context, const MeshData& own,
                                      const MeshData& other) {
  Mesh mesh(context, own);
  Mesh twin(Context({.threads = 1}), own);
  const TakenFields taken = mesh.fields_from(other);
  twin.fields_from(other);
  EXPECT_TRUE(mesh.to_host() == twin.to_host());
  return {mesh.to_host(), taken};
}

template <class Function>
void expect_values(const MeshData& mesh, Function value_at, double tolerance = 1e-12) {
  const auto& values = std::get<Field::Reals>(mesh.point_fields.at(0).values);
  for (std::size_t v = 0; v < values.size(); ++v)
    ASSERT_NEAR(values[v], value_at(mesh.vertices[v]), tolerance) << "vertex " << v;
}

double at_nearest_of_cube(const Point& p) {
  return linear_function({std::min(p.x, 1.0), std::min(p.y, 1.0), std::min(p.z, 1.0)});
}

TEST_P(FieldsFrom, InterpolatesInsideAndTakesTheNearestValueOutside) {
  const MeshData own = shapes::placed(with_edge_nodes(shapes::kuhn(3)), {}, 1.02);
  const auto [after, taken] = take(context(), with_values(own, [](const Point&) { return 7.0; }),
                                   with_values(jittered_cube(4), linear_function));
  expect_values(after, at_nearest_of_cube);
  EXPECT_EQ(after.point_fields.size(), 1U);
  EXPECT_NEAR(taken.largest_distance, 0.02 * std::sqrt(3.0), 1e-12);
  EXPECT_THAT(taken.warnings, IsEmpty());
}

TEST_P(FieldsFrom, LocateNearestReachesAnyPoint) {
  const Mesh mesh(context(), with_values(jittered_cube(4), linear_function));
  const std::vector<Point> points{{0.3, 0.4, 0.5}, {0.3, 7, 0.5}, {1e3, 1e3, 0.25}};
  const std::vector<double> values =
      mesh.sample(mesh.locate_nearest(points), Domain::vertices, mesh.field(Domain::vertices, "u"))
          .to_host<double>();
  for (std::size_t i = 0; i < points.size(); ++i)
    EXPECT_NEAR(values[i], at_nearest_of_cube(points[i]), 1e-9);
}

TEST_P(FieldsFrom, ASecondOrderMeshGivesQuadraticsExactly) {
  const auto quadratic = [](const Point& p) { return p.x * p.y - p.z * p.z; };
  const MeshData other = with_values(with_edge_nodes(shapes::kuhn(2)), quadratic);
  expect_values(take(context(), jittered_cube(4), other).first, quadratic);
}

TEST_P(FieldsFrom, ASecondOrderMeshAdaptsToThem) {
  const auto bowl = [](const Point& p) { return p.x * p.x + 2 * p.y * p.y + 3 * p.z * p.z; };
  Mesh mesh(context(), with_edge_nodes(shapes::kuhn(3)));
  mesh.fields_from(with_values(with_edge_nodes(shapes::kuhn(2)), bowl));
  const Matrix metrics = mesh.error_metric(mesh.field(Domain::vertices, "u"), {.vertices = 3000});
  mesh.adapt({.vertex_metrics = metrics});
  EXPECT_EQ(mesh.order(), 2);
  EXPECT_NEAR(static_cast<double>(mesh.vertex_count()), 3000, 600);
  expect_values(mesh.to_host(), bowl);
}

TEST_P(FieldsFrom, CellsMayBeFlatRepeatedOrOfAnyShape) {
  const MeshData own = jittered_cube(4);
  MeshData other = with_values(shapes::kuhn(1), linear_function);
  other.cells = {.nodes = {0, 1, 2, 3, 0, 0, 1, 1, 0, 1, 3, 2},
                 .fields = {{"c", 1, Field::Reals{1, 1, 1}}}};
  const std::vector<std::vector<OtherCells>> fillings{
      {{CellShape::hexahedron, 8, "", {.nodes = {0, 1, 3, 2, 4, 5, 7, 6}}}},
      {{CellShape::prism, 6, "", {.nodes = {0, 1, 3, 4, 5, 7, 0, 3, 2, 4, 7, 6}}}},
      {{CellShape::pyramid, 5, "", {.nodes = {0, 1, 3, 2, 7, 0, 2, 6, 4, 7, 0, 4, 5, 1, 7}}}}};
  for (const std::vector<OtherCells>& filling : fillings) {
    other.others = filling;
    other.others[0].elements.fields = {{"c", 1, Field::Reals(filling[0].size(), 5)}};
    const MeshData after = take(context(), own, other).first;
    expect_values(after, linear_function);
    EXPECT_EQ(after.cells.fields.at(0), (Field{"c", 1, Field::Reals(384, 5)}));
  }
}

TEST_P(FieldsFrom, BodiesThatTouchKeepTheirOwnValues) {
  const auto two_cubes = [](Index n) {
    const MeshData cube = shapes::kuhn(n);
    MeshData both =
        shapes::mapped(shapes::together(cube, shapes::placed(cube, {1, 0, 0})), shapes::rotated);
    Field::Reals body(cube.vertices.size(), 1);
    body.resize(both.vertices.size(), 2);
    both.point_fields = {{"u", 1, body}};
    return both;
  };
  const MeshData result = shapes::mapped(two_cubes(3), [](const Point& p) { return typed(p, 6); });
  for (const Index n : {3, 4}) {
    MeshData own = two_cubes(n);
    const std::vector<Field> expected = std::exchange(own.point_fields, {});
    const auto [after, taken] = take(context(), own, result);
    EXPECT_EQ(after.point_fields, expected);
    EXPECT_EQ(taken.matched_vertices, n == 3 ? 128U : 0U);
  }
}

TEST_P(FieldsFrom, IdsRecordsAndSumsThatWouldChangeStayOut) {
  MeshData other = with_values(shapes::kuhn(1), linear_function);
  other.point_fields.push_back({"force", 1, Field::Reals(8, 2), FieldKind::extensive});
  for (const char* name : {"GlobalNodeID", "nset:TOP", "deck:1", "medit:ref"})
    other.point_fields.push_back({name, 1, Field::Integers(8, 1), FieldKind::inferred});
  EXPECT_THAT(take(context(), shapes::kuhn(1), other).second.point_fields,
              ElementsAre("u", "force"));
  const TakenFields taken = take(context(), shapes::kuhn(2), other).second;
  EXPECT_THAT(taken.point_fields, ElementsAre("u"));
  EXPECT_THAT(taken.warnings, ElementsAre(HasSubstr("'force' is left out")));
}

TEST_P(FieldsFrom, MeshesThatDoNotBelongTogetherAreNoticed) {
  const MeshData cube = shapes::kuhn(4);
  const MeshData other = with_values(cube, linear_function);
  Mesh large(context(), shapes::placed(cube, {}, 1000));
  EXPECT_THAT([&] { large.fields_from(other); },
              ThrowsMessage<InvalidInput>(HasSubstr("124 of 125 vertices lie far outside")));
  EXPECT_THAT(large.field_names(Domain::vertices), IsEmpty());
  EXPECT_THAT([&] { large.fields_from(cube); },
              ThrowsMessage<InvalidInput>(HasSubstr("no fields")));
  EXPECT_THAT(take(context(), shapes::placed(cube, {0.5, 0, 0}), other).second.warnings,
              ElementsAre(HasSubstr("50 of 125")));
  EXPECT_THAT(take(context(), shapes::placed(cube, {}, 1e-3), other).second.warnings,
              ElementsAre(HasSubstr("very small part")));
}

}  // namespace
}  // namespace tetrefine::testing
