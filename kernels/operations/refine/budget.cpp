#include "kernels/operations/refine/budget.hpp"

#include "kernels/mesh/part.hpp"
#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// How many cells that can still be split have each urgency.
std::vector<double> count_urgencies(Device& device, Span<const Urgency> urgencies,
                                    BisectionView state) {
  // Several tables, or all threads would wait for the same few counters.
  const auto tables = static_cast<Index>(std::clamp<size_t>(urgencies.size() >> 16, 1, 16));
  Buffer<Index> counters = zeros<Index>(device, size_t{tables} * urgency_count);
  const Span<Index> counts = counters.span();
  for_each(device, "budget", urgencies.size(), [=] DEVICE(Index cell) {
    if (urgencies[cell] == 0 || state.edges[cell] == BisectionView::stuck) return;
    atomic_add(counts[scramble(cell / 1024) % tables * urgency_count + urgencies[cell]], 1);
  });
  const std::vector<Index> parts = counters.to_host();
  std::vector<double> totals(urgency_count);
  for (size_t i = 0; i < parts.size(); ++i) totals[i % urgency_count] += parts[i];
  return totals;
}

/// For each urgency, about how many cells it adds to bring all cells under it.
std::vector<double> forecast_growth(const std::vector<double>& counts) {
  // A cell that is just too long is halved, and so is a neighbour.
  constexpr double cells_at_threshold = 3;
  std::vector<double> growth(urgency_count);
  double cells = 0;
  double cubes = 0;
  for (Word urgency = urgency_count - 1; urgency > 0; --urgency) {
    const auto excess = bits_as<double>(bits_as<Word>(1.0) + ((urgency - 1) << urgency_shift));
    const double cube = excess * excess * excess;
    cells += counts[urgency];
    cubes += counts[urgency] * cube;
    growth[urgency] = cells_at_threshold * cubes / cube - cells;
  }
  return growth;
}

void want_urgent_cells(Device& device, const CellSet& cells, Span<const Urgency> urgencies,
                       Urgency threshold, BisectionView state) {
  for_each(device, "budget", cells.size(), [=] DEVICE(Index i) {
    const Index cell = cells[i];
    state.set(cell, state.edges[cell],
              urgencies[cell] >= threshold && state.edges[cell] != BisectionView::stuck);
  });
}

}  // namespace

Span<Urgency> Budget::urgencies() {
  urgencies_.reserve(mesh_.cells.capacity());
  urgencies_.resize(mesh_.cells.size());
  return urgencies_.span();
}

void Budget::hold_back(const CellSet& cells, BisectionView state) {
  want_urgent_cells(mesh_.device, cells, urgencies_.view(), threshold_, state);
}

void Budget::revise(BisectionView state) {
  if (cells_in_all_parts(mesh_) < next_plan_at_) return;
  const Urgency before = threshold_;
  plan(state);
  if (threshold_ != before) hold_back(CellSet::all(mesh_.cells.size()), state);
}

bool Budget::release(BisectionView state) {
  if (threshold_ == 1 || !plan(state)) return false;
  hold_back(CellSet::all(mesh_.cells.size()), state);
  return true;
}

bool Budget::plan(BisectionView state) {
  next_plan_at_ = 2 * cells_in_all_parts(mesh_);
  std::vector<double> counts = count_urgencies(mesh_.device, urgencies_.view(), state);
  if (mesh_.is_in_step()) mesh_.peers->sum(counts);
  const std::vector<double> growth = forecast_growth(counts);
  const auto cells = static_cast<double>(cells_in_all_parts(mesh_));
  const auto budget = static_cast<double>(max_cells_);
  // Half of what is left, since the forecast is rough, but the stages must not dwindle for ever.
  double allowance = std::max((budget - cells) / 2, budget / 32);
  if (growth[1] > allowance) allowance = std::min(allowance, 2 * cells);
  threshold_ = 1;
  while (growth[threshold_] > allowance && threshold_ + 1U < urgency_count &&
         growth[threshold_ + 1] > 0)
    ++threshold_;
  return growth[1] > 0;
}

}  // namespace tetrefine::BACKEND
