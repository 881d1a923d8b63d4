// Each step fills in a `Step` that Python has made. So Python has the result even if Ctrl-C comes
// just as the step returns.

#include <chrono>
#include <functional>

#include "../../any_result.hpp"
#include "keywords.hpp"
#include "records.hpp"

namespace tetrefine::python {
namespace {

using bindings::AnyResult;
using StepRef = const Held<AnyResult>&;
using MeshRef = const Held<Mesh>&;

/// Looks out for Ctrl-C, and calls `show` now and then and `callback` after each round. Python
/// keeps them alive, and either may be None.
std::function<bool(const Progress&)> round_watcher(nb::handle callback, nb::handle show) {
  using Clock = std::chrono::steady_clock;
  // While another thread computes, it takes 5 ms to get the GIL: far longer than a round may.
  constexpr std::chrono::milliseconds between_looks(50);
  return [=, last_look = Clock::now()](const Progress& progress) mutable {
    if (callback.is_none() && Clock::now() < last_look + between_looks) return true;
    const GilRetaken held;
    last_look = Clock::now();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!show.is_none()) call_back(show, progress.rounds, progress.cells, progress.waiting);
    if (callback.is_none()) return true;
    return nb::cast<bool>(call_back(callback, progress.rounds, progress.cells, progress.waiting));
  };
}

template <class Options>
Options step_options(Keywords keywords) {
  auto options = read_options<Options>(keywords);
  options.step.on_round = round_watcher(keywords["on_round"], keywords["progress"]);
  return options;
}

void run(StepRef step, auto method, MeshRef mesh, const auto&... arguments) {
  const GilReleased released;
  step->finish(std::invoke(method, *mesh, arguments...));
}

Held<Mesh> delaunay(StepRef step, const Held<Context>& context, const MatrixView& points,
                    Keywords keywords) {
  const auto options = step_options<CloudOptions>(keywords);
  const GilReleased released;
  auto [mesh, result] = Mesh::delaunay(*context, points, options);
  step->finish(std::move(result));
  return Held(std::move(mesh));
}

void insert(StepRef step, MeshRef mesh, const MatrixView& points, Keywords keywords) {
  run(step, &Mesh::insert, mesh, points, step_options<InsertOptions>(keywords));
}

void refine_uniformly(StepRef step, MeshRef mesh, int levels, Keywords keywords) {
  run(step, &Mesh::refine_uniformly, mesh, levels, step_options<RefineOptions>(keywords));
}

void refine_marked(StepRef step, MeshRef mesh, const MatrixView& marks, Keywords keywords) {
  run(step, &Mesh::refine_marked, mesh, marks, step_options<RefineOptions>(keywords));
}

void refine_to_size(StepRef step, MeshRef mesh, Keywords keywords) {
  const auto target = read_options<SizeTarget>(keywords);
  run(step, &Mesh::refine_to_size, mesh, target, step_options<RefineOptions>(keywords));
}

void coarsen(StepRef step, MeshRef mesh, Keywords keywords) {
  const auto target = read_options<SizeTarget>(keywords);
  run(step, &Mesh::coarsen, mesh, target, step_options<CoarsenOptions>(keywords));
}

void improve(StepRef step, MeshRef mesh, Keywords keywords) {
  auto options = step_options<ImproveOptions>(keywords);
  options.size = read_options<SizeTarget>(keywords);
  run(step, &Mesh::improve, mesh, options);
}

void adapt(StepRef step, MeshRef mesh, Keywords keywords) {
  auto target = read_options<AdaptTarget>(keywords);
  target.size = read_options<SizeTarget>(keywords);
  run(step, &Mesh::adapt, mesh, target, step_options<AdaptOptions>(keywords));
}

void curve(StepRef step, MeshRef mesh, Keywords keywords) {
  run(step, &Mesh::curve, mesh, step_options<CurveOptions>(keywords));
}

void cut(StepRef step, MeshRef mesh, const std::string& expression, Keywords keywords) {
  run(step, &Mesh::cut, mesh, expression, step_options<CutOptions>(keywords));
}

void set_order(StepRef step, MeshRef mesh, int order, Keywords keywords) {
  run(step, &Mesh::set_order, mesh, order, step_options<RefineOptions>(keywords));
}

void bind_transfer(nb::module_& module) {
  Class<Transfer> transfer{{module, "Transfer"}};
  transfer.def<MatrixView>("vertex_values", &Transfer::vertex_values);
  transfer.def<MatrixView>("cell_values", &Transfer::cell_values);
  transfer.def("vertex_map", &Transfer::vertex_map);
  transfer.def("cell_parents", &Transfer::cell_parents);
  transfer.def("children_per_parent", &Transfer::children_per_parent);
  transfer.def("vertex_weights", &Transfer::vertex_weights);
}

/// By the classes of _options.py.
void bind_defaults(nb::module_& module) {
  nb::dict defaults;
  defaults["CloudOptions"] = defaults_of(CloudOptions());
  defaults["InsertOptions"] = defaults_of(InsertOptions());
  defaults["RefineOptions"] = defaults_of(RefineOptions());
  defaults["SizeOptions"] = defaults_of(SizeTarget(), RefineOptions());
  defaults["CoarsenOptions"] = defaults_of(SizeTarget(), CoarsenOptions());
  defaults["ImproveOptions"] = defaults_of(SizeTarget(), ImproveOptions());
  defaults["AdaptOptions"] = defaults_of(SizeTarget(), AdaptTarget(), AdaptOptions());
  defaults["CurveOptions"] = defaults_of(CurveOptions());
  defaults["CutOptions"] = defaults_of(CutOptions());
  defaults["ErrorMetricOptions"] = defaults_of(ErrorMetricOptions());
  module.attr("defaults") = defaults;
}

}  // namespace

