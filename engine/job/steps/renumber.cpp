// The last step, after which all that the others have listed by position is listed anew.

#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {

void renumber(Workspace& workspace) {
  workspace.job.on_progress("renumbering");
  const Stopwatch stopwatch;
  Report& report = workspace.report;
  const Transfer transfer = workspace.mesh.renumber().transfer;
  const std::size_t cells = workspace.mesh.cell_count();
  report.steps.push_back(
      {"renumber", cells, cells, {}, transfer.children_per_parent(), stopwatch.seconds()});
  renumber_receipts(report, transfer);
  for (Report::Shortfall& shortfall : report.shortfalls)
    shortfall.cells = children_of(shortfall.cells, transfer);

  const auto reorder = [&](std::vector<Field>& fields, auto carry) {
    for (Field& field : fields) {
      const auto& old = std::get<Field::Reals>(field.values);
      const MatrixView rows(old.data(), old.size() / field.width, field.width);
      field.values = (transfer.*carry)(rows).template to_host<double>();
    }
  };
  reorder(workspace.diagnostics.on_vertices, &Transfer::vertex_values);
  reorder(workspace.diagnostics.on_cells, &Transfer::cell_values);
}

}  // namespace tetrefine::job
