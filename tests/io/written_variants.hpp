#pragma once

// A small mesh with every feature, and each way in which the writers can store it.

#include <string>
#include <vector>

#include "apps/shapes/shapes.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io {

struct Variant {
  /// As the fuzz targets call it.
  std::string format;
  std::string name;
  /// The extension to write, then those of its companions.
  std::vector<std::string> extensions;
  WriteOptions options;
};

inline std::vector<Variant> written_variants() {
  return {{"gmsh", "gmsh_4", {".msh"}},
          {"gmsh", "gmsh_4_text", {".msh"}, {.ascii = true}},
          {"gmsh", "gmsh_2", {".msh"}, {.gmsh_version = GmshVersion::v2_2}},
          {"gmsh", "gmsh_2_text", {".msh"}, {.ascii = true, .gmsh_version = GmshVersion::v2_2}},
          {"medit", "medit", {".meshb", ".solb"}},
          {"medit", "medit_text", {".mesh", ".sol"}},
          {"tetgen", "tetgen", {".node", ".ele", ".face", ".edge"}},
          {"abaqus", "abaqus", {".inp"}},
          {"vtk_legacy", "vtk", {".vtk"}},
          {"vtk_legacy", "vtk_text", {".vtk"}, {.ascii = true}},
          {"vtk_xml", "vtu", {".vtu"}},
          {"vtk_xml", "vtu_text", {".vtu"}, {.ascii = true}},
          {"vtk_xml", "vtu_zlib", {".vtu"}, {.compress = true}}};
}

inline MeshData sample_mesh(int order) {
  MeshData mesh{.vertices = {{0.125, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1.25}},
                .cells = {.nodes = {0, 1, 2, 3, 1, 2, 3, 4}, .tags = {0, 1}},
                .triangles = {.nodes = {2, 3, 4}, .tags = {2}},
                .lines = {.nodes = {3, 4}, .tags = {3}},
                .points = {.nodes = {0}, .tags = {4}},
                .order = order,
                .tags = {{{1, 2}, 3}, {{1}, 4}, {{5, 6}, 1}, {{17}, 2}, {{28}, 9}},
                .groups = {{3, 1, "rock"}, {2, 5, "top"}}};
  if (order == 2) {
    for (const auto& [a, b] :
         {std::pair{0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}, {1, 4}, {2, 4}, {3, 4}}) {
      mesh.vertices.push_back(shapes::between(mesh.vertices[a], mesh.vertices[b]));
    }
    mesh.cells.nodes = {0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 1, 2, 3, 4, 6, 10, 9, 11, 12, 13};
    mesh.triangles.nodes = {2, 3, 4, 10, 13, 12};
    mesh.lines.nodes = {3, 4, 13};
  }
  mesh.point_fields = {{"u", 1, Field::Reals(mesh.vertices.size(), 0.75)}};
  mesh.cells.fields = {{"parent", 1, Field::Integers{17, 18}}};
  return mesh;
}

/// With a period, and a prism, a pyramid and a quadrangle beside the tetrahedra.
inline MeshData hybrid_mesh() {
  MeshData mesh = sample_mesh(1);
  mesh.vertices.insert(mesh.vertices.end(),
                       {{0.125, 0, -1}, {1, 0, -1}, {0, 1, -1}, {0.5, -1, -0.5}});
  mesh.point_fields = {{"u", 1, Field::Reals(mesh.vertices.size(), 0.75)}};
  mesh.cells.numbers = {1, 2};
  mesh.tags.insert(mesh.tags.end(), {{{7}, 11}, {{1, 8}, 12}});
  mesh.others = {{CellShape::quadrangle,
                  4,
                  "",
                  {{1, 6, 7, 2}, {5}, {30}, {{"flux", 3, Field::Reals{1, 2, 3}}}}},
                 {CellShape::pyramid,
                  5,
                  "",
                  {{0, 5, 6, 1, 8}, {1}, {40}, {{"parent", 1, Field::Integers{19}}}}},
                 {CellShape::prism, 6, "", {{0, 1, 2, 5, 6, 7}, {6}, {50}}}};
  mesh.periods = {{.shift = {0, 0, 1}, .pairs = {{5, 0}, {6, 1}, {7, 2}}}};
  return mesh;
}

}  // namespace tetrefine::io
