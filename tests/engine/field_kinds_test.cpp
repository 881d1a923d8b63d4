#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Kinds);

using Change = std::function<StepResult(Mesh&)>;

std::vector<Point> scattered_points(std::size_t count) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> along(0.02, 0.98);
  std::vector<Point> points(count);
  for (Point& point : points) point = {along(random), along(random), along(random)};
  return points;
}

/// One of each way to change cells.
std::vector<Change> every_change() {
  return {[](Mesh& mesh) -> StepResult { return mesh.insert(scattered_points(40)); },
          [](Mesh& mesh) -> StepResult {
            return mesh.insert(scattered_points(40), {.delaunay = true});
          },
          [](Mesh& mesh) -> StepResult { return mesh.refine_uniformly(1); },
          [](Mesh& mesh) -> StepResult { return mesh.refine_to_size({.size = "0.15 + x"}); },
          [](Mesh& mesh) { return mesh.coarsen({.size = "2"}); },
          [](Mesh& mesh) -> StepResult { return mesh.improve({.quality = 0.9}); },
          [](Mesh& mesh) { return StepResult{.transfer = run_mixed_step(mesh)}; }};
}

template <class Values, class Function>
Field field_of_cells(const MeshData& mesh, const std::string& name, FieldKind kind,
                     Function value) {
  Values values;
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    values.push_back(value(centre_of(corners_of(mesh, 3, cell))));
  }
  return {name, 1, values, kind};
}

template <class Values, class Function>
Field field_of_vertices(const MeshData& mesh, const std::string& name, FieldKind kind,
                        Function value) {
  Values values;
  for (const Point& vertex : mesh.vertices) values.push_back(value(vertex));
  return {name, 1, values, kind};
}

Field::Integers counted_from(std::int64_t first, std::size_t count, std::int64_t step = 1) {
  Field::Integers numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = first + step * static_cast<std::int64_t>(i);
  return numbers;
}

const Field::Reals& reals_in(const Field& field) { return std::get<Field::Reals>(field.values); }
const Field::Integers& integers_in(const Field& field) {
  return std::get<Field::Integers>(field.values);
}
double sum_in(const Field& field) {
  return std::accumulate(reals_in(field).begin(), reals_in(field).end(), 0.0);
}

bool is_on_cube(const Point& p) {
  return std::min({p.x, p.y, p.z}) == 0 || std::max({p.x, p.y, p.z}) == 1;
}

double stiffness_at(const Point& point) { return point.z < 0.25 ? 1e6 : 2.1e11; }

MeshData with_soft_layer(MeshData mesh, FieldKind kind) {
  mesh.cells.fields = {field_of_cells<Field::Reals>(mesh, "E", kind, stiffness_at)};
  return mesh;
}

TEST_P(Kinds, NoStepMovesOrBlursTheBordersOfMaterials) {
  for (const MeshData& plain : {shapes::kuhn(4), tagged_cube(4)}) {
    const MeshData before = with_soft_layer(plain, FieldKind::inferred);
    for (const Change& change : every_change()) {
      const MeshData after = run_step(before, change).first;
      EXPECT_THAT(conservation_faults(before, after), IsEmpty());
      EXPECT_EQ(after.cells.fields.at(0).kind, FieldKind::material);
      EXPECT_EQ(after.cells.fields, with_soft_layer(after, FieldKind::plain).cells.fields);
      EXPECT_EQ(after.tags, before.tags);
      EXPECT_EQ(after.cells.tags.empty(), before.cells.tags.empty());
    }
  }
}

TEST_P(Kinds, AGivenArrayIsPlainUnlessTheCallerSaysOtherwise) {
  const MeshData cube = with_soft_layer(shapes::kuhn(4), FieldKind::plain);
  const auto coarsest = [&](const std::function<void(Mesh&)>& prepare) {
    Mesh mesh(context(), cube);
    prepare(mesh);
    std::ignore = mesh.coarsen({.size = "10"}, {.min_quality = 0});
    return mesh.vertex_count();
  };
  const auto hold = [&](Mesh& mesh) {
    mesh.set_field(Domain::cells, "E", reals_in(cube.cells.fields[0]), FieldKind::material);
  };
  EXPECT_EQ(coarsest([](Mesh& /*mesh*/) {}), 8);
  EXPECT_GE(coarsest(hold), 12);
  EXPECT_EQ(coarsest([&](Mesh& mesh) {
              hold(mesh);
              mesh.set_field_kind(Domain::cells, "E", FieldKind::blended);
            }),
            8);
  EXPECT_EQ(coarsest([&](Mesh& mesh) {
              hold(mesh);
              mesh.remove_field(Domain::cells, "E");
            }),
            8);
}

