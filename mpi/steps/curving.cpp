// Every rank recovers the surfaces from the *skin*: the cells of all ranks that touch one. So all
// number them alike. Each then keeps what its cells need, which from there on travels with them.

#include "mpi/parts/arrays.hpp"
#include "mpi/steps/passes.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

/// A mesh for this rank's own use, which knows the groups and the extent of the whole.
std::unique_ptr<detail::PartBackend> side_mesh(Distribution& mesh, const MeshData& data,
                                               std::vector<Index> open_vertices = {}) {
  return detail::Access::backend_of(mesh.context)
      .make_part(data, {mesh.peers, std::move(open_vertices), {}});
}

/// Where the cells that this rank has sent itself begin among those that it has got.
Index first_own_cell(Ranks& ranks, const Shipment& shipment) {
  Lists<std::size_t> counts;
  for (const std::vector<Index>& cells : shipment.cells.rows) counts.push_back({cells.size()});
  counts = ranks.exchange(counts);
  std::size_t first = 0;
  for (int rank = 0; rank < ranks.rank(); ++rank) first += counts[rank][0];
  return first;
}

/// It takes the ghosts to tell a cut from an interface.
std::vector<std::uint8_t> flag_surface_vertices(Distribution& mesh, const Piece& own) {
  Ranks& ranks = *mesh.ranks;
  Lists<Index> cells = mesh.cells_at_neighbours(own.data);
  const std::size_t count = mesh.cell_count();
  for (Index cell = 0; cell < count; ++cell) cells[ranks.rank()].push_back(cell);
  const Delivery wider = ship(ranks, own, std::move(cells));
  const Index first = first_own_cell(ranks, wider.shipment);
  const SurfaceFaces faces = side_mesh(mesh, wider.piece.data)->surface_faces();
  const std::vector<Index> corners = on_host<Index>(mesh.context, faces.vertices);
  const std::vector<Index> sides = on_host<Index>(mesh.context, faces.sides);
  const std::vector<Index> to_own = find_ids(mesh.ids, wider.piece.data.vertex_numbers);
  std::vector<std::uint8_t> flags(mesh.ids.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    if (sides[side] == no_index || sides[side] / 4 - first >= count) continue;
    for (std::size_t k = 0; k < 3; ++k) flags[to_own[corners[side / 2 * 3 + k]]] = 1;
  }
  for (int dimension = 0; dimension <= 2; ++dimension) {
    for (const Index vertex : own.data.elements(dimension).nodes) flags[vertex] = 1;
  }
  mesh.sharing().take_greatest(flags);
  return flags;
}

/// What the skin's cells from `first` up to `last` are hosts to, on this rank's vertices.
detail::HostLining own_lining(const Distribution& mesh, const Piece& skin, Index first,
                              Index last) {
  const std::vector<Index> to_own = find_ids(mesh.ids, skin.data.vertex_numbers);
  Piece own{.lining = {.landings = std::vector<Index>(mesh.ids.size())}};
  for (std::size_t vertex = 0; vertex < to_own.size(); ++vertex) {
    if (to_own[vertex] != no_index)
      own.lining.landings[to_own[vertex]] = skin.lining.landings[vertex];
  }
  for (int list = 3; list < Piece::stored_lists; ++list) {
    const Elements& all = skin.stored(list);
    const std::size_t corners = Piece::corners_in(list);
    const std::vector<Index> hosts = find_hosts(skin.data, all, corners);
    std::vector<Index> kept;
    for (Index element = 0; element < hosts.size(); ++element) {
      if (hosts[element] >= first && hosts[element] < last) kept.push_back(element);
    }
    own.stored(list) = tagged_rows_of(all, kept, corners);
    own.stored(list).nodes = rows_of(to_own, own.stored(list).nodes);
  }
  const detail::SurfaceShare& whole = *skin.lining.surface;
  own.lining.surface =
      whole.from(whole.excerpt(mesh.points(), own.lining.ridges, own.lining.facets));
  return std::move(own.lining);
}

}  // namespace

StepResult curve(Distribution& mesh, const CurveOptions& options) {
  Ranks& ranks = *mesh.ranks;
  Piece own = mesh.download();
  own.lining = {};
  const std::vector<std::uint8_t> is_on_surface = flag_surface_vertices(mesh, own);
  const std::vector<Index>& nodes = own.data.cells.nodes;
  std::vector<Index> cells;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (is_on_surface[nodes[i]] != 0 && (cells.empty() || cells.back() != i / 4))
      cells.push_back(i / 4);
  }
  auto [skin, shipment] = ship(ranks, own, Lists<Index>(ranks.size(), cells));
  // The faces that the skin lays bare have only such vertices.
  std::vector<Index> inner;
  const std::vector<std::uint8_t> flags = shipment.vertices.send(ranks, is_on_surface);
  for (Index vertex = 0; vertex < flags.size(); ++vertex) {
    if (flags[vertex] == 0) inner.push_back(vertex);
  }
  SurfaceFit fit;
  {
    const auto whole = side_mesh(mesh, skin.data, std::move(inner));
    whole->recover_surface(options);
    skin.lining = whole->lining();
    if (skin.lining.surface) fit = whole->surface_fit();
  }
  const Index first = first_own_cell(ranks, shipment);
  if (skin.lining.surface) own.lining = own_lining(mesh, skin, first, first + cells.size());
  skin = {};
  mesh.adopt(std::move(own));
  mesh.patches = fit.patches;
  mesh.ridges = fit.ridges;
  mesh.given_area.reset();

  Passes passes(mesh, options.step);
  if (!options.surfaces.empty() || options.project)
    passes.run_everywhere([&](const StepOptions& step) { return mesh.part->land(step); });
  return passes.finish();
}

}  // namespace tetrefine::mpi
