#include "kernels/measure/marking.hpp"

#include "kernels/device/words.hpp"
#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"
#include "kernels/measure/formula.hpp"
#include "kernels/measure/fraction.hpp"
#include "kernels/parallel/reduce.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE Site site_of(const MeshView& mesh, Index cell) {
  const Tetrahedron tet = in_coordinate_order(mesh.tetrahedron(cell));
  return {centroid(tet), cell, fabs(volume(tet))};
}

/// Of a point field: the mean of its reals at the corners, or the largest of its integers.
DEVICE double value_in_cell(const MeshView& mesh, Index cell, const FieldView& field, Index k) {
  const Simplex vertices = mesh.cells[cell].vertices;
  const Four<double> ascending =
      sorted_by(Four<double>{field.at(vertices[0], k), field.at(vertices[1], k),
                             field.at(vertices[2], k), field.at(vertices[3], k)},
                [](double a, double b) { return a < b; });
  if (field.reals == nullptr) return ascending[3];
  return 0.25 * ((ascending[0] + ascending[1]) + (ascending[2] + ascending[3]));
}

Buffer<double> evaluate_on_cells(DeviceMesh& mesh, const std::string& text) {
  Formula formula(mesh, text, Domain::cells);
  const FormulaView bound = formula.view();
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "values", view.cells.size(), [=] DEVICE(Index cell) {
    return bound.at(site_of(view, cell), [&](const FieldView& field, Index component) {
      return value_in_cell(view, cell, field, component);
    });
  });
}

Buffer<double> cell_values(DeviceMesh& mesh, const CellValues& given, bool are_summed = false) {
  const double least = are_summed ? 0 : -infinity;
  const double most = are_summed ? std::numeric_limits<double>::max() : infinity;
  const char* demand = are_summed ? "finite and not negative" : "a number";
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const auto* text = std::get_if<std::string>(&given);
  Buffer<double> result = text != nullptr ? evaluate_on_cells(mesh, *text)
                                          : copy_of(device, std::get<Span<const double>>(given));
  const Span<const double> values = result.view();
  const Index stray = find_first(device, "values", values.size(), [=] DEVICE(Index cell) {
    return !(values[cell] >= least && values[cell] <= most);
  });
  if (stray == no_index) return result;
  const Point place = tabulate<Point>(device, "values", 1, [=] DEVICE(Index /*only*/) {
                        return site_of(view, stray).position;
                      }).read(0);
  throw InvalidInput((text != nullptr ? "'" + *text + "'" : "the value") + " is " +
                     in_words(result.read(stray)) + " in cell " + std::to_string(stray) + " at " +
                     in_words(place) + ", but must be " + demand);
}

/// An integer that is lower for a larger value.
DEVICE Word descending_key(double value) {
  const auto bits = bits_as<Word>(value == 0 ? 0.0 : value);
  return (bits >> 63) != 0 ? bits : bits ^ (~Word{0} >> 1);
}

template <class Value>
void sort_descending(Device& device, Buffer<Index>& cells, Value value_of) {
  const Span<const Index> given = cells.view();
  Buffer<Word> keys = tabulate<Word>(device, "rank keys", given.size(), [=] DEVICE(Index i) {
    return descending_key(value_of(given[i]));
  });
  sort_by_key(device, keys, cells, 64);
}

Buffer<Index> rank_cells(Device& device, Span<const double> values) {
  Buffer<Index> ranked = sequence(device, values.size());
  sort_descending(device, ranked, [=] DEVICE(Index cell) -> double { return values[cell]; });
  return ranked;
}

/// Ranks at least the `count` best cells. A sample tells which of the others can be left out.
Buffer<Index> rank_best_cells(Device& device, const Buffer<double>& all_values, size_t count) {
  constexpr size_t stride = 61;
  const Span<const double> values = all_values.view();
  const size_t margin = 2 * count / stride + 64;
  if (2 * margin > values.size() / stride) return rank_cells(device, values);
  const Buffer<double> sample =
      tabulate<double>(device, "rank keys", values.size() / stride,
                       [=] DEVICE(Index i) { return values[stride * i]; });
  const double least = sample.read(rank_cells(device, sample.view()).read(margin));
  Buffer<Index> ranked = select(device, "rank keys", values.size(),
                                [=] DEVICE(Index cell) { return values[cell] >= least; });
  if (ranked.size() < count) return rank_cells(device, values);
  sort_descending(device, ranked, [=] DEVICE(Index cell) -> double { return values[cell]; });
  return ranked;
}

