#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <set>
#include <unordered_map>

#include "abaqus/element_types.hpp"
#include "abaqus/mesh_cards.hpp"
#include "abaqus/model.hpp"
#include "abaqus/placement.hpp"
#include "abaqus/planner.hpp"
#include "common/mesh/element_lookup.hpp"
#include "common/mesh/periods.hpp"
#include "common/records/records.hpp"
#include "common/text/distinct_names.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {
namespace abaqus {
namespace {

/// The instances, each with the cards of its part, and last the top level, which has no name.
std::vector<Instance> find_instances(const DeckText& deck, Model& model) {
  std::vector<Instance> parts, instances;
  std::map<std::string, std::size_t> name_to_part;
  Instance top;
  std::vector<const Card*>* open = &top.cards;
  for (const Card& card : deck.cards()) {
    if (card.keyword == "PART") {
      name_to_part.try_emplace(upper_case(card.value("NAME")), parts.size());
      open = &parts.emplace_back(Instance{card.value("NAME"), &card}).cards;
    } else if (card.keyword == "INSTANCE") {
      const std::string name = card.value("PART");
      const auto part = name_to_part.find(upper_case(name));
      if (part == name_to_part.end()) card.place.fail("there is no part {}", excerpt(name));
      Instance instance{card.value("NAME"), parts[part->second].part, &card,
                        parts[part->second].cards};
      for (const Card* copied : instance.cards) {
        model.allowance.spend(1, copied->bytes() + instance.name.size(), "its instances");
      }
      open = &instances.emplace_back(std::move(instance)).cards;
    } else if (is_one_of(card.keyword, {"ENDPART", "ENDINSTANCE"})) {
      open = &top.cards;
    } else {
      open->push_back(&card);
    }
  }
  if (instances.empty()) instances = std::move(parts);
  instances.push_back(std::move(top));
  return instances;
}

class Reader {
 public:
  Reader(const FileContext& file, const ReadOptions& options)
      : file_(file),
        options_(options),
        builder_(file, options),
        mesh_(builder_.mesh()),
        model_{file, mesh_, Allowance(file, 0)} {}

  MeshData read() && {
    const auto deck = std::make_shared<Deck>(file_, model_.allowance);
    std::vector<Instance>& instances = deck->instances = find_instances(deck->text, model_);
    for (Instance& instance : instances)
      read_instance(instance, instances.size() == 2 ? &instances[0] : nullptr);
    if (const std::vector<std::uint8_t> old_to_new = builder_.settle_order(); !old_to_new.empty()) {
      for (ElementPlace& element : model_.elements) element.block = old_to_new[element.block];
    }
    sort_distinct(mesh_.inserted_vertices);
    const bool is_model = !options_.mesh_only && (instances.size() > 1 || !left_out_.empty());
    if (is_model && (deck->spoiler = spoiling_option()).empty()) model_.deck = deck.get();
    // With one instance, its name adds nothing to those of its sets.
    const auto shorten_names = [&] {
      for (Sets* sets : model_.named_sets()) {
        if (instances.size() == 2) sets->shorten_names(instances.front().prefix());
      }
    };
    shorten_names();
    for (const bool is_combination : {false, true}) {
      for (const Instance& instance : instances) read_surfaces(instance, is_combination);
    }
    shorten_names();
    report_repeated_elements(*deck);
    for (Set& set : model_.element_sets.all)
      set.is_scaffold = set.is_internal && set.defines_surface && !set.has_section;
    if (model_.deck != nullptr) {
      for (const auto& [card, part] : lost_parts_) model_.lose(*card, part);
      Planner(model_).plan(builder_);
    } else {
      add_sets(model_, builder_);
    }
    MeshData mesh = std::move(builder_).finish();
    for (const int block : blocks_in(mesh, {0, 1, 2})) {
      std::vector<std::int64_t>& numbers = elements_of(mesh, block).numbers;
      if (std::ranges::count(numbers, 0) == std::ssize(numbers)) numbers.clear();
    }
    if (model_.deck != nullptr) {
      finish_plan(model_, mesh);
    } else {
      report_what_is_left_out(*deck);
    }
    deck->text.detach();
    if (is_model) mesh.provenance.deck = deck;
    return mesh;
  }

 private:
  /// One that takes nodes, elements or sets from under the cards.
  [[nodiscard]] std::string spoiling_option() const {
    if (options_.region_field) return "region_field";
    return options_.tets_only && (has_dropped_elements_ || !mesh_.others.empty()) ? "tets_only"
                                                                                  : "";
  }

