#include <algorithm>

#include "common/mesh/element_lookup.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/region_field.hpp"
#include "common/records/number_index.hpp"
#include "common/records/records.hpp"
#include "formats.hpp"
#include "tetgen/layout.hpp"
#include "tetgen/markers.hpp"
#include "tetgen/table.hpp"

namespace tetrefine::io {
namespace tetgen {
namespace {

struct NodeRows {
  std::vector<std::int64_t> numbers;
  std::vector<Point> points;
  std::vector<Field> attributes;
  Field::Integers markers;
  bool has_extra_columns = false;
};

struct CellRows {
  std::vector<std::int64_t> numbers;
  std::vector<std::array<Index, 10>> nodes;
  std::vector<Field> attributes;
  bool has_extra_columns = false;
};

Point read_position(Scanner& scanner) {
  const Point point{scanner.number<double>(), scanner.number<double>(), scanner.number<double>()};
  if (!is_coordinate(point.x) || !is_coordinate(point.y) || !is_coordinate(point.z)) {
    scanner.fail("coordinates must be finite and at most {} in size", max_coordinate);
  }
  return point;
}

Field::Integers read_node_rows(Table& table, std::size_t count, bool has_markers, MeshData& mesh) {
  const auto parse_node = [has_markers, no_rows = mesh.point_fields](Scanner& row, NodeRows& rows) {
    if (rows.numbers.empty()) rows.attributes = no_rows;
    rows.numbers.push_back(row.number<std::int64_t>());
    rows.points.push_back(read_position(row));
    read_attributes(row, rows.attributes);
    if (has_markers) rows.markers.push_back(read_marker(row));
    rows.has_extra_columns |= skip_extra_columns(row);
  };
  Field::Integers markers;
  mesh.vertices.reserve(count);
  mesh.vertex_numbers.reserve(count);
  read_records<NodeRows>(table.scanner(), RecordForm::rows, count, parse_node,
                         [&](const NodeRows& rows) {
                           append(mesh.vertex_numbers, rows.numbers);
                           append(mesh.vertices, rows.points);
                           append_attributes(mesh.point_fields, rows.attributes);
                           append(markers, rows.markers);
                           if (rows.has_extra_columns) table.note_extra_columns();
                         });
  return markers;
}

/// Reads the vertices and their attributes. Returns the markers, if there are any.
Field::Integers read_nodes(Table& table, MeshData& mesh) {
  Scanner& scanner = table.scanner();
  scanner.begin_row();
  const std::size_t count = scanner.checked_count(scanner.number<std::int64_t>(), 8, "node");
  if (const std::int64_t dimension = table.number_or(3); dimension != 3) {
    scanner.fail("the nodes have {} coordinates, and 3 are needed", dimension);
  }
  mesh.point_fields =
      table.attribute_fields(scanner.checked_count(table.number_or(0), 2, "attribute"));
  const bool has_markers = table.number_or(0) != 0;
  table.end_row();

  Field::Integers markers = read_node_rows(table, count, has_markers, mesh);
  table.end_rows(count, "node");
  return markers;
}

/// TetGen lists a face's edges as 12, 02, 01 with -f, and as 01, 12, 02 without. The cells tell.
void order_edge_nodes_of_faces(MeshData& mesh) {
  constexpr std::size_t edge_places[4][4] = {
      {0, 4, 6, 7}, {4, 0, 5, 8}, {6, 5, 0, 9}, {7, 8, 9, 0}};
  const std::vector<Index> cells = find_bounded_cells(mesh, 2);
  for (std::size_t triangle = 0; triangle < cells.size(); ++triangle) {
    if (cells[triangle] == no_index) continue;
    const Index* cell = &mesh.cells.nodes[std::size_t{10} * cells[triangle]];
    Index* face = &mesh.triangles.nodes[6 * triangle];
    const auto corner = [&](int i) { return std::find(cell, cell + 3, face[i % 3]) - cell; };
    const auto edge = [&](int i) { return cell[edge_places[corner(i)][corner(i + 1)]]; };
    const std::array ordered{edge(0), edge(1), edge(2)};
    if (std::is_permutation(ordered.begin(), ordered.end(), face + 3)) {
      std::ranges::copy(ordered, face + 3);
    }
  }
}

class Reader {
 public:
  Reader(const FileContext& file, const ReadOptions& options)
      : file_(file), options_(options), builder_(file, options), mesh_(builder_.mesh()) {}

