#pragma once

// Edge removal. The vertices round an edge (a, b) form a polygon. Each triangle of a triangulation
// of it makes two cells, one with a and one with b: 3 cells become 2, 4 become 4, n become 2n - 4.
//
// An edge in a flat surface has a polygon on each side that has cells. Both get the edge across,
// which flips the surface's two triangles.

#include "kernels/constraints/constraints_view.hpp"

namespace tetrefine::BACKEND {

/// The cells round an edge. Cell `k` is (a, b, around[k], around[k + 1]).
class Ring {
 public:
  /// Positions round the ring fit in four bits.
  static constexpr int capacity = 15;

  DEVICE Ring(const ConstraintsView& constraints, Index start, const Simplex& edge)
      : a(edge[0]), b(edge[1]) {
    const MeshView& mesh = constraints.mesh;
    const bool may_be_on_surface = constraints.may_be_on_surface(a, b);
    // From here on, `entry` is the face (a, b, around[k]) of cell k.
    const Simplex vertices = mesh.cells[start].vertices;
    const Simplex rim = face_vertices(vertices, vertices.find(a));
    HalfFace entry = half_face(start, vertices.find(rim[(rim.find(b) + 2) % 3]));
    for (int steps = 0; may_be_on_surface && steps < capacity && !mesh.is_surface(entry); ++steps) {
      entry = other_face(mesh, mesh.across(entry));
    }
    const HalfFace first = entry;
    around[0] = mesh.cells[cell_of(first)].vertices[face_of(other_face(mesh, first))];
    if (may_be_on_surface && mesh.is_surface(first)) note_surface(first);
    while (size < capacity && !is_whole) {
      cells[size++] = cell_of(entry);
      around[size] = mesh.cells[cell_of(entry)].vertices[face_of(entry)];
      const HalfFace exit = other_face(mesh, entry);
      entry = mesh.across(exit);
      is_whole = entry == no_index || entry == first;
      if (entry != first && may_be_on_surface && mesh.is_surface(exit)) note_surface(exit);
    }
  }

  /// Calls `visit(first, last)` for each polygon.
  template <class Visit>
  DEVICE void for_each_polygon(Visit visit) const {
    visit(0, surface_count == 0 ? size - 1 : cut);
    if (surface_count > 0 && cut < size) visit(cut, size);
  }

  Index a;
  Index b;
  int size = 0;
  bool is_whole = false;
  Index cells[capacity];
  Index around[capacity + 1];

  /// The surface faces on the edge. If there are two, they end at around[0] and around[cut].
  int surface_count = 0;
  HalfFace surface_faces[2] = {no_index, no_index};
  int cut = 0;

 private:
  /// The cell's other face on the edge.
  [[nodiscard]] DEVICE HalfFace other_face(const MeshView& mesh, HalfFace face) const {
    const Simplex vertices = mesh.cells[cell_of(face)].vertices;
    return half_face(cell_of(face), 6 - vertices.find(a) - vertices.find(b) - face_of(face));
  }

  DEVICE void note_surface(HalfFace face) {
    if (surface_count < 2) surface_faces[surface_count] = face;
    ++surface_count;
    cut = size;
  }
};

/// Calls `visit(i, j, k)` for the triangles of the polygon from `first` to `last`, each before
/// those that it cuts off. `middle_of(i, k)` gives the third corner of the triangle on (i, k).
template <class Middle, class Visit>
DEVICE void for_each_triangle(int first, int last, Middle middle_of, Visit visit) {
  // The far ends of the chords that are still to do, four bits each.
  Word pending = last;
  for (int i = first; i < last;) {
    const int k = static_cast<int>(pending % 16);
    if (k == i + 1) {
      i = k;
      pending /= 16;
      continue;
    }
    const int j = middle_of(i, k);
    visit(i, j, k);
    pending = 16 * pending + j;
  }
}

/// Klincsek's dynamic programme: the triangulation whose worst cell is best.
class RingTriangulation {
 public:
  /// Looks only for those whose cells are all better than `floor`.
  template <class Gauge>
  DEVICE RingTriangulation(const Gauge& measure, const Ring& ring, double floor) {
    Tables tables;
    ring.for_each_polygon([&](int first, int last) {
      if (least > floor) least = std::min(least, solve(tables, measure, ring, first, last, floor));
      if (least <= floor) return;
      for_each_triangle(
          first, last,
          [&](int i, int k) { return static_cast<int>((tables.middle[i] >> (4 * k)) % 16); },
          [&](int /*i*/, int j, int /*k*/) {
            middles |= static_cast<Word>(j) << (4 * triangle_count++);
          });
    });
  }

  double least = 1;
  /// The third corner of each triangle in turn, four bits each.
  Word middles = 0;
  int triangle_count = 0;

 private:
  /// For the polygon that a chord cuts off: its least shape, and the corner of its first triangle.
  struct Tables {
    float best[Ring::capacity][Ring::capacity + 1];
    /// Four bits for each far end.
    Word middle[Ring::capacity] = {};
  };

  template <class Gauge>
  DEVICE static double solve(Tables& tables, const Gauge& measure, const Ring& ring, int first,
                             int last, double floor) {
    if (last - first < 2) return 1;
    for (int i = first; i < last; ++i) tables.best[i][i + 1] = 1;
    for (int gap = 2; gap <= last - first; ++gap) {
      for (int i = first, k = i + gap; k <= last; ++i, ++k) {
        const bool is_old_edge = ring.surface_count == 0 && gap == last;
        tables.best[i][k] = 0;
        double best = floor;
        Word middle = 0;
        for (int j = i + 1; j < k; ++j) {
          double worst = std::min(tables.best[i][j], tables.best[j][k]);
          if (worst <= best) continue;
          const Simplex upper{ring.around[i], ring.around[j], ring.around[k], ring.b};
          for (int side = 0; side < 2 && worst > best; ++side) {
            const Simplex cell = side == 0 ? upper : Simplex{upper[2], upper[1], upper[0], ring.a};
            worst = std::min(worst, measure.cell(cell).shape_if_it_fits());
          }
          if (worst <= best) continue;
          best = worst;
          tables.best[i][k] = static_cast<float>(worst);
          middle = j;
        }
        tables.middle[i] |= middle << (4 * k);
        if (middle != 0 && !is_old_edge &&
            measure.is_too_long(ring.around[i], ring.around[k], edge_between(ring.a, ring.b)))
          tables.best[i][k] = 0;
      }
    }
    return tables.best[first][last];
  }
};

}  // namespace tetrefine::BACKEND
