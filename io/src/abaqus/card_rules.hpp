#pragma once

#include <cstdint>
#include <string_view>

#include "abaqus/deck.hpp"

namespace tetrefine::io::abaqus {

/// What the data lines of a card mean for the nodes and elements that they name.
enum class Role : std::uint8_t {
  /// Nothing is known of it. It passes, unless it gives values to a set of nodes.
  unknown,
  passes,
  /// It turns the freedoms of its nodes.
  local_axes,
  /// A node, a range of freedoms and a value, which hold on all that the nodes cover.
  supports,
  /// A node, keys, and values to interpolate.
  values,
  /// A node, keys, and its share of a total.
  forces,
  /// An element, and a label that may name a face.
  face_loads,
  /// An element, and what holds for all of it.
  element_values,
  /// Its nodes and elements stay.
  names,
  /// So do the edges and faces between its nodes, since new nodes there would be loose.
  ties,
  /// Its elements would have to stay, and are too many to freeze.
  integration_points,
  refused,
};

struct CardRule {
  /// In capitals, without blanks.
  std::string_view keyword;
  /// The rule is for cards that have this parameter. After `=` come the starts of its values.
  std::string_view condition;
  Role role = Role::unknown;
  /// A letter for each item of a line: `n` for a node, `e` for an element, `k` for a key, and `-`.
  /// They repeat, or before `*` only the last does. For a card that is refused, the cause.
  std::string_view detail;

  [[nodiscard]] bool has_rows_in_input() const {
    return role >= Role::supports && role < Role::refused && keyword != "SUBMODEL";
  }
};

/// Not for the cards that define the mesh, but for an `*ELEMENT` of a type that has no shape.
[[nodiscard]] const CardRule& rule_for(const Card& card);

}  // namespace tetrefine::io::abaqus
