#pragma once

// Copies between matrices of any place, layout and type.

#include <string>

#include "engine/arrays/matrix_shape.hpp"
#include "kernels/device/device.hpp"

namespace tetrefine::BACKEND {

inline constexpr Location own_location = is_cuda ? Location::device : Location::host;

/// Throws `InvalidInput` if the matrix's address cannot be right.
void check_address(const Device& device, const MatrixView& view, const std::string& name);

/// What becomes of the largest `uint32` in a signed type.
enum class LargestIndex { is_a_number, is_minus_one };

/// The two have one shape, and their addresses have been checked.
/// @throws InvalidInput, with `name`, if reals would become integers or an integer does not fit.
void copy_entries(Device& device, const MatrixView& from, const MatrixSpan& to,
                  const std::string& name, LargestIndex largest = LargestIndex::is_a_number);

/// See `Context::copy`.
void copy_for_caller(Device& device, const MatrixView& from, const MatrixSpan& to);

}  // namespace tetrefine::BACKEND
