// An adaptive Poisson solver on the Fichera corner. docs/examples.md explains it.

#include <cstdio>

#include "command.hpp"
#include "solver.hpp"

namespace {

void run(examples::Command& command) {
  fichera::Settings settings;
  settings.uniform = command.take_flag("--uniform");
  settings.cells = command.take_count("--cells").value_or(settings.cells);
  examples::Stage stage = command.take_rest();
  auto& series = stage.series;

  std::puts("level  vertices     cells     error  estimate  iterations  from zero");
  int number = 0;
  const auto report = [&](const fichera::Level& level, const tetrefine::Mesh& mesh) {
    std::printf("%5d %9zu %9zu %9.5f %9.5f %11zu %10zu\n", number, level.vertices, level.cells,
                level.error, level.estimate, level.warm_iterations, level.cold_iterations);
    if (series) series->add(mesh, number);
    ++number;
  };
  fichera::solve_adaptively(stage.context, settings, report);
  if (series) std::printf("Open %s in ParaView.\n", series->path().c_str());
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_example("fichera", " [--uniform] [--cells N]", argc, argv, run);
}
