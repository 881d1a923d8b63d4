#include "kernels/measure/formula.hpp"

#include "kernels/expression/variation.hpp"
#include "kernels/geometry/measures.hpp"
#include "kernels/geometry/ordering.hpp"

namespace tetrefine::BACKEND {
namespace {

using expression::Variation;
using Rows = FieldView::Rows;

constexpr Index quality_term = 0;
constexpr Index edge_term = 1;

/// Those of `own` come first, and so hide others of their name.
std::vector<std::pair<const DeviceField*, Rows>> offered_fields(const DeviceMesh& mesh,
                                                                Domain own) {
  std::vector<std::pair<const DeviceField*, Rows>> fields;
  for (const bool on_cells : {own == Domain::cells, own != Domain::cells}) {
    for (const DeviceField& field :
         (on_cells ? mesh.cell_attributes : mesh.vertex_attributes).fields()) {
      // The quality of cells that are gone must not hide that of the present ones.
      if (field.name.empty() || (field.is_outdated && field.name == "quality")) continue;
      fields.emplace_back(&field, on_cells ? Rows::cells : Rows::vertices);
    }
  }
  return fields;
}

FieldView view_of_field(const DeviceField& field, Rows rows) {
  const auto* reals = std::get_if<0>(&field.values);
  const auto* integers = std::get_if<1>(&field.values);
  return {reals != nullptr ? reals->data() : nullptr,
          integers != nullptr ? integers->data() : nullptr, field.width, rows};
}

/// Integers take only the values at the corners, and so hide nothing.
Variation variation_in_a_cell(const FieldView& field) {
  if (field.rows != Rows::vertices) return Variation::constant;
  if (field.group != no_index) return Variation::any;
  return field.reals != nullptr ? Variation::linear : Variation::constant;
}

Buffer<double> measure_shapes(DeviceMesh& mesh, Index which, Domain domain) {
  // With no margin, rounding would make half an edge longer than `edge / 2`.
  const double edge_factor = domain == Domain::cells ? 1 : 1 + 0x1p-20;
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "shapes", view.cells.size(), [=] DEVICE(Index cell) {
    const Tetrahedron tet = in_coordinate_order(view.tetrahedron(cell));
    return which == edge_term ? edge_factor * longest_edge_length(tet) : quality(tet);
  });
}

/// 1 at the nodes of the chosen elements.
Buffer<std::int64_t> flag_member_nodes(DeviceMesh& mesh, const Selection& members) {
  Buffer<std::int64_t> result = zeros<std::int64_t>(mesh.device, mesh.points.size());
  const Span<std::int64_t> flags = result.span();
  const Buffer<Simplex> found = selected_simplices(mesh, members);
  const Span<const Simplex> simplices = found.view();
  const EdgeNodesView edge_nodes = mesh.edge_nodes.view();
  for_each(mesh.device, "members", simplices.size(), [=] DEVICE(Index i) {
    const Simplex simplex = simplices[i];
    for (int k = 0; k < vertex_count_of(simplex); ++k) {
      atomic_store(flags[simplex[k]], 1);
      for (int other = 0; other < k && !edge_nodes.empty(); ++other) {
        const Index edge = edge_nodes.edges.find(edge_between(simplex[k], simplex[other]));
        if (edge != no_index) atomic_store(flags[edge_nodes.nodes[edge]], 1);
      }
    }
  });
  return result;
}

/// Appends those of the vertices or the centroids that have none yet.
void measure_distances(DeviceMesh& mesh, Rows rows, const SimplexTreeView& group,
                       Buffer<double>& column) {
  const MeshView view = mesh.view();
  const size_t known = column.size();
  if (rows == Rows::vertices) column.reserve(mesh.points.capacity());
  column.resize(rows == Rows::vertices ? view.points.size() : view.cells.size());
  const Span<double> distances = column.span();
  for_each(mesh.device, "distances", distances.size() - known, [=] DEVICE(Index i) {
    distances[known + i] = group.distance_to(
        rows == Rows::vertices ? view.points[known + i]
                               : centroid(in_coordinate_order(view.tetrahedron(i))));
  });
}

/// With the members that other parts have, as they were when all last ran in step.
SimplexTree tree_of_group(DeviceMesh& mesh, const std::string& group, Buffer<Simplex> members) {
  Device& device = mesh.device;
  const Span<const Point> points = mesh.points.view();
  if (!mesh.peers) return {device, points, std::move(members)};
  std::vector<detail::Shape>& shapes = mesh.peers->shapes[group];
  if (mesh.is_in_step()) {
    const Span<const Simplex> own = members.view();
    const auto shape_of = [=] DEVICE(Index i) -> detail::Shape {
      const auto at = [&](int k) {
        return points[own[i][std::min(k, vertex_count_of(own[i]) - 1)]];
      };
      return {at(0), at(1), at(2), at(3)};
    };
    shapes = detail::of_all_parts(
        *mesh.peers, tabulate<detail::Shape>(device, "distances", own.size(), shape_of).to_host());
  }
  std::vector<Point> corners;
  std::vector<Simplex> simplices(shapes.size(), lone_vertex(no_index));
  for (size_t i = 0; i < shapes.size(); ++i) {
    for (size_t k = 0; k < 4 && (k == 0 || shapes[i][k] != corners.back()); ++k) {
      simplices[i].values[k] = static_cast<Index>(corners.size());
      corners.push_back(shapes[i][k]);
    }
  }
  return {device, Buffer(device, corners).view(), {device, simplices}};
}

}  // namespace

