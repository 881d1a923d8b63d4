// Making a mesh: what is accepted, what is refused, and what is measured.

#include <cmath>

#include "tests/support/backend_test.hpp"

namespace tetrefine::testing {
namespace {

ON_BOTH_BACKENDS(Build);

/// The single cell, and a second on its face 012 with the given apex.
MeshData two_cells(const Point& apex) {
  MeshData mesh = single_cell();
  mesh.vertices.push_back(apex);
  mesh.cells.nodes.insert(mesh.cells.nodes.end(), {0, 1, 2, 4});
  return mesh;
}

TEST_P(Build, ReturnsWhatItWasGivenWithEveryCellPositive) {
  MeshData given = with_fields(tagged_cube(2));
  for (std::size_t v = 0; v < given.vertices.size(); ++v)
    given.vertex_numbers.push_back(90 - 3L * v);
  ASSERT_THAT(validity_faults(given), ::testing::Not(IsEmpty()));
  const MeshData returned = Mesh(context(), given).to_host();
  EXPECT_THAT(refinement_faults(given, returned), IsEmpty());
  EXPECT_TRUE(Mesh(context(), returned).to_host() == returned);
  given.cells.nodes = returned.cells.nodes;
  EXPECT_TRUE(returned == given);
}

TEST_P(Build, RefusesAFlatCellByItsFileNumber) {
  MeshData mesh = two_cells({2, 3, 0});
  mesh.cells.numbers = {41, 42};
  EXPECT_THAT([&] { Mesh(context(), mesh); },
              ThrowsMessage<InvalidMesh>(HasSubstr("element 42 is flat")));
}

TEST_P(Build, RefusesFoldedCellsAndListsThem) {
  try {
    const Mesh mesh(context(), two_cells({0.1, 0.1, 2}));
    FAIL() << "accepted";
  } catch (const InvalidMesh& error) {
    EXPECT_THAT(error.what(), HasSubstr("cell 0 and cell 1 lie on the same side"));
    EXPECT_EQ(error.cells(), (std::vector<Index>{0, 1}));
  }
}

TEST_P(Build, RefusesThreeCellsOnAFace) {
  MeshData mesh = two_cells({0, 0, -1});
  mesh.vertices.push_back({0, 0, -2});
  mesh.cells.nodes.insert(mesh.cells.nodes.end(), {0, 1, 2, 5});
  EXPECT_THAT([&] { Mesh(context(), mesh); },
              ThrowsMessage<InvalidMesh>(HasSubstr("cell 0, cell 1 and cell 2 share one face")));
}

TEST_P(Build, RefusesMalformedArrays) {
  const auto expect_refused = [&](const char* message, const auto& spoil) {
    MeshData mesh = with_fields(tagged_cube(2));
    spoil(mesh);
    EXPECT_THAT([&] { Mesh(context(), mesh); }, ThrowsMessage<InvalidInput>(HasSubstr(message)));
  };
  expect_refused("cell 1 has vertex 27", [](MeshData& m) { m.cells.nodes[5] = 27; });
  expect_refused("line 0 has vertex 99", [](MeshData& m) { m.lines.nodes[1] = 99; });
  expect_refused("point element 0 has vertex", [](MeshData& m) { m.points.nodes[0] = no_index; });
  expect_refused("vertex 3 is at (0, nan", [](MeshData& m) { m.vertices[3].y = std::nan(""); });
  expect_refused("at most 1e+60", [](MeshData& m) { m.vertices[3].y = -2e60; });
  expect_refused("cell nodes", [](MeshData& m) { m.cells.nodes.pop_back(); });
  expect_refused("triangle 2 has tag 7", [](MeshData& m) { m.triangles.tags[2] = 7; });
  expect_refused("field 'linear'", [](MeshData& m) { m.point_fields[0].width = 3; });
  expect_refused("no tetrahedra", [](MeshData& m) { m.cells = {}; });
}

TEST_P(Build, MeasuresEachRegion) {
  const Mesh mesh(context(), tagged_cube(6));
  const MeshStatistics statistics = mesh.statistics();
  // A Kuhn cell of the unit cube has volume 1/6, and its squared edges sum to 10.
  const double quality = 12 * std::cbrt(0.25) / 10;
  EXPECT_NEAR(statistics.boundary_area, 6, 1e-13);
  EXPECT_EQ(statistics.whole.quality_histogram[7], 1296U);
  ASSERT_EQ(statistics.regions.size(), 2U);
  EXPECT_EQ(statistics.regions[1].region, 2);
  for (const auto& [region, figures] : statistics.regions) {
    EXPECT_EQ(figures.cells, 648U);
    EXPECT_NEAR(figures.volume.sum, 0.5, 1e-14);
    EXPECT_NEAR(figures.quality.min, quality, 1e-14);
    EXPECT_NEAR(figures.quality.mean(), quality, 1e-14);
    EXPECT_NEAR(figures.min_dihedral_angle, 45, 1e-12);
    EXPECT_NEAR(figures.max_dihedral_angle, 90, 1e-12);
  }
  EXPECT_THAT(mesh.cell_qualities().to_host(),
              ::testing::Each(::testing::DoubleNear(quality, 1e-14)));
}

TEST_P(Build, StatisticsAreThoseOfOneCpuThreadBitForBit) {
  const MeshData data = jittered_cube(16);
  EXPECT_EQ(Mesh(context(), data).statistics(), Mesh(Context({.threads = 1}), data).statistics());
}

}  // namespace
}  // namespace tetrefine::testing
