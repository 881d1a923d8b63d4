#include "gmsh/write_periodic.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/notes.hpp"
#include "common/mesh/vectors.hpp"

namespace tetrefine::io::gmsh {
namespace {

class Linker {
 public:
  Linker(const MeshData& mesh, GmshVersion version, Layout& layout)
      : layout_(layout), has_empty_entities_(version == GmshVersion::v4_1) {
    for (int dimension = 0; dimension <= 2; ++dimension) {
      const Layer& layer = layout.layers[dimension];
      for (const Run& run : layer.runs) {
        for (const Listing& listing : run.listings) {
          std::vector<Index>& all = nodes_[{dimension, layer.entities[listing.entity].entity}];
          for (const Index node : element_nodes(mesh, run.block, listing.element))
            all.push_back(node);
        }
      }
    }
    for (auto& [entity, nodes] : nodes_) {
      sort_distinct(nodes);
      if (entity.first == 2) surface_with_.try_emplace(nodes, entity.second);
    }
  }

  void add(const Period& period) {
    period_ = &period;
    pairs_ = period.pairs;
    sort_distinct(pairs_);
    is_linked_.assign(pairs_.size(), false);
    const std::size_t before = layout_.links.size();
    for (const Period::EntityLink& link : period.entities) add_given(link);
    for (const auto& [nodes, surface] : surface_with_) add_image_of(surface, nodes);
    std::vector<std::size_t> rest;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      if (!is_linked_[i]) rest.push_back(i);
    }
    if (!rest.empty() || layout_.links.size() == before) add_rest(rest);
  }

 private:
  using Key = std::pair<int, std::int32_t>;

  /// Null unless the entity has elements.
  [[nodiscard]] const std::vector<Index>* nodes_of(int dimension, std::int32_t entity) const {
    const auto found = nodes_.find({dimension, entity});
    return found == nodes_.end() || found->second.empty() ? nullptr : &found->second;
  }

  /// The position of the vertex's pair; past the end if it has none.
  [[nodiscard]] std::size_t pair_of(Index vertex) const {
    const auto found = std::ranges::lower_bound(pairs_, std::array<Index, 2>{vertex, 0});
    return found != pairs_.end() && (*found)[0] == vertex
               ? static_cast<std::size_t>(found - pairs_.begin())
               : pairs_.size();
  }

  /// To Gmsh an entity is the image of one other at most.
  [[nodiscard]] bool can_add(const Period::EntityLink& link) const {
    const auto back = source_of_.find({link.dimension, link.source});
    return link.source > 0 && link.image > 0 && link.source != link.image &&
           !source_of_.contains({link.dimension, link.image}) &&
           (back == source_of_.end() || back->second != link.image);
  }

  void add_link(const Period::EntityLink& entities, const std::vector<std::size_t>& members) {
    Link& link = layout_.links.emplace_back(Link{period_, entities});
    for (const std::size_t i : members) {
      link.pairs.push_back(pairs_[i]);
      is_linked_[i] = true;
    }
    source_of_[{entities.dimension, entities.image}] = entities.source;
    for (const std::int32_t entity : {entities.source, entities.image}) {
      if (nodes_.try_emplace({entities.dimension, entity}).second && has_empty_entities_)
        layout_.layers[entities.dimension].entities.push_back({.entity = entity});
    }
  }

  /// It takes the pairs that lie on its entities. One of two surfaces may be empty.
  void add_given(const Period::EntityLink& link) {
    const std::vector<Index>* sources = nodes_of(link.dimension, link.source);
    const std::vector<Index>* images = nodes_of(link.dimension, link.image);
    const int known = (sources != nullptr ? 1 : 0) + (images != nullptr ? 1 : 0);
    if (known < (has_empty_entities_ && link.dimension == 2 ? 1 : 2) || !can_add(link)) return;
    std::vector<std::size_t> members;
    for (std::size_t k = 0; k < (sources != nullptr ? sources->size() : pairs_.size()); ++k) {
      const std::size_t i = sources != nullptr ? pair_of((*sources)[k]) : k;
      if (i < pairs_.size() &&
          (images == nullptr || std::ranges::binary_search(*images, pairs_[i][1])))
        members.push_back(i);
    }
    if (!members.empty()) add_link(link, members);
  }

