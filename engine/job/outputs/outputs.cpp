#include "engine/job/outputs/outputs.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <strings.h>

#include "engine/job/common/stopwatch.hpp"
#include "engine/job/common/words.hpp"

namespace tetrefine::job {
namespace {

namespace fs = std::filesystem;

std::optional<io::GmshVersion> version_to_write(const Job& job) {
  if (job.msh_version) return job.msh_version;
  // A pipe cannot be read a second time.
  const bool can_tell = count_outputs(job, ".msh") > 0 && fs::is_regular_file(job.input);
  return can_tell ? io::gmsh_version_of(job.input) : std::nullopt;
}

/// `mesh` is a `Mesh` or its `MeshData`.
template <class AnyMesh>
std::vector<io::OutputFile> stage_meshes(const Job& job, const AnyMesh& mesh) {
  io::WriteOptions writing = job.writing;
  writing.gmsh_version = version_to_write(job).value_or(writing.gmsh_version);
  writing.on_warning = job.on_warning;
  std::vector<io::OutputFile> files;
  for (const fs::path& output : job.outputs) {
    job.on_progress("writing " + output.string());
    std::ranges::move(io::stage_mesh(output, mesh, writing), std::back_inserter(files));
  }
  return files;
}

Point centroid_of(const MeshData& mesh, Index cell) {
  Point sum{};
  for (std::size_t corner = 0; corner < 4; ++corner) {
    const auto& [x, y, z] =
        mesh.vertices[mesh.cells.nodes[cell * mesh.nodes_per_element(3) + corner]];
    sum = {sum.x + x, sum.y + y, sum.z + z};
  }
  return {sum.x / 4, sum.y / 4, sum.z / 4};
}

}  // namespace

std::size_t count_outputs(const Job& job, const char* extension) {
  return std::ranges::count_if(job.outputs, [&](const fs::path& output) {
    return strcasecmp(output.extension().c_str(), extension) == 0;
  });
}

void check_outputs(const Job& job) {
  check_for_collisions(job);
  for (const fs::path& output : job.outputs) io::check_mesh_output(output);
  for (const auto& file : {job.point_map, job.report, job.rounds}) {
    if (file) io::OutputFile::check(*file);
  }
  if (job.bad_cells) io::check_mesh_output(*job.bad_cells);
  if (job.rounds) RoundSeries::check(*job.rounds);
}

void check_replacements(const Job& job, const Provenance& input) {
  try {
    for (const fs::path& output : job.outputs) io::check_replacement(output, input);
  } catch (const InvalidInput& refusal) {
    throw InvalidJob(refusal.message());
  }
}

void warn_of_unused_encodings(const Job& job) {
  const auto warn = [&](const char* name, const std::string& reason) {
    job.on_warning({"", name, " has no effect, since no output " + reason});
  };
  if (!job.rounds && !job.bad_cells) {
    if (job.writing.compress && count_outputs(job, ".vtu") + count_outputs(job, ".pvtu") == 0)
      warn("compress", "is a .vtu file");
    std::size_t binary = 0;
    for (const char* extension : {".meshb", ".cgns", ".exo", ".e", ".g", ".gen", ".ex2"})
      binary += count_outputs(job, extension);
    if (job.writing.ascii && binary == job.outputs.size()) warn("ascii", "has a text form");
  }
  if (job.msh_version && count_outputs(job, ".msh") == 0) warn("msh_version", "is a .msh file");
}

void place_shortfalls(const MeshData& mesh, Report& report) {
  for (Report::Shortfall& shortfall : report.shortfalls) {
    for (std::size_t at = 0; at < std::min(shortfall.cells.size(), most_named); ++at) {
      shortfall.centroids.push_back(centroid_of(mesh, shortfall.cells[at]));
    }
  }
}

void gather_result(const Job& job, const Mesh& mesh, Product& product) {
  job.on_progress("gathering the result");
  Report& report = product.report;
  report.vertices = mesh.vertex_count();
  report.order = mesh.order();
  report.statistics = mesh.statistics();
  for (const Period& period : mesh.periods()) report.periodic_pairs.push_back(period.pairs.size());
  if (std::ranges::count(report.periodic_pairs, 0) > 0)
    job.on_warning("a period of the input takes no side onto another, so its links are lost");
  if (report.input.has_frozen_parts) {
    const MeshStream stream = mesh;
    for (const OtherCells& block : stream.rest.others)
      report.other_cells[block.shape] += block.size();
  }
  const bool needs_copy = job.diagnostics || job.point_map || !report.shortfalls.empty() ||
                          count_outputs(job, ".vtu") < job.outputs.size();
  if (!needs_copy) {
    const Stopwatch stopwatch;
    product.streamed = stage_meshes(job, mesh);
    report.seconds.write = stopwatch.seconds();
    return;
  }
  product.mesh = mesh.to_host();
  place_shortfalls(product.mesh, report);
  if (!job.diagnostics) return;
  const std::vector<std::string> replaced =
      add_diagnostics(mesh, product.mesh, std::move(product.diagnostics));
  if (replaced.empty()) return;
  job.on_warning(
      {"", "diagnostics", fmt::format(" replaces the input's {}", fmt::join(replaced, ", "))});
}

void write_outputs(const Job& job, Product& product) {
  auto& [report, mesh, streamed, series, labels, diagnostics] = product;
  const Stopwatch stopwatch;
  std::vector<io::OutputFile> files;
  const auto add = [&](io::OutputFile file) {
    file.finish();
    files.push_back(std::move(file));
  };
  // A reader such as `head` may leave a pipe early, and that must not cost the mesh.
  const auto add_unless_unread = [&](io::OutputFile file) {
    try {
      add(std::move(file));
    } catch (const io::ClosedPipe& error) {
      job.on_warning(error.message());
    }
  };

  if (series != nullptr) {
    for (io::OutputFile& file : series->stage()) add(std::move(file));
  }
  // So that cloud.node may become a part of cloud.ele.
  if (io::is_point_file(job.input)) mesh.provenance.files = {fs::weakly_canonical(job.input)};
  for (io::OutputFile& file : streamed.empty() ? stage_meshes(job, mesh) : std::move(streamed)) {
    add(std::move(file));
  }
  if (job.point_map) {
    job.on_progress("writing " + job.point_map->string());
    add_unless_unread(stage_point_map(job, mesh, report.points->receipts, labels));
  }
  report.seconds.write += stopwatch.seconds();
  if (job.report) {
    io::OutputFile file(*job.report);
    file.write(report.json());
    add_unless_unread(std::move(file));
  }
  job.commit(files);
}

}  // namespace tetrefine::job
