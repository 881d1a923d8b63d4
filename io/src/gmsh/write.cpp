#include <algorithm>
#include <span>
#include <utility>

#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/notes.hpp"
#include "formats.hpp"
#include "gmsh/element_types.hpp"
#include "gmsh/layout.hpp"
#include "gmsh/output.hpp"
#include "gmsh/write_periodic.hpp"
#include "gmsh/write_views.hpp"

namespace tetrefine::io {
namespace gmsh {
namespace {

struct Box {
  Point low, high;

  void add(const Point& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
};

/// Writes versions 2.2 and 4.1, after chapter "Gmsh file formats" of the Gmsh manual.
class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh, const WriteOptions& options,
         OutputFile& target)
      : file_(file),
        mesh_(mesh),
        numbers_(file.path(), mesh),
        layout_(lay_out(file, mesh, options.gmsh_version)),
        output_(target, options.gmsh_version, !options.ascii && !has_data_out_of_count()) {}

  void write() {
    check_node_numbers();
    write_format();
    write_names();
    if (output_.is_version_4()) {
      write_entities();
      write_node_block();
      write_element_blocks();
    } else {
      write_node_list();
      write_element_list();
    }
    write_links(layout_, numbers_, output_);
    write_views(file_, mesh_, numbers_, layout_, output_);
    write_notes();
    output_.flush();
  }

 private:
  /// In version 2: a group and an entity.
  static constexpr std::int32_t tag_count = 2;

  /// meshio refuses binary data unless its rows are numbered 1, 2, 3... In text it takes any.
  [[nodiscard]] bool has_data_out_of_count() const {
    for (int block = 0; block < block_count(mesh_); ++block) {
      if (!elements_of(mesh_, block).fields.empty() && !layout_.numbers.empty()) return true;
    }
    if (mesh_.point_fields.empty()) return false;
    for (Index vertex = 0; vertex < mesh_.vertices.size(); ++vertex) {
      if (numbers_.of(vertex) != vertex + 1) return true;
    }
    return false;
  }

  /// The least and the greatest.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> node_number_range() const {
    if (mesh_.vertices.empty()) return {0, 0};
    std::pair range{numbers_.of(0), numbers_.of(0)};
    for (Index v = 0; v < mesh_.vertices.size(); ++v) {
      range = {std::min(range.first, numbers_.of(v)), std::max(range.second, numbers_.of(v))};
    }
    return range;
  }

  void check_node_numbers() const {
    const std::int64_t greatest = node_number_range().second;
    if (output_.is_version_4() || std::in_range<std::int32_t>(greatest)) return;
    file_.fail("the node number {} is too large for Gmsh 2.2; write version 4.1", greatest);
  }

  void write_format() {
    output_.print("$MeshFormat\n{} {:d} 8\n", output_.is_version_4() ? "4.1" : "2.2",
                  output_.is_binary());
    if (output_.is_binary()) output_.int32(1);  // shows the byte order
    output_.end_section("MeshFormat");
  }

  void write_names() {
    std::size_t count = 0;
    for (const Layer& layer : layout_.layers) count += layer.names.size();
    if (count == 0) return;
    output_.print("$PhysicalNames\n{}\n", count);
    for (const Layer& layer : layout_.layers) {
      for (const Group& group : layer.names) {
        warn_if_renamed(file_, group.name);
        output_.print("{} {} \"{}\"\n", group.dimension, group.number, held_name(group.name));
      }
    }
    output_.write("$EndPhysicalNames\n");
  }

  [[nodiscard]] static std::span<const Listing> members(const Run& run, Index entity) {
    const std::vector<Listing>& all = run.listings;
    const auto before = [](const Listing& a, const Listing& b) { return a.entity < b.entity; };
    const auto [first, last] = std::equal_range(all.begin(), all.end(), Listing{0, entity}, before);
    return {first, last};
  }

  void write_extent(int dimension, Index entity) {
    Box box{};
    bool is_first = true;
    for (const Run& run : layout_.layers[dimension].runs) {
      const std::span<const Listing> listings = members(run, entity);
      if (listings.empty()) continue;
      const Point first = mesh_.vertices[element_nodes(mesh_, run.block, listings[0].element)[0]];
      if (dimension == 0) return output_.point(first);
      if (std::exchange(is_first, false)) box = {first, first};
      for (const Listing& listing : listings) {
        for (const Index vertex : element_nodes(mesh_, run.block, listing.element))
          box.add(mesh_.vertices[vertex]);
      }
    }
    output_.point(box.low);
    output_.point(box.high);
  }

  void write_entities() {
    output_.write("$Entities\n");
    for (const Layer& layer : layout_.layers) output_.size(layer.entities.size());
    output_.end_row();
    for (int dimension = 0; dimension <= 3; ++dimension) {
      Index entity = 0;
      for (const Tag& tag : layout_.layers[dimension].entities) {
        output_.int32(tag.entity);
        write_extent(dimension, entity++);
        output_.size(tag.groups.size());
        for (const std::int32_t group : tag.groups) output_.int32(group);
        if (dimension > 0) output_.size(0);  // no bounding entities
        output_.end_row();
      }
    }
    output_.end_section("Entities");
  }

  void write_block_counts(std::size_t blocks, std::size_t count, std::int64_t least,
                          std::int64_t greatest) {
    output_.size(blocks);
    output_.size(count);
    output_.size(least);
    output_.size(greatest);
    output_.end_row();
  }

