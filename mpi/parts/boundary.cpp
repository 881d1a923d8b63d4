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

}  // namespace tetrefine::mpi
