#include "kernels/twins/twins.hpp"

#include "kernels/check/coincidence.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/query/boundary.hpp"
#include "kernels/twins/orbit.hpp"

namespace tetrefine::BACKEND {
namespace {

struct TwinSearch {
  MeshView mesh;
  BoxTreeView tree;
  Span<const Motion> motions;

  /// How far the corners of twins may be from each other's images.
  [[nodiscard]] DEVICE double reach_of(HalfFace face, Index motion) const {
    const Triangle t = mesh.triangle(mesh.vertices_of(face));
    const double size = longest_side(t);
    const double far = std::max(largest_coordinate(t.a), largest_coordinate(motions[motion](t.a)));
    if (motion > 0) return periodic_reach(far, size);
    // The two sides of a thin part are no twins.
    return std::min(std::clamp(1e-5 * far, 1e-6 * size, 1e-2 * size),
                    height_of(mesh.tetrahedron(cell_of(face))) / 4);
  }

  [[nodiscard]] DEVICE TwinFace twin_of(HalfFace face) const {
    const Simplex own = mesh.vertices_of(face);
    TwinFace best{};
    double least = infinity;
    NO_UNROLL
    for (Index turn = 1; turn <= motions.size() && least == infinity; ++turn) {
      // The identity comes last, since its search is the longest.
      const auto motion = static_cast<Index>(turn % motions.size());
      const Point images[3] = {motions[motion](mesh.points[own[0]]),
                               motions[motion](mesh.points[own[1]]),
                               motions[motion](mesh.points[own[2]])};
      const double reach = reach_of(face, motion);
      const Point middle = (1.0 / 3) * (images[0] + images[1] + images[2]);
      // Centres are rounded by more than a thin cell is high.
      const Point margin = Nearness::evenly(reach + 0x1p-48 * largest_coordinate(middle));
      tree.search(widened(box_of(middle), margin), [&](HalfFace other) {
        const Simplex its = mesh.vertices_of(other);
        // Twins face each other, so their corners run opposite ways.
        for (int first = 0; first < 3 && other != face; ++first) {
          double apart = 0;
          for (int k = 0; k < 3; ++k)
            apart = std::max(apart, distance(images[k], mesh.points[its[(first + 3 - k) % 3]]));
          // Each must be the twin of the other.
          if (apart > reach || apart >= least || (motion == 0 && apart > reach_of(other, 0)))
            continue;
          least = apart;
          best = {{own[0], own[1], own[2]},
                  {its[first], its[(first + 2) % 3], its[(first + 1) % 3]},
                  cell_of(other),
                  motion};
        }
        return true;
      });
    }
    const bool has_nodes = best.other_cell != no_index && !mesh.edge_nodes.empty();
    for (int k = 0; k < 3; ++k) {
      const auto node_on = [&](const Index* corners) {
        return has_nodes ? mesh.edge_nodes.node_on(edge_between(corners[k], corners[(k + 1) % 3]))
                         : no_index;
      };
      best.nodes[3 + k] = node_on(best.nodes);
      best.images[3 + k] = node_on(best.images);
    }
    return best;
  }
};

Buffer<TwinFace> list_twin_faces(DeviceMesh& mesh, Span<const Motion> motions) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const Buffer<TwinFace> found = match_faces(device, view, list_boundary(device, view), motions);
  const Span<const TwinFace> all = found.view();
  const Buffer<Index> kept = select(device, "twins", all.size(),
                                    [=] DEVICE(Index i) { return all[i].other_cell != no_index; });
  return gather(device, all, kept.view());
}

}  // namespace

Buffer<TwinFace> match_faces(Device& device, const MeshView& mesh, const Buffer<HalfFace>& boundary,
                             Span<const Motion> motions) {
  const BoxTree tree = build_box_tree(device, boundary.clone(), [=] DEVICE(HalfFace face) -> Box {
    return box_of(centre_of_face(mesh, face));
  });
  const TwinSearch search{mesh, tree.view, motions};
  const Span<const HalfFace> faces = boundary.view();
  return tabulate<TwinFace>(device, "twins", faces.size(),
                            [=] DEVICE(Index i) { return search.twin_of(faces[i]); });
}

