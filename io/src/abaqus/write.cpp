#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "abaqus/element_types.hpp"
#include "abaqus/faces.hpp"
#include "abaqus/groups_to_sets.hpp"
#include "abaqus/short_real.hpp"
#include "common/mesh/element_numbers.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/mesh/periods.hpp"
#include "common/records/records.hpp"
#include "common/records/sink.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"

namespace tetrefine::io {
namespace abaqus {
namespace {

constexpr std::int64_t max_number = 999'999'999;
/// A line holds 16 items at most.
constexpr std::size_t items_per_line = 16;

/// A member of a set: its place in the set's order, if that has one, and its number.
using Entry = std::pair<double, std::int64_t>;

double rank_in(const Field* order, Index item) {
  if (order == nullptr) return 0;
  const double rank = std::visit(
      [&](const auto& ranks) { return static_cast<double>(ranks[item]); }, order->values);
  return std::isnan(rank) ? 0 : rank;
}

/// In order, and each once.
std::vector<std::int64_t> numbers_in(std::vector<Entry> entries) {
  std::ranges::sort(entries);
  std::vector<std::int64_t> numbers;
  for (const auto& [rank, number] : entries) {
    if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
  }
  return numbers;
}

class Writer {
 public:
  Writer(const FileContext& file, const MeshData& mesh, OutputFile& output)
      : file_(file),
        mesh_(mesh),
        sink_(output),
        node_numbers_(file.path(), mesh),
        sets_(find_sets(file, mesh)),
        element_numbers_(block_count(mesh)) {
    check_written_types(file, plain_types, mesh);
    if (mesh.cells.numbers.empty() || mesh.provenance.numbers_are_positions) return;
    if (!own_numbers_.emplace(mesh, max_number).are_lost()) return;
    own_numbers_.reset();
    file.warn("the elements are counted from 1, since Abaqus takes no number above {}", max_number);
  }

  void write() {
    write_heading();
    write_nodes();
    sink_.write(period_notes(mesh_, note_prefix, ", "));
    for (const int block : blocks_in(mesh_, {3, 2, 1})) write_elements(block);
    for (const OutputSet& set : sets_.element_sets) write_element_set(set);
    for (const OutputSet& set : sets_.node_sets) write_node_set(set);
    write_nodes_of_surfaces();
    write_surfaces();
    for (const OutputSet& set : sets_.node_surfaces) {
      write_origins(set);
      sink_.print("*SURFACE, TYPE=NODE, NAME={}\n", set.label);
      write_numbers("", nodes_of(set, nullptr), 1);
    }
    sink_.flush();
    warn_of_losses();
  }

 private:
  /// A mesh has no place for a deck's heading and comments, so a deck that it replaces hands them
  /// on.
  void write_heading() {
    sink_.write("*HEADING\n");
    if (!was_read(file_.path(), mesh_.provenance) || !file_.can_be_read_twice())
      return sink_.write("Mesh written by tetrefine\n");
    const FileContext quiet(file_.path());
    Allowance allowance(quiet, 0);
    const Deck replaced(quiet, allowance);
    if (replaced.heading().empty()) sink_.write("Mesh written by tetrefine\n");
    for (const Passage& line : replaced.heading()) sink_.print("{}\n", line.text);
    for (const Passage& line : replaced.comments()) sink_.print("{}\n", line.text);
  }

  void write_numbers(std::string_view line_start, const std::vector<std::int64_t>& numbers,
                     std::size_t per_line = items_per_line) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const bool ends_line = (i + 1) % per_line == 0 || i + 1 == numbers.size();
      sink_.print("{}{}{}", i % per_line == 0 ? line_start : "", numbers[i],
                  ends_line ? "\n" : ", ");
    }
  }

