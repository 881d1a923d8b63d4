#include "listing/output_sets.hpp"

#include <limits>
#include <map>
#include <tuple>

#include "common/mesh/notes.hpp"
#include "common/sets/set_names.hpp"
#include "listing/listing.hpp"

namespace tetrefine::io {
namespace {

/// Such groups and fields only carry a deck's cards.
bool is_of_deck(std::string_view name) { return name.starts_with("deck:"); }

bool is_back(const Group& group) {
  return group.dimension == 2 && facet_of(2, group.name) == Facet::back;
}

bool is_node_set(const Field& field) { return field.width == 1 && marks_nodes(field.name); }

Field::Reals reals_of(const Field& field) {
  return std::visit([](const auto& v) { return Field::Reals(v.begin(), v.end()); }, field.values);
}

class SetFinder {
 public:
  SetFinder(const FileContext& file, const MeshData& mesh, const SetRules& rules)
      : file_(file), mesh_(mesh), rules_(rules) {
    for (const Group& group : mesh.groups) names_[{group.dimension, group.number}] = group.name;
  }

  std::vector<OutputSet> find() && {
    for (const Field& field : mesh_.point_fields) {
      if (is_node_set(field)) add_flagged(field);
    }
    for (int dimension = 3; dimension >= 0; --dimension) add_dimension(dimension);
    for (OutputSet& set : sets_) sort_distinct(set.nodes);
    // A node set's number is that of its points' group, which may be empty.
    for (const Group& group : mesh_.groups) {
      const auto set = joined_.find({Role::nodes, group.name});
      if (group.dimension == 0 && set != joined_.end()) sets_[set->second].number = group.number;
    }
    make_labels();
    if (!lost_.empty())
      file_.warn("left out the groups that the format cannot hold: {}", lost_.list());
    return std::move(sets_);
  }

 private:
  static std::string stem_of(const Group& group) {
    constexpr std::array kinds{"point", "line", "surface", "region"};
    const std::string_view name = without_marks(group.dimension, group.name);
    return name.empty() ? fmt::format("{}_{}", kinds.at(group.dimension), group.number)
                        : std::string(name);
  }

  /// Returns the position of its set.
  std::size_t add(const Group& group, Role role) {
    std::size_t place = sets_.size();
    if (role != Role::elements)
      place = joined_.try_emplace({role, stem_of(group)}, place).first->second;
    const auto is_rival = [&](const Group& other) {
      return other.dimension == group.dimension && other.name == group.name;
    };
    if (place < sets_.size() && std::ranges::any_of(sets_[place].origins, is_rival))
      place = sets_.size();
    if (place == sets_.size())
      sets_.push_back({role, group.dimension, group.number, stem_of(group)});
    sets_[place].origins.push_back(group);
    return place;
  }

  void add_flagged(const Field& field) {
    const Group group{3, -1, field.name};  // it has no number
    if (rules_.role_of(group) != Role::nodes) return;
    std::vector<Index>& nodes = sets_[add(group, Role::nodes)].nodes;
    const Field::Reals flags = reals_of(field);
    for (Index node = 0; node < flags.size(); ++node) {
      if (flags[node] == 1) nodes.push_back(node);
    }
  }

  /// From each group that has members and is written to its set.
  std::map<std::int32_t, std::size_t> add_groups(int dimension) {
    std::vector<bool> is_used(mesh_.tags.size());
    for (const int block : blocks_in(mesh_, {dimension})) {
      for (const Index tag : elements_of(mesh_, block).tags) is_used[tag] = true;
    }
    std::set<std::int32_t> numbers;
    for (std::size_t tag = 0; tag < is_used.size(); ++tag) {
      if (is_used[tag])
        numbers.insert(mesh_.tags[tag].groups.begin(), mesh_.tags[tag].groups.end());
    }
    std::map<std::int32_t, std::size_t> places;
    for (const std::int32_t number : numbers) {
      const Group group{dimension, number, names_[{dimension, number}]};
      if (is_of_deck(group.name)) continue;
      const Role role = rules_.role_of(group);
      if (role == Role::left_out) lost_.add(excerpt(stem_of(group)));
      if (role != Role::left_out) places[number] = add(group, role);
    }
    return places;
  }

  void add_dimension(int dimension) {
    const std::map<std::int32_t, std::size_t> places = add_groups(dimension);
    const Tag blank;
    OutputSet rest{Role::elements, dimension, 0, dimension == 3 ? "cells" : stem_of({dimension})};
    for (const int block : blocks_in(mesh_, {dimension})) {
      const std::vector<Index>& tags = elements_of(mesh_, block).tags;
      for (Index element = 0, count = count_of(mesh_, block); element < count; ++element) {
        const Tag& tag = tags.empty() ? blank : mesh_.tags[tags[element]];
        bool is_owned = false;
        for (const std::int32_t number : tag.groups) {
          if (!places.contains(number)) continue;
          OutputSet& set = sets_[places.at(number)];
          if (set.role == Role::nodes) {
            std::ranges::copy(element_nodes(mesh_, block, element), std::back_inserter(set.nodes));
            continue;
          }
          set.members.push_back(
              {block, element, set.role == Role::sides && is_back({2, 0, names_[{2, number}]})});
          if (set.role == Role::elements && !std::exchange(is_owned, true))
            set.owned.push_back({block, element});
        }
        if (!is_owned && (dimension == 3 || tag.groups.empty()))
          rest.owned.push_back({block, element});
      }
    }
    if (rest.owned.empty()) return;
    if (dimension < 3 && rules_.role_of({dimension}) != Role::elements) {
      lost_.add(counted(rest.owned.size(), "ungrouped element"));
      return;
    }
    rest.members = rest.owned;
    sets_.push_back(std::move(rest));
  }

