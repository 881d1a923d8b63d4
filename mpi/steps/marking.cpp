// The ranks search together for the last cell to mark, each halving its own sorted list.

#include <cmath>
#include <tuple>

#include "kernels/measure/fraction.hpp"
#include "mpi/parts/arrays.hpp"
#include "mpi/steps/steps.hpp"

namespace tetrefine::mpi {
namespace {

using detail::CellRank;

/// As on one rank.
bool comes_before(const CellRank& a, const CellRank& b) {
  return std::tie(a.value, a.centroid.z, a.centroid.y, a.centroid.x) >
         std::tie(b.value, b.centroid.z, b.centroid.y, b.centroid.x);
}

/// For each cell and for the end, the weight of those before. In fixed point, so that sums do not
/// depend on the ranks.
std::vector<std::uint64_t> running_weights(Ranks& ranks, const std::vector<CellRank>& cells,
                                           bool are_summed) {
  const double largest = ranks.max(cells.empty() || !are_summed ? 0 : cells.front().value);
  const auto share = [&](const CellRank& cell) { return largest > 0 ? cell.value / largest : 0; };
  double sum = 0;
  for (const CellRank& cell : cells) sum += share(cell);
  const double scale = std::ldexp(1.0, 60 - std::ilogb(std::max(1.0, ranks.sum(sum))));
  std::vector<std::uint64_t> before{0};
  for (const CellRank& cell : cells)
    before.push_back(before.back() +
                     static_cast<std::uint64_t>(are_summed ? std::ceil(share(cell) * scale) : 1));
  return before;
}

}  // namespace

Array<std::uint8_t> mark_largest(Distribution& mesh, const detail::ExpressionOrValues& values,
                                 double fraction, bool are_summed) {
  check_fraction(fraction);
  Ranks& ranks = *mesh.ranks;
  const std::vector<CellRank> cells = mesh.part->rank_cells(values, are_summed);
  std::vector<CellRank> sorted = cells;
  std::ranges::sort(sorted, comes_before);
  const std::vector<std::uint64_t> before = running_weights(ranks, sorted, are_summed);
  const std::uint64_t wanted = share_of(ranks.sum(before.back()), fraction);

  // The cells before `first` are marked, and those from `last` on are not.
  auto first = sorted.begin();
  auto last = sorted.end();
  while (true) {
    std::vector<CellRank> middles = joined(ranks.gather(
        first < last ? std::vector{first[(last - first) / 2]} : std::vector<CellRank>()));
    if (middles.empty()) break;
    std::ranges::sort(middles, comes_before);
    const auto [low, high] =
        std::equal_range(first, last, middles[middles.size() / 2], comes_before);
    const bool is_needed = ranks.sum(before[low - sorted.begin()]) < wanted;
    is_needed ? first = high : last = low;
  }
  std::vector<std::uint8_t> marks;
  marks.reserve(cells.size());
  for (const CellRank& cell : cells)
    marks.push_back(first == sorted.end() || comes_before(cell, *first) ? 1 : 0);
  return in_context(mesh.context, marks);
}

}  // namespace tetrefine::mpi