  void write_nodes() {
    sink_.write("*NODE\n");
    std::vector<Index> rounded;
    for (Index node = 0; node < mesh_.vertices.size(); ++node) {
      const std::int64_t number = node_numbers_.of(node);
      if (number > max_number) {
        file_.fail("the node number {} is above {}, the largest that Abaqus takes", number,
                   max_number);
      }
      const Point& point = mesh_.vertices[node];
      const ShortReal x = short_real(point.x), y = short_real(point.y), z = short_real(point.z);
      sink_.print("{}, {}, {}, {}\n", number, x.text, y.text, z.text);
      if (!x.is_exact || !y.is_exact || !z.is_exact) rounded.push_back(node);
    }
    for (const Index node : rounded) {
      const Point& point = mesh_.vertices[node];
      sink_.print("{}node, {}, {}, {}, {}\n", note_prefix, node_numbers_.of(node), point.x, point.y,
                  point.z);
    }
    std::vector<std::int64_t> inserted;
    for (const Index node : mesh_.inserted_vertices) inserted.push_back(node_numbers_.of(node));
    write_numbers(std::string(note_prefix) + "inserted, ", inserted);
  }

  /// The named type, if it still has the right number of nodes.
  [[nodiscard]] std::string_view fitting_type(std::string_view name, const PlainType& plain) const {
    const std::optional<ElementType> type = find_element_type(name);
    if (type && type->shape == plain.shape && type->nodes == plain.node_count) return name;
    file_.warn("the elements of type {} have another order now, and are written as {}",
               printable(name), plain.name);
    return plain.name;
  }

  void write_elements(int block) {
    numbers_of(block).resize(count_of(mesh_, block));
    const PlainType& plain = *written_type(plain_types, mesh_, block);
    if (block >= first_other_block && !other_cells(mesh_, block).type.empty()) {
      return write_block(block, fitting_type(other_cells(mesh_, block).type, plain), all_in(block));
    }
    for (const auto& [group, own_block, elements] : sets_.types) {
      const std::string_view name = std::string_view(group.name).substr(type_prefix.size());
      if (own_block == block) write_block(block, fitting_type(name, plain), elements);
    }
    if (dimension_of(mesh_, block) == 3) return write_block(block, plain.name, all_in(block));
    std::vector<Index> elements = members_in(block, sets_.element_sets);
    if (block >= first_other_block) append(elements, free_standing(block));
    write_block(block, plain.name, elements);
  }

  [[nodiscard]] std::vector<Index> all_in(int block) const {
    std::vector<Index> elements(count_of(mesh_, block));
    std::iota(elements.begin(), elements.end(), 0);
    return elements;
  }

  [[nodiscard]] static std::vector<Index> members_in(int block,
                                                     const std::vector<OutputSet>& sets) {
    std::vector<Index> elements;
    for (const OutputSet& set : sets) {
      for (const GroupMembers& members : set.groups) {
        if (members.block == block) append(elements, members.elements);
      }
    }
    return elements;
  }

  /// The other cells that are shells or beams by being no face of a solid, and no edge in a
  /// surface.
  std::vector<Index> free_standing(int block) {
    std::vector<Index> edges = members_in(block, sets_.surfaces), elements = all_in(block);
    sort_distinct(edges);
    std::erase_if(elements, [&](Index element) {
      return dimension_of(mesh_, block) == 1
                 ? std::ranges::binary_search(edges, element)
                 : !solid_faces().with(element_corners(mesh_, block, element)).empty();
    });
    return elements;
  }

  /// Writes and numbers those of the elements that are not written yet.
  void write_block(int block, std::string_view type, const std::vector<Index>& elements) {
    const PlainType& plain = *written_type(plain_types, mesh_, block);
    const Index before = element_count_;
    for (const Index element : elements) {
      Index& number = numbers_of(block)[element];
      if (number != 0) continue;
      if (element_count_ == before) sink_.print("*ELEMENT, TYPE={}\n", printable(type));
      ++element_count_;
      number = own_numbers_ ? static_cast<Index>(own_numbers_->of(block, element)) : element_count_;
      sink_.print("{}", number);
      const std::span<const Index> nodes = element_nodes(mesh_, block, element);
      for (std::size_t i = 0; i < plain.node_count; ++i) {
        const std::int64_t node = node_numbers_.of(nodes[plain.order.place(i)]);
        i + 1 == items_per_line ? sink_.print(",\n{}", node) : sink_.print(", {}", node);
      }
      sink_.write("\n");
    }
  }

  void write_origins(const OutputSet& set) {
    const Group* last = nullptr;
    for (const auto& [group, block, elements] : set.groups) {
      if (last != nullptr && *last == group) continue;
      last = &group;
      sink_.print("{}group, {}, {}, {}\n", note_prefix, group.dimension, group.number,
                  printable(group.name));
    }
  }

