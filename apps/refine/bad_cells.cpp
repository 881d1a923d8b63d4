#include "bad_cells.hpp"

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "encoding.hpp"
#include "tetrefine/io.hpp"
#include "text.hpp"

namespace tetrefine::app {
namespace {

/// The file's numbers for the chosen elements or vertices, or their positions if it has none.
Field number_field(std::string name, const std::vector<std::int64_t>& numbers,
                   const std::vector<Index>& chosen) {
  Field::Integers values;
  for (const Index position : chosen) {
    values.push_back(numbers.empty() ? std::int64_t{position} : numbers[position]);
  }
  return {.name = std::move(name), .values = std::move(values)};
}

/// The given cells alone, with their regions and the numbers that the input has for them.
MeshData extract_cells(const MeshData& mesh, const std::vector<Index>& cells) {
  MeshData part{.order = mesh.order, .tags = mesh.tags, .groups = mesh.groups};
  std::vector<Index> new_to_old;
  std::unordered_map<Index, Index> old_to_new;
  const std::size_t width = mesh.nodes_per_element(3);
  for (const Index cell : cells) {
    for (std::size_t node = 0; node < width; ++node) {
      const Index vertex = mesh.cells.nodes[cell * width + node];
      const auto [entry, is_new] = old_to_new.try_emplace(vertex, new_to_old.size());
      if (is_new) new_to_old.push_back(vertex);
      part.cells.nodes.push_back(entry->second);
    }
    if (!mesh.cells.tags.empty()) part.cells.tags.push_back(mesh.cells.tags[cell]);
  }
  for (const Index vertex : new_to_old) part.vertices.push_back(mesh.vertices[vertex]);
  part.cells.fields = {number_field("cell", {}, cells),
                       number_field("element", mesh.cells.numbers, cells)};
  part.point_fields = {number_field("node", mesh.vertex_numbers, new_to_old)};
  return part;
}

}  // namespace

void refuse_mesh(const Options& options, const MeshData& mesh, const InvalidMesh& refusal) {
  const std::string cells = counted(refusal.cells().size(), "offending cell");
  if (!options.bad_cells) {
    throw InvalidInput(fmt::format("{}\nUse --bad-cells FILE.vtu to look at the {} in ParaView.",
                                   refusal.what(), cells));
  }
  io::write_mesh(*options.bad_cells, extract_cells(mesh, refusal.cells()), encoding_of(options));
  throw InvalidInput(fmt::format("{}\n--bad-cells wrote the {} to {}.", refusal.what(), cells,
                                 options.bad_cells->string()));
}

}  // namespace tetrefine::app
