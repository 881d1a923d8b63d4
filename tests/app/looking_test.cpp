// What is written to be looked at: the rounds, the bad cells and the histogram.

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <nlohmann/json.hpp>

#include "command.hpp"

namespace tetrefine::app_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The second cell is flat.
constexpr const char* flawed_mesh = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$Nodes
5
10 0 0 1
20 0 0 0
30 1 0 0
40 0 1 0
50 1 1 0
$EndNodes
$Elements
2
55 4 2 7 1 20 30 40 10
66 4 2 8 2 20 30 40 50
$EndElements
)";

Field::Integers integers(const std::vector<Field>& fields, const std::string& name) {
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) throw std::runtime_error("no field " + name);
  return std::get<Field::Integers>(field->values);
}

class Looking : public CommandTest {
 protected:
  [[nodiscard]] MeshData time_step(std::size_t step) const {
    return io::read_mesh(folder.path(fmt::format("play_files/round_{:04}.vtu", step)));
  }

  const std::string cell = folder.write("cell.msh", one_cell());
  const std::string series = folder.path("play.pvd");
};

TEST_F(Looking, EveryRoundOfEveryStepIsATimeStep) {
  const std::string points = folder.write("points.xyz", "0.1 0.1 0.1\n0.5 0.1 0.1\n");
  const Arguments steps = {"--delaunay", "--mark", "x > y", "--uniform", "1", "--size", "0.5"};
  ASSERT_THAT(insert(cell, points, steps), Succeeds());
  const std::string unwatched = folder.read("out.vtu");

  Arguments watching = steps;
  watching.insert(watching.end(), {"--rounds", series, "--report", folder.path("report.json")});
  ASSERT_THAT(insert(cell, points, watching), Succeeds());
  EXPECT_TRUE(folder.read("out.vtu") == unwatched);

  const auto rounds = nlohmann::json::parse(folder.read("report.json")).at("rounds");
  EXPECT_EQ(time_step(0).element_count(3), 1);
  EXPECT_THAT(integers(time_step(0).point_fields, "won"), testing::Each(0));
  for (std::size_t round = 1; round <= rounds.size(); ++round) {
    SCOPED_TRACE(round);
    const MeshData mesh = time_step(round);
    EXPECT_EQ(std::ranges::max(integers(mesh.cells.fields, "round")), round);
    const auto& figures = rounds.at(round - 1);
    // A uniform round's winners are cells, not vertices.
    if (figures.at("step") == "uniform") continue;
    EXPECT_EQ(std::ranges::count(integers(mesh.point_fields, "won"), 1), figures.at("winners"));
  }
  EXPECT_EQ(time_step(rounds.size()).cells.nodes, output().cells.nodes);
  EXPECT_THAT(read_file(series), HasSubstr(fmt::format("timestep=\"{}\"", rounds.size())));
  EXPECT_THAT(read_file(series), Not(HasSubstr(fmt::format("timestep=\"{}\"", rounds.size() + 1))));
}

TEST_F(Looking, TheSeriesEscapesItsName) {
  ASSERT_THAT(refine({cell, "--rounds", folder.path("a&b <\"é\">.PVD")}), Succeeds());
  EXPECT_THAT(folder.read("a&b <\"é\">.PVD"),
              HasSubstr("file=\"a&amp;b &lt;&quot;é&quot;&gt;_files/round_0000.vtu\""));
  EXPECT_THAT(folder.names(), ElementsAre("a&b <\"é\">.PVD", "a&b <\"é\">_files", "cell.msh"));
}

TEST_F(Looking, AFailedRunLeavesNoSeries) {
  EXPECT_THAT(refine({cell, "--uniform", "1", "--size", "x - 1", "--rounds", series}),
              FailsWith(1, "--size"));
  EXPECT_THAT(folder.names(), ElementsAre("cell.msh"));
}

TEST_F(Looking, ASeriesDoesNotOverwriteItsInput) {
  ASSERT_THAT(refine({cell, "--rounds", series}), Succeeds());
  EXPECT_THAT(refine({folder.path("play_files/round_0000.vtu"), "--rounds", series}),
              FailsWith(2, "could overwrite the input"));
}

TEST_F(Looking, TheSeriesOfACloudStartsAtItsTetrahedralization) {
  const ProcessResult result = refine({folder.write("cloud.xyz", "0 0 0\n1 0 0\n0 1 0\n0 0 1\n"),
                                       "--delaunay", "--uniform", "1", "--rounds", series});
  ASSERT_THAT(result, Succeeds());
  EXPECT_THAT(result.err, HasSubstr("--rounds starts at the finished tetrahedralization"));
  EXPECT_EQ(time_step(0).element_count(3), 1);
  EXPECT_EQ(time_step(1).element_count(3), 8);
}

TEST_F(Looking, BadCellsAreWrittenWithTheirNumbers) {
  const std::string flawed = folder.write("flawed.msh", flawed_mesh);
  const std::string bad = folder.path("bad.vtu");
  EXPECT_THAT(refine({flawed}), FailsWith(1, "--bad-cells FILE.vtu"));
  ASSERT_THAT(refine({cell, "--bad-cells", bad}), Succeeds());
  EXPECT_FALSE(fs::exists(bad));

  EXPECT_THAT(refine({flawed, "--bad-cells", bad}), FailsWith(1, "1 offending cell to " + bad));
  const MeshData cells = io::read_mesh(bad);
  EXPECT_THAT(integers(cells.cells.fields, "cell"), ElementsAre(1));
  EXPECT_THAT(integers(cells.cells.fields, "element"), ElementsAre(66));
  EXPECT_THAT(integers(cells.point_fields, "node"), ElementsAre(20, 30, 40, 50));
  EXPECT_EQ(cells.vertices.back(), (Point{1, 1, 0}));
}

TEST_F(Looking, TheSummaryAndTheReportHaveAHistogram) {
  const ProcessResult result = refine({cell, "--report", folder.path("report.json")});
  EXPECT_THAT(result.out, testing::ContainsRegex("\n0.9 to 1.0 +0\n0.8 to 0.9 +1  #+\n"));
  EXPECT_EQ(nlohmann::json::parse(folder.read("report.json")).at("quality_histogram"),
            nlohmann::json({0, 0, 0, 0, 0, 0, 0, 0, 1, 0}));
}

}  // namespace
}  // namespace tetrefine::app_test
