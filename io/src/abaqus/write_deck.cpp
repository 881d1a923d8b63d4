#include "abaqus/write_deck.hpp"

#include "abaqus/new_mesh.hpp"
#include "abaqus/placement.hpp"
#include "common/mesh/periods.hpp"
#include "common/records/number_index.hpp"

namespace tetrefine::io::abaqus {
namespace {

void write_lines(Sink& sink, std::string_view text) {
  sink.write(text);
  if (!text.ends_with('\n')) sink.write("\n");
}

/// What a card includes follows it, so the deck can go to any folder.
std::string head_of(const Card& card) {
  return card.has_read_input ? card.head_with("INPUT", "") : std::string(card.head);
}

void write_as_read(const DeckText& text, Sink& sink) {
  for (const std::string_view lines : text.preamble()) write_lines(sink, lines);
  for (const Card& card : text.cards()) {
    write_lines(sink, head_of(card));
    for (const std::string_view lines : card.body) write_lines(sink, lines);
  }
}

class DeckWriter {
 public:
  DeckWriter(const FileContext& file, const MeshData& mesh, Sink& sink)
      : sink_(sink),
        mesh_(file, mesh),
        deck_(mesh_.deck),
        cards_(deck_.text.cards()),
        top_(deck_.instances.size() - 1),
        nodes_(top_ + 1),
        elements_(top_ + 1) {
    check_needs(file);
    for (Index node = 0; node < mesh.vertices.size(); ++node)
      nodes_[mesh_.node(node).instance].push_back(node);
    for (const Listing::Run& run : mesh_.listing.runs) {
      for (const Index index : run.elements)
        elements_[mesh_.element({run.block, index}).instance][&run].push_back(index);
    }
    for (std::size_t i = 0; i < top_; ++i) {
      uses_[deck_.instances[i].part].push_back(i);
      uses_[deck_.instances[i].placement].push_back(i);
    }
    place_for_sets_ = find_place_for_sets();
  }

  void write() {
    // Steps may need sets, which must stand before them.
    for (const auto& [key, plan] : deck_.plans) {
      if (!plan.has_new_rows) continue;
      NewRows& rows = rows_.try_emplace(key, mesh_, key.first).first->second;
      for (const Rewrite& rewrite : plan.rows) {
        rewrite(rows);
        rows.flush();
      }
    }
    write_text(deck_.text.preamble(), true);
    std::size_t instance = top_;
    for (std::size_t i = 0; i < cards_.size(); ++i) {
      const Card& card = cards_[i];
      if (i == place_for_sets_) write_more_sets();
      if (card.keyword == "PART") {
        i = write_part(i);
      } else if (card.keyword == "INSTANCE") {
        instance = uses_.at(&card).front();
        write_placement(instance);
      } else {
        write_card(instance, card);
        if (card.keyword == "ENDINSTANCE") instance = top_;
      }
    }
    if (place_for_sets_ == cards_.size()) write_more_sets();
    mesh_.listing.warn_of_losses();
  }

 private:
  void check_needs(const FileContext& file) {
    const MeshData& mesh = mesh_.data;
    if (mesh.vertex_numbers.empty() || std::ranges::min(mesh.vertex_numbers) < 1 ||
        mesh.cells.numbers.empty())
      file.fail("the cards of a deck need node numbers from 1 up; {} leaves them out",
                the_option("mesh_only"));
    if (deck_.needs_order && mesh.order != deck_.order)
      refuse(*deck_.needs_order->card, deck_.needs_order->cause);
    if (deck_.needs.empty()) return;
    std::vector<std::int64_t> numbers;
    for (const Listing::Run& run : mesh_.listing.runs) {
      for (const Index index : run.elements)
        numbers.push_back(mesh_.listing.number_of({run.block, index}));
    }
    const NumberIndex nodes(file, mesh.vertex_numbers, "node"), elements(file, numbers, "element");
    const std::vector<bool> is_in_cell = flag_nodes_of_cells(mesh);
    for (const Need& need : deck_.needs) {
      const Index found = (need.is_node ? nodes : elements).find(need.number);
      if (found != no_index && (!need.is_in_cell || is_in_cell[found])) continue;
      if (need.is_between_nodes)
        refuse(*need.card,
               "its nodes lie on shells, beams or prisms that were divided, and cannot grow there");
      refuse(*need.card, fmt::format("it needs {} {}, which is no longer in the mesh",
                                     need.is_node ? "node" : "element",
                                     mesh_.old_item(need.is_node, need.number).number));
    }
  }

  /// The end of the assembly, or else of the nodes and elements.
  [[nodiscard]] std::size_t find_place_for_sets() const {
    std::size_t place = 0;
    for (std::size_t i = 0; i < cards_.size(); ++i) {
      if (cards_[i].keyword == "ENDASSEMBLY") return i;
      if (is_one_of(cards_[i].keyword, {"NODE", "ELEMENT", "ENDPART", "ENDINSTANCE"}))
        place = i + 1;
    }
    return place;
  }

