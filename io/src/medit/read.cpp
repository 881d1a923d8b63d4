#include <algorithm>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "common/line_ends.hpp"
#include "common/mesh_builder.hpp"
#include "formats.hpp"
#include "medit/companion.hpp"
#include "medit/input.hpp"
#include "medit/solution.hpp"

namespace tetrefine::io {
namespace medit {
namespace {

template <typename Table>
auto find_section(const Table& table, const Keyword& keyword) -> decltype(table.data()) {
  const auto found = std::ranges::find(table, keyword, &Table::value_type::keyword);
  return found == table.end() ? nullptr : &*found;
}

struct VertexBatch {
  std::vector<Point> points;
  std::vector<std::int32_t> references;
};

struct ShapeBatch {
  std::vector<Index> nodes;
  std::vector<std::int32_t> references;
};

class Reader {
 public:
  Reader(const FileContext& file, const ReadOptions& options)
      : file_(file), options_(options), builder_(file, options), mesh_(builder_.mesh()) {}

  MeshData read(std::string_view bytes) && {
    Input input(file_, bytes);
    while (const std::optional<Keyword> keyword = input.next_section()) {
      read_section(input, *keyword);
    }
    input.warn_if_cut();
    for (auto& [shape, body] : early_shapes_) {
      read_elements(body, *shape);
      body.check_section_end();
    }
    read_marks();
    keep_references();
    skipped_.warn(file_);
    if (const auto path = find_solution(file_)) {
      read_solution(FileContext(*path, options_.on_warning), mesh_);
    }
    return std::move(builder_).finish();
  }

 private:
  /// Sections come in any order, so those that refer to others may have to wait.
  void read_section(Input& input, const Keyword& keyword) {
    if (keyword == vertices_keyword) {
      read_vertices(input);
    } else if (const Shape* shape = find_section(shapes, keyword)) {
      if (!mesh_.vertices.empty()) return read_elements(input, *shape);
      early_shapes_.emplace_back(shape, input);
      input.skip_section();
    } else if (const Mark* mark = find_section(marks, keyword)) {
      marks_.emplace_back(mark, input);
      input.skip_section();
    } else {
      skipped_.add(input, keyword);
    }
  }

  void read_vertices(Input& input) {
    if (!mesh_.vertices.empty()) input.fail("the file lists its Vertices twice");
    const std::size_t count = input.count(4, "node");
    mesh_.vertices.reserve(count);
    references_.reserve(count);
    const auto parse_vertex = [](Input& record, VertexBatch& batch) {
      batch.points.push_back({record.real(), record.real(), record.real()});
      batch.references.push_back(record.reference());
    };
    read_records<VertexBatch>(input, input.form(), count, parse_vertex,
                              [&](const VertexBatch& batch) {
                                append(mesh_.vertices, batch.points);
                                append(references_, batch.references);
                              });
    mesh_.vertex_numbers.resize(count);
    std::iota(mesh_.vertex_numbers.begin(), mesh_.vertex_numbers.end(), 1);
    if (input.has_single_precision()) mesh_.coordinate_epsilon = 0x1p-23;
  }

  void read_elements(Input& input, const Shape& shape) {
    const std::size_t count = input.count(shape.node_count + 1, "element");
    if (shape.other_shape.empty()) builder_.reserve(shape.dimension, count);
    const auto parse_element = [&shape, vertices = mesh_.vertices.size()](Input& record,
                                                                          ShapeBatch& batch) {
      for (std::size_t i = 0; i < shape.node_count; ++i) {
        batch.nodes.push_back(record.position(vertices, "node"));
      }
      batch.references.push_back(record.reference());
    };
    std::int64_t number = 0;
    read_records<ShapeBatch>(
        input, input.form(), count, parse_element, [&](const ShapeBatch& batch) {
          for (std::size_t i = 0; i < batch.references.size(); ++i) {
            add_element(shape, &batch.nodes[i * shape.node_count], batch.references[i], ++number);
          }
        });
  }

  void add_element(const Shape& shape, const Index* nodes, std::int32_t reference,
                   std::int64_t number) {
    if (!shape.other_shape.empty()) return builder_.add_other_shape(shape.other_shape, number);
    builder_.add_simplex(shape.dimension, {nodes, shape.node_count},
                         builder_.tags().add(reference, 0), number);
  }

  /// A marked vertex becomes a point, in the group of its reference.
  Index point_at(Index vertex) {
    const auto next = static_cast<Index>(vertex_to_point_.size());
    const auto [entry, is_new] = vertex_to_point_.try_emplace(vertex, next);
    if (is_new) {
      builder_.add_simplex(0, {&vertex, 1}, builder_.tags().add(references_[vertex], 0), next + 1);
    }
    return entry->second;
  }

  Index read_marked(Input& input, int dimension) {
    if (dimension == 0) return point_at(input.position(mesh_.vertices.size(), "node"));
    return input.position(mesh_.element_count(dimension), simplex_names[dimension]);
  }

  void read_marks() {
    std::map<const Mark*, std::vector<Index>> marked;
    for (auto& [mark, body] : marks_) {
      for (std::size_t i = body.count(1, "mark"); i > 0; --i) {
        marked[mark].push_back(read_marked(body, mark->dimension));
      }
      body.check_section_end();
    }
    for (const auto& [mark, elements] : marked) {
      Field::Integers flags(mesh_.element_count(mark->dimension));
      for (const Index element : elements) flags[element] = 1;
      // A point is a corner unless a field says otherwise.
      if (mark == &corners_mark && std::ranges::count(flags, 0) == 0) continue;
      mesh_.elements(mark->dimension).fields.push_back({std::string(mark->field), 1, flags});
    }
    if (!vertex_to_point_.empty() && !marked.contains(&corners_mark)) {
      const Field::Integers none(vertex_to_point_.size());
      mesh_.points.fields.push_back({std::string(corners_mark.field), 1, none});
    }
  }

  /// The field is needed only for references that no point holds.
  void keep_references() {
    for (Index vertex = 0; vertex < references_.size(); ++vertex) {
      if (references_[vertex] == 0 || vertex_to_point_.contains(vertex)) continue;
      mesh_.point_fields.push_back({std::string(reference_field), 1,
                                    Field::Integers(references_.begin(), references_.end())});
      return;
    }
  }

  const FileContext& file_;
  const ReadOptions& options_;
  MeshBuilder builder_;
  MeshData& mesh_;
  std::vector<std::int32_t> references_;
  std::map<Index, Index> vertex_to_point_;
  std::vector<std::pair<const Shape*, Input>> early_shapes_;
  std::vector<std::pair<const Mark*, Input>> marks_;
  SkippedSections skipped_;
};

}  // namespace
}  // namespace medit

MeshData read_medit(const FileContext& file, const ReadOptions& options) {
  const std::string bytes = read_with_line_feeds(file);
  return medit::Reader(file, options).read(without_byte_order_mark(bytes));
}

}  // namespace tetrefine::io
