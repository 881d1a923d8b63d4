#include "kernels/surface/recovery.hpp"

#include <numbers>

#include "kernels/constraints/constraints.hpp"
#include "kernels/constraints/surface_edge.hpp"
#include "kernels/device/words.hpp"
#include "kernels/surface/bends.hpp"
#include "kernels/surface/ridges.hpp"
#include "kernels/surface/written_digits.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr double usual_feature_angle = 40;
/// A hole of seven sides is round, but the head of a bolt is not.
constexpr double feature_angle_of_exact_shapes = 58;

double cosine_of(double degrees) { return std::cos(degrees * std::numbers::pi / 180); }

Smoothness smoothness_of(const CurveOptions& options) {
  return {options.curved, cosine_of(options.feature_angle.value_or(usual_feature_angle)),
          cosine_of(options.feature_angle.value_or(feature_angle_of_exact_shapes))};
}

/// Gives the facets of a group their shape, and appends its expression to the programs.
void assign(DeviceMesh& mesh, Span<const HalfFace> faces, const ImplicitSurface& given,
            Reference& reference) {
  const Selection members = select_group(mesh, given.group, SharedNumber::is_refused);
  if (members[2].empty() && members[3].empty())
    throw InvalidInput("the group '" + given.group +
                       "' has no triangles and no cells, so it is no surface");
  const auto program = static_cast<Index>(reference.programs.size());
  const Shape shape = given.expression.empty() ? Shape::level : Shape::expression;
  if (shape == Shape::expression)
    reference.programs.emplace_back(mesh.device,
                                    expression::compile(given.expression, {{"x"}, {"y"}, {"z"}}));
  const MeshView view = mesh.view();
  const Span<Facet> facets = reference.facets.span();
  const Span<const Byte> of_triangles = members[2].view();
  const Span<const Byte> of_cells = members[3].view();
  for_each(mesh.device, "facets", facets.size(), [=] DEVICE(Index i) {
    const auto is_inside = [&](HalfFace face) {
      return face != no_index && of_cells[view.tag_of(cell_of(face))] != 0;
    };
    const bool is_member = of_triangles.empty()
                               ? is_inside(faces[i]) != is_inside(view.across(faces[i]))
                               : facets[i].tag != no_index && of_triangles[facets[i].tag] != 0;
    if (!is_member) return;
    facets[i].shape = shape;
    facets[i].fits[0] = program;
  });
}

Reference reference_of(DeviceMesh& mesh, Span<const HalfFace> faces,
                       const SurfaceRequest& request) {
  Device& device = mesh.device;
  Reference reference;
  reference.points = mesh.points.clone();
  reference.facets = describe_facets(mesh, faces);
  reference.quadrics = {device, 0};
  reference.flatness = flatness_of(mesh);
  const Point stored = reference.flatness.stored;
  const double size = largest_coordinate(stored) / (2 * mesh.coordinate_epsilon);
  reference.written = std::max(1.0, written_rounding(device, mesh.points.view(), size) /
                                        largest_coordinate(stored)) *
                      stored;
  reference.bends = measure_bends(device, mesh.view(), reference.view());
  for (const auto* list : {&request.cuts, &request.options.surfaces}) {
    for (const ImplicitSurface& given : *list) assign(mesh, faces, given, reference);
  }
  std::vector<Span<const expression::Instruction>> programs;
  for (const auto& program : reference.programs) programs.push_back(program.view());
  reference.expressions = {device, programs};
  return reference;
}

/// Gives the facets that are in the lining their exact shapes, which their parts might not show.
void inherit_shapes(DeviceMesh& mesh, Reference& reference) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const LiningView lining = mesh.lining.value().view();
  const Surface& surface = *mesh.lining.value().surface;
  const Span<Facet> facets = reference.facets.span();
  const auto query_for = [=] DEVICE(Index i) -> Query {
    const Index element = lining.find(facets[i].corners);
    if (element == no_index || facets[i].shape != Shape::unknown) return {};
    const Piece piece = piece_of(view, lining, element);
    return piece.query(piece.corners.a);
  };
  const Buffer<Index> found =
      surface.find_nearest(tabulate<Query>(device, "facets", facets.size(), query_for).view());
  const Span<const Index> nearest = found.view();
  const Span<const Facet> old = surface.reference().facets.view();
  reference.quadrics = surface.reference().quadrics.clone();
  for_each(device, "facets", facets.size(), [=] DEVICE(Index i) {
    const Shape shape = nearest[i] == no_index ? Shape::unknown : old[nearest[i]].shape;
    if (shape != Shape::plane && shape != Shape::natural) return;
    facets[i].shape = shape;
    facets[i].fits[0] = old[nearest[i]].fits[0];
  });
}

