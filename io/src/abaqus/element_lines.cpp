// Lines that load elements or their faces, which hold for the children of those.

#include "abaqus/planner.hpp"
#include "common/text/numbers.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// The lines that say the same. A face or element that has two of them is in two batches.
struct LikeLines {
  std::vector<ElementFace> faces;
  std::vector<Index> elements;
  std::vector<std::tuple<Set*, std::string, std::string_view>> sources;
  Line* last_line = nullptr;
};

}  // namespace

void plan_element_lines(Planner& planner, Lines& lines, bool may_name_faces) {
  const Model& model = planner.model;
  // By the letters before a face's number, the rest of the line, and how often it was said before.
  std::map<std::tuple<std::string, std::string, int>, LikeLines> batches;
  std::map<std::tuple<std::string, std::string, ElementFace>, int> repeats;
  for (Line& line : lines) {
    Row row = line.row;
    const std::string_view item = Row(row).item();
    if (item.empty()) continue;  // the whole model, or a default
    Row after = row;
    after.item();
    const std::string label = may_name_faces ? upper_case(as_label(after.item())) : "";
    const std::size_t digit = label.find_first_of("123456");
    const bool names_face = digit != label.npos && digit > 0;
    if (planner.is_surface(item) && !planner.find_target(row, item, false)) continue;
    const Target target = planner.read_target(row, false);
    const auto solids = std::ranges::count_if(target.members, [&](Index element) {
      return dimension_of(model.mesh, model.elements[element].block) == 3;
    });
    if (names_face && solids < std::ssize(target.members)) {
      if (solids > 0) row.fail("it gives one face label to solids and to other elements");
      for (const Index element : target.members) planner.holdings.keep_element(*line.card, element);
    }
    const bool stays =
        names_face ? solids == 0
                   : !target.is_one_by_one() || model.elements[target.members.at(0)].block == 0;
    if (stays) {
      planner.keep(line, target, false);
      continue;
    }
    line.is_replaced = true;
    const std::string letters = names_face ? label.substr(0, digit) : "";
    std::string rest = names_face ? label.substr(digit + 1) : "";
    if (const std::string_view more = trimmed((names_face ? after : row).rest()); !more.empty())
      rest += fmt::format(", {}", more);
    const unsigned side = names_face ? label[digit] - '1' : 0;
    LikeLines* batch = nullptr;
    for (const Index element : target.members) {
      if (names_face && side >= face_count(shape_of(model.mesh, model.elements[element].block)))
        row.fail("the element has no face {}", side + 1);
      const ElementFace face{element, Facet::front, side};
      batch = &batches[{letters, rest, repeats[{letters, rest, face}]++}];
      names_face ? batch->faces.push_back(face) : batch->elements.push_back(element);
      batch->last_line = &line;
    }
    if (names_face && target.set != nullptr)
      batch->sources.emplace_back(target.set, fmt::format("S{}", side + 1), item);
  }

  for (auto& [key, batch] : batches) {
    const std::string letters = std::get<0>(key), rest = std::get<1>(key);
    Set& set = letters.empty() ? planner.holdings.hold_elements(std::move(batch.elements))
                               : planner.holdings.hold_faces(std::move(batch.faces));
    for (const auto& [source, label, spelling] : batch.sources)
      source->give_faces(set, label, spelling);
    batch.last_line->rewrites.emplace_back([&set, letters, rest](NewRows& rows) {
      if (!letters.empty()) return rows.add_faces(set, letters, rest);
      for (const Item element : rows.mesh.elements(rows.mesh.find(set)))
        rows.add(false, element, rest);
    });
  }
}

}  // namespace tetrefine::io::abaqus
