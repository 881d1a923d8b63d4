#include <unordered_map>
#include <utility>

#include "engine/job/common/words.hpp"
#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {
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

Message show_bad_cells(const Job& job, const MeshData& mesh, const std::vector<Index>& cells) {
  const std::string count = counted(cells.size(), "offending cell");
  if (!job.bad_cells) {
    return {"\nUse ", "bad_cells", " FILE.vtu to look at the " + count + " in ParaView."};
  }
  io::write_mesh(*job.bad_cells, extract_cells(mesh, cells), job.writing);
  return {"\n", "bad_cells", fmt::format(" wrote the {} to {}.", count, job.bad_cells->string())};
}

}  // namespace tetrefine::job
