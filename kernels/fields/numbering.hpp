#pragma once

// Numbers for new items: of nodes and elements in files, and in fields of ids.

#include "kernels/device/buffer.hpp"
#include "tetrefine/mesh_data.hpp"

namespace tetrefine::BACKEND {

[[nodiscard]] std::int64_t highest_of(Device& device, Span<const std::int64_t> numbers,
                                      std::int64_t at_least);

/// Numbers the items whose `old` is 0, in their order, on from `highest`, and raises that.
/// @throws InvalidInput if the numbers run out; `what` names them.
void number_new_items(Device& device, Span<const Index> old, Span<std::int64_t> numbers,
                      std::int64_t& highest, const std::string& what);

/// The same where the others take theirs from `given`, at their position from 1.
[[nodiscard]] Buffer<std::int64_t> carry_numbers(Device& device, Span<const Index> positions,
                                                 const std::vector<std::int64_t>& given,
                                                 std::int64_t& highest, const std::string& what);

}  // namespace tetrefine::BACKEND
