#include "engine/steps/remeshing.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "kernels/device/words.hpp"
#include "kernels/operations/remesh/collapses.hpp"
#include "kernels/operations/remesh/flips.hpp"
#include "kernels/operations/remesh/moves.hpp"

namespace tetrefine::BACKEND {
namespace {

Borrowed<Byte> borrow_pins(DeviceMesh& mesh, const Pins& pins) {
  if (pins.vertices.empty()) return {};
  return borrow_marks(mesh.device, pins.vertices, mesh.points.size(), "vertices", "the pins");
}

/// An operation whose candidates are found from the worklist, and come back into it.
template <class Candidate>
class Remeshing : public Operation {
 public:
  Remeshing(Worklist& work, double quality) : work_(work), quality_(quality) {}

  std::optional<Proposal> propose(Index /*round*/) final {
    candidates_ = {};
    candidates_ = find();
    if (candidates_.empty()) return std::nullopt;
    return Proposal{list_buckets(work_.mesh.device, work_.mesh.view(), candidates_.view()),
                    candidates_.size()};
  }

  void rewrite(BucketsView buckets, Span<const Index> winners) final {
    work_.touch(buckets, winners);
    make(buckets, winners, gather(work_.mesh.device, candidates_.view(), winners).view());
  }

 protected:
  [[nodiscard]] virtual Buffer<Candidate> find() = 0;
  virtual void make(BucketsView buckets, Span<const Index> winners, Span<const Candidate> won) = 0;

  Worklist& work_;
  /// The aim, or for collapses the least.
  double quality_;

 private:
  Buffer<Candidate> candidates_;
};

class Flipping final : public Remeshing<Flip> {
  using Remeshing::Remeshing;

  Buffer<Flip> find() override { return find_flips(work_); }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Flip> won) override {
    const Buffer<Index> cells =
        make_flips(work_.mesh, work_.constraints.view(), buckets, winners, won);
    work_.list_poor_cells({cells.view()}, quality_);
  }
};

class Smoothing final : public Remeshing<Move> {
  using Remeshing::Remeshing;

  Buffer<Move> find() override { return find_moves(work_); }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Move> won) override {
    const Buffer<Index> cells = make_moves(work_.mesh, buckets, winners, won);
    note_moves(work_, won);
    work_.list_poor_cells({cells.view()}, quality_);
  }
};

class Collapsing final : public Remeshing<Collapse> {
  using Remeshing::Remeshing;

  Buffer<Collapse> find() override { return find_collapses(work_, quality_); }

  void make(BucketsView buckets, Span<const Index> winners, Span<const Collapse> won) override {
    work_.list_short_edges({make_collapses(work_.mesh, buckets, winners, won).view()});
  }
};

void check_request(const DeviceMesh& mesh, const char* done, const char* name, double quality) {
  if (!mesh.edge_nodes.empty())
    throw InvalidInput(std::string("a second-order mesh cannot be ") + done);
  if (quality >= 0 && quality <= 1) return;
  throw InvalidInput(name + (" is " + in_words(quality)) + ", but must be from 0 to 1");
}

Buffer<Index> cells_under(Device& device, const MeasureView& measure, double aim) {
  return select(device, "quality", measure.cells.size(),
                [=] DEVICE(Index cell) { return measure.cell(cell).quality() < aim; });
}

}  // namespace

void flip_and_smooth(Step& step, Worklist worklist, double aim) {
  worklist.list_poor_cells(CellSet::all(worklist.mesh.cells.size()), aim);
  Flipping flipping(worklist, aim);
  Smoothing smoothing(worklist, aim);
  // Every change raises the least quality of its bucket by some margin, so this ends.
  do {
    step.run(flipping);
  } while (step.run(smoothing) > 0);
}

void collapse_short_edges(Step& step, Worklist worklist, double min_quality) {
  worklist.list_short_edges(CellSet::all(worklist.mesh.cells.size()));
  Collapsing collapsing(worklist, min_quality);
  step.run(collapsing);
}

ImproveResult improve(DeviceMesh& mesh, Claims& claims, const ImproveOptions& options) {
  check_request(mesh, "improved", "the quality to aim at", options.quality);
  const Device::Phase phase(mesh.device, "assess");
  const BorrowedTarget borrowed(mesh, options.size);
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  Measure measure(mesh, borrowed.request());
  Step step(mesh, claims, options.step);
  flip_and_smooth(step, {mesh, constraints, measure}, options.quality);
  return {step.finish(),
          publish(mesh.device, cells_under(mesh.device, measure.view(), options.quality))};
}

StepResult coarsen(DeviceMesh& mesh, Claims& claims, const SizeTarget& target,
                   const CoarsenOptions& options) {
  check_request(mesh, "coarsened", "the least quality", options.min_quality);
  const Device::Phase phase(mesh.device, "assess");
  const BorrowedTarget borrowed(mesh, target);
  Constraints constraints(mesh, options.pins, borrow_pins(mesh, options.pins).view());
  if (!borrowed.request().limits_edges() && !target.max_volume)
    throw InvalidInput("coarsening needs a size or a largest volume");
  Measure measure(mesh, borrowed.request());
  Step step(mesh, claims, options.step);
  collapse_short_edges(step, {mesh, constraints, measure}, options.min_quality);
  return step.finish();
}

}  // namespace tetrefine::BACKEND
