#include "kernels/operations/cut/level_set.hpp"

#include "kernels/constraints/surface_star.hpp"
#include "kernels/device/words.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "kernels/operations/remesh/proposals.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/twins/echoes.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// A vertex snaps to a crossing within this share of an edge.
constexpr double snap_reach = 0.35;

/// The longest crossed edge of a cell, or none.
DEVICE Simplex crossed_edge_of(const LevelSetView& level, Index cell) {
  const Simplex vertices = level.mesh.cells[cell].vertices;
  unsigned crossed = 0;
  for (int k = 0; k < 6; ++k)
    crossed |=
        level.is_crossed(vertices[edge_corner(k, 0)], vertices[edge_corner(k, 1)]) ? 1U << k : 0;
  return subsimplex(
      vertices,
      crossed == 0 ? 0 : corners_of_edge(longest_edge(level.mesh.tetrahedron(vertices), crossed)));
}

/// Where the coordinates cannot tell a crossing from its vertex, the vertex is on the cut.
void zero_near_crossings(DeviceMesh& mesh, const LevelSetView& level, Span<double> values) {
  const Flatness flatness = flatness_of(mesh);
  Buffer<Byte> flags = zeros<Byte>(mesh.device, values.size());
  const Span<Byte> is_on_cut = flags.span();
  for_each(mesh.device, "cut", mesh.cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = level.mesh.cells[cell].vertices;
    for (int k = 0; k < 12; ++k) {
      const Index a = vertices[edge_corner(k / 2, k % 2)];
      const Index b = vertices[edge_corner(k / 2, 1 - k % 2)];
      const Point edge = level.mesh.points[b] - level.mesh.points[a];
      if (level.is_crossed(a, b) &&
          values[a] / (values[a] - values[b]) * length(edge) <=
              flatness.tolerance(edge, length(edge)) + 1e-9 * length(edge))
        atomic_store(is_on_cut[a], 1);
    }
  });
  for_each(mesh.device, "cut", values.size(),
           [=] DEVICE(Index i) { values[i] = is_on_cut[i] != 0 ? 0 : values[i]; });
}

DEVICE Move try_snap(const ConstraintsView& constraints, const LevelSetView& level, Seed seed) {
  const MeshView& mesh = constraints.mesh;
  if (level.values[seed.vertex] == 0) return {};
  HalfFace scratch[Star::capacity];
  const Star star(LoneThread{}, scratch, mesh, seed.vertex, seed.cell);
  const SurfaceStar surface(constraints, star);
  if (surface.lies_on() == LiesOn::corner) return {};
  const MeasureView measure{mesh.points, mesh.cells};
  const Point from = mesh.points[seed.vertex];
  const double floor =
      shape_to_beat(std::min(least_shape(LoneThread{}, measure, star, from), 2 * poor_shape), 0.5);
  // A cell with all its corners on the cut is a sliver, unless it was one anyway.
  double reach = snap_reach;
  for (const HalfFace base : star) {
    const Simplex rim = mesh.vertices_of(base);
    if (level.values[rim[0]] == 0 && level.values[rim[1]] == 0 && level.values[rim[2]] == 0)
      reach = snap_reach / 4;
  }
  Move best{};
  double nearest = infinity;
  bool is_last_of_its_side = true;
  star.for_each_neighbour(mesh, [&](Index end) {
    if (level.values[end] != 0 && !level.is_crossed(seed.vertex, end)) is_last_of_its_side = false;
    if (!level.is_crossed(seed.vertex, end) || !surface.may_slide_towards(end)) return;
    const double along = level.crossing(seed.vertex, end);
    const Point position = from + along * (mesh.points[end] - from);
    if (along > reach || distance(position, from) >= nearest ||
        !(least_shape(LoneThread{}, measure, star, position, floor) > floor) ||
        !surface.may_slide_to(constraints, position))
      return;
    nearest = distance(position, from);
    best = {{seed.vertex, end, no_index, no_index},
            {1 - along, along, 0, 0},
            position,
            0,
            seed,
            star.size(),
            merit_of_low(along)};
  });
  return is_last_of_its_side ? Move{} : best;
}

DEVICE Point point_on(const MeshView& mesh, const Simplex& edge, double along) {
  return mesh.points[edge[0]] + along * (mesh.points[edge[1]] - mesh.points[edge[0]]);
}

}  // namespace

Buffer<Index> refuse_echoes(DeviceMesh& mesh, Buffer<Move>& snaps) {
  return add_echoes(
      mesh, snaps,
      [] DEVICE(const Move& move) -> Lead {
        return {lone_vertex(move.seed.vertex), move.seed.cell};
      },
      [] DEVICE(const Echo& /*echo*/, const Move& /*leader*/) -> Move { return {}; });
}

LevelSet::LevelSet(DeviceMesh& mesh, const std::string& expression)
    : mesh_(mesh), formula_(mesh, expression, Domain::vertices) {
  if (formula_.uses_region())
    throw InvalidInput("'" + expression +
                       "' reads values of cells, but a cut needs one value at each vertex");
  evaluate_at_vertices(expression);
}

