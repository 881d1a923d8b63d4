#include "abaqus/planner.hpp"

#include "abaqus/members.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io::abaqus {
namespace {

bool has_shape(const Card& card) {
  return find_element_type(upper_case(card.value("TYPE"))).has_value();
}

bool is_definition(const Card& card) {
  return is_one_of(card.keyword, {"NODE", "NSET", "ELSET", "SYSTEM"}) || is_mesh_surface(card) ||
         (card.keyword == "ELEMENT" && has_shape(card));
}

/// The letter of a rule's pattern for an item.
char letter_at(std::string_view pattern, std::size_t column) {
  if (pattern.empty()) return '-';
  return pattern.ends_with('*') ? pattern[std::min(column, pattern.size() - 2)]
                                : pattern[column % pattern.size()];
}

bool is_name(std::string_view item) { return !item.empty() && !parse<double>(item); }

}  // namespace

std::string read_keys(Row& row, std::size_t count) {
  std::string keys;
  while (count-- > 0) keys += ", " + upper_case(row.item());
  return keys;
}

bool Planner::is_surface(std::string_view item) const {
  const std::string name = scope_->prefix + as_label(item);
  return model.surfaces.find(name) != nullptr || model.node_surfaces.find(name) != nullptr;
}

std::optional<Target> Planner::find_target(const Row& row, std::string_view item, bool are_nodes) {
  Members members(model, *scope_, are_nodes);
  if (!members.knows(item)) return std::nullopt;
  Set* set = members.add(row, item);
  if (set == nullptr && members.found.empty()) return std::nullopt;
  const std::string label = upper_case(as_label(item));
  deck.names_instances |=
      label.find('.') != label.npos && model.scopes.contains(label.substr(0, label.rfind('.') + 1));
  return Target{set, std::move(members.found)};
}

Target Planner::read_target(Row& row, bool are_nodes) {
  const std::string_view item = row.item();
  std::optional<Target> target = find_target(row, item, are_nodes);
  if (!target) row.fail("there is no {} or set {}", are_nodes ? "node" : "element", excerpt(item));
  return std::move(*target);
}

void Planner::keep(const Line& line, const Target& target, bool are_nodes) {
  if (target.set == nullptr) {
    are_nodes ? holdings.keep_node(*line.card, target.members[0])
              : holdings.keep_element(*line.card, target.members[0]);
  } else if (target.set->user == nullptr) {
    target.set->user = line.card;
  }
}

void Planner::keep_parameters(const Card& card) {
  const Line line{&card, Row(card.place)};
  for (const auto& [name, value] : card.parameters) {
    for (const bool are_nodes : {true, false}) {
      const bool may_name =
          name.ends_with(are_nodes ? "NODE" : "ELEMENT") ||
          (is_name(value) && name != "NAME" && name != (are_nodes ? "ELSET" : "NSET"));
      if (const auto target = may_name ? find_target(line.row, value, are_nodes) : std::nullopt)
        keep(line, *target, are_nodes);
    }
  }
}

void Planner::keep_named(const Card& card, const CardRule& rule) {
  const std::string_view pattern = rule.role == Role::refused ? "" : rule.detail;
  std::set<const Set*> tied_sets;
  std::size_t column = 0;
  card.for_each_row([&](Row row) {
    const Line line{&card, row};
    if (pattern == "n--" && Row(row).item().size() + 1 >= row.text.size())
      return;  // a count of terms
    for (; !row.at_end(); ++column) {
      const std::string_view item = row.item();
      const char letter = letter_at(pattern, column);
      for (const bool are_nodes : {true, false}) {
        const bool is_expected = letter == (are_nodes ? 'n' : 'e');
        const auto target =
            is_expected || is_name(item) ? find_target(row, item, are_nodes) : std::nullopt;
        if (!target) continue;
        if (rule.role == Role::integration_points && target->set == nullptr) {
          holdings.keep_element(card, target->members[0], false);
          deck.needs_order = {&card, "another order has other integration points"};
          continue;
        }
        keep(line, *target, are_nodes);
        const bool is_many = are_nodes && target->members.size() > 1;
        const bool is_tied = rule.role == Role::ties && letter == 'n' && are_nodes;
        if (is_tied && is_many) tied_sets.insert(target->set);
        if (is_tied && !is_many) holdings.tie(card, target->members);
        if (rule.role == Role::unknown && is_many && column == 0 && !is_surface(item) &&
            !row.at_end() && !is_name(Row(row).item()))
          deck.object(card,
                      "it gives values to a set of nodes, and whether they add up is not known");
      }
    }
    if (card.keyword != "ELEMENT" || !row.text.ends_with(',')) column = 0;
  });
  // One set is tied to single nodes as a whole, but several are tied member by member.
  for (const Set* set : tied_sets) {
    if (tied_sets.size() > 1) holdings.tie(card, set->members);
  }
}

