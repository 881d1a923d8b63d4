// Lines that give nodes values, which new nodes between them get too: supports, temperatures.

#include <numeric>

#include "abaqus/planner.hpp"
#include "abaqus/short_real.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io::abaqus {
namespace {

void add(NodeValues& table, const std::vector<Index>& nodes, std::span<const double> values) {
  for (const Index node : nodes) {
    table.nodes.push_back(node);
    table.values.insert(table.values.end(), values.begin(), values.end());
  }
}

/// Of several lines for one node, the last counts.
NodeValues sorted(const NodeValues& table, const Model& model) {
  std::vector<std::size_t> order(table.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return table.nodes[i]; });
  NodeValues result{table.width};
  for (std::size_t k = 0; k < order.size(); ++k) {
    const Index node = table.nodes[order[k]];
    if (model.edge_nodes.contains(node)) continue;
    if (k + 1 == order.size() || table.nodes[order[k + 1]] != node)
      add(result, {node}, std::span(table.values).subspan(order[k] * table.width, table.width));
  }
  return result;
}

/// Gives each node of what the table covers a line. Returns whether that can be other nodes.
bool spread(Planner& planner, Line& line, const NodeValues& table, const std::string& keys,
            bool is_solid) {
  if (table.nodes.empty()) return false;
  Set& set = planner.holdings.hold_nodes(table.nodes, is_solid);
  set.user = line.card;
  const std::size_t width = table.width;
  const std::vector<double> first(table.values.begin(),
                                  table.values.begin() + static_cast<std::ptrdiff_t>(width));
  const bool is_even = std::equal(table.values.begin() + static_cast<std::ptrdiff_t>(width),
                                  table.values.end(), table.values.begin());
  const bool can_grow = !set.cover || set.cover->can_grow();
  const std::string field = is_even ? "" : planner.holdings.hold_values(table);
  line.rewrites.emplace_back([&set, keys, first, field, width](NewRows& rows) {
    const Field::Reals* values = field.empty() ? nullptr : &rows.mesh.reals(field);
    for (const Index node : rows.mesh.listing.nodes_of(rows.mesh.find(set))) {
      std::string rest = keys;
      for (std::size_t k = 0; k < width; ++k)
        rest += ", " +
                short_real(values == nullptr ? first[k] : value_at(*values, width, node, k)).text;
      rows.add_node(node, rest);
    }
  });
  return can_grow;
}

/// The lines of supports that name nodes one by one.
class ListedSupports {
 public:
  void add_line(Line& line, Row row, const Target& target) {
    constexpr std::int64_t highest_freedom = 64;
    lines_.emplace_back(&line, target);
    nodes_.insert(target.members.begin(), target.members.end());
    if (!parse<std::int64_t>(Row(row).item()))
      return add(by_word_[row.is_spent() ? "" : read_keys(row, 1)], target.members, {});
    const std::int64_t first = row.integer();
    const std::int64_t last = std::max(first, parse<std::int64_t>(row.item()).value_or(first));
    if (first < 0 || last > highest_freedom)
      row.fail("there are no freedoms from {} to {}", first, last);
    has_values_ |= !row.is_spent();
    const double value = row.real();
    for (std::int64_t freedom = first; freedom <= last; ++freedom)
      add(by_freedom_.try_emplace(freedom, NodeValues{1}).first->second, target.members,
          {&value, 1});
  }

  [[nodiscard]] bool has_any(const std::vector<Index>& nodes) const {
    return std::ranges::any_of(nodes, [&](Index node) { return nodes_.contains(node); });
  }

  /// The new lines take the place of the last.
  void plan(Planner& planner) && {
    if (lines_.empty()) return;
    Line& last_line = *lines_.back().first;
    bool can_grow = false;
    for (const auto& [word, table] : by_word_)
      can_grow |= spread(planner, last_line, sorted(table, planner.model), word, false);
    for (auto& [freedom, table] : by_freedom_)
      table = sorted(has_values_ ? table : NodeValues{0, table.nodes}, planner.model);
    for (auto first = by_freedom_.begin(), last = first; first != by_freedom_.end();
         first = ++last) {
      while (by_freedom_.contains(last->first + 1) && std::next(last)->second == first->second)
        ++last;
      can_grow |= spread(planner, last_line, first->second,
                         fmt::format(", {}, {}", first->first, last->first), false);
    }
    if (!can_grow) last_line.rewrites.clear();
    for (const auto& [line, target] : lines_) {
      line->is_replaced = can_grow;
      if (!can_grow) planner.keep(*line, target, true);
    }
  }

 private:
  std::map<std::int64_t, NodeValues> by_freedom_;
  std::map<std::string, NodeValues> by_word_;
  std::vector<std::pair<Line*, Target>> lines_;
  std::set<Index> nodes_;
  bool has_values_ = false;
};

/// Lines of supports that differ only in their nodes.
struct LikeSupports {
  NodeValues all;
  std::vector<const Set*> sets;
  Line* last_line = nullptr;
  std::size_t count = 0;
};

/// Sets that meet without sharing nodes hold the edges between them too.
void close_gaps(Planner& planner, const LikeSupports& like, const std::string& rest) {
  const Set& whole = planner.holdings.hold_nodes(sorted(like.all, planner.model).nodes, false);
  like.last_line->rewrites.emplace_back([&whole, sets = like.sets, rest](NewRows& rows) {
    std::vector<Index> held;
    for (const Set* set : sets) append(held, rows.mesh.listing.nodes_of(rows.mesh.find(*set)));
    std::ranges::sort(held);
    for (const Index node : rows.mesh.listing.nodes_of(rows.mesh.find(whole))) {
      if (!std::ranges::binary_search(held, node) && !rows.mesh.is_old(node))
        rows.add_node(node, rest);
    }
  });
}

