#include <limits>
#include <map>
#include <tuple>

#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/notes.hpp"
#include "common/sets/node_cover.hpp"
#include "common/sets/set_names.hpp"
#include "common/text/numbers.hpp"
#include "listing/listing.hpp"
#include "listing/output_sets.hpp"

namespace tetrefine::io {
namespace {

/// Gives each set its groups, one a dimension: those that it was written from, or new ones.
class GroupNames {
 public:
  GroupNames(const FileContext& file, const Listing& listing, const Notes& notes, MeshData& mesh)
      : file_(file), mesh_(mesh) {
    for (const ListedSet& set : listing.sets) {
      for (int dimension = 0; set.number && dimension <= 3; ++dimension)
        reserved_.emplace(dimension, *set.number);
    }
    for (const std::string_view word : origin_words) {
      for (std::string_view note : notes.after(word)) {
        const auto dimension = parse<std::int64_t>(take_until(note, ' '));
        const auto number = parse<std::int64_t>(take_until(note, ' '));
        if (!dimension || !number || !std::in_range<std::int32_t>(*number)) continue;
        const std::string label(take_until(note, '\t'));
        const Group origin{static_cast<int>(*dimension), static_cast<std::int32_t>(*number),
                           std::string(note)};
        origins_[{word, origin.dimension, label, label.empty() ? origin.number : 0}] = origin;
        reserved_.emplace(origin.dimension, origin.number);
      }
    }
  }

  /// Null unless we wrote the set.
  [[nodiscard]] const Group* origin(std::string_view word, int dimension,
                                    const ListedSet& set) const {
    const std::string_view label = without_marks(0, set.name);
    const auto found =
        origins_.find({word, dimension, std::string(label), label.empty() ? number_of(set) : 0});
    return found == origins_.end() ? nullptr : &found->second;
  }

  /// Sets that agree in name and number share a group, as those of several zones do.
  std::int32_t add(std::string_view word, int dimension, const ListedSet& set, std::string name) {
    std::optional<std::int32_t> wanted = set.number;
    if (const Group* noted = origin(word, dimension, set)) {
      wanted = noted->number;
      name = noted->name;
    }
    const auto [entry, is_new] = numbers_.try_emplace({dimension, name, wanted});
    if (!is_new) return entry->second;
    if (wanted && taken_.emplace(dimension, *wanted).second) {
      entry->second = *wanted;
    } else {
      entry->second = free_number(dimension);
      if (wanted && word == group_word)
        file_.warn("{} is group {}, as {} is taken", excerpt(name), entry->second, *wanted);
    }
    if (!name.empty()) mesh_.groups.push_back({dimension, entry->second, std::move(name)});
    return entry->second;
  }

 private:
  static std::int32_t number_of(const ListedSet& set) { return set.number.value_or(0); }

  std::int32_t free_number(int dimension) {
    std::int32_t& last = last_free_.at(dimension);
    while (reserved_.contains({dimension, ++last})) continue;
    return last;
  }

  const FileContext& file_;
  MeshData& mesh_;
  std::map<std::tuple<std::string_view, int, std::string, std::int32_t>, Group> origins_;
  std::map<std::tuple<int, std::string, std::optional<std::int32_t>>, std::int32_t> numbers_;
  std::set<std::pair<int, std::int32_t>> taken_, reserved_;
  std::array<std::int32_t, 4> last_free_{};
};

void restore_fields(std::vector<Field>& fields, const std::vector<Field>& noted) {
  std::map<std::string_view, const Field*> by_name;
  for (const Field& field : noted) by_name[field.name] = &field;
  for (Field& field : fields) {
    if (!by_name.contains(field.name)) continue;
    restore_field(field, *by_name[field.name]);
    if (field.kind == FieldKind::plain) field.kind = FieldKind::inferred;
  }
}

Notes notes_of(const Listing& listing) {
  Notes notes;
  notes.add(listing.notes);
  return notes;
}

class ListingConverter {
 public:
  ListingConverter(const FileContext& file, Listing listing, const ReadOptions& options)
      : file_(file),
        options_(options),
        listing_(std::move(listing)),
        notes_(notes_of(listing_)),
        builder_(file, options),
        mesh_(builder_.mesh()),
        names_(file, listing_, notes_, mesh_),
        allowance_(file, 24 * listing_.vertices.size() + 4 * listing_.nodes.size()) {}

