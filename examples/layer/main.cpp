// A Poisson solver that stretches its cells along a thin layer. docs/examples.md explains it.

#include <cstdio>

#include "command.hpp"
#include "layer.hpp"

namespace {

void run(examples::Command& command) {
  layer::Settings settings;
  settings.isotropic = command.take_flag("--isotropic");
  settings.vertices = command.take_count("--vertices").value_or(settings.vertices);
  settings.steps = command.take_count("--steps").value_or(settings.steps);
  examples::Stage stage = command.take_rest();
  auto& series = stage.series;

  std::puts("step  vertices     cells  energy error  L2 error  iterations");
  int step = 0;
  const auto report = [&](const layer::Figures& now, const tetrefine::Mesh& mesh) {
    std::printf("%4d %9zu %9zu %13.4f %9.5f %11zu\n", step, now.vertices, now.cells,
                now.energy_error, now.l2_error, now.iterations);
    if (series) series->add(mesh, step);
    ++step;
  };
  layer::solve_adaptively(stage.context, settings, report);
  if (series) std::printf("Open %s in ParaView.\n", series->path().c_str());
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_example("layer", " [--isotropic] [--vertices N] [--steps N]", argc, argv,
                               run);
}