  /// A mesh holds one shell or beam of a kind on the same nodes.
  void report_repeated_elements(const Deck& deck) const {
    std::size_t count = 0;
    for (const int block : blocks_in(mesh_, {1, 2})) {
      const std::vector<Index> firsts = find_first_listings(mesh_, block);
      for (std::size_t i = 0; i < firsts.size(); ++i) count += firsts[i] == i ? 0 : 1;
    }
    if (count == 0) return;
    model_.lose(*std::ranges::find(deck.text.cards(), "ELEMENT", &Card::keyword),
                counted(count, "element") + " on the same nodes as another");
  }

  void report_what_is_left_out(const Deck& deck) {
    for (const std::string& shift : shifts_) file_.warn("{}", shift);
    std::set<const Card*> parts;
    for (const Card& card : deck.text.cards()) {
      if (card.keyword == "PART") parts.insert(&card);
    }
    if (!parts.empty()) file_.note_left_out("its division into parts");
    for (const Instance& instance : deck.instances) parts.erase(instance.part);
    if (!parts.empty()) file_.leave_out("{} with no instance", counted(parts.size(), "part"));
    if (!left_out_.empty()) {
      file_.warn("left out what is not mesh: {}", left_out_.list());
      file_.note_left_out(left_out_.list());
    }
    std::vector<std::string> empty;
    for (const Sets* sets : model_.named_sets()) {
      for (const Set& set : sets->all) {
        if (set.empty()) empty.push_back(excerpt(set.name));
      }
    }
    if (!empty.empty()) file_.leave_out("the sets with no members: {}", listed(empty));
    if (std::ranges::any_of(model_.element_sets.all, &Set::is_scaffold))
      file_.note_left_out("the internal sets of its surfaces");
  }

  void read_instance(Instance& instance, const Instance* only_part) {
    const std::string prefix = instance.prefix();
    const auto [entry, is_new] = model_.scopes.try_emplace(upper_case(prefix), Scope{prefix});
    if (!is_new) file_.fail("two instances have the name {}", excerpt(instance.name));
    Scope& scope = entry->second;
    if (only_part != nullptr && only_part != &instance)
      scope.fallback = &model_.scopes.at(upper_case(only_part->prefix()));

    read_nodes(instance, scope);
    read_periods(instance);
    reserve_elements(instance, scope);
    scope.elements.first = static_cast<Index>(model_.elements.size());
    for (const Card* card : instance.cards) {
      if (card->keyword == "ELEMENT") read_elements(*card, scope);
    }
    scope.elements.index = NumberIndex(file_, scope.elements.numbers, "element");
    number_elements(instance, scope);
    for (const Card* card : instance.cards) {
      if (is_one_of(card->keyword, {"NSET", "ELSET"})) read_set(*card, scope, model_);
    }
    for (const Card* card : instance.cards) note_other_card(*card, scope);
  }

  void read_surfaces(const Instance& instance, bool is_combination) {
    const Scope& scope = model_.scopes.at(upper_case(instance.prefix()));
    for (const Card* card : instance.cards) {
      if (is_mesh_surface(*card) && card->has("COMBINE") == is_combination)
        read_surface(*card, scope, model_);
    }
  }

  void read_nodes(Instance& instance, Scope& scope) {
    Numbering& nodes = scope.nodes;
    nodes.first = static_cast<Index>(mesh_.vertices.size());
    std::vector<std::pair<const Card*, std::vector<std::int64_t>>> set_cards;
    const Card* system = nullptr;
    for (const Card* card : instance.cards) {
      if (card->keyword == "SYSTEM") system = card;
      if (card->keyword != "NODE") continue;
      if (card->has("NSET")) set_cards.push_back({card, {}});
      read_node_card(*card, [&](NodeBatch& batch) {
        place_nodes(*card, system, batch.points);
        append(nodes.numbers, batch.numbers);
        append(mesh_.vertices, batch.points);
        if (card->has("NSET")) append(set_cards.back().second, batch.numbers);
        if (batch.has_normals) lose(*card, "the normals of nodes");
      });
    }
    merge_redefined(nodes);
    nodes.index = NumberIndex(file_, nodes.numbers, "node");
    for (const auto& [card, numbers] : set_cards) {
      Set& set = model_.node_sets.open(scope.prefix, *card, "NSET");
      set.is_solid = true;
      for (const std::int64_t number : numbers) set.members.push_back(nodes.find(number));
    }
    for (const Card* card : instance.cards) {
      for (const Passage& note : card->notes) read_node_note(Row(note), nodes);
    }
    if (instance.placement != nullptr) {
      place_instance(*instance.placement, std::span(mesh_.vertices).subspan(nodes.first));
    }
    const std::int64_t offset = find_offset(instance, nodes, "node", highest_node_);
    for (const std::int64_t number : nodes.numbers) mesh_.vertex_numbers.push_back(number + offset);
    instance.nodes = {offset, highest_node_};
  }

