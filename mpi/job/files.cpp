#include "mpi/job/files.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace tetrefine::mpi {
namespace {

using Numbers = std::vector<std::int64_t>;

/// Equal points meet at a rank that their coordinates pick.
Numbers ids_by_place(Ranks& ranks, const std::vector<Point>& vertices) {
  using Place = std::array<double, 3>;
  Lists<Place> places(ranks.size());
  Lists<Index> sent(ranks.size());
  for (Index vertex = 0; vertex < vertices.size(); ++vertex) {
    const auto [x, y, z] = vertices[vertex];
    const std::hash<double> hash;
    const std::size_t rank = (hash(x) + 3 * hash(y) + 7 * hash(z)) % places.size();
    places[rank].push_back({x, y, z});
    sent[rank].push_back(vertex);
  }
  places = ranks.exchange(places);
  std::map<Place, std::int64_t> known;
  Lists<std::int64_t> answers(ranks.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const Place& place : places[rank])
      answers[rank].push_back(known.try_emplace(place, known.size()).first->second);
  }
  const std::vector<std::int64_t> firsts = ranks.each(ranks.sum_before(std::ssize(known)));
  answers = ranks.exchange(answers);
  Numbers ids(vertices.size());
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t i = 0; i < sent[rank].size(); ++i)
      ids[sent[rank][i]] = firsts[rank] + answers[rank][i];
  }
  return ids;
}

void close_gaps(const std::vector<Numbers*>& lists, std::int64_t highest) {
  std::int64_t last = highest;
  for (Numbers* list : lists) {
    for (std::int64_t& number : *list) number = number > highest ? ++last : number;
  }
}

auto find_ids_field(MeshData& data) {
  return std::ranges::find_if(data.point_fields, [](const Field& field) {
    return field.kind == FieldKind::ids && std::holds_alternative<Numbers>(field.values);
  });
}

}  // namespace

FileIds::FileIds(Ranks& ranks, MeshData& own, bool is_whole) {
  Numbers& ids = own.vertex_numbers;
  const auto all_have = [&](std::size_t count) { return !ranks.any(count != own.vertices.size()); };
  has_numbers_ = all_have(ids.size());
  const auto field = find_ids_field(own);
  if (!is_whole && field != own.point_fields.end()) {
    if (!has_numbers_) ids = std::get<Numbers>(field->values);
    if (!ranks.any(ids != std::get<Numbers>(field->values))) {
      field_ = field->with_values({});
      own.point_fields.erase(field);
    }
  } else if (!has_numbers_ && is_whole) {
    ids.resize(own.vertices.size());
    std::iota(ids.begin(), ids.end(), 0);
  } else if (!has_numbers_) {
    ids = ids_by_place(ranks, own.vertices);
  }
  highest_id_ = ranks.max(
      std::max(own.provenance.highest_vertex_number, ids.empty() ? -1 : std::ranges::max(ids)));
  highest_element_number_ = own.provenance.highest_element_number;
  for (int dimension = 0; dimension <= 3; ++dimension) {
    for (const std::int64_t number : own.elements(dimension).numbers)
      highest_element_number_ = std::max(highest_element_number_, number);
  }
  highest_element_number_ = ranks.max(highest_element_number_);
}

void FileIds::restore(MeshData& data, std::optional<Field> ids) const {
  if (ids)
    data.point_fields.insert(data.point_fields.begin(), ids->with_values(data.vertex_numbers));
  if (!has_numbers_) data.vertex_numbers = {};
}

const Numbers& FileIds::restore_in_piece(MeshData& piece) const {
  const bool has_its_own = !field_ && find_ids_field(piece) != piece.point_fields.end();
  const Field usual{.name = "GlobalNodeId", .kind = FieldKind::ids};
  restore(piece, has_its_own ? std::nullopt : std::optional(field_.value_or(usual)));
  // A narrower type could fit in some pieces only.
  for (int dimension = -1; dimension <= 3; ++dimension) {
    for (Field& field : dimension < 0 ? piece.point_fields : piece.elements(dimension).fields) {
      if (field.kind == FieldKind::ids) field.stored_as = StoredType::int64;
    }
  }
  return std::get<Numbers>(find_ids_field(piece)->values);
}

void FileIds::restore_in_whole(MeshData& whole) const {
  close_gaps({&whole.vertex_numbers}, highest_id_);
  close_gaps(
      {&whole.cells.numbers, &whole.triangles.numbers, &whole.lines.numbers, &whole.points.numbers},
      highest_element_number_);
  restore(whole, field_);
}

}  // namespace tetrefine::mpi
