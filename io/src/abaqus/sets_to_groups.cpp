#include <limits>
#include <optional>
#include <set>

#include "abaqus/conventions.hpp"
#include "abaqus/memberships.hpp"
#include "abaqus/model.hpp"
#include "common/sets/node_cover.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// A field takes room at every vertex, however small its set. So many take about as much as the
/// mesh itself.
constexpr std::size_t max_set_fields = 64;

/// The part of a node set or of a surface of nodes that is in the mesh.
struct NodeSet {
  Set& set;
  std::string_view prefix;
  /// Ascending.
  std::vector<Index> nodes;
  bool fills_volume = false;
};

class GroupMaker {
 public:
  GroupMaker(Model& model, MeshBuilder& builder)
      : model_(model), builder_(builder), mesh_(builder.mesh()) {
    for (const Sets* sets : model.named_sets()) {
      for (const Set& set : sets->all) {
        for (const Group& origin : set.origins) taken_.insert({origin.dimension, origin.number});
      }
    }
  }

  void add_all() {
    Memberships sets(mesh_), others(mesh_);
    // An element's lowest group is its region, so the sets that have a material come first.
    for (const bool has_section : {true, false}) {
      for (Set& set : model_.element_sets.all) {
        if (set.has_section == has_section && !set.is_scaffold)
          add_elements(set, "", element_set_prefix, sets);
      }
    }
    std::move(sets).settle(builder_);
    for (Set& set : model_.surfaces.all) add_surface(set);
    add_node_sets(others);
    for (Set& set : model_.types.all) add_elements(set, type_prefix, type_prefix, others);
    std::move(others).settle(builder_);
    for (const Set& set : model_.node_sets.all) add_order(set, true);
    for (const Set& set : model_.element_sets.all) add_order(set, false);
    add_labels();
  }

 private:
  std::int32_t free_number(int dimension) {
    std::int32_t& last = last_numbers_[static_cast<std::size_t>(dimension)];
    while (taken_.contains({dimension, ++last})) continue;
    return last;
  }

  /// The tag of a new group: the one that the set was written from, or else the next free number.
  Index add_group(int dimension, Set& set, std::string_view prefix, Facet facet = Facet::front) {
    const auto origin = std::ranges::find_if(set.origins, [&](const Group& group) {
      return group.dimension == dimension && facet_of(dimension, group.name) == facet;
    });
    const Group group =
        origin != set.origins.end()
            ? *origin
            : Group{dimension, free_number(dimension),
                    fmt::format("{}{}{}", prefix, set.full_name(), suffix_of(facet))};
    if (!group.name.empty()) mesh_.groups.push_back(group);
    set.groups.push_back(group);
    return builder_.tags().add(Tag{{group.number}});
  }

  /// It only carries a set, and so has no number.
  void add_carrier(int dimension, const Index* nodes, Index tag) {
    builder_.add_simplex(dimension, {nodes, mesh_.nodes_per_element(dimension)}, tag, 0);
  }

  void add_carrier(const FaceNodes& face, Index tag) {
    builder_.add_cell(face.shape, face.all(), tag, 0);
  }

  void add_elements(Set& set, std::string_view cell_prefix, std::string_view other_prefix,
                    Memberships& memberships) {
    std::array<std::optional<Index>, 4> tags;
    for (const Index member : set.members) {
      const ElementPlace element = model_.elements[member];
      if (element.block == 0) continue;
      const int dimension = dimension_of(mesh_, element.block);
      std::optional<Index>& tag = tags.at(dimension);
      if (!tag) tag = add_group(dimension, set, dimension == 3 ? cell_prefix : other_prefix);
      memberships.join(element.block, element.index, *tag);
    }
  }

  /// It faces the way that the surface does.
  [[nodiscard]] FaceNodes nodes_of(const ElementFace& face) const {
    const auto [block, is_plane, index] = model_.elements[face.element];
    if (dimension_of(mesh_, block) == 3) return outward_face(mesh_, {block, index, face.side});
    if (is_edge(face.facet)) return shell_edge(mesh_, block, index, face.side);
    return shell_side(mesh_, block, index, face.facet == Facet::shell_top);
  }

