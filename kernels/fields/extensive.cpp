#include "kernels/fields/extensive.hpp"

#include "kernels/parallel/reduce.hpp"
#include "kernels/query/cell_statistics.hpp"
#include "kernels/query/vertex_stars.hpp"

namespace tetrefine::BACKEND {
namespace {

struct ColumnSums {
  double plain = 0;
  double absolute = 0;

  DEVICE void add(const ColumnSums& other) {
    plain += other.plain;
    absolute += other.absolute;
  }
};

ColumnSums sum_column(Device& device, Span<const double> values, size_t width, size_t column) {
  return reduce<ColumnSums>(device, "extensive", values.size() / width, [=] DEVICE(Index row) {
    const double value = values[row * width + column];
    return fabs(value) < infinity ? ColumnSums{value, fabs(value)} : ColumnSums{};
  });
}

Buffer<double> sizes_of_elements(DeviceMesh& mesh, int dimension) {
  if (dimension == 3) return measure_volumes(mesh);
  const Span<const Point> points = mesh.points.view();
  const Span<const Simplex> simplices = mesh.stored(dimension).simplices.view();
  return tabulate<double>(mesh.device, "extensive", simplices.size(), [=] DEVICE(Index i) {
    return size_of_stored(corners_at(points, simplices[i]), simplices[i]);
  });
}

/// For each vertex, the size of the loaded cells or surface triangles round it. With a `support`
/// of 0, it is 1 for an old vertex with a load, as it always is for an unused one.
Buffer<double> shares_of_vertices(DeviceMesh& mesh, int support, const Loads& loads) {
  if (support == 0) {
    const Span<const Index> old = mesh.vertex_attributes[Label::parent].view();
    return tabulate<double>(mesh.device, "extensive", old.size(), [=] DEVICE(Index i) {
      return old[i] != 0 && loads.are_at(i) ? 1.0 : 0.0;
    });
  }
  const Partition stars = cells_by_vertex(mesh);
  const Span<const Index> cells = stars.items.view();
  const Span<const Index> offsets = stars.offsets.view();
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "extensive", view.points.size(), [=] DEVICE(Index vertex) {
    double share = offsets[vertex] == offsets[vertex + 1] ? 1 : 0;
    for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
      const Simplex corners = view.cells[cells[i]].vertices;
      if (support == 3 && loads.are_at_all(corners)) share += volume(view.tetrahedron(corners));
      for (int k = 0; support == 2 && k < 4; ++k) {
        const Simplex face = face_vertices(corners, k);
        if (corners[k] != vertex && loads.are_at_all(face) &&
            view.is_surface(half_face(cells[i], k)))
          share += area(view.triangle(face));
      }
    }
    return share;
  });
}

/// The highest dimension of what reaches every load. Those of second order stay at their nodes,
/// whose shares are not their sizes.
int choose_support(DeviceMesh& mesh, const Loads& loads) {
  if (!mesh.edge_nodes.empty()) return 0;
  for (const int support : {3, 2}) {
    const Buffer<double> measured = shares_of_vertices(mesh, support, loads);
    const Span<const double> shares = measured.view();
    const Index missed = find_first(mesh.device, "extensive", shares.size(), [=] DEVICE(Index i) {
      return loads.are_at(i) && !(shares[i] > 0);
    });
    if (missed == no_index) return support;
  }
  return 0;
}

}  // namespace

Spread spread_out(DeviceMesh& mesh, int dimension, size_t field) {
  Device& device = mesh.device;
  std::vector<DeviceField>& fields = mesh.attributes(dimension).fields();
  const Span<const double> values = std::get<DeviceField::Reals>(fields[field].values).view();
  const Index width = fields[field].width;
  const Loads loads(fields[field]);
  const bool is_on_vertices = dimension == of_vertices;
  Spread spread{dimension, field, fields.size(), is_on_vertices ? choose_support(mesh, loads) : 0};
  for (size_t k = 0; k < width; ++k)
    spread.sums.push_back(sum_column(device, values, width, k).plain);

  const Buffer<double> measured = is_on_vertices ? shares_of_vertices(mesh, spread.support, loads)
                                                 : sizes_of_elements(mesh, dimension);
  const Span<const double> sizes = measured.view();
  const Index columns = width + (is_on_vertices ? 1 : 0);
  Buffer<double> result(device, sizes.size() * columns);
  const Span<double> density = result.span();
  for_each(device, "extensive", sizes.size(), [=] DEVICE(Index i) {
    for (size_t k = 0; k < width; ++k) {
      density[size_t{i} * columns + k] =
          sizes[i] > 0 ? values[size_t{i} * width + k] / sizes[i] : 0;
    }
    if (is_on_vertices) density[size_t{i} * columns + width] = loads.are_at(i) ? 1 : 0;
  });
  fields.push_back({.width = columns, .values = std::move(result), .is_density = true});
  return spread;
}

void gather_up(DeviceMesh& mesh, const Spread& spread) {
  Device& device = mesh.device;
  std::vector<DeviceField>& fields = mesh.attributes(spread.dimension).fields();
  auto& column = std::get<DeviceField::Reals>(fields[spread.field].values);
  const Span<const double> density =
      std::get<DeviceField::Reals>(fields[spread.density].values).view();
  const size_t width = fields[spread.field].width;
  const size_t columns = fields[spread.density].width;
  const Buffer<double> measured =
      spread.dimension == of_vertices
          ? shares_of_vertices(mesh, spread.support, Loads(fields[spread.density]))
          : sizes_of_elements(mesh, spread.dimension);

  const Span<const double> sizes = measured.view();
  const Span<double> values = column.span();
  for (size_t k = 0; k < width; ++k) {
    for_each(device, "extensive", sizes.size(), [=] DEVICE(Index i) {
      const double value = sizes[i] > 0 ? density[i * columns + k] * sizes[i] : 0;
      // NaN has a different sign on each back end.
      values[i * width + k] = value == value ? value : std::numeric_limits<double>::quiet_NaN();
    });
    // Splits keep the sum by themselves. Other changes of the vertices' shares leave a remainder.
    const ColumnSums sums = sum_column(device, column.view(), width, k);
    if (!(sums.absolute > 0)) continue;
    const double remainder = (spread.sums[k] - sums.plain) / sums.absolute;
    for_each(device, "extensive", sizes.size(), [=] DEVICE(Index i) {
      double& value = values[i * width + k];
      if (fabs(value) < infinity) value += remainder * fabs(value);
    });
  }
}

}  // namespace tetrefine::BACKEND
