#pragma once

// What comes before and after the operations of a step, and when a mesh may be read or changed.

#include <functional>
#include <memory>
#include <optional>

#include "kernels/fields/full_lists.hpp"
#include "kernels/fields/ledger.hpp"
#include "tetrefine/transfer.hpp"

namespace tetrefine::BACKEND {

class Stepper {
 public:
  /// What a step may do to the cells. One that adapts replaces them, and keeps the old ones itself.
  enum class Work { keeps, splits, replaces, adapts, relabels };
  /// It is the same object for as long as the mesh is the same.
  using Stamp = std::shared_ptr<const Word>;

  explicit Stepper(DeviceMesh& mesh) : mesh_(mesh) {}

  /// Makes a step of `operate()`, and gives its result the transfer. Within `join` it is only a
  /// part of that step.
  template <class Operate>
  std::invoke_result_t<Operate> run(Work work, bool records_cell_weights, Operate operate) {
    const bool is_part = is_joining_ && !is_operating_;
    if (!is_part) begin(work, records_cell_weights);
    // The call's arguments may be views of it.
    const std::optional<DeviceMesh> lent = std::exchange(snapshot_, std::nullopt);
    const Raised operating(*this, is_operating_);
    const StepColumn<Index> starts(mesh_.cell_attributes[Label::start],
                                   is_part ? begin_part() : Buffer<Index>());
    auto result = operate();
    if (!is_part) result.transfer = end();
    return result;
  }

  /// See `Mesh::in_one_step`.
  [[nodiscard]] Transfer join(const std::function<void()>& calls, bool records_cell_weights);
  [[nodiscard]] Transfer recover_transfer();

  /// Runs code of the caller's at a time when the mesh can be neither read nor changed.
  void shut_out(const std::function<void()>& call);

  /// The mesh as a caller is to see it: within a step, a settled copy if need be.
  [[nodiscard]] DeviceMesh& readable();
  /// The same, for work that may move its buffers.
  /// @throws InvalidInput within a round.
  [[nodiscard]] DeviceMesh& at_rest() { return is_operating_ ? changeable() : readable(); }
  /// @throws InvalidInput within a step.
  DeviceMesh& changeable();
  /// As of the last call of those.
  [[nodiscard]] const Stamp& stamp() const { return stamp_; }
  [[nodiscard]] bool has_hidden_fields() const { return ledger_.has_value(); }

 private:
  /// Holds a flag up, and then drops the snapshot that readers had meanwhile.
  struct Raised {
    Stepper& stepper;
    bool& flag;

    Raised(Stepper& owner, bool& raised) : stepper(owner), flag(raised) { flag = true; }
    Raised(const Raised&) = delete;
    Raised& operator=(const Raised&) = delete;
    ~Raised() {
      flag = false;
      stepper.snapshot_.reset();
    }
  };

  [[nodiscard]] bool is_in_step() const { return is_operating_ || is_joining_; }
  void begin(Work work, bool records_cell_weights);
  /// Returns the `Label::start` of the cells.
  [[nodiscard]] Buffer<Index> begin_part();
  [[nodiscard]] Transfer end();
  void finish();
  void salvage_transfer();

  DeviceMesh& mesh_;
  bool is_operating_ = false;
  bool is_joining_ = false;
  bool is_shut_ = false;
  /// From the start of a step until it is finished.
  std::optional<Ledger> ledger_;
  /// They come back if the step changes nothing.
  std::optional<ListExchange> full_lists_;
  std::optional<Transfer> unrecovered_;
  Stamp stamp_;
  std::optional<DeviceMesh> snapshot_;
};

}  // namespace tetrefine::BACKEND