  void make_labels() {
    std::map<Role, TakenNames> taken;
    for (const std::string& name : rules_.reserved) taken[Role::elements].try_emplace(name);
    std::vector<std::string> changes;
    for (OutputSet& set : sets_) {
      const std::string stem = set.label;
      set.label = take_name(allowed_name(stem, rules_.forbidden), "", rules_.max_size,
                            taken[rules_.reserved.empty() ? set.role : Role::elements]);
      if (set.label != stem && set.is_named())
        changes.push_back(fmt::format("{} as {}", excerpt(stem), excerpt(set.label)));
    }
    if (!changes.empty() && rules_.warns_of_labels)
      file_.warn("the format does not allow every name; wrote {}", listed(changes));
  }

  const FileContext& file_;
  const MeshData& mesh_;
  const SetRules& rules_;
  std::map<std::pair<int, std::int32_t>, std::string> names_;
  std::map<std::pair<Role, std::string>, std::size_t> joined_;
  std::vector<OutputSet> sets_;
  DistinctNames lost_;
};

/// Adds the values of one block's field to the field of that name and width.
void gather(const Field& field, int block, std::span<const Member> cells, OutputFields& output) {
  const auto is_same = [&](const Field& f) {
    return f.name == field.name && f.width == field.width;
  };
  auto whole = std::ranges::find_if(output.of_cells, is_same);
  if (whole == output.of_cells.end()) {
    output.notes += field_notes(prefix_for("cell"), field);
    whole = output.of_cells.insert(
        whole, field.with_values(Field::Reals(cells.size() * field.width,
                                              std::numeric_limits<double>::quiet_NaN())));
  }
  const Field::Reals values = reals_of(field);
  const std::size_t width = field.width;
  std::vector<Index> rows;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row].block != block) continue;
    rows.push_back(cells[row].element);
    std::copy_n(&values[cells[row].element * width], width,
                &std::get<Field::Reals>(whole->values)[row * width]);
  }
  if (block == 3) output.notes += large_value_notes(prefix_for("cell"), field, rows);
}

}  // namespace

bool marks_nodes(std::string_view name) {
  return name.starts_with(node_set_prefix) || name.starts_with(node_surface_prefix);
}

std::string OutputSet::notes(std::string_view written_label) const {
  if (origins.empty() && !written_label.empty())
    return fmt::format("{}{} {} 0 {}\n", note_prefix, rest_word, dimension, written_label);
  std::string text;
  for (const Group& group : origins) {
    const std::string_view word = role == Role::elements ? group_word
                                  : role == Role::nodes  ? nodes_word
                                  : is_back(group)       ? back_word
                                                         : sides_word;
    text += fmt::format("{}{} {} {} {}\t{}\n", note_prefix, word, group.dimension, group.number,
                        written_label, printable(group.name));
  }
  return text;
}

std::vector<OutputSet> find_output_sets(const FileContext& file, const MeshData& mesh,
                                        const SetRules& rules) {
  return SetFinder(file, mesh, rules).find();
}

OutputFields find_output_fields(const FileContext& file, const MeshData& mesh,
                                std::span<const Member> cells, bool has_node_sets) {
  OutputFields output;
  for (const Field& field : mesh.point_fields) {
    if (is_of_deck(field.name) || (has_node_sets && is_node_set(field))) continue;
    output.of_nodes.push_back(field.with_values(reals_of(field)));
    output.notes +=
        field_notes(prefix_for("node"), field) + large_value_notes(prefix_for("node"), field);
  }
  std::vector<bool> is_written(block_count(mesh));
  for (const Member& cell : cells) is_written[cell.block] = true;
  DistinctNames lost;
  for (const int block : blocks_in(mesh, {3, 2, 1, 0})) {
    for (const Field& field : elements_of(mesh, block).fields) {
      if (is_of_deck(field.name)) continue;
      if (is_written[block]) gather(field, block, cells, output);
      if (!is_written[block]) lost.add(excerpt(field.name));
    }
  }
  if (!lost.empty()) file.warn("left out the fields of faces, lines and points: {}", lost.list());
  return output;
}

std::string inserted_notes(const MeshData& mesh, std::size_t earlier) {
  constexpr std::size_t per_line = 5;
  const std::vector<Index>& vertices = mesh.inserted_vertices;
  std::string text;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (i % per_line == 0) text.append(note_prefix).append("inserted");
    text += fmt::format(" {}", earlier + vertices[i]);
    if ((i + 1) % per_line == 0 || i + 1 == vertices.size()) text += '\n';
  }
  return text;
}

std::string remark_notes(const MeshData& mesh) {
  std::string text;
  for (const Group& group : mesh.groups) {
    if (group.name.starts_with(condition_prefix))
      text += fmt::format("{}remark {}\n", note_prefix, printable(group.name));
  }
  return text;
}

std::array<std::vector<double>, 3> coordinates_of(const MeshData& mesh) {
  std::array<std::vector<double>, 3> axes;
  for (const auto [x, y, z] : mesh.vertices) {
    axes[0].push_back(x);
    axes[1].push_back(y);
    axes[2].push_back(z);
  }
  return axes;
}

void append_nodes(std::vector<std::int64_t>& numbers, const MeshData& mesh, Member member,
                  std::int64_t first, const NodeOrder& order) {
  const std::span<const Index> nodes = element_nodes(mesh, member.block, member.element);
  for (std::size_t i = 0; i < nodes.size(); ++i) numbers.push_back(first + nodes[order.place(i)]);
}

}  // namespace tetrefine::io
