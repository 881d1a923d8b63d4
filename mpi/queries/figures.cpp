#include "mpi/queries/figures.hpp"

#include <numeric>

#include "mpi/parts/arrays.hpp"

namespace tetrefine::mpi {
namespace {

void add_figures(CellStatistics& total, const CellStatistics& more) {
  const CellStatistics first = total.cells == 0 ? more : total;
  total.cells += more.cells;
  add_to(total.volume, more.volume);
  add_to(total.quality, more.quality);
  total.min_dihedral_angle = std::min(first.min_dihedral_angle, more.min_dihedral_angle);
  total.max_dihedral_angle = std::max(first.max_dihedral_angle, more.max_dihedral_angle);
  std::ranges::transform(total.quality_histogram, more.quality_histogram,
                         total.quality_histogram.begin(), std::plus());
}

/// The sums at this rank's vertices, `width` each.
std::vector<double> add_up(const Distribution& mesh, const MatrixView& values, std::size_t width) {
  std::vector<double> sums(mesh.ids.size() * width);
  if (mesh.cell_count() > 0) sums = mesh.part->sum_at_vertices(values).to_host();
  if (sums.size() != mesh.ids.size() * width)
    throw InvalidInput("the values are not of the same width on all ranks");
  mesh.sharing().merge(
      width, [&](Index vertex) { return &sums[vertex * width]; },
      [&](double* row, const double* other) {
        std::transform(row, row + width, other, row, std::plus());
      });
  return sums;
}

Matrix in_type_of(const Context& context, const MatrixView& given, const std::vector<double>& rows,
                  std::size_t width) {
  return context.copy(MatrixView(rows.data(), rows.size() / width, width),
                      given.scalar == Scalar::float32 ? Scalar::float32 : Scalar::float64);
}

}  // namespace

MeshStatistics whole_statistics(const Distribution& mesh) {
  const MeshStatistics own = mesh.cell_count() > 0 ? mesh.part->statistics() : MeshStatistics();
  MeshStatistics whole{.boundary_area = mesh.boundary_area()};
  std::map<std::int32_t, CellStatistics> regions;
  for (const auto& [region, figures] : joined(mesh.ranks->gather(own.regions))) {
    add_figures(regions[region], figures);
    add_figures(whole.whole, figures);
  }
  for (const auto& [region, figures] : regions) whole.regions.push_back({region, figures});
  return whole;
}

std::map<std::int32_t, double> whole_volumes(const Distribution& mesh) {
  std::map<std::int32_t, double> volumes;
  for (const auto& [region, figures] : whole_statistics(mesh).regions)
    volumes[region] = figures.volume.sum;
  return volumes;
}

SurfaceFit whole_surface_fit(const Distribution& mesh) {
  SurfaceFit fit = mesh.part->surface_fit();
  fit.patches = mesh.patches;
  fit.ridges = mesh.ridges;
  fit.largest_gap = mesh.ranks->max(fit.largest_gap);
  fit.gentle_bends = mesh.ranks->sum(fit.gentle_bends);
  return fit;
}

Matrix whole_sums(const Distribution& mesh, const MatrixView& values) {
  const std::size_t width = mesh.ranks->max(values.rows > 0 ? values.columns : 1);
  return in_type_of(mesh.context, values, add_up(mesh, values, width), width);
}

Matrix whole_means(const Distribution& mesh, const MatrixView& values, const MatrixView& weights) {
  const std::size_t count = mesh.cell_count();
  const std::size_t width = mesh.ranks->max(values.rows > 0 ? values.columns : 1);
  const std::vector<double> each =
      weights.empty() ? std::vector(count, 1.0)
                      : on_host<double>(mesh.context,
                                        detail::as_column(weights, count, "cells", "the weights"));
  auto weighted =
      on_host<double>(mesh.context, detail::with_rows(values, count, "cells", "the values"));
  for (std::size_t i = 0; i < weighted.size(); ++i) weighted[i] *= each[i / values.columns];
  std::vector<double> means = add_up(mesh, {weighted.data(), count, values.columns}, width);
  const std::vector<double> totals = add_up(mesh, each, 1);
  for (std::size_t i = 0; i < means.size(); ++i)
    means[i] = totals[i / width] == 0 ? 0 : means[i] / totals[i / width];
  return in_type_of(mesh.context, values, means, width);
}

Numbering number_by_owner(const Distribution& mesh) {
  const int rank = mesh.ranks->rank();
  const std::vector<std::int32_t> owners = mesh.sharing().owners(mesh.ids.size());
  Numbering result{.owned = std::ranges::count(owners, rank)};
  std::int64_t next = result.first_owned = mesh.ranks->sum_before(result.owned);
  for (const std::int32_t owner : owners) result.numbers.push_back(owner == rank ? next++ : 0);
  mesh.sharing().take_from_owners(result.numbers);
  return result;
}

Ghosts find_ghosts(const Distribution& mesh) {
  Ranks& ranks = *mesh.ranks;
  const Piece own = mesh.download();
  Delivery delivery = ship(ranks, own, mesh.cells_at_neighbours(own.data));
  const MeshData& data = delivery.piece.data;
  Shipment& shipment = delivery.shipment;
  Ghosts ghosts;
  std::vector<Index> numbers = find_ids(mesh.ids, data.vertex_numbers);
  std::vector<Index> lacking;
  for (Index vertex = 0; vertex < numbers.size(); ++vertex) {
    if (numbers[vertex] != no_index) continue;
    numbers[vertex] = mesh.ids.size() + lacking.size();
    lacking.push_back(vertex);
  }
  ghosts.vertices = rows_of(data.vertices, lacking);
  ghosts.vertex_ids = rows_of(data.vertex_numbers, lacking);
  shipment.vertices.kept = rows_of(shipment.vertices.kept.value(), lacking);
  const Lists<Index> positions = ranks.exchange(shipment.cells.rows);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const Index position : positions[rank]) {
      const std::size_t cell = ghosts.cells.size();
      const auto at = [&](std::size_t k) { return numbers[data.cells.nodes[4 * cell + k]]; };
      ghosts.cells.push_back({at(0), at(1), at(2), at(3)});
      ghosts.cell_regions.push_back(
          data.cells.tags.empty() ? 0 : data.tags[data.cells.tags[cell]].region());
      ghosts.cell_ranks.push_back(rank);
      ghosts.cell_positions.push_back(position);
    }
  }
  ghosts.transfer = transfer_of(
      mesh.ranks, mesh.context,
      {mesh.ids.size(), mesh.cell_count(), {std::move(shipment)}, mesh.ids, ghosts.vertex_ids});
  return ghosts;
}

MeshData gather_on(const Distribution& mesh, int root) {
  if (root < 0 || root >= mesh.ranks->size())
    throw InvalidInput("there is no rank " + std::to_string(root));
  Lists<Index> cells(mesh.ranks->size());
  cells[root].resize(mesh.cell_count());
  std::iota(cells[root].begin(), cells[root].end(), 0);
  return ship(*mesh.ranks, mesh.download(), std::move(cells), {root, /*sorts_by_id=*/true})
      .piece.data;
}

}  // namespace tetrefine::mpi
