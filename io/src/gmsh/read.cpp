#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/mesh_builder.hpp"
#include "common/number_index.hpp"
#include "formats.hpp"
#include "gmsh/element_types.hpp"
#include "gmsh/entities.hpp"
#include "gmsh/input.hpp"
#include "gmsh/views.hpp"

namespace tetrefine::io {
namespace gmsh {
namespace {

/// Reads versions 2.2 and 4.1, as chapter "Gmsh file formats" of the Gmsh manual lays them out.
class Reader {
 public:
  Reader(const FileContext& file, std::string_view bytes, const ReadOptions& options)
      : input_(file, bytes), builder_(file, options), views_(builder_) {}

  MeshData read() && {
    for (std::string_view title = input_.word(); !title.empty(); title = input_.word()) {
      read_section(title);
    }
    if (input_.version() == 0) input_.file().fail("this is no Gmsh mesh: it has no $MeshFormat");
    if (input_.version() == 2) builder_.merge_repeated_cells();
    std::move(views_).finish();
    MeshData mesh = std::move(builder_).finish();
    warn_of_gaps(input_.file(), mesh);
    if (!skipped_.empty()) input_.file().warn("left out {}", listed(skipped_));
    return mesh;
  }

 private:
  void read_section(std::string_view title) {
    if (title == "$NOD") input_.fail("version 1 of the Gmsh format cannot be read");
    if (!title.starts_with('$') || title.starts_with("$End")) {
      input_.fail("expected a Gmsh section such as ${}, found {}",
                  input_.version() == 0 ? "MeshFormat" : "Nodes", excerpt(title));
    }
    const std::string end = fmt::format("$End{}", title.substr(1));
    if (title == "$MeshFormat") {
      input_.read_format();
    } else if (!read_body(title)) {
      skip_section(title, end);
      return;
    }
    input_.expect(end);
  }

  /// Returns false for a section that it does not know.
  bool read_body(std::string_view title) {
    const bool is_version_4 = input_.version() == 4;
    if (title == "$PhysicalNames") {
      read_names();
    } else if (title == "$Entities" && is_version_4) {
      begin_entities();
      entities_.read(input_);
    } else if (title == "$PartitionedEntities" && is_version_4) {
      begin_entities();
      entities_.read_partitioned(input_);
    } else if (title == "$Nodes" || title == "$ParametricNodes") {
      if (input_.version() == 0) input_.fail("$MeshFormat must come before {}", title);
      is_version_4 ? read_node_blocks() : read_node_list(title != "$Nodes");
      nodes_ = NumberIndex(input_.file(), builder_.mesh().vertex_numbers, "node");
    } else if (title == "$Elements") {
      if (builder_.mesh().vertices.empty()) input_.fail("there are no nodes before $Elements");
      is_version_4 ? read_element_blocks() : read_element_list();
    } else if (title == "$NodeData") {
      views_.read_node_data(input_, nodes_);
    } else if (title == "$ElementData") {
      views_.read_element_data(input_);
    } else {
      return false;
    }
    return true;
  }

  void skip_section(std::string_view title, const std::string& end) {
    if (!input_.skip_past(end)) input_.fail("the section {} has no end", excerpt(title));
    const std::string name = printable(title);
    if (!title.starts_with("$Comment") && std::ranges::count(skipped_, name) == 0) {
      skipped_.push_back(name);
    }
  }

  void begin_entities() {
    if (builder_.listed_count() > 0) input_.fail("the entities must come before $Elements");
    input_.begin_values();
  }

  void read_names() {
    for (std::size_t i = input_.text_count(3, "name"); i > 0; --i) {
      const int dimension = input_.checked_dimension(input_.text_int32());
      const std::int32_t number = input_.text_int32();
      builder_.mesh().groups.push_back({dimension, number, as_utf8(input_.quoted_line())});
    }
  }

  void reserve_nodes(std::size_t count) {
    MeshData& mesh = builder_.mesh();
    const std::size_t total = mesh.vertices.size() + count;
    if (total > max_mesh_size) input_.fail("a mesh can hold only {} nodes", max_mesh_size);
    mesh.vertices.reserve(total);
    mesh.vertex_numbers.reserve(total);
  }

  void skip_reals(int count) {
    for (int i = 0; i < count; ++i) input_.real();
  }

  void read_node_list(bool is_parametric) {
    const std::size_t count = input_.text_count(4, "node");
    reserve_nodes(count);
    input_.begin_values();
    for (std::size_t i = 0; i < count; ++i) {
      input_.begin_record();
      builder_.mesh().vertex_numbers.push_back(input_.size());
      builder_.mesh().vertices.push_back(input_.point());
      if (is_parametric) {
        const int dimension = input_.checked_dimension(input_.int32());
        input_.int32();  // the entity
        skip_reals(dimension == 3 ? 0 : dimension);
      }
      input_.end_record();
    }
  }

