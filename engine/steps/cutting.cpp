#include "engine/steps/cutting.hpp"

#include "engine/steps/bisection.hpp"
#include "engine/steps/curving.hpp"
#include "engine/steps/new_groups.hpp"
#include "engine/steps/remeshing_operations.hpp"
#include "kernels/operations/curve/corner_work.hpp"
#include "kernels/operations/cut/level_set.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/surface/recovery.hpp"

namespace tetrefine::BACKEND {
namespace {

class Snapping final : public Remeshing<Move> {
 public:
  Snapping(Worklist& work, LevelSet& level) : Remeshing(work, {}), level_(level) {}

 private:
  Buffer<Move> find() override { return level_.find_snaps(work_); }
  Buffer<Index> add_echoes() override { return refuse_echoes(work_.mesh, candidates_); }
  void give_up(Span<const Index> leaders) override {
    put_to_rest<Move>(work_, won(leaders).view(), Purpose::move);
  }
  void make(BucketsView buckets, Span<const Index> winners) override {
    level_.make_snaps(buckets, winners, won(winners).view());
  }

  LevelSet& level_;
};

class Severing final : public Operation {
 public:
  Severing(DeviceMesh& mesh, Claims& claims, LevelSet& level)
      : mesh_(mesh), claims_(claims), level_(level) {}

  std::optional<Proposal> propose(Index /*round*/) override {
    splits_ = level_.find_splits();
    if (splits_.empty()) return std::nullopt;
    Buffer<Index> starts = mesh_.has_twins() ? echo_splits(mesh_, splits_) : Buffer<Index>();
    Proposal proposal{list_buckets(mesh_.device, mesh_.view(), splits_.view()), splits_.size()};
    if (starts.empty()) return proposal;
    const Families& families =
        proposal.families.emplace(mesh_.device, proposal.buckets.view(), std::move(starts));
    level_.give_up(
        gather(mesh_.device, splits_.view(), list_failed(mesh_.device, families).view()).view());
    return proposal;
  }
  void rewrite(BucketsView buckets, Span<const Index> winners) override {
    level_.make_splits(claims_, buckets, winners, splits_.view());
  }

 private:
  DeviceMesh& mesh_;
  Claims& claims_;
  LevelSet& level_;
  Buffer<EdgeSplit> splits_;
};

/// Those of the negative side, the other side and the interface.
std::array<std::string, 3> names_for(const DeviceMesh& mesh,
                                     const std::optional<std::string>& given) {
  if (given && given->empty()) throw InvalidInput("a cut needs a name");
  for (int count = 1;; ++count) {
    const std::string name = given.value_or(count == 1 ? "cut" : "cut" + std::to_string(count));
    std::array names{name + "_inside", name + "_outside", name};
    const auto taken = std::ranges::find_first_of(mesh.tag_list.groups, names, {}, &Group::name);
    if (taken == mesh.tag_list.groups.end()) return names;
    if (given) throw InvalidInput("the mesh has a group '" + taken->name + "' already");
  }
}

struct Cut {
  /// What later steps can keep to. It is empty if it reads the mesh.
  std::string expression;
  /// See `LevelSet::aims_on_cut`.
  Buffer<Point> aims;
};

Cut cut_corners(Step& step, DeviceMesh& mesh, Claims& claims, const std::string& expression,
                const std::array<std::string, 3>& names) {
  part_twins(step, mesh, claims);
  LevelSet level(mesh, expression);
  {
    const Pins pins;
    Constraints constraints(mesh, pins, {});
    constraints.flag_vertices();
    Worklist work(mesh, constraints);
    Snapping snapping(work, level);
    step.run(snapping);
  }
  Severing severing(mesh, claims, level);
  step.run(severing);
  // Cell values are remapped within the regions as they were.
  settle(mesh);
  if (step.is_cancelled()) return {};
  const Buffer<Byte> sides = level.sides_of_cells();
  Buffer<Point> aims = level.aims_on_cut();
  land(mesh, {.cells = CellSet::all(mesh.cells.size()), .aims = aims.view()});
  add_to_groups_of_cut(mesh, sides.view(), names);
  return {level.reads_only_position() ? expression : "", std::move(aims)};
}

}  // namespace

StepResult cut(DeviceMesh& mesh, Claims& claims, const std::string& expression,
               const CutOptions& options) {
  const std::array<std::string, 3> names = names_for(mesh, options.name);
  SurfaceRequest request = request_of(mesh);
  Step step(mesh, claims, options.step);
  std::optional<CornerWork> corners;
  if (!mesh.edge_nodes.empty()) corners.emplace(mesh);
  Cut made = cut_corners(step, mesh, claims, expression, names);
  request.cuts.push_back({names[2], made.expression});
  // The vertices get new numbers.
  if (corners && corners->finish()) made.aims = {};
  corners.reset();
  if (step.is_cancelled()) return step.finish();
  try {
    recover_surface(mesh, std::move(request), /*builds_on_lining=*/mesh.lining.has_value());
  } catch (...) {
    // It lacks the interface.
    forget_surface(mesh);
    throw;
  }
  land_fully(step, mesh, {.aims = made.aims.view()});
  return step.finish();
}

}  // namespace tetrefine::BACKEND
