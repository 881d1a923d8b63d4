// Among the meshes with some number of vertices, the one that interpolates a function best in L2
// has the metric det|H|^(-1/7) |H|, times a constant, where H is the Hessian (Loseille and
// Alauzet).

#include "kernels/metric/error_metric.hpp"

#include "kernels/device/words.hpp"
#include "kernels/expression/elementary.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/metric/fit.hpp"
#include "kernels/metric/gradation.hpp"
#include "kernels/metric/hessian.hpp"
#include "kernels/metric/size_range.hpp"
#include "kernels/parallel/reduce.hpp"
#include "kernels/query/edges.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr double default_gradation = 2;

/// The vertices that a metric asks for in the volume, and half of those on the boundary, which lie
/// half outside it.
struct VertexForecast {
  double inside = 0;
  double on_boundary = 0;

  DEVICE void add(const VertexForecast& other) {
    *this = {inside + other.inside, on_boundary + other.on_boundary};
  }
};

VertexForecast forecast_vertices(DeviceMesh& mesh, Span<const Tensor> metrics) {
  // A smooth metric takes 1.9. That of a real field is rough, and takes a tenth more.
  constexpr double vertices_a_volume = 2.1;
  // Two equilateral triangles.
  constexpr double area_a_vertex = 0.866;
  const MeshView view = mesh.view();
  const Buffer<double> measured =
      tabulate<double>(mesh.device, "forecast", metrics.size(), [=] DEVICE(Index i) {
        const Frame frame = Frame::of(metrics[i]);
        return frame.is_valid() ? frame.density() : 0;
      });
  const Span<const double> densities = measured.view();
  const SharedView shared = shared_vertices(mesh);
  const auto corners =
      reduce<VertexForecast>(mesh.device, "forecast", view.cells.size(), [=] DEVICE(Index cell) {
        const Simplex v = view.cells[cell].vertices;
        const Tetrahedron tet = view.tetrahedron(v);
        const double density =
            mean_density({densities[v[0]], densities[v[1]], densities[v[2]], densities[v[3]]});
        VertexForecast forecast{estimate_orientation(tet).value / 6 * density * vertices_a_volume};
        for (int face = 0; face < 4; ++face) {
          if (view.cells[cell].neighbours[face] != no_index || shared.has(face_vertices(v, face)))
            continue;
          const Triangle t = face_of(tet, face);
          double product = 1;
          for (int k = 0; k < 3; ++k) {
            const Frame frame = Frame::of(metrics[v[face_corner(face, k)]]);
            product *= frame.is_valid() ? length(cross(frame(t.b - t.a), frame(t.c - t.a))) / 2 : 0;
          }
          forecast.on_boundary += cube_root(product) / (2 * area_a_vertex);
        }
        return forecast;
      });
  if (mesh.edge_nodes.empty())
    return {over_all_parts(mesh, corners.inside), over_all_parts(mesh, corners.on_boundary)};
  // By Euler's formula, with 5.6 cells a vertex inside and two triangles a vertex on the boundary.
  return {7.6 * corners.inside, 4 * corners.on_boundary};
}

/// The factor for a metric that brings its forecast to `vertices`. It must round alike everywhere,
/// so it is found by halving.
double scale_for(const VertexForecast& forecast, double vertices) {
  double low = 0x1p-300;
  double high = 0x1p300;
  for (int halvings = 0; halvings < 24; ++halvings) {
    const double middle = std::sqrt(low * high);
    const double count = middle * (std::sqrt(middle) * forecast.inside + forecast.on_boundary);
    (count < vertices ? low : high) = middle;
  }
  return low;
}

/// Turns Hessians into metrics, with no scale yet. Returns false if the field is linear.
bool make_optimal(DeviceMesh& mesh, Span<Tensor> tensors, bool is_isotropic) {
  Device& device = mesh.device;
  double steepest = reduce<Tally>(device, "error metric", tensors.size(), [=] DEVICE(Index i) {
                      const Tensor h = tensors[i];
                      return Tally::of(largest_coordinate({h.xx, h.yy, h.zz}) +
                                       largest_coordinate({h.xy, h.yz, h.xz}));
                    }).max;
  if (mesh.is_in_step())
    steepest = std::ranges::max(detail::of_all_parts<double>(*mesh.peers, {steepest}));
  if (!(steepest > 0)) return false;
  for_each(device, "error metric", tensors.size(), [=] DEVICE(Index i) {
    Eigensystem system((1 / steepest) * tensors[i]);
    double most = 0x1p-70;
    for (const double value : system.values) most = std::max(most, fabs(value));
    // No cell is stretched by more than 10,000 to 1.
    for (double& value : system.values)
      value = std::max(fabs(value), (is_isotropic ? 1 : 1e-8) * most);
    const double factor =
        elementary::pow(system.values[0] * system.values[1] * system.values[2], -1.0 / 7);
    tensors[i] = is_isotropic ? Tensor::isotropic(factor * most)
                              : system.with([&](double value) { return factor * value; });
  });
  return true;
}

