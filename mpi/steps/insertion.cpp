// A point goes in where only one rank has cells near it. So it meets no cut, and snaps as it would
// in the whole. The cells round any other point first go to one rank, and their children come back.

#include <numeric>

#include "kernels/geometry/box.hpp"
#include "kernels/operations/insert/tolerances.hpp"
#include "mpi/parts/arrays.hpp"
#include "mpi/steps/passes.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

/// A point moves onto a surface, then onto an edge, and then meets a vertex.
double reach_of(const Distribution& mesh, std::optional<double> snap_distance) {
  return 4 * cpu::Tolerances({mesh.peers->low, mesh.peers->high}, 0x1p-1074,
                             mesh.coordinate_epsilon, snap_distance)
                 .largest_snap();
}

class Insertion {
 public:
  Insertion(Distribution& mesh, std::vector<Point> points, const InsertOptions& options)
      : mesh_(mesh),
        ranks_(*mesh.ranks),
        options_(options),
        passes_(mesh, options.step),
        points_(std::move(points)),
        waiting_(points_.size()),
        reach_(reach_of(mesh, options.snap_distance)),
        vertex_ids_(points_.size(), -1),
        statuses_(points_.size(), static_cast<std::int64_t>(PointStatus::failed)),
        distances_(points_.size(), cpu::infinity) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  InsertResult run() {
    const Matrix& homes =
        passes_.carry_along(Domain::cells, std::vector(mesh_.cell_count(), ranks_.rank()));
    bool has_moved = false;
    for (insert_uncontested(); !waiting_.empty() && !passes_.is_cancelled(); insert_uncontested()) {
      bring_together();
      has_moved = true;
    }
    if (has_moved) passes_.move(mesh_.download(), homes.to_host<std::int32_t>());
    if (!has_moved && options_.group) mesh_.rebuild();
    InsertResult result{passes_.finish()};
    write_receipts(result);
    return result;
  }

 private:
  /// For each waiting point: a cell of this rank's that is near it, and the lowest and the highest
  /// rank that it concerns.
  struct Claims {
    std::vector<Index> cells;
    std::vector<std::int64_t> lowest;
    std::vector<std::int64_t> highest;
  };

  Claims find_claims() {
    const std::size_t count = waiting_.size();
    Claims claims{std::vector(count, no_index), std::vector<std::int64_t>(count, ranks_.size()),
                  std::vector<std::int64_t>(count, -1)};
    cpu::Box box;
    for (const Point& vertex : mesh_.points()) box.add(cpu::box_of(vertex));
    std::vector<Index> near;
    for (Index i = 0; i < count && mesh_.cell_count() > 0; ++i) {
      if (cpu::largest_coordinate(box.gap_to(points_[waiting_[i]])) <= reach_) near.push_back(i);
    }
    const std::vector<std::int32_t> lowest = mesh_.sharing().owners(mesh_.ids.size());
    std::vector<std::int32_t> highest(lowest.size(), ranks_.rank());
    mesh_.sharing().take_greatest(highest);
    if (!near.empty()) {
      const std::vector<Index> cells =
          mesh_.part->locate(rows_of(points_, rows_of(waiting_, near)), reach_).cells.to_host();
      const std::vector<Index> nodes = on_host<Index>(mesh_.context, mesh_.part->cells());
      for (std::size_t k = 0; k < near.size(); ++k) {
        if ((claims.cells[near[k]] = cells[k]) == no_index) continue;
        std::int64_t& low = claims.lowest[near[k]] = ranks_.rank();
        std::int64_t& high = claims.highest[near[k]] = ranks_.rank();
        const std::span corners(&nodes[std::size_t{4} * cells[k]], 4);
        // An edge between two shared vertices may be frozen though no other rank has it.
        if (std::ranges::count_if(corners, [&](Index v) { return lowest[v] < highest[v]; }) < 2)
          continue;
        for (const Index vertex : corners) {
          low = std::min<std::int64_t>(low, lowest[vertex]);
          high = std::max<std::int64_t>(high, highest[vertex]);
        }
      }
    }
    ranks_.reduce(std::span(claims.lowest), MPI_MIN);
    ranks_.reduce(std::span(claims.highest), MPI_MAX);
    return claims;
  }