void inherit_stranded(DeviceMesh& mesh, Span<Index> landings) {
  const Span<const Index> old = mesh.vertex_attributes[Label::landing].view();
  for_each(mesh.device, "facets", old.size(), [=] DEVICE(Index i) {
    if (old[i] == landing::stranded) landings[i] = old[i];
  });
}

/// `element_at(i)` gives the vertices, with the part in their last place.
template <class ElementAt>
StoredSimplices list_of(Device& device, size_t count, ElementAt element_at) {
  Attributes attributes(device, count);
  attributes[Label::tag] =
      tabulate<Index>(device, "lining", count, [=] DEVICE(Index i) { return element_at(i)[3]; });
  Buffer<Simplex> simplices = tabulate<Simplex>(
      device, "lining", count, [=] DEVICE(Index i) { return element_at(i).with(3, +no_index); });
  StoredSimplices list(device, std::move(simplices), std::move(attributes));
  list.has_strays = false;
  return list;
}

/// Makes the nodes of the given surfaces due to land, and lists their facets. So are the nodes of a
/// second-order mesh that is straight.
Buffer<Index> make_due(DeviceMesh& mesh, const Surface& surface, bool is_straight,
                       Span<Index> landings) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const ReferenceView reference = surface.reference().view();
  const bool has_caller = static_cast<bool>(surface.request().options.project);
  return select(device, "given surfaces", reference.facets.size(), [=] DEVICE(Index i) {
    const Facet& facet = reference.facets[i];
    const bool is_given = has_caller || facet.shape == Shape::expression;
    for (int k = 0; k < 3; ++k) {
      if (is_given && atomic_load(landings[facet.corners[k]]) != landing::corner)
        atomic_store(landings[facet.corners[k]], landing::due);
      if (!view.edge_nodes.empty() && (is_given || is_straight))
        atomic_store(landings[view.edge_nodes.node_on(
                         edge_between(facet.corners[k], facet.corners[(k + 1) % 3]))],
                     landing::due);
    }
    return is_given;
  });
}

/// Refuses a surface that is too far from its facets to be meant. A cut is where it was made.
void check_given(Device& device, const Surface& surface, const Buffer<Index>& listed,
                 Span<const Index> landings) {
  const ReferenceView reference = surface.reference().view();
  const Span<const Index> given = listed.view();
  const auto corner_at = [=] DEVICE(Index k) -> Index {
    return reference.facets[given[k / 3]].corners.values[k % 3];
  };
  const Buffer<Query> queries =
      tabulate<Query>(device, "given surfaces", 3 * given.size(), [=] DEVICE(Index k) {
        return Piece{reference.triangle(given[k / 3]), reference.facets[given[k / 3]].patch}.query(
            reference.points[corner_at(k)]);
      });
  const Buffer<Touch> found = surface.project(queries.view());
  const Span<const Touch> touches = found.view();
  const double tolerance = surface.tolerance();
  const std::vector<ImplicitSurface>& named = surface.request().options.surfaces;
  // Their programs follow those of the cuts.
  const auto first = static_cast<Index>(reference.expressions.size() - named.size());
  const Index far = find_first(device, "given surfaces", touches.size(), [=] DEVICE(Index k) {
    const Facet& facet = reference.facets[given[k / 3]];
    if (facet.shape == Shape::expression && facet.fits[0] < first) return false;
    const bool stays =
        landings[corner_at(k)] == landing::corner && facet.shape == Shape::expression;
    return !(length(touches[k].offset) <=
             (stays ? tolerance : longest_side(reference.triangle(given[k / 3]))));
  });
  if (far == no_index) return;
  const Facet facet = surface.reference().facets.read(listed.read(far / 3));
  std::string name = "that the function projects it on";
  if (facet.shape == Shape::expression) {
    const auto& [group, text] = named.at(facet.fits[0] - first);
    name = "of '" + group + "', where " + text + " is 0";
  }
  throw InvalidInput(
      "the vertex at " + in_words(queries.read(far).point) + " is " +
      in_words(length(found.read(far).offset)) + " from the surface " + name +
      ". None may be farther than a triangle's size, nor a corner than the tolerance");
}

}  // namespace

SurfaceRequest request_of(const DeviceMesh& mesh) {
  const bool has_request = mesh.lining && mesh.lining->surface->request().asks_for_any();
  return has_request ? mesh.lining->surface->request() : SurfaceRequest{mesh.options_for_cuts};
}

