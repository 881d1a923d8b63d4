#include "abaqus/mesh_cards.hpp"

#include "common/files/pipeline.hpp"
#include "common/records/records.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

using Piece = std::vector<Passage>;

/// A piece may fail only because it ends within an element, so from there on all is one piece.
template <typename Parse, typename Take>
void parse_pieces(const Card& card, const Parse& parse_piece, const Take& take) {
  const std::vector<Piece> pieces = card.pieces();
  std::size_t taken = 0;
  try {
    convert_each(
        pieces.size(), [&](std::size_t i) { return parse_piece(pieces[i]); },
        [&](auto& batch) {
          take(batch);
          ++taken;
        });
  } catch (const InvalidInput&) {
    Piece rest;
    for (; taken < pieces.size(); ++taken) append(rest, pieces[taken]);
    auto last = parse_piece(rest);
    take(last);
  }
}

NodeBatch parse_nodes(const Piece& piece) {
  NodeBatch batch;
  Card::for_each_row(piece, [&](Row row) {
    batch.numbers.push_back(row.integer());
    batch.points.push_back({row.real(), row.real(), row.real()});
    while (!row.is_spent()) batch.has_normals |= parse<double>(row.item()).value_or(0) != 0;
  });
  return batch;
}

struct ElementParser {
  std::string type_name;
  const std::optional<ElementType>& type;
  const Numbering& nodes;

  ElementBatch operator()(const Piece& piece) const {
    ElementBatch batch;
    std::optional<Row> unfinished;
    Card::for_each_row(piece, [&](Row row) {
      if (!unfinished) {
        batch.numbers.push_back(row.integer());
      } else if (type && !unfinished->text.ends_with(',') && item_count(row) > lacking(batch)) {
        fail_short(*unfinished);
      }
      // CalculiX reads on until an element is whole, with or without a comma.
      const bool goes_on = type ? !add_nodes(row, batch) : row.text.ends_with(',');
      unfinished = goes_on ? std::optional(row) : std::nullopt;
    });
    if (unfinished && type) fail_short(*unfinished);
    return batch;
  }

  static std::size_t item_count(Row row) {
    std::size_t count = 0;
    for (; !row.is_spent(); row.item()) ++count;
    return count;
  }

  /// The nodes that the last element still needs.
  [[nodiscard]] std::size_t lacking(const ElementBatch& batch) const {
    return batch.numbers.size() * type->nodes - batch.nodes.size();
  }

  /// Returns whether the last element now has all its nodes.
  bool add_nodes(Row& row, ElementBatch& batch) const {
    std::size_t left = lacking(batch);
    for (; left > 0 && !row.at_end(); --left) {
      const std::int64_t number = row.integer();
      batch.nodes.push_back(nodes.find(number));
      if (batch.nodes.back() == no_index) row.fail("there is no node {}", number);
    }
    if (!row.at_end() && !row.is_spent()) {
      if (type->shape != CellShape::line)
        row.fail("a {} element has only {} nodes", type_name, type->nodes);
      batch.has_orientations = true;
    }
    return left == 0;
  }

  [[noreturn]] void fail_short(const Row& row) const {
    row.fail("a {} element needs {} nodes", type_name, type->nodes);
  }
};

}  // namespace

void read_node_card(const Card& card, const std::function<void(NodeBatch&)>& take) {
  parse_pieces(card, &parse_nodes, take);
}

void read_element_card(const Card& card, const std::optional<ElementType>& type,
                       const Numbering& nodes, const std::function<void(ElementBatch&)>& take) {
  parse_pieces(card, ElementParser{printable(upper_case(card.value("TYPE"))), type, nodes}, take);
}

}  // namespace tetrefine::io::abaqus
