#include "vtk/write/encodings.hpp"

#include <bit>
#include <charconv>
#include <new>
#include <type_traits>

#include <tbb/parallel_for.h>
#include <zlib.h>

#include "common/text/text.hpp"

namespace tetrefine::io::vtk {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 17;

template <typename Value>
std::string_view bytes_in(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string_view bytes_of(Values values) {
  return std::visit([](auto typed) { return bytes_in(typed); }, values);
}

/// Writes what `append(value, buffer)` makes of each value.
template <typename Append>
void write_each(OutputFile& output, const Array& array, Append append) {
  std::string buffer;
  const auto add = [&](auto values) {
    for (const auto value : values) {
      append(value, buffer);
      if (buffer.size() < block_bytes) continue;
      output.write(buffer);
      buffer.clear();
    }
  };
  array.stream([&](Values values) { std::visit(add, values); });
  output.write(buffer);
}

std::string compress_block(std::string_view bytes) {
  constexpr int level = 1;  // higher levels take much longer and gain little on meshes
  uLongf size = compressBound(bytes.size());
  std::vector<Bytef> block(size);
  const auto* first = reinterpret_cast<const Bytef*>(bytes.data());
  // The block has room, so nothing else can fail.
  if (compress2(block.data(), &size, first, bytes.size(), level) != Z_OK) throw std::bad_alloc();
  return {block.data(), block.data() + size};
}

void add_blocks(std::string_view bytes, std::vector<std::string>& blocks) {
  const std::size_t first = blocks.size();
  blocks.resize(first + (bytes.size() + block_bytes - 1) / block_bytes);
  tbb::parallel_for(first, blocks.size(), [&](std::size_t i) {
    blocks[i] = compress_block(bytes.substr((i - first) * block_bytes, block_bytes));
  });
}

}  // namespace

void write_raw(OutputFile& output, const Array& array) {
  array.stream([&](Values values) { output.write(bytes_of(values)); });
}

void write_big_endian(OutputFile& output, const Array& array) {
  write_each(output, array, [](auto value, std::string& buffer) {
    auto bytes = std::bit_cast<std::array<char, sizeof(value)>>(value);
    if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(bytes);
    buffer.append(bytes.data(), bytes.size());
  });
}

void write_text(OutputFile& output, const Array& array) {
  const int per_line = array.width > 1 ? array.width : 20;
  int in_line = 0;
  write_each(output, array, [&](auto value, std::string& buffer) {
    if (in_line > 0) buffer += in_line == per_line ? '\n' : ' ';
    in_line = in_line == per_line ? 1 : in_line + 1;
    std::array<char, 32> digits;
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    buffer.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
  });
}

std::vector<std::string> compress(const Array& array) {
  constexpr std::size_t batch_bytes = 64 * block_bytes;
  std::vector<std::string> blocks(1);  // the table comes first
  std::string batch;
  array.stream([&](Values values) {
    for (std::string_view bytes = bytes_of(values); !bytes.empty();) {
      const std::string_view part = bytes.substr(0, batch_bytes - batch.size());
      batch += part;
      bytes.remove_prefix(part.size());
      if (batch.size() < batch_bytes) continue;
      add_blocks(batch, blocks);
      batch.clear();
    }
  });
  add_blocks(batch, blocks);

  const std::size_t size = array.size_in_bytes();
  const std::size_t last_size = size == 0 ? 0 : (size - 1) % block_bytes + 1;
  std::vector<std::uint64_t> table{blocks.size() - 1, block_bytes, last_size};
  for (std::size_t i = 1; i < blocks.size(); ++i) table.push_back(blocks[i].size());
  blocks.front() = bytes_in<std::uint64_t>(table);
  return blocks;
}

bool fits_text(const FileContext& file, const Attributes& attributes, bool (*is_readable)(double)) {
  for (const auto* arrays : {&attributes.point_data, &attributes.cell_data}) {
    for (const Array& array : *arrays) {
      bool fits = true;
      const auto test = [&]<typename Value>(std::span<const Value> values) {
        if constexpr (std::is_floating_point_v<Value>) {
          fits = fits && std::ranges::all_of(values, is_readable);
        }
      };
      if (static_cast<StoredType>(array.type.index()) < StoredType::float32) continue;
      array.stream([&](Values values) { std::visit(test, values); });
      if (fits) continue;
      file.warn(
          "written in binary: {} has values that are not finite, which VTK cannot read as text",
          excerpt(array.name));
      return false;
    }
  }
  return true;
}

}  // namespace tetrefine::io::vtk