  /// Our notes are about the old mesh. Without the data, `rows` take the place of its first line.
  void write_text(const std::vector<std::string_view>& text, bool with_data,
                  std::string_view rows = {}) {
    for (std::string_view rest : text) {
      while (!rest.empty()) {
        const std::string_view line = take_until(rest, '\n'), words = trimmed(line);
        if (!with_data && !words.starts_with("**")) {
          sink_.write(std::exchange(rows, {}));
        } else if (!words.starts_with(note_prefix)) {
          write_lines(sink_, line);
        }
      }
    }
    sink_.write(rows);
  }

  /// Instances of one part are refined differently, so all but the first get a copy. Empty for
  /// that.
  [[nodiscard]] std::string copy_name(std::size_t place) const {
    const Instance& instance = deck_.instances[place];
    if (uses_.at(instance.part).front() == place) return "";
    return label_for(instance.name + "-" + instance.part->value("NAME"));
  }

  /// Returns the place of its last card.
  std::size_t write_part(std::size_t first) {
    std::size_t last = first;
    while (last + 1 < cards_.size() && cards_[last].keyword != "ENDPART" &&
           !is_one_of(cards_[last + 1].keyword, {"PART", "INSTANCE"})) {
      ++last;
    }
    const Card& part = cards_[first];
    const bool is_used = uses_.contains(&part);
    for (const std::size_t instance : is_used ? uses_.at(&part) : std::vector{top_}) {
      const std::string name = is_used ? copy_name(instance) : "";
      write_lines(sink_, name.empty() ? head_of(part) : part.head_with("NAME", name));
      write_text(part.body, true);
      for (std::size_t i = first + 1; i <= last; ++i) write_card(instance, cards_[i]);
    }
    return last;
  }

  void write_placement(std::size_t instance) {
    const Card& card = *deck_.instances[instance].placement;
    const std::string name = copy_name(instance);
    write_lines(sink_, name.empty() ? head_of(card) : card.head_with("PART", name));
    write_text(card.body, true);
  }

  void write_card(std::size_t instance, const Card& card) {
    const auto found = deck_.plans.find({instance, &card});
    if (found == deck_.plans.end()) {
      write_lines(sink_, head_of(card));
      return write_text(card.body, true);
    }
    const CardPlan& plan = found->second;
    if (card.keyword == "NODE") write_nodes(instance);
    if (card.keyword == "ELEMENT") write_elements(instance, card);
    if (card.keyword == "SYSTEM") write_lines(sink_, card.head);
    if (plan.has_new_rows) {
      const NewRows& rows = rows_.at(found->first);
      sink_.write(rows.sets);
      if (plan.set != nullptr) sink_.write(origin_notes(mesh_.find(*plan.set)));
      if (!rows.text.empty() || card.data.empty()) write_lines(sink_, head_of(card));
      return write_text(card.body, false, rows.text);
    }
    if (plan.set != nullptr) {
      write_set(instance, *plan.set, is_one_of(card.keyword, {"NODE", "NSET"}));
    }
    write_text(card.body, false);
  }

  /// All of the instance go in its first card.
  void write_nodes(std::size_t place) {
    const std::vector<Index> nodes = std::exchange(nodes_[place], {});
    if (nodes.empty()) return;
    std::vector<Point> points;
    points.reserve(nodes.size());
    for (const Index node : nodes) points.push_back(mesh_.data.vertices[node]);
    const Instance& instance = deck_.instances[place];
    if (instance.placement != nullptr) return_to_part(*instance.placement, points);
    mesh_.listing.write_nodes(sink_, nodes, points, instance.nodes.offset);
  }

  void write_elements(std::size_t place, const Card& card) {
    const Instance& instance = deck_.instances[place];
    for (const auto& [run, elements] : std::exchange(elements_[place], {})) {
      const std::string_view type =
          mesh_.listing.has_own_order(*run) ? run->type : type_of_other_order(run->type);
      if (type.empty())
        refuse(card, fmt::format("no type of another order is known for {}", printable(run->type)));
      sink_.print("*ELEMENT, TYPE={}\n", printable(type));
      for (const Index index : elements)
        mesh_.listing.write_element(sink_, {run->block, index}, instance.elements.offset,
                                    instance.nodes.offset);
    }
  }

  [[nodiscard]] std::vector<Item> elements_of_scaffold(const Set& set) {
    std::vector<Item> members;
    if (set.face_use.surface == nullptr || set.face_use.surface->scaffolds.empty()) return members;
    const Set& surface = *set.face_use.surface;
    for (const auto& [element, label] : mesh_.faces(surface)) {
      const auto scaffold = surface.scaffolds.find({mesh_.element(element).instance, label});
      if (scaffold != surface.scaffolds.end() && scaffold->second == &set)
        members.push_back(mesh_.element(element));
    }
    return members;
  }

