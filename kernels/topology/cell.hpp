#pragma once

#include "kernels/device/bits.hpp"
#include "kernels/geometry/four.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

/// Up to four vertices, followed by `no_index`.
using Simplex = Four<Index>;

/// A face as seen from one of its cells: `4 * cell + face`.
using HalfFace = Index;

HOST_DEVICE inline HalfFace half_face(Index cell, int face) {
  return 4 * cell + static_cast<Index>(face);
}
HOST_DEVICE inline Index cell_of(HalfFace face) { return face / 4; }
HOST_DEVICE inline int face_of(HalfFace face) { return static_cast<int>(face % 4); }

/// A positive tetrahedron. The record fills one memory sector.
struct alignas(32) Cell {
  Simplex vertices;
  /// Across each face, the same face as the neighbour sees it, or `no_index` on the boundary.
  Four<HalfFace> neighbours;
};

/// A GPU thread stores 16 bytes at a time, and scattered halves of sectors cost as much as whole
/// ones. So two neighbouring threads that come here together store one cell, and then the other.
DEVICE inline void store(Cell& slot, const Cell& cell) {
#ifdef __CUDA_ARCH__
  const unsigned present = __activemask();
  const bool is_second = threadIdx.x % 2 == 1;
  const auto swap = [&](auto value) { return __shfl_xor_sync(present, value, 1); };
  const Four<Index> given = is_second ? cell.vertices : cell.neighbours;
  const Four<Index> taken{swap(given[0]), swap(given[1]), swap(given[2]), swap(given[3])};
  auto* own = &slot.vertices;
  auto* other = bits_as<Four<Index>*>(swap(bits_as<Word>(own)));
  if (has_bit(present, (threadIdx.x % 32) ^ 1)) {
    *(is_second ? other + 1 : own) = is_second ? taken : cell.vertices;
    *(is_second ? own + 1 : other) = is_second ? cell.neighbours : taken;
    return;
  }
#endif
  slot = cell;
}

HOST_DEVICE inline Simplex sorted(Simplex simplex) {
  const auto order = [](Index& a, Index& b) {
    const Index low = a < b ? a : b;
    b = a < b ? b : a;
    a = low;
  };
  Index* v = simplex.values;
  order(v[0], v[1]);
  order(v[2], v[3]);
  order(v[0], v[2]);
  order(v[1], v[3]);
  order(v[1], v[2]);
  return simplex;
}

/// The vertices at the given corners, ascending: the same from whichever cell they are seen.
HOST_DEVICE inline Simplex subsimplex(const Simplex& vertices, Corners corners) {
  const auto at = [&](int i) { return has_bit(corners, i) ? vertices[i] : no_index; };
  return sorted({at(0), at(1), at(2), at(3)});
}

HOST_DEVICE inline Simplex lone_vertex(Index vertex) {
  return {vertex, no_index, no_index, no_index};
}

HOST_DEVICE inline Simplex edge_between(Index a, Index b) {
  return {a < b ? a : b, a < b ? b : a, no_index, no_index};
}

/// The edge between two different corners.
DEVICE inline int edge_of_corners(int a, int b) {
  constexpr Word digits = 0x0543'5012'4100'3200;
  return static_cast<int>((digits >> (16 * a + 4 * b)) & 7);
}

/// An edge as one word, for sorting.
HOST_DEVICE inline Word edge_key(Index a, Index b) { return a < b ? pack(a, b) : pack(b, a); }

HOST_DEVICE inline int vertex_count_of(const Simplex& simplex) {
  return simplex[1] == no_index ? 1 : simplex[2] == no_index ? 2 : simplex[3] == no_index ? 3 : 4;
}

/// The corners of a cell at which the vertices of `part` are.
HOST_DEVICE inline Corners corners_of(const Simplex& cell, const Simplex& part) {
  return cell.matches(part[0]) | cell.matches(part[1]) | cell.matches(part[2]) |
         cell.matches(part[3]);
}

/// Whether a face has all the vertices of `part`.
HOST_DEVICE inline bool face_has(const Simplex& face, const Simplex& part) {
  return face.contains(part[0]) && face.contains(part[1]) && face.contains(part[2]) &&
         face.contains(part[3]);
}

/// The vertices of a face, anticlockwise seen from outside.
HOST_DEVICE inline Simplex face_vertices(const Simplex& cell, int face) {
  return {cell[face_corner(face, 0)], cell[face_corner(face, 1)], cell[face_corner(face, 2)],
          no_index};
}

}  // namespace tetrefine::BACKEND