  /// A face is stored once, as it was first listed. Whether this listing faces the other way.
  bool is_back_side(const FaceNodes& face) {
    for (int block = 2; block < block_count(mesh_); ++block) {
      if (dimension_of(mesh_, block) != 2) continue;
      for (Index& next = indexed_.at(block); next < count_of(mesh_, block); ++next) {
        first_listings_.try_emplace(
            {key_of(element_corners(mesh_, block, next)), width_of(mesh_, block)}, block, next);
      }
    }
    const std::span<const Index> corners = face.corners();
    const auto first = first_listings_.find({key_of(corners), face.size});
    if (first == first_listings_.end()) return false;
    const auto [block, element] = first->second;
    return !turn_alike(corners.data(), element_nodes(mesh_, block, element).data(),
                       corners.size()) &&
           model_.solid_faces().with(corners).size() != 1;
  }

  void add_surface(Set& set) {
    model_.allowance.spend(set.faces.size(), 512, "its surfaces");
    std::map<Facet, Index> tags;
    for (const ElementFace& face : set.faces) {
      const FaceNodes nodes = nodes_of(face);
      Facet facet = face.facet;
      const int dimension = is_edge(facet) ? 1 : 2;
      // A shell's sides need marks of their own only where they could pass for a cell's face.
      if (dimension == 2 &&
          (facet == Facet::front || model_.solid_faces().with(nodes.corners()).empty()))
        facet = is_back_side(nodes) ? Facet::back : Facet::front;
      if (!tags.contains(facet)) tags[facet] = add_group(dimension, set, "", facet);
      add_carrier(nodes, tags[facet]);
    }
  }

  /// Every surface is written with a node set, which says nothing more unless it was edited.
  bool repeats_surface(const NodeSet& found) {
    const Set* surface = found.set.repeats_surface ? model_.surfaces.find(found.set.name) : nullptr;
    if (surface == nullptr) return false;
    std::vector<Index> nodes;
    for (const ElementFace& face : surface->faces) {
      const FaceNodes part = nodes_of(face);
      std::ranges::copy(part.all(), std::back_inserter(nodes));
    }
    sort_distinct(nodes);
    if (nodes == found.nodes) found.set.groups = surface->groups;
    return nodes == found.nodes;
  }

  CoverFinder& finder() {
    if (!finder_) finder_.emplace(mesh_, model_.solid_faces(), model_.allowance);
    return *finder_;
  }

  [[nodiscard]] bool is_everything(const NodeSet& found) const {
    return found.nodes.size() == mesh_.vertices.size();
  }

  void add_node_sets(Memberships& memberships) {
    std::vector<NodeSet> sets;
    for (Set& set : model_.node_sets.all) {
      if (!set.is_scaffold) sets.push_back({set, node_set_prefix, set.members});
    }
    for (Set& set : model_.node_surfaces.all)
      sets.push_back({set, node_surface_prefix, set.members});
    std::size_t volumes = 0;
    for (NodeSet& found : sets) {
      std::erase_if(found.nodes, [&](Index node) { return model_.edge_nodes.contains(node); });
      if (found.set.is_unsorted) sort_distinct(found.nodes);
      if (repeats_surface(found)) found.nodes.clear();
      // Abaqus/CAE gives a body a set of each kind.
      const bool is_solid =
          found.set.is_solid || model_.element_sets.find(found.set.name) != nullptr;
      found.fills_volume =
          !found.nodes.empty() && found.set.origins.empty() && !found.set.cover &&
          ((is_solid && is_everything(found)) || finder().fills_volume(found.nodes, is_solid));
      volumes += found.fills_volume ? 1 : 0;
    }
    for (const NodeSet& found : sets) {
      const bool is_large = found.nodes.size() * max_set_fields >= mesh_.vertices.size();
      // Remeshing keeps the border of a group of cells, but not that of a field's values.
      const bool needs_border =
          found.set.user != nullptr && mesh_.others.empty() && !is_everything(found);
      if (found.fills_volume && !needs_border && (volumes <= max_set_fields || is_large)) {
        add_flags(found);
      } else if (!found.nodes.empty()) {
        add_cover(found, memberships);
      }
    }
  }

  Field new_field(std::string name, std::size_t size, double value) {
    model_.allowance.spend(size, sizeof(double), "its sets");
    return {std::move(name), 1, Field::Reals(size, value), FieldKind::blended};
  }

