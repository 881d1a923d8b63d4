// A ball of fine cells that moves through a cube. docs/examples.md explains it.

#include <cstdio>

#include "command.hpp"
#include "moving_ball.hpp"

namespace {

void run(examples::Command& command) {
  examples::Stage stage = command.take_rest();
  auto& series = stage.series;

  std::puts(
      "step  cells  unit edges  least quality  mean quality              mass  density from     "
      "to");
  const auto report = [&](int step, const moving_ball::Figures& now, const tetrefine::Mesh& mesh) {
    std::printf("%4d %6zu %11.3f %14.3f %13.3f %17.14f %13.4f %6.4f\n", step, now.cells,
                now.unit_edges, now.least_quality, now.mean_quality, now.mass, now.least_density,
                now.greatest_density);
    if (series) series->add(mesh, step);
  };
  moving_ball::run(stage.context, report);
  if (series) std::printf("Open %s in ParaView.\n", series->path().c_str());
}

}  // namespace

int main(int argc, char** argv) {
  return examples::run_example("moving-ball", "", argc, argv, run);
}