  MeshData read() && {
    Table nodes(file_.other(path_of(0)));
    Field::Integers markers = read_nodes(nodes, mesh_);
    node_index_ = NumberIndex(nodes.scanner().file(), mesh_.vertex_numbers, "node");
    read_cells();
    for (const int dimension : {2, 1}) {
      if (is_present(path_of(dimension))) read_marked_elements(dimension);
    }
    if (mesh_.order == 2) order_edge_nodes_of_faces(mesh_);
    add_names(nodes, 0);
    mesh_.inserted_vertices = nodes.notes().vertices("inserted", nodes.scanner().file(), mesh_);
    mesh_.periods = nodes.notes().periods(nodes.scanner().file());
    // No other format has an element 0, so all must move up.
    mesh_.provenance.numbers_are_positions =
        !mesh_.cells.numbers.empty() && mesh_.cells.numbers.front() == 0;
    if (!markers.empty()) add_markers(std::move(markers), !nodes.notes().after("points").empty());
    return std::move(builder_).finish();
  }

 private:
  using Nodes = std::array<Index, 10>;

  [[nodiscard]] std::filesystem::path path_of(int dimension) const {
    return companion(file_.path(), extensions[static_cast<std::size_t>(dimension)]);
  }

  void add_names(const Table& table, int dimension) {
    for (Group& group : table.group_names(dimension)) mesh_.groups.push_back(std::move(group));
  }

  void read_element(Scanner& scanner, int dimension, std::size_t count, Nodes& nodes) const {
    for (std::size_t column = 0; column < count; ++column) {
      const auto number = scanner.number<std::int64_t>();
      const Index node = node_index_.find(number);
      if (node == no_index) {
        scanner.fail("node {} is not in {}", number, path_of(0).filename().string());
      }
      nodes[place_of_column(dimension, column)] = node;
    }
  }

  void read_cells() {
    Table table(file_.other(path_of(3)));
    Scanner& scanner = table.scanner();
    scanner.begin_row();
    const std::size_t count =
        scanner.checked_count(scanner.number<std::int64_t>(), 10, "tetrahedron");
    const std::int64_t size = table.number_or(4);
    if (size != 4 && size != 10) scanner.fail("a tetrahedron has 4 or 10 nodes, not {}", size);
    is_second_order_ = size == 10;
    const std::size_t columns = scanner.checked_count(table.number_or(0), 2, "attribute");
    table.end_row();

    const bool notes_regions = !table.notes().after("regions").empty();
    const bool regions_apart = notes_regions && table.named_columns() + 1 == columns;
    std::vector<Field> fields = table.attribute_fields(regions_apart ? columns - 1 : columns);
    if (regions_apart) fields.push_back({"region", 1, Field::Reals()});
    read_cell_rows(table, count, fields);
    table.end_rows(count, "tetrahedron");

    if (columns > 0 && (notes_regions || table.named_columns() != columns))
      take_regions(fields.back());
    if (regions_apart) fields.pop_back();
    mesh_.cells.fields = std::move(fields);
    add_names(table, 3);
  }

  void read_cell_rows(Table& table, std::size_t count, std::vector<Field>& fields) {
    const std::size_t size = is_second_order_ ? 10 : 4;
    const auto parse_cell = [this, size, no_rows = fields](Scanner& row, CellRows& rows) {
      if (rows.numbers.empty()) rows.attributes = no_rows;
      rows.numbers.push_back(row.number<std::int64_t>());
      read_element(row, 3, size, rows.nodes.emplace_back());
      read_attributes(row, rows.attributes);
      rows.has_extra_columns |= skip_extra_columns(row);
    };
    builder_.reserve(3, count);
    read_records<CellRows>(
        table.scanner(), RecordForm::rows, count, parse_cell, [&](const CellRows& rows) {
          const Index tag = builder_.tags().add(0, 0);
          for (std::size_t i = 0; i < rows.numbers.size(); ++i) {
            builder_.add_simplex(3, std::span(rows.nodes[i]).first(size), tag, rows.numbers[i]);
          }
          append_attributes(fields, rows.attributes);
          if (rows.has_extra_columns) table.note_extra_columns();
        });
  }

