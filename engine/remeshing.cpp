#include "engine/remeshing.hpp"

#include <numbers>

#include "engine/borrowed.hpp"
#include "engine/step.hpp"
#include "engine/storage.hpp"
#include "kernels/remesh/bad_cells.hpp"
#include "kernels/remesh/collapses.hpp"
#include "kernels/remesh/flips.hpp"
#include "kernels/remesh/moves.hpp"
#include "kernels/words.hpp"

namespace tetrefine::BACKEND {
namespace {

Borrowed<Byte> borrow_pins(DeviceMesh& mesh, const Pins& pins) {
  if (pins.vertices.empty()) return {};
  return borrow_marks(mesh.device, pins.vertices, mesh.points.size(), "vertices", "the pins");
}

/// What the operations of one step share.
struct Workshop {
  DeviceMesh& mesh;
  BorrowedTarget target;
  Rules rules;
  Worklist worklist;

  Workshop(DeviceMesh& whole, const SizeTarget& size, const Pins& pins)
      : mesh(whole),
        target(mesh, size),
        rules(mesh, {pins, borrow_pins(mesh, pins).view()}, target.request()),
        worklist(mesh) {}
};

/// An operation whose candidates are found from the worklist, and come back into it.
template <class Candidate>
class Remeshing : public Operation {
 public:
  explicit Remeshing(Workshop& shop) : shop_(shop) {}

  std::optional<Proposal> propose(Index /*round*/) final {
    candidates_ = {};
    candidates_ = find();
    if (candidates_.empty()) return std::nullopt;
    return Proposal{list_buckets(shop_.mesh.device, shop_.mesh.view(), candidates_.view()),
                    candidates_.size()};
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) final {
    shop_.worklist.touch(buckets, winners);
    make(buckets, winners, gather(shop_.mesh.device, candidates_.view(), winners).view());
  }

 protected:
  [[nodiscard]] virtual Buffer<Candidate> find() = 0;
  virtual void make(BucketsView buckets, Span<const Index> winners, Span<const Candidate> won) = 0;

  Workshop& shop_;

 private:
  Buffer<Candidate> candidates_;
};

class Flipping final : public Remeshing<Flip> {
 public:
  Flipping(Workshop& shop, double aim) : Remeshing(shop), aim_(aim) {}

 private:
  Buffer<Flip> find() override {
    return find_flips(shop_.mesh.device, shop_.rules.view(), shop_.worklist);
  }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Flip> won) override {
    const Buffer<Index> cells = make_flips(shop_.mesh, shop_.rules.view(), buckets, winners, won);
    assess_quality(shop_.rules.view(), aim_, cells.view(), shop_.worklist);
  }

  double aim_;
};

class Smoothing final : public Remeshing<Move> {
 public:
  Smoothing(Workshop& shop, double aim) : Remeshing(shop), aim_(aim) {}

 private:
  Buffer<Move> find() override {
    return find_moves(shop_.mesh.device, shop_.rules, shop_.worklist);
  }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Move> won) override {
    const Buffer<Index> cells = make_moves(shop_.mesh, buckets, winners, won);
    note_moves(shop_.mesh.device, shop_.rules, won);
    assess_quality(shop_.rules.view(), aim_, cells.view(), shop_.worklist);
  }

  double aim_;
};

class Collapsing final : public Remeshing<Collapse> {
 public:
  Collapsing(Workshop& shop, const CoarseningGoal& goal) : Remeshing(shop), goal_(goal) {}

 private:
  Buffer<Collapse> find() override {
    return find_collapses(shop_.mesh.device, shop_.rules.view(), goal_, shop_.worklist);
  }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Collapse> won) override {
    const Buffer<Index> cells = make_collapses(shop_.mesh, buckets, winners, won);
    assess_short_edges(shop_.rules.view(), goal_, cells.view(), shop_.worklist);
  }

  CoarseningGoal goal_;
};

void check_request(const DeviceMesh& mesh, const char* done, const char* name, double quality) {
  if (!mesh.edge_nodes.empty())
    throw InvalidInput(std::string("a second-order mesh cannot be ") + done);
  if (quality >= 0 && quality <= 1) return;
  throw InvalidInput(name + (" is " + in_words(quality)) + ", but must be from 0 to 1");
}

}  // namespace

ImproveResult improve(DeviceMesh& mesh, Claims& claims, const ImproveOptions& options) {
  check_request(mesh, "improved", "the quality to aim at", options.quality);
  const Device::Phase phase(mesh.device, "assess");
  Workshop shop(mesh, options.size, options.pins);
  assess_quality(shop.rules.view(), options.quality, std::nullopt, shop.worklist);
  Step step(mesh, claims, options.step);
  Flipping flipping(shop, options.quality);
  Smoothing smoothing(shop, options.quality);
  // Every change raises the least quality of its bucket by some margin, so this ends.
  do {
    step.run(flipping);
  } while (step.run(smoothing) > 0);
  return {step.finish(), publish(mesh.device, cells_under(mesh, options.quality))};
}

StepResult coarsen(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                   const CoarsenOptions& options) {
  check_request(mesh, "coarsened", "the least quality", options.min_quality);
  const Device::Phase phase(mesh.device, "assess");
  Workshop shop(mesh, target, options.pins);
  if (!shop.target.request().limits_edges() && !target.max_volume) {
    throw InvalidInput("coarsening needs a size or a largest volume");
  }
  const CoarseningGoal goal{
      shape_of_quality(options.min_quality),
      std::cbrt(6 * std::numbers::sqrt2 * target.max_volume.value_or(infinity))};
  assess_short_edges(shop.rules.view(), goal, std::nullopt, shop.worklist);
  Step step(mesh, claims, options.step);
  Collapsing collapsing(shop, goal);
  step.run(collapsing);
  return step.finish();
}

}  // namespace tetrefine::BACKEND
