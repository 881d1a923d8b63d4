#include <algorithm>
#include <cmath>
#include <limits>

#include "abaqus/element_types.hpp"
#include "abaqus/mesh_cards.hpp"
#include "abaqus/model.hpp"
#include "abaqus/placement.hpp"
#include "common/distinct_names.hpp"
#include "common/huge_pages.hpp"
#include "common/records.hpp"
#include "common/text.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace abaqus {
namespace {

using Cards = std::vector<const Card*>;

bool is_one_of(const Card& card, std::initializer_list<std::string_view> keywords) {
  return std::ranges::find(keywords, card.keyword) != keywords.end();
}

struct Instance {
  std::string name;
  /// Null for a part that stands by itself.
  const Card* placement = nullptr;
  Cards cards;
};

/// The instances, each with the cards of its part, and last the top level, which has no name.
std::vector<Instance> find_instances(const Deck& deck, Allowance& allowance) {
  std::vector<Instance> parts, instances;
  std::map<std::string, std::size_t> name_to_part;
  Instance top;
  Cards* open = &top.cards;
  for (const Card& card : deck.cards()) {
    if (card.keyword == "PART") {
      name_to_part.try_emplace(upper_case(card.value("NAME")), parts.size());
      open = &parts.emplace_back(Instance{card.value("NAME")}).cards;
    } else if (card.keyword == "INSTANCE") {
      const std::string& name = card.value("PART");
      const auto part = name_to_part.find(upper_case(name));
      if (part == name_to_part.end()) card.place.fail("there is no part {}", excerpt(name));
      Instance instance{card.value("NAME"), &card, parts[part->second].cards};
      for (const Card* copied : instance.cards) {
        allowance.spend(1, copied->bytes() + instance.name.size(), "its instances");
      }
      open = &instances.emplace_back(std::move(instance)).cards;
    } else if (is_one_of(card, {"ENDPART", "ENDINSTANCE"})) {
      open = &top.cards;
    } else {
      open->push_back(&card);
    }
  }
  if (instances.empty()) instances = std::move(parts);
  instances.push_back(std::move(top));
  return instances;
}

/// Leaving these cards out would give a wrong mesh.
void refuse_generators(const Card& card) {
  const bool has_own_axes =
      (card.keyword == "SYSTEM" && !card.data.empty()) ||
      (card.keyword == "NODE" && card.has("SYSTEM") && upper_case(card.value("SYSTEM")) != "R");
  if (has_own_axes) card.place.fail("nodes in a local coordinate system are not supported");
  if (is_one_of(card, {"NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY"})) {
    card.place.fail("{} is not supported; export the mesh with every node and element listed",
                    card.title);
  }
}

bool is_set(const Card& card) {
  if (card.keyword != "SURFACE") return is_one_of(card, {"NSET", "ELSET"});
  const std::string type = card.has("TYPE") ? upper_case(card.value("TYPE")) : "ELEMENT";
  return !card.has("COMBINE") && !card.has("CROP") && (type == "ELEMENT" || type == "NODE");
}

class Reader {
 public:
  Reader(const FileContext& file, const ReadOptions& options)
      : file_(file),
        options_(options),
        builder_(file, options),
        mesh_(builder_.mesh()),
        model_{Allowance(file, 0)} {}

  MeshData read() && {
    const Deck deck(file_, model_.allowance);
    for (const Card& card : deck.cards()) refuse_generators(card);
    const std::vector<Instance> instances = find_instances(deck, model_.allowance);
    for (const Instance& instance : instances) read_instance(instance);
    if (instances.size() == 2) shorten_names(instances.front().name + ".");
    add_sets(model_, builder_);
    MeshData mesh = std::move(builder_).finish();
    if (!left_out_.empty()) file_.warn("left out what is not mesh: {}", left_out_.list());
    warn_of_loose_ends(mesh);
    return mesh;
  }

