// CalculiX's .frd results, as the manual of cgx describes them.

#include <array>
#include <cmath>
#include <limits>

#include "common/files/limits.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/records/number_index.hpp"
#include "common/records/scanner.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace calculix {
namespace {

struct ElementType {
  CellShape shape;
  std::size_t node_count;
  NodeOrder order = {};
};

constexpr NodeOrder prism{CellShape::prism, "0 1 2 3 4 5 01 12 02 03 14 25 34 45 35"};
constexpr NodeOrder hexahedron{CellShape::hexahedron,
                               "0 1 2 3 4 5 6 7 01 12 23 03 04 15 26 37 45 56 67 47"};

/// By their codes, from 1.
constexpr auto element_types = std::to_array<ElementType>({
    {CellShape::hexahedron, 8},
    {CellShape::prism, 6, prism},
    {CellShape::tetrahedron, 4},
    {CellShape::hexahedron, 20, hexahedron},
    {CellShape::prism, 15, prism},
    {CellShape::tetrahedron, 10},
    {CellShape::triangle, 3},
    {CellShape::triangle, 6},
    {CellShape::quadrangle, 4},
    {CellShape::quadrangle, 8},
    {CellShape::line, 2},
    {CellShape::line, 3},
});

/// How a block holds its numbers, by the code in its first line.
enum class Form { short_text, long_text, floats, doubles };

Field von_mises(const Field& stress) {
  const auto& s = std::get<Field::Reals>(stress.values);
  Field::Reals values(s.size() / 6, 0);
  for (std::size_t i = 0; i < s.size(); i += 6) {
    double sum = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const double difference = s[i + k] - s[i + (k + 1) % 3];
      sum += difference * difference / 2 + 3 * s[i + 3 + k] * s[i + 3 + k];
    }
    values[i / 6] = std::sqrt(sum);
  }
  return {.name = "MISES", .values = std::move(values), .time = stress.time};
}

class Reader {
 public:
  Reader(const FileContext& file, std::string_view bytes, const ReadOptions& options)
      : input_(file, bytes), allowance_(file, bytes.size()), builder_(file, options) {}

  MeshData read() && {
    next_line();
    if (!line_.starts_with("    1C")) input_.file().fail("is not a CalculiX result");
    while (input_.bytes_left() > 0 && !line_.starts_with(" 9999")) {
      next_line();
      if (line_.starts_with("    1UMAT")) read_material();
      if (line_.starts_with("    2C")) read_nodes();
      if (line_.starts_with("    3C")) read_elements();
      if (line_.starts_with("  100C")) read_result();
    }
    if (!line_.starts_with(" 9999"))
      input_.file().warn("the closing 9999 is missing, so the solver may not have finished");
    std::vector<Field>& fields = builder_.mesh().point_fields;
    const auto stress = std::ranges::find(fields, "STRESS", &Field::name);
    if (stress != fields.end() && stress->width == 6) fields.push_back(von_mises(*stress));
    return std::move(builder_).finish();
  }

 private:
  /// The scanner stays in the line, so that messages name it.
  void next_line() {
    input_.skip_bytes(std::exchange(unread_, 0));
    std::string_view rest = input_.rest();
    if (rest.empty()) input_.fail("the file ends too early");
    line_ = take_until(rest, '\n');
    unread_ = input_.bytes_left() - rest.size();
  }

  /// Numbers have fixed columns, and may touch.
  std::string_view take(std::size_t width) {
    const std::string_view text = line_.substr(0, width);
    line_.remove_prefix(text.size());
    return trimmed(text);
  }

  template <typename Number = std::int64_t>
  Number number(std::size_t width) {
    const bool is_whole = line_.size() >= width;
    const std::string_view text = take(width);
    const auto value = parse<Number>(text);
    if (!value || !is_whole)
      input_.fail("expected a number of {} characters, not {}", width, excerpt(text));
    return *value;
  }

  void begin_line(std::string_view key) {
    next_line();
    if (take(3) != key) input_.fail("expected a line that starts with {}", key);
  }

  [[nodiscard]] bool is_text() const { return form_ <= Form::long_text; }
  [[nodiscard]] std::size_t id_width() const { return form_ == Form::short_text ? 5 : 10; }

  /// Takes the form and the count from the first line of a block.
  std::size_t begin_block(std::string_view noun) {
    const auto code = parse<std::int64_t>(trimmed(line_.substr(std::min(line_.size(), 73UL))));
    if (!code || *code < 0 || *code > 3) input_.fail("the block's format is not 0, 1, 2 or 3");
    form_ = static_cast<Form>(*code);
    take(24);
    return input_.checked_count(number(12), 8, noun);
  }