  MeshData convert(const ListingRules& rules) && {
    check_members();
    mesh_.vertices = std::move(listing_.vertices);
    mesh_.vertex_numbers = std::move(listing_.vertex_numbers);
    mesh_.coordinate_epsilon = listing_.coordinate_epsilon;
    mesh_.provenance.numbers_are_positions = listing_.element_numbers.empty();
    if (rules.repeats_cells) builder_.merge_repeated_cells();
    add_fields(listing_.point_fields, mesh_.vertices.size(), "node", rules);
    mesh_.point_fields = std::move(listing_.point_fields);
    restore_fields(mesh_.point_fields, notes_.fields_of("node"));
    add_elements();
    for (const ListedSet& set : listing_.sets) {
      if (set.kind == ListedSet::Kind::sides) add_sides(set);
      // Groups that had points claim their numbers before those that only keep a set's.
      if (set.kind == ListedSet::Kind::nodes && names_.origin(nodes_word, 0, set) != nullptr)
        names_.add(nodes_word, 0, set, "");
    }
    for (const ListedSet& set : listing_.sets) {
      if (set.kind == ListedSet::Kind::nodes) add_node_set(set);
    }
    for (std::string& remark : listing_.remarks) names_.add("", 0, {}, std::move(remark));
    for (const std::string_view remark : notes_.after("remark"))
      names_.add("", 0, {}, std::string(remark));
    add_fields(listing_.element_fields, builder_.listed_count(), "cell", rules);
    for (Field& field : listing_.element_fields) add_element_field(std::move(field));
    add_inserted();
    mesh_.periods = notes_.periods(file_);
    MeshData mesh = std::move(builder_).finish();
    for (int block = 0; block < block_count(mesh); ++block)
      restore_fields(elements_of(mesh, block).fields, notes_.fields_of("cell"));
    return mesh;
  }

 private:
  static int dimension_of(Listing::Element element) {
    return element.width == 1 ? 0 : facts_of(element.shape).dimension;
  }

  void check_members() const {
    for (const ListedSet& set : listing_.sets) {
      const bool has_nodes = set.kind == ListedSet::Kind::nodes;
      const std::size_t count = has_nodes ? listing_.vertices.size() : listing_.elements.size();
      for (const std::int64_t member : set.members) {
        if (static_cast<std::size_t>(member) < count) continue;
        file_.fail("the set {} has {} that does not exist",
                   set.name.empty() ? std::to_string(set.number.value_or(0)) : excerpt(set.name),
                   has_nodes ? "a node" : "an element");
      }
    }
  }

  void add_fields(std::vector<Field>& fields, std::size_t rows, std::string_view owner,
                  const ListingRules& rules) const {
    for (Field& field : fields) {
      if (auto* reals = std::get_if<Field::Reals>(&field.values))
        reals->resize(rows * field.width, std::numeric_limits<double>::quiet_NaN());
    }
    if (rules.columns != nullptr) join_columns(fields, notes_.fields_of(owner), *rules.columns);
  }

  void add_element_field(Field field) {
    Blocks blocks;
    if (auto* integers = std::get_if<Field::Integers>(&field.values)) {
      Field::Reals marks(integers->size() / field.width, 0);
      marks.resize(builder_.listed_count(), std::numeric_limits<double>::quiet_NaN());
      blocks = builder_.blocks_with_values(marks, 1);
      integers->resize(marks.size() * field.width);
    } else {
      blocks = builder_.blocks_with_values(std::get<Field::Reals>(field.values), field.width);
    }
    builder_.add_element_field(std::move(field), blocks);
  }