/// Marks the first `count` ranked cells. Among those that tie with the last, position decides.
Buffer<Byte> mark_first(DeviceMesh& mesh, const Buffer<double>& all_values,
                        const Buffer<Index>& ranked, size_t count) {
  Device& device = mesh.device;
  if (count == 0) return zeros<Byte>(device, all_values.size());
  const Span<const double> values = all_values.view();
  const double threshold = all_values.read(ranked.read(count - 1));
  Buffer<Byte> result = tabulate<Byte>(device, "mark", values.size(),
                                       [=] DEVICE(Index cell) { return values[cell] > threshold; });

  Buffer<Index> ties = select(device, "ties", values.size(),
                              [=] DEVICE(Index cell) { return values[cell] == threshold; });
  const MeshView view = mesh.view();
  for (int axis = 0; axis < 3; ++axis) {
    sort_descending(device, ties, [=] DEVICE(Index cell) -> double {
      return coordinate(site_of(view, cell).position, axis);
    });
  }
  const Span<const Index> order = ranked.view();
  const Index above = find_first(device, "ties", count,
                                 [=] DEVICE(Index i) { return values[order[i]] == threshold; });
  const Span<const Index> tied = ties.view();
  const Span<Byte> marks = result.span();
  for_each(device, "mark", count - above, [=] DEVICE(Index i) { marks[tied[i]] = 1; });
  return result;
}

}  // namespace

Buffer<Byte> mark_where(DeviceMesh& mesh, const std::string& condition) {
  const Buffer<double> found = cell_values(mesh, condition);
  const Span<const double> values = found.view();
  return tabulate<Byte>(mesh.device, "mark", values.size(),
                        [=] DEVICE(Index cell) { return values[cell] != 0; });
}

Buffer<Byte> mark_top(DeviceMesh& mesh, const CellValues& value, double fraction) {
  check_fraction(fraction);
  const Buffer<double> values = cell_values(mesh, value);
  const size_t count = share_of(values.size(), fraction);
  return mark_first(mesh, values, rank_best_cells(mesh.device, values, count), count);
}

Buffer<Byte> mark_bulk(DeviceMesh& mesh, const CellValues& value, double fraction) {
  check_fraction(fraction);
  Device& device = mesh.device;
  const Buffer<double> found = cell_values(mesh, value, /*are_summed=*/true);
  const Buffer<Index> ranked = rank_cells(device, found.view());
  const Span<const double> values = found.view();
  const Span<const Index> order = ranked.view();
  const double largest = found.read(ranked.read(0));
  if (largest == 0) return zeros<Byte>(device, values.size());

  // Running sums in fixed point, since floating-point scans vary from run to run.
  const auto share = [=] DEVICE(Index i) -> Tally { return Tally::of(values[order[i]] / largest); };
  const double scale = 0x1p62 / reduce<Tally>(device, "bulk", order.size(), share).sum;
  const auto sums = lay_out<Word>(device, "bulk", order.size(),
                                  [=] DEVICE(Index i) { return ceil(share(i).sum * scale); });
  const Word wanted = share_of(sums.total, fraction);
  const Span<const Word> before = sums.starts.view();
  const Index count = find_first(device, "bulk", before.size(),
                                 [=] DEVICE(Index i) { return before[i] >= wanted; });
  return mark_first(mesh, found, ranked, count);
}

Ranking ranking_of(DeviceMesh& mesh, const CellValues& value, bool are_summed) {
  Buffer<double> values = cell_values(mesh, value, are_summed);
  const MeshView view = mesh.view();
  Buffer<Point> centroids =
      tabulate<Point>(mesh.device, "values", view.cells.size(),
                      [=] DEVICE(Index cell) { return site_of(view, cell).position; });
  return {std::move(values), std::move(centroids)};
}

}  // namespace tetrefine::BACKEND
