#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/files/companions.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/notes.hpp"
#include "common/mesh/region_field.hpp"
#include "common/records/records.hpp"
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

void write_elements(Output& output, const MeshData& mesh, int block) {
  const std::size_t count = count_of(mesh, block), width = width_of(mesh, block);
  if (count == 0) return;
  const Shape& shape = *written_type(shapes, mesh, block);
  output.begin_section(shape.keyword, count, 4 * (width + 1) * count);
  const Index* nodes = elements_of(mesh, block).nodes.data();
  for (std::size_t element = 0; element < count; ++element, nodes += width) {
    for (std::size_t i = 0; i < width; ++i) output.integer(nodes[shape.order.place(i)] + 1);
    output.integer(region_of(mesh, block, element));
    output.end_row();
  }
}

/// The positions of the marked elements, or of the vertices of marked points.
std::vector<Index> find_marked(const MeshData& mesh, const Mark& mark) {
  const std::optional<int> block = block_of(mesh, mark.owner);
  if (!block) return {};
  const Elements& elements = elements_of(mesh, *block);
  const Field* field = find_scalar(elements.fields, mark.field);
  if (field == nullptr && &mark != &corners_mark) return {};
  std::vector<Index> marked;
  for (Index i = 0; i < count_of(mesh, *block); ++i) {
    const auto is_set = [i](const auto& values) { return values[i] > 0; };
    if (field != nullptr && !std::visit(is_set, field->values)) continue;
    marked.push_back(mark.owner == 0 ? elements.nodes[i] : i);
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
  for (int block = 0; block < block_count(mesh); ++block) {
    // The nodes, a reference and two marks.
    bytes += 4 * (width_of(mesh, block) + 3) * count_of(mesh, block);
  }
  Output output(target, is_binary, bytes);
  write_vertices(output, mesh);
  for (const int block : blocks_in(mesh, {1, 2, 3})) write_elements(output, mesh, block);
  std::string notes;
  for (const Mark& mark : marks) {
    std::vector<Index> marked = find_marked(mesh, mark);
    if (&mark == &required_vertices_mark) notes = require_inserted(mesh, numbers, marked);
    write_mark(output, mark, marked);
  }
  output.finish(notes + period_notes(mesh, note_prefix));
}

bool is_mark(const Field& field, int owner) {
  return field.width == 1 && std::ranges::any_of(marks, [&](const Mark& mark) {
           return mark.owner == owner && mark.field == field.name;
         });
}

/// The fields that the mesh file does not hold.
Solution gather_solution(const MeshData& mesh) {
  Solution solution;
  const Field* references = find_references(mesh);
  for (const Field& field : mesh.point_fields) {
    if (&field != references) solution[0].push_back(&field);
  }
  for (int owner = 1; owner < owner_count; ++owner) {
    const std::optional<int> block = block_of(mesh, owner);
    if (!block) continue;
    for (const Field& field : elements_of(mesh, *block).fields) {
      if (!is_mark(field, owner)) solution[owner].push_back(&field);
    }
  }
  return solution;
}

/// The first block with elements of the same shape, and if `and_width` of as many nodes.
int first_like(const MeshData& mesh, int block, bool and_width) {
  int first = 1;
  while (first < block &&
         (shape_of(mesh, first) != shape_of(mesh, block) || count_of(mesh, first) == 0 ||
          (and_width && width_of(mesh, first) != width_of(mesh, block))))
    ++first;
  return first;
}

/// Moves a block's elements to the end of an earlier one. Only the fields that both have stay.
void join_blocks(const FileContext& file, MeshData& mesh, int first, int block) {
  if (std::ranges::count(mesh.tags, Tag{}) == 0) mesh.tags.emplace_back();
  const auto blank = static_cast<Index>(std::ranges::find(mesh.tags, Tag{}) - mesh.tags.begin());
  for (const int each : {first, block})
    elements_of(mesh, each).tags.resize(count_of(mesh, each), blank);
  Elements& all = elements_of(mesh, first);
  const Elements more = std::exchange(elements_of(mesh, block), {});
  append(all.nodes, more.nodes);
  append(all.tags, more.tags);
  const std::size_t most = std::max(all.fields.size(), more.fields.size());
  for (Field& field : std::exchange(all.fields, {})) {
    const auto same = std::ranges::find(more.fields, field.name, &Field::name);
    if (same == more.fields.end() || same->width != field.width ||
        same->values.index() != field.values.index())
      continue;
    std::visit(
        [&]<typename Values>(Values& values) { append(values, std::get<Values>(same->values)); },
        field.values);
    all.fields.push_back(std::move(field));
  }
  if (all.fields.size() < most)
    file.warn("left out the fields that not every {} has", noun_of(mesh, first));
}

/// A file has one section for each kind of element. Nothing if the mesh has one block for each.
std::optional<MeshData> with_types_joined(const FileContext& file, const MeshData& mesh) {
  std::optional<MeshData> joined;
  for (int block = first_other_block; block < block_count(mesh); ++block) {
    const int first = first_like(mesh, block, true);
    if (first == block || count_of(mesh, block) == 0) continue;
    if (!joined) joined = mesh;
    join_blocks(file, *joined, first, block);
  }
  return joined;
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
  for (int block = first_other_block; block < block_count(mesh); ++block) {
    if (first_like(mesh, block, false) == block || elements_of(mesh, block).fields.empty())
      continue;
    lost.push_back(fmt::format("the fields of each {} of {} nodes", noun_of(mesh, block),
                               width_of(mesh, block)));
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
  if (const auto joined = medit::with_types_joined(file, mesh))
    return stage_medit(file, *joined, options);
  check_written_types(file, medit::shapes, mesh);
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
  medit::write_solution(outputs.emplace_back(companion.path()), is_binary, solution);
  return outputs;
}

}  // namespace tetrefine::io
