#include "engine/job/outputs/round_series.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/job/common/stopwatch.hpp"
#include "engine/job/outputs/outputs.hpp"

std::filesystem::path tetrefine::folder_of_rounds(const std::filesystem::path& rounds) {
  return rounds.parent_path() / (rounds.stem().string() + "_files");
}

namespace tetrefine::job {
namespace {

namespace fs = std::filesystem;

std::string file_of(std::size_t time_step) { return fmt::format("round_{:04}.vtu", time_step); }

std::string xml_attribute(std::string_view text) {
  // A parser would turn the last three into spaces.
  const std::map<char, std::string> entities{{'&', "&amp;"},  {'<', "&lt;"},  {'>', "&gt;"},
                                             {'"', "&quot;"}, {'\t', "&#9;"}, {'\n', "&#10;"},
                                             {'\r', "&#13;"}};
  std::string escaped;
  for (const char c : text) escaped += entities.contains(c) ? entities.at(c) : std::string{c};
  return escaped;
}

std::string collection_text(const fs::path& folder_name, std::size_t time_steps) {
  std::string text =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n  <Collection>\n";
  for (std::size_t step = 0; step < time_steps; ++step) {
    text += fmt::format("    <DataSet timestep=\"{}\" part=\"0\" file=\"{}\"/>\n", step,
                        xml_attribute((folder_name / file_of(step)).string()));
  }
  return text + "  </Collection>\n</VTKFile>\n";
}

/// New vertices follow the old ones.
Field won_field(std::size_t old_vertices, std::size_t vertices) {
  Field::Integers won(std::min(old_vertices, vertices), 0);
  won.resize(vertices, 1);
  return {.name = "won", .values = std::move(won), .kind = FieldKind::diagnostic};
}

}  // namespace

RoundSeries::RoundSeries(fs::path collection, io::WriteOptions encoding)
    : collection_(std::move(collection)),
      encoding_(std::move(encoding)),
      folder_(folder_of_rounds(collection_)) {
  std::error_code error;
  is_folder_new_ = fs::create_directory(folder_, error);
  if (error) throw Error(folder_.string() + ": cannot be written: " + error.message());
}

RoundSeries::~RoundSeries() {
  time_steps_.clear();
  std::error_code not_empty;
  if (is_folder_new_) fs::remove(folder_, not_empty);
}

void RoundSeries::check(const fs::path& collection) {
  const fs::path folder = folder_of_rounds(collection);
  if (fs::exists(folder)) io::check_mesh_output(folder / file_of(0));
}

void RoundSeries::add(const Mesh& mesh) {
  const Stopwatch stopwatch;
  MeshData data = mesh.to_host();
  // ParaView would draw stored triangles over the cells, and their tags would hide the regions.
  for (int dimension = 0; dimension < 3; ++dimension) data.elements(dimension) = {};
  add_diagnostics(mesh, data);

  const std::size_t vertices = data.vertices.size();
  std::erase_if(data.point_fields, [](const Field& field) { return field.name == "won"; });
  data.point_fields.push_back(won_field(time_steps_.empty() ? vertices : old_vertices_, vertices));
  old_vertices_ = vertices;

  const fs::path path = folder_ / file_of(time_steps_.size());
  time_steps_.push_back(std::move(io::stage_mesh(path, data, encoding_).front()));
  time_steps_.back().finish();
  seconds_ += stopwatch.seconds();
}

std::vector<io::OutputFile> RoundSeries::stage() {
  const std::string text = collection_text(folder_.filename(), time_steps_.size());
  std::vector<io::OutputFile> files = std::move(time_steps_);
  files.emplace_back(collection_).write(text);
  return files;
}

}  // namespace tetrefine::job