void LevelSet::evaluate_at_vertices(const std::string& expression) {
  Device& device = mesh_.device;
  const FormulaView formula = formula_.view();
  const MeshView view = mesh_.view();
  values_ = tabulate<double>(device, "cut", view.points.size(), [=] DEVICE(Index i) {
    return formula.at_item({view.points[i], no_index}, i);
  });
  const Span<const double> values = values_.view();
  const auto at_corner = [=] DEVICE(HalfFace corner) -> double {
    return values[view.cells[cell_of(corner)].vertices[face_of(corner)]];
  };
  const size_t corners = 4 * view.cells.size();
  if (const Index bad = find_first(
          device, "cut", corners, [=] DEVICE(Index i) { return !(fabs(at_corner(i)) < infinity); });
      bad != no_index) {
    const Index vertex = mesh_.cells.read(cell_of(bad)).vertices[face_of(bad)];
    throw InvalidInput("'" + expression + "' is " + in_words(values_.read(vertex)) + " at " +
                       in_words(mesh_.points.read(vertex)) + ", but must be finite");
  }
  zero_near_crossings(mesh_, this->view(), values_.span());
  const LevelSetView level = this->view();
  const Span<const Simplex> frozen = view.frozen.simplices.keys;
  if (const Index crossed =
          find_first(device, "cut", frozen.size(),
                     [=] DEVICE(Index i) { return level.is_crossed(frozen[i][0], frozen[i][1]); });
      crossed != no_index) {
    const Index vertex = copy_of(device, frozen.subspan(crossed, 1)).read(0)[0];
    throw InvalidInput("'" + expression + "' would cut a frozen part or other cells, near " +
                       in_words(mesh_.points.read(vertex)));
  }
  const auto range = reduce<Tally>(device, "cut", corners,
                                   [=] DEVICE(Index i) { return Tally::of(at_corner(i)); });
  if (range.min < 0 && range.max > 0) return;
  throw InvalidInput("'" + expression + "' is from " + in_words(range.min) + " to " +
                     in_words(range.max) +
                     " at the vertices, so it cuts no cell. If it changes its sign between them, "
                     "refine there first");
}

LevelSetView LevelSet::view() { return {mesh_.view(), formula_.view(), values_.view()}; }

Buffer<Move> LevelSet::find_snaps(Worklist& worklist) {
  const LevelSetView level = view();
  worklist.list(CellSet::all(mesh_.cells.size()), [=] DEVICE(Index cell) -> Attempts {
    return crossed_edge_of(level, cell)[0] != no_index ? is_wanted : 0;
  });
  const Buffer<Seed> listed = worklist.vertices_to_try(Purpose::move);
  const Span<const Seed> seeds = listed.view();
  const ConstraintsView constraints = worklist.constraints.view();
  const Wakefulness state = worklist.wakefulness();
  return successful(mesh_.device,
                    tabulate<Move>(mesh_.device, "try snaps", seeds.size(), [=] DEVICE(Index i) {
                      const Move move = try_snap(constraints, level, seeds[i]);
                      if (move.bucket_size == 0) state.rest(seeds[i].vertex, Purpose::move);
                      return move;
                    }));
}

void LevelSet::make_snaps(BucketsView buckets, Span<const Index> winners, Span<const Move> won) {
  static_cast<void>(make_moves(mesh_, buckets, winners, won));
  const Span<double> values = values_.span();
  const Span<Index> landings = mesh_.vertex_attributes[Label::landing].span();
  for_each(mesh_.device, "cut", won.size(), [=] DEVICE(Index i) {
    values[won[i].seed.vertex] = 0;
    if (!landings.empty()) landings[won[i].seed.vertex] = landing::due;
  });
}

Buffer<EdgeSplit> LevelSet::find_splits() {
  Device& device = mesh_.device;
  while (true) {
    const LevelSetView level = view();
    const Buffer<Index> listed = select(device, "cut", mesh_.cells.size(), [=] DEVICE(Index cell) {
      const Simplex edge = crossed_edge_of(level, cell);
      return edge[0] != no_index &&
             visit_shell(level.mesh, cell, edge, [&](Index other, const Cell&) {
               return other >= cell && crossed_edge_of(level, other) == edge;
             });
    });
    const Span<const Index> cells = listed.view();
    Buffer<EdgeSplit> tried =
        tabulate<EdgeSplit>(device, "try splits", cells.size(), [=] DEVICE(Index i) {
          const Simplex edge = crossed_edge_of(level, cells[i]);
          const double along = level.crossing(edge[0], edge[1]);
          const Point position = point_on(level.mesh, edge, along);
          LastAttempt attempt;
          const SplitTrial trial = try_split(attempt, level.mesh, cells[i], edge, position, 0);
          return EdgeSplit{.split = trial.split,
                           .bucket_size = trial.is_valid() ? trial.split.bucket_size : 0,
                           .position = position};
        });
    const Span<const EdgeSplit> all = tried.view();
    const Buffer<Index> failed =
        select(device, "cut", all.size(), [=] DEVICE(Index i) { return all[i].bucket_size == 0; });
    if (failed.empty()) return tried;
    give_up(gather(device, all, failed.view()).view());
  }
}

