#include "medit/keywords.hpp"

#include <algorithm>
#include <vector>

#include "common/text/text.hpp"

namespace tetrefine::io::medit {
namespace {

/// Common sections that are not read, so that a warning about a binary file can name them.
constexpr auto unread_keywords = std::to_array<Keyword>({
    {"TangentAtEdgeVertices", 19},
    {"NormalAtVertices", 20},
    {"NormalAtTriangleVertices", 21},
    {"AngleOfCornerBound", 23},
    {"SubDomainFromGeom", 29},
    {"BoundingBox", 50},
    {"Tangents", 59},
    {"Normals", 60},
    {"TangentAtVertices", 61},
    {"Iterations", 77},
    {"Time", 78},
    {"Comments", 81},
    {"PeriodicVertices", 82},
    {"PeriodicEdges", 83},
    {"PeriodicTriangles", 84},
});

template <typename Matches>
Keyword find_keyword(Matches matches, Keyword otherwise) {
  std::vector<Keyword> all{dimension_keyword, vertices_keyword, end_keyword, precision_keyword};
  for (const Shape& shape : shapes) all.push_back(shape.keyword);
  for (const Keyword& keyword : orderings) all.push_back(keyword);
  for (const Obstacle& obstacle : obstacles) all.push_back(obstacle.keyword);
  for (const Mark& mark : marks) all.push_back(mark.keyword);
  for (const Keyword& keyword : solution_keywords) all.push_back(keyword);
  for (const Keyword& keyword : unread_keywords) all.push_back(keyword);
  const auto found = std::ranges::find_if(all, matches);
  return found == all.end() ? otherwise : *found;
}

}  // namespace

std::optional<int> block_of(const MeshData& mesh, int owner) {
  using enum CellShape;
  constexpr std::array owned{line, triangle, tetrahedron, quadrangle, pyramid, prism, hexahedron};
  for (int block = 1; owner > 0 && block < block_count(mesh); ++block) {
    if (shape_of(mesh, block) == owned.at(owner - 1) && count_of(mesh, block) > 0) return block;
  }
  return owner < first_other_block ? std::optional(owner) : std::nullopt;
}

Keyword keyword_named(std::string_view name) {
  const std::string lower = lower_case(name);
  return find_keyword([&](const Keyword& k) { return lower_case(k.name) == lower; }, {name, 0});
}

Keyword keyword_coded(std::int32_t code) {
  return find_keyword([&](const Keyword& k) { return k.code == code; }, {{}, code});
}

}  // namespace tetrefine::io::medit