  void take_regions(const Field& field) {
    const auto regions = as_labels(field);
    if (!regions) return;
    for (std::size_t i = 0; i < regions->size(); ++i) {
      mesh_.cells.tags[i] = builder_.tags().add((*regions)[i], 0);
    }
  }

  void read_marked_elements(int dimension) {
    Table table(file_.other(path_of(dimension)));
    Scanner& scanner = table.scanner();
    const auto corners = static_cast<std::size_t>(dimension) + 1;
    const std::string_view noun = simplex_names[corners - 1];
    scanner.begin_row();
    const std::size_t count = scanner.checked_count(scanner.number<std::int64_t>(), 6, noun);
    const bool has_markers = table.number_or(0) != 0;
    table.end_row();

    const std::size_t full_size = is_second_order_ ? corners * (corners + 1) / 2 : corners;
    for (std::size_t i = 0; i < count; ++i) {
      // With -o2 and -e, TetGen 1.5 announces twice the edges that it lists.
      if (is_second_order_ && dimension == 1 && 2 * i == count && !has_words(scanner, 1)) break;
      scanner.begin_row();
      const auto number = scanner.number<std::int64_t>();
      // TetGen 1.4 lists only the corners, whatever the order.
      const bool is_full = !is_second_order_ || has_words(scanner, full_size + has_markers);
      if (!is_full && !options_.linear) {
        scanner.fail("the {} has only its corners, so the mesh mixes first and second order; {}",
                     noun, the_option("linear", " keeps only the corners"));
      }
      const std::size_t size = is_full ? full_size : corners;
      Nodes nodes{};
      read_element(scanner, dimension, size, nodes);
      const Index tag = builder_.tags().add(has_markers ? read_marker(scanner) : 0, 0);
      builder_.add_simplex(dimension, std::span(nodes).first(size), tag, number);
      if (!scanner.at_row_end()) table.note_extra_columns();
      table.end_row();
    }
    table.end_rows(count, noun);
    add_names(table, dimension);
  }

  static bool has_words(Scanner ahead, std::size_t count) {
    while (count > 0 && !ahead.word().empty()) --count;
    return count == 0;
  }

  void add_markers(Field::Integers markers, bool are_points) {
    // The mesh has no tags of its own until it is finished.
    mesh_.tags = builder_.tags().tags();
    const Field::Integers settled =
        are_points ? Field::Integers(markers.size()) : settle_markers(mesh_, markers);
    mesh_.tags.clear();

    std::vector<bool> stays(markers.size(), !(options_.linear && is_second_order_));
    for (const Index node : mesh_.cells.nodes) stays[node] = true;
    for (Index node = 0; node < markers.size(); ++node) {
      if (markers[node] == settled[node] || !stays[node]) continue;
      const Index tag = builder_.tags().add(static_cast<std::int32_t>(markers[node]), 0);
      builder_.add_simplex(0, {&node, 1}, tag, mesh_.vertex_numbers[node]);
    }
    if (are_points) return;
    mesh_.point_fields.push_back(
        {std::string(marker_field), 1, std::move(markers), FieldKind::boundary_label});
  }

  const FileContext& file_;
  const ReadOptions& options_;
  MeshBuilder builder_;
  MeshData& mesh_;
  NumberIndex node_index_;
  bool is_second_order_ = false;
};

}  // namespace
}  // namespace tetgen

MeshData read_tetgen(const FileContext& file, const ReadOptions& options) {
  file.require_readable();
  return tetgen::Reader(file, options).read();
}

PointCloud read_tetgen_points(const FileContext& file, const PointOptions&) {
  tetgen::Table table(file);
  MeshData mesh;
  Field::Integers markers = tetgen::read_nodes(table, mesh);
  if (!markers.empty()) {
    mesh.point_fields.push_back({std::string(tetgen::marker_field), 1, std::move(markers)});
  }
  return {.points = std::move(mesh.vertices), .fields = std::move(mesh.point_fields)};
}

Paths list_tetgen_files(const FileContext& file, Access) {
  Paths files;
  for (const std::string_view extension : tetgen::extensions) {
    files.push_back(tetgen::companion(file.path(), extension));
  }
  files.push_back(tetgen::companion(file.path(), tetgen::neighbours_extension));
  return files;
}

bool has_tetgen_cells(const std::filesystem::path& path) {
  return tetgen::is_present(tetgen::companion(path, ".ele"));
}

}  // namespace tetrefine::io