  std::vector<Index> find_tags() {
    TagTable& table = builder_.tags();
    std::vector<Index> tags(listing_.elements.size(), table.add(Tag{}));
    for (const ListedSet& set : listing_.sets) {
      if (set.kind != ListedSet::Kind::elements) continue;
      std::map<std::pair<int, Index>, Index> joined;
      for (const std::int64_t member : set.members) {
        const int dimension = dimension_of(listing_.elements[member]);
        const auto [entry, is_new] = joined.try_emplace({dimension, tags[member]});
        if (is_new) {
          Tag tag = table.tags()[tags[member]];
          check_group_count(file_, tag.groups.size());
          if (names_.origin(rest_word, dimension, set) == nullptr)
            tag.groups.push_back(names_.add(group_word, dimension, set, set.name));
          entry->second = table.add(std::move(tag));
        }
        tags[member] = entry->second;
      }
    }
    return tags;
  }

  void add_elements() {
    const std::vector<Index> tags = find_tags();
    std::span<const Index> rest = listing_.nodes;
    is_dropped_.resize(mesh_.vertices.size());
    for (std::size_t i = 0; i < tags.size(); ++i) {
      const auto [shape, width] = listing_.elements[i];
      const std::span<const Index> nodes = std::exchange(rest, rest.subspan(width)).first(width);
      const std::int64_t number =
          listing_.element_numbers.empty() ? std::int64_t(i + 1) : listing_.element_numbers[i];
      last_number_ = std::max(last_number_, number);
      int block = 0;
      if (width == 0) {
        builder_.add_other_shape(shape == CellShape::hexahedron ? "polyhedron" : "polygon", number);
      } else if (width == 1) {
        builder_.add_simplex(0, nodes, tags[i], number);
      } else {
        block = builder_.add_cell(shape, nodes, tags[i], number);
      }
      places_.push_back({block, static_cast<Index>(count_of(mesh_, block) - 1)});
      if (!options_.linear) continue;
      for (std::size_t k = facts_of(shape).corners; k < width; ++k) is_dropped_[nodes[k]] = true;
    }
    const std::vector<std::uint8_t> moved = builder_.settle_order();
    if (moved.empty()) return;
    for (Member& place : places_) place.block = moved[place.block];
  }

  const SolidFaces& solid_faces() {
    if (!solid_faces_) solid_faces_.emplace(mesh_, std::vector<bool>(mesh_.vertices.size(), true));
    return *solid_faces_;
  }

  /// A face is stored once, so a later set that has its other side becomes a group of its own.
  void add_sides(const ListedSet& set) {
    std::array<std::optional<Index>, 2> tags;
    std::size_t on_shells = 0;
    for (std::size_t i = 0; i < set.members.size(); ++i) {
      const Member place = places_[set.members[i]];
      if (dimension_of(listing_.elements[set.members[i]]) < 3) ++on_shells;
      if (io::dimension_of(mesh_, place.block) < 3) continue;
      const CellShape shape = shape_of(mesh_, place.block);
      const unsigned count = face_count(shape);
      if (set.sides[i] < 1 || set.sides[i] > count)
        file_.fail("a {} has no side {}", facts_of(shape).noun, set.sides[i]);
      const auto side = static_cast<unsigned>(set.sides[i] - 1 + first_exodus_side(shape)) % count;
      const FaceNodes face = outward_face(mesh_, Side{place.block, place.element, side});
      const std::int64_t first_owner =
          owners_.try_emplace(key_of(face.corners()), set.members[i]).first->second;
      const bool is_back = first_owner != set.members[i];
      std::optional<Index>& tag = tags.at(is_back);
      if (!tag) {
        std::string name = set.name;
        if (is_back && name.empty()) name = fmt::format("surface_{}", set.number.value_or(0));
        if (is_back) name += suffix_of(Facet::back);
        tag = tag_for(names_.add(is_back ? back_word : sides_word, 2, set, name));
      }
      builder_.add_cell(face.shape, face.all(), *tag, next_number());
    }
    if (on_shells > 0) file_.leave_out("{} of shells and beams", counted(on_shells, "side"));
  }

