#include <algorithm>
#include <span>
#include <utility>

#include "formats.hpp"
#include "gmsh/element_types.hpp"
#include "gmsh/layout.hpp"
#include "gmsh/output.hpp"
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
        output_(target, options) {}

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
    write_views(file_, mesh_, numbers_, layout_, output_);
    output_.flush();
  }

 private:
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
    if (std::in_range<std::int32_t>(greatest)) return;
    if (!output_.is_version_4()) {
      file_.fail("the node number {} is too large for Gmsh 2.2; write version 4.1", greatest);
    }
    if (output_.is_binary() && !mesh_.point_fields.empty()) {
      file_.fail("the node number {} is too large for binary $NodeData; use --ascii", greatest);
    }
  }

  void write_format() {
    output_.print("$MeshFormat\n{} {:d} 8\n", output_.is_version_4() ? "4.1" : "2.2",
                  output_.is_binary());
    if (output_.is_binary()) output_.int32(1);  // shows the byte order
    output_.end_section("MeshFormat");
  }

  void write_names() {
    std::size_t count = 0;
    for (const Layer& layer : layout_) count += layer.names.size();
    if (count == 0) return;
    output_.print("$PhysicalNames\n{}\n", count);
    for (const Layer& layer : layout_) {
      for (const Group& group : layer.names) {
        output_.print("{} {} {}\n", group.dimension, group.number, quoted_name(file_, group.name));
      }
    }
    output_.write("$EndPhysicalNames\n");
  }

  [[nodiscard]] std::span<const Index> nodes_of(int dimension, const Listing& listing) const {
    const std::size_t width = mesh_.nodes_per_element(dimension);
    return std::span(mesh_.elements(dimension).nodes).subspan(listing.element * width, width);
  }

  [[nodiscard]] std::span<const Listing> members(int dimension, Index entity) const {
    const std::vector<Listing>& all = layout_[dimension].listings;
    const auto before = [](const Listing& a, const Listing& b) { return a.entity < b.entity; };
    const auto [first, last] = std::equal_range(all.begin(), all.end(), Listing{0, entity}, before);
    return {first, last};
  }

  void write_extent(int dimension, std::span<const Listing> listings) {
    const Point first = mesh_.vertices[nodes_of(dimension, listings.front()).front()];
    if (dimension == 0) return output_.point(first);
    Box box{first, first};
    for (const Listing& listing : listings) {
      for (const Index vertex : nodes_of(dimension, listing)) box.add(mesh_.vertices[vertex]);
    }
    output_.point(box.low);
    output_.point(box.high);
  }

  void write_entities() {
    output_.write("$Entities\n");
    for (const Layer& layer : layout_) output_.size(layer.entities.size());
    output_.end_record();
    for (int dimension = 0; dimension <= 3; ++dimension) {
      Index entity = 0;
      for (const Tag& tag : layout_[dimension].entities) {
        output_.int32(tag.entity);
        write_extent(dimension, members(dimension, entity++));
        output_.size(tag.groups.size());
        for (const std::int32_t group : tag.groups) output_.int32(group);
        if (dimension > 0) output_.size(0);  // no bounding entities
        output_.end_record();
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
    output_.end_record();
  }

  void write_block_head(int dimension, std::int32_t entity, std::int32_t kind, std::size_t count) {
    for (const std::int32_t value : {dimension, entity, kind}) output_.int32(value);
    output_.size(count);
    output_.end_record();
  }

  /// All nodes go to the first volume: sorting them into entities would change their order.
  void write_node_block() {
    const std::size_t count = mesh_.vertices.size();
    const auto [least, greatest] = node_number_range();
    const std::vector<Tag>& volumes = layout_[3].entities;
    output_.write("$Nodes\n");
    write_block_counts(1, count, least, greatest);
    write_block_head(3, volumes.empty() ? 1 : volumes.front().entity, 0, count);
    for (Index vertex = 0; vertex < count; ++vertex) {
      output_.size(numbers_.of(vertex));
      output_.end_record();
    }
    for (const Point& point : mesh_.vertices) {
      output_.point(point);
      output_.end_record();
    }
    output_.end_section("Nodes");
  }

  void write_node_list() {
    output_.print("$Nodes\n{}\n", mesh_.vertices.size());
    for (Index vertex = 0; vertex < mesh_.vertices.size(); ++vertex) {
      output_.size(numbers_.of(vertex));
      output_.point(mesh_.vertices[vertex]);
      output_.end_record();
    }
    output_.end_section("Nodes");
  }

  void end_element(const ElementType& type, const Listing& listing) {
    std::array<Index, 10> nodes{};
    std::ranges::copy(nodes_of(type.dimension, listing), nodes.begin());
    swap_node_order(type, nodes);
    for (std::size_t i = 0; i < type.node_count; ++i) output_.size(numbers_.of(nodes[i]));
    output_.end_record();
  }

  void write_element_blocks() {
    std::size_t blocks = 0;
    for (const Layer& layer : layout_) blocks += layer.entities.size();
    const std::size_t count = listing_count(layout_);
    output_.write("$Elements\n");
    write_block_counts(blocks, count, 1, static_cast<std::int64_t>(count));
    for (int dimension = 0; dimension <= 3; ++dimension) {
      for (Index entity = 0; entity < layout_[dimension].entities.size(); ++entity) {
        write_element_block(simplex_type(mesh_, dimension), entity);
      }
    }
    output_.end_section("Elements");
  }

  void write_element_block(const ElementType& type, Index entity) {
    const std::span<const Listing> listings = members(type.dimension, entity);
    const Tag& tag = layout_[type.dimension].entities[entity];
    write_block_head(type.dimension, tag.entity, type.code, listings.size());
    for (const Listing& listing : listings) {
      output_.size(++element_number_);
      end_element(type, listing);
    }
  }

  void write_element_list() {
    output_.print("$Elements\n{}\n", listing_count(layout_));
    for (int dimension = 0; dimension <= 3; ++dimension) {
      write_element_run(simplex_type(mesh_, dimension), layout_[dimension]);
    }
    output_.end_section("Elements");
  }

  /// In binary, the type and the count of tags are given once for the run.
  void write_element_run(const ElementType& type, const Layer& layer) {
    constexpr std::int32_t tag_count = 2;
    if (output_.is_binary() && !layer.listings.empty()) {
      output_.int32(type.code);
      output_.size(layer.listings.size());
      output_.int32(tag_count);
    }
    for (const Listing& listing : layer.listings) {
      output_.size(++element_number_);
      if (!output_.is_binary()) {
        output_.int32(type.code);
        output_.int32(tag_count);
      }
      output_.int32(listing.group);
      output_.int32(layer.entities[listing.entity].entity);
      end_element(type, listing);
    }
  }

  const FileContext& file_;
  const MeshData& mesh_;
  NodeNumbers numbers_;
  Layout layout_;
  Output output_;
  std::int64_t element_number_ = 0;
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
