#include "mpi/ranks/neighbours.hpp"

namespace tetrefine::mpi {
namespace {

using detail::Edge;
using detail::Vote;

Edge ascending(Index a, Index b) { return {std::min(a, b), std::max(a, b)}; }
Edge edge_of(const Note<2>& note) { return ascending(note.vertices[0], note.vertices[1]); }

template <class Value>
std::vector<Note<2>> notes_of(const std::map<Edge, Value>& values) {
  std::vector<Note<2>> notes;
  notes.reserve(values.size());
  for (const auto& [edge, value] : values) notes.push_back({edge, static_cast<Index>(value)});
  return notes;
}

}  // namespace

std::vector<std::byte> Neighbours::gather(std::span<const std::byte> bytes) {
  return joined(ranks_->gather(std::vector(bytes.begin(), bytes.end())));
}

void Neighbours::combine(std::span<const Index> vertices, std::span<double> rows,
                         detail::Combination how) {
  const std::size_t width = vertices.empty() ? 0 : rows.size() / vertices.size();
  const auto row_of = [&](Index vertex) {
    return &rows[width *
                 (std::lower_bound(vertices.begin(), vertices.end(), vertex) - vertices.begin())];
  };
  sharing.merge(width, row_of, [&](double* row, const double* other) {
    if (how == detail::Combination::sum) {
      std::transform(row, row + width, other, row, std::plus());
    } else if (other[0] > row[0]) {
      std::copy_n(other, width, row);
    }
  });
}

std::vector<std::uint8_t> Neighbours::owns(std::span<const Edge> edges) {
  std::vector<Note<2>> notes;
  for (const Edge& edge : edges) notes.push_back({edge});
  const Lists<Note<2>> theirs = sharing.tell(notes);
  std::vector<Edge> taken;
  for (std::size_t k = 0; k < theirs.size() && sharing.neighbours()[k] < ranks_->rank(); ++k)
    std::ranges::transform(theirs[k], std::back_inserter(taken), edge_of);
  std::ranges::sort(taken);
  std::vector<std::uint8_t> flags;
  for (const Edge& edge : edges)
    flags.push_back(std::binary_search(taken.begin(), taken.end(), edge) ? 0 : 1);
  return flags;
}

std::vector<Edge> Neighbours::offer(std::span<const Edge> edges) {
  std::vector<Note<2>> notes;
  for (const Edge& edge : edges) notes.push_back({edge});
  std::vector<Edge> asked;
  for (const Note<2>& note : joined(sharing.tell(notes))) {
    if (!std::binary_search(edges.begin(), edges.end(), edge_of(note)))
      asked.push_back(edge_of(note));
  }
  std::ranges::sort(asked);
  asked.erase(std::unique(asked.begin(), asked.end()), asked.end());
  return asked;
}

void Neighbours::vote(std::map<Edge, Vote>& votes) {
  for (const Note<2>& note : joined(sharing.tell(notes_of(votes)))) {
    const auto own = votes.find(edge_of(note));
    if (own != votes.end()) own->second = std::max(own->second, static_cast<Vote>(note.value));
  }
}

std::vector<Index> Neighbours::share(const std::map<Edge, Index>& midpoints) {
  const Lists<Note<2>> theirs = sharing.tell(notes_of(midpoints));
  std::vector<Index> shared;
  for (std::size_t k = 0; k < theirs.size(); ++k) {
    // By the names of their ends, which both know.
    std::map<Edge, Index> in_order;
    for (const Note<2>& note : theirs[k]) {
      const auto own = midpoints.find(edge_of(note));
      if (own == midpoints.end()) continue;
      const auto [a, b] = note.vertices;
      in_order[ascending(sharing.position_of(a, k), sharing.position_of(b, k))] = own->second;
    }
    for (const auto& [name, vertex] : in_order) {
      has_changed = true;
      if (!sharing.is_shared(vertex)) shared.push_back(vertex);
      sharing.append(vertex, k);
    }
  }
  return shared;
}

}  // namespace tetrefine::mpi