  /// As a deck's: the faces, lines and points that it covers, or a field if it fills a volume.
  void add_node_set(const ListedSet& set) {
    std::vector<Index> nodes(set.members.begin(), set.members.end());
    std::erase_if(nodes, [&](Index node) { return is_dropped_[node]; });
    sort_distinct(nodes);
    const std::string label =
        set.name.empty() ? fmt::format("nodelist_{}", set.number.value_or(0)) : set.name;
    const std::string marked = std::string(node_set_prefix) + label;
    // Even without points, this group keeps the set's number.
    const Index point_tag = tag_for(names_.add(nodes_word, 0, set, label));
    if (!finder_) finder_.emplace(mesh_, solid_faces(), allowance_);
    int dimension = 3;
    while (dimension >= 0 && names_.origin(nodes_word, dimension, set) == nullptr) --dimension;
    if (dimension < 0) dimension = finder_->fills_volume(nodes, false) ? 3 : 2;
    if (dimension == 3) {
      allowance_.spend(mesh_.vertices.size(), sizeof(double), "its sets");
      Field::Reals flags(mesh_.vertices.size(), 0);
      for (const Index node : nodes) flags[node] = 1;
      mesh_.point_fields.push_back({marked, 1, std::move(flags), FieldKind::blended});
      return;
    }
    const Cover cover = finder_->find(nodes, dimension);
    const auto tag_in = [&](int part) {
      return tag_for(names_.add(nodes_word, part, set, marked));
    };
    for (const FaceNodes& face : cover.faces)
      builder_.add_cell(face.shape, face.all(), tag_in(2), next_number());
    for (const auto& line : cover.lines) {
      builder_.add_simplex(1, std::span(line).first(mesh_.nodes_per_element(1)), tag_in(1),
                           next_number());
    }
    for (const Index node : cover.points)
      builder_.add_simplex(0, {&node, 1}, point_tag, next_number());
  }

  void add_inserted() {
    for (std::string_view list : notes_.after("inserted")) {
      while (!list.empty()) {
        const std::size_t vertex = parse<std::int64_t>(take_until(list, ' ')).value_or(-1);
        if (vertex < mesh_.vertices.size())
          mesh_.inserted_vertices.push_back(static_cast<Index>(vertex));
      }
    }
    sort_distinct(mesh_.inserted_vertices);
  }

  Index tag_for(std::int32_t group) { return builder_.tags().add(Tag{{group}}); }

  std::int64_t next_number() {
    if (last_number_ == std::numeric_limits<std::int64_t>::max())
      file_.fail("the element numbers are too large");
    return ++last_number_;
  }

  const FileContext& file_;
  const ReadOptions& options_;
  Listing listing_;
  Notes notes_;
  MeshBuilder builder_;
  MeshData& mesh_;
  GroupNames names_;
  Allowance allowance_;
  /// Where each listed element went; block 0 if nowhere.
  std::vector<Member> places_;
  /// The nodes that `ReadOptions::linear` takes.
  std::vector<bool> is_dropped_;
  /// For each face in a set of sides, the element that it was first listed for.
  std::map<FaceKey, std::int64_t> owners_;
  std::optional<SolidFaces> solid_faces_;
  std::optional<CoverFinder> finder_;
  std::int64_t last_number_ = 0;
};

}  // namespace

MeshData to_mesh(const FileContext& file, Listing listing, const ReadOptions& options,
                 const ListingRules& rules) {
  return ListingConverter(file, std::move(listing), options).convert(rules);
}

}  // namespace tetrefine::io
