// What a step did: its figures, its receipts and its transfer.

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <utility>

#include "calls.hpp"

using namespace tetrefine;
using namespace tetrefine::c;

namespace {

static_assert(std::extent_v<decltype(tetrefine_step_figures::point_counts)> >= point_status_count);
static_assert(std::extent_v<decltype(tetrefine_step_figures::length_histogram)> ==
              std::tuple_size_v<MetricFit::Histogram>);
static_assert(TETREFINE_POINT_INTERIOR == static_cast<int>(PointStatus::interior) &&
              TETREFINE_POINT_FACE == static_cast<int>(PointStatus::face) &&
              TETREFINE_POINT_EDGE == static_cast<int>(PointStatus::edge) &&
              TETREFINE_POINT_MERGED == static_cast<int>(PointStatus::merged) &&
              TETREFINE_POINT_OUTSIDE == static_cast<int>(PointStatus::outside) &&
              TETREFINE_POINT_FAILED == static_cast<int>(PointStatus::failed));

const bindings::AnyResult& result_of(const tetrefine_step* step) {
  return required(step, "step")->result;
}

}  // namespace

void tetrefine_step_destroy(tetrefine_step* step) { delete step; }

tetrefine_status tetrefine_step_statistics(const tetrefine_step* step,
                                           tetrefine_step_figures* figures) {
  return guarded([&] {
    const bindings::AnyResult& result = result_of(step);
    tetrefine_step_figures known{.rounds = std::ssize(result.rounds),
                                 .cancelled = result.cancelled,
                                 .reached_max_cells = result.reached_max_cells,
                                 .sweeps = static_cast<int64_t>(result.sweeps),
                                 .unit_edges = result.fit.unit_edges(),
                                 .min_length = result.fit.length.min,
                                 .max_length = result.fit.length.max,
                                 .min_quality = result.fit.quality.min,
                                 .mean_quality = result.fit.quality.mean()};
    std::ranges::copy(result.status_counts, known.point_counts);
    std::ranges::copy(result.fit.length_histogram, known.length_histogram);
    write_struct(known, figures, "figures");
  });
}

tetrefine_status tetrefine_step_receipts(const tetrefine_step* step, tetrefine_view* vertices,
                                         tetrefine_view* statuses, tetrefine_view* distances) {
  return guarded([&] {
    store(vertices, lend(result_of(step).vertices()));
    store(statuses, lend(result_of(step).statuses()));
    store(distances, lend(result_of(step).distances()));
  });
}

tetrefine_status tetrefine_step_unmet_cells(const tetrefine_step* step, tetrefine_array** cells) {
  return produce(cells, [&] { return result_of(step).unmet_cells; });
}

tetrefine_status tetrefine_step_held_cells(const tetrefine_step* step, tetrefine_array** cells) {
  return produce(cells, [&] { return result_of(step).held_cells; });
}

tetrefine_status tetrefine_step_metric(const tetrefine_step* step, tetrefine_array** metrics,
                                       tetrefine_array** qualities) {
  return produce_arrays({metrics, qualities}, [&] {
    return arrays_of(result_of(step).metrics, result_of(step).qualities);
  });
}

tetrefine_status tetrefine_step_transfer(const tetrefine_step* step, tetrefine_domain domain,
                                         tetrefine_view old_values, tetrefine_array** new_values) {
  return produce(Together(step), new_values, [&] {
    const Transfer& transfer = result_of(step).transfer;
    const MatrixView values = read_view(old_values, "old_values");
    return read_domain(domain) == Domain::vertices ? transfer.vertex_values(values)
                                                   : transfer.cell_values(values);
  });
}

tetrefine_status tetrefine_step_vertex_map(const tetrefine_step* step, tetrefine_array** map) {
  return produce(map, [&] { return result_of(step).transfer.vertex_map(); });
}

tetrefine_status tetrefine_step_cell_parents(const tetrefine_step* step,
                                             tetrefine_array** parents) {
  return produce(Together(step), parents, [&] { return result_of(step).transfer.cell_parents(); });
}

tetrefine_status tetrefine_step_vertex_weights(const tetrefine_step* step,
                                               tetrefine_array** offsets, tetrefine_array** columns,
                                               tetrefine_array** weights) {
  return produce_arrays({offsets, columns, weights}, [&] {
    SparseRows rows = result_of(step).transfer.vertex_weights();
    return arrays_of(std::move(rows.offsets), std::move(rows.columns), std::move(rows.weights));
  });
}
