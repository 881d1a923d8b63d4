#include "gmsh/input.hpp"

#include <limits>
#include <utility>

namespace tetrefine::io::gmsh {

void Input::read_format() {
  const std::string_view spelled = word();
  const double version = parse<double>(spelled).value_or(0);
  if (!(version >= 2 && version <= 2.2) && version != 4.1) {
    fail("version {} of the Gmsh format cannot be read; save the mesh as 4.1 or 2.2",
         excerpt(spelled));
  }
  const std::int32_t file_type = text_int32();
  const std::int32_t data_size = text_int32();
  if (file_type != 0 && file_type != 1) fail("the file type is {}, not 0 or 1", file_type);
  version_ = static_cast<int>(version);
  if (file_type == 0) return;
  make_binary();

  // The data size is that of a real in version 2, and that of a count in version 4.
  has_wide_sizes_ = data_size == 8;
  if (data_size != 8 && !(data_size == 4 && version_ == 4)) {
    fail("a data size of {} bytes cannot be read", data_size);
  }
  begin_values();
  const auto one = raw<std::uint32_t>();
  if (one == 0x01000000) {
    swap_bytes();
  } else if (one != 1) {
    fail("the file says that it is binary, but lacks the mark of its byte order");
  }
}

std::int32_t Input::group() {
  const std::int32_t value = int32();
  if (value == std::numeric_limits<std::int32_t>::min()) fail("group {} is out of range", value);
  return value;
}

Input::BlockCounts Input::block_counts(std::size_t values_each, std::string_view noun) {
  begin_values();
  const BlockCounts counts{count(4, "block"), count(values_each, noun)};
  size();  // the least number
  size();  // the greatest
  return counts;
}

void Input::check_total(std::size_t announced, std::size_t found, std::string_view noun) const {
  if (announced == found) return;
  fail("the section announces {} but holds {}", counted(announced, noun), found);
}

int Input::checked_dimension(std::int32_t dimension) const {
  if (dimension < 0 || dimension > 3) fail("expected a dimension from 0 to 3, found {}", dimension);
  return dimension;
}

}  // namespace tetrefine::io::gmsh
