#pragma once

// Which ranks have which of this one's vertices. Two neighbours list those that they share in one
// order, so a position in that list names a vertex to both.

#include <algorithm>
#include <array>
#include <memory>
#include <unordered_map>

#include "mpi/ranks/ranks.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::mpi {

/// Something said of an edge or a face.
template <std::size_t Size>
struct Note {
  std::array<Index, Size> vertices;
  Index value = 0;
};

class Sharing {
 public:
  /// Finds the copies of each id, at the rank that is its remainder.
  /// @throws InvalidInput if a rank has one twice.
  Sharing(std::shared_ptr<Ranks> ranks, const std::vector<std::int64_t>& ids);

  /// Ascending.
  [[nodiscard]] const std::vector<int>& neighbours() const { return neighbours_; }
  [[nodiscard]] const Lists<Index>& lists() const { return lists_; }
  /// All the shared vertices, ascending.
  [[nodiscard]] std::vector<Index> vertices() const;
  [[nodiscard]] bool is_shared(Index vertex) const { return copies_.contains(vertex); }
  [[nodiscard]] std::vector<std::int32_t> owners(std::size_t vertex_count) const;

  /// `no_index` if the neighbour lacks it.
  [[nodiscard]] Index position_of(Index vertex, std::size_t neighbour) const;
  void append(Index vertex, std::size_t neighbour);
  void renumber(const std::vector<Index>& old_to_new);

  /// Sends each note to the neighbours that have all its vertices, and returns theirs.
  template <std::size_t Size>
  [[nodiscard]] Lists<Note<Size>> tell(const std::vector<Note<Size>>& notes) const;

  /// Gives the copies of a vertex one row: its owner's, into which `merge(row, other)` takes the
  /// others in the order of their ranks. `row_of(vertex)` points to `width` entries.
  template <class RowOf, class Merge>
  void merge(std::size_t width, const RowOf& row_of, const Merge& merge_rows) const;

  template <class T>
  void take_from_owners(std::vector<T>& rows, std::size_t width = 1) const {
    merge(
        width, [&](Index vertex) { return &rows[vertex * width]; }, [](T*, const T*) {});
  }
  template <class T>
  void take_greatest(std::vector<T>& values) const {
    merge(
        1, [&](Index vertex) { return &values[vertex]; },
        [](T* value, const T* other) { *value = std::max(*value, *other); });
  }

 private:
  struct Copy {
    Index neighbour;
    Index position;
  };

  std::shared_ptr<Ranks> ranks_;
  std::vector<int> neighbours_;
  Lists<Index> lists_;
  /// Those of a vertex ascend by neighbour.
  std::unordered_map<Index, std::vector<Copy>> copies_;
};

template <std::size_t Size>
Lists<Note<Size>> Sharing::tell(const std::vector<Note<Size>>& notes) const {
  Lists<Note<Size>> outgoing(neighbours_.size());
  for (const Note<Size>& note : notes) {
    const auto found = copies_.find(note.vertices[0]);
    if (found == copies_.end()) continue;
    for (const Copy& copy : found->second) {
      Note<Size> named = note;
      for (Index& vertex : named.vertices) vertex = position_of(vertex, copy.neighbour);
      if (std::ranges::count(named.vertices, no_index) == 0)
        outgoing[copy.neighbour].push_back(named);
    }
  }
  Lists<Note<Size>> incoming = ranks_->exchange(neighbours_, outgoing);
  for (std::size_t k = 0; k < incoming.size(); ++k) {
    for (Note<Size>& note : incoming[k]) {
      for (Index& vertex : note.vertices) vertex = lists_[k][vertex];
    }
  }
  return incoming;
}

template <class RowOf, class Merge>
void Sharing::merge(std::size_t width, const RowOf& row_of, const Merge& merge_rows) const {
  using T = std::remove_pointer_t<std::invoke_result_t<RowOf, Index>>;
  Lists<T> outgoing(neighbours_.size());
  for (std::size_t k = 0; k < lists_.size(); ++k) {
    for (const Index vertex : lists_[k])
      outgoing[k].insert(outgoing[k].end(), row_of(vertex), row_of(vertex) + width);
  }
  const Lists<T> incoming = ranks_->exchange(neighbours_, outgoing);
  std::vector<const T*> rows;
  for (const auto& [vertex, copies] : copies_) {
    rows.clear();
    std::size_t lower = 0;
    for (const Copy& copy : copies) {
      rows.push_back(&incoming[copy.neighbour][copy.position * width]);
      lower += neighbours_[copy.neighbour] < ranks_->rank() ? 1 : 0;
    }
    rows.insert(rows.begin() + lower, &outgoing[copies[0].neighbour][copies[0].position * width]);
    std::copy_n(rows[0], width, row_of(vertex));
    for (std::size_t k = 1; k < rows.size(); ++k) merge_rows(row_of(vertex), rows[k]);
  }
}

}  // namespace tetrefine::mpi
