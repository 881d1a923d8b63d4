#include "kernels/operations/curve/inner_edges.hpp"

#include "kernels/surface/misfit.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Of the Jacobian of the straight cell: under which a corner is helped, and to what.
constexpr double least_share = 0.25;
constexpr double aimed_share = 0.4;

/// The Jacobian at one corner of a cell, which is linear in each of its three nodes.
struct CornerJacobian {
  Index nodes[3];
  Point slopes[3];
  double share;

  DEVICE OUT_OF_LINE CornerJacobian(const MeshView& mesh, HalfFace corner) {
    const Index vertex = mesh.cells[cell_of(corner)].vertices[face_of(corner)];
    const Simplex ends = mesh.vertices_of(corner);
    const double scale = 1 / distance(mesh.points[ends[0]], mesh.points[vertex]);
    Point chords[3];
    Point tangents[3];
    for (int k = 0; k < 3; ++k) {
      nodes[k] = mesh.edge_nodes.node_on(edge_between(vertex, ends[k]));
      chords[k] = scale * (mesh.points[ends[k]] - mesh.points[vertex]);
      tangents[k] = (4 * scale) * (mesh.points[nodes[k]] - mesh.points[vertex]) - chords[k];
    }
    const double straight = dot(chords[0], cross(chords[1], chords[2]));
    for (int k = 0; k < 3; ++k)
      slopes[k] = (4 * scale / straight) * cross(tangents[(k + 1) % 3], tangents[(k + 2) % 3]);
    share = dot(tangents[0], slopes[0]) / (4 * scale);
  }

  /// The node's part of the least move of the free nodes that reaches the aim.
  [[nodiscard]] DEVICE Point push(Index node, Span<const Index> elements) const {
    Point own{};
    double total = 0;
    for (int k = 0; k < 3; ++k) {
      if (nodes[k] == node) own = slopes[k];
      if (elements[nodes[k]] == no_index) total += dot(slopes[k], slopes[k]);
    }
    return ((aimed_share - share) / total) * own;
  }
};

/// Only at the ends of these edges can a Jacobian have changed.
Buffer<Byte> flag_ends_of_moved_edges(Device& device, const MeshView& mesh,
                                      Span<const Point> positions) {
  Buffer<Byte> result = zeros<Byte>(device, positions.size());
  const Span<Byte> flags = result.span();
  for_each(device, "bend", mesh.edge_nodes.nodes.size(), [=] DEVICE(Index i) {
    const Simplex edge = mesh.edge_nodes.edges.keys[i];
    const auto stays = [&](Index vertex) { return positions[vertex] == mesh.points[vertex]; };
    if (stays(edge[0]) && stays(edge[1]) && stays(mesh.edge_nodes.nodes[i])) return;
    for (int k = 0; k < 2; ++k) atomic_store(flags[edge[k]], 1);
  });
  return result;
}

}  // namespace

void bend_inner_edges(DeviceMesh& mesh, Buffer<Point>& positions) {
  Device& device = mesh.device;
  Buffer<Index> first_elements = first_elements_at_vertices(mesh);
  const Span<Index> elements = first_elements.span();
  const MeshView before = mesh.view();
  for_each(device, "bend", before.frozen.vertices.size(), [=] DEVICE(Index i) {
    if (before.frozen.has(i)) elements[i] = 0;
  });
  for (int turn = 0; turn < 16; ++turn) {
    MeshView trial = before;
    trial.points = positions.view();
    // Each node serves the worst of its corners.
    Buffer<Word> claims = all_ones<Word>(device, positions.size());
    const Span<Word> worst = claims.span();
    const Buffer<Byte> ends = flag_ends_of_moved_edges(device, before, trial.points);
    const Span<const Byte> has_changed = ends.view();
    const auto asks = [=] DEVICE(HalfFace corner) -> bool {
      if (has_changed[trial.cells[cell_of(corner)].vertices[face_of(corner)]] == 0) return false;
      const CornerJacobian now(trial, corner);
      // The tip of a quarter-point cell has no Jacobian by design.
      if (!(now.share < least_share && now.share < CornerJacobian(before, corner).share))
        return false;
      const auto urgency = bits_as<Index>(static_cast<float>(least_share - now.share));
      bool has_free_node = false;
      for (const Index node : now.nodes) {
        if (elements[node] != no_index) continue;
        atomic_min(worst[node], pack(~urgency, corner));
        has_free_node = true;
      }
      return has_free_node;
    };
    if (find_first(device, "bend", 4 * before.cells.size(), asks) == no_index) return;
    positions = tabulate<Point>(device, "bend", worst.size(), [=] DEVICE(Index node) {
      if (worst[node] == ~Word{0}) return trial.points[node];
      const Point to =
          trial.points[node] + CornerJacobian(trial, low_half(worst[node])).push(node, elements);
      return is_in_range(to) ? to : trial.points[node];
    });
  }
}

}  // namespace tetrefine::BACKEND
