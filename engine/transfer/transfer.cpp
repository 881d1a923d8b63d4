// A transfer replays the journal of a step on the caller's values.

#include "engine/transfer/transfer.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/storage.hpp"
#include "engine/transfer/vertex_weights.hpp"
#include "kernels/fields/remap.hpp"
#include "kernels/query/cell_statistics.hpp"
#include "kernels/round/settle.hpp"

namespace tetrefine::BACKEND {
namespace {

Attributes copy_values(Device& device, const MatrixView& values, size_t count, const char* items) {
  Attributes attributes(device, count);
  attributes.fields().push_back(copy_field(device, values, count, items, "the old values"));
  return attributes;
}

Attributes replay_on_vertices(Device& device, const Journal& journal, Attributes values) {
  size_t most = values.count();
  for (const VertexChange& change : journal.vertex_changes) most += change.appended_count();
  for (const VertexChange& change : journal.vertex_changes) {
    if (change.appended_count() > 0) values.reserve(most);
    change.apply_to(device, values);
  }
  return values;
}

Buffer<Index> map_old_vertices(Device& device, const Journal& journal) {
  // The old vertices that are left stay the first.
  Buffer<Index> left = sequence(device, journal.old_vertex_count);
  for (const VertexChange& change : journal.vertex_changes) {
    if (change.kept.empty()) continue;
    const Span<const Index> kept = change.kept.view();
    const size_t count = left.size();
    const Index first_new = find_first(device, "vertex map", kept.size(),
                                       [=] DEVICE(Index i) { return kept[i] >= count; });
    left = gather(device, left.view(), kept.subspan(0, std::min<size_t>(first_new, kept.size())));
  }
  Buffer<Index> result = inverse_of(device, left.view(), journal.old_vertex_count);
  if (journal.stand_ins.empty()) return result;
  return gather(device, result.view(), journal.stand_ins.view());
}

class ResidentTransfer final : public OnDevice<detail::TransferBackend> {
 public:
  using OnDevice::OnDevice;

  /// Apart from the constructor, so that nothing can fail once the mesh gives up its journal.
  void take(DeviceMesh& mesh) {
    if (mesh.journal->records_cell_weights && !mesh.journal->only_splits_cells)
      new_cells_ = copy_shapes(mesh);
    device().synchronize();
    journal_ = *std::exchange(mesh.journal, std::nullopt);
    parents_->buffer() = std::move(mesh.cell_attributes[Label::parent]);
    journal_.old_values.clear();
    if (new_cells_) return;
    journal_.old_cells.reset();
    journal_.old_pieces = {};
  }

  [[nodiscard]] Matrix vertex_values(const MatrixView& old_values) const override {
    Attributes values = replay_on_vertices(
        device(), journal_,
        copy_values(device(), old_values, journal_.old_vertex_count, "old vertices"));
    return publish(device(), std::move(values.fields()[0]), old_values.scalar);
  }

  [[nodiscard]] Matrix cell_values(const MatrixView& old_values) const override {
    if (journal_.old_cell_count == 0)
      throw InvalidInput("a cloud has no cells to take values from");
    const Attributes old = copy_values(device(), old_values, journal_.old_cell_count, "old cells");
    Attributes values = old.gathered(parents_->buffer().view());
    if (!journal_.only_splits_cells && old.has_real_fields()) {
      remap_field(old.fields()[0], values.fields()[0]);
    }
    return publish(device(), std::move(values.fields()[0]), old_values.scalar);
  }

  [[nodiscard]] Array<Index> vertex_map() const override {
    return publish(device(), map_old_vertices(device(), journal_));
  }

  [[nodiscard]] Array<Index> cell_parents() const override {
    return detail::Maker::make<Array<Index>>(parents_);
  }

  [[nodiscard]] Summary children_per_parent() const override {
    return count_children(device(), parents_->buffer(), journal_.old_cell_count);
  }

  [[nodiscard]] SparseRows vertex_weights() const override {
    return compose_vertex_weights(journal_);
  }

 private:
  void remap_field(const DeviceField& from, DeviceField& to) const {
    if (!new_cells_) {
      throw InvalidInput(
          {"this step replaced cells, so real cell values can follow it only if it "
           "is run with ",
           "record_cell_weights", ""});
    }
    remap(device(), journal_, *new_cells_, parents_->buffer().view(),
          {{std::get<DeviceField::Reals>(from.values).data(),
            std::get<DeviceField::Reals>(to.values).data(), from.width}});
  }

  Journal journal_;
  std::optional<CellShapes> new_cells_;
  std::shared_ptr<SharedBuffer<Index>> parents_ =
      std::make_shared<SharedBuffer<Index>>(device(), Buffer<Index>());
};

}  // namespace

Transfer take_transfer(DeviceMesh& mesh) {
  settle(mesh);
  const auto transfer = std::make_shared<ResidentTransfer>(mesh.device);
  transfer->take(mesh);
  return detail::Maker::make<Transfer>(transfer);
}

}  // namespace tetrefine::BACKEND
