#include <algorithm>
#include <utility>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/outputs/outputs.hpp"
#include "engine/job/steps/steps.hpp"

namespace tetrefine::job {
namespace {

/// Without numbers, it gives positions from 0.
std::string name_first(const std::vector<Index>& items, const std::vector<std::int64_t>& numbers,
                       std::string_view one, std::string_view many) {
  std::vector<std::int64_t> named;
  for (std::size_t i = 0; i < std::min(items.size(), most_named); ++i) {
    named.push_back(numbers.empty() ? std::int64_t{items[i]} : numbers[items[i]]);
  }
  return fmt::format("{} {}{}", items.size() == 1 ? one : many, fmt::join(named, ", "),
                     named.size() < items.size() ? ", ..." : "");
}

std::string name_cells(const std::vector<Index>& cells, const MeshData& input) {
  const std::vector<std::int64_t>& numbers = input.cells.numbers;
  return numbers.empty() ? name_first(cells, numbers, "cell", "cells")
                         : name_first(cells, numbers, "element", "elements");
}

/// Checks the mesh that was made from `input`, and then perhaps welded.
Report::Check check_input(const Mesh& mesh, const MeshData& input,
                          const std::optional<Transfer>& welding) {
  const std::vector<Index> old_to_new =
      welding ? welding->vertex_map().to_host() : std::vector<Index>();
  const auto of_vertices = [&](const Array<Index>& found) -> Report::Finding {
    std::vector<Index> vertices = found.to_host();
    for (std::size_t i = 0; welding && i < std::min(vertices.size(), most_named); ++i) {
      vertices[i] = std::ranges::find(old_to_new, vertices[i]) - old_to_new.begin();
    }
    const std::vector<std::int64_t>& numbers = input.vertex_numbers;
    return {vertices.size(), numbers.empty() ? name_first(vertices, numbers, "vertex", "vertices")
                                             : name_first(vertices, numbers, "node", "nodes")};
  };
  const MeshCheck check = mesh.check();
  return {check.pieces,
          of_vertices(check.coincident_vertices),
          of_vertices(check.unused_vertices),
          of_vertices(check.hanging_vertices),
          {check.overlapping_cells.size(), name_cells(check.overlapping_cells.to_host(), input)}};
}

Mesh open_mesh(const Context& context, const Job& job, const MeshData& data) {
  try {
    return blaming_file(job.input, [&] { return Mesh(context, data); });
  } catch (const TangledMesh& refusal) {
    fail<TangledMesh>({refusal.message(),
                       {"\n", "linear", " drops those nodes, and opens the mesh."},
                       {" With ", "curved", " and "},
                       {"", "order", " 2 it gets new ones."},
                       show_bad_cells(job, data, refusal.cells())},
                      refusal.cells());
  } catch (const InvalidMesh& refusal) {
    fail<InvalidMesh>({refusal.message(), show_bad_cells(job, data, refusal.cells())},
                      refusal.cells());
  }
}

Transfer weld(Mesh& mesh, const Job& job, const MeshData& data) {
  try {
    return mesh.weld().transfer;
  } catch (const InvalidMesh& refusal) {
    fail<InvalidMesh>(
        {job.input.string() + ": ", option("weld"),
         " would spoil " + name_cells(refusal.cells(), data), ". Counting the tetrahedra from 0, ",
         refusal.message(), show_bad_cells(job, data, refusal.cells())},
        refusal.cells());
  }
}

Mesh load_mesh(const Context& context, const Job& job, const MeshData& data, Report& report) {
  job.on_progress("checking the mesh");
  Mesh mesh = open_mesh(context, job, data);
  report.input = {.file = job.input, .vertices = data.vertices.size(), .groups = data.groups};
  for (int dimension = 0; dimension <= 3; ++dimension) {
    report.input.elements.at(dimension) = data.element_count(dimension);
  }

  std::optional<Transfer> welding;
  if (job.weld) {
    welding = weld(mesh, job, data);
    report.welded_vertices = data.vertices.size() - mesh.vertex_count();
  }
  report.doubled_faces = mesh.doubled_faces();
  if (report.doubled_faces > 2 * mesh.cell_count())
    job.on_warning(
        {"most faces are doubled, so the cells were never joined; ", "weld", " joins them"});
  report.input.has_frozen_parts = !data.others.empty() || has_required_elements(data);
  if (steps_of(job).empty()) report.check = check_input(mesh, data, welding);
  return mesh;
}

Mesh tetrahedralize(const Context& context, const Job& job, const io::PointCloud& cloud,
                    Report& report) {
  if (job.rounds) {
    job.on_warning(
        {"", "rounds",
         " starts at the finished tetrahedralization: its own rounds have no mesh to show"});
  }
  const Stopwatch stopwatch;
  const CloudOptions options{job.insertion.snap_distance, cloud.fields,
                             announce_step(job, "delaunay")};
  auto [mesh, result] =
      blaming_file(job.input, [&] { return Mesh::delaunay(context, cloud.points, options); });
  report.steps.push_back({.name = "delaunay",
                          .cells_after = mesh.cell_count(),
                          .rounds = result.rounds,
                          .seconds = stopwatch.seconds()});
  report.input = {.file = job.input, .vertices = cloud.points.size()};
  report.points = summarize_points(result);
  return std::move(mesh);
}

void take_fields(Mesh& mesh, const Job& job, const MeshData& source, Report& report) {
  const std::string file = job.fields_from->string();
  job.on_progress("taking the fields of " + file);
  report.taken_fields = blaming_file(file, [&] { return mesh.fields_from(source); });
  for (const std::string& warning : report.taken_fields->warnings)
    job.on_warning(Message(warning).after(file + ": "));
}

}  // namespace

bool has_required_elements(const MeshData& data) {
  return std::ranges::any_of(std::array{1, 2, 3}, [&](int dimension) {
    return std::ranges::count(data.elements(dimension).fields, "medit:required", &Field::name) > 0;
  });
}

std::vector<std::string> materials_of(const Mesh& mesh) {
  std::vector<std::string> names = mesh.field_names(Domain::cells);
  std::erase_if(names, [&](const std::string& name) {
    return mesh.field_kind(Domain::cells, name) != FieldKind::material || serves_deck(name);
  });
  return names;
}

Mesh make_first_mesh(const Context& context, const Job& job, const Inputs& inputs, Report& report) {
  Mesh mesh = inputs.bare_cloud ? tetrahedralize(context, job, *inputs.bare_cloud, report)
                                : load_mesh(context, job, inputs.mesh, report);
  if (job.fields_from) take_fields(mesh, job, inputs.field_source, report);
  report.input.materials = materials_of(mesh);
  for (const Point& shift : job.periodic)
    blaming_option("periodic", [&] { mesh.add_period({shift}); });
  blaming_option("freeze", [&] { mesh.freeze(job.freeze); });
  report.input.has_frozen_parts |= !job.freeze.empty();
  return mesh;
}

}  // namespace tetrefine::job
