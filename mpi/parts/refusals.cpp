#include "mpi/parts/refusals.hpp"

#include "kernels/device/words.hpp"
#include "kernels/geometry/vector.hpp"

namespace tetrefine::mpi {

void check_spreads(const std::string& name, FieldKind kind) {
  if (kind == FieldKind::extensive)
    throw InvalidInput("the extensive point field '" + name + "' cannot be spread over ranks");
}

void refuse_what_cannot_spread(const MeshData& data) {
  const std::string lack = " cannot be spread over ranks";
  if (data.order == 2)
    throw InvalidInput({"a second-order mesh" + lack + "; ", "linear", " drops its edge nodes"});
  if (!data.others.empty())
    throw InvalidInput({"cells other than tetrahedra" + lack + "; ", "tets_only", " drops them"});
  if (!data.periods.empty()) throw InvalidInput("periodic sides" + lack);
  if (data.provenance.deck)
    throw InvalidInput({"the cards of a deck" + lack + "; ", "mesh_only", " leaves them out"});
  for (const Field& field : data.point_fields) check_spreads(field.name, field.kind);
  if (data.vertex_numbers.size() != data.vertices.size()) {
    throw InvalidInput("there are " + std::to_string(data.vertices.size()) + " vertices, but " +
                       std::to_string(data.vertex_numbers.size()) + " ids");
  }
  if (!data.vertices.empty() && std::ranges::min(data.vertex_numbers) < 0)
    throw InvalidInput("a vertex has a negative id");
}

StoredLists::StoredLists(const MeshData& data)
    : lines(data.element_count(1)),
      triangles(data.element_count(2)),
      is_point(data.vertices.size()) {
  for (const Index vertex : data.points.nodes) {
    if (vertex < is_point.size()) is_point[vertex] = 1;
  }
  const auto is_blank = [&](Index tag) { return data.tags[tag].groups.empty(); };
  has_blank_points = data.points.tags.empty() ? !data.points.nodes.empty()
                                              : std::ranges::any_of(data.points.tags, is_blank);
}

/// Faces that coincide meet at a rank that their centre picks.
void refuse_cracks(const Distribution& mesh) {
  using namespace cpu;
  using Place = std::array<std::int64_t, 3>;
  const double grain = 1e-9 * length(mesh.peers->high - mesh.peers->low);
  const std::vector<Point> at = mesh.points();
  Lists<Place> places(mesh.ranks->size());
  for (const auto& [a, b, c] : mesh.outer_faces()) {
    const Point centre = (1 / grain) * ((1.0 / 3) * (at[a] + at[b] + at[c]) - mesh.peers->low);
    const Place place{std::llround(centre.x), std::llround(centre.y), std::llround(centre.z)};
    places[(place[0] + place[1] + place[2]) % mesh.ranks->size()].push_back(place);
  }
  std::vector<Place> met = joined(mesh.ranks->exchange(places));
  std::ranges::sort(met);
  const auto twice = std::adjacent_find(met.begin(), met.end());
  if (twice == met.end() && mesh.part->doubled_faces() == 0) return;
  std::string where;
  if (twice != met.end()) {
    const auto along = [&](int axis) { return grain * static_cast<double>((*twice)[axis]); };
    where = " at " + in_words(mesh.peers->low + Point{along(0), along(1), along(2)});
  }
  throw InvalidInput("two faces coincide" + where +
                     ", but a crack or a contact cannot be spread over ranks. If the mesh is meant "
                     "to be joined there, its vertices must have the same ids");
}

void refuse_full_lists(const Distribution& mesh, StoredLists lists) {
  Ranks& ranks = *mesh.ranks;
  std::array counts{lists.lines, lists.triangles, mesh.cell_count(), mesh.outer_faces().size()};
  ranks.reduce<std::size_t>(counts, MPI_SUM);
  const auto [lines, triangles, cells, outer_faces] = counts;
  const std::size_t half = outer_faces / 2;
  // By Euler's formula there are `cells + half` more edges than vertices, less a few.
  if ((lines > cells + half || triangles >= 2 * cells + half) && 2 * cells > half)
    throw InvalidInput(
        "a list of all faces or all edges cannot be spread over ranks; leave it out");
  mesh.sharing().take_greatest(lists.is_point);
  if (ranks.any(lists.has_blank_points) && !ranks.any(std::ranges::count(lists.is_point, 0) > 0))
    throw InvalidInput("a list of all vertices cannot be spread over ranks; leave it out");
}

}  // namespace tetrefine::mpi
