#include "kernels/operations/curve/landing.hpp"

#include "kernels/check/jacobian_bounds.hpp"
#include "kernels/measure/measure_view.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/operations/curve/inner_edges.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/twins/orbit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// After so many halvings of its way, a vertex stays.
constexpr Index last_halving = 3;

DEVICE bool has_aim(Span<const Point> aims, Index vertex) {
  return vertex < aims.size() && aims[vertex].x == aims[vertex].x;
}

/// Of a second-order cell: a lower bound on its Jacobian, against that of a straight one.
DEVICE OUT_OF_LINE double evenness(const MeshView& mesh, Simplex corners) {
  const Tetrahedron tet = mesh.tetrahedron(corners);
  const double size = largest_coordinate(box_of(tet).extent());
  const double straight = estimate_orientation(tet).value / size / size / size;
  return std::min(1.0, JacobianBounds(whole_cell(mesh, corners, size)).low / straight);
}

/// The vertices that are on their way, and where they have got to.
struct Descent {
  MeshView before;
  MeshView trial;
  Span<const Point> aims;
  /// For each vertex, its position among the movers, or `no_index`.
  Span<const Index> movers;
  Span<const Index> halvings;
  Span<const Index> landings;
  /// Empty if no vertex follows another.
  Span<const Index> leaders;
  double coordinate_epsilon;

  /// The mover whose way it shares.
  [[nodiscard]] DEVICE Index leading_mover(Index vertex) const {
    return movers[leaders.empty() ? vertex : leaders[vertex]];
  }

  /// Calls `visit(mover)` for those of a cell that have not given up.
  template <class Visit>
  DEVICE void for_each_mover(Index cell, Visit visit) const {
    NO_UNROLL
    for (int k = 0; k < static_cast<int>(before.nodes_per_cell()); ++k) {
      const Index vertex = before.node_of(cell, k);
      if (movers[vertex] != no_index && halvings[movers[vertex]] < last_halving) visit(vertex);
    }
  }

  [[nodiscard]] DEVICE bool is_crushed(Index cell) const {
    if (folds_surface(cell)) return true;
    const double shape = shape_in(trial, cell);
    if (shape >= tolerable_shape || is_as_it_was(cell)) return false;
    double share = 4;
    for_each_mover(cell, [&](Index vertex) {
      if (landings[vertex] == landing::due) share = std::min(share, 1.0);
      // An inserted point may leave a sliver, as it may anywhere.
      if (before.edge_nodes.empty() && has_aim(aims, vertex)) share = 0x1p-10;
    });
    return crushes(shape_in(before, cell) * share, shape);
  }

 private:
  /// A facet can fold over into the void, where no cell would show it.
  [[nodiscard]] DEVICE bool folds_surface(Index cell) const {
    for (int k = 0; k < 4; ++k) {
      const Simplex face = before.vertices_of(half_face(cell, k));
      if (before.across(half_face(cell, k)) == no_index &&
          !(dot(normal(before.triangle(face)), normal(trial.triangle(face))) > 0))
        return true;
    }
    return false;
  }

  [[nodiscard]] DEVICE double shape_in(const MeshView& mesh, Index cell) const {
    const Simplex corners = mesh.cells[cell].vertices;
    const double shape = MeasuredCell{mesh.tetrahedron(corners)}.shape();
    return mesh.edge_nodes.empty() || shape == 0 ? shape : shape * evenness(mesh, corners);
  }

  /// Whether its nodes are all back in their places in the input, and it is valid as those were.
  [[nodiscard]] DEVICE bool is_as_it_was(Index cell) const {
    for (int k = 4; k < static_cast<int>(before.nodes_per_cell()); ++k) {
      const Index node = before.node_of(cell, k);
      if (node >= aims.size() || !(aims[node] == trial.points[node])) return false;
    }
    // A flip or a collapse can make a new cell of old edges.
    return !before.edge_nodes.empty() && !is_tangled(trial, cell, coordinate_epsilon);
  }
};

struct Movers {
  Buffer<Index> vertices;
  Buffer<Point> targets;
};