  /// Returns the number of the node or element.
  std::int64_t begin_record() {
    if (!is_text()) {
      input_.skip_bytes(std::exchange(unread_, 0));
      return input_.raw<std::int32_t>();
    }
    begin_line("-1");
    return number(id_width());
  }

  std::int64_t integer(std::size_t width) {
    return is_text() ? number(width) : input_.raw<std::int32_t>();
  }

  double real(std::size_t column) {
    if (!is_text()) return form_ == Form::floats ? input_.raw<float>() : input_.raw<double>();
    if (column > 0 && column % 6 == 0) {
      begin_line("-2");
      take(id_width());
    }
    return number<double>(12);
  }

  void end_record() const {
    if (is_text() && !trimmed(line_).empty()) input_.fail("expected the end of the line");
  }

  void read_material() {
    take(9);
    const auto group = static_cast<std::int32_t>(number(5));
    builder_.mesh().groups.push_back({3, group, printable(trimmed(line_))});
  }

  void read_nodes() {
    MeshData& mesh = builder_.mesh();
    if (!mesh.vertices.empty()) input_.fail("there is a second mesh");
    for (std::size_t left = begin_block("node"); left > 0; --left) {
      mesh.vertex_numbers.push_back(begin_record());
      mesh.vertices.push_back({real(0), real(1), real(2)});
      end_record();
    }
    if (form_ != Form::doubles) mesh.coordinate_epsilon = is_text() ? 1e-5 : 0x1p-23;
    nodes_ = NumberIndex(input_.file(), mesh.vertex_numbers, "node");
  }

  void read_elements() {
    std::vector<Index> nodes;
    for (std::size_t left = begin_block("element"); left > 0; --left) {
      const std::int64_t element = begin_record(), code = integer(5);
      if (code < 1 || code > std::ssize(element_types))
        input_.fail("element {} has the unknown type {}", element, code);
      const ElementType& type = element_types.at(static_cast<std::size_t>(code - 1));
      integer(5);  // a group that ccx does not use
      const auto material = static_cast<std::int32_t>(integer(5));
      nodes.clear();
      while (nodes.size() < type.node_count) {
        if (is_text() && trimmed(line_).empty()) begin_line("-2");
        const std::int64_t node = integer(id_width());
        nodes.push_back(nodes_.find(node));
        if (nodes.back() == no_index)
          input_.fail("element {} has the node {}, which does not exist", element, node);
      }
      type.order.to_mesh(nodes);
      builder_.add_cell(type.shape, nodes, builder_.tags().add(material, 0), element);
    }
  }

  /// Those that a viewer derives, such as ALL, are listed but have no values.
  std::size_t count_stored_components() {
    std::size_t stored = 0;
    for (std::int64_t left = number(5); left > 0; --left) {
      begin_line("-5");
      take(30);
      if (take(5) != "1") ++stored;
    }
    if (stored == 0) input_.fail("the result has no components");
    return stored;
  }

  void read_result() {
    std::vector<Field>& fields = builder_.mesh().point_fields;
    const std::string_view head = line_;
    const std::size_t count = begin_block("value");
    const std::string_view increment = head.substr(58, 5);
    if (std::exchange(increment_, increment) != increment) fields.clear();
    begin_line("-4");
    const std::string name = printable(take(10));
    const std::size_t width = count_stored_components(), rows = builder_.mesh().vertices.size();
    allowance_.spend(rows, width, "results on few nodes");
    Field::Reals values(rows * width, std::numeric_limits<double>::quiet_NaN());
    for (std::size_t i = 0; i < count; ++i) {
      // Results may name nodes that are in no element, which ccx does not list.
      const std::size_t row = nodes_.find(begin_record());
      for (std::size_t column = 0; column < width; ++column) {
        const double value = real(column);
        if (row != no_index) values[row * width + column] = value;
      }
      end_record();
    }
    std::erase_if(fields, [&](const Field& field) { return field.name == name; });
    fields.push_back({.name = name,
                      .width = static_cast<int>(width),
                      .values = std::move(values),
                      .time = parse<double>(trimmed(head.substr(12, 12)))});
    check_field_count(input_.file(), fields.size());
  }

  Scanner input_;
  Allowance allowance_;
  MeshBuilder builder_;
  NumberIndex nodes_;
  /// What is left of the current line, and the bytes from the scanner to the next.
  std::string_view line_;
  std::size_t unread_ = 0;
  std::string_view increment_;
  Form form_ = Form::long_text;
};

}  // namespace
}  // namespace calculix

MeshData read_calculix_result(const FileContext& file, const ReadOptions& options) {
  const std::string bytes = file.read_all();
  return calculix::Reader(file, bytes, options).read();
}

}  // namespace tetrefine::io
