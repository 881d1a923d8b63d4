#include "gmsh/layout.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "common/mesh/blocks.hpp"
#include "common/mesh/element_numbers.hpp"
#include "gmsh/write_periodic.hpp"

namespace tetrefine::io::gmsh {
namespace {

/// Hands out the least positive numbers that are not taken.
class FreeNumbers {
 public:
  void take(std::int32_t number) { taken_.insert(number); }
  [[nodiscard]] const std::set<std::int32_t>& taken() const { return taken_; }

  std::int32_t next() {
    while (taken_.contains(++last_)) continue;
    return last_;
  }

 private:
  std::set<std::int32_t> taken_;
  std::int32_t last_ = 0;
};

/// Lists each element once, and makes an entity of each tag at its first use.
Layer list_elements(const MeshData& mesh, int dimension) {
  Layer layer;
  // The last stands for elements that have no tag.
  std::vector<Index> tag_to_entity(mesh.tags.size() + 1, no_index);
  for (const int block : blocks_in(mesh, {dimension})) {
    const std::vector<Index>& tags = elements_of(mesh, block).tags;
    std::vector<Listing>& listings = layer.runs.emplace_back(Run{block}).listings;
    listings.resize(count_of(mesh, block));
    for (Index element = 0; element < listings.size(); ++element) {
      Index& entity = tags.empty() ? tag_to_entity.back() : tag_to_entity[tags[element]];
      if (entity == no_index) {
        entity = static_cast<Index>(layer.entities.size());
        layer.entities.push_back(tags.empty() ? Tag{} : mesh.tags[tags[element]]);
      }
      listings[element] = {element, entity};
    }
  }
  for (const Group& group : mesh.groups) {
    if (group.dimension == dimension) layer.names.push_back(group);
  }
  return layer;
}

/// Groups belong to entities, so two tags cannot share one.
void number_entities(Layer& layer) {
  FreeNumbers numbers;
  for (Tag& tag : layer.entities) {
    if (numbers.taken().contains(tag.entity)) tag.entity = 0;
    numbers.take(tag.entity);
  }
  for (Tag& tag : layer.entities) {
    if (tag.entity < 1) tag.entity = numbers.next();
  }
}

/// To Gmsh, 0 is no group, and a minus sign turns the elements over.
void make_groups_positive(const FileContext& file, Layer& layer, int dimension) {
  FreeNumbers numbers;
  for (const Group& group : layer.names) numbers.take(group.number);
  for (const Tag& tag : layer.entities) {
    for (const std::int32_t group : tag.groups) numbers.take(group);
  }
  for (const std::int32_t group : numbers.taken()) {
    if (group > 0) break;
    const std::int32_t number = numbers.next();
    for (Tag& tag : layer.entities) std::ranges::replace(tag.groups, group, number);
    for (Group& name : layer.names) {
      if (name.number == group) name.number = number;
    }
    file.warn("Gmsh numbers its groups from 1, so group {} of dimension {} is written as {}", group,
              dimension, number);
  }
}

void repeat_for_groups(const Layer& layer, Run& run) {
  std::vector<Listing> repeated;
  repeated.reserve(run.listings.size());
  for (const Listing& listing : run.listings) {
    const std::vector<std::int32_t>& groups = layer.entities[listing.entity].groups;
    if (groups.empty()) repeated.push_back(listing);
    for (const std::int32_t group : groups) {
      repeated.push_back({listing.element, listing.entity, group});
    }
  }
  run.listings = std::move(repeated);
}

bool has_element_numbers(const MeshData& mesh) {
  return !mesh.provenance.numbers_are_positions && !mesh.cells.numbers.empty();
}

/// An element that is listed again gets a new number each time.
void number_listings(const FileContext& file, const MeshData& mesh, GmshVersion version,
                     Layout& layout) {
  auto repeats = static_cast<std::int64_t>(layout.listing_count());
  for (int block = 0; block < block_count(mesh); ++block) {
    repeats -= static_cast<std::int64_t>(count_of(mesh, block));
  }
  const ElementNumbers numbers(mesh, version == GmshVersion::v2_2
                                         ? std::numeric_limits<std::int32_t>::max() - repeats
                                         : std::numeric_limits<std::int64_t>::max());
  if (numbers.are_lost()) {
    file.warn("the element numbers are too large for this version, and count from 1 instead");
    return;
  }
  std::int64_t highest = numbers.highest();
  bool counts_from_one = true;
  layout.numbers.reserve(layout.listing_count());
  const auto add = [&](std::int64_t number) {
    layout.numbers.push_back(number);
    counts_from_one &= std::cmp_equal(number, layout.numbers.size());
  };
  for (const Layer& layer : layout.layers) {
    for (const Run& run : layer.runs) {
      Index last = no_index;
      for (const Listing& listing : run.listings) {
        const bool is_repeat = std::exchange(last, listing.element) == listing.element;
        add(is_repeat ? ++highest : numbers.of(run.block, listing.element));
      }
    }
  }
  for (std::size_t i = 0; i < layout.anchors.size(); ++i) add(++highest);
  if (counts_from_one) layout.numbers.clear();
}

}  // namespace

Layout lay_out(const FileContext& file, const MeshData& mesh, GmshVersion version) {
  Layout layout;
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Layer& layer = layout.layers[dimension] = list_elements(mesh, dimension);
    number_entities(layer);
    make_groups_positive(file, layer, dimension);
    for (Run& run : layer.runs) {
      if (version == GmshVersion::v2_2) {
        repeat_for_groups(layer, run);
      } else if (!std::ranges::is_sorted(run.listings, {}, &Listing::entity)) {
        std::ranges::stable_sort(run.listings, {}, &Listing::entity);
      }
    }
  }
  add_links(mesh, version, layout);
  if (has_element_numbers(mesh)) number_listings(file, mesh, version, layout);
  return layout;
}

std::size_t Layout::listing_count() const {
  std::size_t count = anchors.size();
  for (const Layer& layer : layers) {
    for (const Run& run : layer.runs) count += run.listings.size();
  }
  return count;
}

}  // namespace tetrefine::io::gmsh
