#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include <strings.h>

#include "tests/fuzz/targets.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::fuzz {
namespace {

namespace fs = std::filesystem;

/// The names of an input's files, in order. The first is the one that is read.
std::vector<std::string> file_names(std::string_view target, std::string_view input) {
  static const std::map<std::string_view, std::vector<std::string>> names{
      {"gmsh", {"a.msh"}},
      {"medit", {"a.mesh", "a.sol"}},
      {"tetgen", {"a.node", "a.ele", "a.face", "a.edge"}},
      {"abaqus", {"a.inp", "b.inp", "c.inp"}},
      {"abaqus_deck", {"a.inp", "b.inp"}},
      {"calculix", {"a.frd"}},
      {"su2", {"a.su2"}},
      {"xdmf", {"a.xdmf"}},
      {"exodus", {"a.exo"}},
      {"cgns", {"a.cgns"}},
      {"vtk_legacy", {"a.vtk"}},
      {"vtk_xml", {"a.vtu"}},
      {"vtk_xml_pieces", {"all.pvtu", "a.vtu", "b.vtu"}},
      {"table", {"a.csv"}},
      {"ply", {"a.ply"}},
      {"npy", {"a.npy"}}};
  if (target == "vtk_xml" && input.find("PolyData") != input.npos) return {"a.vtp"};
  return names.at(target);
}

/// Spoils every way to spell the format HDF, so that the arrays are in the XML.
std::string without_hdf(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\0' || text.compare(i, 2, "&#") == 0 || ::strncasecmp(&text[i], "hdf", 3) == 0)
      text[i] = '_';
  }
  return text;
}

/// Spoils every way to spell a slash, so that a file can name only those beside it.
std::string confined(std::string text, const fs::path& name) {
  if (name.extension() == ".xdmf") return without_hdf(std::move(text));
  const bool is_xml = name.extension() == ".pvtu";
  if (!is_xml && name.extension() != ".inp") return text;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // No attribute can hold the start of a closing tag.
    if (is_xml && text.compare(i, 2, "</") == 0)
      ++i;
    else if (text[i] == '/' || text[i] == '\\' || (is_xml && (text[i] == '&' || text[i] == '\0')))
      text[i] = '_';
  }
  return text;
}

class Folder {
 public:
  Folder() : path_((fs::temp_directory_path() / "tetrefine-fuzz-XXXXXX").string()) {
    require(::mkdtemp(path_.data()) != nullptr, "a temporary folder can be made");
  }
  ~Folder() { fs::remove_all(path_); }

  /// Returns the path of the first file.
  fs::path fill(const std::vector<std::string>& names, std::string_view input) {
    for (const fs::path& file : files_) fs::remove(file);
    files_.clear();
    for (const std::string& name : names) {
      const std::size_t end = &name == &names.back() ? input.npos : input.find(file_break);
      std::ofstream(files_.emplace_back(fs::path(path_) / name), std::ios::binary)
          << confined(std::string(input.substr(0, end)), name);
      if (end == input.npos) break;
      input.remove_prefix(end + file_break.size());
    }
    return files_.front();
  }

 private:
  std::string path_;
  std::vector<fs::path> files_;
};

void check_fields(const std::vector<Field>& fields, std::size_t rows) {
  for (const Field& field : fields) {
    const std::size_t size = std::visit([](const auto& v) { return v.size(); }, field.values);
    const auto width = static_cast<std::size_t>(field.width);
    require(width >= 1 && width <= max_field_width, "a field's width is in range");
    require(size == rows * width, "a field has a row for each owner");
  }
}

void check_points(const std::vector<Point>& points) {
  for (const auto [x, y, z] : points) {
    for (const double value : {x, y, z}) {
      require(std::abs(value) <= max_coordinate, "coordinates are in range");
    }
  }
}

template <typename Values>
void check_optional(const Values& values, std::size_t count) {
  require(values.empty() || values.size() == count, "an optional array is empty or complete");
}

