#include <array>
#include <cmath>
#include <map>
#include <set>

#include "abaqus/conventions.hpp"
#include "abaqus/deck.hpp"
#include "abaqus/element_types.hpp"
#include "abaqus/groups_to_sets.hpp"
#include "abaqus/short_real.hpp"
#include "common/mesh/cell_faces.hpp"
#include "common/mesh/mesh_builder.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/records/element_numbers.hpp"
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
        sets_(find_sets(file, mesh)) {
    if (mesh.cells.numbers.empty() || mesh.provenance.numbers_are_positions) return;
    if (!own_numbers_.emplace(mesh, max_number).are_lost()) return;
    own_numbers_.reset();
    file.warn("the elements are counted from 1, since Abaqus takes no number above {}", max_number);
  }

  void write() {
    write_heading();
    write_nodes();
    for (const int dimension : {3, 2, 1}) write_elements(dimension);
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

  /// The type that the group names, if it still has the right number of nodes.
  [[nodiscard]] std::string_view type_of(const Group& group) const {
    const std::string_view name = std::string_view(group.name).substr(type_prefix.size());
    const ElementType type = find_element_type(name).value_or(ElementType{});
    if (type.dimension == group.dimension && type.nodes == mesh_.nodes_per_element(group.dimension))
      return name;
    const std::string_view plain = default_type(group.dimension, mesh_.order);
    file_.warn("the elements of type {} have another order now, and are written as {}", name,
               plain);
    return plain;
  }

  void write_elements(int dimension) {
    numbers_of(dimension).resize(mesh_.element_count(dimension));
    for (const GroupMembers& type : sets_.types) {
      if (type.group.dimension == dimension)
        write_block(dimension, type_of(type.group), type.elements);
    }
    std::vector<Index> plain;
    if (dimension == 3) {
      for (Index cell = 0; cell < numbers_of(3).size(); ++cell) plain.push_back(cell);
    } else {
      for (const OutputSet& set : sets_.element_sets) {
        for (const auto& [group, elements] : set.groups) {
          if (group.dimension == dimension)
            plain.insert(plain.end(), elements.begin(), elements.end());
        }
      }
    }
    write_block(dimension, default_type(dimension, mesh_.order), plain);
  }

  /// Writes and numbers those of the elements that are not written yet.
  void write_block(int dimension, std::string_view type, const std::vector<Index>& elements) {
    const std::size_t size = mesh_.nodes_per_element(dimension);
    const Index before = element_count_;
    for (const Index element : elements) {
      Index& number = numbers_of(dimension)[element];
      if (number != 0) continue;
      if (element_count_ == before) sink_.print("*ELEMENT, TYPE={}\n", type);
      ++element_count_;
      number =
          own_numbers_ ? static_cast<Index>(own_numbers_->of(dimension, element)) : element_count_;
      sink_.print("{}", number);
      const Index* nodes = &mesh_.elements(dimension).nodes[element * size];
      for (std::size_t i = 0; i < size; ++i) {
        // A beam lists its middle node between its ends.
        const std::size_t place = dimension == 1 && size == 3 ? (3 - i) % 3 : i;
        sink_.print(", {}", node_numbers_.of(nodes[place]));
      }
      sink_.write("\n");
    }
  }

  void write_origins(const OutputSet& set) {
    for (const auto& [group, elements] : set.groups) {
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
    for (const auto& [group, elements] : set.groups) {
      const Field* order = find_order(set, mesh_.elements(group.dimension).fields);
      is_unsorted |= order != nullptr;
      for (const Index element : elements)
        entries.emplace_back(rank_in(order, element), numbers_of(group.dimension)[element]);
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
    for (const auto& [group, elements] : set.groups) {
      for (const Index element : elements)
        std::ranges::for_each(element_nodes(mesh_, group.dimension, element), add);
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

  void write_surfaces() {
    if (sets_.surfaces.empty()) return;
    std::vector<bool> is_corner(mesh_.vertices.size());
    for (const Index node : mesh_.triangles.nodes) is_corner[node] = true;
    const CellFaces faces(mesh_, is_corner);
    for (const OutputSet& set : sets_.surfaces) {
      std::string rows;
      for (const auto& [group, elements] : set.groups) {
        const Facet facet = facet_of(group.dimension, group.name);
        for (const Index element : elements)
          rows += is_edge(facet) ? edge_row(element, facet) : face_row(faces, element, facet);
      }
      if (rows.empty()) continue;
      write_origins(set);
      sink_.print("*SURFACE, TYPE=ELEMENT, NAME={}\n", set.label);
      sink_.write(rows);
    }
  }

  /// Of two cells, the face belongs to the one that the triangle's normal points out of.
  std::string face_row(const CellFaces& faces, Index triangle, Facet facet) {
    const Index* nodes = &mesh_.triangles.nodes[triangle * mesh_.nodes_per_element(2)];
    const CellFaces::Sides sides = faces.with(nodes);
    const bool is_reversed = facet == Facet::back || facet == Facet::shell_bottom;
    const Index shell = numbers_of(2)[triangle];
    if (shell != 0 && (sides.empty() || facet >= Facet::shell_top))
      return fmt::format("{}, {}\n", shell, is_reversed ? "SNEG" : "SPOS");
    if (sides.empty()) {
      ++loose_triangles_;
      return {};
    }
    const bool leaves_first =
        turn_alike(nodes, outward_nodes(mesh_, sides[0].cell, sides[0].side).data());
    const CellFace& face = leaves_first != is_reversed ? sides.front() : sides.back();
    return fmt::format("{}, S{}\n", numbers_of(3)[face.cell], face.side + 1);
  }

  /// Of two shells, the edge belongs to the one that runs along it as the line does.
  std::string edge_row(Index line, Facet facet) {
    for (; indexed_shells_ < numbers_of(2).size(); ++indexed_shells_) {
      const Index shell = numbers_of(2)[indexed_shells_];
      const Index* nodes = &mesh_.triangles.nodes[indexed_shells_ * mesh_.nodes_per_element(2)];
      for (unsigned corner = 0; shell != 0 && corner < 3; ++corner)
        shell_edges_.try_emplace({nodes[corner], nodes[(corner + 1) % 3]}, shell, corner);
    }
    const Index* ends = &mesh_.lines.nodes[line * mesh_.nodes_per_element(1)];
    auto found = shell_edges_.find({ends[0], ends[1]});
    if (found == shell_edges_.end()) found = shell_edges_.find({ends[1], ends[0]});
    if (found == shell_edges_.end()) {
      ++loose_lines_;
      return {};
    }
    const auto [shell, corner] = found->second;
    return fmt::format("{}, {}\n", shell, edge_label(facet, corner));
  }

  [[nodiscard]] std::size_t count_ungrouped(int dimension) const {
    const std::vector<Index>& tags = mesh_.elements(dimension).tags;
    if (tags.empty()) return mesh_.element_count(dimension);
    return static_cast<std::size_t>(
        std::ranges::count_if(tags, [&](Index tag) { return mesh_.tags[tag].groups.empty(); }));
  }

  void warn_of_losses() const {
    std::vector<std::string> lost;
    const auto add_field = [&](const Field& field) {
      if (written_fields_.contains(&field)) return;
      const std::string text = "the field " + excerpt(field.name);
      if (std::ranges::find(lost, text) == lost.end()) lost.push_back(text);
    };
    for (const Field& field : mesh_.point_fields) add_field(field);
    for (int dimension = 3; dimension >= 0; --dimension) {
      for (const Field& field : mesh_.elements(dimension).fields) add_field(field);
      if (const std::size_t count = dimension < 3 ? count_ungrouped(dimension) : 0; count > 0) {
        lost.push_back(counted(count, simplex_names[static_cast<std::size_t>(dimension)]) +
                       " in no group");
      }
    }
    if (loose_triangles_ > 0)
      lost.push_back(counted(loose_triangles_, "triangle") + " on no tetrahedron");
    if (loose_lines_ > 0) lost.push_back(counted(loose_lines_, "line") + " on no shell");
    if (has_entities(mesh_)) lost.emplace_back("the elementary entities");
    if (!lost.empty()) file_.warn("left out {}, which the format cannot hold", listed(lost));
  }

  /// The number that each element was written under, or 0.
  std::vector<Index>& numbers_of(int dimension) {
    return element_numbers_[static_cast<std::size_t>(dimension)];
  }

  const FileContext& file_;
  const MeshData& mesh_;
  Sink sink_;
  NodeNumbers node_numbers_;
  OutputSets sets_;
  std::array<std::vector<Index>, 4> element_numbers_;
  Index element_count_ = 0;
  /// Without them, the elements are counted as they are written.
  std::optional<ElementNumbers> own_numbers_;
  /// From the ends of an edge to the number of its shell and the corner that it starts at.
  std::map<std::pair<Index, Index>, std::pair<Index, unsigned>> shell_edges_;
  std::set<const Field*> written_fields_;
  std::size_t indexed_shells_ = 0, loose_triangles_ = 0, loose_lines_ = 0;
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
