#include <algorithm>
#include <utility>

#include "common/files/companions.hpp"
#include "common/mesh/cell_faces.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/notes.hpp"
#include "common/records/sink.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "tetgen/layout.hpp"
#include "tetgen/markers.hpp"

namespace tetrefine::io {
namespace tetgen {
namespace {

using Attributes = std::vector<const Field*>;

bool holds_markers(const Field& field) {
  const auto* values = std::get_if<Field::Integers>(&field.values);
  const auto fits = [](std::int64_t value) { return std::in_range<std::int32_t>(value); };
  return field.name == marker_field && field.width == 1 && values != nullptr &&
         std::ranges::all_of(*values, fits);
}

/// True for the attribute that the regions were read from, which need not be written twice.
bool repeats_regions(const MeshData& mesh, const Field& field) {
  const auto equal = [&](const auto& values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] != region_of(mesh, 3, i)) return false;
    }
    return true;
  };
  return field.name.starts_with("attribute") && field.width == 1 && std::visit(equal, field.values);
}

bool has_groups(const MeshData& mesh, int dimension) {
  const auto has_region = [&](Index tag) { return mesh.tags[tag].region() != 0; };
  return std::ranges::any_of(mesh.elements(dimension).tags, has_region);
}

bool is_needed(const MeshData& mesh, int dimension) {
  return dimension == 0 || dimension == 3 || mesh.element_count(dimension) > 0;
}

int count_columns(const Attributes& attributes) {
  int columns = 0;
  for (const Field* field : attributes) columns += field->width;
  return columns;
}

void add_attributes(Rows& rows, const Attributes& attributes, std::size_t row) {
  for (const Field* field : attributes) {
    const auto width = static_cast<std::size_t>(field->width);
    const auto add = [&](const auto& values) {
      for (std::size_t i = 0; i < width; ++i) rows.add(values[row * width + i]);
    };
    std::visit(add, field->values);
  }
}

/// Notes come last, where even a reader that knows no comments never looks.
void write_notes(Sink& sink, const MeshData& mesh, int dimension, const Attributes& attributes) {
  for (const Field* field : attributes) sink.write(field_notes(note_prefix, *field));
  for (const Group& group : mesh.groups) {
    if (group.dimension != dimension) continue;
    sink.print("{}group {} {}\n", note_prefix, group.number, printable(group.name));
  }
}

void write_nodes(Sink& sink, const MeshData& mesh, const NodeNumbers& numbers) {
  Attributes attributes;
  Field::Integers markers;
  for (const Field& field : mesh.point_fields) {
    if (markers.empty() && holds_markers(field)) {
      markers = settle_markers(mesh, std::get<Field::Integers>(field.values));
    } else {
      attributes.push_back(&field);
    }
  }
  const bool marks_only_points = markers.empty() && has_groups(mesh, 0);
  if (marks_only_points) markers = settle_markers(mesh, Field::Integers(mesh.vertices.size()));

  sink.print("{} 3 {} {}\n", mesh.vertices.size(), count_columns(attributes),
             markers.empty() ? 0 : 1);
  sink.write_rows(mesh.vertices.size(), [&](Rows& rows, Index node) {
    const Point& point = mesh.vertices[node];
    rows.add(numbers.of(node));
    for (const double value : {point.x, point.y, point.z}) rows.add(value);
    add_attributes(rows, attributes, node);
    if (!markers.empty()) rows.add(markers[node]);
  });
  if (marks_only_points) sink.print("{}points\n", note_prefix);
  write_notes(sink, mesh, 0, attributes);
  sink.write(node_notes("inserted", mesh.inserted_vertices, numbers));
  sink.write(period_notes(mesh, note_prefix));
}

void write_rows(Sink& sink, const MeshData& mesh, int dimension, std::int64_t first,
                const Attributes& attributes, bool with_regions) {
  const std::size_t size = mesh.nodes_per_element(dimension), count = mesh.element_count(dimension);
  sink.write_rows(count, [&](Rows& rows, Index element) {
    const Index* nodes = &mesh.elements(dimension).nodes[element * size];
    rows.add(first + element);
    for (std::size_t i = 0; i < size; ++i) rows.add(first + nodes[place_of_column(dimension, i)]);
    add_attributes(rows, attributes, element);
    if (with_regions) rows.add(region_of(mesh, dimension, element));
  });
  write_notes(sink, mesh, dimension, attributes);
}

void write_cells(Sink& sink, const MeshData& mesh, std::int64_t first) {
  Attributes attributes;
  for (const Field& field : mesh.cells.fields) attributes.push_back(&field);
  const bool has_regions = has_groups(mesh, 3);
  const bool adds_column =
      has_regions && (attributes.empty() || !repeats_regions(mesh, *attributes.back()));
  sink.print("{} {} {}\n", mesh.element_count(3), mesh.nodes_per_element(3),
             count_columns(attributes) + adds_column);
  write_rows(sink, mesh, 3, first, attributes, adds_column);
  if (has_regions) sink.print("{}regions\n", note_prefix);
}

