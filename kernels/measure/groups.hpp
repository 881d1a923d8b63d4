#pragma once

// The groups that a user names, and the elements that they stand for.

#include <array>
#include <map>
#include <string>
#include <vector>

#include "kernels/mesh/device_mesh.hpp"

namespace tetrefine::BACKEND {

/// For each group that has elements, the values of `Label::tag` that they have.
using GroupLabels = std::map<std::int32_t, std::vector<Index>>;

/// Cells that are in no group count as group 0.
[[nodiscard]] GroupLabels groups_in_use(DeviceMesh& mesh, int dimension);

/// For each dimension, whether the elements of each label are chosen. Empty if none are.
using Selection = std::array<Buffer<Byte>, 4>;

/// What a number means if groups of several dimensions have it.
enum class SharedNumber { is_refused, means_cells };

/// All the groups of a name, or else the one of a number, such as "7" or "surface 7".
/// @throws InvalidInput if that has no element, or is ambiguous.
[[nodiscard]] Selection select_group(DeviceMesh& mesh, const std::string& wanted,
                                     SharedNumber shared_number);

/// The vertices of the chosen elements.
[[nodiscard]] Buffer<Simplex> selected_simplices(DeviceMesh& mesh, const Selection& selection);

}  // namespace tetrefine::BACKEND
