#include "common/sets/set_names.hpp"

namespace tetrefine::io {

Facet facet_of(int dimension, std::string_view group_name) {
  for (std::size_t i = 1; i < facet_suffixes.size(); ++i) {
    const auto facet = static_cast<Facet>(i);
    if (dimension == (is_edge(facet) ? 1 : 2) && group_name.ends_with(suffix_of(facet)))
      return facet;
  }
  return Facet::front;
}

std::string_view without_marks(int dimension, std::string_view name) {
  for (const std::string_view prefix : {node_set_prefix, node_surface_prefix, element_set_prefix}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name.substr(0, name.size() - suffix_of(facet_of(dimension, name)).size());
}

}  // namespace tetrefine::io