void write_marked_elements(Sink& sink, const MeshData& mesh, int dimension, std::int64_t first) {
  const bool has_markers = has_groups(mesh, dimension);
  sink.print("{} {}\n", mesh.element_count(dimension), has_markers ? 1 : 0);
  write_rows(sink, mesh, dimension, first, {}, has_markers);
}

/// For each cell, the one opposite each corner, or -1.
void write_neighbours(Sink& sink, const MeshData& mesh, std::int64_t first) {
  constexpr std::array<std::size_t, 4> side_to_corner{3, 2, 0, 1};
  std::vector<std::array<Index, 4>> neighbours(mesh.element_count(3),
                                               {no_index, no_index, no_index, no_index});
  CellFaces(mesh, std::vector<bool>(mesh.vertices.size(), true))
      .for_each([&](CellFaces::Sides sides) {
        if (sides.size() != 2) return;
        neighbours[sides[0].cell][side_to_corner[sides[0].side]] = sides[1].cell;
        neighbours[sides[1].cell][side_to_corner[sides[1].side]] = sides[0].cell;
      });
  sink.print("{} 4\n", neighbours.size());
  sink.write_rows(neighbours.size(), [&](Rows& rows, Index cell) {
    rows.add(first + cell);
    for (const Index other : neighbours[cell]) rows.add(other == no_index ? -1 : first + other);
  });
}

void check_companions(const FileContext& file, const MeshData& mesh) {
  for (int dimension = 0; dimension <= 3; ++dimension) {
    const auto path = companion(file.path(), extensions[static_cast<std::size_t>(dimension)]);
    if (is_needed(mesh, dimension)) {
      check_filling(file, path, mesh.provenance);
    } else {
      check_emptying(file, path, mesh.provenance, "0 0\n");
    }
  }
  check_filling(file, companion(file.path(), neighbours_extension), mesh.provenance);
  for (const std::string_view extension : unwritten_extensions) {
    check_emptying(file, companion(file.path(), extension), mesh.provenance);
  }
}

void warn_of_losses(const FileContext& file, const MeshData& mesh) {
  if (std::ranges::any_of(mesh.tags, [](const Tag& tag) { return tag.groups.size() > 1; })) {
    file.warn("the format has no overlapping groups; each element keeps only its lowest");
  }
  if (has_entities(mesh)) file.warn("the format has no elementary entities; they are left out");
  std::vector<std::string> lost;
  for (const int dimension : {2, 1, 0}) {
    for (const Field& field : mesh.elements(dimension).fields) {
      lost.push_back(fmt::format("the field {} on {}s", excerpt(field.name),
                                 simplex_names[static_cast<std::size_t>(dimension)]));
    }
  }
  std::size_t bare_points = 0;
  for (std::size_t i = 0; i < mesh.points.nodes.size(); ++i)
    bare_points += region_of(mesh, 0, i) == 0;
  if (bare_points > 0) lost.push_back(counted(bare_points, "point") + " in no group");
  if (!lost.empty()) file.warn("left out {}, which the format cannot hold", listed(lost));
}

}  // namespace
}  // namespace tetgen

std::vector<OutputFile> stage_tetgen(const FileContext& file, const MeshData& mesh,
                                     const WriteOptions&) {
  using namespace tetgen;
  if (const std::vector<std::string> others = count_other_cells(mesh); !others.empty()) {
    file.fail("the format cannot hold {}; write another, or drop them with {}", listed(others),
              the_option("tets_only"));
  }
  check_companions(file, mesh);
  warn_of_losses(file, mesh);
  const NodeNumbers numbers(file.path(), mesh);
  const std::int64_t first = numbers.of(0);
  std::vector<OutputFile> outputs;
  for (const int dimension : {0, 3, 2, 1}) {
    const auto path = companion(file.path(), extensions[static_cast<std::size_t>(dimension)]);
    // The file of the input is emptied, or it would be read as part of this mesh.
    if (!is_needed(mesh, dimension) && !is_present(path)) continue;
    Sink sink(outputs.emplace_back(path));
    if (dimension == 0) write_nodes(sink, mesh, numbers);
    if (dimension == 3) write_cells(sink, mesh, first);
    if (dimension == 1 || dimension == 2) write_marked_elements(sink, mesh, dimension, first);
    sink.flush();
  }
  if (const auto path = companion(file.path(), neighbours_extension); is_present(path)) {
    Sink sink(outputs.emplace_back(path));
    write_neighbours(sink, mesh, first);
    sink.flush();
  }
  return outputs;
}

}  // namespace tetrefine::io
