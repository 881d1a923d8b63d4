#pragma once

// A rank's part on the host, and how its cells travel.

#include "engine/part.hpp"
#include "mpi/ranks/ranks.hpp"

namespace tetrefine::mpi {

struct Piece {
  /// Its `vertex_numbers` are the ids. A stored element is in one piece only, with a cell that has
  /// it.
  MeshData data;
  detail::HostLining lining;
  /// The vertices that no rank has an element for, if this one owns them.
  std::vector<Index> unused;

  /// The points, lines and triangles, and then the lining's ridges and facets.
  static constexpr int stored_lists = 5;
  [[nodiscard]] Elements& stored(int list) {
    return list < 3 ? data.elements(list) : list == 3 ? lining.ridges : lining.facets;
  }
  [[nodiscard]] const Elements& stored(int list) const {
    return list < 3 ? data.elements(list) : list == 3 ? lining.ridges : lining.facets;
  }
  [[nodiscard]] static std::size_t corners_in(int list) { return list < 3 ? list + 1 : list - 1; }
};

/// Gives all ranks the same tags, groups and fields, in one order.
/// @throws InvalidInput if a rank lacks a field for items that it has.
void unify(Ranks& ranks, MeshData& data);

/// For each element, a cell that has it, or else one at its first vertex, or else `no_index`.
[[nodiscard]] std::vector<Index> find_hosts(const MeshData& mesh, const Elements& elements,
                                            std::size_t corners);

template <class T>
[[nodiscard]] std::vector<T> rows_of(const std::vector<T>& values, const std::vector<Index>& rows,
                                     std::size_t width = 1) {
  std::vector<T> result(rows.size() * width);
  for (std::size_t i = 0; i < rows.size(); ++i)
    std::copy_n(&values[rows[i] * width], width, &result[i * width]);
  return result;
}

[[nodiscard]] inline Elements tagged_rows_of(const Elements& elements,
                                             const std::vector<Index>& rows, std::size_t corners) {
  return {rows_of(elements.nodes, rows, corners), rows_of(elements.tags, rows)};
}

/// The rows that this rank sends to each.
struct Route {
  Lists<Index> rows;
  /// Of those that arrive, in the order of their senders, the ones to keep. By default, all.
  std::optional<std::vector<Index>> kept;

  template <class T>
  [[nodiscard]] std::vector<T> send(Ranks& ranks, const std::vector<T>& values,
                                    std::size_t width = 1) const {
    Lists<T> outgoing;
    for (const std::vector<Index>& list : rows) outgoing.push_back(rows_of(values, list, width));
    std::vector<T> arrived = joined(ranks.exchange(outgoing));
    return kept ? rows_of(arrived, *kept, width) : arrived;
  }
};

struct Shipment {
  Route vertices;
  Route cells;
};

struct Delivery {
  Piece piece;
  Shipment shipment;
};

struct ShippingOptions {
  /// Where the vertices and stored elements of no cell go. By default they are left out.
  std::optional<int> home_of_rest;
  bool sorts_by_id = false;
  /// Whether a curved piece takes along what its lining needs of the surfaces.
  bool takes_surface = false;
};

/// Sends each rank some cells, with all that they need. The pieces must have been unified.
[[nodiscard]] Delivery ship(Ranks& ranks, const Piece& piece, Lists<Index> cells,
                            const ShippingOptions& options = {});

}  // namespace tetrefine::mpi
