#include "gmsh/layout.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "common/records/element_numbers.hpp"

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
  const std::vector<Index>& tags = mesh.elements(dimension).tags;
  Layer layer;
  layer.listings.resize(mesh.element_count(dimension));
  std::vector<Index> tag_to_entity(mesh.tags.size() + 1, no_index);
  for (Index element = 0; element < layer.listings.size(); ++element) {
    Index& entity = tag_to_entity[tags.empty() ? 0 : tags[element]];
    if (entity == no_index) {
      entity = static_cast<Index>(layer.entities.size());
      layer.entities.push_back(tags.empty() ? Tag{} : mesh.tags[tags[element]]);
    }
    layer.listings[element] = {element, entity};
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

void repeat_for_groups(Layer& layer) {
  std::vector<Listing> repeated;
  repeated.reserve(layer.listings.size());
  for (const Listing& listing : layer.listings) {
    const std::vector<std::int32_t>& groups = layer.entities[listing.entity].groups;
    if (groups.empty()) repeated.push_back(listing);
    for (const std::int32_t group : groups) {
      repeated.push_back({listing.element, listing.entity, group});
    }
  }
  layer.listings = std::move(repeated);
}

bool has_element_numbers(const MeshData& mesh) {
  return !mesh.provenance.numbers_are_positions && !mesh.cells.numbers.empty();
}

/// An element that is listed again gets a new number each time.
void number_listings(const FileContext& file, const MeshData& mesh, GmshVersion version,
                     Layout& layout) {
  auto repeats = static_cast<std::int64_t>(layout.listing_count());
  for (int dimension = 0; dimension <= 3; ++dimension) {
    repeats -= static_cast<std::int64_t>(mesh.element_count(dimension));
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
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Index last = no_index;
    for (const Listing& listing : layout.layers[dimension].listings) {
      const bool is_repeat = std::exchange(last, listing.element) == listing.element;
      layout.numbers.push_back(is_repeat ? ++highest : numbers.of(dimension, listing.element));
      counts_from_one &= std::cmp_equal(layout.numbers.back(), layout.numbers.size());
    }
  }
  if (counts_from_one) layout.numbers.clear();
}

}  // namespace

Layout lay_out(const FileContext& file, const MeshData& mesh, GmshVersion version) {
  Layout layout;
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Layer& layer = layout.layers[dimension] = list_elements(mesh, dimension);
    number_entities(layer);
    make_groups_positive(file, layer, dimension);
    if (version == GmshVersion::v2_2) {
      repeat_for_groups(layer);
    } else if (!std::ranges::is_sorted(layer.listings, {}, &Listing::entity)) {
      std::ranges::stable_sort(layer.listings, {}, &Listing::entity);
    }
  }
  if (has_element_numbers(mesh)) number_listings(file, mesh, version, layout);
  return layout;
}

std::size_t Layout::listing_count() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.listings.size();
  return count;
}

}  // namespace tetrefine::io::gmsh
