// After the tables at the head of ADF_internals.c in the CGNS library. In version B of the format,
// places and dimensions are binary, and counts are hexadecimal text.

#include "cgns/adf.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace tetrefine::io::cgns {
namespace {

constexpr std::size_t block_size = 4096, free_table_place = 186, root_place = 266;
constexpr std::size_t header_size = 246, entry_size = 44, tags_size = 20;

struct Payload {
  std::string_view bytes;
  std::size_t count = 0;
};

Payload payload_of(const AdfNode& node) {
  return std::visit(
      []<typename Values>(const Values& values) -> Payload {
        if constexpr (std::is_same_v<Values, std::monostate>) {
          return {};
        } else {
          return {{reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]},
                  values.size()};
        }
      },
      node.values);
}

/// The library makes room in a full table by adding half of it, so one entry would not do.
std::size_t entry_count(const AdfNode& node) {
  return node.children.empty() ? 0 : std::max<std::size_t>(node.children.size(), 2);
}

std::size_t chunk_size(std::size_t contents) { return contents == 0 ? 0 : contents + tags_size; }

/// With all that lies under it.
std::size_t size_of(const AdfNode& node) {
  std::size_t size = header_size + chunk_size(entry_count(node) * entry_size) +
                     chunk_size(payload_of(node).bytes.size());
  for (const AdfNode& child : node.children) size += size_of(child);
  return size;
}

/// Each node is followed by the table of its children, its values, and then the children.
class AdfWriter {
 public:
  explicit AdfWriter(OutputFile& output) : output_(output) {}

  void write(const AdfNode& root) {
    const std::size_t end = root_place + size_of(root);
    // The dates are fixed, so that the same mesh gives the same bytes.
    text_ = fmt::format("\300\250\243\251ADF Database Version B02012>AdF0{0:28}AdF1{0:28}AdF2{1}B",
                        "Thu Jan  1 00:00:00 1970",
                        std::endian::native == std::endian::little ? 'L' : 'B');
    text_ += "AdF3010204080408080808080808AdF4";  // the sizes of C's types
    for (const std::size_t place : {root_place, end - 1, free_table_place, nowhere})
      add_place(place);
    text_ += "AdF5fCbt";
    for (int i = 0; i < 6; ++i) add_place(nowhere);
    text_ += "Fcte";
    add_node(root, root_place);
    text_.append((block_size - end % block_size) % block_size, ' ');
    output_.write(text_);
  }

 private:
  static constexpr std::size_t nowhere = 0, buffer_size = std::size_t{1} << 20;

  void add_binary(auto number) {
    text_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void add_place(std::size_t place) {
    add_binary(std::uint64_t{place / block_size});
    add_binary(static_cast<std::uint32_t>(place == nowhere ? block_size : place % block_size));
  }

  void add_name(std::string_view name) { text_.append(name).append(32 - name.size(), ' '); }

  void add_node(const AdfNode& node, std::size_t place) {
    constexpr std::array types{"MT", "C1", "I4", "I8", "R4", "R8"};
    const auto [bytes, count] = payload_of(node);
    const std::size_t entries = entry_count(node), table = place + header_size;
    const std::size_t data = table + chunk_size(entries * entry_size);
    const std::size_t first_child = data + chunk_size(bytes.size());

    text_ += "NoDe";
    add_name(node.name);
    add_name(node.label);
    text_ += fmt::format("{:08X}{:08X}", node.children.size(), entries);
    add_place(entries == 0 ? nowhere : table);
    add_name(types.at(count == 0 ? 0 : node.values.index()));
    text_ += count == 0 ? "00" : node.is_row ? "02" : "01";
    using Shape = std::array<std::uint64_t, 12>;
    add_binary(node.is_row ? Shape{1, count} : Shape{count});
    text_ += count == 0 ? "0000" : "0001";
    add_place(count == 0 ? nowhere : data);
    text_ += "TaiL";

    if (entries > 0) {
      text_ += "SNTb";
      add_place(data - 4);
      for (std::size_t next = first_child; const AdfNode& child : node.children) {
        add_name(child.name);
        add_place(std::exchange(next, next + size_of(child)));
      }
      if (entries > node.children.size()) {
        add_name("unused entry in sub-node-table");
        add_place(nowhere);
      }
      text_ += "snTE";
    }
    if (count > 0) {
      text_ += "DaTa";
      add_place(first_child - 4);
      if (text_.size() + bytes.size() < buffer_size) {
        text_ += bytes;
      } else {
        output_.write(std::exchange(text_, {}));
        output_.write(bytes);
      }
      text_ += "dEnD";
    }
    for (std::size_t next = first_child; const AdfNode& child : node.children)
      add_node(child, std::exchange(next, next + size_of(child)));
  }

  OutputFile& output_;
  std::string text_;
};

}  // namespace

void write_adf(OutputFile& output, std::vector<AdfNode> nodes) {
  AdfWriter(output).write({"ADF MotherNode", "Root Node of ADF File", {}, false, std::move(nodes)});
}

}  // namespace tetrefine::io::cgns
