#include "abaqus/conventions.hpp"

#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {

std::string edge_label(Facet facet, unsigned corner) {
  const unsigned first = facet == Facet::calculix_edge ? 3 : 1;
  return (facet == Facet::shell_edge ? 'E' : 'S') + std::to_string(first + corner);
}

/// Labels are 7-bit text. A full stop would name an instance, and few readers honour the quotes
/// around a comma or an equals sign.
std::string label_for(std::string_view name) {
  constexpr std::size_t max_size = 80;
  std::string label;
  for (const char c : name) {
    const auto code = static_cast<unsigned char>(c);
    if ((code & 0xC0) == 0x80) continue;  // the tail of a UTF-8 character
    const bool is_barred = std::string_view("\".,=").find(c) != std::string_view::npos;
    if (label.size() < max_size) label += code < ' ' || code > '~' || is_barred ? '_' : c;
  }
  const char first = lower_case(label)[0];
  const bool starts_well = first == '_' || (first >= 'a' && first <= 'z');
  return starts_well && label.find(' ') == std::string::npos ? label : '"' + label + '"';
}

}  // namespace tetrefine::io::abaqus
