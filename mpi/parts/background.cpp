#include "mpi/parts/background.hpp"

namespace tetrefine::mpi {

using Sought = detail::Locator::Sought;
using Found = detail::Locator::Found;

std::vector<std::int64_t> label_bodies(const Distribution& mesh) {
  const std::vector<Index> leaders = mesh.part->join_vertices();
  // The highest id spreads through each rank's pieces, and then across the cuts.
  std::vector<std::int64_t> labels = mesh.ids;
  for (std::vector<std::int64_t> before; mesh.ranks->any(labels != before);) {
    for (Index v = 0; v < labels.size(); ++v)
      labels[leaders[v]] = std::max(labels[leaders[v]], labels[v]);
    for (Index v = 0; v < labels.size(); ++v) labels[v] = labels[leaders[v]];
    before = labels;
    mesh.sharing().take_greatest(labels);
  }
  return labels;
}

Background::Background(const Distribution& mesh, const std::vector<std::int64_t>& bodies)
    : ranks_(*mesh.ranks),
      locator_(mesh.part->make_locator(bodies)),
      diagonal_(cpu::distance(mesh.peers->low, mesh.peers->high)),
      vertex_count_(bodies.size()) {
  const auto [low, high] = locator_->bounds();
  boxes_ = ranks_.each(cpu::Box{low, high});
}

Resampling Background::locate(const std::vector<Index>& vertices,
                              const std::vector<Sought>& points) const {
  std::vector<Answer> answers(points.size());
  const auto is_open = [](const Answer& answer) { return !answer.found.is_any(); };
  // Only a curved surface leaves the background, by about its tolerance.
  for (int power = -12; power <= 3 && ranks_.any(std::ranges::any_of(answers, is_open)); power += 3)
    ask(points, std::ldexp(diagonal_, power), answers);

  Lists<Index> wanted(ranks_.size());
  for (const auto& [found, rank] : answers) {
    if (found.is_any()) std::ranges::copy(found.corners, std::back_inserter(wanted[rank]));
  }
  std::vector<Index> firsts{0};
  for (const std::vector<Index>& list : wanted) firsts.push_back(firsts.back() + list.size());
  Resampling result{{ranks_.exchange(wanted)}};
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const auto& [found, rank] = answers[i];
    if (!found.is_any()) continue;
    result.sums.rows.push_back(vertices[i]);
    for (const double weight : found.weights) {
      result.sums.terms.push_back(firsts[rank]++);
      result.sums.weights.push_back(weight);
    }
  }
  return result;
}

void Background::ask(const std::vector<Sought>& points, double reach,
                     std::vector<Answer>& answers) const {
  using namespace cpu;
  std::vector<Index> open;
  cpu::Box bounds;
  for (Index i = 0; i < points.size(); ++i) {
    if (answers[i].found.is_any()) continue;
    open.push_back(i);
    bounds.add(widened(box_of(points[i].point), {reach, reach, reach}));
  }
  Lists<Index> asked(ranks_.size());
  std::vector<std::size_t> loads;
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    const cpu::Box& box = boxes_[rank];
    const auto is_near = [&](Index i) {
      return cpu::largest_coordinate(box.gap_to(points[i].point)) <= reach;
    };
    if (box.meets(bounds)) std::ranges::copy_if(open, std::back_inserter(asked[rank]), is_near);
    loads.push_back(asked[rank].size());
  }
  // A few cells can have become the whole. Their rank is asked about a part's worth at a time.
  ranks_.reduce(std::span(loads), MPI_SUM);
  const std::size_t turns = 1 + std::ranges::max(loads) / ranks_.max(vertex_count_ + points.size());
  for (std::size_t turn = 0; turn < turns; ++turn) {
    Lists<Index> batches;
    Lists<Sought> questions;
    for (const std::vector<Index>& list : asked) {
      batches.emplace_back(list.begin() + list.size() * turn / turns,
                           list.begin() + list.size() * (turn + 1) / turns);
      questions.push_back(rows_of(points, batches.back()));
    }
    Lists<Found> replies;
    for (const std::vector<Sought>& list : ranks_.exchange(questions))
      replies.push_back(list.empty() ? std::vector<Found>() : locator_->locate(list, reach));
    replies = ranks_.exchange(replies);
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      for (std::size_t k = 0; k < replies[rank].size(); ++k) {
        Answer& best = answers[batches[rank][k]];
        if (replies[rank][k].squared_distance < best.found.squared_distance)
          best = {replies[rank][k], rank};
      }
    }
  }
}

}  // namespace tetrefine::mpi