/// Marks the others that are due as done, or as stranded.
Movers find_movers(DeviceMesh& mesh, const LandingTask& task) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const Span<Index> landings = mesh.vertex_attributes[Label::landing].span();
  const Buffer<Index> first_elements = first_elements_at_vertices(mesh);
  const Span<const Index> elements = first_elements.view();
  const Span<const Point> aims = task.aims;
  const Index last_due = task.retries ? landing::stranded : landing::due;
  const SharedView shared = shared_vertices(mesh);
  const Buffer<Index> listed = select(device, "land", landings.size(), [=] DEVICE(Index vertex) {
    if (shared.has(vertex)) return false;
    if (view.frozen.has(vertex) && !has_aim(aims, vertex) && landings[vertex] < landing::done)
      landings[vertex] = landing::done;
    return landings[vertex] <= last_due && (elements[vertex] != no_index || has_aim(aims, vertex));
  });
  const Span<const Index> due = listed.view();
  if (due.empty()) return {};
  const auto query_for = [=] DEVICE(Index i) -> Query {
    if (has_aim(aims, due[i])) return {};
    return piece_of(view, lining, elements[due[i]]).query(view.points[due[i]]);
  };
  const Buffer<Touch> found = mesh.lining.value().surface->project(
      tabulate<Query>(device, "land", due.size(), query_for).view());
  const Span<const Touch> touches = found.view();
  const auto target_of = [=] DEVICE(Index i) -> Point {
    return has_aim(aims, due[i]) ? aims[due[i]] : view.points[due[i]] + touches[i].offset;
  };
  const Buffer<Index> moving = select(device, "land", due.size(), [=] DEVICE(Index i) {
    if (is_in_range(target_of(i)) && !(target_of(i) == view.points[due[i]])) return true;
    landings[due[i]] = is_in_range(target_of(i)) ? +landing::done : +landing::stranded;
    return false;
  });
  const Span<const Index> chosen = moving.view();
  Movers movers{gather(device, due, chosen)};
  movers.targets = tabulate<Point>(device, "land", chosen.size(),
                                   [=] DEVICE(Index k) { return target_of(chosen[k]); });
  return movers;
}

/// The movers of each orbit go where one of them leads, which is one with an aim if there is any.
/// Returns the leader of each vertex.
Buffer<Index> lead_twins(DeviceMesh& mesh, Span<const Point> aims, Buffer<Point>& positions) {
  const Twins found = find_twins(mesh);
  const TwinsView twins = found.view();
  const FrozenView frozen = mesh.frozen.view();
  const Span<const Point> own = positions.view();
  const Span<Index> landings = mesh.vertex_attributes[Label::landing].span();
  Buffer<Point> shared = positions.clone();
  const Span<Point> targets = shared.span();
  Buffer<Index> result = sequence(mesh.device, own.size());
  const Span<Index> leaders = result.span();
  for_each(mesh.device, "land", own.size(), [=] DEVICE(Index vertex) {
    if (own[vertex] == twins.points[vertex]) return;
    const Orbit orbit(twins, lone_vertex(vertex), no_index);
    const auto rank = [&](Index other) { return pack(has_aim(aims, other) ? 0 : 1, other); };
    bool may_move = orbit.is_whole();
    for (int k = 1; k < orbit.size(); ++k) {
      const Index other = orbit[k].vertices[0];
      may_move = may_move && (!frozen.has(other) || has_aim(aims, other));
      if (!(own[other] == twins.points[other]) && rank(other) < rank(vertex)) return;
    }
    for (int k = 0; k < (orbit.is_whole() ? orbit.size() : 1); ++k) {
      const Index other = orbit[k].vertices[0];
      targets[other] = may_move ? orbit.image_of(k, own[vertex]) : twins.points[other];
      leaders[other] = vertex;
      if (!may_move) landings[other] = landing::done;
    }
  });
  positions = std::move(shared);
  return result;
}

/// Adds the twins, and on a retry the nodes of inner edges. Returns what `lead_twins` does, if any.
Buffer<Index> add_followers(DeviceMesh& mesh, const LandingTask& task, Movers& movers) {
  const bool bends = task.retries && !mesh.edge_nodes.empty();
  if (!bends && !mesh.has_twins()) return {};
  Device& device = mesh.device;
  Buffer<Point> positions = mesh.points.clone();
  scatter(device, movers.targets.view(), movers.vertices.view(), positions.span());
  Buffer<Index> leaders =
      mesh.has_twins() ? lead_twins(mesh, task.aims, positions) : Buffer<Index>();
  if (bends) bend_inner_edges(mesh, positions);
  const Span<const Point> from = mesh.points.view();
  const Span<const Point> to = positions.view();
  const Span<const Index> led_by = leaders.view();
  movers.vertices = select(device, "land", to.size(), [=] DEVICE(Index i) {
    const Index leader = led_by.empty() ? i : led_by[i];
    return !(to[leader] == from[leader]);
  });
  movers.targets = gather(device, to, movers.vertices.view());
  return leaders;
}