Buffer<NodeImage> find_images_of_others(DeviceMesh& mesh) {
  Device& device = mesh.device;
  if (mesh.others.empty()) return {device, 0};
  Buffer<Byte> flags = zeros<Byte>(device, mesh.points.size());
  const Span<Byte> is_other = flags.span();
  for (const CarriedCells& carried : mesh.others) {
    const Span<const Index> own = carried.nodes.view();
    for_each(device, "twins", own.size(),
             [=] DEVICE(Index i) { atomic_store(is_other[own[i]], 1); });
  }
  const Buffer<Index> listed = flagged_positions(device, flags.view());
  const Span<const Index> nodes = listed.view();
  const Span<const Point> points = mesh.points.view();
  const BoxTree built = build_point_tree(device, points, sequence(device, points.size()));
  const BoxTreeView tree = built.view;
  const Buffer<Motion> uploaded(device, motions_of(mesh.periods));
  const Span<const Motion> motions = uploaded.view();
  const double reach = 1e-6 * length(bounding_box(mesh).extent());
  return tabulate<NodeImage>(device, "twins", nodes.size() * motions.size(), [=] DEVICE(Index i) {
    const Index node = nodes[i / motions.size()];
    const auto motion = static_cast<Index>(i % motions.size());
    const Point image = motions[motion](points[node]);
    const auto away = [&](Index vertex) {
      return motion == 0 && vertex == node ? infinity : squared_distance(points[vertex], image);
    };
    return NodeImage{node, tree.nearest(image, reach * reach, away).item, motion};
  });
}

std::vector<Motion> motions_of(const std::vector<Period>& periods) {
  std::vector<Motion> motions(1);
  for (const Period& period : periods) {
    const auto& r = period.rotation;
    Motion back{{{r[0], r[3], r[6]}, {r[1], r[4], r[7]}, {r[2], r[5], r[8]}}};
    back.shift = -1 * back.turn(period.shift);
    motions.push_back({{{r[0], r[1], r[2]}, {r[3], r[4], r[5]}, {r[6], r[7], r[8]}}, period.shift});
    motions.push_back(back);
  }
  return motions;
}

Twins find_twins(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const Device::Phase phase(device, "twins");
  std::vector<Motion> motions = motions_of(mesh.periods);
  for (Motion& motion : motions) motion.shift = mesh.magnification * motion.shift;
  Twins twins{mesh.points.view(), {device, motions}};
  twins.faces = list_twin_faces(mesh, twins.motions.view());
  const Span<const TwinFace> faces = twins.faces.view();
  const auto none = static_cast<Index>(mesh.points.size());
  const auto vertex_at = [=] DEVICE(Index i) -> Index {
    return std::min(faces[i / 6].nodes[i % 6], none);
  };
  twins.by_vertex = partition_by_key(
      device, tabulate<Index>(device, "twins", 6 * faces.size(), vertex_at), none + 1);
  return twins;
}

void count_doubled_faces(DeviceMesh& mesh) {
  const Buffer<Motion> identity(mesh.device, motions_of({}));
  mesh.doubled_faces = list_twin_faces(mesh, identity.view()).size();
}

Buffer<Simplex> list_edges_between_twins(DeviceMesh& mesh) {
  const std::vector<Motion> motions = motions_of(mesh.periods);
  if (std::none_of(motions.begin(), motions.end(), [](const Motion& m) { return m.rotates(); }))
    return {};
  const Twins found = find_twins(mesh);
  const TwinsView twins = found.view();
  const Span<const Cell> cells = mesh.cells.view();
  const auto edge_in = [=] DEVICE(Index cell) -> Simplex {
    const Simplex vertices = cells[cell].vertices;
    NO_UNROLL
    for (int k = 0; k < 6 && !is_gap(cells[cell]); ++k) {
      const Simplex edge = subsimplex(vertices, corners_of_edge(k));
      const Orbit orbit(twins, edge, cell);
      for (int i = 1; i < orbit.size(); ++i) {
        const Corners apart = corners_of(vertices, orbit[i].vertices) ^ corners_of_edge(k);
        if (count_bits(corners_of(vertices, orbit[i].vertices)) == 2 && count_bits(apart) == 2)
          return subsimplex(vertices, apart);
      }
    }
    return lone_vertex(no_index);
  };
  const Buffer<Index> listed = select(mesh.device, "twins", cells.size(), [=] DEVICE(Index cell) {
    return edge_in(cell)[0] != no_index;
  });
  const Span<const Index> chosen = listed.view();
  return tabulate<Simplex>(mesh.device, "twins", chosen.size(),
                           [=] DEVICE(Index i) { return edge_in(chosen[i]); });
}

}  // namespace tetrefine::BACKEND