TEST_P(Kinds, AreInferredFromNamesAndValues) {
  MeshData data = shapes::kuhn(4);
  const std::size_t cells = data.element_count(3);
  const auto inferred = FieldKind::inferred;
  const auto repeated = [&](const char* name, std::int64_t distinct) {
    Field::Integers values = counted_from(0, cells);
    for (std::int64_t& value : values) value %= distinct;
    return Field{name, 1, values, inferred};
  };
  data.cells.fields = {repeated("grain", 38),
                       repeated("voxel", 39),
                       repeated("constant", 1),
                       repeated("GlobalElementID", 384),
                       repeated("global_material_id", 2),
                       repeated("quality", 2)};
  data.point_fields = {
      field_of_vertices<Field::Integers>(data, "fixed", inferred, [](Point p) { return p.z == 0; }),
      field_of_vertices<Field::Integers>(data, "half", inferred, [](Point p) { return p.z < 0.4; }),
      {"vtkGlobalIds", 1, Field::Reals(data.vertices.size(), 4.0), inferred},
      {"global_node_id", 1, Field::Reals(data.vertices.size(), 0.5), inferred}};
  const auto kinds = [&](Domain domain) {
    const Mesh mesh(context(), data);
    std::vector<std::string_view> found;
    for (const std::string& name : mesh.field_names(domain))
      found.push_back(name_of(mesh.field_kind(domain, name)));
    return found;
  };
  using ::testing::ElementsAre;
  EXPECT_THAT(kinds(Domain::cells),
              ElementsAre("material", "varying", "plain", "ids", "material", "material"));
  EXPECT_THAT(kinds(Domain::vertices), ElementsAre("boundary_label", "plain", "ids", "plain"));
}

TEST_P(Kinds, AFieldThatVariedBecomesMaterialsOnceItHasVeryFewValues) {
  const Mesh mesh(context(), with_soft_layer(shapes::kuhn(4), FieldKind::varying));
  EXPECT_EQ(mesh.field_kind(Domain::cells, "E"), FieldKind::material);
}

TEST_P(Kinds, ABoundaryKeepsItsLabelBesideSeveralInside) {
  MeshData before = shapes::kuhn(4);
  const auto type_at = [](const Point& at) { return is_on_cube(at) ? 2 : at.x == 0.5 ? 1 : 0; };
  before.point_fields = {
      field_of_vertices<Field::Integers>(before, "type", FieldKind::inferred, type_at)};
  const MeshData after = run_step(before, every_change()[2]).first;
  for (std::size_t i = 0; i < after.vertices.size(); ++i) {
    ASSERT_EQ(integers_in(after.point_fields[0])[i] == 2, is_on_cube(after.vertices[i]));
  }
}

TEST_P(Kinds, LabelsMayBeWholeRealsOrHaveSeveralColumns) {
  MeshData before = shapes::kuhn(3);
  const auto label_at = [](const Point& point) { return is_on_cube(point) ? 7 : 0; };
  Field::Integers fixed;
  for (const Point& vertex : before.vertices) fixed.insert(fixed.end(), {0, -label_at(vertex)});
  before.point_fields = {
      field_of_vertices<Field::Reals>(before, "bc", FieldKind::inferred, label_at),
      {"dof", 2, fixed, FieldKind::inferred},
      field_of_vertices<Field::Reals>(before, "T", FieldKind::inferred, label_at)};
  const MeshData after = run_step(before, every_change()[2]).first;
  for (std::size_t i = 0; i < after.vertices.size(); ++i) {
    ASSERT_EQ(integers_in(after.point_fields[0])[i], label_at(after.vertices[i]));
    ASSERT_EQ(integers_in(after.point_fields[1])[2 * i + 1], -label_at(after.vertices[i]));
  }
  EXPECT_EQ(after.point_fields[0].stored_as, StoredType::float64);
  EXPECT_THAT(reals_in(after.point_fields[2]), ::testing::Contains(3.5));
}