void check(const MeshData& mesh) {
  require(mesh.element_count(3) > 0, "a mesh has cells");
  check_points(mesh.vertices);
  check_optional(mesh.vertex_numbers, mesh.vertices.size());
  check_fields(mesh.point_fields, mesh.vertices.size());
  const auto check_elements = [&](const Elements& elements, std::size_t width) {
    const auto& [nodes, tags, numbers, fields] = elements;
    const std::size_t count = nodes.size() / width;
    require(nodes.size() == count * width, "elements are whole");
    for (const Index node : nodes) require(node < mesh.vertices.size(), "nodes exist");
    for (const Index tag : tags) require(tag < mesh.tags.size(), "tags exist");
    check_optional(tags, count);
    check_optional(numbers, count);
    check_fields(fields, count);
  };
  for (int dimension = 0; dimension <= 3; ++dimension) {
    check_elements(mesh.elements(dimension), mesh.nodes_per_element(dimension));
  }
  for (const OtherCells& cells : mesh.others) check_elements(cells.elements, cells.nodes_per_cell);
  for (const Period& period : mesh.periods) {
    for (const auto& pair : period.pairs)
      require(std::ranges::max(pair) < mesh.vertices.size(), "pairs exist");
  }
  for (const Tag& tag : mesh.tags) require(std::ranges::is_sorted(tag.groups), "groups ascend");
}

void check(const io::PointCloud& cloud) {
  check_points(cloud.points);
  check_optional(cloud.lines, cloud.points.size());
  check_fields(cloud.fields, cloud.points.size());
  for (const io::Labels& labels : cloud.labels) {
    require(labels.values.size() == cloud.points.size(), "each point has its label");
  }
}

void ignore(const std::string& /*warning*/) {}

/// Writes a deck for its own mesh, in which a cell and one of its nodes may pass for new ones.
void rewrite_deck(const fs::path& path, std::size_t length) {
  MeshData mesh = io::read_mesh(path, {.linear = length % 5 == 0, .on_warning = ignore});
  check(mesh);
  if (mesh.provenance.deck == nullptr) return;
  const Index node = mesh.cells.nodes.back();
  mesh.inserted_vertices = {node};
  const auto renew = [](std::int64_t& number, std::int64_t highest) {
    if (highest < INT64_MAX) number = highest + 1;
  };
  if (length % 2 == 0) renew(mesh.vertex_numbers[node], mesh.provenance.highest_vertex_number);
  if (length % 3 == 0) renew(mesh.cells.numbers.back(), mesh.provenance.highest_element_number);
  const fs::path output = path.parent_path() / "out.inp";
  fs::remove(output);
  io::write_mesh(output, mesh, {.on_warning = ignore});
  try {
    check(io::read_mesh(output, {.on_warning = ignore}));
  } catch (const InvalidInput& error) {
    throw std::logic_error(std::string("a written deck is refused: ") + error.what());
  }
}

/// The options follow from the input's length, so that an input is no more than its files.
void read_and_check(const fs::path& path, std::size_t length) {
  if (io::is_point_file(path)) {
    io::PointOptions options{.on_warning = ignore};
    if (length % 8 == 1) options.columns = {"2", "4", "3"};
    if (length % 8 == 2) options.columns = {"x", "north", "3"};
    return check(io::read_points(path, options));
  }
  io::ReadOptions options{
      .linear = length % 3 == 0, .tets_only = length % 2 == 0, .on_warning = ignore};
  if (length % 7 == 0) options.region_field = length % 5 < 3 ? "parent" : "cell_sol";
  options.mesh_only = length % 5 == 0;
  check(io::read_mesh(path, options));
}

}  // namespace

void run_reader(std::string_view target, std::string_view input) {
  static Folder folder;
  try {
    const fs::path path = folder.fill(file_names(target, input), input);
    (target == "abaqus_deck" ? rewrite_deck : read_and_check)(path, input.size());
  } catch (const InvalidInput& error) {
    require(std::string_view(error.what()).find("tetrefine-fuzz-") != std::string_view::npos,
            "a message names the file");
  }
}

}  // namespace tetrefine::fuzz
