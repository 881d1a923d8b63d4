// Finding the caller's points in the mesh, and the values of a field there.

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/exchange/fields.hpp"
#include "engine/exchange/queries.hpp"
#include "kernels/geometry/measures.hpp"
#include "kernels/operations/place/query_points.hpp"
#include "kernels/round/settle.hpp"
#include "kernels/search/locate.hpp"
#include "kernels/search/mesh_trees.hpp"
#include "kernels/topology/preimage.hpp"

namespace tetrefine::BACKEND {
namespace {

/// See `PointLocations`.
struct Locations {
  Buffer<Index> cells;
  Buffer<double> weights;
};

void snap_to_boundary(Device& device, const MeshView& mesh, const Tolerances& tolerances,
                      Reach limit, Span<const Point> points, Span<const Index> outside,
                      Locations& found) {
  const BoxTree tree = build_surface_tree(device, mesh);
  const BoxTreeView surfaces = tree.view;
  const Span<Index> cells = found.cells.span();
  const Span<double> weights = found.weights.span();
  for_each(device, "snap", outside.size(), [=] DEVICE(Index k) {
    const Index i = outside[k];
    const double reach = limit == Reach::any ? +infinity : tolerances.largest_snap();
    const Nearest nearest = surfaces.nearest(points[i], reach * reach, [&](HalfFace face) {
      const Point offset = offset_to_triangle(mesh.triangle(mesh.vertices_of(face)), points[i]);
      return dot(offset, offset);
    });
    if (nearest.item == no_index) return;
    const double cell_size = longest_edge_length(mesh.tetrahedron(cell_of(nearest.item)));
    if (limit == Reach::snap && sqrt(nearest.squared_distance) > tolerances.snap(cell_size)) return;
    cells[i] = cell_of(nearest.item);
    const Four<double> shares =
        weights_of_nearest(mesh.tetrahedron(cells[i]), face_of(nearest.item), points[i]);
    for (int corner = 0; corner < 4; ++corner) weights[4 * size_t{i} + corner] = shares[corner];
  });
}

void follow_bends(Device& device, const MeshView& mesh, Span<const Point> points,
                  Locations& found) {
  const Span<Index> cells = found.cells.span();
  const Span<double> weights = found.weights.span();
  for_each(device, "bends", points.size(), [=] DEVICE(Index i) {
    if (cells[i] == no_index) return;
    double* row = &weights[4 * size_t{i}];
    const PlaceInCell place = among_bent_cells(
        mesh, points[i], {cells[i], {row[0], row[1], row[2], row[3]}}, rounding_reach);
    cells[i] = place.cell;
    for (int k = 0; k < 4; ++k) row[k] = place.weights[k];
  });
}

Locations locate_with_weights(DeviceMesh& mesh, Span<const Point> given,
                              std::optional<double> snap_distance, Reach reach) {
  Device& device = mesh.device;
  const Device::Phase phase(device, "locate");
  const MeshView view = mesh.view();
  const QueryPoints query(mesh, given, snap_distance);
  const Span<const Point> points = query.view();
  Locations found{locate_points(mesh, query.bounds(), points), {device, 4 * points.size()}};
  const Span<const Index> cells = found.cells.view();
  const Span<double> weights = found.weights.span();
  const Buffer<Index> outside = select(device, "weights", points.size(), [=] DEVICE(Index i) {
    LastAttempt attempt;
    const Four<double> row = cells[i] == no_index
                                 ? Four<double>{}
                                 : barycentric(attempt, view.tetrahedron(cells[i]), points[i]);
    for (int k = 0; k < 4; ++k) weights[4 * size_t{i} + k] = row[k];
    return cells[i] == no_index;
  });
  if (!outside.empty()) {
    snap_to_boundary(device, view, query.tolerances(), reach, points, outside.view(), found);
  }
  if (!view.edge_nodes.empty()) follow_bends(device, view, points, found);
  return found;
}

/// The weights of located points on the vertices, which in a second-order mesh are quadratic.
VertexRows rows_at(DeviceMesh& mesh, Span<const Index> cells, Span<const double> weights) {
  const MeshView view = mesh.view();
  const Index width = view.nodes_per_cell();
  VertexRows rows{width, {mesh.device, width * cells.size()}, {mesh.device, width * cells.size()}};
  const Span<Index> sources = rows.sources.span();
  const Span<double> shapes = rows.weights.span();
  for_each(mesh.device, "sample", cells.size(), [=] DEVICE(Index i) {
    const Four<double> w{weights[4 * size_t{i}], weights[4 * size_t{i} + 1],
                         weights[4 * size_t{i} + 2], weights[4 * size_t{i} + 3]};
    for (int k = 0; k < static_cast<int>(width); ++k) {
      const size_t entry = size_t{width} * i + k;
      sources[entry] = cells[i] == no_index ? no_index : view.node_of(cells[i], k);
      shapes[entry] = width == 4 ? w[k] : quadratic_weight(w, k);
    }
  });
  return rows;
}

VertexRows rows_of_samples(DeviceMesh& mesh, const PointLocations& points, Domain domain) {
  Device& device = mesh.device;
  Buffer<Index> found = copy_in<Index>(device, points.cells, "the points' cells");
  const Span<const Index> cells = found.view();
  const size_t cell_count = mesh.cells.size();
  const Index stray = find_first(device, "validate", cells.size(), [=] DEVICE(Index i) {
    return cells[i] >= cell_count && cells[i] != no_index;
  });
  if (stray != no_index) throw InvalidInput("the points were located in another mesh");
  if (domain == Domain::cells) return {1, std::move(found), {}};
  const std::string name = "the points' weights";
  const MatrixView weights = detail::with_rows(detail::with_columns(points.weights, 4, name),
                                               cells.size(), "points", name);
  return rows_at(mesh, cells, Borrowed<double>(device, weights, name).view());
}

template <class T>
Matrix sample_as(Device& device, const VertexRows& rows, const MatrixView& values) {
  const Borrowed<T> given(device, values, "the values");
  Buffer<T> samples(device, rows.size() * values.columns);
  interpolate(device, rows.view(), given.view(), values.columns, samples.span());
  return publish(device, std::move(samples), values.columns, values.scalar);
}

}  // namespace

PointLocations locate(DeviceMesh& mesh, const MatrixView& points,
                      std::optional<double> snap_distance, Reach reach) {
  const Borrowed<Point> given = borrow_points(mesh.device, points, snap_distance);
  Locations found;
  // A tiny mesh is magnified meanwhile, and the caller may hold views of it.
  try {
    found = locate_with_weights(mesh, given.view(), snap_distance, reach);
  } catch (...) {
    settle(mesh);
    throw;
  }
  settle(mesh);
  return {publish(mesh.device, std::move(found.cells)),
          publish(mesh.device, std::move(found.weights), 4)};
}

Matrix sample(DeviceMesh& mesh, const PointLocations& points, Domain domain,
              const MatrixView& values) {
  const MatrixView given =
      detail::with_rows(values, attributes_of(mesh, domain).count(), name_of(domain), "the values");
  const VertexRows rows = rows_of_samples(mesh, points, domain);
  return detail::is_real(given.scalar) ? sample_as<double>(mesh.device, rows, given)
                                       : sample_as<std::int64_t>(mesh.device, rows, given);
}

}  // namespace tetrefine::BACKEND