TEST_P(Kinds, OneThatDoesNotSuitIsRefusedAndChangesNothing) {
  Mesh mesh(context(), single_cell());
  const std::vector<double> halves(4, 0.5);
  mesh.set_field(Domain::vertices, "u", halves);
  for (const FieldKind kind : {FieldKind::material, FieldKind::ids, FieldKind::boundary_label}) {
    EXPECT_THAT([&] { mesh.set_field_kind(Domain::vertices, "u", kind); },
                ThrowsMessage<InvalidInput>(HasSubstr(std::string(name_of(kind)))));
  }
  EXPECT_EQ(mesh.field_kind(Domain::vertices, "u"), FieldKind::plain);
}

TEST_P(Kinds, OurDiagnosticsGoOnceTheMeshHasChanged) {
  MeshData data = shapes::kuhn(2);
  for (const char* name : {"quality", "parent", "round", "mine"}) {
    data.cells.fields.push_back(
        field_of_cells<Field::Reals>(data, name, FieldKind::inferred, stiffness_at));
  }
  data.point_fields = {{"inserted", 1, Field::Integers(27), FieldKind::inferred}};
  Mesh mesh(context(), data);
  EXPECT_EQ(mesh.field_kind(Domain::cells, "round"), FieldKind::diagnostic);
  EXPECT_EQ(mesh.to_host().cells.fields, data.cells.fields);
  std::ignore = mesh.refine_uniformly(1);
  const MeshData after = mesh.to_host();
  ASSERT_EQ(after.cells.fields.size(), 1);
  EXPECT_EQ(after.cells.fields[0].name, "mine");
  EXPECT_THAT(after.point_fields, IsEmpty());
  EXPECT_EQ(mesh.mark_where("round > 1e7").size(), mesh.cell_count());
}

/// Each element by the numbers of its nodes.
std::map<std::set<std::int64_t>, std::int64_t> by_nodes(const MeshData& mesh, int dimension,
                                                        const Field::Integers& numbers) {
  std::map<std::set<std::int64_t>, std::int64_t> elements;
  const std::size_t width = mesh.nodes_per_element(dimension);
  for (std::size_t i = 0; i < mesh.element_count(dimension); ++i) {
    std::set<std::int64_t> nodes;
    for (std::size_t k = 0; k < width; ++k)
      nodes.insert(mesh.vertex_numbers[mesh.elements(dimension).nodes[i * width + k]]);
    elements[nodes] = numbers.at(i);
  }
  return elements;
}

MeshData numbered_cube() {
  MeshData mesh = jittered_cube(4);
  mesh.vertex_numbers = counted_from(1000, mesh.vertices.size(), 10);
  mesh.point_fields = {{"GlobalNodeID", 1, mesh.vertex_numbers, FieldKind::inferred}};
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Elements& elements = mesh.elements(dimension);
    elements.numbers = counted_from(10 + dimension, mesh.element_count(dimension), 4);
    elements.fields = {{"GlobalCellIds", 1, elements.numbers, FieldKind::inferred}};
  }
  return mesh;
}

TEST_P(Kinds, UntouchedItemsKeepTheirNumbersAndNewOnesGetHigherOnes) {
  const MeshData before = numbered_cube();
  const std::int64_t highest = before.cells.numbers.back();
  const std::vector<Change> changes = every_change();
  for (const Change& change : changes) {
    const MeshData after = run_step(before, change).first;
    EXPECT_EQ(integers_in(after.point_fields.at(0)), after.vertex_numbers);
    EXPECT_TRUE(std::ranges::is_sorted(after.vertex_numbers, std::less_equal()));
    std::set<std::int64_t> seen;
    for (int dimension = 0; dimension <= 3; ++dimension) {
      const Elements& elements = after.elements(dimension);
      EXPECT_EQ(integers_in(elements.fields.at(0)), elements.numbers);
      const auto old = by_nodes(before, dimension, before.elements(dimension).numbers);
      std::size_t remade = 0;
      for (const auto& [nodes, number] : by_nodes(after, dimension, elements.numbers)) {
        EXPECT_TRUE(seen.insert(number).second) << number;
        const auto found = old.find(nodes);
        if (number <= highest) {
          EXPECT_TRUE(found != old.end() && found->second == number) << number;
        } else if (found != old.end()) {
          ++remade;
        }
      }
      // Only improving and a mixed step can make an element again that they have taken away.
      EXPECT_TRUE(remade == 0 || &change >= &changes.back() - 1);
    }
  }

  Mesh flipped(context(), before);
  flipped.start_history();
  std::ignore = flipped.improve({.quality = 0.7});
  const History history = flipped.history();
  const std::vector<std::int64_t> numbers = flipped.to_host().cells.numbers;
  ASSERT_GT(std::ranges::count(history.cell_round, 0), 0);
  for (std::size_t cell = 0; cell < numbers.size(); ++cell) {
    if (history.cell_round[cell] > 0) continue;
    EXPECT_EQ(numbers[cell], before.cells.numbers[history.cell_parent[cell]]);
  }
}

