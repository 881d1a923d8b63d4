// refine-bench: times the engine on fixed jobs, and validates what it times.

#include <fstream>
#include <map>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "apps/bench/files.hpp"
#include "apps/bench/growth.hpp"
#include "apps/bench/measure.hpp"

namespace tetrefine::bench {
namespace {

using Json = nlohmann::ordered_json;

struct Settings {
  std::vector<std::string> rows;
  std::string backend = "auto";
  int threads = 0;
  std::vector<double> scales;
  MeasureSettings measuring;
  std::string json_path;
  MeshFiles files;
  bool runs_shapes = false;
  GrowthSettings growth;

  [[nodiscard]] bool wants(const std::string& row) const {
    return rows.empty() || std::count(rows.begin(), rows.end(), row) > 0;
  }
};

/// Adds the rows at one scale to `results`.
void run_rows(const Settings& settings, const ContextOptions& options, double scale,
              Json& results) {
  fmt::print("{} of the full sizes, median of {}\n", scale, settings.measuring.repeats);
  std::map<std::string, double> nanoseconds_per_cell;
  for (const Row& row : all_rows(options, settings.files)) {
    if (!settings.wants(row.name)) continue;
    if (!row.make_job) {
      fmt::print("{:<24} skipped: it needs a mesh file; see --help\n", row.name);
      continue;
    }
    results.push_back(measure(row, scale, options, settings.measuring));
    nanoseconds_per_cell[row.name] = results.back()["nanoseconds_per_cell"];
    if (nanoseconds_per_cell.contains(row.kuhn_row)) {
      const double ratio = nanoseconds_per_cell[row.name] / nanoseconds_per_cell[row.kuhn_row];
      fmt::print("  a cell takes {:.2f} times as long as in {}\n", ratio, row.kuhn_row);
      results.back()["ratio_to_kuhn_row"] = ratio;
    }
    std::fflush(stdout);
  }
}

void run(Settings settings) {
  const bool on_gpu =
      settings.backend == "cuda" || (settings.backend == "auto" && !why_unavailable(Backend::cuda));
  const ContextOptions options{on_gpu ? Backend::cuda : Backend::cpu, settings.threads};
  if (settings.scales.empty()) settings.scales = {on_gpu ? 1 : 0.1};
  fmt::print("{} back end\n", on_gpu ? "CUDA" : "CPU");

  Json report{{"backend", on_gpu ? "cuda" : "cpu"}};
  if (settings.runs_shapes) {
    report["shapes"] = run_growth(settings.growth, options, settings.measuring.repeats);
  } else {
    if (settings.scales.size() == 1) report["scale"] = settings.scales.front();
    report["rows"] = Json::array();
    for (const double scale : settings.scales) run_rows(settings, options, scale, report["rows"]);
    if (settings.wants("files")) report["files"] = measure_files(settings.measuring.repeats);
  }
  if (settings.json_path.empty()) return;
  std::ofstream file(settings.json_path);
  if (!(file << report.dump(2) << std::endl)) throw Error("cannot write " + settings.json_path);
}

void add_row_options(CLI::App& app, Settings& settings) {
  std::vector<std::string> names{"files"};
  for (const Row& row : all_rows()) names.push_back(row.name);
  app.add_option("rows", settings.rows, "The rows to run; all by default")
      ->check(CLI::IsMember(names));
  app.add_option("--scale", settings.scales,
                 "Shares of the full sizes, such as 0.1,1; 1 on a GPU, 0.1 on the CPU")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::PositiveNumber);
  app.add_flag("--kernels", settings.measuring.shows_kernels,
               "List the kernels that take 1% or more");
  app.add_flag("--no-download", settings.measuring.skips_download,
               "Do not copy the results to the host");
  app.add_option("--unstructured", settings.files.cube, "The mesh that meshes/make_cube.py writes")
      ->check(CLI::ExistingFile);
  app.add_option("--part", settings.files.part, "A real mesh, to coarsen and to improve")
      ->check(CLI::ExistingFile);
}

void add_shapes_command(CLI::App& app, Settings& settings) {
  CLI::App& command =
      *app.add_subcommand("shapes", "Time the operations on bad shapes of two sizes");
  command.fallthrough()->excludes(app.get_option("rows"))->excludes(app.get_option("--scale"));
  command.callback([&] { settings.runs_shapes = true; });
  command.add_option("--shape", settings.growth.shapes, "All by default")
      ->delimiter(',')
      ->check(CLI::IsMember(shape_names()));
  command.add_option("--operation", settings.growth.operations, "All by default")
      ->delimiter(',')
      ->check(CLI::IsMember(operation_names()));
  command.add_option("--size", settings.growth.size, "The smaller size; the other is 10 times it")
      ->capture_default_str()
      ->check(CLI::Range(10, 10'000'000));
}

int parse_and_run(int argc, char** argv) {
  Settings settings;
  CLI::App app("Times tetrefine on fixed jobs, and validates each result.", "refine-bench");
  app.add_option("--backend", settings.backend)->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--threads", settings.threads, "CPU threads")->check(CLI::PositiveNumber);
  app.add_option("--repeats", settings.measuring.repeats, "Timed runs of a row")
      ->check(CLI::PositiveNumber);
  app.add_option("--json", settings.json_path, "Write the figures to this file too");
  add_row_options(app, settings);
  add_shapes_command(app, settings);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  run(settings);
  return 0;
}

}  // namespace
}  // namespace tetrefine::bench

int main(int argc, char** argv) {
  try {
    return tetrefine::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "refine-bench: %s\n", error.what());
    return 1;
  }
}
