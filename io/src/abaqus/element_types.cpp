#include "abaqus/element_types.hpp"

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "common/text/numbers.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// The number that follows one of the prefixes, or 0. Letters after it name variants.
std::size_t number_after(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    std::int64_t number = 0;
    if (name.starts_with(prefix) &&
        parse_prefix(name.data() + prefix.size(), name.data() + name.size(), number)) {
      return static_cast<std::size_t>(number);
    }
  }
  return 0;
}

std::optional<ElementType> find_solid(std::string_view name) {
  const std::size_t nodes = number_after(name, {"C3D", "DC3D", "DCC3D", "AC3D", "EC3D", "EMC3D",
                                                "FC3D", "Q3D", "COH3D", "GK3D", "SC", "CSS"});
  if (nodes == 4 || nodes == 10) return ElementType{CellShape::tetrahedron, nodes};
  if (nodes == 5) return ElementType{CellShape::pyramid, nodes};
  if (nodes == 6 || nodes == 15) return ElementType{CellShape::prism, nodes};
  if (nodes == 8 || nodes == 20 || nodes == 27) return ElementType{CellShape::hexahedron, nodes};
  return std::nullopt;
}

std::optional<ElementType> find_shell(std::string_view name) {
  if (name == "STRI65") return ElementType{CellShape::triangle, 6};
  const std::size_t plane = number_after(name, {"CPS", "CPE", "CAX", "DC2D"});
  const std::size_t nodes = plane + number_after(name, {"S", "STRI", "DS", "M3D", "R3D", "SFM3D"});
  if (nodes == 3 || nodes == 6) return ElementType{CellShape::triangle, nodes, plane > 0};
  if (nodes == 4 || nodes == 8 || nodes == 9)
    return ElementType{CellShape::quadrangle, nodes, plane > 0};
  return std::nullopt;
}

std::optional<ElementType> find_beam(std::string_view name) {
  // A beam is named for the degree of its interpolation, and a cubic one has two nodes.
  if (const std::size_t degree = number_after(name, {"B3", "PIPE3"})) {
    return ElementType{CellShape::line, degree == 2 ? 3U : 2U};
  }
  const std::size_t nodes = number_after(name, {"T3D", "RB3D", "DC1D"});
  if (nodes == 2 || nodes == 3) return ElementType{CellShape::line, nodes};
  return std::nullopt;
}

}  // namespace

std::optional<ElementType> find_element_type(std::string_view name) {
  if (const auto type = find_solid(name)) return type;
  if (const auto type = find_shell(name)) return type;
  return find_beam(name);
}

std::string_view type_of_other_order(std::string_view name) {
  static constexpr auto pairs = std::to_array<std::array<std::string_view, 2>>(
      {{"C3D4", "C3D10"},   {"C3D4", "C3D10M"},   {"C3D4", "C3D10HS"},   {"C3D4", "C3D10I"},
       {"C3D4H", "C3D10H"}, {"C3D4H", "C3D10MH"}, {"C3D4T", "C3D10MT"},  {"C3D4P", "C3D10MP"},
       {"C3D4E", "C3D10E"}, {"DC3D4", "DC3D10"},  {"DC3D4E", "DC3D10E"}, {"AC3D4", "AC3D10"},
       {"M3D3", "M3D6"},    {"SFM3D3", "SFM3D6"}, {"CPS3", "CPS6"},      {"S3", "S6"},
       {"S3R", "STRI65"},   {"DS3", "DS6"},       {"T3D2", "T3D3"},      {"B31", "B32"}});
  for (const auto& [first, second] : pairs) {
    if (name == first || name == second) return name == first ? second : first;
  }
  return {};
}

const PlainType& plain_type_like(const ElementType& type) {
  return *std::ranges::find_if(plain_types, [&](const PlainType& plain) {
    return plain.shape == type.shape && plain.node_count == type.nodes;
  });
}

}  // namespace tetrefine::io::abaqus
