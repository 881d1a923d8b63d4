#pragma once

// Fetching the arrays that a `MeshStream` has left with the engine.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <tbb/task_group.h>

#include "tetrefine/huge_pages.hpp"
#include "tetrefine/mesh_stream.hpp"

namespace tetrefine::io {

/// Large enough to be worth writing in parallel.
inline constexpr std::size_t bytes_in_piece = std::size_t{1} << 24;

/// Calls `take` on each piece in order, on another thread while the next piece is downloaded.
/// The downloads stay on this one, which may hold the context's turn in a step's `on_round`.
template <typename Value, typename Take>
void download_in_pieces(const RemoteRows<Value>& rows, std::size_t width, const Take& take) {
  const std::size_t step = bytes_in_piece / (width * sizeof(Value));
  std::array<std::vector<Value>, 2> pieces;
  tbb::task_group taking;
  for (std::size_t first = 0; first < rows.count; first += step) {
    std::vector<Value>& piece = pieces[first / step % 2];
    detail::resize_in_huge_pages(piece, std::min(step, rows.count - first) * width);
    rows.download(first, piece);
    taking.wait();
    taking.run([&take, &piece] { take(std::span<const Value>(piece)); });
  }
  taking.wait();
}

[[nodiscard]] inline MeshData download_whole(MeshStream stream) {
  MeshData mesh = std::move(stream.rest);
  detail::resize_in_huge_pages(mesh.vertices, stream.vertices.count);
  stream.vertices.download(0, mesh.vertices);
  detail::resize_in_huge_pages(mesh.cells.nodes,
                               stream.cell_nodes.count * mesh.nodes_per_element(3));
  stream.cell_nodes.download(0, mesh.cells.nodes);
  return mesh;
}

}  // namespace tetrefine::io