  void insert_uncontested() {
    const Claims claims = find_claims();
    std::vector<Index> own;
    std::vector<Index> contested;
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      if (claims.lowest[i] < claims.highest[i]) {
        contested.push_back(waiting_[i]);
      } else if (claims.cells[i] != no_index || claims.highest[i] < 0) {
        // All measure how far a point is that is near none.
        own.push_back(waiting_[i]);
      }
    }
    waiting_ = std::move(contested);
    std::vector<PointReceipt> receipts;
    passes_.run_alone([&](const StepOptions& step) -> StepResult {
      InsertOptions options = options_;
      options.step = step;
      InsertResult result = mesh_.part->insert(rows_of(points_, own), options);
      receipts = result.receipts.to_host();
      return {std::move(result.rounds), result.transfer};
    });
    for (std::size_t k = 0; k < receipts.size(); ++k) {
      const auto [vertex, status, distance] = receipts[k];
      if (vertex != no_index) vertex_ids_[own[k]] = mesh_.ids[vertex];
      statuses_[own[k]] = static_cast<std::int64_t>(status);
      distances_[own[k]] = distance;
    }
  }

  /// Cells only ever go to lower ranks, so this ends.
  void bring_together() {
    const Claims claims = find_claims();
    Piece own = mesh_.download();
    const std::vector<Index>& nodes = own.data.cells.nodes;
    // Counted down from the number of ranks, so that the greatest wins.
    std::vector<std::int64_t> wishes(own.data.vertices.size());
    for (std::size_t i = 0; i < waiting_.size(); ++i) {
      for (std::size_t k = 0; k < 4 && claims.cells[i] != no_index; ++k) {
        std::int64_t& wish = wishes[nodes[std::size_t{4} * claims.cells[i] + k]];
        wish = std::max(wish, ranks_.size() - claims.lowest[i]);
      }
    }
    mesh_.sharing().take_greatest(wishes);
    std::vector<std::int32_t> destinations(nodes.size() / 4, ranks_.rank());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      destinations[i / 4] = std::min(destinations[i / 4],
                                     ranks_.size() - static_cast<std::int32_t>(wishes[nodes[i]]));
    }
    passes_.move(std::move(own), destinations);
  }

  void write_receipts(InsertResult& result) {
    ranks_.reduce(std::span(vertex_ids_), MPI_MAX);
    ranks_.reduce(std::span(statuses_), MPI_MIN);
    ranks_.reduce(std::span(distances_), MPI_MIN);
    std::vector<PointReceipt> receipts;
    for (const Index vertex : find_ids(mesh_.ids, vertex_ids_)) {
      const std::size_t point = receipts.size();
      receipts.push_back({vertex, static_cast<PointStatus>(statuses_[point]), distances_[point]});
      ++result.status_counts.at(statuses_[point]);
    }
    result.receipts = in_context(mesh_.context, receipts);
  }

  Distribution& mesh_;
  Ranks& ranks_;
  const InsertOptions& options_;
  Passes passes_;
  std::vector<Point> points_;
  std::vector<Index> waiting_;
  double reach_;
  /// For each point, as far as this rank knows.
  std::vector<std::int64_t> vertex_ids_;
  std::vector<std::int64_t> statuses_;
  std::vector<double> distances_;
};

}  // namespace

InsertResult insert(Distribution& mesh, const MatrixView& points, const InsertOptions& options) {
  if (mesh.is_curved) throw InvalidInput("across ranks, a curved mesh takes no points");
  std::vector<Point> given =
      points_on_host(mesh.context, detail::with_columns(points, 3, "the points"));
  // For its refusal of a coordinate or of the distance, before anything has changed.
  if (!std::ranges::all_of(given, cpu::is_in_range) || !(options.snap_distance.value_or(0) >= 0))
    static_cast<void>(mesh.part->locate(given, options.snap_distance));
  return Insertion(mesh, std::move(given), options).run();
}

}  // namespace tetrefine::mpi