Buffer<Tensor> scaled_within(Device& device, Span<const Tensor> metrics, double scale,
                             const SizeRange& range) {
  return tabulate<Tensor>(device, "error metric", metrics.size(),
                          [=] DEVICE(Index i) { return range(scale * metrics[i]); });
}

/// The intersection of those of all the columns, each scaled to the same number of vertices.
Buffer<Tensor> joint_metric(DeviceMesh& mesh, const Partition& neighbours,
                            const std::vector<VertexValues>& fields, double vertices,
                            bool is_isotropic) {
  Device& device = mesh.device;
  const HessianRecovery hessian_of(mesh, neighbours);
  Buffer<Tensor> joint;
  for (const auto& [values, width] : fields) {
    for (size_t column = 0; column < width; ++column) {
      Buffer<Tensor> own = hessian_of(values.data() + column, width);
      if (!make_optimal(mesh, own.span(), is_isotropic)) continue;
      const double scale = scale_for(forecast_vertices(mesh, own.view()), vertices);
      const Span<Tensor> added = own.span();
      const Span<const Tensor> known = joint.view();
      for_each(device, "error metric", added.size(), [=] DEVICE(Index i) {
        added[i] = known.empty() ? scale * added[i] : intersection(known[i], scale * added[i]);
      });
      joint = std::move(own);
    }
  }
  if (!joint.empty()) return joint;
  return tabulate<Tensor>(device, "error metric", mesh.points.size(),
                          [=] DEVICE(Index /*vertex*/) { return Tensor::isotropic(1); });
}

void refuse_missing_values(DeviceMesh& mesh, const VertexValues& field) {
  const auto [values, width] = field;
  const Span<const double> all = values;
  const size_t columns = width;
  const Span<const Cell> cells = mesh.cells.view();
  const Index corner =
      find_first(mesh.device, "validate", 4 * cells.size(), [=] DEVICE(HalfFace at) {
        bool is_missing = false;
        for (size_t k = 0; k < columns; ++k) {
          const Index vertex = cells[cell_of(at)].vertices.values[face_of(at)];
          is_missing = is_missing || !(fabs(all[vertex * columns + k]) < infinity);
        }
        return is_missing;
      });
  if (corner == no_index) return;
  const Index vertex = mesh.cells.read(cell_of(corner)).vertices[face_of(corner)];
  throw InvalidInput("the field is not finite at vertex " + std::to_string(vertex) + ", " +
                     in_words(mesh.points.read(vertex)));
}

/// The metric is found from the corners, so each node on an edge takes the mean of its ends.
void fill_edge_nodes(Device& device, EdgeNodesView edge_nodes, Span<Tensor> metrics) {
  for_each(device, "error metric", edge_nodes.nodes.size(), [=] DEVICE(Index i) {
    const Simplex edge = edge_nodes.edges.keys[i];
    metrics[edge_nodes.nodes[i]] = 0.5 * (metrics[edge[0]] + metrics[edge[1]]);
  });
}

}  // namespace

Buffer<Tensor> error_metric(DeviceMesh& mesh, const std::vector<VertexValues>& fields,
                            const ErrorMetricOptions& options) {
  const double vertices = options.vertices.value_or(static_cast<double>(mesh.points.size()));
  if (!(vertices >= 4 && vertices <= max_mesh_size)) {
    throw InvalidInput(
        {"", "vertices",
         " is " + in_words(vertices) + ", but must be from 4 to " + std::to_string(max_mesh_size)});
  }
  SizeRange range = range_of(mesh, options.bounds);
  // Longer edges would not fit into the mesh, so the forecast would count on too few vertices.
  range.most = range(length(bounding_box(mesh).extent()) / 2);
  for (const VertexValues& field : fields) refuse_missing_values(mesh, field);
  Device& device = mesh.device;
  const Partition neighbours = neighbours_by_vertex(mesh);
  const Buffer<Tensor> optimal =
      joint_metric(mesh, neighbours, fields, vertices, options.isotropic);

  // Bounds and gradation change the count, so the scale is corrected in turns.
  Buffer<Tensor> metrics;
  double scale = scale_for(forecast_vertices(mesh, optimal.view()), vertices);
  for (int turn = 0; turn < 12; ++turn) {
    metrics = scaled_within(device, optimal.view(), scale, range);
    grade(mesh, neighbours, options.bounds.gradation.value_or(default_gradation), metrics.span());
    const double correction = scale_for(forecast_vertices(mesh, metrics.view()), vertices);
    if (std::abs(correction - 1) < 0.02) break;
    scale *= correction;
  }
  fill_edge_nodes(device, mesh.edge_nodes.view(), metrics.span());
  return metrics;
}

}  // namespace tetrefine::BACKEND