void Planner::plan_run(std::span<const Card* const> cards) {
  const Card& first = *cards.front();
  const CardRule& rule = rule_for(first);
  if (first.keyword != "ELEMENT") keep_parameters(first);
  if (rule.role == Role::local_axes) {
    for (const Card* card : cards) {
      if (!card->has("NSET")) card->place.fail("it needs the parameter NSET");
      Row name({card->place.source, card->parameters.at("NSET")});
      for (const Index node : read_target(name, true).members) local_axes[node] = card;
    }
  }
  if (first.keyword == "ENDSTEP") forces.end_step(deck);
  if (rule.role == Role::refused) deck.object(first, std::string(rule.detail));
  if (first.has("INPUT") && rule.has_rows_in_input() && !first.has_read_input)
    deck.object(first, "there is no file " + excerpt(first.value("INPUT")));
  if (rule.role < Role::supports || rule.role > Role::element_values) {
    for (const Card* card : cards) keep_named(*card, rule);
    return;
  }

  Lines lines;
  for (const Card* card : cards) card->for_each_row([&](Row row) { lines.push_back({card, row}); });
  if (first.says("OP", "NEW")) forces.remove_earlier(first);
  if (rule.role == Role::supports) plan_supports(*this, lines);
  if (rule.role == Role::values) plan_values(*this, lines, rule.detail.size() - 1);
  if (rule.role == Role::forces) plan_forces(*this, lines, rule.detail.size() - 1);
  if (rule.role >= Role::face_loads)
    plan_element_lines(*this, lines, rule.role == Role::face_loads);
  if (std::ranges::none_of(
          lines, [](const Line& line) { return line.is_replaced || !line.rewrites.empty(); }))
    return;
  for (Line& line : lines) {
    CardPlan& plan = deck.plans[{instance_, line.card}];
    plan.has_new_rows = true;
    if (!line.is_replaced)
      plan.rows.emplace_back([text = line.row.text](NewRows& rows) { rows.add_line(text); });
    std::ranges::move(line.rewrites, std::back_inserter(plan.rows));
  }
}

/// The first card that defines a set lists it whole.
void Planner::plan_definition(const Card& card) {
  const auto find = [&](Sets& sets, const std::string& parameter) -> Set* {
    return card.has(parameter) ? sets.find(scope_->prefix + card.value(parameter)) : nullptr;
  };
  const bool is_surface = card.keyword == "SURFACE";
  const bool has_nodes =
      is_surface ? card.says("TYPE", "NODE") : is_one_of(card.keyword, {"NODE", "NSET"});
  Set* set = is_surface  ? find(has_nodes ? model.node_surfaces : model.surfaces, "NAME")
             : has_nodes ? find(model.node_sets, "NSET")
                         : find(model.element_sets, "ELSET");
  if (is_surface) {
    if (card.has("COMBINE")) return;
    bool names_only_sets = has_nodes;
    card.for_each_row([&](Row row) {
      const auto target = has_nodes ? find_target(row, Row(row).item(), true) : std::nullopt;
      names_only_sets &= target && !target->is_one_by_one();
    });
    if (names_only_sets) return keep_named(card, {.role = Role::passes});
  }
  if (card.keyword == "ELEMENT") deck.instances[instance_].has_elements = true;
  if (card.keyword == "ELSET" && !set->empty() && set->shapeless.size() == set->members.size())
    return;
  CardPlan& plan = deck.plans[{instance_, &card}];
  if (set == nullptr || !defined_.insert(set).second) return;
  plan.set = set;
  plan.has_new_rows = is_surface;
  if (!is_surface) return;
  set->user = &card;
  plan.rows.emplace_back([set, has_nodes](NewRows& rows) {
    if (!has_nodes) return rows.add_faces(*set);
    for (const Item node : rows.mesh.nodes(rows.mesh.find(*set))) rows.add(true, node, "");
  });
}

void Planner::plan_instance() {
  const std::span<const Card* const> cards = deck.instances[instance_].cards;
  scope_ = &model.scopes.at(upper_case(deck.instances[instance_].prefix()));
  for (std::size_t first = 0, last = 0; first < cards.size(); first = last) {
    const Card& card = *cards[first];
    last = first + 1;
    try {
      if (is_definition(card)) {
        plan_definition(card);
        continue;
      }
      while (last < cards.size() && cards[last]->keyword == card.keyword &&
             cards[last]->parameters == card.parameters)
        ++last;
      plan_run(cards.subspan(first, last - first));
    } catch (const InvalidInput& fault) {
      // It matters only if the mesh changes, and is written as a deck.
      deck.object(card, fault.what());
    }
  }
}

/// Elements that are listed only for their faces would make interfaces that no one wants.
void Planner::choose_scaffolds() {
  for (Set& set : model.node_sets.all)
    set.is_scaffold = set.user == nullptr && set.label.starts_with(own_set_prefix);
  for (Set& set : model.element_sets.all) {
    const bool is_free = set.user == nullptr && !set.has_section && !set.empty();
    set.is_scaffold = is_free && set.is_internal && set.defines_surface;
    const std::string& label = set.face_use.label;
    if (is_free && set.label.starts_with(own_set_prefix)) {
      set.is_scaffold = true;
    } else if (is_free && label.size() == 2 && label[0] == 'S' && is_digit(label[1]) &&
               dimension_of(model.mesh, model.elements[set.members[0]].block) == 3) {
      const std::size_t instance = deck.instance_of(false, model.element_numbers[set.members[0]]);
      set.is_scaffold |=
          set.face_use.surface->scaffolds.try_emplace({instance, label}, &set).second;
    }
  }
}

void Planner::plan(MeshBuilder& builder) && {
  for (Set& set : model.element_sets.all) {
    set.tidy();
    for (const Index element : set.members) {
      if (model.elements[element].block == 0)
        set.shapeless.push_back(model.element_numbers[element]);
    }
  }
  for (; instance_ < deck.instances.size(); ++instance_) plan_instance();
  choose_scaffolds();

  if (std::ranges::count(deck.instances, true, &Instance::has_elements) > 1) {
    for (Instance& instance : deck.instances) {
      const Numbering& own = model.scopes.at(upper_case(instance.prefix())).elements;
      std::vector<Index> elements(own.numbers.size());
      std::iota(elements.begin(), elements.end(), own.first);
      instance.all_elements = &holdings.hold_elements(std::move(elements));
    }
  }
  std::move(holdings).add_to(builder);
}

}  // namespace tetrefine::io::abaqus