  /// The field that orders the set, or null.
  const Field* find_order(const OutputSet& set, const std::vector<Field>& fields) {
    const Field* order = find_scalar(fields, std::string(order_prefix) + set.name);
    written_fields_.insert(order);
    return order;
  }

  void write_element_set(const OutputSet& set) {
    std::vector<Entry> entries;
    bool is_unsorted = false;
    for (const auto& [group, block, elements] : set.groups) {
      const Field* order = find_order(set, elements_of(mesh_, block).fields);
      is_unsorted |= order != nullptr;
      for (const Index element : elements)
        entries.emplace_back(rank_in(order, element), numbers_of(block)[element]);
    }
    write_origins(set);
    sink_.print("*ELSET, ELSET={}{}\n", set.label, is_unsorted ? ", UNSORTED" : "");
    write_numbers("", numbers_in(std::move(entries)));
  }

  std::vector<std::int64_t> nodes_of(const OutputSet& set, const Field* order) {
    std::vector<Entry> entries;
    const auto add = [&](Index node) {
      entries.emplace_back(rank_in(order, node), node_numbers_.of(node));
    };
    const auto add_ones = [&](const auto& values) {
      for (Index node = 0; node < values.size(); ++node) {
        if (values[node] == 1) add(node);
      }
    };
    if (set.field != nullptr) std::visit(add_ones, set.field->values);
    written_fields_.insert(set.field);
    for (const auto& [group, block, elements] : set.groups) {
      for (const Index element : elements)
        std::ranges::for_each(element_nodes(mesh_, block, element), add);
    }
    return numbers_in(std::move(entries));
  }

  void write_node_set(const OutputSet& set) {
    const Field* order = find_order(set, mesh_.point_fields);
    write_origins(set);
    sink_.print("*NSET, NSET={}{}\n", set.label, order != nullptr ? ", UNSORTED" : "");
    write_numbers("", nodes_of(set, order));
  }

  /// Supports and point loads take node sets, not surfaces.
  void write_nodes_of_surfaces() {
    std::set<std::string> taken;
    for (const OutputSet& set : sets_.node_sets) taken.insert(upper_case(as_label(set.label)));
    for (const OutputSet& set : sets_.surfaces) {
      if (taken.contains(upper_case(as_label(set.label)))) continue;
      sink_.print("{}{}\n*NSET, NSET={}\n", note_prefix, surface_nodes_note, set.label);
      write_numbers("", nodes_of(set, nullptr));
    }
  }

  const SolidFaces& solid_faces() {
    if (solid_faces_) return *solid_faces_;
    std::vector<bool> is_corner(mesh_.vertices.size());
    for (const int block : blocks_in(mesh_, {2})) {
      for (const Index node : elements_of(mesh_, block).nodes) is_corner[node] = true;
    }
    return solid_faces_.emplace(mesh_, is_corner);
  }

  void write_surfaces() {
    for (const OutputSet& set : sets_.surfaces) {
      std::string rows;
      for (const auto& [group, block, elements] : set.groups) {
        const Facet facet = facet_of(group.dimension, group.name);
        for (const Index element : elements)
          rows +=
              is_edge(facet) ? edge_row(block, element, facet) : face_row(block, element, facet);
      }
      if (rows.empty()) continue;
      write_origins(set);
      sink_.print("*SURFACE, TYPE=ELEMENT, NAME={}\n", set.label);
      sink_.write(rows);
    }
  }

  /// Of two cells, the face belongs to the one that its normal points out of.
  std::string face_row(int block, Index element, Facet facet) {
    const std::span<const Index> corners = element_corners(mesh_, block, element);
    const std::vector<Side> sides = solid_faces().with(corners);
    const bool is_reversed = facet == Facet::back || facet == Facet::shell_bottom;
    const Index shell = numbers_of(block)[element];
    if (shell != 0 && (sides.empty() || facet >= Facet::shell_top))
      return fmt::format("{}, {}\n", shell, is_reversed ? "SNEG" : "SPOS");
    if (sides.empty()) {
      ++loose_triangles_;
      return {};
    }
    const bool leaves_first =
        turn_alike(corners.data(), outward_face(mesh_, sides[0]).nodes.data(), corners.size());
    const Side& face = leaves_first != is_reversed ? sides.front() : sides.back();
    return fmt::format("{}, S{}\n", numbers_of(face.block)[face.cell], face.side + 1);
  }

