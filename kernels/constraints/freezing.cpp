#include "kernels/constraints/freezing.hpp"

#include <set>

#include "kernels/measure/groups.hpp"
#include "kernels/mesh/part.hpp"
#include "kernels/query/boundary.hpp"
#include "kernels/twins/twins.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Gathers the vertices of cells, and every edge and face that they could span.
class Freezer {
 public:
  explicit Freezer(DeviceMesh& mesh) : mesh_(mesh), keys_(mesh.device, 0) {}

  /// `node_at(cell, k)` gives `width` nodes of each, the `corners` first, or `no_index`.
  template <class NodeAt>
  void add(size_t count, int width, int corners, NodeAt node_at) {
    if (count == 0) return;
    Device& device = mesh_.device;
    if (flags_.empty()) {
      flags_ = zeros<Byte>(device, mesh_.points.size());
      corner_flags_ = flag_corners(mesh_);
    }
    const Span<Byte> is_frozen = flags_.span();
    const Span<const Byte> is_corner = corner_flags_.view();
    const auto shared_corners = [=] DEVICE(Index cell) -> unsigned {
      unsigned shared = 0;
      for (int k = 0; k < width; ++k) {
        const Index node = node_at(cell, k);
        if (node == no_index) continue;
        atomic_store(is_frozen[node], 1);
        if (k < corners && is_corner[node] != 0) shared |= 1U << k;
      }
      return shared;
    };
    const auto offsets = lay_out<Word>(device, "freeze", count, [=] DEVICE(Index cell) {
      const auto n = static_cast<Index>(count_bits(shared_corners(cell)));
      return (n + 1) * n * (n - 1) / 6;
    });
    const Span<const Word> starts = offsets.starts.view();
    const size_t first = keys_.size();
    keys_.resize(first + offsets.total);
    const Span<Simplex> keys = keys_.span();
    for_each(device, "freeze", count, [=] DEVICE(Index cell) {
      const unsigned shared = shared_corners(cell);
      Simplex* next = keys.data() + first + starts[cell];
      for (unsigned part = shared; part != 0; part = (part - 1) & shared) {
        if (count_bits(part) != 2 && count_bits(part) != 3) continue;
        Simplex simplex = lone_vertex(no_index);
        int size = 0;
        for (unsigned left = part; left != 0; left &= left - 1)
          simplex.set(size++, node_at(cell, lowest_bit(left)));
        *next++ = sorted(simplex);
      }
    });
  }

  void add(const Buffer<Simplex>& listed) {
    const Span<const Simplex> simplices = listed.view();
    add(simplices.size(), 4, 4, [=] DEVICE(Index i, int k) -> Index { return simplices[i][k]; });
  }

  void add(const OtherCells& block, Span<const Index> nodes) {
    const size_t width = block.nodes_per_cell;
    add(nodes.size() / width, static_cast<int>(width), static_cast<int>(block.corner_count()),
        [=] DEVICE(Index i, int k) -> Index { return nodes[i * width + k]; });
  }

  [[nodiscard]] Frozen finish() {
    if (flags_.empty()) return {};
    Frozen frozen{std::move(flags_), {mesh_.device, std::move(keys_)}};
    const SimplexTableView table = frozen.simplices.view();
    const Span<Byte> is_frozen = frozen.vertices.span();
    const EdgeNodesView nodes = mesh_.edge_nodes.view();
    for_each(mesh_.device, "freeze", nodes.nodes.size(), [=] DEVICE(Index i) {
      if (table.contains(nodes.edges.keys[i])) atomic_store(is_frozen[nodes.nodes[i]], 1);
    });
    return frozen;
  }

 private:
  DeviceMesh& mesh_;
  Buffer<Byte> flags_;
  Buffer<Byte> corner_flags_;
  Buffer<Simplex> keys_;
};

Buffer<Simplex> list_required(DeviceMesh& mesh, int dimension) {
  const DeviceField* field = mesh.attributes(dimension).find("medit:required");
  if (field == nullptr || field->width != 1) return {};
  const auto* integers = std::get_if<DeviceField::Integers>(&field->values);
  const Span<const std::int64_t> whole =
      integers != nullptr ? integers->view() : Span<const std::int64_t>();
  const Span<const double> reals = integers != nullptr
                                       ? Span<const double>()
                                       : std::get<DeviceField::Reals>(field->values).view();
  // Formats with only reals have NaN for an element with no value.
  const Buffer<Index> listed =
      select(mesh.device, "freeze", mesh.attributes(dimension).count(),
             [=] DEVICE(Index i) { return whole.empty() ? reals[i] > 0 : whole[i] > 0; });
  if (dimension < 3)
    return gather(mesh.device, mesh.stored(dimension).simplices.view(), listed.view());
  const Span<const Index> required = listed.view();
  const Span<const Cell> cells = mesh.cells.view();
  return tabulate<Simplex>(mesh.device, "freeze", required.size(),
                           [=] DEVICE(Index i) -> Simplex { return cells[required[i]].vertices; });
}