/// New nodes between those of the table and others get values from both, as the others have them
/// from earlier cards.
void blend_border(Planner& planner, Line& line, const NodeValues& table, const Set& set,
                  const std::string& keys) {
  const Card& card = *line.card;
  const bool is_initial = card.has("TYPE");
  const std::string kind =
      (is_initial ? upper_case(card.value("TYPE")) : std::string(rule_for(card).keyword)) +
      (card.has("VARIABLE") ? card.value("VARIABLE") : "") + keys;
  NodeValues& present = planner.present_values[kind];
  if (card.says("OP", "NEW")) present = planner.initial_values[kind];
  const std::size_t width = table.width;
  if (present.width != width) present = {width};
  append(present.nodes, table.nodes);
  append(present.values, table.values);
  present = sorted(present, planner.model);
  if (is_initial) planner.initial_values[kind] = present;
  if (width == 0 || present.nodes.size() == table.nodes.size()) return;

  // One more value tells how much of each new node's comes from the table.
  NodeValues marked{width + 1, present.nodes};
  for (std::size_t i = 0; i < present.nodes.size(); ++i) {
    std::copy_n(&present.values[i * width], width, std::back_inserter(marked.values));
    marked.values.push_back(std::ranges::binary_search(table.nodes, present.nodes[i]) ? 1 : 0);
  }
  line.rewrites.emplace_back(
      [&set, keys, width, field = planner.holdings.hold_values(marked)](NewRows& rows) {
        const Field::Reals& values = rows.mesh.reals(field);
        std::vector<Index> inside = rows.mesh.listing.nodes_of(rows.mesh.find(set));
        std::ranges::sort(inside);
        for (Index node = 0; node < rows.mesh.data.vertices.size(); ++node) {
          const double* row = &values[node * (width + 2)];
          if (row[width] < 1e-6 || row[width + 1] < 1 - 1e-6 ||
              std::ranges::binary_search(inside, node))
            continue;
          std::string rest = keys;
          for (std::size_t k = 0; k < width; ++k) rest += ", " + short_real(row[k]).text;
          rows.add_node(node, rest);
        }
      });
}

}  // namespace

void plan_supports(Planner& planner, Lines& lines) {
  ListedSupports listed;
  std::map<std::string, LikeSupports> by_rest;
  for (Line& line : lines) {
    Row row = line.row;
    const Target target = planner.read_target(row, true);
    std::string rest;
    for (Row items = row; !items.is_spent();) rest += read_keys(items, 1);
    LikeSupports& like = by_rest[rest];
    add(like.all, target.members, {});
    ++like.count;
    if (target.is_one_by_one()) {
      listed.add_line(line, row, target);
      continue;
    }
    // It may replace what the lines before it said, so they must stay before it.
    if (listed.has_any(target.members)) std::exchange(listed, {}).plan(planner);
    planner.keep(line, target, true);
    like.sets.push_back(target.set);
    if (target.members.size() > 1) like.last_line = &line;
  }
  std::move(listed).plan(planner);
  for (const auto& [rest, like] : by_rest) {
    if (like.count > 1 && like.last_line != nullptr) close_gaps(planner, like, rest);
  }
}

void plan_values(Planner& planner, Lines& lines, std::size_t keys) {
  constexpr std::size_t most_values = 7;
  struct Batch {
    NodeValues table;
    std::vector<std::pair<Line*, Target>> lines;
  };
  std::map<std::pair<std::string, std::size_t>, Batch> batches;
  for (Line& line : lines) {
    Row row = line.row;
    if (Row(row).item().empty()) continue;  // a default
    const Target target = planner.read_target(row, true);
    const std::string key = read_keys(row, keys);
    std::vector<double> values;
    // A set by itself may have a parameter for its value.
    const bool is_alone = lines.size() == 1 && !target.is_one_by_one() &&
                          row.rest().find('<') != std::string_view::npos;
    while (!is_alone && !row.is_spent()) values.push_back(row.real());
    if (values.size() >= most_values) row.fail("its values may go on in the next line");
    Batch& batch = batches.try_emplace({key, values.size()}, Batch{{values.size()}}).first->second;
    add(batch.table, target.members, values);
    batch.lines.emplace_back(
        &line, Target{target.set, target.set == nullptr ? target.members : std::vector<Index>()});
  }
  for (auto& [key, batch] : batches) {
    Line& last_line = *batch.lines.back().first;
    const Target& only = batch.lines.front().second;
    const NodeValues table = sorted(batch.table, planner.model);
    const bool is_one_set = batch.lines.size() == 1 && !only.is_one_by_one();
    if (is_one_set) only.set->is_solid = true;
    const bool can_grow = !is_one_set && spread(planner, last_line, table, key.first, true);
    if (!can_grow) last_line.rewrites.clear();
    for (const auto& [line, target] : batch.lines) {
      line->is_replaced = can_grow;
      if (!can_grow) planner.keep(*line, target, true);
    }
    blend_border(planner, last_line, table,
                 is_one_set ? *only.set : planner.holdings.hold_nodes(table.nodes, true),
                 key.first);
  }
}

}  // namespace tetrefine::io::abaqus
