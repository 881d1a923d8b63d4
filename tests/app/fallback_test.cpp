// On `auto`, a GPU that is missing, too small or failing gives way to the CPU.

#include <functional>
#include <new>
#include <string>
#include <thread>

#include "command.hpp"
#include "engine/job/run.hpp"
#include "snapshot.hpp"

namespace tetrefine::app_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The heap, until the allocation with a given number.
struct FailingMemory : Allocator {
  void* allocate(std::size_t bytes, Stream /*stream*/) override {
    if (calls++ < calls_to_serve) return operator new (bytes, std::align_val_t{64});
    if (is_broken) throw BackendError("CUDA failed");
    return nullptr;
  }
  void deallocate(void* data, std::size_t /*bytes*/, Stream /*stream*/) noexcept override {
    operator delete (data, std::align_val_t{64});
  }

  std::size_t calls = 0;
  std::size_t calls_to_serve = SIZE_MAX;
  bool is_broken = false;
};

/// Runs a job of every step in this process. Unless a test says otherwise, the CPU plays the GPU.
class Fallback : public CommandTest {
 protected:
  Fallback() {
    backends.why_unavailable = [](Backend) { return std::nullopt; };
    backends.start = [this](ContextOptions asked) {
      started.push_back(asked.backend);
      return asked.backend == Backend::cuda ? start_gpu() : Context(asked);
    };
  }

  /// Checks the files against those of the first run.
  Report run() {
    const TemporaryFolder outputs;
    options.outputs = {outputs.path("out.vtu")};
    if (!is_streamed) {
      options.point_map = outputs.path("map.csv");
      options.rounds = outputs.path("play.pvd");
    }
    started.clear();
    Report report = job::run_on(backends, options);
    if (first.empty()) first = snapshot_of(outputs.path(""));
    EXPECT_THAT(differences(first, snapshot_of(outputs.path(""))), ElementsAre());
    return report;
  }

  void expect_fallback(const std::string& reason) {
    std::string warnings;
    options.on_warning = [&](const Message& warning) { warnings += "warning: " + warning; };
    Report report;
    EXPECT_NO_THROW(report = run());
    options.on_warning = nullptr;
    EXPECT_THAT(warnings, HasSubstr("warning: " + reason));
    EXPECT_THAT(started, ElementsAre(Backend::cuda, Backend::cpu));
    EXPECT_EQ(report.backend, Backend::cpu);
    EXPECT_THAT(report.why_not_gpu, HasSubstr(reason));
    EXPECT_EQ(report.steps.size(), io::is_point_file(options.input) ? 7 : 6);
  }

  void run_on_cpu() {
    options.backend = Backend::cpu;
    run();
    options.backend.reset();
  }

  void fail_throughout(bool is_broken, const std::string& reason) {
    run_on_cpu();
    ASSERT_EQ(run().backend, Backend::cuda);
    const std::size_t all = memory->calls;
    for (const std::size_t calls : {all * 0, all / 50, all / 10, all / 4, all / 2, all - 1}) {
      SCOPED_TRACE(calls);
      memory->calls = 0;
      memory->calls_to_serve = calls;
      memory->is_broken = is_broken;
      expect_fallback(reason);
    }
  }

  // A size that is an expression makes `auto` ask for the GPU.
  Job options{.input = folder.write("cell.msh", one_cell()),
              .insert = folder.write("points.xyz", "0.1 0.1 0.1\n0.2 0.3 0.1\n"),
              .mark = {"x < 0.2"},
              .uniform = 1,
              .target = {.size = "0.5 + x"},
              .coarsen = CoarsenOptions(),
              .improve = ImproveOptions(),
              .diagnostics = true,
              .context = {.threads = 1}};
  std::shared_ptr<FailingMemory> memory = std::make_shared<FailingMemory>();
  std::function<Context()> start_gpu = [this] {
    return Context({.threads = 1, .allocator = memory});
  };
  job::Backends backends;
  std::vector<Backend> started;
  Snapshot first;
  bool is_streamed = false;
};

