#pragma once

#include <array>
#include <filesystem>
#include <string_view>

#include "common/mesh/mesh_queries.hpp"
#include "tetrefine/mesh_data.hpp"

/// What reading and writing share. The format is that of the TetGen 1.5 manual, section 5.2.
namespace tetrefine::io::tetgen {

/// The file that holds the elements of each dimension. Points are markers of nodes.
inline constexpr std::array<std::string_view, 4> extensions{".node", ".edge", ".face", ".ele"};

/// Lists the four neighbours of each cell.
inline constexpr std::string_view neighbours_extension = ".neigh";

/// TetGen's other files with a row for each node, cell or face. They are neither read nor written.
inline constexpr std::array<std::string_view, 6> unwritten_extensions{".mtr", ".vol", ".t2f",
                                                                      ".t2e", ".f2e", ".p2t"};

// The `field` notes of common/mesh/notes.hpp name the attributes, in order. There are three more:
//     group NUMBER NAME   the name of a region or marker
//     regions             the last attribute of a cell is its region
//     points              the markers of the nodes are tagged points, and no field

/// TetGen lists a cell's edges as 23, 03, 01, 12, 13, 02, and a triangle's as 12, 02, 01.
inline constexpr std::array<std::size_t, 10> cell_places{0, 1, 2, 3, 9, 7, 4, 5, 8, 6};
inline constexpr std::array<std::size_t, 6> triangle_places{0, 1, 2, 4, 5, 3};

/// The place in a mesh's element of the node in a column of the file.
constexpr std::size_t place_of_column(int dimension, std::size_t column) {
  return dimension == 3 ? cell_places[column] : dimension == 2 ? triangle_places[column] : column;
}

/// The file beside `path` with that extension: one that exists, in any letter case, if there is
/// one.
[[nodiscard]] std::filesystem::path companion(const std::filesystem::path& path,
                                              std::string_view extension);

[[nodiscard]] bool is_present(const std::filesystem::path& path);

}  // namespace tetrefine::io::tetgen
