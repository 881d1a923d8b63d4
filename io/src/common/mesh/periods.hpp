#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/files/file_context.hpp"

/// The motions of periods, and the comments that remember them:
///
///     period X Y Z     the shift
///     rotation A B C   three times, row by row, unless it is a plain shift
namespace tetrefine::io {

/// How far a motion may be off, as a share of the mesh's size. Some files have only six digits.
inline constexpr double motion_tolerance = 2e-6;

/// Whether it is finite, and neither stretches nor mirrors.
[[nodiscard]] bool is_rigid(const Period& period);

[[nodiscard]] std::string period_notes(const MeshData& mesh, std::string_view prefix,
                                       std::string_view separator = " ");

/// Takes notes of any kind, without their prefix. Throws if a period's are damaged.
[[nodiscard]] std::vector<Period> noted_periods(const FileContext& file,
                                                std::span<const std::string> notes);

/// Throws unless the periods that a file remembers are rigid.
void check_rigid(const FileContext& file, std::span<const Period> periods);

}  // namespace tetrefine::io
