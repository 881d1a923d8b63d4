#include "mpi/parts/new_items.hpp"

namespace tetrefine::mpi {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Each with whether it is on vertices.
std::vector<std::pair<bool, Field*>> fields_of_ids(MeshData& data) {
  std::vector<std::pair<bool, Field*>> found;
  for (int dimension = -1; dimension <= 3; ++dimension) {
    for (Field& field : dimension < 0 ? data.point_fields : data.elements(dimension).fields) {
      if (field.kind == FieldKind::ids && field.values.index() == 1)
        found.emplace_back(dimension < 0, &field);
    }
  }
  return found;
}

std::int64_t highest_in(const std::vector<Numbers*>& lists, std::int64_t at_least) {
  for (const Numbers* list : lists) {
    for (const std::int64_t number : *list) at_least = std::max(at_least, number);
  }
  return at_least;
}

/// Puts each rank's numbers over `highest` after those of the lower ranks, and returns the last.
std::int64_t set_apart(Ranks& ranks, const std::vector<Numbers*>& lists, std::int64_t highest) {
  const std::int64_t count = highest_in(lists, highest) - highest;
  const std::int64_t shift = ranks.sum_before(count);
  for (Numbers* list : lists) {
    for (std::int64_t& number : *list) number += number > highest ? shift : 0;
  }
  return highest + ranks.sum(count);
}

std::vector<Numbers*> numbers_of_elements(MeshData& data) {
  return {&data.points.numbers, &data.lines.numbers, &data.triangles.numbers, &data.cells.numbers};
}

/// Also numbers the elements of a rank that has none where others have.
void settle_element_numbers(Ranks& ranks, MeshData& data) {
  std::int64_t& highest = data.provenance.highest_element_number;
  std::int64_t last = highest_in(numbers_of_elements(data), highest);
  for (int dimension = 0; dimension <= 3; ++dimension) {
    Numbers& numbers = data.elements(dimension).numbers;
    if (!ranks.any(!numbers.empty())) continue;
    while (numbers.size() < data.element_count(dimension)) numbers.push_back(++last);
  }
  highest = set_apart(ranks, numbers_of_elements(data), highest);
}

}  // namespace

NewItems::NewItems(Ranks& ranks, MeshData& data, std::int64_t highest_vertex_id)
    : highest_vertex_id_(highest_vertex_id) {
  if (!data.provenance.numbers_are_positions) {
    std::int64_t& highest = data.provenance.highest_element_number;
    highest = ranks.max(highest_in(numbers_of_elements(data), highest));
    settle_element_numbers(ranks, data);
  }
  for (const auto& [on_vertices, field] : fields_of_ids(data)) {
    std::int64_t& highest = highest_ids_.try_emplace({on_vertices, field->name}, -1).first->second;
    highest = ranks.max(
        highest_in({&std::get<Numbers>(field->values)}, std::max(highest, field->highest_id)));
  }
  for (const auto& [on_vertices, field] : fields_of_ids(data))
    field->highest_id = highest_ids_[{on_vertices, field->name}];
  for (const Field& field : data.point_fields) {
    if (field.kind == FieldKind::boundary_label && field.values.index() == 1)
      inner_labels_[field.name].resize(field.width);
  }
}

void NewItems::note_inner_labels(Ranks& ranks, const MeshData& data,
                                 const std::vector<std::uint8_t>& is_on_boundary) {
  for (auto& [name, columns] : inner_labels_) {
    const auto& labels =
        std::get<Numbers>(std::ranges::find(data.point_fields, name, &Field::name)->values);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (is_on_boundary[i / columns.size()] == 0) columns[i % columns.size()].insert(labels[i]);
    }
    for (std::set<std::int64_t>& inner : columns) {
      const Numbers all = joined(ranks.gather(Numbers(inner.begin(), inner.end())));
      inner.insert(all.begin(), all.end());
    }
  }
}

/// To a part, a cut is boundary.
void NewItems::confine_labels(MeshData& data,
                              const std::vector<std::uint8_t>& is_on_boundary) const {
  for (Field& field : data.point_fields) {
    if (field.kind != FieldKind::boundary_label || !inner_labels_.contains(field.name)) continue;
    const auto& columns = inner_labels_.at(field.name);
    auto& labels = std::get<Numbers>(field.values);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      const std::size_t vertex = i / columns.size();
      const std::set<std::int64_t>& inner = columns[i % columns.size()];
      if (data.vertex_numbers[vertex] > highest_vertex_id_ && is_on_boundary[vertex] == 0 &&
          !inner.contains(labels[i]))
        labels[i] = inner.size() == 1 ? *inner.begin() : 0;
    }
  }
}

void NewItems::settle(Ranks& ranks, const Sharing& sharing, MeshData& data,
                      const std::vector<std::uint8_t>& is_on_boundary) const {
  settle_element_numbers(ranks, data);
  for (const auto& [key, highest] : highest_ids_) {
    std::vector<Numbers*> lists;
    for (const auto& [on_vertices, field] : fields_of_ids(data)) {
      if (key == std::pair(on_vertices, field->name))
        lists.push_back(&std::get<Numbers>(field->values));
    }
    set_apart(ranks, lists, highest);
  }
  confine_labels(data, is_on_boundary);
  for (Field& field : data.point_fields) {
    if (auto* integers = std::get_if<Numbers>(&field.values))
      sharing.take_from_owners(*integers, field.width);
  }
}

}  // namespace tetrefine::mpi
