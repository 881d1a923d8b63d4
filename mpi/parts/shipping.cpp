#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "mpi/parts/piece.hpp"

namespace tetrefine::mpi {
namespace {

/// Items that are filed under numbers.
class Chains {
 public:
  Chains(std::size_t numbers, std::size_t items)
      : firsts_(items == 0 ? 0 : numbers, no_index), nexts_(items) {}

  void add(Index number, Index item) { nexts_[item] = std::exchange(firsts_[number], item); }
  template <class Visit>
  void visit(Index number, const Visit& visit_item) const {
    if (firsts_.empty()) return;
    for (Index item = firsts_[number]; item != no_index; item = nexts_[item]) visit_item(item);
  }

 private:
  std::vector<Index> firsts_;
  std::vector<Index> nexts_;
};

Route route_stored(const Piece& piece, int list, const Route& cells,
                   std::optional<int> home_of_rest) {
  const std::vector<Index> hosts =
      find_hosts(piece.data, piece.stored(list), Piece::corners_in(list));
  Route route{Lists<Index>(cells.rows.size())};
  Chains guests(piece.data.element_count(3), hosts.size());
  for (Index element = 0; element < hosts.size(); ++element) {
    if (hosts[element] != no_index) {
      guests.add(hosts[element], element);
    } else if (home_of_rest) {
      route.rows[*home_of_rest].push_back(element);
    }
  }
  for (std::size_t rank = 0; rank < route.rows.size(); ++rank) {
    for (const Index cell : cells.rows[rank])
      guests.visit(cell, [&](Index element) { route.rows[rank].push_back(element); });
    std::ranges::sort(route.rows[rank]);
  }
  return route;
}

/// The elements of one list on their way.
struct Cargo {
  const Elements* elements;
  std::size_t corners;
  const Route* route;
  /// For each rank, as positions among the vertices that it is sent.
  Lists<Index> nodes{};
};

/// Lists the vertices that each rank needs, in their order.
Route route_vertices(const Piece& piece, std::vector<Cargo>& cargoes,
                     std::optional<int> home_of_rest) {
  Route route{Lists<Index>(cargoes[0].route->rows.size())};
  std::vector<Index> positions(piece.data.vertices.size(), no_index);
  for (std::size_t rank = 0; rank < route.rows.size(); ++rank) {
    std::vector<Index>& needed = route.rows[rank];
    const auto need = [&](const std::vector<Index>& vertices) {
      for (const Index vertex : vertices) {
        if (std::exchange(positions[vertex], 0) == no_index) needed.push_back(vertex);
      }
    };
    for (Cargo& cargo : cargoes) {
      need(cargo.nodes.emplace_back(
          rows_of(cargo.elements->nodes, cargo.route->rows[rank], cargo.corners)));
    }
    if (home_of_rest == rank) need(piece.unused);
    std::ranges::sort(needed);
    for (Index i = 0; i < needed.size(); ++i) positions[needed[i]] = i;
    for (Cargo& cargo : cargoes) {
      for (Index& node : cargo.nodes.back()) node = positions[node];
    }
    for (const Index vertex : needed) positions[vertex] = no_index;
  }
  return route;
}

/// Keeps the first copy of each vertex that arrives. Returns the new number of each sender's.
Lists<Index> merge_copies(Ranks& ranks, const std::vector<std::int64_t>& own_ids, bool sorts_by_id,
                          Route& route) {
  Lists<std::int64_t> outgoing;
  for (const std::vector<Index>& list : route.rows) outgoing.push_back(rows_of(own_ids, list));
  const Lists<std::int64_t> incoming = ranks.exchange(outgoing);
  const std::vector<std::int64_t> ids = joined(incoming);
  std::unordered_map<std::int64_t, Index> id_to_vertex(ids.size());
  std::vector<Index>& kept = route.kept.emplace();
  for (Index row = 0; row < ids.size(); ++row) {
    if (id_to_vertex.try_emplace(ids[row], kept.size()).second) kept.push_back(row);
  }
  if (sorts_by_id) {
    std::ranges::sort(kept, {}, [&](Index row) { return ids[row]; });
    for (Index vertex = 0; vertex < kept.size(); ++vertex) id_to_vertex[ids[kept[vertex]]] = vertex;
  }
  Lists<Index> numbers(incoming.size());
  for (std::size_t rank = 0; rank < incoming.size(); ++rank) {
    for (const std::int64_t id : incoming[rank]) numbers[rank].push_back(id_to_vertex[id]);
  }
  return numbers;
}

std::vector<Field> send_fields(Ranks& ranks, const Route& route, const std::vector<Field>& fields) {
  std::vector<Field> arrived;
  for (const Field& field : fields) {
    const auto send = [&](const auto& values) {
      return field.with_values(route.send(ranks, values, field.width));
    };
    arrived.push_back(std::visit(send, field.values));
  }
  return arrived;
}

/// For a column that may be left out.
template <class T>
std::vector<T> send_if_any(Ranks& ranks, const Route& route, const std::vector<T>& values) {
  return ranks.any(!values.empty()) ? route.send(ranks, values) : std::vector<T>();
}

Elements send_elements(Ranks& ranks, Cargo cargo, const Lists<Index>& numbers) {
  Lists<Index> nodes = ranks.exchange(std::exchange(cargo.nodes, {}));
  for (std::size_t rank = 0; rank < nodes.size(); ++rank) {
    for (Index& node : nodes[rank]) node = numbers[rank][node];
  }
  return {joined(std::move(nodes)), send_if_any(ranks, *cargo.route, cargo.elements->tags),
          send_if_any(ranks, *cargo.route, cargo.elements->numbers),
          send_fields(ranks, *cargo.route, cargo.elements->fields)};
}

std::vector<Index> send_inserted(Ranks& ranks, const Route& route, const MeshData& data) {
  std::vector<std::uint8_t> flags(data.vertices.size());
  for (const Index vertex : data.inserted_vertices) flags[vertex] = 1;
  flags = route.send(ranks, flags);
  std::vector<Index> inserted;
  for (Index vertex = 0; vertex < flags.size(); ++vertex) {
    if (flags[vertex] != 0) inserted.push_back(vertex);
  }
  return inserted;
}

std::shared_ptr<const detail::SurfaceShare> send_surface(Ranks& ranks, const Piece& piece,
                                                         const Route& ridges, const Route& facets) {
  const detail::HostLining& lining = piece.lining;
  std::array<Lists<std::byte>, 2> outgoing;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    detail::SurfaceShare::Bytes excerpt = lining.surface->excerpt(
        piece.data.vertices, tagged_rows_of(lining.ridges, ridges.rows[rank], 2),
        tagged_rows_of(lining.facets, facets.rows[rank], 3));
    outgoing[0].push_back(std::move(excerpt[0]));
    outgoing[1].push_back(std::move(excerpt[1]));
  }
  return lining.surface->from(
      {joined(ranks.exchange(outgoing[0])), joined(ranks.exchange(outgoing[1]))});
}

}  // namespace

