#include "common/records/number_index.hpp"

#include <algorithm>

namespace tetrefine::io {

NumberIndex::NumberIndex(const FileContext& file, std::span<const std::int64_t> numbers,
                         std::string_view noun) {
  if (numbers.empty()) return;
  // The table's size follows the count, so that one huge number costs nothing.
  const auto limit = static_cast<std::int64_t>(8 * numbers.size());
  const std::int64_t largest = std::clamp<std::int64_t>(std::ranges::max(numbers), 0, limit);
  small_.assign(static_cast<std::size_t>(largest) + 1, no_index);

  Index position = 0;
  for (const std::int64_t number : numbers) {
    Index& slot = is_small(number) ? small_[static_cast<std::size_t>(number)]
                                   : large_.try_emplace(number, no_index).first->second;
    if (slot != no_index) file.fail("two {}s have the number {}", noun, number);
    slot = position++;
  }
}

}  // namespace tetrefine::io
