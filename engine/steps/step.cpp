#include "engine/steps/step.hpp"

#include "kernels/round/nomination.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {

Step::Step(DeviceMesh& mesh, Claims& claims, const StepOptions& options)
    : mesh_(mesh), claims_(claims), options_(options), bucket_sizes_(mesh.device) {}

size_t Step::run(Operation& operation) {
  const size_t earlier_rounds = rounds_.size();
  Device& device = mesh_.device;
  for (Index round = 0; !cancelled_; ++round) {
    const Device::Phase proposing(device, "propose");
    std::optional<Proposal> proposal = operation.propose(round);
    if (!proposal) break;
    const BucketsView buckets = proposal->buckets.view();

    const Device::Phase nominating(device, "nominate");
    std::optional<Families>& families = proposal->families;
    Buffer<Index> winners =
        nominate(device, families ? families->joined.view() : buckets,
                 claims_.renew(device, mesh_.cells.size(), mesh_.cells.capacity()),
                 options_.nomination, round);
    if (families) winners = families->members_of(device, winners.view());
    // Only if every candidate withdrew, which is progress too. Parts in step skip no round.
    if (winners.empty() && !mesh_.is_in_step()) continue;

    const Device::Phase rewriting(device, "rewrite");
    operation.rewrite(buckets, winners.view());
    bucket_sizes_.record(rounds_.size(), buckets, winners.view());
    rounds_.push_back({buckets.size(), winners.size(), {}});
    end_round(proposal->waiting);
  }
  return rounds_.size() - earlier_rounds;
}

void Step::record_round_of_all_cells(size_t cells) {
  rounds_.push_back({cells, cells, {cells, static_cast<double>(cells), 1, 1}});
  end_round(cells);
}

void Step::end_round(size_t waiting) {
  if (!options_.on_round) return;
  mesh_.device.synchronize();
  cancelled_ = !options_.on_round({rounds_.size(), mesh_.cells.size() - mesh_.known_gaps, waiting});
}

StepResult Step::finish() {
  const Device::Phase phase(mesh_.device, "finish");
  settle(mesh_);
  bucket_sizes_.summarise(rounds_);
  return {std::move(rounds_), {}, cancelled_};
}

}  // namespace tetrefine::BACKEND
