#include "gmsh/nodes.hpp"

#include <vector>

#include "common/records/records.hpp"

namespace tetrefine::io::gmsh {
namespace {

struct NodeBatch {
  std::vector<std::int64_t> numbers;
  std::vector<Point> points;

  void add_to(MeshData& mesh) const {
    append(mesh.vertex_numbers, numbers);
    append(mesh.vertices, points);
  }
};

void reserve_nodes(const Input& input, MeshData& mesh, std::size_t count) {
  const std::size_t total = mesh.vertices.size() + count;
  if (total > max_mesh_size) input.fail("a mesh can hold only {} nodes", max_mesh_size);
  mesh.vertices.reserve(total);
  mesh.vertex_numbers.reserve(total);
}

void skip_reals(Input& input, int count) {
  for (int i = 0; i < count; ++i) input.real();
}

void read_node_block(Input& input, MeshData& mesh) {
  const int dimension = input.checked_dimension(input.int32());
  input.int32();  // the entity
  const int parameters = input.int32() != 0 ? dimension : 0;
  const std::size_t count = input.count(4, "node");
  for (std::size_t i = 0; i < count; ++i) mesh.vertex_numbers.push_back(input.size());
  const auto parse_node = [parameters](Input& record, NodeBatch& batch) {
    batch.points.push_back(record.point());
    skip_reals(record, parameters);
  };
  read_records<NodeBatch>(input, input.form(), count, parse_node,
                          [&](const NodeBatch& b) { b.add_to(mesh); });
}

}  // namespace

void read_node_list(Input& input, MeshData& mesh, bool is_parametric) {
  const std::size_t count = input.text_count(4, "node");
  reserve_nodes(input, mesh, count);
  input.begin_values();
  const auto parse_node = [is_parametric](Input& record, NodeBatch& batch) {
    batch.numbers.push_back(record.size());
    batch.points.push_back(record.point());
    if (!is_parametric) return;
    const int dimension = record.checked_dimension(record.int32());
    record.int32();  // the entity
    skip_reals(record, dimension == 3 ? 0 : dimension);
  };
  read_records<NodeBatch>(input, input.form(), count, parse_node,
                          [&](const NodeBatch& b) { b.add_to(mesh); });
}

void read_node_blocks(Input& input, MeshData& mesh) {
  const std::size_t before = mesh.vertices.size();
  const Input::BlockCounts counts = input.block_counts(4, "node");
  reserve_nodes(input, mesh, counts.members);
  for (std::size_t block = 0; block < counts.blocks; ++block) read_node_block(input, mesh);
  input.check_total(counts.members, mesh.vertices.size() - before, "node");
}

}  // namespace tetrefine::io::gmsh
