#include "kernels/topology/adjacency.hpp"

#include "kernels/geometry/predicates.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "kernels/topology/mesh_view.hpp"

namespace tetrefine::BACKEND {
namespace {

/// The cells for which `is_faulty(cell)` holds. It takes no memory when there are none.
template <class Predicate>
std::optional<Defect> faulty_cells(Device& device, Defect::Kind kind, size_t count,
                                   Predicate is_faulty) {
  if (find_first(device, "validate", count, is_faulty) == no_index) return std::nullopt;
  return Defect{kind, select(device, "validate", count, is_faulty).to_host(), {}};
}

/// The cells with a face for which `is_faulty(face)` holds.
template <class Predicate>
std::optional<Defect> faulty_faces(Device& device, Defect::Kind kind, const MeshView& mesh,
                                   Predicate is_faulty) {
  const size_t count = mesh.cells.size();
  const HalfFace first = find_first(device, "validate", 4 * count, is_faulty);
  if (first == no_index) return std::nullopt;
  const Buffer<Index> cells = select(device, "validate", count, [=] DEVICE(Index cell) {
    bool found = false;
    for (int face = 0; face < 4; ++face) found = found || is_faulty(half_face(cell, face));
    return found;
  });
  const Buffer<Index> on_face = select(device, "validate", count, [=] DEVICE(Index cell) {
    return count_bits(corners_of(mesh.cells[cell].vertices, mesh.vertices_of(first))) == 3;
  });
  return Defect{kind, cells.to_host(), on_face.to_host()};
}

/// Whether the three vertices are an even permutation of their ascending order.
DEVICE bool turns_ascending(const Simplex& face) {
  return ((face[0] < face[1]) != (face[1] < face[2])) != (face[0] < face[2]);
}

std::optional<Defect> find_fold(Device& device, const MeshView& mesh) {
  return faulty_faces(device, Defect::Kind::folded, mesh, [=] DEVICE(HalfFace face) -> bool {
    const HalfFace other = mesh.across(face);
    return other != no_index &&
           turns_ascending(mesh.vertices_of(face)) == turns_ascending(mesh.vertices_of(other));
  });
}

/// Each face looks for its twin in a hash table, and waits there if it is the first.
/// Returns a flag for each face that has more than one twin.
Buffer<Byte> link_faces(Device& device, const MeshView& mesh, Span<Cell> cells) {
  const size_t faces = 4 * cells.size();
  // Even if no face has a twin, a slot stays free to end each search.
  Buffer<HalfFace> table = all_ones<HalfFace>(device, Probe::slots_for(faces / 2));
  Buffer<Byte> crowded = zeros<Byte>(device, faces);
  const Span<HalfFace> slots = table.span();
  const Span<Byte> is_crowded = crowded.span();
  for_each(device, "link faces", faces, [=] DEVICE(HalfFace face) {
    const auto link_of = [&](HalfFace f) -> HalfFace& {
      return cells[cell_of(f)].neighbours.values[face_of(f)];
    };
    const Simplex key = sorted(mesh.vertices_of(face));
    for (Probe probe(key, slots.size());; probe.next()) {
      const HalfFace first = atomic_cas(slots[probe.slot()], no_index, face);
      if (first == no_index) return;
      if (!(sorted(mesh.vertices_of(first)) == key)) continue;
      const HalfFace second = atomic_cas(link_of(first), no_index, face);
      if (second == no_index) {
        link_of(face) = first;
      } else {
        atomic_store(is_crowded[first], 1);
        atomic_store(is_crowded[second], 1);
        atomic_store(is_crowded[face], 1);
      }
      return;
    }
  });
  return crowded;
}

}  // namespace

std::optional<Defect> orient_and_link(Device& device, Span<const Point> points, Span<Cell> cells) {
  const MeshView mesh{.points = points, .cells = cells};
  const auto is_flat = [=] DEVICE(Index cell) -> bool {
    return orientation(mesh.tetrahedron(cell)) == 0;
  };
  if (auto flat = faulty_cells(device, Defect::Kind::flat, cells.size(), is_flat)) return flat;

  for_each(device, "orient", cells.size(), [=] DEVICE(Index cell) {
    const Simplex v = cells[cell].vertices;
    const bool is_negative = orientation(mesh.tetrahedron(v)) < 0;
    cells[cell] = {is_negative ? Simplex{v[1], v[0], v[2], v[3]} : v,
                   {no_index, no_index, no_index, no_index}};
  });

  const Buffer<Byte> crowded = link_faces(device, mesh, cells);
  const Span<const Byte> is_crowded = crowded.view();
  auto defect = faulty_faces(device, Defect::Kind::crowded_face, mesh,
                             [=] DEVICE(HalfFace face) -> bool { return is_crowded[face] != 0; });
  return defect ? defect : find_fold(device, mesh);
}

std::optional<Defect> find_inverted(Device& device, Span<const Point> points,
                                    Span<const Cell> cells) {
  const MeshView mesh{.points = points, .cells = cells};
  return faulty_cells(device, Defect::Kind::inverted, cells.size(),
                      [=] DEVICE(Index cell) { return orientation(mesh.tetrahedron(cell)) <= 0; });
}

std::optional<Defect> find_defect(Device& device, Span<const Point> points,
                                  Span<const Cell> cells) {
  const MeshView mesh{.points = points, .cells = cells};
  auto defect = find_inverted(device, points, cells);
  if (defect) return defect;
  defect = faulty_faces(device, Defect::Kind::broken_link, mesh, [=] DEVICE(HalfFace face) -> bool {
    const HalfFace other = mesh.across(face);
    if (other == no_index) return false;
    return cell_of(other) >= cells.size() || mesh.across(other) != face ||
           !(sorted(mesh.vertices_of(face)) == sorted(mesh.vertices_of(other)));
  });
  return defect ? defect : find_fold(device, mesh);
}

}  // namespace tetrefine::BACKEND
