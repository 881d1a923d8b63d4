#include "kernels/metric/given_metric.hpp"

#include <functional>

#include "kernels/device/words.hpp"
#include "kernels/measure/size_function.hpp"
#include "kernels/metric/metric_view.hpp"
#include "kernels/query/vertex_stars.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Refuses the first vertex of a cell that `is_faulty`. The values of unused ones do not matter.
template <class IsFaulty>
void refuse_any(DeviceMesh& mesh, const std::string& name, IsFaulty is_faulty,
                const std::function<std::string(Index)>& fault_at) {
  const Buffer<Byte> tested =
      tabulate<Byte>(mesh.device, "validate", mesh.points.size(), is_faulty);
  const Span<const Byte> faults = tested.view();
  const Span<const Cell> cells = mesh.cells.view();
  Buffer<Index> result = all_ones<Index>(mesh.device, 1);
  const Span<Index> first = result.span();
  for_each(mesh.device, "validate", cells.size(), [=] DEVICE(Index cell) {
    for (const Index vertex : cells[cell].vertices.values) {
      if (faults[vertex] != 0) atomic_min(first[0], vertex);
    }
  });
  const Index vertex = result.read(0);
  if (vertex == no_index) return;
  throw InvalidInput(name + " at vertex " + std::to_string(vertex) + ", " +
                     in_words(mesh.points.read(vertex)) + ", " + fault_at(vertex));
}

Buffer<double> checked_sizes(DeviceMesh& mesh, Span<const double> values, const std::string& name) {
  Buffer<double> sizes = copy_of(mesh.device, values);
  refuse_any(
      mesh, name, [=] DEVICE(Index i) -> bool { return !is_valid_size(values[i]); },
      [&](Index i) {
        return "is " + in_words(sizes.read(i)) + ", but must be positive and finite";
      });
  return sizes;
}

Buffer<Tensor> checked_tensors(DeviceMesh& mesh, Span<const double> values, size_t width,
                               const std::string& name) {
  Buffer<Tensor> result =
      tabulate<Tensor>(mesh.device, "validate", mesh.points.size(), [=] DEVICE(Index i) -> Tensor {
        const double* v = &values[i * width];
        if (width == 6) return {v[0], v[1], v[2], v[3], v[4], v[5]};
        return {v[0], v[4], v[8], (v[1] + v[3]) / 2, (v[5] + v[7]) / 2, (v[2] + v[6]) / 2};
      });
  const Span<const Tensor> tensors = result.view();
  refuse_any(
      mesh, name, [=] DEVICE(Index i) -> bool { return !Frame::of(tensors[i]).is_valid(); },
      [&](Index i) { return not_a_metric(result.read(i)); });
  if (width == 6) return result;
  const auto is_skew = [=] DEVICE(Index i) -> bool {
    const double* v = &values[i * width];
    // Files have often kept only six digits.
    return fabs(v[1] - v[3]) + fabs(v[5] - v[7]) + fabs(v[2] - v[6]) > 1e-4 * (v[0] + v[4] + v[8]);
  };
  refuse_any(mesh, name, is_skew, [](Index /*i*/) { return "is not symmetric"; });
  return result;
}

DEVICE double finer_of(double a, double b) { return std::min(a, b); }
DEVICE Tensor finer_of(const Tensor& a, const Tensor& b) { return intersection(a, b); }

template <class T>
void take_finer(Device& device, Buffer<T>& known, Buffer<T> added) {
  const Span<const T> old = known.view();
  const Span<T> values = added.span();
  for_each(device, "intersect", old.size(),
           [=] DEVICE(Index i) { values[i] = finer_of(old[i], values[i]); });
  known = std::move(added);
}

}  // namespace

void GivenMetric::add(DeviceMesh& mesh, Span<const double> values, size_t width,
                      const std::string& name) {
  if (width == 1) return take_finer(mesh.device, sizes, checked_sizes(mesh, values, name));
  if (width != 6 && width != 9) {
    throw InvalidInput(name + " has " + std::to_string(width) +
                       " components, but must have 1 for a size, or 6 or 9 for a tensor");
  }
  take_finer(mesh.device, tensors, checked_tensors(mesh, values, width, name));
}

Buffer<double> own_sizes(DeviceMesh& mesh) {
  const Partition stars = cells_by_vertex(mesh);
  const Span<const Index> cells = stars.items.view();
  const Span<const Index> offsets = stars.offsets.view();
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "own sizes", view.points.size(), [=] DEVICE(Index vertex) {
    double volumes = 0;
    double lengths = 0;
    for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
      const Tetrahedron tet = view.tetrahedron(cells[i]);
      volumes += estimate_orientation(tet).value / 6;
      lengths += sqrt(sum_of_squared_edges(tet) / 6);
    }
    if (!(volumes > 0)) return +any_size;
    const double count = offsets[vertex + 1] - offsets[vertex];
    // A grid's edges are up to this much longer than those of regular cells of the same volume.
    constexpr double grid_excess = 1.12;
    return std::min(lengths / count, grid_excess * cube_root(volumes / count / unit_cell_volume));
  });
}

std::string not_a_metric(const Tensor& tensor) {
  std::string text = "is ";
  for (const double value : {tensor.xx, tensor.yy, tensor.zz, tensor.xy, tensor.yz, tensor.xz})
    text += in_words(value) + "; ";
  return text + "as xx; yy; zz; xy; yz; xz, which is not positive definite";
}

}  // namespace tetrefine::BACKEND