/// The faces of the boundary that coincide with those of other cells, or are their periodic images.
Buffer<Simplex> list_faces_at_images(DeviceMesh& mesh) {
  if (mesh.others.empty()) return {};
  Device& device = mesh.device;
  const Buffer<NodeImage> found = find_images_of_others(mesh);
  const Span<const NodeImage> images = found.view();
  Buffer<Byte> flags = zeros<Byte>(device, mesh.points.size());
  const Span<Byte> is_met = flags.span();
  for_each(device, "freeze", images.size(), [=] DEVICE(Index i) {
    if (images[i].image != no_index) atomic_store(is_met[images[i].image], 1);
  });
  const MeshView view = mesh.view();
  const Buffer<HalfFace> listed =
      select(device, "freeze", 4 * view.cells.size(), [=] DEVICE(HalfFace face) {
        const Simplex v = view.vertices_of(face);
        return view.across(face) == no_index && (is_met[v[0]] & is_met[v[1]] & is_met[v[2]]) != 0;
      });
  const Span<const HalfFace> faces = listed.view();
  return tabulate<Simplex>(device, "freeze", faces.size(),
                           [=] DEVICE(Index i) { return view.vertices_of(faces[i]); });
}

/// Whatever the shared vertices span on the boundary, which includes all that is shared.
void freeze_cuts(DeviceMesh& mesh, Freezer& freezer) {
  const MeshView view = mesh.view();
  const SharedView shared = shared_vertices(mesh);
  const Buffer<HalfFace> boundary = list_boundary(mesh.device, view);
  const Span<const HalfFace> faces = boundary.view();
  freezer.add(faces.size(), 3, 3, [=] DEVICE(Index i, int k) -> Index {
    const Index vertex = view.vertices_of(faces[i])[k];
    return shared.has(vertex) ? vertex : no_index;
  });
}

bool has_other_cells(const DeviceMesh& mesh, const std::string& group) {
  for (const CarriedCells& carried : mesh.others) {
    const std::vector<Index>& tags = carried.block->elements.tags;
    for (const Index tag : std::set(tags.begin(), tags.end())) {
      for (const std::int32_t number : mesh.tag_list.tags[tag].groups) {
        const Group named{carried.block->dimension(), number, group};
        if (group == std::to_string(number) || std::ranges::count(mesh.tag_list.groups, named) > 0)
          return true;
      }
    }
  }
  return false;
}

}  // namespace

void find_frozen(DeviceMesh& mesh, bool is_dividing, const Buffer<Simplex>& also) {
  Freezer freezer(mesh);
  freezer.add(also);
  if (mesh.peers && !mesh.is_in_step()) freeze_cuts(mesh, freezer);
  for (const std::string& group : mesh.frozen_groups) freezer.add(simplices_to_freeze(mesh, group));
  for (int dimension = 1; dimension <= 3; ++dimension) freezer.add(list_required(mesh, dimension));
  for (const CarriedCells& carried : mesh.others) {
    if (!is_dividing || !is_divided(mesh, *carried.block))
      freezer.add(*carried.block, carried.nodes.view());
  }
  if (!is_dividing || !mesh.frozen_groups.empty()) freezer.add(list_faces_at_images(mesh));
  mesh.frozen = freezer.finish();
}

Buffer<Simplex> simplices_to_freeze(DeviceMesh& mesh, const std::string& group) {
  try {
    return selected_simplices(mesh, select_group(mesh, group, SharedNumber::is_refused));
  } catch (const InvalidInput&) {
    if (!has_other_cells(mesh, group)) throw;
    return {};
  }
}

Buffer<Byte> flag_corners(DeviceMesh& mesh) {
  Buffer<Byte> result = zeros<Byte>(mesh.device, mesh.points.size());
  const Span<Byte> flags = result.span();
  const Span<const Cell> cells = mesh.cells.view();
  for_each(mesh.device, "flag corners", cells.size(), [=] DEVICE(Index cell) {
    for (const Index vertex : cells[cell].vertices.values) atomic_store(flags[vertex], 1);
  });
  return result;
}

}  // namespace tetrefine::BACKEND
