#include "engine/api/stepper.hpp"

#include "engine/transfer/transfer.hpp"
#include "kernels/constraints/freezing.hpp"
#include "kernels/fields/kinds.hpp"
#include "kernels/fields/remap.hpp"
#include "kernels/round/settle.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

Transfer Stepper::join(const std::function<void()>& calls, bool records_cell_weights) {
  begin(Work::replaces, records_cell_weights);
  const Raised joining(*this, is_joining_);
  calls();
  return end();
}

Transfer Stepper::recover_transfer() {
  salvage_transfer();
  if (unrecovered_) return *std::exchange(unrecovered_, std::nullopt);
  start_journal(mesh_);
  return take_transfer(mesh_);
}

void Stepper::shut_out(const std::function<void()>& call) {
  is_shut_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> opener(&is_shut_, [](bool* flag) { *flag = false; });
  call();
}

DeviceMesh& Stepper::readable() {
  if (is_shut_)
    throw InvalidInput("a mesh cannot be used from within its function to project with");
  if (!stamp_ || *stamp_ != mesh_.revision) {
    if (stamp_) outdate_diagnostics(mesh_);
    snapshot_.reset();
    stamp_ = std::make_shared<const Word>(mesh_.revision);
  }
  if (is_settled(mesh_) && !ledger_ && !full_lists_) return mesh_;
  // A step that failed may have left the mesh unsettled. One that is running must find it so.
  if (!is_in_step()) {
    finish();
  } else if (!snapshot_) {
    DeviceMesh copy = settled_copy(mesh_);
    if (ledger_) ledger_->close(copy);
    snapshot_.emplace(std::move(copy));
  }
  mesh_.device.synchronize();
  return is_in_step() ? *snapshot_ : mesh_;
}

DeviceMesh& Stepper::changeable() {
  if (is_operating_)
    throw InvalidInput("a mesh cannot be changed from within one of its own steps");
  if (is_joining_) {
    throw InvalidInput(
        "within in_one_step, a mesh can only be read, inserted into, refined, "
        "coarsened, improved and adapted");
  }
  return readable();
}

void Stepper::begin(Work work, bool records_cell_weights) {
  salvage_transfer();
  full_lists_ = thin_full_lists(mesh_);
  if (full_lists_) find_boundary_labels(mesh_);
  find_frozen(mesh_);
  start_journal(mesh_);
  // After welding or renumbering the elements are the old ones, so those need no ledger.
  if (work != Work::relabels) ledger_ = Ledger::open(mesh_, work == Work::keeps);
  if (work == Work::replaces || work == Work::adapts)
    prepare_remapping(mesh_, records_cell_weights, /*copies_cells=*/work == Work::replaces);
}

Buffer<Index> Stepper::begin_part() {
  settle(mesh_);
  return sequence(mesh_.device, mesh_.cells.size());
}

Transfer Stepper::end() {
  finish();
  return take_transfer(mesh_);
}

void Stepper::finish() {
  settle(mesh_);
  if (ledger_) ledger_->close(mesh_);
  ledger_.reset();
  mesh_.frozen = {};
  if (full_lists_ && mesh_.revision == 0) full_lists_->apply(mesh_);
  full_lists_.reset();
}

/// Keeps what a step that threw had done.
void Stepper::salvage_transfer() {
  const std::optional<Journal>& journal = changeable().journal;
  if (journal && journal->old_revision != mesh_.revision) unrecovered_ = take_transfer(mesh_);
}

}  // namespace tetrefine::BACKEND
