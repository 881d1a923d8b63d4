#include <iterator>
#include <utility>

#include "abaqus/members.hpp"
#include "common/records/records.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

std::int64_t integer_or(Row& row, std::int64_t otherwise) {
  if (!Row(row).item().empty()) return row.integer();
  row.item();
  return otherwise;
}

const Scope& scope_of_members(const Card& card, const Scope& scope, const Model& model) {
  if (!card.has("INSTANCE")) return scope;
  const auto found = model.scopes.find(upper_case(card.value("INSTANCE")) + ".");
  if (found == model.scopes.end())
    card.place.fail("there is no instance {}", excerpt(card.value("INSTANCE")));
  return found->second;
}

/// `*NSET, ELSET=` takes the nodes of elements.
void add_nodes_of(const Card& card, const Set* source, const Model& model, Members& nodes) {
  if (source == nullptr)
    card.place.fail("there is no element set {}", excerpt(card.value("ELSET")));
  nodes.spend(source->members.size() * model.mesh.nodes_per_element(3));
  for (const Index member : source->members) {
    const ElementPlace element = model.elements[member];
    if (element.block == 0) continue;
    std::ranges::copy(element_nodes(model.mesh, element.block, element.index),
                      std::back_inserter(nodes.found));
  }
  sort_distinct(nodes.found);
}

}  // namespace

Set* Members::find_set(const std::string& label) const {
  return (are_nodes_ ? model_.node_sets : model_.element_sets).find(scope_.prefix + label);
}

std::pair<const Scope*, std::int64_t> Members::split(const std::string& label) const {
  const std::size_t start = label.rfind('.') + 1;
  const auto instance = model_.scopes.find(upper_case(label.substr(0, start)));
  const auto number = parse<std::int64_t>(std::string_view(label).substr(start));
  if (!number || instance == model_.scopes.end()) return {};
  return {&instance->second, *number};
}

bool Members::knows(std::string_view item) const {
  if (parse<std::int64_t>(item)) return true;
  const std::string label = as_label(item);
  return find_set(label) != nullptr || split(label).first != nullptr;
}

Set* Members::add(const Row& row, std::string_view item) {
  if (const auto number = parse<std::int64_t>(item)) {
    add_number(scope_, *number);
    return nullptr;
  }
  const std::string label = as_label(item);
  if (Set* set = find_set(label)) {
    spend(set->members.size());
    set->tidy();
    append(found, set->members);
    return set;
  }
  const auto [instance, number] = split(label);
  if (instance == nullptr) row.fail("there is no {} set {}", noun(), excerpt(label));
  add_number(*instance, number);
  return nullptr;
}

void Members::generate(Row& row) {
  const std::int64_t first = row.integer(), last = integer_or(row, first);
  const std::int64_t step = integer_or(row, 1);
  if (first < 0 || last < first || step < 1) {
    row.fail("cannot count from {} to {} in steps of {}", first, last, step);
  }
  if (!row.is_spent()) row.fail("a line of GENERATE has only a start, an end and a step");
  const Numbering& all = scope_.numbering(are_nodes_);
  const std::int64_t steps = (last - first) / step;
  spend(static_cast<std::size_t>(std::min(steps, std::ssize(all.numbers))));
  std::vector<std::int64_t> numbers;
  if (steps < std::ssize(all.numbers)) {
    for (std::int64_t i = 0; i <= steps; ++i) numbers.push_back(first + i * step);
  } else {
    std::ranges::copy_if(all.numbers, std::back_inserter(numbers), [&](std::int64_t number) {
      return number >= first && number <= last && (number - first) % step == 0;
    });
    std::ranges::sort(numbers);
  }
  for (const std::int64_t number : numbers) {
    if (const Index member = all.find(number); member != no_index) found.push_back(member);
  }
}

void Members::add_number(const Scope& scope, std::int64_t number) {
  const Index member = scope.numbering(are_nodes_).find(number);
  if (member == no_index) {
    missing_.push_back(number);
  } else {
    found.push_back(member);
  }
}

void Members::warn_of_missing(const Set& set) const {
  if (missing_.empty()) return;
  model_.file.warn("the set {} lists {} that the file lacks, such as {}", excerpt(set.name),
                   counted(missing_.size(), noun()), missing_.front());
}

void read_set_notes(const Card& card, Set& set) {
  if (!set.origins.empty()) return;
  for (const Passage& note : card.notes) {
    set.repeats_surface |= note.text == surface_nodes_note;
    Row row(note);
    if (row.item() != "group") continue;
    const std::int64_t dimension = row.integer(), number = row.integer();
    if (dimension < 0 || dimension > 3 || !std::in_range<std::int32_t>(number)) {
      note.fail("there can be no group {} of dimension {}", number, dimension);
    }
    set.origins.push_back({static_cast<int>(dimension), static_cast<std::int32_t>(number),
                           as_utf8(trimmed(row.rest()))});
  }
}

void read_set(const Card& card, const Scope& scope, Model& model) {
  const bool has_nodes = card.keyword == "NSET";
  const Scope& home = scope_of_members(card, scope, model);
  Set& set =
      (has_nodes ? model.node_sets : model.element_sets).open(scope.prefix, card, card.keyword);
  read_set_notes(card, set);
  set.is_internal = card.has("INTERNAL");
  set.is_solid |= has_nodes && (card.has("ELSET") || card.has("GENERATE"));
  if (card.has("UNSORTED")) {
    set.tidy();
    set.is_unsorted = true;
  }

  Members members(model, home, has_nodes);
  if (has_nodes && card.has("ELSET"))
    add_nodes_of(card, model.element_sets.find(home.prefix + card.value("ELSET")), model, members);
  const bool has_ranges = card.has("GENERATE");
  card.for_each_row([&](Row row) {
    if (has_ranges && !row.is_spent()) return members.generate(row);
    while (!row.at_end()) {
      if (const std::string_view item = row.item(); !item.empty()) members.add(row, item);
    }
  });
  append(set.members, members.found);
  members.warn_of_missing(set);
}

}  // namespace tetrefine::io::abaqus