  void lose(const Card& card, const std::string& part) {
    left_out_.add(part);
    lost_parts_.emplace(&card, part);
  }

  void read_periods(const Instance& instance) {
    std::vector<std::string> notes;
    for (const Card* card : instance.cards) {
      for (const Passage& note : card->notes) {
        if (note.text.starts_with("period") || note.text.starts_with("rotation"))
          notes.emplace_back(note.text);
      }
    }
    if (instance.placement == nullptr || instance.placement->data.empty()) {
      append(mesh_.periods, noted_periods(file_, notes));
    } else if (!notes.empty()) {
      file_.leave_out("the periods of {}, which is moved", excerpt(instance.name));
    }
  }

  /// The last definition of a node counts.
  void merge_redefined(Numbering& nodes) {
    std::vector<std::int64_t>& numbers = nodes.numbers;
    NumberSet seen(numbers.size());
    if (std::ranges::all_of(numbers, [&](std::int64_t number) { return seen.insert(number); }))
      return;
    const std::span points = std::span(mesh_.vertices).subspan(nodes.first);
    std::unordered_map<std::int64_t, std::size_t, NumberHash> places;
    std::vector<std::int64_t> moved;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const auto [entry, is_new] = places.try_emplace(numbers[i], places.size());
      if (!is_new && points[entry->second] != points[i]) moved.push_back(numbers[i]);
      numbers[entry->second] = numbers[i];
      points[entry->second] = points[i];
    }
    numbers.resize(places.size());
    mesh_.vertices.resize(nodes.first + places.size());
    if (moved.empty()) return;
    file_.warn("took the last of several positions for {}, such as {}",
               counted(moved.size(), "node"), moved.front());
  }

  void read_node_note(Row row, const Numbering& nodes) {
    const std::string_view kind = row.item();
    while (kind == "inserted" && !row.at_end()) {
      if (const Index node = nodes.find(row.integer()); node != no_index)
        mesh_.inserted_vertices.push_back(node);
    }
    const Index node = kind == "node" ? nodes.find(row.integer()) : no_index;
    if (node == no_index) return;
    // The digits count only while they agree with the data line, so that an edit of the line wins.
    Point& point = mesh_.vertices[node];
    for (double* value : {&point.x, &point.y, &point.z}) {
      const double exact = row.real();
      if (std::abs(exact - *value) <= 1e-12 * std::abs(*value)) *value = exact;
    }
  }

  /// Each instance has its own numbers. Where they might clash, they follow the earlier ones.
  std::int64_t find_offset(const Instance& instance, const Numbering& own, std::string_view noun,
                           std::int64_t& highest_so_far) {
    if (own.numbers.empty()) return 0;
    const auto [lowest, highest] = std::ranges::minmax(own.numbers);
    if (lowest < 0 || highest > std::numeric_limits<std::int32_t>::max()) {
      file_.fail("the {} number {} is out of range", noun, lowest < 0 ? lowest : highest);
    }
    const std::int64_t offset = lowest > highest_so_far ? 0 : highest_so_far + (lowest == 0);
    if (offset > 0) {
      shifts_.push_back(
          fmt::format("added {} to the {} numbers of {}, to keep them apart", offset, noun,
                      instance.name.empty() ? "the assembly" : excerpt(instance.name)));
    }
    highest_so_far = highest + offset;
    return offset;
  }

  void number_elements(Instance& instance, const Scope& scope) {
    const std::int64_t offset = find_offset(instance, scope.elements, "element", highest_element_);
    mesh_.provenance.highest_element_number = std::max<std::int64_t>(highest_element_, 0);
    instance.elements = {offset, highest_element_};
    for (const std::int64_t number : scope.elements.numbers)
      model_.element_numbers.push_back(number + offset);
    if (offset == 0) return;
    for (const ElementPlace element : std::span(model_.elements).subspan(scope.elements.first)) {
      if (element.block > 0) elements_of(mesh_, element.block).numbers[element.index] += offset;
    }
  }