Buffer<Index> cells_of_movers(Device& device, const Descent& descent, const CellSet& cells) {
  Buffer<Index> result = select(device, "land", cells.size(), [=] DEVICE(Index i) {
    bool has_mover = false;
    if (!is_gap(descent.before.cells[cells[i]]))
      descent.for_each_mover(cells[i], [&](Index /*vertex*/) { has_mover = true; });
    return has_mover;
  });
  const Span<Index> listed = result.span();
  for_each(device, "land", listed.size(), [=] DEVICE(Index k) { listed[k] = cells[listed[k]]; });
  return result;
}

/// Halves the ways of the vertices of crushed cells, until there are none.
void back_off(Device& device, const Descent& descent, const Movers& movers, Span<const Index> cells,
              Span<Point> trial, Span<Index> halvings) {
  const Span<const Index> vertices = movers.vertices.view();
  const Span<const Point> targets = movers.targets.view();
  Buffer<Byte> flags = zeros<Byte>(device, vertices.size());
  const Span<Byte> is_blocked = flags.span();
  const auto blocks = [=] DEVICE(Index i) -> bool {
    bool has_mover = false;
    descent.for_each_mover(cells[i], [&](Index /*vertex*/) { has_mover = true; });
    if (!has_mover || !descent.is_crushed(cells[i])) return false;
    descent.for_each_mover(cells[i], [&](Index vertex) {
      atomic_store(is_blocked[descent.leading_mover(vertex)], 1);
    });
    return true;
  };
  do {
    for_each(device, "land", vertices.size(), [=] DEVICE(Index i) {
      const Index count = halvings[i] += is_blocked[descent.leading_mover(vertices[i])];
      const Point from = descent.before.points[vertices[i]];
      trial[vertices[i]] = count == 0 ? targets[i]
                           : count == last_halving
                               ? from
                               : from + (1.0 / (1 << count)) * (targets[i] - from);
    });
    flags.fill_bytes(0);
  } while (find_first(device, "land", cells.size(), blocks) != no_index);
}

}  // namespace

size_t land(DeviceMesh& mesh, const LandingTask& task) {
  if (!mesh.lining) return 0;
  Device& device = mesh.device;
  const Device::Phase phase(device, "land");
  Movers movers = find_movers(mesh, task);
  if (movers.vertices.empty()) return 0;
  const Buffer<Index> leaders = add_followers(mesh, task, movers);
  const Span<const Index> vertices = movers.vertices.view();
  Buffer<Point> positions = mesh.points.clone();
  const Buffer<Index> vertex_to_mover = inverse_of(device, vertices, positions.size());
  Buffer<Index> counts = zeros<Index>(device, vertices.size());
  Descent descent{mesh.view(),    mesh.view(),
                  task.aims,      vertex_to_mover.view(),
                  counts.view(),  mesh.vertex_attributes[Label::landing].view(),
                  leaders.view(), mesh.coordinate_epsilon};
  descent.trial.points = positions.view();
  const Buffer<Index> cells = cells_of_movers(device, descent, task.cells);
  back_off(device, descent, movers, cells.view(), positions.span(), counts.span());

  const Span<const Point> reached = positions.view();
  const Span<const Point> targets = movers.targets.view();
  // All the movers of a crushed cell back off, also those whose way is only the noise of a fit.
  const double tolerance = mesh.lining->surface->tolerance();
  const double slack = tolerance < infinity ? 1e-5 * tolerance : 0;
  const auto is_short = [=] DEVICE(Index i) -> bool {
    return distance(reached[vertices[i]], targets[i]) > slack;
  };
  const size_t stranded = select(device, "land", vertices.size(), is_short).size();
  const Span<Point> points = mesh.points.span();
  const Span<Index> landings = mesh.vertex_attributes[Label::landing].span();
  for_each(device, "land", vertices.size(), [=] DEVICE(Index i) {
    points[vertices[i]] = reached[vertices[i]];
    landings[vertices[i]] = is_short(i) ? +landing::stranded : +landing::done;
  });
  ++mesh.revision;
  return stranded;
}

Buffer<Index> list_stranded(DeviceMesh& mesh) {
  if (!mesh.lining) return {mesh.device, 0};
  const Span<const Index> landings = mesh.vertex_attributes[Label::landing].view();
  const Buffer<Index> first_elements = first_elements_at_vertices(mesh);
  const Span<const Index> elements = first_elements.view();
  return select(mesh.device, "land", landings.size(), [=] DEVICE(Index vertex) {
    return landings[vertex] < landing::done && elements[vertex] != no_index;
  });
}

}  // namespace tetrefine::BACKEND