void recover_surface(DeviceMesh& mesh, SurfaceRequest request, bool builds_on_lining) {
  Device& device = mesh.device;
  const Device::Phase phase(device, "recover");
  const Pins no_pins;
  Constraints labels(mesh, no_pins, {});
  const ConstraintsView constraints = labels.view();
  const Buffer<HalfFace> faces = list_facets(mesh);
  Reference reference = reference_of(mesh, faces.view(), request);
  if (builds_on_lining) inherit_shapes(mesh, reference);
  const Span<const Facet> facets = reference.facets.view();
  const SimplexTable table(
      device, tabulate<Simplex>(device, "facets", facets.size(),
                                [=] DEVICE(Index i) { return sorted(facets[i].corners); }));
  const Buffer<Joint> joints =
      find_joints(mesh, constraints, reference.view(), faces.view(), table.view());
  const Smoothness smoothness = smoothness_of(request.options);
  find_shapes(device, reference, joints.view(), smoothness);
  Ridges ridges = find_ridges(mesh, constraints, {reference.view(), joints.view()}, smoothness);
  reference.arcs = std::move(ridges.arcs);
  const bool is_straight = reference.bends.empty();
  if (is_straight && smoothness.is_curved) estimate_bends(device, reference, joints.view());

  const Span<const Arc> arcs = reference.arcs.view();
  StoredSimplices facet_list = list_of(device, facets.size(), [=] DEVICE(Index i) -> Simplex {
    return facets[i].corners.with(3, facets[i].patch);
  });
  StoredSimplices ridge_list = list_of(device, arcs.size(), [=] DEVICE(Index i) -> Simplex {
    return arcs[i].ends.with(3, arcs[i].ridge);
  });
  const double tolerance =
      request.asks_for_any()
          ? request.options.tolerance.value_or(1e-3 * length(bounding_box(mesh).extent()))
          : infinity;
  request.options.step = {};
  auto surface = std::make_shared<Surface>(device, std::move(request), std::move(reference),
                                           mesh.tag_list.tags, tolerance);
  const Buffer<Index> given = make_due(mesh, *surface, is_straight, ridges.landings.span());
  if (builds_on_lining) {
    inherit_stranded(mesh, ridges.landings.span());
  } else {
    check_given(device, *surface, given, ridges.landings.view());
  }
  mesh.lining = {std::move(facet_list), std::move(ridge_list), std::move(surface)};
  mesh.vertex_attributes[Label::landing] = std::move(ridges.landings);
}

void recover_surface_anew(DeviceMesh& mesh) {
  SurfaceRequest request = request_of(mesh);
  // A cut goes with its vertices.
  for (ImplicitSurface& cut : request.cuts) cut.expression.clear();
  forget_surface(mesh);
  if (request.asks_for_any()) recover_surface(mesh, std::move(request));
}

void forget_surface(DeviceMesh& mesh) {
  mesh.lining.reset();
  mesh.vertex_attributes[Label::landing] = {};
}

size_t count_gentle_bends(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const auto patches_of = [&](const Attributes& stored) {
    return stored[Label::tag].empty() ? zeros<Index>(device, stored.count())
                                      : stored[Label::tag].clone();
  };
  const Buffer<Index> of_triangles = patches_of(mesh.triangles.attributes);
  const Buffer<Index> of_lines = patches_of(mesh.lines.attributes);
  const ConstraintsView constraints{mesh.view(), of_triangles.view(), of_lines.view()};
  const Buffer<HalfFace> listed = list_facets(mesh);
  const Span<const HalfFace> faces = listed.view();
  const double sharp = cosine_of(usual_feature_angle);
  // Less may be the rounding of a plane.
  const double flat = cosine_of(0.5);
  const Buffer<Index> sides = select(device, "bends", 3 * faces.size(), [=] DEVICE(Index i) {
    const Simplex face = constraints.mesh.vertices_of(faces[i / 3]);
    const auto corner = [&](Index k) { return face[static_cast<int>((i + k) % 3)]; };
    const SurfaceEdge edge(constraints, cell_of(faces[i / 3]), corner(0), corner(1));
    const Index tip = edge.tip_beyond(corner(2));
    if (tip < corner(2) || edge.is_border(constraints)) return false;
    const auto normal_with = [&](Index third) {
      return unit(normal(constraints.mesh.triangle({corner(0), corner(1), third})));
    };
    const double cosine = -dot(normal_with(corner(2)), normal_with(tip));
    return cosine > sharp && cosine < flat;
  });
  return sides.size();
}

}  // namespace tetrefine::BACKEND