TEST_P(Kinds, NewNumbersLieAboveThoseThatHaveGone) {
  MeshData data = shapes::kuhn(4);
  data.provenance = {.highest_vertex_number = 90'000, .highest_element_number = 70'000};
  data.vertex_numbers = counted_from(1, data.vertices.size());
  data.vertex_numbers[31] = 500;
  data.cells.numbers = counted_from(1, data.element_count(3));
  data.point_fields = {{"id", 1, data.vertex_numbers, FieldKind::ids}};
  Mesh mesh(context(), data);
  std::ignore = mesh.coarsen({.size = "10"}, {.min_quality = 0});
  const std::size_t left = mesh.vertex_count();
  ASSERT_LT(std::ranges::max(integers_in(mesh.to_host().point_fields[0])), 500);
  std::ignore = mesh.refine_uniformly(1);
  const MeshData after = mesh.to_host();
  EXPECT_EQ(integers_in(after.point_fields[0])[left], 501);
  EXPECT_EQ(after.vertex_numbers[left], 90'001);
  EXPECT_EQ(after.cells.numbers.front(), 70'001);
}

TEST_P(Kinds, ABoundaryLabelNeverLeaksInside) {
  const auto label_at = [](const Point& point) { return is_on_cube(point) ? -7 : 0; };
  const auto labelled = [&](MeshData mesh, const char* name) {
    mesh.point_fields = {
        field_of_vertices<Field::Integers>(mesh, name, FieldKind::inferred, label_at)};
    return mesh;
  };
  // The first has an interface and inner triangles, and the last no inner vertex.
  for (const MeshData& before :
       {labelled(tagged_cube(4), "flag"), labelled(shapes::kuhn(2), "flag"),
        labelled(shapes::kuhn(1), "medit:ref")}) {
    for (const Change& change : every_change()) {
      const MeshData after = run_step(before, change).first;
      EXPECT_EQ(after.point_fields[0].values, labelled(after, "").point_fields[0].values);
    }
  }
  const MeshData curved =
      run_step(labelled(with_edge_nodes(shapes::kuhn(2)), "wall"), every_change()[2]).first;
  EXPECT_EQ(curved.point_fields, labelled(curved, "wall").point_fields);
}

TEST_P(Kinds, TheLabelInsideOutlastsItsVerticesInAMixedStep) {
  const auto labels_of = [](const MeshData& mesh) {
    return field_of_vertices<Field::Integers>(mesh, "wall", FieldKind::boundary_label,
                                              [](Point p) { return is_on_cube(p) ? 3 : -1; });
  };
  MeshData cube = shapes::kuhn(2);
  cube.point_fields = {labels_of(cube)};
  Mesh mesh(context(), cube);
  mesh.in_one_step([&] {
    mesh.coarsen({"10"}, {.min_quality = 0});
    EXPECT_EQ(mesh.vertex_count(), 8);
    mesh.refine_uniformly(2);
  });
  const MeshData after = mesh.to_host();
  EXPECT_EQ(after.point_fields[0].values, labels_of(after).values);
}

MeshData loaded_cube(MeshData mesh) {
  const auto extensive = FieldKind::extensive;
  mesh.point_fields = {
      field_of_vertices<Field::Reals>(mesh, "force", extensive,
                                      [](Point p) { return p.z == 1 ? 4.0 : 0.0; }),
      field_of_vertices<Field::Reals>(mesh, "mass", extensive, [](Point p) { return 1 + p.x; }),
      field_of_vertices<Field::Integers>(mesh, "charge", extensive, [](Point p) {
        return p == Point{0.5, 0.5, 0.5} ? -3 : 0;
      })};
  mesh.cells.fields = {{"mass", 1, Field::Reals(mesh.element_count(3), 20.0), extensive}};
  if (mesh.element_count(2) > 0) {
    mesh.triangles.fields = {{"flow", 1, Field::Reals(mesh.element_count(2), 0.5), extensive}};
  }
  return mesh;
}

void expect_same_loads(const MeshData& before, const MeshData& after) {
  ASSERT_EQ(after.point_fields.size(), 3);
  for (const std::size_t i : {0, 1}) {
    EXPECT_NEAR(sum_in(after.point_fields[i]), sum_in(before.point_fields[i]), 1e-10);
  }
  for (const int dimension : {2, 3}) {
    const std::vector<Field>& fields = before.elements(dimension).fields;
    ASSERT_EQ(after.elements(dimension).fields.size(), fields.size());
    if (fields.empty()) continue;
    EXPECT_NEAR(sum_in(after.elements(dimension).fields[0]), sum_in(fields[0]), 1e-8);
  }
  for (std::size_t i = 0; i < after.vertices.size(); ++i) {
    const Point& place = after.vertices[i];
    EXPECT_TRUE(place.z == 1 || reals_in(after.point_fields[0])[i] == 0);
    EXPECT_EQ(reals_in(after.point_fields[2])[i], (place == Point{0.5, 0.5, 0.5} ? -3 : 0));
  }
  EXPECT_EQ(sum_in(after.point_fields[2]), -3);
}

TEST_P(Kinds, AnExtensiveFieldKeepsItsSumAndItsPlace) {
  for (const MeshData& before : {loaded_cube(shapes::kuhn(4)), loaded_cube(tagged_cube(4))}) {
    for (const Change& change : every_change())
      expect_same_loads(before, run_step(before, change).first);
  }
  const MeshData curved = loaded_cube(with_edge_nodes(shapes::kuhn(2)));
  expect_same_loads(curved, run_step(curved, every_change()[2]).first);
}

TEST_P(Kinds, AnUnusedVertexKeepsItsLoadAndSpoilsNoOther) {
  MeshData before = shapes::kuhn(1);
  before.vertices.push_back({5, 5, 5});
  before.point_fields = {{"mass", 1, Field::Reals(9, 2.0), FieldKind::extensive}};
  const Field after = run_step(before, every_change()[2]).first.point_fields.at(0);
  EXPECT_NEAR(reals_in(after)[8], 2, 1e-14);
  EXPECT_GT(std::ranges::min(reals_in(after)), 0);
  EXPECT_NEAR(sum_in(after), 18, 1e-13);
}

TEST_P(Kinds, LabelsAndIdsHoldThroughAWeld) {
  const MeshData joined = shapes::kuhn(2);
  MeshData apart;
  for (const Index vertex : joined.cells.nodes) {
    apart.cells.nodes.push_back(static_cast<Index>(apart.vertices.size()));
    apart.vertices.push_back(joined.vertices[vertex]);
  }
  const auto label_at = [](const Point& point) { return is_on_cube(point) ? -7 : 0; };
  apart.point_fields = {
      field_of_vertices<Field::Integers>(apart, "flag", FieldKind::inferred, label_at),
      {"id", 1, counted_from(1, 192), FieldKind::ids}};
  const MeshData after = run_step(apart, [](Mesh& mesh) {
                           std::ignore = mesh.weld();
                           return mesh.refine_uniformly(1);
                         }).first;
  EXPECT_EQ(std::ranges::count(integers_in(after.point_fields[0]), 0), 27);
  EXPECT_EQ(integers_in(after.point_fields[1]).at(27), 193);
}

TEST_P(Kinds, AFullListWithIdsPinsNothingAndOutlastsARefusedStep) {
  MeshData data = shapes::kuhn(2);
  for (const auto& [a, b] : shapes::edges_of(data))
    data.lines.nodes.insert(data.lines.nodes.end(), {a, b});
  data.cells.fields = {{"origin", 1, counted_from(1, 48), FieldKind::inferred}};
  data.lines.fields = {{"origin", 1, counted_from(49, data.element_count(1)), FieldKind::inferred}};
  Mesh mesh(context(), data);
  EXPECT_THROW(std::ignore = mesh.coarsen({.size = "no_such_name"}), InvalidExpression);
  EXPECT_EQ(mesh.to_host().lines, data.lines);
  std::ignore = mesh.coarsen({.size = "10"});
  EXPECT_EQ(mesh.vertex_count(), 8);
}

TEST_P(Kinds, AnEvenLoadStaysEven) {
  const auto even_load = [](MeshData mesh) {
    Field::Reals force(mesh.vertices.size());
    for (const Face& face : boundary_of(mesh)) {
      const std::vector corners{mesh.vertices[face[0]], mesh.vertices[face[1]],
                                mesh.vertices[face[2]]};
      if (centre_of(corners).z < 1 - 1e-9) continue;
      for (const Index vertex : face) force[vertex] += measure_of(corners) / 3;
    }
    mesh.point_fields = {{"force", 1, force, FieldKind::extensive}};
    return mesh;
  };
  const MeshData after = run_step(even_load(shapes::kuhn(2)), every_change()[3]).first;
  EXPECT_THAT(reals_in(after.point_fields[0]),
              ::testing::Pointwise(::testing::DoubleNear(1e-14),
                                   reals_in(even_load(after).point_fields[0])));
}

TEST_P(Kinds, HoldWithinAStepAndAfterOneThatThrows) {
  for (const MeshData& before :
       {loaded_cube(tagged_cube(2)), loaded_cube(with_edge_nodes(tagged_cube(2)))}) {
    Mesh mesh(context(), before);
    const auto look = [&](const Progress& progress) {
      expect_same_loads(before, mesh.to_host());
      EXPECT_EQ(mesh.field_names(Domain::cells).size(), 1);
      if (progress.rounds == 2) throw std::range_error("stop");
      return true;
    };
    EXPECT_THROW(std::ignore = mesh.refine_to_size({.size = "0.1"}, {.step = {.on_round = look}}),
                 std::range_error);
    EXPECT_GT(mesh.cell_count(), before.element_count(3));
    expect_same_loads(before, mesh.to_host());
  }
}

TEST_P(Kinds, InsertedVerticesStayInALaterMeshUntilReleased) {
  std::vector<Point> points = scattered_points(20);
  points.push_back({0.5, 0.5, 0.5});
  const MeshData first = insert(shapes::kuhn(2), points).first;
  ASSERT_EQ(first.inserted_vertices.size(), points.size());

  Mesh later(context(), first);
  std::ignore = later.coarsen({.size = "10"});
  std::ignore = later.improve({.quality = 0.9});
  const MeshData second = later.to_host();
  std::vector<Point> kept;
  for (const Index vertex : second.inserted_vertices) kept.push_back(second.vertices.at(vertex));
  EXPECT_THAT(kept, ::testing::UnorderedElementsAreArray(points));

  later.release_inserted();
  std::ignore = later.coarsen({.size = "10"});
  EXPECT_LT(later.vertex_count(), points.size());
  EXPECT_THAT(Mesh::delaunay(context(), points).first.to_host().inserted_vertices, IsEmpty());
}

TEST_P(Kinds, InsertedPointsJoinAGroup) {
  const std::vector<Point> points{{0.3, 0.2, 0.1}, {0, 0, 0}, {0.3, 0.2, 0.1}, {5, 5, 5}};
  const MeshData once = insert(numbered_cube(), points, {.group = "probes"}).first;
  const MeshData twice = insert(once, {{0.6, 0.7, 0.9}, {0, 0, 0}}, {.group = "probes"}).first;
  EXPECT_EQ(std::ranges::count(twice.groups, Group{0, 31, "probes"}), 1);
  ASSERT_EQ(twice.points.nodes.size(), 3);
  const auto groups_of = [&](Index point) {
    return twice.tags.at(twice.points.tags.at(point)).groups;
  };
  EXPECT_EQ(groups_of(0), (std::vector{30, 31}));
  EXPECT_EQ(groups_of(1), std::vector{31});
  EXPECT_EQ(groups_of(2), std::vector{31});
  EXPECT_EQ(twice.vertices[twice.points.nodes[2]], (Point{0.6, 0.7, 0.9}));
  EXPECT_EQ(twice.points.numbers[0], 10);
  EXPECT_GT(twice.points.numbers[2], std::ranges::max(once.cells.numbers));
}

}  // namespace
}  // namespace tetrefine::testing
