// Telling the boundary of the whole from the cuts, and what that shows to be wrong.

#include "kernels/device/words.hpp"
#include "kernels/geometry/vector.hpp"
#include "mpi/parts/arrays.hpp"
#include "mpi/parts/distribution.hpp"

namespace tetrefine::mpi {
namespace {

/// With its lowest vertex first, and the same way round.
Face turned(Face face) {
  std::rotate(face.begin(), std::min_element(face.begin(), face.end()), face.end());
  return face;
}

}  // namespace

std::vector<Face> Distribution::outer_faces() const {
  const SurfaceFaces surfaces = part->surface_faces();
  const std::vector<Index> corners = on_host<Index>(context, surfaces.vertices);
  const std::vector<Index> sides = on_host<Index>(context, surfaces.sides);
  std::vector<Note<3>> open;
  for (std::size_t i = 0; 2 * i < sides.size(); ++i) {
    if (sides[2 * i + 1] == no_index)
      open.push_back({turned({corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]})});
  }
  std::vector<Face> theirs;
  for (const Note<3>& note : joined(sharing().tell(open))) theirs.push_back(turned(note.vertices));
  std::ranges::sort(theirs);

  std::vector<Face> outer;
  for (const Note<3>& note : open) {
    const auto [a, b, c] = note.vertices;
    if (std::binary_search(theirs.begin(), theirs.end(), note.vertices)) {
      throw InvalidMesh("two ranks have a cell on the same side of the face between the ids " +
                            std::to_string(ids[a]) + ", " + std::to_string(ids[b]) + " and " +
                            std::to_string(ids[c]) + "; give each cell to one rank, with no ghosts",
                        {});
    }
    if (!std::binary_search(theirs.begin(), theirs.end(), Face{a, c, b}))
      outer.push_back(note.vertices);
  }
  return outer;
}

std::vector<std::uint8_t> Distribution::flag_boundary() const {
  std::vector<std::uint8_t> flags(ids.size());
  for (const Face& face : outer_faces()) {
    for (const Index vertex : face) flags[vertex] = 1;
  }
  sharing().take_greatest(flags);
  return flags;
}

double Distribution::boundary_area() const {
  using namespace cpu;
  const std::vector<Point> at = points();
  double area = 0;
  for (const auto& [a, b, c] : outer_faces())
    area += length(cross(at[b] - at[a], at[c] - at[a])) / 2;
  return ranks->sum(area);
}

void Distribution::validate() const {
  part->validate();
  {
    std::vector<Point> at = points();
    sharing().merge(
        1, [&](Index vertex) { return &at[vertex]; },
        [&](Point* own, const Point* other) {
          if (*own == *other) return;
          throw InvalidMesh("the vertex of the id " + std::to_string(ids[own - at.data()]) +
                                " is at " + in_words(*own) + " on one rank, but at " +
                                in_words(*other) + " on another",
                            {});
        });
  }
  // Faces of a cut that did not match would count as boundary.
  const double area = boundary_area();
  if (given_area && std::abs(area / *given_area - 1) > 1e-6) {
    throw InvalidMesh("the parts do not fit together: their boundary has the area " +
                          in_words(area) + ", and had " + in_words(*given_area),
                      {});
  }
}

/// Faces that coincide meet at a rank that their centre picks.
void Distribution::refuse_cracks() const {
  using namespace cpu;
  using Place = std::array<std::int64_t, 3>;
  const double grain = 1e-9 * length(peers->high - peers->low);
  const std::vector<Point> at = points();
  Lists<Place> places(ranks->size());
  for (const auto& [a, b, c] : outer_faces()) {
    const Point centre = (1 / grain) * ((1.0 / 3) * (at[a] + at[b] + at[c]) - peers->low);
    const Place place{std::llround(centre.x), std::llround(centre.y), std::llround(centre.z)};
    places[(place[0] + place[1] + place[2]) % ranks->size()].push_back(place);
  }
  std::vector<Place> met = joined(ranks->exchange(places));
  std::ranges::sort(met);
  const auto twice = std::adjacent_find(met.begin(), met.end());
  if (twice == met.end() && part->doubled_faces() == 0) return;
  std::string where;
  if (twice != met.end()) {
    const auto along = [&](int axis) { return grain * static_cast<double>((*twice)[axis]); };
    where = " at " + in_words(peers->low + Point{along(0), along(1), along(2)});
  }
  throw InvalidInput("two faces coincide" + where +
                     ", but a crack or a contact cannot be spread over ranks. If the mesh is meant "
                     "to be joined there, its vertices must have the same ids");
}

}  // namespace tetrefine::mpi