  /// Interpolation gives exactly 1 where all its sources are members, and makes no interface.
  void add_flags(const NodeSet& found) {
    Field& field = mesh_.point_fields.emplace_back(
        new_field(std::string(found.prefix) + found.set.name, mesh_.vertices.size(), 0));
    found.set.flags = field.name;
    for (const Index node : found.nodes) std::get<Field::Reals>(field.values)[node] = 1;
  }

  void add_cover(const NodeSet& found, Memberships& memberships) {
    Set& set = found.set;
    const int max_dimension = set.noted_dimension().value_or(found.fills_volume ? 3 : 2);
    if (!set.cover) set.cover = finder().find(found.nodes, max_dimension);
    const Cover& cover = *set.cover;
    const auto add = [&](int dimension, const auto& elements, const auto& add_one) {
      if (elements.empty()) return;
      const bool needs_mark = dimension >= 2 || found.prefix != node_set_prefix;
      const Index tag = add_group(dimension, set, needs_mark ? found.prefix : "");
      for (const auto& element : elements) add_one(element, tag);
    };
    add(3, cover.cells, [&](Index cell, Index tag) { memberships.join(3, cell, tag); });
    add(2, cover.faces, [&](const FaceNodes& face, Index tag) { add_carrier(face, tag); });
    add(1, cover.lines, [&](const auto& nodes, Index tag) { add_carrier(1, nodes.data(), tag); });
    add(0, cover.points, [&](Index node, Index tag) { add_carrier(0, &node, tag); });
  }

  void add_order(const Set& set, bool has_nodes) {
    if (!set.is_unsorted || set.members.size() < 2 || set.is_scaffold) return;
    if (++order_count_ > max_set_fields) {
      if (order_count_ == max_set_fields + 1)
        model_.lose(*set.card,
                    fmt::format("the order of all but {} unsorted sets", max_set_fields));
      return;
    }
    const std::string name = fmt::format("{}{}", order_prefix, set.full_name());
    std::array<double*, max_built_blocks> ranks{};
    double count = 0;
    bool has_repeats = false;
    for (const Index member : set.members) {
      const ElementPlace place =
          has_nodes ? ElementPlace{.index = member} : model_.elements[member];
      if (!has_nodes && place.block == 0) continue;
      double*& values = ranks.at(place.block);
      if (values == nullptr) {
        // A carrier has no value, so that it agrees with the shell or beam that it is merged with.
        const double none = dimension_of(mesh_, place.block) % 3 == 0
                                ? 0
                                : std::numeric_limits<double>::quiet_NaN();
        auto& fields = has_nodes ? mesh_.point_fields : elements_of(mesh_, place.block).fields;
        const std::size_t size = has_nodes ? mesh_.vertices.size() : count_of(mesh_, place.block);
        values =
            std::get<Field::Reals>(fields.emplace_back(new_field(name, size, none)).values).data();
      }
      double& rank = values[place.index];
      has_repeats |= rank > 0;
      if (!(rank > 0)) rank = ++count;
    }
    if (has_repeats) model_.lose(*set.card, "the repeats in the set " + excerpt(set.name));
  }

  void add_labels() {
    std::set<std::string> labels;
    for (const Sets* sets : model_.named_sets()) {
      for (const Set& set : sets->all) {
        if (!set.empty() && as_label(set.label) == set.name && set.label != label_for(set.name))
          labels.insert(set.label);
      }
    }
    for (const std::string& label : labels)
      mesh_.groups.push_back({0, free_number(0), std::string(label_prefix) + label});
  }

  Model& model_;
  MeshBuilder& builder_;
  MeshData& mesh_;
  std::set<std::pair<int, std::int32_t>> taken_;
  std::array<std::int32_t, 4> last_numbers_{};
  /// From a face's corners and node count to its block and its first place there, up to `indexed_`.
  std::map<std::pair<FaceKey, std::size_t>, std::pair<int, Index>> first_listings_;
  std::array<Index, max_built_blocks> indexed_{};
  std::size_t order_count_ = 0;
  std::optional<CoverFinder> finder_;
};

}  // namespace

void add_sets(Model& model, MeshBuilder& builder) {
  for (Sets* sets : model.named_sets()) {
    for (Set& set : sets->all) set.tidy();
  }
  GroupMaker(model, builder).add_all();
}

}  // namespace tetrefine::io::abaqus
