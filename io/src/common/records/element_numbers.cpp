#include "common/records/element_numbers.hpp"

#include <algorithm>

#include "common/records/number_index.hpp"

namespace tetrefine::io {

ElementNumbers::ElementNumbers(const MeshData& mesh, std::int64_t limit) {
  if (!mesh.provenance.numbers_are_positions) keep_own(mesh);
  std::int64_t lacking = 0;
  for (int dimension = 0; dimension <= 3; ++dimension) {
    numbers_.at(dimension).resize(mesh.element_count(dimension));
    lacking += std::ranges::count(numbers_.at(dimension), 0);
  }
  are_lost_ = highest_ > limit - lacking;
  if (are_lost_) highest_ = 0;
  for (std::vector<std::int64_t>& numbers : numbers_) {
    for (std::int64_t& number : numbers) {
      if (number == 0 || are_lost_) number = ++highest_;
    }
  }
}

/// Leaves 0 for an element that cannot keep its number.
void ElementNumbers::keep_own(const MeshData& mesh) {
  std::size_t count = 0;
  for (int dimension = 0; dimension <= 3; ++dimension) count += mesh.element_count(dimension);
  NumberSet taken(count);
  highest_ = mesh.provenance.highest_element_number;
  for (int dimension = 3; dimension >= 0; --dimension) {
    numbers_.at(dimension) = mesh.elements(dimension).numbers;
    for (std::int64_t& number : numbers_.at(dimension)) {
      if (number < 1 || !taken.insert(number)) number = 0;
      highest_ = std::max(highest_, number);
    }
  }
}

}  // namespace tetrefine::io
