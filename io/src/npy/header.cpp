#include "npy/header.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "common/records/scanner.hpp"
#include "common/records/stored_types.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::npy {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t npos = std::string_view::npos;

std::string_view take(const FileContext& file, std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) file.fail("the file ends within its header");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

/// Returns the header's text, a Python dictionary, and moves past it.
std::string_view take_dictionary(const FileContext& file, std::string_view& bytes) {
  if (!bytes.starts_with(magic)) file.fail("this is no NumPy array; write it with numpy.save");
  const int version = take(file, bytes, magic.size() + 2)[magic.size()];
  if (version < 1 || version > 3) file.fail("version {} of .npy cannot be read", version);
  const char* length = take(file, bytes, version == 1 ? 2 : 4).data();
  constexpr bool swaps = std::endian::native == std::endian::big;
  return take(
      file, bytes,
      version == 1 ? load<std::uint16_t>(length, swaps) : load<std::uint32_t>(length, swaps));
}

/// The dictionary from the key's value on.
std::string_view find_value(const FileContext& file, std::string_view dictionary,
                            std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == npos) file.fail("the header has no {}", key);
  return trimmed(dictionary.substr(colon + 1));
}

void read_type(const FileContext& file, std::string_view value, Array& array) {
  const std::size_t end = value.find_first_of("'\"", 1);
  if (value.find_first_of("'\"") != 0 || end == npos || end < 2) {
    file.fail("the array holds records, not numbers; save a plain array of shape (n, 3)");
  }
  array.swaps_bytes = value[1] == (std::endian::native == std::endian::little ? '>' : '<');
  const std::string_view code = value.substr(2, end - 2);
  const auto type =
      stored_type_named(code, {"i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"});
  if (!type)
    file.fail("the array has the type {}; save it as float64, float32 or integers", excerpt(code));
  array.type = *type;
}

void read_shape(const FileContext& file, std::string_view value, Array& array) {
  const std::string_view tuple = value.substr(0, value.find(')') + 1);
  std::vector<std::size_t> sizes;
  for (std::size_t at = 1; at + 1 < tuple.size();) {
    const std::size_t end = tuple.find_first_of(",)", at);
    std::string_view word = trimmed(tuple.substr(at, end - at));
    if (word.ends_with('L')) word.remove_suffix(1);  // from Python 2
    const std::int64_t size = parse<std::int64_t>(word).value_or(-1);
    if (size < 0 && !word.empty()) file.fail("the shape {} is damaged", excerpt(tuple));
    if (size >= 0) sizes.push_back(static_cast<std::size_t>(size));
    at = end + 1;
  }
  if (sizes.size() != 2 || sizes[1] < 3) {
    file.fail("the array has the shape {}, but points need (n, 3) or wider", excerpt(tuple));
  }
  array.rows = sizes[0];
  array.width = sizes[1];
}

}  // namespace

Array read_header(const FileContext& file, std::string_view bytes) {
  const std::string_view dictionary = take_dictionary(file, bytes);
  Array array{.data = bytes};
  read_type(file, find_value(file, dictionary, "descr"), array);
  read_shape(file, find_value(file, dictionary, "shape"), array);
  array.is_fortran_order = find_value(file, dictionary, "fortran_order").starts_with("True");
  return array;
}

}  // namespace tetrefine::io::npy
