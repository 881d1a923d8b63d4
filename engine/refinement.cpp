#include "engine/refinement.hpp"

#include <cmath>

#include "engine/bisection.hpp"
#include "engine/insertion.hpp"
#include "engine/storage.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/refine/size_goal.hpp"
#include "kernels/refine/uniform.hpp"
#include "kernels/words.hpp"

namespace tetrefine::BACKEND {
namespace {

size_t cell_budget(const RefineOptions& options) { return options.max_cells.value_or(~size_t{0}); }

struct Shortfall {
  Buffer<Index> cells;
  bool reached_max_cells = false;
};

Shortfall bisect(DeviceMesh& mesh, Claims& claims, Step& step, Goal& goal, size_t max_cells) {
  Bisection bisection(mesh, claims, goal, max_cells);
  step.run(bisection);
  return {bisection.unmet_cells(), bisection.reached_max_cells()};
}

RefineResult conclude(Device& device, Step& step, Shortfall shortfall) {
  return {step.finish(), publish(device, std::move(shortfall.cells)), shortfall.reached_max_cells};
}

RefineResult refine_towards(DeviceMesh& mesh, Claims& claims, Goal& goal,
                            const RefineOptions& options) {
  Step step(mesh, claims, options);
  return conclude(mesh.device, step, bisect(mesh, claims, step, goal, cell_budget(options)));
}

void check_positive(double value, const char* what) {
  if (value > 0 && value < infinity) return;
  throw InvalidInput(what + (" is " + in_words(value)) + ", but must be positive and finite");
}

}  // namespace

RefineResult refine_uniformly(DeviceMesh& mesh, Claims& claims, int levels,
                              const RefineOptions& options) {
  if (levels < 0) throw InvalidInput("the number of levels is negative");
  const size_t budget = cell_budget(options);
  const double cells = static_cast<double>(mesh.cells.size()) * std::pow(8.0, std::min(levels, 99));
  const double reached = options.max_cells ? std::min(cells, static_cast<double>(budget)) : cells;
  // A fine mesh has about a sixth as many vertices as cells.
  mesh.check_fits(reached / 7, reached);

  Step step(mesh, claims, options);
  Shortfall shortfall{{mesh.device, 0}};
  for (int level = 0; level < levels; ++level) {
    const size_t parents = mesh.cells.size();
    if (step.is_cancelled() || shortfall.reached_max_cells) {
      shortfall.cells = sequence(mesh.device, parents);
      break;
    }
    std::optional<VertexRows> rows = 8 * parents <= budget ? split_all_cells(mesh) : std::nullopt;
    if (rows) {
      step.record_round_of_all_cells(parents, std::move(*rows));
    } else {
      // Edge by edge, it can leave out those that cannot be split or do not fit.
      shortfall = bisect(mesh, claims, step, *every_edge_goal(mesh), budget);
    }
  }
  return conclude(mesh.device, step, std::move(shortfall));
}

RefineResult refine_marked(DeviceMesh& mesh, Claims& claims, ArrayView<Byte> marks,
                           const RefineOptions& options) {
  if (marks.size != mesh.cells.size()) {
    throw InvalidInput("there are " + std::to_string(marks.size) + " marks for " +
                       std::to_string(mesh.cells.size()) + " cells");
  }
  const std::unique_ptr<Goal> goal = marked_goal(mesh, Borrowed<Byte>(mesh.device, marks).view());
  return refine_towards(mesh, claims, *goal, options);
}

RefineResult refine_to_size(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                            const RefineOptions& options) {
  if (target.max_volume) check_positive(*target.max_volume, "the largest volume");
  if (target.points.size > 0) {
    check_positive(target.size_at_points, "the size at the points");
    if (target.grade != 0) check_positive(target.grade, "the grade");
  }
  const Borrowed<Point> points = borrow_points(mesh.device, target.points);
  return refine_towards(mesh, claims, *size_goal(mesh, target, points.view(), cell_budget(options)),
                        options);
}

}  // namespace tetrefine::BACKEND