  void write_block_head(int dimension, std::int32_t entity, std::int32_t kind, std::size_t count) {
    for (const std::int32_t value : {dimension, entity, kind}) output_.int32(value);
    output_.size(count);
    output_.end_row();
  }

  /// All nodes go to the first volume: sorting them into entities would change their order.
  void write_node_block() {
    const std::size_t count = mesh_.vertices.size();
    const auto [least, greatest] = node_number_range();
    const std::vector<Tag>& volumes = layout_.layers[3].entities;
    output_.write("$Nodes\n");
    write_block_counts(1, count, least, greatest);
    write_block_head(3, volumes.empty() ? 1 : volumes.front().entity, 0, count);
    for (Index vertex = 0; vertex < count; ++vertex) {
      output_.size(numbers_.of(vertex));
      output_.end_row();
    }
    for (const Point& point : mesh_.vertices) {
      output_.point(point);
      output_.end_row();
    }
    output_.end_section("Nodes");
  }

  void write_node_list() {
    output_.print("$Nodes\n{}\n", mesh_.vertices.size());
    for (Index vertex = 0; vertex < mesh_.vertices.size(); ++vertex) {
      output_.size(numbers_.of(vertex));
      output_.point(mesh_.vertices[vertex]);
      output_.end_row();
    }
    output_.end_section("Nodes");
  }

  void end_element(const ElementType& type, std::span<const Index> nodes) {
    for (std::size_t i = 0; i < nodes.size(); ++i)
      output_.size(numbers_.of(nodes[type.order.place(i)]));
    output_.end_row();
  }

  /// Calls `visit(block, entity, listings)` for each block of version 4.
  template <typename Visit>
  void for_each_element_block(Visit visit) const {
    for (const Layer& layer : layout_.layers) {
      for (const Run& run : layer.runs) {
        for (Index entity = 0; entity < layer.entities.size(); ++entity) {
          const std::span<const Listing> listings = members(run, entity);
          if (!listings.empty()) visit(run.block, layer.entities[entity].entity, listings);
        }
      }
    }
  }

  void write_element_blocks() {
    std::size_t blocks = 0;
    for_each_element_block([&](auto...) { ++blocks; });
    const std::size_t count = layout_.listing_count();
    output_.write("$Elements\n");
    std::ranges::minmax_result<std::int64_t> range{1, static_cast<std::int64_t>(count)};
    if (!layout_.numbers.empty()) range = std::ranges::minmax(layout_.numbers);
    write_block_counts(blocks, count, range.min, range.max);
    for_each_element_block([&](int block, std::int32_t entity, std::span<const Listing> listings) {
      const ElementType& type = type_of(mesh_, block);
      write_block_head(dimension_of(mesh_, block), entity, type.code, listings.size());
      for (const Listing& listing : listings) {
        output_.size(layout_.number_at(next_place_++));
        end_element(type, element_nodes(mesh_, block, listing.element));
      }
    });
    output_.end_section("Elements");
  }

  void write_element_list() {
    output_.print("$Elements\n{}\n", layout_.listing_count());
    for (const Layer& layer : layout_.layers) {
      for (const auto& [block, listings] : layer.runs) {
        const ElementType& type = type_of(mesh_, block);
        begin_run(type, listings.size());
        for (const Listing& listing : listings) {
          write_listing(type, listing.group, layer.entities[listing.entity].entity,
                        element_nodes(mesh_, block, listing.element));
        }
      }
    }
    const ElementType& point = type_of(mesh_, 0);
    begin_run(point, layout_.anchors.size());
    for (const Anchor& anchor : layout_.anchors)
      write_listing(point, 0, anchor.entity, {&anchor.vertex, 1});
    output_.end_section("Elements");
  }

  /// In binary, the type and the count of tags are given once for the run.
  void begin_run(const ElementType& type, std::size_t count) {
    if (!output_.is_binary() || count == 0) return;
    output_.int32(type.code);
    output_.size(count);
    output_.int32(tag_count);
  }

  void write_listing(const ElementType& type, std::int32_t group, std::int32_t entity,
                     std::span<const Index> nodes) {
    output_.size(layout_.number_at(next_place_++));
    if (!output_.is_binary()) {
      output_.int32(type.code);
      output_.int32(tag_count);
    }
    output_.int32(group);
    output_.int32(entity);
    end_element(type, nodes);
  }

  /// They come last, where a reader that knows few sections has stopped.
  void write_notes() {
    const std::string notes = view_notes(mesh_, layout_) +
                              node_notes("inserted", mesh_.inserted_vertices, numbers_) +
                              anchor_notes(layout_);
    if (!notes.empty()) output_.print("$Comments\n{}$EndComments\n", notes);
  }

  const FileContext& file_;
  const MeshData& mesh_;
  NodeNumbers numbers_;
  Layout layout_;
  Output output_;
  std::size_t next_place_ = 0;
};

}  // namespace
}  // namespace gmsh

std::vector<OutputFile> stage_gmsh(const FileContext& file, const MeshData& mesh,
                                   const WriteOptions& options) {
  std::vector<OutputFile> outputs;
  gmsh::Writer(file, mesh, options, outputs.emplace_back(file.path())).write();
  return outputs;
}

}  // namespace tetrefine::io