 private:
  /// The rest of a deck may refer to these.
  void warn_of_loose_ends(const MeshData& mesh) const {
    std::vector<std::string> empty;
    for (const Sets* sets : {&model_.node_sets, &model_.element_sets, &model_.surfaces}) {
      for (const Set& set : sets->all) {
        if (set.members.empty()) empty.push_back(excerpt(set.name));
      }
    }
    if (!empty.empty()) file_.warn("left out the sets with no members: {}", listed(empty));
    std::int64_t expected = 1;
    if (std::ranges::all_of(mesh.cells.numbers, [&](std::int64_t n) { return n == expected++; }))
      return;
    file_.warn("element numbers are not kept; an output counts its elements from 1");
  }

  void read_instance(const Instance& instance) {
    const std::string prefix = instance.name.empty() ? "" : instance.name + ".";
    const auto [entry, is_new] = model_.scopes.try_emplace(upper_case(prefix), Scope{prefix});
    if (!is_new) file_.fail("two instances have the name {}", excerpt(instance.name));
    Scope& scope = entry->second;

    read_nodes(instance, scope);
    reserve_elements(instance, scope);
    scope.elements.first = static_cast<Index>(model_.elements.size());
    for (const Card* card : instance.cards) {
      if (card->keyword == "ELEMENT") read_elements(*card, scope);
    }
    scope.elements.index = NumberIndex(file_, scope.elements.numbers, "element");
    for (const Card* card : instance.cards) {
      if (is_set(*card)) read_set(file_, *card, scope, mesh_, model_);
    }
    for (const Card* card : instance.cards) note_other_card(*card, scope);
  }

  void read_nodes(const Instance& instance, Scope& scope) {
    scope.nodes.first = static_cast<Index>(mesh_.vertices.size());
    for (const Card* card : instance.cards) {
      if (card->keyword != "NODE") continue;
      Set* set = card->has("NSET")
                     ? &model_.node_sets.find_or_add(scope.prefix + card->value("NSET"))
                     : nullptr;
      auto node = static_cast<Index>(mesh_.vertices.size());
      read_node_card(*card, [&](const NodeBatch& batch) {
        append(scope.nodes.numbers, batch.numbers);
        append(mesh_.vertices, batch.points);
      });
      while (set != nullptr && node < mesh_.vertices.size()) set->members.push_back(node++);
    }
    scope.nodes.index = NumberIndex(file_, scope.nodes.numbers, "node");
    model_.is_edge_node.resize(mesh_.vertices.size());
    for (const Card* card : instance.cards) restore_digits(*card, scope);
    if (instance.placement != nullptr) {
      place_instance(*instance.placement, std::span(mesh_.vertices).subspan(scope.nodes.first));
    }
    append_numbers(scope);
  }

  /// A note counts only while it agrees with the data line, so that an edit of the line wins.
  void restore_digits(const Card& card, const Scope& scope) {
    for (const Passage& note : card.notes) {
      Row row(note);
      const Index node = row.item() == "node" ? scope.nodes.find(row.integer()) : no_index;
      if (node == no_index) continue;
      Point& point = mesh_.vertices[node];
      for (double* value : {&point.x, &point.y, &point.z}) {
        const double exact = row.real();
        if (std::abs(exact - *value) <= 1e-12 * std::abs(*value)) *value = exact;
      }
    }
  }

