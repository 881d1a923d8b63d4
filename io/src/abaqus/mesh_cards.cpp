#include "abaqus/mesh_cards.hpp"

#include "common/pipeline.hpp"
#include "common/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

using Piece = std::vector<Passage>;

template <typename Parse, typename Take>
void parse_pieces(const Card& card, const Parse& parse_piece, const Take& take) {
  const std::vector<Piece> pieces = card.pieces();
  std::size_t next = 0;
  const auto cut = [&] {
    return next < pieces.size() ? std::optional(pieces[next++]) : std::nullopt;
  };
  convert_in_order(cut, parse_piece, take);
}

NodeBatch parse_nodes(const Piece& piece) {
  NodeBatch batch;
  Card::for_each_row(piece, [&](Row row) {
    batch.numbers.push_back(row.integer());
    batch.points.push_back({row.real(), row.real(), row.real()});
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
      if (!unfinished) batch.numbers.push_back(row.integer());
      const bool is_whole = type && add_nodes(row, batch);
      const bool goes_on = !is_whole && row.text.ends_with(',');
      if (type && !is_whole && !goes_on) fail_short(row);
      unfinished = goes_on ? std::optional(row) : std::nullopt;
    });
    if (unfinished && type) fail_short(*unfinished);
    return batch;
  }

  /// Returns whether the last element now has all its nodes.
  bool add_nodes(Row& row, ElementBatch& batch) const {
    const std::size_t full_size = batch.numbers.size() * type->nodes;
    while (!row.at_end() && batch.nodes.size() < full_size) {
      const std::int64_t number = row.integer();
      batch.nodes.push_back(nodes.find(number));
      if (batch.nodes.back() == no_index) row.fail("there is no node {}", number);
    }
    // A beam may list one more node, which orients it.
    if (type->dimension > 1 && !row.at_end() && !row.item().empty()) {
      row.fail("a {} element has only {} nodes", type_name, type->nodes);
    }
    return batch.nodes.size() == full_size;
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
