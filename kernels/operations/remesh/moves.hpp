#pragma once

// Smoothing: a vertex moves within its cells, its flat patch or its straight ridge.

#include "kernels/measure/measure.hpp"
#include "kernels/operations/remesh/worklist.hpp"

namespace tetrefine::BACKEND {

struct Move {
  /// The old cell, triangle or edge that holds the new position, and the weights that give it.
  Simplex carrier;
  Four<double> weights;
  Point position;
  /// The size there, if there is a target.
  double size;
  Seed seed;
  Index bucket_size;
  Index merit;
};

/// For each listed vertex, the move that most raises the least shape of its cells.
[[nodiscard]] Buffer<Move> find_moves(Worklist& worklist, Measure& sizes);

/// See `add_echoes`. An echo may leave no cell as poor as its leader's.
[[nodiscard]] Buffer<Index> echo_moves(Worklist& worklist, Measure& sizes, Buffer<Move>& moves);

/// Tells the measure and the constraints of moves that have been made.
void note_moves(Worklist& worklist, Measure& measure, Span<const Move> won);

[[nodiscard]] Buckets list_buckets(Device& device, const MeshView& mesh, Span<const Move> moves);

/// Puts the vertex of each winner, which `change` names, at its position. Returns the cells that
/// have changed their shape.
Buffer<Index> move_vertices(DeviceMesh& mesh, BucketsView buckets, Span<const Index> winners,
                            Span<const Point> positions, VertexChange change);

/// The same, where `won` has the move of each winner.
[[nodiscard]] Buffer<Index> make_moves(DeviceMesh& mesh, BucketsView buckets,
                                       Span<const Index> winners, Span<const Move> won);

}  // namespace tetrefine::BACKEND