  /// Each instance has its own numbers. Where they might clash, they follow the earlier ones.
  void append_numbers(const Scope& scope) {
    const std::vector<std::int64_t>& numbers = scope.nodes.numbers;
    if (numbers.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(numbers);
    if (lowest < 0 || highest > std::numeric_limits<std::int32_t>::max()) {
      file_.fail("the node number {} is out of range", lowest < 0 ? lowest : highest);
    }
    const std::int64_t offset = lowest > highest_number_ ? 0 : highest_number_ + (lowest == 0);
    if (offset > 0) {
      file_.warn("added {} to the node numbers of {}, to keep them apart", offset,
                 scope.prefix.empty() ? "the assembly"
                                      : excerpt(scope.prefix.substr(0, scope.prefix.size() - 1)));
    }
    for (const std::int64_t number : numbers) mesh_.vertex_numbers.push_back(number + offset);
    highest_number_ = highest + offset;
  }

  /// A deck announces no counts, but most elements are cells that take a line each.
  void reserve_elements(const Instance& instance, Scope& scope) {
    std::size_t lines = 0;
    for (const Card* card : instance.cards) {
      if (card->keyword != "ELEMENT") continue;
      for (const Passage& run : card->data) lines += 1 + std::ranges::count(run.text, '\n');
    }
    builder_.reserve(3, lines);
    reserve_in_huge_pages(scope.elements.numbers, lines);
    if (model_.elements.empty()) reserve_in_huge_pages(model_.elements, lines);
  }

  void read_elements(const Card& card, Scope& scope) {
    const std::string name = upper_case(card.value("TYPE"));
    const std::optional<ElementType> type = find_element_type(name);
    if (!type) left_out_.add("elements of type " + name);
    const auto first = static_cast<Index>(model_.elements.size());

    const std::size_t size = type ? type->nodes : 0;
    read_element_card(card, type, scope.nodes, [&](ElementBatch& batch) {
      append(scope.elements.numbers, batch.numbers);
      for (std::size_t i = 0; i < batch.numbers.size(); ++i) {
        add_element(type, std::span(batch.nodes).subspan(i * size, size), batch.numbers[i]);
      }
    });

    if (card.has("ELSET"))
      add_since(first, model_.element_sets.find_or_add(scope.prefix + card.value("ELSET")));
    if (name != "C3D4" && name != "C3D10") add_since(first, model_.types.find_or_add(name));
  }

  void add_element(const std::optional<ElementType>& type, std::span<Index> nodes,
                   std::int64_t number) {
    if (!type || !type->other_shape.empty()) {
      if (type) builder_.add_other_shape(type->other_shape, number);
      model_.elements.emplace_back();
      return;
    }
    const int dimension = type->dimension;
    if (dimension == 1 && nodes.size() == 3) std::swap(nodes[1], nodes[2]);
    for (auto i = static_cast<std::size_t>(dimension) + 1; options_.linear && i < nodes.size();
         ++i) {
      model_.is_edge_node[nodes[i]] = true;
    }
    model_.elements.push_back(
        {dimension, static_cast<Index>(mesh_.elements(dimension).tags.size())});
    builder_.add_simplex(dimension, nodes, builder_.tags().add(0, 0), number);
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
    const bool is_frame =
        is_one_of(card, {"HEADING", "ASSEMBLY", "SYSTEM"}) || card.keyword.starts_with("END");
    if (is_frame || is_set(card) || is_one_of(card, {"NODE", "ELEMENT"})) return;
    left_out_.add(card.keyword == "SURFACE" ? "*SURFACE " + card.value("NAME") : card.title);
  }

  /// With one instance, its name adds nothing to those of its sets.
  void shorten_names(const std::string& prefix) {
    for (Sets* sets : {&model_.node_sets, &model_.element_sets, &model_.surfaces}) {
      for (Set& set : sets->all) {
        if (set.name.starts_with(prefix) && sets->find(set.name.substr(prefix.size())) == nullptr) {
          set.name.erase(0, prefix.size());
        }
      }
    }
  }

  const FileContext& file_;
  const ReadOptions& options_;
  MeshBuilder builder_;
  MeshData& mesh_;
  Model model_;
  std::int64_t highest_number_ = -1;
  DistinctNames left_out_;
};

}  // namespace
}  // namespace abaqus

Paths list_abaqus_files(const FileContext& file, Access access) {
  if (access == Access::write || !file.can_be_read_twice()) return {};
  Allowance allowance(file, 0);
  const abaqus::Deck deck(file, allowance);
  Paths files;
  for (const abaqus::Source& source : deck.sources()) files.push_back(source.file.path());
  return files;
}

MeshData read_abaqus(const FileContext& file, const ReadOptions& options) {
  return abaqus::Reader(file, options).read();
}

}  // namespace tetrefine::io
