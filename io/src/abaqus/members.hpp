#pragma once

#include "abaqus/model.hpp"

namespace tetrefine::io::abaqus {

/// Gathers the nodes or elements that the items of one card name.
class Members {
 public:
  Members(Model& model, const Scope& scope, bool are_nodes)
      : model_(model), scope_(scope), are_nodes_(are_nodes) {}

  /// An item is a number or a set, with or without its instance. Returns the set, if it is one.
  Set* add(const Row& row, std::string_view item);
  /// Whether `add` takes the item.
  [[nodiscard]] bool knows(std::string_view item) const;
  /// A range may span gaps in the numbers.
  void generate(Row& row);
  /// For members that the file does not spell out one by one.
  void spend(std::size_t count) const { model_.allowance.spend(count, 8, "its sets"); }
  void warn_of_missing(const Set& set) const;

  std::vector<Index> found;

 private:
  [[nodiscard]] std::string_view noun() const { return are_nodes_ ? "node" : "element"; }
  [[nodiscard]] Set* find_set(const std::string& label) const;
  /// For `Instance.Number`. The scope is null if it is none.
  [[nodiscard]] std::pair<const Scope*, std::int64_t> split(const std::string& label) const;
  void add_number(const Scope& scope, std::int64_t number);

  Model& model_;
  const Scope& scope_;
  bool are_nodes_;
  std::vector<std::int64_t> missing_;
};

/// Takes what the notes before a card say of its set.
void read_set_notes(const Card& card, Set& set);

}  // namespace tetrefine::io::abaqus
