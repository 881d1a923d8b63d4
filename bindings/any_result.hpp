#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine::bindings {

/// The result of a step of any kind. What only other kinds have is empty.
struct AnyResult : InsertResult {
  Array<Index> unmet_cells;
  Array<Index> held_cells;
  bool reached_max_cells = false;
  MetricFit fit;
  std::size_t sweeps = 0;
  Matrix metrics;
  Array<double> qualities;
  bool is_finished = false;

  /// It cannot fail, for the mesh has changed by now.
  template <class Result>
  void finish(Result result) noexcept {
    if constexpr (requires { result.receipts; }) receipts = result.receipts;
    if constexpr (requires { result.status_counts; }) status_counts = result.status_counts;
    if constexpr (requires { result.unmet_cells; }) unmet_cells = result.unmet_cells;
    if constexpr (requires { result.held_cells; }) held_cells = result.held_cells;
    if constexpr (requires { result.reached_max_cells; }) {
      reached_max_cells = result.reached_max_cells;
    }
    if constexpr (requires { result.fit; }) {
      fit = result.fit;
      sweeps = result.sweeps;
      metrics = result.metrics;
      qualities = result.qualities;
    }
    StepResult::operator=(std::move(result));
    is_finished = true;
  }

  /// One member of every receipt, as a column with gaps.
  [[nodiscard]] MatrixView vertices() const {
    return column<Index>(offsetof(PointReceipt, vertex));
  }
  [[nodiscard]] MatrixView statuses() const {
    return column<std::uint32_t>(offsetof(PointReceipt, status));
  }
  [[nodiscard]] MatrixView distances() const {
    return column<double>(offsetof(PointReceipt, distance));
  }

 private:
  template <class T>
  [[nodiscard]] MatrixView column(std::size_t offset) const {
    const auto* bytes = reinterpret_cast<const std::byte*>(receipts.data());
    const T* first = bytes ? reinterpret_cast<const T*>(bytes + offset) : nullptr;
    MatrixView view(first, receipts.size(), 1, receipts.location());
    view.row_stride = sizeof(PointReceipt) / sizeof(T);
    return view;
  }
};

}  // namespace tetrefine::bindings