Formula::Formula(DeviceMesh& mesh, const std::string& text, Domain domain)
    : mesh_(mesh),
      domain_(domain),
      terms_(2),
      tag_to_region_(mesh.device, mesh.tag_list.regions(3)) {
  std::vector<expression::Variable> variables{{"x"}, {"y"}, {"z"}, {"region"}};
  if (domain == Domain::cells) variables.push_back({"volume"});
  first_field_ = static_cast<Index>(variables.size());
  for (const auto& [field, rows] : offered_fields(mesh, domain))
    variables.push_back({field->name, static_cast<int>(field->width)});
  const auto first_term = static_cast<Index>(variables.size());
  variables.insert(variables.end(), {{"quality"}, {"edge"}});

  std::map<std::pair<expression::GroupFunction, std::string>, size_t> call_to_term;
  const auto bind = [&](expression::GroupFunction function, const std::string& group) {
    const auto [entry, is_new] = call_to_term.emplace(std::pair(function, group), terms_.size());
    if (is_new) terms_.push_back(group_term(function, group));
    return first_term + static_cast<Index>(entry->second);
  };
  const std::vector<expression::Instruction> program = expression::compile(text, variables, bind);
  program_ = {mesh.device, program};

  std::vector<bool> is_read(first_term + terms_.size());
  for (const expression::Instruction& instruction : program) {
    if (instruction.opcode == expression::Opcode::variable) is_read[instruction.variable] = true;
  }
  for (const Index which : {quality_term, edge_term}) {
    if (!is_read[first_term + which]) continue;
    reads_shapes_ = true;
    terms_[which] = {domain == Domain::cells ? Rows::cells : Rows::parents,
                     {"", 1, measure_shapes(mesh, which, domain)}};
  }
  reads_cells_ = is_read[FormulaView::region_variable];
  std::vector<Variation> variations(first_field_, Variation::constant);
  std::fill_n(variations.begin(), 3, Variation::linear);
  for (const FieldView& field : field_views()) {
    if (is_read[variations.size()]) {
      reads_fields_ = true;
      reads_cells_ = reads_cells_ || field.rows != Rows::vertices;
    }
    variations.push_back(variation_in_a_cell(field));
  }
  can_dip_ = expression::variation_of(program, variations) == Variation::any;
}

Formula::Term Formula::group_term(expression::GroupFunction function, const std::string& group) {
  Device& device = mesh_.device;
  if (function == expression::GroupFunction::distance) {
    const Selection members = select_group(mesh_, group, SharedNumber::is_refused);
    return {.rows = domain_ == Domain::cells ? Rows::cells : Rows::vertices,
            .column = {"", 1, Buffer<double>(device, 0)},
            .tree = tree_of_group(mesh_, group, selected_simplices(mesh_, members))};
  }
  Selection members = select_group(mesh_, group, SharedNumber::means_cells);
  if (members[3].empty())
    return {Rows::vertices, {"", 1, DeviceField::Integers()}, std::move(members)};
  const std::vector<Byte> flags = members[3].to_host();
  return {Rows::tags, {"", 1, Buffer(device, std::vector<double>(flags.begin(), flags.end()))}};
}

void Formula::forget_vertices() {
  for (Term& term : terms_) {
    if (term.rows == Rows::vertices)
      std::visit([](auto& values) { values.resize(0); }, term.column.values);
  }
}

std::vector<FieldView> Formula::field_views() const {
  std::vector<FieldView> views;
  for (const auto& [field, rows] : offered_fields(mesh_, domain_))
    views.push_back(view_of_field(*field, rows));
  Index groups = 0;
  for (const Term& term : terms_) {
    views.push_back(view_of_field(term.column, term.rows));
    if (term.tree) views.back().group = groups++;
  }
  return views;
}

FormulaView Formula::view() {
  std::vector<SimplexTreeView> groups;
  for (Term& term : terms_) {
    auto* flags = std::get_if<DeviceField::Integers>(&term.column.values);
    if (flags != nullptr && flags->size() != mesh_.points.size())
      *flags = flag_member_nodes(mesh_, term.members);
    if (!term.tree) continue;
    groups.push_back(term.tree->view());
    measure_distances(mesh_, term.rows, groups.back(), std::get<0>(term.column.values));
  }
  if (groups.size() != groups_.size()) groups_ = {mesh_.device, groups};
  if (reads_fields_) fields_ = {mesh_.device, field_views()};
  return {program_.view(),       first_field_,
          fields_.view(),        mesh_.cell_attributes[Label::tag].view(),
          tag_to_region_.view(), mesh_.starting_cells(),
          groups_.view()};
}

}  // namespace tetrefine::BACKEND
