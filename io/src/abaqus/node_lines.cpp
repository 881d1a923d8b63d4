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
bool spread(Planner& planner, Line& line, NodeValues table, const std::string& keys,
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
  const std::string field = is_even ? "" : planner.holdings.hold_values(std::move(table));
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

}  // namespace

void plan_supports(Planner& planner, Lines& lines) {
  constexpr std::int64_t highest_freedom = 64;
  std::map<std::int64_t, NodeValues> by_freedom;
  std::map<std::string, NodeValues> by_word;
  std::vector<std::pair<Line*, Target>> listed;
  bool has_values = false;
  for (Line& line : lines) {
    Row row = line.row;
    const Target target = planner.read_target(row, true);
    if (!target.is_one_by_one()) {
      planner.keep(line, target, true);
      continue;
    }
    listed.emplace_back(&line, target);
    if (!parse<std::int64_t>(Row(row).item())) {
      add(by_word[row.is_spent() ? "" : read_keys(row, 1)], target.members, {});
      continue;
    }
    const std::int64_t first = row.integer(),
                       last = std::max(first, parse<std::int64_t>(row.item()).value_or(first));
    if (first < 0 || last > highest_freedom)
      row.fail("there are no freedoms from {} to {}", first, last);
    has_values |= !row.is_spent();
    const double value = row.real();
    for (std::int64_t freedom = first; freedom <= last; ++freedom)
      add(by_freedom.try_emplace(freedom, NodeValues{1}).first->second, target.members,
          {&value, 1});
  }
  if (listed.empty()) return;

  Line& last_line = *listed.back().first;
  bool can_grow = false;
  for (const auto& [word, table] : by_word)
    can_grow |= spread(planner, last_line, sorted(table, planner.model), word, false);
  for (auto& [freedom, table] : by_freedom)
    table = sorted(has_values ? table : NodeValues{0, table.nodes}, planner.model);
  for (auto first = by_freedom.begin(), last = first; first != by_freedom.end(); first = ++last) {
    while (by_freedom.contains(last->first + 1) && std::next(last)->second == first->second) ++last;
    can_grow |= spread(planner, last_line, first->second,
                       fmt::format(", {}, {}", first->first, last->first), false);
  }
  if (!can_grow) last_line.rewrites.clear();
  for (const auto& [line, target] : listed) {
    line->is_replaced = can_grow;
    if (!can_grow) planner.keep(*line, target, true);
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
    const bool is_alone = lines.size() == 1 && !target.is_one_by_one();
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
    const bool is_one_set = batch.lines.size() == 1 && !only.is_one_by_one();
    if (is_one_set) only.set->is_solid = true;
    const bool can_grow =
        !is_one_set &&
        spread(planner, last_line, sorted(batch.table, planner.model), key.first, true);
    if (!can_grow) last_line.rewrites.clear();
    for (const auto& [line, target] : batch.lines) {
      line->is_replaced = can_grow;
      if (!can_grow) planner.keep(*line, target, true);
    }
  }
}

}  // namespace tetrefine::io::abaqus
