#include "mpi/ranks/sharing.hpp"

#include <tuple>

#include "tetrefine/errors.hpp"

namespace tetrefine::mpi {
namespace {

/// A rank's vertex, and on its way back another rank that has it.
struct Listing {
  std::int64_t id;
  Index vertex;
  int rank;
};

Lists<Listing> pair_copies(std::vector<Listing> listings, int rank_count) {
  std::ranges::sort(listings, {},
                    [](const Listing& each) { return std::pair(each.id, each.rank); });
  Lists<Listing> answers(rank_count);
  for (std::size_t i = 0; i < listings.size(); ++i) {
    const Listing& one = listings[i];
    for (std::size_t k = i + 1; k < listings.size() && listings[k].id == one.id; ++k) {
      const Listing& other = listings[k];
      if (other.rank == one.rank) {
        throw InvalidInput("rank " + std::to_string(one.rank) + " has two vertices of the id " +
                           std::to_string(one.id));
      }
      answers[one.rank].push_back({one.id, one.vertex, other.rank});
      answers[other.rank].push_back({one.id, other.vertex, one.rank});
    }
  }
  return answers;
}

}  // namespace

Sharing::Sharing(std::shared_ptr<Ranks> ranks, const std::vector<std::int64_t>& ids)
    : ranks_(std::move(ranks)) {
  Lists<Listing> listings(ranks_->size());
  for (Index vertex = 0; vertex < ids.size(); ++vertex)
    listings[ids[vertex] % ranks_->size()].push_back({ids[vertex], vertex, ranks_->rank()});
  std::vector<Listing> copies =
      joined(ranks_->exchange(pair_copies(joined(ranks_->exchange(listings)), ranks_->size())));
  std::ranges::sort(copies, {}, [](const Listing& each) { return std::pair(each.rank, each.id); });
  for (const Listing& copy : copies) {
    if (neighbours_.empty() || neighbours_.back() != copy.rank) {
      neighbours_.push_back(copy.rank);
      lists_.emplace_back();
    }
    append(copy.vertex, lists_.size() - 1);
  }
}

std::vector<Index> Sharing::vertices() const {
  std::vector<Index> listed;
  listed.reserve(copies_.size());
  for (const auto& entry : copies_) listed.push_back(entry.first);
  std::ranges::sort(listed);
  return listed;
}

std::vector<std::int32_t> Sharing::owners(std::size_t vertex_count) const {
  std::vector<std::int32_t> result(vertex_count, ranks_->rank());
  for (const auto& [vertex, copies] : copies_)
    result[vertex] = std::min(result[vertex], neighbours_[copies[0].neighbour]);
  return result;
}

Index Sharing::position_of(Index vertex, std::size_t neighbour) const {
  const auto found = copies_.find(vertex);
  if (found == copies_.end()) return no_index;
  const auto copy = std::ranges::find(found->second, neighbour, &Copy::neighbour);
  return copy == found->second.end() ? no_index : copy->position;
}

void Sharing::append(Index vertex, std::size_t neighbour) {
  copies_[vertex].push_back(
      {static_cast<Index>(neighbour), static_cast<Index>(lists_[neighbour].size())});
  lists_[neighbour].push_back(vertex);
}

void Sharing::renumber(const std::vector<Index>& old_to_new) {
  const Lists<Index> old = std::exchange(lists_, Lists<Index>(neighbours_.size()));
  copies_.clear();
  for (std::size_t k = 0; k < old.size(); ++k) {
    for (const Index vertex : old[k]) append(old_to_new[vertex], k);
  }
}

}  // namespace tetrefine::mpi