  void write_set(std::size_t instance, const Set& set, bool of_nodes) {
    const OutputSet found = mesh_.find(set);
    std::vector<Item> members = of_nodes          ? mesh_.nodes(found)
                                : set.is_scaffold ? elements_of_scaffold(set)
                                                  : mesh_.elements(found);
    for (const std::int64_t number : set.shapeless)
      members.push_back(mesh_.old_item(false, number));
    if (members.empty() && set.is_scaffold) return;
    if (members.empty() && !set.empty() && set.user != nullptr)
      refuse(*set.user, fmt::format("nothing is left of its set {}", excerpt(set.name)));
    const bool repeats_surface = set.repeats_surface && !set.cover && set.flags.empty();
    sink_.write(repeats_surface ? fmt::format("{}{}\n", note_prefix, surface_nodes_note)
                                : origin_notes(found));
    write_members(instance, of_nodes, set.label,
                  fmt::format("{}{}", set.is_internal ? ", INTERNAL" : "",
                              set.is_unsorted ? ", UNSORTED" : ""),
                  std::move(members), set.is_unsorted);
  }

  void write_members(std::size_t instance, bool of_nodes, std::string_view label,
                     std::string_view options, std::vector<Item> members,
                     bool is_unsorted = false) {
    if (!is_unsorted) std::ranges::stable_sort(members, {}, &Item::instance);
    sink_.write(NewRows(mesh_, instance).set_cards(of_nodes, label, options, members));
  }

  /// Those that the later cards need, and the groups that steps have made.
  void write_more_sets() {
    for (auto& [key, rows] : rows_) {
      if (key.second >= cards_.data() + place_for_sets_) sink_.write(std::exchange(rows.sets, {}));
    }
    sink_.write(period_notes(mesh_.data, note_prefix, ", "));
    std::set<std::pair<int, std::int32_t>> known;
    for (const Sets& kind : deck_.sets) {
      for (const Set& set : kind.all) {
        for (const Group& group : set.groups) known.emplace(group.dimension, group.number);
      }
    }
    const OutputSets& sets = mesh_.listing.sets;
    for (const auto* kind : {&sets.element_sets, &sets.node_sets, &sets.surfaces}) {
      for (const OutputSet& whole : *kind) {
        OutputSet set{whole.name, whole.label};
        for (const GroupMembers& members : whole.groups) {
          if (!known.contains({members.group.dimension, members.group.number}))
            set.groups.push_back(members);
        }
        if (set.groups.empty()) continue;
        if (kind == &sets.surfaces) {
          write_surface(set);
          continue;
        }
        const bool of_nodes = kind == &sets.node_sets;
        sink_.write(origin_notes(set));
        write_members(top_, of_nodes, set.label, "",
                      of_nodes ? mesh_.nodes(set) : mesh_.elements(set));
      }
    }
  }

  void write_surface(const OutputSet& set) {
    NewRows rows(mesh_, top_);
    for (const auto& [element, label] : mesh_.listing.faces_of(set))
      rows.add(false, mesh_.element(element), ", " + label);
    rows.flush();
    sink_.print("{}{}*SURFACE, TYPE=ELEMENT, NAME={}\n{}", rows.sets, origin_notes(set), set.label,
                rows.text);
  }

  Sink& sink_;
  NewMesh mesh_;
  const Deck& deck_;
  const std::vector<Card>& cards_;
  std::size_t top_;
  /// For each instance, what is still to be written.
  std::vector<std::vector<Index>> nodes_;
  std::vector<std::map<const Listing::Run*, std::vector<Index>>> elements_;
  /// The instances of each `*PART` and `*INSTANCE`.
  std::map<const Card*, std::vector<std::size_t>> uses_;
  std::map<std::pair<std::size_t, const Card*>, NewRows> rows_;
  std::size_t place_for_sets_ = 0;
};

}  // namespace

void write_deck(const FileContext& file, const MeshData& mesh, Sink& sink) {
  const Deck& deck = *mesh.provenance.deck;
  if (!deck.spoiler.empty()) {
    file.fail("the deck's cards name what {} has dropped; write the mesh alone",
              the_option(deck.spoiler));
  }
  std::error_code is_new;
  if (was_read(file.path(), mesh.provenance) &&
      !std::filesystem::equivalent(file.path(), deck.text.sources().front().file.path(), is_new))
    file.fail("the deck includes this file, and so cannot replace it; write to another name");
  if (fingerprint_of(mesh) == deck.fingerprint) return write_as_read(deck.text, sink);
  if (deck.objection) refuse(*deck.objection->card, deck.objection->cause);
  DeckWriter(file, mesh, sink).write();
}

}  // namespace tetrefine::io::abaqus
