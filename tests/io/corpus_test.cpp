#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

const fs::path corpus = TETREFINE_CORPUS;

using Row = std::map<std::string, std::string>;

/// The rows of the manifest whose files have one of the extensions.
std::vector<Row> manifest(const std::vector<fs::path>& extensions) {
  std::ifstream stream(corpus / "MANIFEST.tsv");
  std::string header;
  std::getline(stream, header);
  std::vector<Row> rows;
  for (std::string line; std::getline(stream, line);) {
    std::istringstream names(header);
    std::istringstream cells(line);
    Row row;
    for (std::string name; std::getline(names, name, '\t');) std::getline(cells, row[name], '\t');
    if (std::ranges::count(extensions, fs::path(row["file"]).extension()) > 0) rows.push_back(row);
  }
  return rows;
}

double volume(const MeshData& mesh) {
  double sum = 0;
  for (std::size_t cell = 0; cell < mesh.element_count(3); ++cell) {
    const Index* nodes = &mesh.cells.nodes[cell * mesh.nodes_per_element(3)];
    const Point origin = mesh.vertices[nodes[0]];
    const auto edge = [&](int corner) {
      const Point end = mesh.vertices[nodes[corner]];
      return Point{end.x - origin.x, end.y - origin.y, end.z - origin.z};
    };
    const Point a = edge(1), b = edge(2), c = edge(3);
    sum += std::abs(a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
                    a.z * (b.x * c.y - b.y * c.x));
  }
  return sum / 6;
}

class Corpus : public FileTest {
 protected:
  void SetUp() override {
    if (!fs::exists(corpus / "MANIFEST.tsv")) GTEST_SKIP() << corpus << " is missing";
  }

  void expect_as_listed(const std::vector<Row>& rows) {
    ASSERT_FALSE(rows.empty());
    for (const Row& row : rows) {
      SCOPED_TRACE(row.at("file"));
      const MeshData mesh = read(corpus / row.at("file"));
      EXPECT_EQ(mesh.vertices.size(), std::stoul(row.at("vertices")));
      EXPECT_EQ(mesh.element_count(3), std::stoul(row.at("tets")));
      EXPECT_NEAR(volume(mesh) / std::stod(row.at("volume")), 1, 1e-10);
    }
  }
};

TEST_F(Corpus, GmshMeshesMatchTheManifest) { expect_as_listed(manifest({".msh"})); }

TEST_F(Corpus, VtkMeshesMatchTheManifest) {
  if (!TETREFINE_HAS_VTK) GTEST_SKIP() << "built without VTK";
  expect_as_listed(manifest({".vtu", ".vtk"}));
}

TEST_F(Corpus, EveryMeshSurvivesBothVtkFormats) {
  if (!TETREFINE_HAS_VTK) GTEST_SKIP() << "built without VTK";
  for (const Row& row : manifest({".msh", ".vtu", ".vtk"})) {
    MeshData mesh = without_numbers(read(corpus / row.at("file")));
    for (Period& period : mesh.periods) period = {period.shift, period.rotation};
    mesh.coordinate_epsilon = 0x1p-52;
    for (const char* name : {"a.vtu", "a.vtk"}) {
      write_mesh(folder_ / name, mesh);
      EXPECT_TRUE(without_numbers(read(folder_ / name)) == mesh) << row.at("file") << " " << name;
    }
  }
}

TEST_F(Corpus, RepeatedTrianglesAreMerged) {
  const MeshData mesh = read(corpus / "periodic_box_v22.msh");
  EXPECT_EQ(mesh.element_count(2), 612u - 136u);
  EXPECT_EQ(mesh.groups.size(), 7u);
  EXPECT_EQ(mesh.periods.size(), 1u);
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Corpus, SecondOrderNodesLieNearTheirEdges) {
  const MeshData mesh = read(corpus / "sphere_tet10.msh");
  ASSERT_EQ(mesh.order, 2);
  constexpr std::size_t edges[6][2] = {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}};
  for (std::size_t first = 0; first < mesh.cells.nodes.size(); first += 10) {
    const auto at = [&](std::size_t node) { return mesh.vertices[mesh.cells.nodes[first + node]]; };
    for (std::size_t edge = 0; edge < 6; ++edge) {
      const Point a = at(edges[edge][0]), b = at(edges[edge][1]), m = at(4 + edge);
      ASSERT_LT(std::hypot(a.x + b.x - 2 * m.x, a.y + b.y - 2 * m.y, a.z + b.z - 2 * m.z),
                0.3 * std::hypot(a.x - b.x, a.y - b.y, a.z - b.z));
    }
  }
}

TEST_F(Corpus, PointTablesAreRead) {
  const PointCloud electrodes = read_points(corpus / "electrodes_utm.csv");
  ASSERT_EQ(electrodes.points.size(), 75u);
  EXPECT_EQ(electrodes.points[0], (Point{299996.46446609404, 399996.46446609404, 0}));

  const PointCloud scan = read_points(corpus / "oni_scan.xyz");
  ASSERT_EQ(scan.points.size(), 1435u);
  EXPECT_EQ(scan.points[0], (Point{-0.120621, -0.048544, -0.228788}));
  EXPECT_EQ(scan.fields.size(), 3u);
}

}  // namespace
}  // namespace tetrefine::io
