#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/files/companions.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/notes.hpp"
#include "common/mesh/region_field.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "medit/output.hpp"
#include "medit/solution.hpp"

namespace tetrefine::io {
namespace medit {
namespace {

/// The field that gives the vertices' references, if there is one that can.
const Field* find_references(const MeshData& mesh) {
  const Field* field = find_scalar(mesh.point_fields, reference_field);
  return field != nullptr && as_labels(*field) ? field : nullptr;
}

std::vector<std::int32_t> vertex_references(const MeshData& mesh) {
  std::vector<std::int32_t> references(mesh.vertices.size());
  if (const Field* field = find_references(mesh)) references = *as_labels(*field);
  for (std::size_t point = 0; point < mesh.points.nodes.size(); ++point) {
    const std::int32_t region = region_of(mesh, 0, point);
    if (region != 0) references[mesh.points.nodes[point]] = region;
  }
  return references;
}

void write_vertices(Output& output, const MeshData& mesh) {
  const std::vector<std::int32_t> references = vertex_references(mesh);
  output.begin_section(vertices_keyword, references.size(), (3 * 8 + 4) * references.size());
  for (std::size_t vertex = 0; vertex < references.size(); ++vertex) {
    const auto [x, y, z] = mesh.vertices[vertex];
    for (const double value : {x, y, z}) output.add(value);
    output.integer(references[vertex]);
    output.end_row();
  }
}

void write_elements(Output& output, const MeshData& mesh, const Shape& shape) {
  const std::size_t count = mesh.element_count(shape.dimension);
  if (count == 0) return;
  output.begin_section(shape.keyword, count, 4 * (shape.node_count + 1) * count);
  const Index* node = mesh.elements(shape.dimension).nodes.data();
  for (std::size_t element = 0; element < count; ++element) {
    for (std::size_t i = 0; i < shape.node_count; ++i) output.integer(*node++ + 1);
    output.integer(region_of(mesh, shape.dimension, element));
    output.end_row();
  }
}

/// The positions of the marked elements, or of the vertices of marked points.
std::vector<Index> find_marked(const MeshData& mesh, const Mark& mark) {
  const Elements& elements = mesh.elements(mark.dimension);
  const Field* field = find_scalar(elements.fields, mark.field);
  if (field == nullptr && &mark != &corners_mark) return {};
  std::vector<Index> marked;
  for (Index i = 0; i < mesh.element_count(mark.dimension); ++i) {
    const auto is_set = [i](const auto& values) { return values[i] > 0; };
    if (field != nullptr && !std::visit(is_set, field->values)) continue;
    marked.push_back(mark.dimension == 0 ? elements.nodes[i] : i);
  }
  return marked;
}

void write_mark(Output& output, const Mark& mark, const std::vector<Index>& marked) {
  if (marked.empty()) return;
  output.begin_section(mark.keyword, marked.size(), 4 * marked.size());
  for (const Index position : marked) {
    output.integer(position + 1);
    output.end_row();
  }
}

/// Makes the inserted vertices required, so that Mmg keeps them too. Returns the notes by which the
/// reader tells them from points.
std::string require_inserted(const MeshData& mesh, const NodeNumbers& numbers,
                             std::vector<Index>& required) {
  std::vector<bool> is_point(mesh.vertices.size());
  for (const Index vertex : required) is_point[vertex] = true;
  std::vector<Index> both;
  for (const Index vertex : mesh.inserted_vertices)
    (is_point[vertex] ? both : required).push_back(vertex);
  return node_notes("inserted", mesh.inserted_vertices, numbers) +
         node_notes("required", both, numbers);
}

void write_mesh_file(OutputFile& target, bool is_binary, const MeshData& mesh,
                     const NodeNumbers& numbers) {
  std::size_t bytes = (3 * 8 + 4) * mesh.vertices.size() + 4 * mesh.inserted_vertices.size();
  for (int dimension = 0; dimension <= 3; ++dimension) {
    // The nodes, a reference and two marks.
    bytes += 4 * (mesh.nodes_per_element(dimension) + 3) * mesh.element_count(dimension);
  }
  Output output(target, is_binary, bytes);
  write_vertices(output, mesh);
  for (const Shape& shape : shapes) {
    if (shape.other_shape.empty() && shape.node_count == mesh.nodes_per_element(shape.dimension)) {
      write_elements(output, mesh, shape);
    }
  }
  std::string notes;
  for (const Mark& mark : marks) {
    std::vector<Index> marked = find_marked(mesh, mark);
    if (&mark == &required_vertices_mark) notes = require_inserted(mesh, numbers, marked);
    write_mark(output, mark, marked);
  }
  output.finish(notes);
}

bool is_mark(const Field& field, int dimension) {
  return field.width == 1 && std::ranges::any_of(marks, [&](const Mark& mark) {
           return mark.dimension == dimension && mark.field == field.name;
         });
}

/// The fields that the mesh file does not hold.
Solution gather_solution(const MeshData& mesh) {
  Solution solution;
  const Field* references = find_references(mesh);
  for (const Field& field : mesh.point_fields) {
    if (&field != references) solution[0].push_back(&field);
  }
  for (int dimension = 1; dimension <= 3; ++dimension) {
    for (const Field& field : mesh.elements(dimension).fields) {
      if (!is_mark(field, dimension)) solution[dimension].push_back(&field);
    }
  }
  return solution;
}

void warn_of_losses(const FileContext& file, const MeshData& mesh) {
  std::vector<std::string> lost;
  const auto add = [&](std::string_view what, const std::vector<std::string>& items) {
    if (!items.empty()) lost.push_back(fmt::format("{} ({})", what, listed(items)));
  };
  std::vector<std::string> names, overlaps, fields;
  for (const Group& group : mesh.groups) names.push_back(excerpt(group.name));
  for (const Tag& tag : mesh.tags) {
    for (std::size_t i = 1; i < tag.groups.size(); ++i) {
      const std::string overlap = fmt::format("{} under {}", tag.groups[i], tag.region());
      if (std::ranges::count(overlaps, overlap) == 0) overlaps.push_back(overlap);
    }
  }
  for (const Field& field : mesh.points.fields) {
    if (!is_mark(field, 0)) fields.push_back(excerpt(field.name));
  }
  add("the names of groups", names);
  add("all but the lowest group where they overlap", overlaps);
  add("the fields of tagged points", fields);
  if (has_entities(mesh)) lost.emplace_back("the elementary entities");
  if (!lost.empty()) file.warn("left out what the format cannot hold: {}", listed(lost));
}

}  // namespace
}  // namespace medit

std::vector<OutputFile> stage_medit(const FileContext& file, const MeshData& mesh,
                                    const WriteOptions& options) {
  const bool is_binary = file.extension() == ".meshb";
  const medit::Solution solution = medit::gather_solution(mesh);
  const FileContext companion(medit::own_solution(file), options.on_warning);
  const bool has_fields = solution != medit::Solution{};
  const std::string_view blank = medit::blank_file(is_binary);
  if (has_fields) {
    check_filling(file, companion.path(), mesh.provenance, medit::solution_signature, blank);
  } else {
    check_emptying(file, companion.path(), mesh.provenance, blank);
  }

  std::vector<OutputFile> outputs;
  medit::write_mesh_file(outputs.emplace_back(file.path()), is_binary, mesh,
                         NodeNumbers(file.path(), mesh));
  medit::warn_of_losses(file, mesh);
  if (!has_fields) {
    const auto stale = medit::find_solution(file);
    if (!stale) return outputs;
    companion.warn("written with no fields, so that the earlier {} is not taken for this mesh's",
                   stale->filename().string());
  }
  medit::warn_of_changes(companion, solution);
  medit::write_solution(outputs.emplace_back(companion.path()), is_binary, mesh, solution);
  return outputs;
}

}  // namespace tetrefine::io