  struct BlockCounts {
    std::size_t blocks;
    std::size_t members;
  };

  BlockCounts read_block_counts(std::size_t values_each, std::string_view noun) {
    input_.begin_values();
    const BlockCounts counts{input_.count(4, "block"), input_.count(values_each, noun)};
    input_.size();  // the least number
    input_.size();  // the greatest
    return counts;
  }

  void check_total(std::size_t announced, std::size_t found, std::string_view noun) const {
    if (announced == found) return;
    input_.fail("the section announces {} but holds {}", counted(announced, noun), found);
  }

  void read_node_blocks() {
    MeshData& mesh = builder_.mesh();
    const std::size_t before = mesh.vertices.size();
    const BlockCounts counts = read_block_counts(4, "node");
    reserve_nodes(counts.members);
    for (std::size_t block = 0; block < counts.blocks; ++block) {
      const int dimension = input_.checked_dimension(input_.int32());
      input_.int32();  // the entity
      const int parameters = input_.int32() != 0 ? dimension : 0;
      const std::size_t count = input_.count(4, "node");
      for (std::size_t i = 0; i < count; ++i) mesh.vertex_numbers.push_back(input_.size());
      for (std::size_t i = 0; i < count; ++i) {
        input_.begin_record();
        mesh.vertices.push_back(input_.point());
        skip_reals(parameters);
        input_.end_record();
      }
    }
    check_total(counts.members, mesh.vertices.size() - before, "node");
  }

  const ElementType& read_type() {
    const std::int32_t code = input_.int32();
    const ElementType* type = find_element_type(code);
    if (type == nullptr) input_.fail("elements of Gmsh type {} cannot be read", code);
    return *type;
  }

  /// Reads the nodes that end an element's record. An element without a tag is skipped.
  void read_element(const ElementType& type, std::int64_t number, std::optional<Index> tag) {
    element_.resize(type.node_count);
    for (Index& vertex : element_) {
      const std::int64_t node = input_.size();
      vertex = nodes_.find(node);
      if (vertex == no_index) {
        input_.fail("element {} uses node {}, which does not exist", number, node);
      }
    }
    input_.end_record();
    if (!tag) {
      builder_.skip_element(number);
    } else if (type.other_shape.empty()) {
      swap_node_order(type, element_);
      builder_.add_simplex(type.dimension, element_, *tag, number);
    } else {
      builder_.add_other_shape(type.other_shape, number);
    }
  }

  /// Version 2 lists a group, an entity and partitions, as far as the count goes.
  Index read_tags(std::size_t count) {
    const std::int32_t group = count > 0 ? input_.group() : 0;
    const std::int32_t entity = count > 1 ? input_.int32() : 0;
    for (std::size_t i = 2; i < count; ++i) input_.int32();
    return builder_.tags().add(group, entity);
  }

  void read_element_list() {
    const std::size_t count = input_.text_count(4, "element");
    if (input_.is_binary()) {
      read_element_runs(count);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      input_.begin_record();
      const std::int64_t number = input_.size();
      const ElementType& type = read_type();
      read_element(type, number, read_tags(input_.count(1, "tag")));
    }
  }

  /// In binary, version 2 gives the type and the count of tags once for a run of elements.
  void read_element_runs(std::size_t announced) {
    input_.begin_values();
    std::size_t found = 0;
    while (found < announced) {
      const ElementType& type = read_type();
      const std::size_t count = input_.count(1 + type.node_count, "element");
      const std::size_t tag_count = input_.count(1, "tag");
      for (std::size_t i = 0; i < count; ++i) {
        const std::int64_t number = input_.size();
        read_element(type, number, read_tags(tag_count));
      }
      found += count;
    }
    check_total(announced, found, "element");
  }

  void read_element_blocks() {
    const std::size_t before = builder_.listed_count();
    const BlockCounts counts = read_block_counts(2, "element");
    for (std::size_t block = 0; block < counts.blocks; ++block) {
      const int dimension = input_.checked_dimension(input_.int32());
      const std::optional<Tag> entity_tag = entities_.tag(dimension, input_.int32());
      std::optional<Index> tag;
      if (entity_tag) tag = builder_.tags().add(*entity_tag);
      const ElementType& type = read_type();
      for (std::size_t i = input_.count(1 + type.node_count, "element"); i > 0; --i) {
        input_.begin_record();
        read_element(type, input_.size(), tag);
      }
    }
    check_total(counts.members, builder_.listed_count() - before, "element");
  }

  Input input_;
  MeshBuilder builder_;
  Views views_;
  Entities entities_;
  NumberIndex nodes_;
  std::vector<Index> element_;
  std::vector<std::string> skipped_;
};

}  // namespace
}  // namespace gmsh

MeshData read_gmsh(const FileContext& file, const ReadOptions& options) {
  const std::string bytes = file.read_all();
  return gmsh::Reader(file, without_byte_order_mark(bytes), options).read();
}

}  // namespace tetrefine::io
