#include "engine/transfer.hpp"

#include <algorithm>
#include <numeric>

#include "engine/backend.hpp"
#include "engine/storage.hpp"
#include "kernels/mesh/cell_statistics.hpp"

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
}

/// Appends a stage's rows, in terms of the old vertices.
void append_stage(SparseRows& rows, const VertexRows& stage) {
  const std::vector<Index> sources = stage.sources.to_host();
  const std::vector<double> weights = stage.weights.to_host();
  std::vector<Entry> entries;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (sources[i] != no_index) {
      const double weight = weights.empty() ? 1.0 / stage.width : weights[i];
      for (size_t k = rows.offsets[sources[i]]; k < rows.offsets[sources[i] + 1]; ++k) {
        entries.emplace_back(rows.columns[k], weight * rows.weights[k]);
      }
    }
    if ((i + 1) % stage.width == 0) {
      append_row(rows, entries);
      entries.clear();
    }
  }
}

class ResidentTransfer final : public detail::TransferBackend {
 public:
  ResidentTransfer(Device& device, TransferRecord record)
      : device_(device.shared_from_this()),
        parents_(std::make_shared<SharedBuffer<Index>>(device, std::move(record.cell_parents))),
        record_(std::move(record)) {}

  [[nodiscard]] Array<Index> cell_parents() const override { return Array<Index>(parents_); }

  [[nodiscard]] Summary children_per_parent() const override {
    return count_children(*device_, parents_->buffer(), record_.old_cell_count);
  }

  [[nodiscard]] SparseRows vertex_weights() const override {
    const size_t old = record_.old_vertex_count;
    SparseRows rows{std::vector<size_t>(old + 1), std::vector<Index>(old),
                    std::vector<double>(old, 1)};
    std::iota(rows.offsets.begin(), rows.offsets.end(), 0);
    std::iota(rows.columns.begin(), rows.columns.end(), 0);
    for (const VertexRows& stage : record_.vertex_stages) append_stage(rows, stage);
    return rows;
  }

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<const SharedBuffer<Index>> parents_;
  TransferRecord record_;
};

}  // namespace

Transfer publish(Device& device, TransferRecord record) {
  device.synchronize();
  return Transfer(std::make_shared<ResidentTransfer>(device, std::move(record)));
}

}  // namespace tetrefine::BACKEND
