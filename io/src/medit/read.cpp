#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "common/files/line_ends.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "formats.hpp"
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
    for (auto& [shape, body] : waiting_shapes_) {
      read_elements(body, *shape);
      body.check_section_end();
    }
    builder_.settle_order();
    const Notes notes = input.notes();
    read_inserted(notes);
    mesh_.periods = notes.periods(file_);
    read_marks();
    keep_references();
    file_.leave_out_sections(skipped_);
    mesh_.provenance.numbers_are_positions = true;
    if (const auto path = find_solution(file_)) {
      read_solution(file_.other(*path), mesh_);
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
      waiting_shapes_.emplace_back(shape, input);
      input.skip_section();
    } else if (const Mark* mark = find_section(marks, keyword)) {
      marks_.emplace_back(mark, input);
      input.skip_section();
    } else if (std::ranges::count(orderings, keyword) > 0) {
      input.fail("{} cannot be read; save the mesh with its nodes in the standard order",
                 keyword.name);
    } else {
      if (const Obstacle* obstacle = find_section(obstacles, keyword))
        check_dropping(input, *obstacle);
      input.leave_out_section(keyword, skipped_);
    }
  }

  void check_dropping(const Input& input, const Obstacle& obstacle) const {
    if (obstacle.bends_elements ? options_.linear : options_.tets_only) return;
    input.fail("{} changes the mesh, and cannot be read; {}", obstacle.keyword.name,
               obstacle.bends_elements ? the_option("linear", " keeps only the corners")
                                       : the_option("tets_only", " drops it"));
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
    const ShapeFacts& facts = facts_of(shape.shape);
    if (facts.is_simplex()) builder_.reserve(facts.dimension, count);
    const auto parse_element = [&shape, vertices = mesh_.vertices.size()](Input& record,
                                                                          ShapeBatch& batch) {
      for (std::size_t i = 0; i < shape.node_count; ++i) {
        batch.nodes.push_back(record.position(vertices, "node"));
      }
      shape.order.to_mesh(std::span(batch.nodes).last(shape.node_count));
      batch.references.push_back(record.reference());
    };
    const auto take = [&, before = builder_.listed_count()](const ShapeBatch& batch) {
      const Index* nodes = batch.nodes.data();
      for (const std::int32_t reference : batch.references) {
        const auto number = static_cast<std::int64_t>(builder_.listed_count() - before) + 1;
        builder_.add_cell(shape.shape, {nodes, shape.node_count}, builder_.tags().add(reference, 0),
                          number);
        nodes += shape.node_count;
      }
    };
    read_records<ShapeBatch>(input, input.form(), count, parse_element, take);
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

  void read_inserted(const Notes& notes) {
    mesh_.inserted_vertices = notes.vertices("inserted", file_, mesh_);
    std::ranges::set_difference(mesh_.inserted_vertices, notes.vertices("required", file_, mesh_),
                                std::back_inserter(only_inserted_));
  }

  /// `no_index` for a vertex that is required only because it was inserted.
  Index read_marked(Input& input, const Mark& mark, int block) {
    if (block > 0) return input.position(count_of(mesh_, block), noun_of(mesh_, block));
    const Index vertex = input.position(mesh_.vertices.size(), "node");
    const bool is_point =
        &mark == &corners_mark || !std::ranges::binary_search(only_inserted_, vertex);
    return is_point ? point_at(vertex) : no_index;
  }

  void read_marks() {
    std::map<const Mark*, std::vector<Index>> marked;
    for (auto& [mark, body] : marks_) {
      const std::optional<int> block = block_of(mesh_, mark->owner);
      if (!block) {
        skipped_.add(mark->keyword.name);
        continue;
      }
      for (std::size_t i = body.count(1, "mark"); i > 0; --i) {
        const Index element = read_marked(body, *mark, *block);
        if (element != no_index) marked[mark].push_back(element);
      }
      body.check_section_end();
    }
    for (const auto& [mark, elements] : marked) {
      const int block = block_of(mesh_, mark->owner).value_or(0);
      Field::Integers flags(count_of(mesh_, block));
      for (const Index element : elements) flags[element] = 1;
      // A point is a corner unless a field says otherwise.
      if (mark == &corners_mark && std::ranges::count(flags, 0) == 0) continue;
      elements_of(mesh_, block).fields.push_back({std::string(mark->field), 1, flags});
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
                                    Field::Integers(references_.begin(), references_.end()),
                                    FieldKind::boundary_label});
      return;
    }
  }

  const FileContext& file_;
  const ReadOptions& options_;
  MeshBuilder builder_;
  MeshData& mesh_;
  std::vector<std::int32_t> references_;
  std::map<Index, Index> vertex_to_point_;
  std::vector<std::pair<const Shape*, Input>> waiting_shapes_;
  std::vector<std::pair<const Mark*, Input>> marks_;
  std::vector<Index> only_inserted_;
  DistinctNames skipped_;
};

}  // namespace
}  // namespace medit

MeshData read_medit(const FileContext& file, const ReadOptions& options) {
  const std::string bytes = read_with_line_feeds(file);
  return medit::Reader(file, options).read(without_byte_order_mark(bytes));
}

}  // namespace tetrefine::io