  /// A deck announces no counts, but most elements are cells that take a line each.
  void reserve_elements(const Instance& instance, Scope& scope) {
    std::size_t lines = 0;
    for (const Card* card : instance.cards) {
      if (card->keyword != "ELEMENT") continue;
      for (const Passage& run : card->data) lines += 1 + std::ranges::count(run.text, '\n');
    }
    builder_.reserve(3, lines);
    detail::reserve_in_huge_pages(scope.elements.numbers, lines);
    if (model_.elements.empty()) detail::reserve_in_huge_pages(model_.elements, lines);
  }

  void read_elements(const Card& card, Scope& scope) {
    const std::string name = upper_case(card.value("TYPE"));
    const std::optional<ElementType> type = find_element_type(name);
    if (!type) left_out_.add("elements of type " + name);
    const auto first = static_cast<Index>(model_.elements.size());

    const PlainType* plain = type ? &plain_type_like(*type) : nullptr;
    read_element_card(card, type, scope.nodes, [&](ElementBatch& batch) {
      append(scope.elements.numbers, batch.numbers);
      if (batch.has_orientations) lose(card, "the orientations of beams");
      for (std::size_t i = 0; i < batch.numbers.size(); ++i) {
        if (!type) {
          model_.elements.emplace_back();
          continue;
        }
        const std::span nodes = std::span(batch.nodes).subspan(i * type->nodes, type->nodes);
        plain->order.to_mesh(nodes);
        add_element(*type, nodes, batch.numbers[i]);
      }
    });

    if (card.has("ELSET")) add_since(first, model_.element_sets.open(scope.prefix, card, "ELSET"));
    const bool is_plain_solid =
        plain != nullptr && plain->name == name && facts_of(plain->shape).dimension == 3;
    if (!is_plain_solid) add_since(first, model_.types.find_or_add(name));
  }

  void add_element(const ElementType& type, std::span<const Index> nodes, std::int64_t number) {
    const int block = builder_.add_cell(type.shape, nodes, builder_.tags().add(0, 0), number);
    const auto index = static_cast<Index>(elements_of(mesh_, block).tags.size() - 1);
    model_.elements.push_back({static_cast<std::uint8_t>(block), type.is_plane, index});
    has_dropped_elements_ |= block == 0;
    if (block == 0 || !options_.linear) return;
    const ShapeFacts& facts = facts_of(type.shape);
    for (std::size_t k = facts.corners; k < nodes.size(); ++k) {
      const unsigned corners = facts.nodes[k];
      model_.edge_nodes[nodes[k]] = {nodes[std::countr_zero(corners)],
                                     nodes[std::bit_width(corners) - 1]};
    }
  }

  void add_since(Index first, Set& set) const {
    for (Index element = first; element < model_.elements.size(); ++element)
      set.members.push_back(element);
  }

  void note_other_card(const Card& card, const Scope& scope) {
    if (card.keyword.ends_with("SECTION") && card.has("ELSET")) {
      if (Set* set = model_.element_sets.find(scope.prefix + card.value("ELSET")))
        set->has_section = true;
    }
    if (is_mesh_surface(card)) {
      for (const auto& [name, value] : card.parameters) {
        if (!is_one_of(name, {"NAME", "TYPE", "COMBINE", "INTERNAL"}))
          left_out_.add(name + " of *SURFACE");
      }
    } else if (!card.keyword.starts_with("END") &&
               !is_one_of(card.keyword,
                          {"HEADING", "ASSEMBLY", "SYSTEM", "NODE", "ELEMENT", "NSET", "ELSET"})) {
      left_out_.add(card.keyword == "SURFACE" ? "*SURFACE " + card.value("NAME") : card.title);
    }
  }

  const FileContext& file_;
  const ReadOptions& options_;
  MeshBuilder builder_;
  MeshData& mesh_;
  Model model_;
  std::int64_t highest_node_ = -1, highest_element_ = -1;
  DistinctNames left_out_;
  /// Those of them that are in the cards of the mesh.
  std::map<const Card*, std::string> lost_parts_;
  std::vector<std::string> shifts_;
  bool has_dropped_elements_ = false;
};

}  // namespace
}  // namespace abaqus

Paths list_abaqus_files(const FileContext& file, Access access) {
  if (access == Access::write || !file.can_be_read_twice()) return {};
  Allowance allowance(file, 0);
  const abaqus::DeckText deck(file, allowance);
  Paths files;
  for (const abaqus::Source& source : deck.sources()) files.push_back(source.file.path());
  return files;
}

MeshData read_abaqus(const FileContext& file, const ReadOptions& options) {
  return abaqus::Reader(file, options).read();
}

}  // namespace tetrefine::io