void bind_steps(nb::module_& module) {
  nb::enum_<Nomination>(module, "Nomination")
      .value("priority", Nomination::priority)
      .value("race", Nomination::race);
  bind_defaults(module);
  bind_transfer(module);

  Class<AnyResult> step{{module, "Step"}};
  step.type.def_static("make", [] { return Held(AnyResult()); })
      .def("delaunay", delaunay)
      .def("insert", insert)
      .def("refine_uniformly", refine_uniformly)
      .def("refine_marked", refine_marked)
      .def("refine_to_size", refine_to_size)
      .def("coarsen", coarsen)
      .def("improve", improve)
      .def("adapt", adapt)
      .def("curve", curve)
      .def("cut", cut)
      .def("set_order", set_order)
      .def("renumber", [](StepRef self, MeshRef mesh) { run(self, &Mesh::renumber, mesh); })
      .def("weld", [](StepRef self, MeshRef mesh) { run(self, &Mesh::weld, mesh); });
  step.def("is_finished", &AnyResult::is_finished);
  step.def("cancelled", &AnyResult::cancelled);
  step.def("rounds", &AnyResult::rounds);
  step.def("transfer", &AnyResult::transfer);
  step.def("vertices", &AnyResult::vertices);
  step.def("statuses", &AnyResult::statuses);
  step.def("distances", &AnyResult::distances);
  step.def<std::size_t>("count", [](AnyResult& self, auto i) { return self.status_counts.at(i); });
  step.def("unmet_cells", &AnyResult::unmet_cells);
  step.def("held_cells", &AnyResult::held_cells);
  step.def("reached_max_cells", &AnyResult::reached_max_cells);
  step.def("fit", &AnyResult::fit);
  step.def("unit_edges", [](AnyResult& self) { return self.fit.unit_edges(); });
  step.def("sweeps", &AnyResult::sweeps);
  step.def("metrics", &AnyResult::metrics);
  step.def("qualities", &AnyResult::qualities);
}

}  // namespace tetrefine::python
