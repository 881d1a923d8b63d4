#include "kernels/operations/adapt/splits.hpp"

#include "kernels/constraints/surface_edge.hpp"
#include "kernels/operations/curve/ears.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/twins/echoes.hpp"

namespace tetrefine::BACKEND {
namespace {

/// An edge up to this long stays, rather than leave more poor cells at a wedge.
constexpr double longest_at_wedge = 3;

/// A cell's `Attempts`: which edge to try, and the leading bits of the length of its longest.
struct LongEdge {
  static constexpr int none = 7;
  /// It leaves 64 levels to a factor of 2.
  static constexpr int shift = 46;

  Attempts bits;

  [[nodiscard]] DEVICE static LongEdge of(int edge, double length) {
    const Word level = (bits_as<Word>(std::max(length, 1.0)) - bits_as<Word>(1.0)) >> shift;
    return {static_cast<Attempts>(std::min<Word>(level, 0x1FFF) << 3 | (edge + 1) % 8)};
  }
  [[nodiscard]] DEVICE int edge() const { return (bits + 7) % 8; }
  [[nodiscard]] DEVICE Index level() const { return bits >> 3; }
  [[nodiscard]] DEVICE double length() const {
    return bits_as<double>(bits_as<Word>(1.0) + (Word{level()} << shift));
  }
  [[nodiscard]] DEVICE LongEdge given_up() const { return {static_cast<Attempts>(bits & ~7)}; }
};

DEVICE Attempts assess_edges(const ConstraintsView& constraints, const MetricView& metric,
                             Index cell) {
  const Simplex vertices = metric.cells[cell].vertices;
  int longest = LongEdge::none;
  double most = longest_unit_edge;
  for (int k = 0; k < 6; ++k) {
    const Index a = vertices[edge_corner(k, 0)];
    const Index b = vertices[edge_corner(k, 1)];
    if (!metric.is_longer(a, b, most)) continue;
    longest = k;
    most = metric.length(a, b);
  }
  if (longest == LongEdge::none) return 0;
  // An edge that passes close by a fine vertex seems short from its ends. Flips take it away,
  // unless it is a ridge.
  if (const MetricCell measured = metric.cell(vertices); measured.shape() < poor_shape) {
    const int k = longest_edge(measured.in_frame());
    if (constraints.may_be_on_surface(vertices[edge_corner(k, 0)], vertices[edge_corner(k, 1)]))
      longest = k;
  }
  return LongEdge::of(longest, most).bits;
}

DEVICE Simplex edge_to_try(const MeshView& mesh, Span<const Attempts> attempts, Index cell) {
  return subsimplex(mesh.cells[cell].vertices, corners_of_edge(LongEdge{attempts[cell]}.edge()));
}

/// Whether no cell on the edge has one that is longer by the `margin`, and none that comes first
/// tries the same.
DEVICE bool has_turn(const MeshView& mesh, Span<const Attempts> attempts, Index cell,
                     double margin) {
  const Simplex edge = edge_to_try(mesh, attempts, cell);
  const LongEdge own{attempts[cell]};
  return visit_shell(mesh, cell, edge, [&](Index index, const Cell& other) {
    const LongEdge its{attempts[index]};
    if (its.edge() != LongEdge::none &&
        corners_of(other.vertices, edge) == corners_of_edge(its.edge()))
      return its.level() < own.level() || (its.level() == own.level() && index >= cell);
    return its.length() < margin * own.length();
  });
}

/// About the place that halves the edge's length. Exact halves would keep a grid a grid, which no
/// move or flip can help, and whose edges all pass the limit at once.
DEVICE Point middle_of(const MetricView& metric, Index a, Index b) {
  const Point along = metric.points[b] - metric.points[a];
  const double ratio =
      sqrt(sqrt(metric.squared_length_at(a, along) / metric.squared_length_at(b, along)));
  const double chance = 0x1p-32 * scramble(scramble(a) + b) - 0.5;
  return metric.points[a] + (std::clamp(1 / (1 + ratio), 0.25, 0.75) + 0.2 * chance) * along;
}

/// Elsewhere later sweeps mend the poor cells that a split makes, but at a wedge they would stay.
DEVICE bool adds_poor_cells_at_wedge(const ConstraintsView& constraints, const MetricView& metric,
                                     const Split& split, const Point& middle) {
  int added = 0;
  visit_shell(constraints.mesh, split.cell, split.support, [&](Index /*index*/, const Cell& cell) {
    bool is_at_wedge = false;
    for (const Index vertex : cell.vertices.values) is_at_wedge |= constraints.is_at_wedge(vertex);
    if (!is_at_wedge) return true;
    const MetricCell old = metric.cell(cell.vertices);
    added -= old.shape() < poor_shape ? 1 : 0;
    for (int end = 0; end < 2; ++end) {
      const MetricCell child{old.tet.with(cell.vertices.find(split.support[end]), middle),
                             old.frame};
      added += child.shape() < poor_shape ? 1 : 0;
    }
    return true;
  });
  return added > 0;
}

DEVICE EdgeSplit try_edge(const ConstraintsView& constraints, const MetricView& metric, Index cell,
                          const Simplex& edge, LongEdge own) {
  const MeshView& mesh = constraints.mesh;
  const SurfaceEdge surface = constraints.may_be_on_surface(edge[0], edge[1])
                                  ? SurfaceEdge(constraints, cell, edge[0], edge[1])
                                  : SurfaceEdge(edge[0], edge[1]);
  const bool is_on_surface = !surface.is_in_region(constraints);
  const auto may_replace = [&](Index index, const Cell&) { return constraints.may_replace(index); };
  if ((is_on_surface && constraints.is_pinned(edge[0], edge[1])) ||
      (!constraints.pinned_tags.empty() && !visit_shell(mesh, cell, edge, may_replace)))
    return {};
  const Point middle = middle_of(metric, edge[0], edge[1]);
  LastAttempt attempt;
  const SplitTrial trial = try_split(attempt, mesh, cell, edge, middle, 0);
  // A cell that is too large is listed with the level 0.
  const bool may_stay = own.level() > 0 && own.length() < longest_at_wedge;
  if (!trial.is_valid() ||
      (may_stay && adds_poor_cells_at_wedge(constraints, metric, trial.split, middle)))
    return {};
  // Ridges go first, since nothing else can take them away.
  constexpr Index most_merit = (1 << merit_bits) - 1;
  return {trial.split,
          static_cast<float>(own.length()),
          trial.split.bucket_size,
          is_on_surface && surface.is_ridge(constraints) ? most_merit
                                                         : std::min(own.level(), most_merit - 1),
          is_on_surface,
          false,
          middle};
}

/// Calls `visit(face)` for each surface face on the edge of a split, from each of its cells.
template <class Visit>
DEVICE void for_each_facet(const MeshView& mesh, const Split& split, Visit visit) {
  visit_shell(mesh, split.cell, split.support, [&](Index index, const Cell& cell) {
    for (Corners left = all_corners ^ corners_of(cell.vertices, split.support); left != 0;
         left &= left - 1) {
      const HalfFace face = half_face(index, lowest_bit(left));
      if (mesh.is_surface(face)) visit(mesh.vertices_of(face));
    }
    return true;
  });
}

/// From the middles of edges to the surface of a curved mesh.
Buffer<Touch> project_middles(DeviceMesh& mesh, Span<const EdgeSplit> splits) {
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const SimplexTableView ridges = mesh.lining.value().ridges.table.view();
  const auto query_for = [=] DEVICE(Index i) -> Query {
    const Split split = splits[i].split;
    if (!splits[i].is_on_surface) return {};
    Index element = ridges.find(split.support);
    for_each_facet(view, split,
                   [&](const Simplex& face) { element = std::min(element, lining.find(face)); });
    if (element == no_index) return {};
    return piece_of(view, lining, element).query(splits[i].position);
  };
  return mesh.lining.value().surface->project(
      tabulate<Query>(mesh.device, "project", splits.size(), query_for).view());
}

/// Whether the vertex of a split can be on the surface, which it must not fold.
DEVICE bool can_land(const MeshView& mesh, const MetricView& metric, const Split& split,
                     const Point& middle, const Point& offset) {
  bool can = visit_shell(mesh, split.cell, split.support, [&](Index /*index*/, const Cell& cell) {
    const MetricCell old = metric.cell(cell.vertices);
    const auto child = [&](int end, const Point& point) {
      return MetricCell{old.tet.with(cell.vertices.find(split.support[end]), point), old.frame}
          .shape();
    };
    return !crushes(child(0, middle), child(0, middle + offset)) &&
           !crushes(child(1, middle), child(1, middle + offset));
  });
  for_each_facet(mesh, split, [&](const Simplex& face) {
    const Point tip = mesh.points[face[lowest_bit(~corners_of(face, split.support))]];
    for (int end = 0; end < 2; ++end)
      can = can && keeps_side_up({middle, mesh.points[split.support[end]], tip}, middle + offset);
  });
  return can;
}

/// An edge whose vertex cannot land waits for flips and moves.
void land_splits(Worklist& worklist, const MetricView& metric, Span<EdgeSplit> splits) {
  const Buffer<Touch> found = project_middles(worklist.mesh, splits);
  const Span<const Touch> touches = found.view();
  const MeshView mesh = worklist.mesh.view();
  const Span<Attempts> attempts = worklist.attempts();
  for_each(worklist.mesh.device, "try splits", splits.size(), [=] DEVICE(Index i) {
    const Split split = splits[i].split;
    const Point middle = splits[i].position;
    splits[i].position = middle + touches[i].offset;
    if (touches[i].offset == Point{} || can_land(mesh, metric, split, middle, touches[i].offset))
      return;
    splits[i].bucket_size = 0;
    attempts[split.cell] = LongEdge{attempts[split.cell]}.given_up().bits;
  });
}

/// A frozen edge that crosses a fine zone seems short from its ends, so it would not hold up the
/// edges round it. In each cell's own frame it does.
void spare_frozen_edges(Worklist& worklist, const MetricView& metric, Span<EdgeSplit> splits,
                        double margin) {
  const MeshView mesh = worklist.mesh.view();
  const Span<Attempts> attempts = worklist.attempts();
  for_each(worklist.mesh.device, "try splits", splits.size(), [=] DEVICE(Index i) {
    const Split split = splits[i].split;
    const auto allows = [&](Index /*index*/, const Cell& cell) {
      for (int k = 0; k < 6; ++k) {
        const Simplex edge = subsimplex(cell.vertices, corners_of_edge(k));
        if (may_split(mesh, edge)) continue;
        const Frame frame = metric.cell(cell.vertices).frame;
        const auto length_of = [&](const Simplex& ends) {
          return length(frame(mesh.points[ends[0]] - mesh.points[ends[1]]));
        };
        if (length_of(edge) >= margin * length_of(split.support)) return false;
      }
      return true;
    };
    if (splits[i].bucket_size == 0 || visit_shell(mesh, split.cell, split.support, allows)) return;
    splits[i].bucket_size = 0;
    attempts[split.cell] = LongEdge{attempts[split.cell]}.given_up().bits;
  });
}

}  // namespace

void list_long_edges(Worklist& worklist, const MetricView& metric) {
  const ConstraintsView constraints = worklist.constraints.view();
  worklist.list(CellSet::all(metric.cells.size()),
                [=] DEVICE(Index cell) { return assess_edges(constraints, metric, cell); });
}

void list_large_cells(Worklist& worklist, const MetricView& metric, double max_volume) {
  worklist.list(CellSet::all(metric.cells.size()), [=] DEVICE(Index cell) -> Attempts {
    const MetricCell measured = metric.cell(cell);
    if (!MeasuredCell{measured.tet, max_volume}.is_too_large()) return 0;
    return LongEdge::of(longest_edge(measured.in_frame()), 1).bits;
  });
}

void list_ears(Worklist& worklist) {
  const Buffer<Byte> found = find_ears(worklist.mesh);
  const Span<const Byte> edges = found.view();
  worklist.list(CellSet::all(worklist.mesh.cells.size()), [=] DEVICE(Index cell) -> Attempts {
    return edges[cell] == no_ear ? 0 : LongEdge::of(edges[cell], 1).bits;
  });
}

Buffer<EdgeSplit> find_splits(Worklist& worklist, const MetricView& metric, double margin) {
  Device& device = worklist.mesh.device;
  const ConstraintsView constraints = worklist.constraints.view();
  const Span<Attempts> attempts = worklist.attempts();
  const Span<const Index> listed = worklist.listed();
  const Buffer<Index> kept = select(device, "try splits", listed.size(), [=] DEVICE(Index i) {
    return LongEdge{attempts[listed[i]]}.edge() != LongEdge::none &&
           has_turn(constraints.mesh, attempts, listed[i], margin);
  });
  const Span<const Index> due = kept.view();
  const auto attempt = [=] DEVICE(Index i) -> EdgeSplit {
    const Index cell = listed[due[i]];
    const LongEdge own{attempts[cell]};
    const EdgeSplit split =
        try_edge(constraints, metric, cell, edge_to_try(constraints.mesh, attempts, cell), own);
    if (split.bucket_size == 0) attempts[cell] = own.given_up().bits;
    return split;
  };
  Buffer<EdgeSplit> tried = tabulate<EdgeSplit>(device, "try splits", due.size(), attempt);
  if (!constraints.mesh.frozen.empty()) spare_frozen_edges(worklist, metric, tried.span(), margin);
  if (worklist.mesh.lining) land_splits(worklist, metric, tried.span());
  return successful(device, tried);
}

Buffer<Index> echo_splits(DeviceMesh& whole, Buffer<EdgeSplit>& splits) {
  const MeshView mesh = whole.view();
  const auto lead_of = [=] DEVICE(const EdgeSplit& split) -> Lead {
    return {split.split.support, split.split.cell, split.position};
  };
  const auto follow = [=] DEVICE(const Echo& echo, const EdgeSplit& leader) -> EdgeSplit {
    LastAttempt attempt;
    const SplitTrial trial =
        try_split(attempt, mesh, echo.cell, sorted(echo.pivot), echo.position, 0);
    return {trial.split,  leader.length, trial.is_valid() ? trial.split.bucket_size : 0,
            leader.merit, true,          true,
            echo.position};
  };
  return add_echoes(whole, splits, lead_of, follow);
}

void give_up_splits(Worklist& worklist, Span<const EdgeSplit> splits) {
  const Span<Attempts> attempts = worklist.attempts();
  for_each(worklist.mesh.device, "echoes", splits.size(), [=] DEVICE(Index i) {
    attempts[splits[i].split.cell] = LongEdge{attempts[splits[i].split.cell]}.given_up().bits;
  });
}

double longest_of(Device& device, Span<const EdgeSplit> splits) {
  const auto length_of = [=] DEVICE(Index i) -> Tally { return Tally::of(splits[i].length); };
  return reduce<Tally>(device, "splits", splits.size(), length_of).summary().max;
}

Buffer<Split> splits_of(Device& device, Span<const EdgeSplit> splits) {
  return tabulate<Split>(device, "splits", splits.size(), [=] DEVICE(Index i) {
    return Split{splits[i].split.support, splits[i].split.cell, splits[i].bucket_size};
  });
}

Buckets list_buckets(Device& device, const MeshView& mesh, Span<const EdgeSplit> splits) {
  Buckets buckets = build_buckets(device, mesh, splits_of(device, splits).view());
  const Span<BucketRange> ranges = buckets.ranges.span();
  for_each(device, "splits", ranges.size(),
           [=] DEVICE(Index i) { ranges[i].merit = splits[i].merit; });
  return buckets;
}

void make_splits(Worklist& worklist, Claims& claims, Metric& metric, BucketsView buckets,
                 Span<const Index> winners, Span<const EdgeSplit> all) {
  DeviceMesh& mesh = worklist.mesh;
  Device& device = mesh.device;
  const Buffer<Place> places =
      tabulate<Place>(device, "splits", winners.size(), [=] DEVICE(Index i) {
        const EdgeSplit won = all[winners[i]];
        return Place{won.position, won.split.support[0], won.split.cell, won.is_on_surface};
      });
  const Buffer<Index> vertices = sequence(device, winners.size(), mesh.points.size());
  Arrivals arrivals = metric.prepare(places.view());
  device.copy(mesh.room_for_vertices(winners.size()).data(), arrivals.positions.data(),
              arrivals.positions.bytes());
  VertexEdit edit{metric.admit(vertices.clone(), std::move(arrivals), winners.size())};
  const size_t old_count = mesh.cells.size();
  fracture(mesh, claims, {splits_of(device, all).view(), buckets, winners, vertices.view()},
           std::move(edit));
  const Span<Index> landings = mesh.vertex_attributes[Label::landing].span();
  const Span<const Index> added = vertices.view();
  for_each(device, "splits", landings.empty() ? 0 : added.size(),
           [=] DEVICE(Index i) { landings[added[i]] = landing::done; });
  worklist.list({{}, old_count, mesh.cells.size()}, [] DEVICE(Index /*cell*/) { return 0; });
}

}  // namespace tetrefine::BACKEND
