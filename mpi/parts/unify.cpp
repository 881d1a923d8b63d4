// What all ranks must agree on, so that their arrays can be joined row by row.

#include <algorithm>
#include <set>

#include "kernels/mesh/tag_list.hpp"
#include "mpi/parts/piece.hpp"

namespace tetrefine::mpi {
namespace {

/// The same things, those of all ranks, in turn. `Head` is all of one but its name.
template <class Head>
std::vector<std::pair<Head, std::string>> gather_named(
    Ranks& ranks, const std::vector<std::pair<Head, std::string>>& own) {
  struct Entry {
    Head head;
    std::size_t letters;
  };
  std::vector<Entry> entries;
  std::vector<char> names;
  for (const auto& [head, name] : own) {
    entries.push_back({head, name.size()});
    names.insert(names.end(), name.begin(), name.end());
  }
  names = joined(ranks.gather(names));
  const char* next = names.data();
  std::vector<std::pair<Head, std::string>> all;
  for (const auto& [head, letters] : joined(ranks.gather(entries))) {
    all.emplace_back(head, std::string(next, letters));
    next += letters;
  }
  return all;
}

void unify_groups(Ranks& ranks, std::vector<Group>& groups) {
  using Key = std::array<std::int32_t, 2>;
  std::vector<std::pair<Key, std::string>> own;
  for (const Group& group : std::exchange(groups, {}))
    own.push_back({{group.dimension, group.number}, group.name});
  std::set<std::pair<Key, std::string>> known;
  for (const auto& group : gather_named(ranks, own)) {
    if (known.insert(group).second)
      groups.push_back({group.first[0], group.first[1], group.second});
  }
}

void unify_tags(Ranks& ranks, MeshData& data) {
  std::vector<std::int32_t> words;
  for (const Tag& tag : data.tags) {
    words.insert(words.end(), {tag.entity, static_cast<std::int32_t>(tag.groups.size())});
    words.insert(words.end(), tag.groups.begin(), tag.groups.end());
  }
  words = joined(ranks.gather(words));
  const std::vector<Tag> own = std::exchange(data.tags, {});
  TagFinder finder(data.tags);
  for (auto word = words.begin(); word != words.end(); word += 2 + word[1])
    finder.find({{word + 2, word + 2 + word[1]}, word[0]});
  std::vector<Index> old_to_new;
  old_to_new.reserve(own.size());
  for (const Tag& tag : own) old_to_new.push_back(finder.find(tag));
  for (int dimension = 0; dimension <= 3; ++dimension) {
    std::vector<Index>& tags = data.elements(dimension).tags;
    const std::size_t count = data.element_count(dimension);
    for (Index& tag : tags) tag = old_to_new[tag];
    const bool has_tags = ranks.any(!tags.empty());
    if (ranks.any(tags.size() < count) && has_tags) tags.resize(count, finder.find({}));
  }
}

struct FieldHead {
  int width;
  bool is_real;
  FieldKind kind;
  std::optional<StoredType> stored_as;
  std::optional<double> time;
  std::int64_t highest_id;
};

/// Each rank infers kinds from its own values. One that has seen many knows best, and one that has
/// seen a single one least.
FieldKind better_of(FieldKind a, FieldKind b) {
  return b == FieldKind::varying || a == FieldKind::plain ? b : a;
}

void unify_fields(Ranks& ranks, std::vector<Field>& fields, std::size_t count) {
  std::vector<Field> own = std::exchange(fields, {});
  std::vector<std::pair<FieldHead, std::string>> heads;
  for (const Field& field : own) {
    const auto* integers = std::get_if<Field::Integers>(&field.values);
    const bool has_ids = field.kind == FieldKind::ids && integers != nullptr && count > 0;
    heads.push_back({{field.width, integers == nullptr, field.kind, field.stored_as, field.time,
                      std::max(field.highest_id, has_ids ? std::ranges::max(*integers) : -1)},
                     field.name});
  }
  // An empty array may well have lost its width and its type.
  if (ranks.any(count > 0) && count == 0) heads.clear();
  for (const auto& [head, name] : gather_named(ranks, heads)) {
    auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) {
      field = fields.insert(field, {name, head.width, {}, head.kind, head.stored_as, head.time});
      if (!head.is_real) field->values = Field::Integers();
    }
    field->kind = better_of(field->kind, head.kind);
    field->highest_id = std::max(field->highest_id, head.highest_id);
  }
  std::erase_if(fields, [](const Field& field) { return field.kind == FieldKind::diagnostic; });
  for (Field& field : fields) {
    if (count == 0) break;
    const auto given = std::ranges::find(own, field.name, &Field::name);
    if (given == own.end() || given->width != field.width ||
        given->values.index() != field.values.index())
      throw InvalidInput("the field '" + field.name + "' is not the same on all ranks");
    field.values = std::move(given->values);
  }
}

void unify_provenance(Ranks& ranks, MeshData& data) {
  Provenance& provenance = data.provenance;
  data.coordinate_epsilon = ranks.max(data.coordinate_epsilon);
  provenance.numbers_are_positions = ranks.any(provenance.numbers_are_positions);
  provenance.region_stored_as = static_cast<StoredType>(ranks.max(
      data.cells.nodes.empty() ? 0 : static_cast<std::int64_t>(provenance.region_stored_as)));
  provenance.highest_element_number = ranks.max(provenance.highest_element_number);
  provenance.highest_vertex_number = ranks.max(provenance.highest_vertex_number);
}

}  // namespace

void unify(Ranks& ranks, MeshData& data) {
  unify_groups(ranks, data.groups);
  unify_tags(ranks, data);
  unify_fields(ranks, data.point_fields, data.vertices.size());
  for (int dimension = 0; dimension <= 3; ++dimension)
    unify_fields(ranks, data.elements(dimension).fields, data.element_count(dimension));
  unify_provenance(ranks, data);
}

}  // namespace tetrefine::mpi
