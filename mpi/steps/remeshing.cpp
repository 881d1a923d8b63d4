#include "mpi/parts/arrays.hpp"
#include "mpi/steps/moving_targets.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {

StepResult coarsen(Distribution& mesh, const SizeTarget& target, const CoarsenOptions& options) {
  Passes passes(mesh, options.step);
  MovingSize size(passes, target);
  MovingPins pins(passes, options.pins);
  passes.run_everywhere([&](const StepOptions& step) {
    return mesh.part->coarsen(size.now(), {options.min_quality, pins.now(), step});
  });
  return passes.finish();
}

ImproveResult improve(Distribution& mesh, const ImproveOptions& options) {
  Passes passes(mesh, options.step, Passes::Values::from_the_input);
  MovingSize size(passes, options.size);
  MovingPins pins(passes, options.pins);
  passes.run_everywhere([&](const StepOptions& step) -> StepResult {
    return mesh.part->improve({options.quality, size.now(), pins.now(), step});
  });
  const std::vector<double> qualities = mesh.part->cell_qualities().to_host();
  std::vector<Index> unmet;
  for (Index cell = 0; cell < qualities.size(); ++cell) {
    if (qualities[cell] < options.quality) unmet.push_back(cell);
  }
  return {passes.finish(), in_context(mesh.context, unmet)};
}

}  // namespace tetrefine::mpi
