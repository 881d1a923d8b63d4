#include "abaqus/listing.hpp"

#include <cmath>
#include <numeric>
#include <tuple>

#include "abaqus/short_real.hpp"
#include "common/mesh/mesh_queries.hpp"
#include "common/records/records.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

constexpr std::int64_t max_number = 999'999'999;

/// The field that orders the set, or null.
const Field* find_order(const OutputSet& set, const std::vector<Field>& fields) {
  return find_scalar(fields, std::string(order_prefix) + set.name);
}

double rank_in(const Field* order, Index item) {
  if (order == nullptr) return 0;
  const double rank = std::visit(
      [&](const auto& ranks) { return static_cast<double>(ranks[item]); }, order->values);
  return std::isnan(rank) ? 0 : rank;
}

/// Each entry is a member's place in the set's order, its number, and the member.
template <typename Member>
std::vector<Member> in_order(std::vector<std::tuple<double, std::int64_t, Member>> entries) {
  sort_distinct(entries);
  std::vector<Member> members;
  members.reserve(entries.size());
  for (const auto& entry : entries) members.push_back(std::get<2>(entry));
  return members;
}

std::vector<Index> all_in(const MeshData& mesh, int block) {
  std::vector<Index> elements(count_of(mesh, block));
  std::iota(elements.begin(), elements.end(), 0);
  return elements;
}

std::vector<Index> members_in(int block, const std::vector<OutputSet>& sets) {
  std::vector<Index> elements;
  for (const OutputSet& set : sets) {
    for (const GroupMembers& members : set.groups) {
      if (members.block == block) append(elements, members.elements);
    }
  }
  return elements;
}

}  // namespace

std::string lines_of(std::span<const std::int64_t> numbers, std::size_t per_line,
                     std::string_view line_start) {
  std::string text;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool ends_line = (i + 1) % per_line == 0 || i + 1 == numbers.size();
    fmt::format_to(std::back_inserter(text), "{}{}{}", i % per_line == 0 ? line_start : "",
                   numbers[i], ends_line ? "\n" : ", ");
  }
  return text;
}

std::string origin_notes(const OutputSet& set) {
  std::string text;
  const Group* last = nullptr;
  for (const auto& [group, block, elements] : set.groups) {
    if (last != nullptr && *last == group) continue;
    last = &group;
    text += fmt::format("{}group, {}, {}, {}\n", note_prefix, group.dimension, group.number,
                        printable(group.name));
  }
  return text;
}

Listing::Listing(const FileContext& file, const MeshData& mesh, OutputSets all_sets)
    : sets(std::move(all_sets)),
      file_(file),
      mesh_(mesh),
      node_numbers_(file.path(), mesh),
      numbers_(block_count(mesh)) {
  check_written_types(file, plain_types, mesh);
  const bool has_numbers = !mesh.cells.numbers.empty() && !mesh.provenance.numbers_are_positions;
  if (has_numbers && own_numbers_.emplace(mesh, max_number).are_lost()) {
    own_numbers_.reset();
    file.warn("the elements are counted from 1, since Abaqus takes no number above {}", max_number);
  }
  for (const int block : blocks_in(mesh, {3, 2, 1})) add_runs(block);
}

const PlainType& Listing::plain_type(int block) const {
  return *written_type(plain_types, mesh_, block);
}

bool Listing::has_own_order(const Run& run) const {
  const std::optional<ElementType> type = find_element_type(run.type);
  const PlainType& plain = plain_type(run.block);
  return type && type->shape == plain.shape && type->nodes == plain.node_count;
}

void Listing::add_runs(int block) {
  numbers_[block].resize(count_of(mesh_, block));
  if (block >= first_other_block && !other_cells(mesh_, block).type.empty())
    return add_run(block, other_cells(mesh_, block).type, all_in(mesh_, block));
  for (const auto& [group, own_block, elements] : sets.types) {
    if (own_block == block)
      add_run(block, std::string_view(group.name).substr(type_prefix.size()), elements);
  }
  if (dimension_of(mesh_, block) == 3)
    return add_run(block, plain_type(block).name, all_in(mesh_, block));
  std::vector<Index> elements = members_in(block, sets.element_sets);
  if (block >= first_other_block) append(elements, free_standing(block));
  add_run(block, plain_type(block).name, elements);
}

