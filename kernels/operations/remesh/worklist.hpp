#pragma once

// Where there is something to try. An attempt that has failed is made again only once the cells
// round it have changed, so a round costs little more than its own work.

#include "kernels/constraints/constraints.hpp"
#include "kernels/measure/measure_view.hpp"
#include "kernels/mesh/gaps.hpp"
#include "kernels/round/buckets.hpp"

namespace tetrefine::BACKEND {

/// For a cell, one bit for each of its edges and then each of its faces that is worth a flip; or
/// for each corner that is worth a collapse. Splits keep a `LongEdge` in it.
using Attempts = std::uint16_t;
inline constexpr Attempts all_flips = 0x3FF;
/// The cell is of interest, whether or not anything is left to try.
inline constexpr Attempts is_wanted = 0x8000;

enum class Purpose : Byte { flip = 1, move = 2, collapse = 4, mend = 8 };

/// For each vertex and purpose, whether its cells have changed since its last attempt.
struct Wakefulness {
  Span<Byte> bits;

  [[nodiscard]] DEVICE bool is_awake(Index vertex, Purpose purpose) const {
    return (bits[vertex] & static_cast<Byte>(purpose)) != 0;
  }
  DEVICE void wake(Index vertex) const { atomic_store(bits[vertex], 0xFF); }
  DEVICE void rest(Index vertex, Purpose purpose) const {
    bits[vertex] &= ~static_cast<Byte>(purpose);
  }
};

/// A vertex, and one of its cells.
struct Seed {
  Index vertex;
  Index cell;
};

/// One of `parts` shares of the vertices, as if by chance. Few vertices of a share are neighbours.
struct VertexShare {
  Index parts = 1;
  Index turn = 0;

  [[nodiscard]] DEVICE bool has(Index vertex) const {
    return (scramble(vertex) + turn) % parts == 0;
  }
};

/// While it lives, the vertices must keep their numbers and every change must be noted by `touch`.
/// Each run of flips, moves or collapses begins by listing all the cells.
class Worklist {
 public:
  /// The constraints must be up to date.
  Worklist(DeviceMesh& whole, Constraints& its_constraints);

  /// These list anew those of the cells that are under a quality, or have a short edge. An aim
  /// over 1 spares measuring them, and does not do for flips.
  template <class Gauge>
  void list_poor_cells(const Gauge& measure, const CellSet& cells, double aim, Purpose purpose);
  template <class Gauge>
  void list_short_edges(const Gauge& measure, const CellSet& cells);
  /// The same with any `attempts_of(cell)`. Unless they are all, the cells must be new or touched.
  template <class AttemptsOf>
  void list(const CellSet& cells, AttemptsOf attempts_of);

  /// Part of `list`. `kept` has positions in the earlier list, which the cells continue.
  void relist(Buffer<Index> kept, const CellSet& cells, Span<const Attempts> found);

  /// Notes that the winners' cells are about to change.
  void touch(BucketsView buckets, Span<const Index> winners);

  /// The cells with flips to try. Those that fail are to be cleared in `attempts`.
  [[nodiscard]] Buffer<Index> cells_to_flip();
  /// In a fixed order. It may hold cells whose attempts have been cleared.
  [[nodiscard]] Span<const Index> listed() const { return listed_.view(); }
  [[nodiscard]] Span<Attempts> attempts() { return attempts_.span(); }
  /// As `list_poor_cells` found them, or 1 for a cell whose vertices all rest.
  [[nodiscard]] Span<const float> shapes() const { return shapes_.view(); }

  /// The vertices of the listed cells that are awake, and free to move or to go. One whose attempt
  /// fails is to be put to rest.
  [[nodiscard]] Buffer<Seed> vertices_to_try(Purpose purpose, VertexShare share = {});
  /// New vertices are awake.
  [[nodiscard]] Wakefulness wakefulness();
  void wake(Span<const Index> vertices);
  /// Puts all the others to rest.
  void wake_only(Span<const Index> vertices);
  [[nodiscard]] size_t listed_count() const;

  DeviceMesh& mesh;
  Constraints& constraints;

 private:
  Buffer<Attempts> attempts_;
  Buffer<Index> listed_;
  /// For each vertex. Between calls, all are `no_index`.
  Buffer<Index> first_cells_;
  Buffer<float> shapes_;
  Buffer<Byte> awake_;
};

template <class AttemptsOf>
void Worklist::list(const CellSet& cells, AttemptsOf attempts_of) {
  attempts_.reserve(mesh.cells.capacity());
  attempts_.resize(mesh.cells.size());
  const Span<Attempts> attempts = attempts_.span();
  const Span<const Cell> all = mesh.cells.view();
  if (cells.size() == all.size()) listed_ = {};
  const Span<const Index> earlier = listed_.view();
  // A touched cell may be among both, so its attempts are written only when the earlier have been
  // read.
  Buffer<Attempts> assessed(mesh.device, cells.size());
  const Span<Attempts> found = assessed.span();
  Buffer<Index> kept =
      select(mesh.device, "assess", earlier.size() + cells.size(), [=] DEVICE(Index i) {
        if (i < earlier.size()) return attempts[earlier[i]] != 0;
        const auto k = static_cast<Index>(i - earlier.size());
        found[k] = is_gap(all[cells[k]]) ? 0 : attempts_of(cells[k]);
        return found[k] != 0;
      });
  relist(std::move(kept), cells, found);
}

template <class Gauge>
void Worklist::list_poor_cells(const Gauge& measure, const CellSet& cells, double aim,
                               Purpose purpose) {
  const double least_shape = shape_of_quality(aim);
  const ConstraintsView allowed = constraints.view();
  const Wakefulness state = wakefulness();
  shapes_.reserve(mesh.cells.capacity());
  shapes_.resize(mesh.cells.size());
  const Span<float> shapes = shapes_.span();
  list(cells, [=] DEVICE(Index cell) -> Attempts {
    bool is_awake = false;
    for (const Index vertex : measure.cells[cell].vertices.values)
      is_awake = is_awake || state.is_awake(vertex, purpose);
    const double shape = !is_awake ? 1 : aim <= 1 ? measure.cell(cell).shape() : 0;
    shapes[cell] = static_cast<float>(shape);
    return is_awake && shape < least_shape && allowed.may_replace(cell) ? is_wanted | all_flips : 0;
  });
}

template <class Gauge>
void Worklist::list_short_edges(const Gauge& measure, const CellSet& cells) {
  const Wakefulness state = wakefulness();
  list(cells, [=] DEVICE(Index cell) -> Attempts {
    const Simplex vertices = measure.cells[cell].vertices;
    Corners ends = 0;
    for (int k = 0; k < 6; ++k) {
      const Index a = vertices[edge_corner(k, 0)];
      const Index b = vertices[edge_corner(k, 1)];
      if ((state.is_awake(a, Purpose::collapse) || state.is_awake(b, Purpose::collapse)) &&
          measure.is_short(a, b))
        ends |= corners_of_edge(k);
    }
    return static_cast<Attempts>(ends);
  });
}

}  // namespace tetrefine::BACKEND