TEST_F(Fallback, AGpuThatRunsOutOfMemoryGivesWay) {
  fail_throughout(false, "the GPU is too small");
}

TEST_F(Fallback, AGpuThatFailsGivesWay) {
  options.input = folder.write("cloud.xyz", "0 0 0\n1 0 0\n0 1 0\n0 0 1\n");
  options.insertion.delaunay = true;
  fail_throughout(true, "the GPU failed");
}

TEST_F(Fallback, AGpuThatFailsWhileTheMeshIsWrittenGivesWay) {
  is_streamed = true;
  options.diagnostics = false;
  fail_throughout(true, "the GPU failed");
}

TEST_F(Fallback, AGpuThatCannotStartGivesWay) {
  run_on_cpu();
  start_gpu = []() -> Context { throw BackendError("CUDA failed in making a stream"); };
  expect_fallback("the GPU failed: CUDA failed in making a stream");
  backends.why_unavailable = [](Backend) { return "no driver"; };
  EXPECT_EQ(run().why_not_gpu, "no GPU is usable: no driver");
  EXPECT_THAT(started, ElementsAre(Backend::cpu));
}

TEST_F(Fallback, OnlyALargeJobAsksForTheGpuAndDoesSoOnAThreadOfItsOwn) {
  std::vector<std::thread::id> askers;
  backends.why_unavailable = [&](Backend) {
    askers.push_back(std::this_thread::get_id());
    return "no driver";
  };
  options = {.input = options.input,
             .insert = options.insert,
             .insertion = {.delaunay = true},
             .context = {.threads = 1}};
  EXPECT_THAT(job::run_on(backends, options).why_not_gpu, HasSubstr("too small"));
  EXPECT_THAT(askers, ElementsAre());

  std::string text = read_file(*options.insert);
  while (text.size() < 2'000'000) text += "0.1 0.1 0.1" + std::string(69, ' ') + "\n";
  options.insert = folder.write("many.xyz", text);
  EXPECT_EQ(job::run_on(backends, options).why_not_gpu, "no GPU is usable: no driver");
  EXPECT_THAT(askers, ElementsAre(Not(std::this_thread::get_id())));
}

TEST_F(Fallback, WhatTheCpuCannotHelpRunsOnce) {
  options.uniform = 20;
  EXPECT_THROW(run(), TooLarge);
  EXPECT_THAT(started, ElementsAre(Backend::cuda));
  options.mark = {"absent > 0"};
  EXPECT_THROW(run(), InvalidInput);
  EXPECT_THAT(started, ElementsAre(Backend::cuda));
}

TEST_F(Fallback, AHostThatRunsOutOfMemoryIsNotBlamedOnTheGpu) {
  start_gpu = []() -> Context { throw TooLarge::on_host("out of memory on the host", 1); };
  EXPECT_THROW(run(), TooLarge);
  EXPECT_THAT(started, ElementsAre(Backend::cuda));
}

TEST_F(Fallback, AGpuThatWasAskedForDoesNotGiveWay) {
  options.backend = Backend::cuda;
  memory->calls_to_serve = 0;
  EXPECT_THROW(run(), TooLarge);
  EXPECT_THAT(started, ElementsAre(Backend::cuda));
}

TEST_F(Fallback, CudaWithTooLittleMemoryGivesWay) {
  if (const auto obstacle = why_unavailable(Backend::cuda)) GTEST_SKIP() << *obstacle;
  options.uniform = 3;
  run_on_cpu();
  std::size_t limit = 1;
  start_gpu = [&] { return Context({.backend = Backend::cuda, .memory_limit = limit}); };
  for (const std::size_t bytes : {1, 10'000, 100'000}) {
    limit = bytes;
    expect_fallback("the GPU is too small");
  }
  limit = 0;
  EXPECT_EQ(run().backend, Backend::cuda);
}

}  // namespace
}  // namespace tetrefine::app_test
