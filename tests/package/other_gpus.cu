// A sample of the kernels, which is compiled for other GPUs than the build's and never run. It has
// each kind of launch at its tightest bounds, and each instruction that depends on the GPU.

#include "kernels/parallel/algorithms.hpp"
#include "kernels/parallel/deferral.hpp"
#include "kernels/parallel/team_table.hpp"
#include "kernels/topology/cell.hpp"

namespace tetrefine::cuda {

using LeastNeeds = TeamNeeds<64, 32>;

DEVICE Index use_every_lane(const Team& team, Index item) {
  const TeamTable table(team, team.scratch, team.scratch_words);
  Index count = team.max(item) + static_cast<Index>(team.min(item) + team.from_first(item));
  return append_position(team, team.is_first_with(item) && table.insert(item, team.lane), count);
}

void launch_each_kind(Device& device, Span<Cell> cells, Span<Word> words) {
  const size_t count = cells.size();
  for_each(device, "sample", count, [=] DEVICE(Index i) {
    store(cells[i], cells[0]);
    atomic_min(words[0], atomic_add(words[1], i));
  });
  for_each_team<LeastNeeds>(device, "sample", count, [=] DEVICE(const Team& team, Index i) {
    words[i] = use_every_lane(team, i);
  });
  attempt_each<LeastNeeds::registers>(device, "sample", count, [=] DEVICE(auto& attempt, Index i) {
    if (!attempt.put_off_if(words[i] == 0)) words[i] = i;
  });
  attempt_each_in_teams<LeastNeeds>(device, "sample", count,
                                    [=] DEVICE(auto& attempt, const Team& team, Index i) {
                                      attempt.put_off_if(use_every_lane(team, i) == words[i]);
                                    });
  const auto kept = select(device, "sample", count, [=] DEVICE(Index i) { return words[i] > 0; });
  const auto starts =
      lay_out<Word>(device, "sample", count, [=] DEVICE(Index i) { return words[i]; });
}

}  // namespace tetrefine::cuda