/// Numbers those of the elements that are in no run yet.
void Listing::add_run(int block, std::string_view type, const std::vector<Index>& elements) {
  Run run{block, std::string(type)};
  for (const Index element : elements) {
    Index& number = numbers_[block][element];
    if (number != 0) continue;
    ++element_count_;
    number = own_numbers_ ? static_cast<Index>(own_numbers_->of(block, element)) : element_count_;
    run.elements.push_back(element);
  }
  if (!run.elements.empty()) runs.push_back(std::move(run));
}

/// The other cells that are shells or beams by being no face of a solid, and no edge in a surface.
std::vector<Index> Listing::free_standing(int block) {
  std::vector<Index> edges = members_in(block, sets.surfaces), elements = all_in(mesh_, block);
  sort_distinct(edges);
  std::erase_if(elements, [&](Index element) {
    return dimension_of(mesh_, block) == 1
               ? std::ranges::binary_search(edges, element)
               : !solid_faces().with(element_corners(mesh_, block, element)).empty();
  });
  return elements;
}

void Listing::write_nodes(Sink& sink, std::span<const Index> nodes, std::span<const Point> points,
                          std::int64_t offset) const {
  std::string notes;
  std::vector<std::int64_t> inserted;
  sink.write("*NODE\n");
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::int64_t number = node_number(nodes[i]) - offset;
    if (number > max_number)
      file_.fail("the node number {} is above {}, the largest that Abaqus takes", number,
                 max_number);
    const Point& point = points[i];
    const ShortReal x = short_real(point.x), y = short_real(point.y), z = short_real(point.z);
    sink.print("{}, {}, {}, {}\n", number, x.text, y.text, z.text);
    if (!x.is_exact || !y.is_exact || !z.is_exact)
      notes +=
          fmt::format("{}node, {}, {}, {}, {}\n", note_prefix, number, point.x, point.y, point.z);
    if (std::ranges::binary_search(mesh_.inserted_vertices, nodes[i])) inserted.push_back(number);
  }
  sink.write(notes);
  sink.write(lines_of(inserted, items_per_line, std::string(note_prefix) + "inserted, "));
}

void Listing::write_element(Sink& sink, ListedElement element, std::int64_t offset,
                            std::int64_t node_offset) const {
  const PlainType& plain = plain_type(element.block);
  const std::span<const Index> nodes = element_nodes(mesh_, element.block, element.index);
  sink.print("{}", number_of(element) - offset);
  for (std::size_t i = 0; i < plain.node_count; ++i) {
    const std::int64_t node = node_number(nodes[plain.order.place(i)]) - node_offset;
    i + 1 == items_per_line ? sink.print(",\n{}", node) : sink.print(", {}", node);
  }
  sink.write("\n");
}

bool Listing::is_unsorted(const OutputSet& set, bool of_nodes) const {
  if (of_nodes) return find_order(set, mesh_.point_fields) != nullptr;
  return std::ranges::any_of(set.groups, [&](const GroupMembers& members) {
    return find_order(set, io::elements_of(mesh_, members.block).fields) != nullptr;
  });
}

std::vector<ListedElement> Listing::elements_of(const OutputSet& set) {
  std::vector<std::tuple<double, std::int64_t, ListedElement>> entries;
  for (const auto& [group, block, elements] : set.groups) {
    const Field* order = find_order(set, io::elements_of(mesh_, block).fields);
    written_fields.insert(order);
    for (const Index index : elements)
      entries.emplace_back(rank_in(order, index), number_of({block, index}),
                           ListedElement{block, index});
  }
  return in_order(std::move(entries));
}

std::vector<Index> Listing::nodes_of(const OutputSet& set, bool may_be_unsorted) {
  const Field* order = may_be_unsorted ? find_order(set, mesh_.point_fields) : nullptr;
  written_fields.insert({order, set.field});
  std::vector<std::tuple<double, std::int64_t, Index>> entries;
  const auto add = [&](Index node) {
    entries.emplace_back(rank_in(order, node), node_number(node), node);
  };
  const auto add_ones = [&](const auto& values) {
    for (Index node = 0; node < values.size(); ++node) {
      if (values[node] == 1) add(node);
    }
  };
  if (set.field != nullptr) std::visit(add_ones, set.field->values);
  for (const auto& [group, block, elements] : set.groups) {
    for (const Index element : elements)
      std::ranges::for_each(element_nodes(mesh_, block, element), add);
  }
  return in_order(std::move(entries));
}

const SolidFaces& Listing::solid_faces() {
  if (solid_faces_) return *solid_faces_;
  std::vector<bool> is_corner(mesh_.vertices.size());
  for (const int block : blocks_in(mesh_, {2})) {
    for (const Index node : io::elements_of(mesh_, block).nodes) is_corner[node] = true;
  }
  return solid_faces_.emplace(mesh_, is_corner);
}

