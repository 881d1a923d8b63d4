#pragma once

// What the winners of a round make of the stored triangles and lines. A winner changes only those
// that contain its *pivot*: the vertex, edge or face that it splits, flips, moves or removes.

#include <array>
#include <optional>

#include "kernels/mesh/device_mesh.hpp"
#include "kernels/round/buckets.hpp"

namespace tetrefine::BACKEND {

/// What becomes of one triangle or line.
struct StoredEdit {
  Simplex simplices[4]{};
  int count = 1;
  /// For one that is not split: the winner that changes it, and its new area or length. Real fields
  /// keep their integral over each winner's elements of one patch.
  Index winner = 0;
  double size = 0;

  [[nodiscard]] DEVICE static StoredEdit replacement(const Simplex& simplex, Index winner,
                                                     const Tetrahedron& corners) {
    return {{simplex}, 1, winner, size_of_stored(corners, simplex)};
  }
  [[nodiscard]] DEVICE static StoredEdit removal(Index winner) {
    return {{{no_index, no_index, no_index, no_index}}, 1, winner, 0};
  }
};

/// The corners of a triangle or line that are a pivot, and what was found for that.
struct PivotInStored {
  Corners corners = 0;
  Index found = no_index;
};

/// `look_up(part)` gives `no_index` for all but the pivots.
template <class LookUp>
DEVICE PivotInStored find_pivot(const Simplex& simplex, LookUp look_up) {
  for (Corners part = 1; part < 1U << vertex_count_of(simplex); ++part) {
    const Index found = look_up(subsimplex(simplex, part));
    if (found != no_index) return {part, found};
  }
  return {};
}

/// What it finds is the pivot's winner.
DEVICE inline PivotInStored find_pivot(const Simplex& simplex, const SimplexTableView& pivots) {
  return find_pivot(simplex, [&](const Simplex& part) { return pivots.find(part); });
}

/// The edits of one list, with all the memory that they take.
class ListChange {
 public:
  ListChange() = default;
  /// `edits` has one for each of the `elements`, which ascend.
  ListChange(DeviceMesh& mesh, StoredSimplices& stored, Span<const Index> elements,
             Span<const StoredEdit> edits);

  void apply(Device& device, StoredSimplices& stored) const;

  struct Row {
    Simplex simplex;
    Index successor;
  };

 private:
  /// One row for each new element.
  Buffer<Index> slots_;
  Buffer<Row> rows_;
  std::optional<Attributes> attributes_;
  size_t count_ = 0;
};

/// One for each `DeviceMesh::edited_list`.
using StoredChange = std::array<ListChange, 4>;

/// Applies `edit_of(simplex)` to some elements of a list.
template <class EditOf>
[[nodiscard]] ListChange edit_list(DeviceMesh& mesh, StoredSimplices& stored,
                                   Span<const Index> elements, EditOf edit_of) {
  if (elements.empty()) return {};
  const Span<const Simplex> simplices = stored.simplices.view();
  const Buffer<StoredEdit> edits =
      tabulate<StoredEdit>(mesh.device, "edit stored", elements.size(),
                           [=] DEVICE(Index i) { return edit_of(simplices[elements[i]]); });
  return {mesh, stored, elements, edits.view()};
}

/// The elements of an edited list that contain a pivot, ascending. Each winner has one pivot.
[[nodiscard]] Buffer<Index> stored_on_pivots(DeviceMesh& mesh, size_t list, BucketsView buckets,
                                             Span<const Index> winners, SimplexTableView pivots);

/// Applies `edit_of(simplex, pivots)` to each element that contains some `pivot_of(winner)`, whose
/// vertices must ascend.
template <class PivotOf, class EditOf>
[[nodiscard]] StoredChange edit_stored(DeviceMesh& mesh, BucketsView buckets,
                                       Span<const Index> winners, PivotOf pivot_of,
                                       EditOf edit_of) {
  if (mesh.triangles.simplices.empty() && mesh.lines.simplices.empty() && !mesh.lining) return {};
  const SimplexTable table(mesh.device,
                           tabulate<Simplex>(mesh.device, "pivots", winners.size(), pivot_of));
  const SimplexTableView pivots = table.view();
  const auto edit = [=] DEVICE(const Simplex& simplex) -> StoredEdit {
    return edit_of(simplex, pivots);
  };
  StoredChange change;
  for (size_t k = 0; k < mesh.edited_list_count(); ++k) {
    change[k] = edit_list(mesh, mesh.edited_list(k),
                          stored_on_pivots(mesh, k, buckets, winners, pivots).view(), edit);
  }
  return change;
}

}  // namespace tetrefine::BACKEND
