#include <numeric>
#include <utility>

#include "abaqus/members.hpp"
#include "common/records/records.hpp"
#include "common/text/distinct_names.hpp"
#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

std::string read_face_label(Row& row) {
  std::string label = upper_case(as_label(row.item()));
  if (!is_one_of(label, {"", "S1", "S2", "S3", "S4", "S5", "S6", "SPOS", "SNEG", "SP", "SN", "E1",
                         "E2", "E3", "E4", "EDGE", "END1", "END2", "INTERIOR"})) {
    row.fail("expected a face such as S1, SPOS or E1, found {}", excerpt(label));
  }
  return label;
}

/// No label stands for the faces on the boundary.
bool add_cell_faces(Index element, std::string_view label, Model& model, Set& surface) {
  const ElementPlace place = model.elements[element];
  const std::size_t before = surface.faces.size();
  const auto is_free = [&](unsigned side) {
    const FaceNodes face = outward_face(model.mesh, {place.block, place.index, side});
    return model.solid_faces().with(face.corners()).size() == 1;
  };
  constexpr std::array<std::string_view, 6> labels{"S1", "S2", "S3", "S4", "S5", "S6"};
  for (unsigned side = 0; side < face_count(shape_of(model.mesh, place.block)); ++side) {
    if (label.empty() ? is_free(side) : label == labels.at(side))
      surface.faces.push_back({element, Facet::front, side});
  }
  return label.empty() || surface.faces.size() > before;
}

void add_free_edges(Index element, Model& model, Set& surface) {
  const auto edge = [&](std::span<const Index> corners,
                        unsigned corner) -> std::pair<Index, Index> {
    return std::minmax(corners[corner], corners[(corner + 1) % corners.size()]);
  };
  const MeshData& mesh = model.mesh;
  for (const int block : model.shell_edges.empty() ? blocks_in(mesh, {2}) : std::vector<int>()) {
    for (Index shell = 0; shell < count_of(mesh, block); ++shell) {
      const std::span<const Index> corners = element_corners(mesh, block, shell);
      for (unsigned corner = 0; corner < corners.size(); ++corner)
        ++model.shell_edges[edge(corners, corner)];
    }
  }
  const ElementPlace place = model.elements[element];
  const std::span<const Index> corners = element_corners(mesh, place.block, place.index);
  for (unsigned corner = 0; corner < corners.size(); ++corner) {
    if (model.shell_edges[edge(corners, corner)] == 1)
      surface.faces.push_back({element, Facet::shell_edge, corner});
  }
}

/// No label stands for both sides. CalculiX also calls those of a shell S2 and S1.
bool add_shell_faces(Index element, std::string_view label, Model& model, Set& surface) {
  const bool is_plane = model.elements[element].is_plane;
  const std::size_t corners = facts_of(shape_of(model.mesh, model.elements[element].block)).corners;
  if (label == "EDGE") add_free_edges(element, model, surface);
  const std::size_t before = surface.faces.size();
  if (is_one_of(label, {"", "SPOS", is_plane ? "SP" : "S2"}))
    surface.faces.push_back({element, Facet::shell_top});
  if (is_one_of(label, {"", "SNEG", is_plane ? "SN" : "S1"}))
    surface.faces.push_back({element, Facet::shell_bottom});
  for (const Facet facet :
       {Facet::shell_edge, is_plane ? Facet::plane_edge : Facet::calculix_edge}) {
    for (unsigned corner = 0; corner < corners; ++corner) {
      if (label == edge_label(facet, corner)) surface.faces.push_back({element, facet, corner});
    }
  }
  return label == "EDGE" || surface.faces.size() > before;
}

