#include "engine/transfer/vertex_weights.hpp"

#include <algorithm>
#include <numeric>

namespace tetrefine::BACKEND {
namespace {

using Entry = std::pair<Index, double>;

/// Appends a row, with the entries of each column summed.
void append_row(SparseRows& rows, std::vector<Entry>& entries) {
  std::sort(entries.begin(), entries.end());
  for (size_t i = 0; i < entries.size();) {
    const Index column = entries[i].first;
    double weight = 0;
    for (; i < entries.size() && entries[i].first == column; ++i) weight += entries[i].second;
    if (weight == 0) continue;
    rows.columns.push_back(column);
    rows.weights.push_back(weight);
  }
  rows.offsets.push_back(rows.columns.size());
  entries.clear();
}

/// Every row that a vertex has had, in terms of the old vertices.
class RowHistory {
 public:
  explicit RowHistory(size_t old)
      : rows_{std::vector<size_t>(old + 1), std::vector<Index>(old), std::vector<double>(old, 1),
              old},
        latest_(old) {
    std::iota(rows_.offsets.begin(), rows_.offsets.end(), 0);
    std::iota(rows_.columns.begin(), rows_.columns.end(), 0);
    std::iota(latest_.begin(), latest_.end(), 0);
  }

  void apply(const VertexChange& change) {
    if (!change.kept.empty()) return keep(change.kept.to_host());
    const std::vector<Index> sources = change.rows.sources.to_host();
    const std::vector<double> weights = change.rows.weights.to_host();
    const std::vector<Index> moved = change.moved.to_host();
    const size_t width = change.rows.width;
    const size_t first_row = rows_.offsets.size() - 1;
    for (size_t row = 0; row < change.rows.size(); ++row) {
      for (size_t i = row * width; i < (row + 1) * width; ++i) {
        if (sources[i] == no_index) continue;
        add_entries(sources[i], weights.empty() ? 1 / static_cast<double>(width) : weights[i]);
      }
      append_row(rows_, entries_);
    }
    if (change.replaces_all) latest_.clear();
    for (size_t row = 0; row < change.rows.size(); ++row)
      (moved.empty() ? latest_.emplace_back() : latest_[moved[row]]) = first_row + row;
  }

  /// The latest row of each vertex.
  [[nodiscard]] SparseRows take() {
    if (latest_.size() + 1 == rows_.offsets.size() && std::ranges::is_sorted(latest_))
      return std::move(rows_);
    SparseRows result{.column_count = rows_.column_count};
    for (size_t vertex = 0; vertex < latest_.size(); ++vertex) {
      add_entries(vertex, 1);
      append_row(result, entries_);
    }
    return result;
  }

 private:
  void keep(const std::vector<Index>& kept) {
    std::vector<size_t> rows(kept.size());
    for (size_t i = 0; i < kept.size(); ++i) rows[i] = latest_[kept[i]];
    latest_ = std::move(rows);
  }

  void add_entries(size_t vertex, double weight) {
    for (size_t k = rows_.offsets[latest_[vertex]]; k < rows_.offsets[latest_[vertex] + 1]; ++k) {
      entries_.emplace_back(rows_.columns[k], weight * rows_.weights[k]);
    }
  }

  SparseRows rows_;
  std::vector<size_t> latest_;
  std::vector<Entry> entries_;
};

}  // namespace

SparseRows compose_vertex_weights(const Journal& journal) {
  RowHistory history(journal.old_vertex_count);
  for (const VertexChange& change : journal.vertex_changes) history.apply(change);
  return history.take();
}

}  // namespace tetrefine::BACKEND
