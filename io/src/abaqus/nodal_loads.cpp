#include "abaqus/nodal_loads.hpp"

#include <array>
#include <cmath>

#include "common/mesh/vectors.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// The ends of the edges of a simplex, in the order of their nodes.
constexpr std::array<std::array<int, 2>, 6> edge_ends{
    {{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}}};

/// In proportion to its length, area or volume.
double size_of(const LoadedPiece& piece, std::span<const Index> nodes) {
  const auto arm = [&](int k) {
    return minus(piece.mesh.vertices[nodes[k]], piece.mesh.vertices[nodes[0]]);
  };
  if (piece.dimension == 1) return length(arm(1));
  const Point normal = cross(arm(1), arm(2));
  return piece.dimension == 2 ? length(normal) : std::abs(dot(normal, arm(3)));
}

/// The mean of a node's shape function times the barycentric coordinate of a corner.
double mean_product(int dimension, int order, int node, int corner) {
  const double of_two = 1.0 / ((dimension + 1) * (dimension + 2)),
               of_three = of_two / (dimension + 3);
  if (order == 1) return (node == corner ? 2 : 1) * of_two;
  if (node <= dimension) return node == corner ? 12 * of_three - 2 * of_two : 4 * of_three - of_two;
  const auto [first, second] = edge_ends.at(node - dimension - 1);
  return (corner == first || corner == second ? 8 : 4) * of_three;
}

template <typename Density>
NodalForces integrate(const LoadedPiece& piece, Density density_at) {
  NodalForces forces;
  for (const std::span<const Index> nodes : piece.elements) {
    for (int corner = 0; corner <= piece.dimension; ++corner) {
      const double weight = size_of(piece, nodes) * density_at(nodes[corner]);
      for (int k = 0; k < std::ssize(nodes); ++k)
        forces[nodes[k]] += weight * mean_product(piece.dimension, piece.mesh.order, k, corner);
    }
  }
  return forces;
}

Resultant sum_about(const Point& centre, const MeshData& mesh, const NodalForces& forces) {
  Resultant sum;
  for (const auto& [node, force] : forces)
    sum = {sum.total + force, plus(sum.moment, times(force, minus(mesh.vertices[node], centre)))};
  return sum;
}

/// `even` are the forces of an even load.
Point centroid_of(const MeshData& mesh, const NodalForces& even) {
  const Point near = mesh.vertices[even.begin()->first];
  const Resultant sum = sum_about(near, mesh, even);
  return plus(near, times(1 / sum.total, sum.moment));
}

NodalForces even_forces(const LoadedPiece& piece) {
  return integrate(piece, [](Index) { return 1.0; });
}

}  // namespace

std::map<Index, double> density_of(const LoadedPiece& piece, const NodalForces& forces) {
  std::map<Index, double> density, sizes;
  std::map<Index, std::array<Index, 2>> ends;
  const auto corners = static_cast<std::size_t>(piece.dimension) + 1;
  for (const std::span<const Index> nodes : piece.elements) {
    for (const Index corner : nodes.first(corners))
      sizes[corner] += size_of(piece, nodes) / static_cast<double>(corners);
    for (std::size_t k = corners; k < nodes.size(); ++k)
      ends[nodes[k]] = {nodes[edge_ends.at(k - corners)[0]], nodes[edge_ends.at(k - corners)[1]]};
  }
  for (const auto& [node, force] : forces) {
    for (const Index end : ends.contains(node) ? ends.at(node) : std::array{node, node})
      density[end] += force / 2 / sizes.at(end);
  }
  for (const auto& [node, pair] : ends)
    density[node] = (density.at(pair[0]) + density.at(pair[1])) / 2;
  return density;
}

Resultant resultant_of(const LoadedPiece& piece, const NodalForces& forces) {
  return sum_about(centroid_of(piece.mesh, even_forces(piece)), piece.mesh, forces);
}

NodalForces forces_of(const LoadedPiece& piece, const std::map<Index, double>& density,
                      const Resultant& resultant) {
  const MeshData& mesh = piece.mesh;
  const NodalForces even = even_forces(piece);
  const Point centre = centroid_of(mesh, even);
  NodalForces forces = integrate(piece, [&](Index node) { return density.at(node); });
  const auto add = [&](double factor, const NodalForces& more) {
    for (const auto& [node, force] : more) forces[node] += factor * force;
  };

  constexpr std::array<Point, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  std::array<NodalForces, 3> slopes;
  std::array<Point, 3> moments{};
  double trace = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    slopes[k] = integrate(
        piece, [&](Index node) { return dot(axes[k], minus(mesh.vertices[node], centre)); });
    moments[k] = sum_about(centre, mesh, slopes[k]).moment;
    trace += dot(axes[k], moments[k]);
  }
  // A plane or a line has no moment across itself. The shift leaves that direction alone.
  for (std::size_t k = 0; k < 3; ++k)
    moments[k] = plus(times(1 / trace, moments[k]), times(1e-7, axes[k]));
  const Point lack =
      times(1 / trace, minus(resultant.moment, sum_about(centre, mesh, forces).moment));
  for (std::size_t k = 0; k < 3; ++k) {
    const Point across = cross(moments[(k + 1) % 3], moments[(k + 2) % 3]);
    add(dot(lack, across) / dot(moments[k], across), slopes[k]);
  }
  add((resultant.total - sum_about(centre, mesh, forces).total) /
          sum_about(centre, mesh, even).total,
      even);
  return forces;
}

}  // namespace tetrefine::io::abaqus
