#pragma once

// Results as Eigen matrices on the host. Eigen matrices need nothing to go in: they convert to
// `MatrixView`. Only code that includes this header needs Eigen.

#include <limits>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include "tetrefine/tetrefine.hpp"

namespace tetrefine {

template <Number T>
[[nodiscard]] Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> to_eigen(const Context& context,
                                                                        const MatrixView& values) {
  Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic> result(values.rows, values.columns);
  context.copy(values, result);
  return result;
}

/// The matrix that takes values on the old vertices to the new.
/// @throws TooLarge if `StorageIndex` cannot count its entries.
template <class StorageIndex = int>
[[nodiscard]] Eigen::SparseMatrix<double, Eigen::RowMajor, StorageIndex> prolongation(
    const Transfer& transfer) {
  const SparseRows rows = transfer.vertex_weights();
  const std::size_t entries = rows.weights.size();
  if (entries > static_cast<std::size_t>(std::numeric_limits<StorageIndex>::max())) {
    throw TooLarge("the prolongation needs a wider index type", 0);
  }
  Eigen::SparseMatrix<double, Eigen::RowMajor, StorageIndex> matrix(rows.offsets.size() - 1,
                                                                    rows.column_count);
  matrix.resizeNonZeros(static_cast<Eigen::Index>(entries));
  for (std::size_t i = 0; i < rows.offsets.size(); ++i) {
    matrix.outerIndexPtr()[i] = static_cast<StorageIndex>(rows.offsets[i]);
  }
  for (std::size_t k = 0; k < entries; ++k) {
    matrix.innerIndexPtr()[k] = static_cast<StorageIndex>(rows.columns[k]);
    matrix.valuePtr()[k] = rows.weights[k];
  }
  return matrix;
}

}  // namespace tetrefine