void read_faces(const Card& card, const Scope& scope, Model& model) {
  Set& surface = model.surfaces.open(scope.prefix, card, "NAME");
  read_set_notes(card, surface);
  Members members(model, scope, false);
  DistinctNames lost;
  const auto read_row = [&](Row row) {
    const std::string_view item = row.item();
    Set* source = nullptr;
    if (item.empty()) {  // it stands for every element
      const bool is_top = scope.prefix.empty();
      members.found.resize(is_top ? model.elements.size() : scope.elements.numbers.size());
      std::iota(members.found.begin(), members.found.end(), is_top ? 0 : scope.elements.first);
    } else {
      source = members.add(row, item);
    }
    model.allowance.spend(members.found.size(), 64, "its surfaces");
    const std::string label = read_face_label(row);
    if (source != nullptr) source->give_faces(surface, label, item);
    for (const Index member : std::exchange(members.found, {})) {
      const int dimension = dimension_of(model.mesh, model.elements[member].block);
      const auto add = dimension == 3 ? add_cell_faces : add_shell_faces;
      const bool is_done = (dimension == 0 && model.deck == nullptr) ||
                           (dimension > 1 && add(member, label, model, surface));
      if (!is_done) lost.add(label.empty() ? "beams" : label);
    }
  };
  card.for_each_row(read_row);
  if (card.data.empty() && card.has_blank_line)
    read_row(Row({card.place.source, card.place.text.substr(0, 0)}));
  members.warn_of_missing(surface);
  if (!lost.empty())
    model.lose(card,
               fmt::format("what the surface {} has on {}", excerpt(surface.name), lost.list()));
}

void read_nodes(const Card& card, const Scope& scope, Model& model) {
  Set& surface = model.node_surfaces.open(scope.prefix, card, "NAME");
  read_set_notes(card, surface);
  Members members(model, scope, true);
  bool has_areas = false;
  card.for_each_row([&](Row row) {
    if (const std::string_view item = row.item(); !item.empty()) members.add(row, item);
    has_areas |= !row.is_spent() && parse<double>(row.item()) != 1.0;
  });
  append(surface.members, members.found);
  members.warn_of_missing(surface);
  if (has_areas) model.lose(card, "the areas of the surface " + excerpt(surface.name));
}

template <typename Member>
void combine(const Card& card, std::vector<Member>& first, std::vector<Member> second) {
  if (card.says("COMBINE", "UNION")) return append(first, second);
  const bool keeps_shared = card.says("COMBINE", "INTERSECTION");
  if (!keeps_shared && !card.says("COMBINE", "DIFFERENCE"))
    card.place.fail("COMBINE must be UNION, INTERSECTION or DIFFERENCE");
  std::ranges::sort(second);
  std::erase_if(first, [&](const Member& member) {
    return std::ranges::binary_search(second, member) != keeps_shared;
  });
}

void read_combination(const Card& card, const Scope& scope, Model& model) {
  std::vector<std::string> names;
  card.for_each_row([&](Row row) {
    while (!row.is_spent()) names.push_back(as_label(row.item()));
  });
  std::erase(names, "");
  if (names.empty()) card.place.fail("there are no surfaces to combine");
  Sets& sets = model.surfaces.find(scope.prefix + names[0]) ? model.surfaces : model.node_surfaces;
  Set result;
  for (const std::string& name : names) {
    const Set* part = sets.find(scope.prefix + name);
    if (part == nullptr) {
      if (model.deck != nullptr) return;
      return model.file.leave_out("the surface {}, which needs {}", excerpt(card.value("NAME")),
                                  excerpt(name));
    }
    model.allowance.spend(part->faces.size() + part->members.size(), 64, "its surfaces");
    if (&name == names.data()) {
      result = *part;
    } else {
      combine(card, result.faces, part->faces);
      combine(card, result.members, part->members);
    }
  }
  Set& surface = sets.open(scope.prefix, card, "NAME");
  append(surface.faces, result.faces);
  append(surface.members, result.members);
}

}  // namespace

void read_surface(const Card& card, const Scope& scope, Model& model) {
  if (card.has("COMBINE")) return read_combination(card, scope, model);
  (card.says("TYPE", "NODE") ? read_nodes : read_faces)(card, scope, model);
}

}  // namespace tetrefine::io::abaqus
