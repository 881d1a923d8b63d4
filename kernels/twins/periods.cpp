#include "kernels/twins/periods.hpp"

#include "kernels/check/nearness.hpp"
#include "kernels/device/words.hpp"
#include "kernels/geometry/projection.hpp"
#include "kernels/query/boundary.hpp"
#include "kernels/twins/twins.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

std::string describe(const Period& period) {
  return std::string(motions_of({period})[1].rotates() ? "a rotation and " : "") + "the shift " +
         in_words(period.shift);
}

/// The first of the faces that has no twin, though its image lies on the boundary.
Index find_lone_on_side(Device& device, const MeshView& mesh, const Buffer<HalfFace>& boundary,
                        Span<const TwinFace> twins, const Motion& motion) {
  const BoxTree built = build_box_tree(device, boundary.clone(), [=] DEVICE(HalfFace face) -> Box {
    const Triangle t = mesh.triangle(mesh.vertices_of(face));
    return box_of(t.a, t.b, t.c);
  });
  const BoxTreeView tree = built.view;
  const Span<const HalfFace> faces = boundary.view();
  return find_first(device, "twins", faces.size(), [=] DEVICE(Index i) {
    const Triangle own = mesh.triangle(mesh.vertices_of(faces[i]));
    const Point image = motion(centre_of_face(mesh, faces[i]));
    const Point facing = motion.turn(unit(normal(own)));
    const double reach = periodic_reach(largest_coordinate(image), longest_side(own));
    const auto holds_image = [&](HalfFace other) {
      const Triangle t = mesh.triangle(mesh.vertices_of(other));
      return length(offset_to_triangle(t, image)) <= reach && dot(unit(normal(t)), facing) < -0.9;
    };
    return twins[i].other_cell == no_index &&
           first_match(tree, widened(box_of(image), Nearness::evenly(reach)), holds_image) !=
               no_index;
  });
}

/// The same where all its corners are in pairs.
Index find_lone_in_pairs(Device& device, const MeshView& mesh, Span<const HalfFace> faces,
                         Span<const TwinFace> twins, const Period& period) {
  std::vector<Byte> flags(mesh.points.size());
  for (const auto& pair : period.pairs) flags.at(pair[0]) = 1;
  const Buffer<Byte> uploaded(device, flags);
  const Span<const Byte> is_paired = uploaded.view();
  return find_first(device, "twins", faces.size(), [=] DEVICE(Index i) {
    const Simplex v = mesh.vertices_of(faces[i]);
    return twins[i].other_cell == no_index &&
           (is_paired[v[0]] & is_paired[v[1]] & is_paired[v[2]]) != 0;
  });
}

void check_period(DeviceMesh& mesh, const Period& period, bool from_file) {
  Device& device = mesh.device;
  const Motion motion = motions_of({period})[1];
  const auto& [x, y, z] = motion.rows;
  const double error = length(cross(x, y) - z) + length(cross(y, z) - x) + fabs(length(z) - 1);
  if (!(error < 1e-5) || !is_in_range(period.shift) ||
      (!motion.rotates() && period.shift == Point{}))
    throw InvalidInput("a period must be a shift or a rotation, and one with " + describe(period) +
                       " is not");
  const MeshView view = mesh.view();
  const Buffer<Motion> motions(device, motions_of({period}));
  const Buffer<HalfFace> boundary = list_boundary(device, view);
  const Buffer<TwinFace> found = match_faces(device, view, boundary, motions.view());
  const Span<const TwinFace> twins = found.view();
  const Span<const HalfFace> faces = boundary.view();
  const bool has_any = find_first(device, "twins", twins.size(),
                                  [=] DEVICE(Index i) { return twins[i].motion > 0; }) != no_index;
  if (from_file && !has_any) return;
  const Index lone = from_file ? find_lone_in_pairs(device, view, faces, twins, period)
                               : find_lone_on_side(device, view, boundary, twins, motion);
  if (lone == no_index && (has_any || !mesh.others.empty())) return;
  if (lone == no_index)
    throw InvalidInput("no side of the mesh meets another under " + describe(period));
  const Buffer<Point> place = tabulate<Point>(
      device, "twins", 1, [=] DEVICE(Index /*i*/) { return centre_of_face(view, faces[lone]); });
  throw InvalidInput("the sides do not match under " + describe(period) + ": the triangle at " +
                     in_words(place.read(0)) + " has no twin");
}

}  // namespace

void add_period(DeviceMesh& mesh, Period period, bool from_file) {
  check_period(mesh, period, from_file);
  const Motion motion = motions_of({period})[1];
  const double size = length(bounding_box(mesh).extent());
  for (const Motion& known : motions_of(mesh.periods)) {
    double apart = distance(known.shift, motion.shift) / size;
    for (int k = 0; k < 3; ++k) apart += distance(known.rows[k], motion.rows[k]);
    if (apart < 1e-5) return;
  }
  period.pairs = {};
  mesh.periods.push_back(std::move(period));
}

std::vector<Period> list_periods(DeviceMesh& mesh) {
  std::vector<Period> periods = mesh.periods;
  if (periods.empty()) return periods;
  for (const TwinFace& face : find_twins(mesh).faces.to_host()) {
    for (int k = 0; k < 6 && face.motion % 2 == 1 && face.nodes[k] != no_index; ++k)
      periods[face.motion / 2].pairs.push_back({face.nodes[k], face.images[k]});
  }
  for (const auto& [node, image, motion] : find_images_of_others(mesh).to_host()) {
    if (motion == 0 || image == no_index) continue;
    periods[(motion - 1) / 2].pairs.push_back(motion % 2 == 1 ? std::array{node, image}
                                                              : std::array{image, node});
  }
  for (Period& period : periods) {
    std::sort(period.pairs.begin(), period.pairs.end());
    period.pairs.erase(std::unique(period.pairs.begin(), period.pairs.end()), period.pairs.end());
  }
  return periods;
}

}  // namespace tetrefine::BACKEND
