// A job as a call of the library.

#include "tetrefine/job.hpp"

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "command.hpp"

namespace tetrefine::app_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class JobCall : public CommandTest {
 protected:
  Job job{.input = folder.write("cell.msh", one_cell()), .backend = Backend::cpu};
};

TEST_F(JobCall, GivesTheFileAndTheFiguresOfTheCommand) {
  job.input = ground();
  job.insert = electrodes();
  job.insertion.delaunay = true;
  job.target.size_at_points = 20;
  job.improve = ImproveOptions{.quality = 0.2};
  job.outputs = {folder.path("called.vtu")};
  const Report report = run_job(job);

  ASSERT_THAT(refine({ground(), "--insert", electrodes(), "--delaunay", "--size-at-points", "20",
                      "--improve", "--quality", "0.2", "-o", folder.path("out.vtu"), "--report",
                      folder.path("report.json")}),
              Succeeds());
  EXPECT_TRUE(folder.read("called.vtu") == folder.read("out.vtu"));
  EXPECT_EQ(report.statistics.whole.cells, output().element_count(3));
  const auto called = nlohmann::json::parse(report.json());
  const auto written = nlohmann::json::parse(folder.read("report.json"));
  for (const char* key : {"input", "regions", "points", "improvement", "rounds"}) {
    EXPECT_EQ(called.at(key), written.at(key)) << key;
  }
}

TEST_F(JobCall, SpeaksOnlyThroughItsCallbacksAndNamesMembers) {
  std::vector<std::string> activities;
  std::vector<std::string> named;
  job.on_progress = [&](const std::string& activity) { activities.push_back(activity); };
  job.on_warning = [&](const Message& warning) { named.push_back(warning.option()); };
  job.input = ground();
  job.mark = {"1"};
  job.uniform = 1;
  job.refinement.max_cells = 100;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Report report = run_job(job);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(activities, Contains("uniform: starting"));
  EXPECT_THAT(named, ElementsAre("max_cells"));
  EXPECT_EQ(report.shortfalls.size(), 2);

  job.point_map = folder.path("map.csv");
  EXPECT_THAT([&] { run_job(job); },
              ThrowsMessage<InvalidJob>(
                  AllOf(HasSubstr("point_map requires insert"), Not(HasSubstr("--")))));
}

TEST_F(JobCall, ErrorsKeepTheirTypesAndData) {
  job.target.size = "1 +";
  EXPECT_THAT([&] { run_job(job); }, ThrowsMessage<InvalidExpression>(HasSubstr("size: ")));

  job.input = folder.write("flat.msh", one_cell("solid", "1 1 0"));
  EXPECT_THAT([&] { run_job(job); },
              testing::Throws<InvalidMesh>(testing::Property(&InvalidMesh::cells, ElementsAre(0))));
}

TEST_F(JobCall, AMistakeInAPinCostsNoStep) {
  job.uniform = 1;
  job.improve.emplace();
  job.pins.where = "depth > 1";
  job.on_progress = [](const std::string& activity) {
    EXPECT_THAT(activity, Not(HasSubstr("uniform")));
  };
  EXPECT_THAT([&] { run_job(job); }, ThrowsMessage<InvalidExpression>(HasSubstr("pins.where: ")));
}

TEST_F(JobCall, OneThatIsCancelledWritesNothing) {
  job.uniform = 2;
  job.outputs = {folder.path("out.vtu")};
  job.rounds = folder.path("play.pvd");
  job.step.on_round = [](const Progress&) { return false; };
  EXPECT_THAT([&] { run_job(job); }, ThrowsMessage<Error>(HasSubstr("cancelled")));
  EXPECT_THAT(folder.names(), ElementsAre("cell.msh"));
}

}  // namespace
}  // namespace tetrefine::app_test