  /// Links the surface to one that has just the images of its nodes, if that says anything new.
  void add_image_of(std::int32_t surface, const std::vector<Index>& nodes) {
    std::vector<Index> images;
    bool is_new = false;
    for (const Index node : nodes) {
      const std::size_t i = pair_of(node);
      if (i == pairs_.size()) return;
      images.push_back(pairs_[i][1]);
      is_new |= !is_linked_[i];
    }
    sort_distinct(images);
    const auto found = surface_with_.find(images);
    if (is_new && found != surface_with_.end()) add_given({2, surface, found->second});
  }

  void add_rest(const std::vector<std::size_t>& members) {
    const int dimension = has_empty_entities_ ? 2 : 0;
    const auto is_empty = [&](const Period::EntityLink& link) {
      return has_empty_entities_ && link.dimension == 2 && can_add(link) &&
             nodes_of(2, link.source) == nullptr && nodes_of(2, link.image) == nullptr;
    };
    const auto given = std::ranges::find_if(period_->entities, is_empty);
    if (given != period_->entities.end()) return add_link(*given, members);

    const auto free_entity = [&] {
      while (nodes_.contains({dimension, ++last_entity_})) continue;
      return last_entity_;
    };
    const Period::EntityLink link{dimension, free_entity(), free_entity()};
    add_link(link, members);
    if (has_empty_entities_) return;
    // An anchor may lie anywhere, so a period without pairs has some too.
    const auto [vertex, image] = members.empty() ? std::array<Index, 2>{} : pairs_[members[0]];
    layout_.anchors.push_back({vertex, link.source});
    layout_.anchors.push_back({image, link.image});
  }

  Layout& layout_;
  bool has_empty_entities_;
  /// Those of each entity, ascending.
  std::map<Key, std::vector<Index>> nodes_;
  std::map<std::vector<Index>, std::int32_t> surface_with_;
  std::map<Key, std::int32_t> source_of_;
  std::int32_t last_entity_ = 0;

  const Period* period_ = nullptr;
  std::vector<std::array<Index, 2>> pairs_;
  std::vector<bool> is_linked_;
};

/// Row by row, 4 by 4.
std::array<double, 16> matrix_of(const Period& period) {
  const auto [x, y, z] = rows_of(period);
  const Point s = period.shift;
  return {x.x, x.y, x.z, s.x, y.x, y.y, y.z, s.y, z.x, z.y, z.z, s.z, 0, 0, 0, 1};
}

/// In text, even in a binary file.
void write_old_links(const Layout& layout, const NodeNumbers& numbers, Output& output) {
  output.print("$Periodic\n{}\n", layout.links.size());
  for (const auto& [period, entities, pairs] : layout.links) {
    output.print("{} {} {}\nAffine", entities.dimension, entities.image, entities.source);
    for (const double value : matrix_of(*period)) output.print(" {}", value);
    output.print("\n{}\n", pairs.size());
    for (const auto& [vertex, image] : pairs)
      output.print("{} {}\n", numbers.of(image), numbers.of(vertex));
  }
  output.write("$EndPeriodic\n");
}

}  // namespace

void add_links(const MeshData& mesh, GmshVersion version, Layout& layout) {
  if (mesh.periods.empty() || mesh.vertices.empty()) return;
  Linker linker(mesh, version, layout);
  for (const Period& period : mesh.periods) linker.add(period);
}

void write_links(const Layout& layout, const NodeNumbers& numbers, Output& output) {
  if (layout.links.empty()) return;
  if (!output.is_version_4()) return write_old_links(layout, numbers, output);
  output.write("$Periodic\n");
  output.size(layout.links.size());
  output.end_row();
  for (const auto& [period, entities, pairs] : layout.links) {
    for (const std::int32_t value : {entities.dimension, entities.image, entities.source})
      output.int32(value);
    output.end_row();
    output.size(16);
    for (const double value : matrix_of(*period)) output.add(value);
    output.end_row();
    output.size(pairs.size());
    output.end_row();
    for (const auto& [vertex, image] : pairs) {
      output.size(numbers.of(image));
      output.size(numbers.of(vertex));
      output.end_row();
    }
  }
  output.end_section("Periodic");
}

std::string anchor_notes(const Layout& layout) {
  std::string notes;
  for (const Anchor& anchor : layout.anchors)
    notes += fmt::format("{}anchor {}\n", note_prefix, anchor.entity);
  return notes;
}

}  // namespace tetrefine::io::gmsh
