#include "kernels/operations/refine/goal.hpp"

#include "kernels/constraints/freezing.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/rewrite/split.hpp"

namespace tetrefine::BACKEND {
namespace {

class MarkedGoal final : public Goal {
 public:
  MarkedGoal(Device& device, Span<const Byte> marks)
      : device_(device), pending_(copy_of(device, marks)) {}

  void assess(const CellSet& cells, BisectionView state) override {
    const Span<const Byte> pending = pending_.view();
    // Edges are left unknown, so that the cost follows the marks rather than the mesh.
    for_each(device_, "assess", cells.size(), [=] DEVICE(Index i) {
      const Index cell = cells[i];
      state.set(cell, BisectionView::unknown_edge, cell < pending.size() && pending[cell] != 0);
    });
  }

  CellSet affected_by(const CellSet& children) override {
    const Span<Byte> pending = pending_.span();
    for_each(device_, "clear marks", children.listed.size(), [=] DEVICE(Index i) {
      if (children.listed[i] < pending.size()) pending[children.listed[i]] = 0;
    });
    return children;
  }

 private:
  Device& device_;
  Buffer<Byte> pending_;
};

class EdgeGoal final : public Goal {
 public:
  EdgeGoal(DeviceMesh& mesh, SimplexTable only)
      : mesh_(mesh), old_corners_(flag_corners(mesh)), only_(std::move(only)) {}

  void assess(const CellSet& cells, BisectionView state) override {
    const MeshView mesh = mesh_.view();
    const MeasureView lengths = measure(mesh);
    const Span<const Byte> old_corners = old_corners_.view();
    const SimplexTableView only = only_.view();
    for_each(mesh_.device, "assess", cells.size(), [=] DEVICE(Index i) {
      const Index cell = cells[i];
      const Simplex vertices = mesh.cells[cell].vertices;
      const auto is_old = [&](Index v) { return v < old_corners.size() && old_corners[v] != 0; };
      unsigned old_edges = 0;
      for (int edge = 0; edge < 6; ++edge) {
        const Simplex ends = subsimplex(vertices, corners_of_edge(edge));
        if (is_old(ends[0]) && is_old(ends[1]) && (only.keys.empty() || only.contains(ends)))
          old_edges |= 1U << edge;
      }
      for (unsigned left = old_edges; left != 0;) {
        const int edge = lengths.cell(vertices).longest_edge(left);
        const Simplex ends = subsimplex(vertices, corners_of_edge(edge));
        LastAttempt attempt;
        if (try_split(attempt, mesh, cell, ends, mesh.midpoint(ends), 0).is_valid())
          return state.set(cell, edge, true);
        left ^= 1U << edge;
      }
      state.set(cell, BisectionView::stuck, old_edges != 0);
    });
  }

  /// Whether an edge can be split depends on all the cells round it.
  CellSet affected_by(const CellSet& /*children*/) override {
    return CellSet::all(mesh_.cells.size());
  }

 private:
  DeviceMesh& mesh_;
  Buffer<Byte> old_corners_;
  SimplexTable only_;
};

}  // namespace

std::unique_ptr<Goal> marked_goal(DeviceMesh& mesh, Span<const Byte> marks) {
  return std::make_unique<MarkedGoal>(mesh.device, marks);
}

std::unique_ptr<Goal> edge_goal(DeviceMesh& mesh, SimplexTable only) {
  return std::make_unique<EdgeGoal>(mesh, std::move(only));
}

}  // namespace tetrefine::BACKEND
