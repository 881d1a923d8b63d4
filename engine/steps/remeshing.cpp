#include "engine/steps/remeshing.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/steps/remeshing_operations.hpp"
#include "kernels/measure/fraction.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {
namespace {

Worklist begin_work(DeviceMesh& mesh, Constraints& constraints, Measure& measure) {
  compact(mesh);
  constraints.flag_vertices();
  measure.size_vertices();
  return {mesh, constraints};
}

Buffer<Index> cells_under(Device& device, const MeasureView& measure, double aim) {
  return select(device, "quality", measure.cells.size(),
                [=] DEVICE(Index cell) { return measure.cell(cell).quality() < aim; });
}

}  // namespace

void flip_and_smooth(Step& step, DeviceMesh& mesh, Constraints& constraints, Measure& measure,
                     double aim) {
  Worklist worklist = begin_work(mesh, constraints, measure);
  // Taking turns, the last few of one kind share their rounds with the next many.
  const Effort turn{.max_rounds = 4};
  Flipping flipping(worklist, measure, aim, turn);
  Smoothing smoothing(worklist, measure, aim, turn);
  // Every change raises the least quality of its bucket by some margin, so this ends.
  for (size_t rounds = 1; rounds > 0;) {
    rounds = step.run(flipping);
    rounds += step.run(smoothing);
  }
}

void collapse_short_edges(Step& step, DeviceMesh& mesh, Constraints& constraints, Measure& measure,
                          double min_quality) {
  Worklist worklist = begin_work(mesh, constraints, measure);
  Collapsing collapsing(worklist, measure, CollapseRule::coarsening(min_quality, min_quality));
  step.run(collapsing);
}

ImproveResult improve(DeviceMesh& mesh, Claims& claims, const ImproveOptions& options) {
  check_fraction(options.quality, "the quality to aim at");
  const Device::Phase phase(mesh.device, "assess");
  const BorrowedTarget borrowed(mesh, options.size);
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  Measure measure(mesh, borrowed.request());
  Step step(mesh, claims, options.step);
  flip_and_smooth(step, mesh, constraints, measure, options.quality);
  return {step.finish(),
          publish(mesh.device, cells_under(mesh.device, measure.view(), options.quality))};
}

StepResult coarsen(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                   const CoarsenOptions& options) {
  check_fraction(options.min_quality, "the least quality");
  const Device::Phase phase(mesh.device, "assess");
  const BorrowedTarget borrowed(mesh, target);
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  if (!borrowed.request().limits_edges() && !target.max_volume)
    throw InvalidInput("coarsening needs a size or a largest volume");
  Measure measure(mesh, borrowed.request());
  Step step(mesh, claims, options.step);
  collapse_short_edges(step, mesh, constraints, measure, options.min_quality);
  return step.finish();
}

}  // namespace tetrefine::BACKEND
