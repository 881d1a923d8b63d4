#pragma once

// Rounds treat every field as plain. A ledger notes how the mesh stood before a step, and
// afterwards sets right what needs more: numbers, ids, boundary labels and extensive fields.

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "kernels/fields/boundary_labels.hpp"
#include "kernels/fields/extensive.hpp"

namespace tetrefine::BACKEND {

class Ledger {
 public:
  /// Nothing if the mesh needs none. The mesh must have a journal. If this throws, it is as it was.
  /// A step that keeps the cells sets the extensive fields itself.
  [[nodiscard]] static std::optional<Ledger> open(DeviceMesh& mesh, bool keeps_cells = false);

  /// For the mesh after the step, or a copy from its middle, once settled. If it throws, it can be
  /// called again.
  void close(DeviceMesh& mesh) const;

 private:
  /// The vertices, or the elements of one dimension.
  struct Items {
    size_t field_count = 0;
    /// Their `Label::first_position`, which the rounds need not carry.
    Buffer<Index> positions;
    /// The vertices of elements that have numbers or ids.
    Buffer<Simplex> elements;
  };

  Ledger() = default;

  [[nodiscard]] Items& before(int dimension) { return before_.at(dimension - of_vertices); }
  [[nodiscard]] const Items& before(int dimension) const {
    return before_.at(dimension - of_vertices);
  }

  void note(DeviceMesh& mesh);
  void renumber(DeviceMesh& mesh) const;
  void tidy(DeviceMesh& mesh) const;

  Word revision_ = 0;
  bool keeps_cells_ = false;
  std::array<Items, 5> before_;
  std::vector<std::shared_ptr<const OtherCells>> others_;
  /// By whether they are on vertices, and by name: elements of all dimensions share their ids.
  std::map<std::pair<bool, std::string>, std::int64_t> highest_ids_;
  std::vector<Spread> spreads_;
  std::vector<InnerLabels> inner_labels_;
};

}  // namespace tetrefine::BACKEND
