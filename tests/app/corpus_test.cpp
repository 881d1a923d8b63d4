// Other people's meshes, which are not part of the project: they lie in ../shared/corpus.

#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "command.hpp"
#include "curved_volume.hpp"
#include "manifest.hpp"
#include "measures.hpp"

namespace tetrefine::app_test {
namespace {

class Corpus : public CommandTest {
 protected:
  void SetUp() override {
    if (!fs::exists(corpus_file(""))) GTEST_SKIP() << corpus_file("") << " is missing";
  }

  /// Inserts some thousands of points on edges, on faces and inside cells.
  void expect_to_take_points(const std::string& file, const io::ReadOptions& reading = {},
                             const Arguments& more = {}) const {
    const MeshData input = io::read_mesh(file, reading);
    const auto points = points_of_every_kind(input, 1 + input.element_count(3) / 1500);
    ASSERT_THAT(insert(file, folder.write("points.xyz", to_xyz(points)), more), Succeeds());

    const MeshData mesh = output();
    expect_refinement_of(input, mesh);
    EXPECT_THAT(refine({folder.path("out.vtu")}), Succeeds());
    // At least the points inside cells are all distinct.
    EXPECT_GE(mesh.vertices.size(), input.vertices.size() + points.size() / 3);

    const std::vector<MapRow> rows = point_map();
    ASSERT_EQ(rows.size(), points.size());
    for (const MapRow& row : rows) {
      const Point& vertex = mesh.vertices.at(row.vertex);
      ASSERT_DOUBLE_EQ(length(between(points.at(row.point), vertex)), row.distance) << row.point;
    }
  }
};

class ValidCorpus : public Corpus, public testing::WithParamInterface<std::string> {};

TEST_P(ValidCorpus, TakesPointsOfEveryKind) { expect_to_take_points(corpus_file(GetParam())); }

TEST_P(ValidCorpus, TakesPointsByCavities) {
  expect_to_take_points(corpus_file(GetParam()), {}, {"--delaunay"});
}

INSTANTIATE_TEST_SUITE_P(Files, ValidCorpus,
                         testing::Values("crustal_faults_utm.msh", "cubes_sparse_tags.msh",
                                         "cylinder_zlib.vtu", "dinosaur.msh",
                                         "fractured_cube_flow.msh", "heart_coarse.vtu",
                                         "periodic_box_v22.msh", "periodic_cube_bin32.msh",
                                         "post_flow.vtk", "raptor.vtu", "reservoir_lzma.vtu",
                                         "screw_slivers.msh", "staircase_reservoir.vtu",
                                         "terrain.msh", "tire.vtk", "tongue.vtu", "tuning_fork.msh",
                                         "wheelset.vtk"),
                         [](const auto& file) { return fs::path(file.param).stem().string(); });

TEST_F(Corpus, EveryValidMeshConvertsWithTheManifestsCellsAndVolume) {
  // The formats take turns, which keeps the test quick.
  const Arguments outputs = {"out.msh", "out.vtu",  "out.meshb", "out.vtk",
                             "out.inp", "out.mesh", "out.node"};
  std::size_t converted = 0;
  for (const ManifestRow& row : read_manifest()) {
    const std::string& kind = row.at("kind");
    if (kind == "points" || row.at("quirks").starts_with("INVALID")) continue;
    const std::string out =
        folder.path(std::to_string(converted) + outputs[converted % outputs.size()]);
    ++converted;
    SCOPED_TRACE(row.at("file") + " to " + out);

    Arguments arguments = {corpus_file(row.at("file")), "-o", out};
    if (kind == "tets10") arguments.emplace_back("--linear");
    if (kind == "mixed") arguments.emplace_back("--tets-only");
    ASSERT_THAT(refine(arguments), Succeeds());
    ASSERT_THAT(refine({out, "--report", folder.path("report.json")}), Succeeds());

    const auto report = nlohmann::json::parse(folder.read("report.json"));
    const double volume = std::stod(row.at("volume"));
    EXPECT_EQ(report.at("cells"), std::stoi(row.at("tets")));
    EXPECT_NEAR(report.at("volume"), volume, 1e-9 * volume);
  }
  EXPECT_GT(converted, outputs.size());
}

TEST_F(Corpus, ScansAreTetrahedralized) {
  // The volumes of their convex hulls are Qhull's.
  for (const auto& [name, volume] :
       {std::pair{"aerial_scan.ply", 192697.247588}, std::pair{"oni_scan.xyz", 0.24472103258}}) {
    SCOPED_TRACE(name);
    ASSERT_THAT(refine({corpus_file(name), "--delaunay", "-o", folder.path("out.vtu"),
                        "--point-map", folder.path("map.csv")}),
                Succeeds());
    EXPECT_THAT(refine({folder.path("out.vtu")}), Succeeds());

    const io::PointCloud cloud = io::read_points(corpus_file(name));
    const MeshData mesh = output();
    EXPECT_NEAR(measure_by_region(mesh, 3).at(0), volume, 1e-9 * volume);
    EXPECT_EQ(mesh.point_fields.size(), cloud.fields.size());
    std::vector<Point> mapped;
    for (const MapRow& row : point_map()) mapped.push_back(mesh.vertices.at(row.vertex));
    EXPECT_TRUE(mapped == cloud.points);
  }
}

TEST_F(Corpus, InvalidMeshesAreRefused) {
  for (const char* name : {"bellows_folded.vtk", "microstructure_inverted.msh"}) {
    const ProcessResult result = refine({corpus_file(name), "-o", folder.path("out.vtu")});
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.err, testing::HasSubstr("error: " + corpus_file(name) + ": "));
    EXPECT_THAT(folder.names(), testing::IsEmpty());
  }
}

TEST_F(Corpus, ASecondOrderMeshTakesPointsWithAndWithoutItsNodes) {
  const std::string sphere = corpus_file("sphere_tet10.msh");
  ASSERT_THAT(insert(sphere, folder.write("inside.xyz", "0.1 0.2 0.3\n")), Succeeds());
  EXPECT_EQ(output().order, 2);
  EXPECT_THAT(output().vertices, testing::Contains(Point{0.1, 0.2, 0.3}));
  expect_to_take_points(sphere, {.linear = true}, {"--linear"});
}

TEST_F(Corpus, RefiningASecondOrderMeshKeepsItsCurvedVolume) {
  const std::string sphere = corpus_file("sphere_tet10.msh");
  const MeshData input = io::read_mesh(sphere);
  const double volume = curved_volume(input);
  const std::string size =
      fmt::format("{}", 2 * std::cbrt(volume / static_cast<double>(input.element_count(3))));

  for (Arguments step :
       std::vector<Arguments>{{"--uniform", "1"}, {"--mark", "x > y"}, {"--size", size}}) {
    SCOPED_TRACE(step.front());
    step.insert(step.end(), {sphere, "-o", folder.path("out.vtu")});
    ASSERT_THAT(refine(step), Succeeds());
    const MeshData mesh = output();
    ASSERT_EQ(mesh.order, 2);
    EXPECT_GT(mesh.element_count(3), input.element_count(3));
    EXPECT_NEAR(curved_volume(mesh), volume, 1e-12 * volume);
  }
}

TEST_F(Corpus, AMixedMeshIsCarriedOrReducedToItsTetrahedra) {
  const std::string cube = corpus_file("cube_tets_prisms.msh");
  EXPECT_THAT(refine({cube, "--adapt"}).out, testing::HasSubstr("24 quadrangles, 60 prisms"));
  expect_to_take_points(cube, {.tets_only = true}, {"--tets-only"});
}

}  // namespace
}  // namespace tetrefine::app_test