std::vector<Index> find_hosts(const MeshData& mesh, const Elements& elements, std::size_t corners) {
  std::vector<Index> hosts(elements.nodes.size() / corners, no_index);
  Chains by_first_vertex(mesh.vertices.size(), hosts.size());
  for (Index i = 0; i < hosts.size(); ++i) by_first_vertex.add(elements.nodes[i * corners], i);
  const std::vector<Index>& nodes = mesh.cells.nodes;
  for (std::size_t corner = 0; corner < nodes.size() && !hosts.empty(); ++corner) {
    const Index* cell = &nodes[corner - corner % 4];
    by_first_vertex.visit(nodes[corner], [&](Index element) {
      const Index* own = &elements.nodes[element * corners];
      const auto is_in_cell = [&](Index vertex) { return std::count(cell, cell + 4, vertex) > 0; };
      if (hosts[element] == no_index || std::all_of(own, own + corners, is_in_cell))
        hosts[element] = corner / 4;
    });
  }
  return hosts;
}

Delivery ship(Ranks& ranks, const Piece& piece, Lists<Index> cells,
              const ShippingOptions& options) {
  const MeshData& from = piece.data;
  Delivery delivery{.shipment = {.cells = {std::move(cells)}}};
  std::array<Route, Piece::stored_lists> routes;
  std::vector<Cargo> cargoes;
  for (int list = 0; list < Piece::stored_lists; ++list) {
    routes.at(list) = route_stored(piece, list, delivery.shipment.cells, options.home_of_rest);
    cargoes.push_back({&piece.stored(list), Piece::corners_in(list), &routes.at(list)});
  }
  cargoes.push_back({&from.cells, 4, &delivery.shipment.cells});
  Route& route = delivery.shipment.vertices = route_vertices(piece, cargoes, options.home_of_rest);
  const Lists<Index> numbers = merge_copies(ranks, from.vertex_numbers, options.sorts_by_id, route);

  Piece& to = delivery.piece;
  to.data = {.vertices = route.send(ranks, from.vertices),
             .vertex_numbers = route.send(ranks, from.vertex_numbers),
             .point_fields = send_fields(ranks, route, from.point_fields),
             .cells = send_elements(ranks, std::move(cargoes.back()), numbers),
             .tags = from.tags,
             .groups = from.groups,
             .coordinate_epsilon = from.coordinate_epsilon,
             .inserted_vertices = send_inserted(ranks, route, from),
             .provenance = from.provenance};
  for (int list = 0; list < Piece::stored_lists; ++list)
    to.stored(list) = send_elements(ranks, std::move(cargoes[list]), numbers);
  if (options.takes_surface && piece.lining.surface)
    to.lining.surface = send_surface(ranks, piece, routes[3], routes[4]);
  to.lining.landings = send_if_any(ranks, route, piece.lining.landings);
  return delivery;
}

}  // namespace tetrefine::mpi
