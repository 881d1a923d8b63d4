// The steps and their options.

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "calls.hpp"
#include "read_options.hpp"

using namespace tetrefine;
using namespace tetrefine::c;

namespace {

/// All steps share one struct, in which a step refuses the members that are only for others.
void refuse_others(auto own, const tetrefine_step_options& given, auto... others) {
  std::set<std::string> names;
  bindings::for_each_option(own, [&](const char* name, auto&, auto) { names.insert(name); });
  const auto refuse_if_set = [&](const std::string& name, auto&, auto in_c) {
    if (names.contains(name) || in_c(given) == in_c(tetrefine_step_options{})) return;
    throw InvalidInput("`options." + name + "` is not for this step");
  };
  (bindings::for_each_option(others, refuse_if_set), ...);
}

template <class Options>
Options step_options(const tetrefine_step_options* from) {
  const tetrefine_step_options given = read_struct(from, "options");
  refuse_others(Options(), given, CloudOptions(), InsertOptions(), RefineOptions(),
                CoarsenOptions(), ImproveOptions(), AdaptOptions(), CurveOptions(), CutOptions());
  auto options = read_options<Options>(given, "options");
  if (!given.on_round) return options;
  options.step.on_round = [given](const Progress& now) {
    const tetrefine_progress progress{static_cast<std::int64_t>(now.rounds),
                                      static_cast<std::int64_t>(now.cells),
                                      static_cast<std::int64_t>(now.waiting)};
    return given.on_round(&progress, given.user_data) == 0;
  };
  return options;
}

SizeTarget size_target(const tetrefine_size_target* target, const std::string& name = "target") {
  return read_options<SizeTarget>(read_struct(required(target, name), name), name);
}

AdaptTarget adapt_target(const tetrefine_adapt_target* from) {
  const tetrefine_adapt_target given = read_struct(from, "target");
  auto target = read_options<AdaptTarget>(given, "target");
  if (given.size) target.size = size_target(given.size, "target.size");
  return target;
}

}  // namespace

tetrefine_status tetrefine_mesh_delaunay(const tetrefine_context* context, tetrefine_view points,
                                         const tetrefine_step_options* options,
                                         tetrefine_mesh** mesh, tetrefine_step** step) {
  store(mesh, nullptr);
  return run_step(step, [&] {
    required(mesh, "mesh");
    auto [made, result] = Mesh::delaunay(engine_of(context), read_view(points, "points"),
                                         step_options<CloudOptions>(options));
    *mesh = new tetrefine_mesh{std::move(made)};
    return std::move(result);
  });
}

tetrefine_status tetrefine_mesh_insert(tetrefine_mesh* mesh, tetrefine_view points,
                                       const tetrefine_step_options* options,
                                       tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).insert(read_view(points, "points"),
                                  step_options<InsertOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_refine_uniformly(tetrefine_mesh* mesh, int32_t levels,
                                                 const tetrefine_step_options* options,
                                                 tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).refine_uniformly(levels, step_options<RefineOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_refine_marked(tetrefine_mesh* mesh, tetrefine_view marks,
                                              const tetrefine_step_options* options,
                                              tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).refine_marked(read_view(marks, "marks"),
                                         step_options<RefineOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_refine_to_size(tetrefine_mesh* mesh,
                                               const tetrefine_size_target* target,
                                               const tetrefine_step_options* options,
                                               tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).refine_to_size(size_target(target),
                                          step_options<RefineOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_coarsen(tetrefine_mesh* mesh, const tetrefine_size_target* target,
                                        const tetrefine_step_options* options,
                                        tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).coarsen(size_target(target), step_options<CoarsenOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_improve(tetrefine_mesh* mesh, const tetrefine_size_target* target,
                                        const tetrefine_step_options* options,
                                        tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    auto improving = step_options<ImproveOptions>(options);
    if (target) improving.size = size_target(target);
    return engine_of(mesh).improve(improving);
  });
}

tetrefine_status tetrefine_mesh_adapt(tetrefine_mesh* mesh, const tetrefine_adapt_target* target,
                                      const tetrefine_step_options* options,
                                      tetrefine_step** step) {
  return run_step(Together(mesh), step, [&] {
    return engine_of(mesh).adapt(adapt_target(target), step_options<AdaptOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_curve(tetrefine_mesh* mesh, const tetrefine_step_options* options,
                                      tetrefine_step** step) {
  return run_step(Together(mesh), step,
                  [&] { return engine_of(mesh).curve(step_options<CurveOptions>(options)); });
}

tetrefine_status tetrefine_mesh_cut(tetrefine_mesh* mesh, const char* expression,
                                    const tetrefine_step_options* options, tetrefine_step** step) {
  return run_step(step, [&] {
    return engine_of(mesh).cut(required(expression, "expression"),
                               step_options<CutOptions>(options));
  });
}

tetrefine_status tetrefine_mesh_set_order(tetrefine_mesh* mesh, int32_t order,
                                          const tetrefine_step_options* options,
                                          tetrefine_step** step) {
  return run_step(
      step, [&] { return engine_of(mesh).set_order(order, step_options<RefineOptions>(options)); });
}

tetrefine_status tetrefine_mesh_weld(tetrefine_mesh* mesh, tetrefine_step** step) {
  return run_step(step, [&] { return engine_of(mesh).weld(); });
}

tetrefine_status tetrefine_mesh_renumber(tetrefine_mesh* mesh, tetrefine_step** step) {
  return run_step(step, [&] { return engine_of(mesh).renumber(); });
}

tetrefine_status tetrefine_mesh_recover_transfer(tetrefine_mesh* mesh, tetrefine_step** step) {
  return run_step(step, [&] {
    required(step, "step");
    return StepResult{.transfer = engine_of(mesh).recover_transfer()};
  });
}