  void index_shell_edges() {
    for (const int block : blocks_in(mesh_, {2})) {
      for (Index element = 0; element < numbers_of(block).size(); ++element) {
        const Index shell = numbers_of(block)[element];
        const std::span<const Index> nodes = element_corners(mesh_, block, element);
        for (unsigned corner = 0; shell != 0 && corner < nodes.size(); ++corner)
          shell_edges_.try_emplace({nodes[corner], nodes[(corner + 1) % nodes.size()]}, shell,
                                   corner);
      }
    }
  }

  /// Of two shells, the edge belongs to the one that runs along it as the line does.
  std::string edge_row(int block, Index line, Facet facet) {
    if (!std::exchange(are_edges_indexed_, true)) index_shell_edges();
    const std::span<const Index> ends = element_corners(mesh_, block, line);
    auto found = shell_edges_.find({ends[0], ends[1]});
    if (found == shell_edges_.end()) found = shell_edges_.find({ends[1], ends[0]});
    if (found == shell_edges_.end()) {
      ++loose_lines_;
      return {};
    }
    const auto [shell, corner] = found->second;
    return fmt::format("{}, {}\n", shell, edge_label(facet, corner));
  }

  /// Those that are neither written nor carry a set.
  [[nodiscard]] std::size_t count_ungrouped(int block) const {
    const std::vector<Index>& tags = elements_of(mesh_, block).tags;
    std::size_t count = 0;
    for (std::size_t i = 0; i < count_of(mesh_, block); ++i) {
      const bool is_written = block > 0 && element_numbers_[block][i] != 0;
      if (!is_written && (tags.empty() || mesh_.tags[tags[i]].groups.empty())) ++count;
    }
    return count;
  }

  void warn_of_losses() const {
    std::vector<std::string> lost;
    const auto add_field = [&](const Field& field) {
      if (written_fields_.contains(&field)) return;
      const std::string text = "the field " + excerpt(field.name);
      if (std::ranges::find(lost, text) == lost.end()) lost.push_back(text);
    };
    for (const Field& field : mesh_.point_fields) add_field(field);
    for (const int block : blocks_in(mesh_, {3, 2, 1, 0})) {
      for (const Field& field : elements_of(mesh_, block).fields) add_field(field);
      if (const std::size_t count = block != 3 ? count_ungrouped(block) : 0; count > 0)
        lost.push_back(counted(count, noun_of(mesh_, block)) + " in no group");
    }
    if (loose_triangles_ > 0)
      lost.push_back(counted(loose_triangles_, "triangle") + " on no tetrahedron");
    if (loose_lines_ > 0) lost.push_back(counted(loose_lines_, "line") + " on no shell");
    if (has_entities(mesh_)) lost.emplace_back("the elementary entities");
    if (!lost.empty()) file_.warn("left out {}, which the format cannot hold", listed(lost));
  }

  /// The number that each element was written under, or 0.
  std::vector<Index>& numbers_of(int block) {
    return element_numbers_[static_cast<std::size_t>(block)];
  }

  const FileContext& file_;
  const MeshData& mesh_;
  Sink sink_;
  NodeNumbers node_numbers_;
  OutputSets sets_;
  std::vector<std::vector<Index>> element_numbers_;
  Index element_count_ = 0;
  /// Without them, the elements are counted as they are written.
  std::optional<ElementNumbers> own_numbers_;
  /// From the ends of an edge to the number of its shell and the corner that it starts at.
  std::map<std::pair<Index, Index>, std::pair<Index, unsigned>> shell_edges_;
  std::set<const Field*> written_fields_;
  std::optional<SolidFaces> solid_faces_;
  bool are_edges_indexed_ = false;
  std::size_t loose_triangles_ = 0, loose_lines_ = 0;
};

}  // namespace
}  // namespace abaqus

std::vector<OutputFile> stage_abaqus(const FileContext& file, const MeshData& mesh,
                                     const WriteOptions&) {
  std::vector<OutputFile> outputs;
  abaqus::Writer(file, mesh, outputs.emplace_back(file.path())).write();
  return outputs;
}

}  // namespace tetrefine::io