void LevelSet::give_up(Span<const EdgeSplit> splits) {
  const Span<double> values = values_.span();
  const Span<const Point> points = mesh_.points.view();
  for_each(mesh_.device, "cut", splits.size(), [=] DEVICE(Index i) {
    const Simplex edge = splits[i].split.support;
    const double along = fraction_along(points[edge[0]], points[edge[1]], splits[i].position);
    atomic_store(values[edge[along < 0.5 ? 0 : 1]], 0);
  });
}

void LevelSet::make_splits(Claims& claims, BucketsView buckets, Span<const Index> winners,
                           Span<const EdgeSplit> all) {
  Device& device = mesh_.device;
  const size_t first = mesh_.points.size();
  const Span<Point> positions = mesh_.room_for_vertices(winners.size());
  values_.reserve(mesh_.points.capacity());
  const LevelSetView level = view();
  const Span<double> added{values_.data() + first, winners.size()};
  VertexRows rows{2, {device, 2 * winners.size()}, {device, 2 * winners.size()}};
  const Span<Index> sources = rows.sources.span();
  const Span<double> weights = rows.weights.span();
  for_each(device, "cut", winners.size(), [=] DEVICE(Index i) {
    const EdgeSplit won = all[winners[i]];
    const Simplex edge = won.split.support;
    const double along =
        fraction_along(level.mesh.points[edge[0]], level.mesh.points[edge[1]], won.position);
    positions[i] = won.position;
    for (int k = 0; k < 2; ++k) {
      sources[2 * size_t{i} + k] = edge[k];
      weights[2 * size_t{i} + k] = k == 0 ? 1 - along : along;
    }
    // The twin is on the cut too only if the expression is periodic.
    const double value = won.is_echo ? level.value_at(edge, {1 - along, along, 0, 0}) : 0;
    added[i] = fabs(value) > 1e-4 * fabs(level.values[edge[0]] - level.values[edge[1]]) ? value : 0;
  });
  const Buffer<Split> splits = splits_of(device, all);
  fracture(mesh_, claims,
           {splits.view(), buckets, winners, sequence(device, winners.size(), first).view()},
           {{std::move(rows)}});
  values_.resize(mesh_.points.size());
}

Buffer<Point> LevelSet::aims_on_cut() {
  if (!mesh_.lining || !reads_only_position()) return {};
  Device& device = mesh_.device;
  const LevelSetView level = view();
  const LiningView lining = mesh_.lining->view();
  const Buffer<Index> first_elements = first_elements_at_vertices(mesh_);
  const Span<const Index> elements = first_elements.view();
  const Span<const Index> landings = mesh_.vertex_attributes[Label::landing].view();
  const Buffer<Index> listed = select(device, "cut", landings.size(), [=] DEVICE(Index i) {
    return landings[i] == landing::due && elements[i] != no_index && level.values[i] == 0;
  });
  const Span<const Index> due = listed.view();
  Buffer<Query> batch = tabulate<Query>(device, "cut", due.size(), [=] DEVICE(Index i) {
    return piece_of(level.mesh, lining, elements[due[i]]).query(level.mesh.points[due[i]]);
  });
  const Span<Query> queries = batch.span();
  Buffer<Point> result = no_aims(device, landings.size());
  const Span<Point> aims = result.span();
  // In turn onto the surface, and by a step of Newton's along it.
  for (int turn = 0; turn < 12; ++turn) {
    const Buffer<Touch> found = mesh_.lining->surface->project(queries);
    const Span<const Touch> touches = found.view();
    for_each(device, "cut", due.size(), [=] DEVICE(Index i) {
      const Point point = queries[i].point + touches[i].offset;
      if (!is_in_range(point) || distance(point, level.mesh.points[due[i]]) > queries[i].size)
        return;
      aims[due[i]] = point;
      const auto [value, gradient] = level_by_differences(
          [&](const Point& shift) {
            return level.formula.at_item({point + shift, no_index}, due[i]);
          },
          0x1p-16 * queries[i].size);
      const Triangle t = piece_of(level.mesh, lining, elements[due[i]]).corners;
      const Point way = (queries[i].part & ridge_bit) != 0
                            ? t.b - t.a
                            : gradient - dot(gradient, touches[i].normal) * touches[i].normal;
      queries[i].point = point - (value / dot(way, gradient)) * way;
    });
  }
  return result;
}

Buffer<Byte> LevelSet::sides_of_cells() {
  const LevelSetView level = view();
  return tabulate<Byte>(mesh_.device, "cut", mesh_.cells.size(), [=] DEVICE(Index cell) {
    const Simplex vertices = level.mesh.cells[cell].vertices;
    double sum = 0;
    for (const Index vertex : vertices.values) sum += level.values[vertex];
    return (sum != 0 ? sum : level.value_at(vertices, {0.25, 0.25, 0.25, 0.25})) < 0 ? 0 : 1;
  });
}

}  // namespace tetrefine::BACKEND
