#include "common/mesh/element_numbers.hpp"

#include <algorithm>

#include "common/mesh/blocks.hpp"
#include "common/records/number_index.hpp"

namespace tetrefine::io {

ElementNumbers::ElementNumbers(const MeshData& mesh, std::int64_t limit)
    : numbers_(block_count(mesh)) {
  if (!mesh.provenance.numbers_are_positions) keep_own(mesh);
  std::int64_t lacking = 0;
  for (int block = 0; block < block_count(mesh); ++block) {
    numbers_[block].resize(count_of(mesh, block));
    lacking += std::ranges::count(numbers_[block], 0);
  }
  are_lost_ = highest_ > limit - lacking;
  if (are_lost_) highest_ = 0;
  for (const int block : blocks_in(mesh, {0, 1, 2, 3})) {
    for (std::int64_t& number : numbers_[block]) {
      if (number == 0 || are_lost_) number = ++highest_;
    }
  }
}

/// Leaves 0 for an element that cannot keep its number.
void ElementNumbers::keep_own(const MeshData& mesh) {
  std::size_t count = 0;
  for (int block = 0; block < block_count(mesh); ++block) count += count_of(mesh, block);
  NumberSet taken(count);
  highest_ = mesh.provenance.highest_element_number;
  for (const int block : blocks_in(mesh, {3, 2, 1, 0})) {
    numbers_[block] = elements_of(mesh, block).numbers;
    for (std::int64_t& number : numbers_[block]) {
      if (number < 1 || !taken.insert(number)) number = 0;
      highest_ = std::max(highest_, number);
    }
  }
}

}  // namespace tetrefine::io