std::vector<ListedFace> Listing::faces_of(const OutputSet& set) {
  std::vector<ListedFace> faces;
  for (const auto& [group, block, elements] : set.groups) {
    const Facet facet = facet_of(group.dimension, group.name);
    for (const Index index : elements) {
      if (auto face = is_edge(facet) ? find_edge({block, index}, facet)
                                     : find_face({block, index}, facet)) {
        faces.push_back(std::move(*face));
      } else {
        ++(is_edge(facet) ? loose_lines_ : loose_triangles_);
      }
    }
  }
  return faces;
}

/// Of two cells, the face belongs to the one that its normal points out of.
std::optional<ListedFace> Listing::find_face(ListedElement carrier, Facet facet) {
  const std::span<const Index> corners = element_corners(mesh_, carrier.block, carrier.index);
  const std::vector<Side> sides = solid_faces().with(corners);
  const bool is_reversed = facet == Facet::back || facet == Facet::shell_bottom;
  if (number_of(carrier) != 0 && (sides.empty() || facet >= Facet::shell_top))
    return ListedFace{carrier, is_reversed ? "SNEG" : "SPOS"};
  if (sides.empty()) return std::nullopt;
  const bool leaves_first =
      turn_alike(corners.data(), outward_face(mesh_, sides[0]).nodes.data(), corners.size());
  const Side& face = leaves_first != is_reversed ? sides.front() : sides.back();
  return ListedFace{{face.block, face.cell}, fmt::format("S{}", face.side + 1)};
}

/// Of two shells, the edge belongs to the one that runs along it as the line does.
std::optional<ListedFace> Listing::find_edge(ListedElement carrier, Facet facet) {
  if (!shell_edges_) {
    shell_edges_.emplace();
    for (const int block : blocks_in(mesh_, {2})) {
      for (Index shell = 0; shell < numbers_[block].size(); ++shell) {
        const std::span<const Index> nodes = element_corners(mesh_, block, shell);
        for (unsigned corner = 0; numbers_[block][shell] != 0 && corner < nodes.size(); ++corner)
          shell_edges_->try_emplace({nodes[corner], nodes[(corner + 1) % nodes.size()]},
                                    ListedElement{block, shell}, corner);
      }
    }
  }
  const std::span<const Index> ends = element_corners(mesh_, carrier.block, carrier.index);
  auto found = shell_edges_->find({ends[0], ends[1]});
  if (found == shell_edges_->end()) found = shell_edges_->find({ends[1], ends[0]});
  if (found == shell_edges_->end()) return std::nullopt;
  return ListedFace{found->second.first, edge_label(facet, found->second.second)};
}

/// Those that are neither written nor carry a set.
std::size_t Listing::count_ungrouped(int block) const {
  const std::vector<Index>& tags = io::elements_of(mesh_, block).tags;
  std::size_t count = 0;
  for (std::size_t i = 0; i < count_of(mesh_, block); ++i) {
    const bool is_written = block > 0 && numbers_[block][i] != 0;
    if (!is_written && (tags.empty() || mesh_.tags[tags[i]].groups.empty())) ++count;
  }
  return count;
}

void Listing::warn_of_losses() const {
  std::vector<std::string> lost;
  const auto add_field = [&](const Field& field) {
    if (written_fields.contains(&field)) return;
    const std::string text = "the field " + excerpt(field.name);
    if (std::ranges::find(lost, text) == lost.end()) lost.push_back(text);
  };
  for (const Field& field : mesh_.point_fields) add_field(field);
  for (const int block : blocks_in(mesh_, {3, 2, 1, 0})) {
    for (const Field& field : io::elements_of(mesh_, block).fields) add_field(field);
    if (const std::size_t count = block != 3 ? count_ungrouped(block) : 0; count > 0)
      lost.push_back(counted(count, noun_of(mesh_, block)) + " in no group");
  }
  if (loose_triangles_ > 0)
    lost.push_back(counted(loose_triangles_, "triangle") + " on no tetrahedron");
  if (loose_lines_ > 0) lost.push_back(counted(loose_lines_, "line") + " on no shell");
  if (has_entities(mesh_)) lost.emplace_back("the elementary entities");
  if (!lost.empty()) file_.warn("left out {}, which the format cannot hold", listed(lost));
}

}  // namespace tetrefine::io::abaqus
