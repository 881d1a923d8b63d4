#include "round_series.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "diagnostics.hpp"
#include "stopwatch.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::app {
namespace {

namespace fs = std::filesystem;

std::string file_of(std::size_t time_step) { return fmt::format("round_{:04}.vtu", time_step); }

std::string xml_attribute(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    switch (character) {
      case '&':
        escaped += "&amp;";
        break;
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '"':
        escaped += "&quot;";
        break;
      // A parser would turn these into spaces.
      case '\t':
        escaped += "&#9;";
        break;
      case '\n':
        escaped += "&#10;";
        break;
      case '\r':
        escaped += "&#13;";
        break;
      default:
        escaped += character;
    }
  }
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

/// On the file system of the series' folder, so that files can be renamed into that.
fs::path make_staging_folder(const fs::path& folder) {
  std::string name = (fs::exists(folder) ? folder : folder.parent_path()) / ".tetrefine-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(fmt::format("{}: cannot be written: {}", folder.string(),
                            std::generic_category().message(errno)));
  }
  return name;
}

/// New vertices follow the old ones.
Field won_field(std::size_t old_vertices, std::size_t vertices) {
  Field::Integers won(std::min(old_vertices, vertices), 0);
  won.resize(vertices, 1);
  return {.name = "won", .values = std::move(won)};
}

}  // namespace

RoundSeries::RoundSeries(fs::path collection, io::WriteOptions encoding)
    : collection_(std::move(collection)),
      encoding_(std::move(encoding)),
      staging_(make_staging_folder(folder_of(collection_))) {}

RoundSeries::~RoundSeries() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

fs::path RoundSeries::folder_of(const fs::path& collection) {
  return collection.parent_path() / (collection.stem().string() + "_files");
}

void RoundSeries::check(const fs::path& collection) {
  const fs::path folder = folder_of(collection);
  if (fs::exists(folder)) io::check_mesh_output(folder / file_of(0));
}

void RoundSeries::add(const Mesh& mesh) {
  const Stopwatch stopwatch;
  MeshData data = mesh.to_host();
  // ParaView would draw stored triangles over the cells, and their tags would hide the regions.
  for (int dimension = 0; dimension < 3; ++dimension) data.elements(dimension) = {};
  std::ignore = add_diagnostics(mesh, data);

  const std::size_t vertices = data.vertices.size();
  std::erase_if(data.point_fields, [](const Field& field) { return field.name == "won"; });
  data.point_fields.push_back(won_field(time_steps_ == 0 ? vertices : old_vertices_, vertices));
  old_vertices_ = vertices;

  io::write_mesh(staging_ / file_of(time_steps_++), data, encoding_);
  seconds_ += stopwatch.seconds();
}

void RoundSeries::commit() {
  const fs::path folder = folder_of(collection_);
  io::OutputFile collection(collection_);
  collection.write(collection_text(folder.filename(), time_steps_));
  fs::create_directory(folder);
  for (std::size_t step = 0; step < time_steps_; ++step) {
    fs::rename(staging_ / file_of(step), folder / file_of(step));
  }
  collection.commit();
}

}  // namespace tetrefine::app
