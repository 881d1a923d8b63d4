// One grid from the pieces of a parallel run, each of which may repeat its neighbours' cells.

#include <algorithm>
#include <array>
#include <tuple>

#include <tbb/parallel_sort.h>

#include "vtk/annotations.hpp"
#include "vtk/read/grid.hpp"

namespace tetrefine::io::vtk {
namespace {

/// The bits of `ghost_array`.
constexpr int duplicate = 1, hidden_cell = 32;

/// To VTK, an array of such a name but of another type is a field like any other.
bool has_ghosts(const Section& data) {
  return std::ranges::any_of(data.fields, [](const Field& field) {
    return is_ghost_array(field.name) && field.stored_as == StoredType::uint8;
  });
}

/// Marks the points or cells that have any of the flags, and removes the array that tells.
std::vector<bool> take_ghosts(Section& data, std::size_t count, int flags) {
  std::vector<bool> is_ghost(count);
  for (const auto& [name, mask] : {std::pair(ghost_array, flags), {ghost_level_array, ~0}}) {
    std::optional<Field> marks = take_field(data.fields, name);
    if (!marks || !make_integers(marks->values)) continue;
    for (std::size_t i = 0; i < count; ++i) {
      if ((std::get<Field::Integers>(marks->values)[i] & mask) != 0) is_ghost[i] = true;
    }
  }
  return is_ghost;
}

template <typename Value>
void keep_rows(std::vector<Value>& values, std::span<const std::size_t> rows, std::size_t width) {
  std::vector<Value> kept(rows.size() * width);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::copy_n(&values[rows[i] * width], width, &kept[i * width]);
  }
  values = std::move(kept);
}

/// A mesh has no use for the texts, which stay as they are.
void keep_rows(Section& data, std::span<const std::size_t> rows) {
  for (Field& field : data.fields) {
    const auto width = static_cast<std::size_t>(field.width);
    std::visit([&](auto& values) { keep_rows(values, rows, width); }, field.values);
  }
}

/// Returns which points are left: not ghost points nor those of ghost cells, unless another cell
/// uses them.
std::vector<bool> drop_ghost_cells(Grid& piece, const std::vector<bool>& is_ghost_point) {
  const std::vector<bool> is_ghost =
      take_ghosts(piece.cell_data, piece.cells.size(), duplicate | hidden_cell);
  std::vector<bool> is_left = is_ghost_point;
  is_left.flip();
  Cells own;
  std::vector<std::size_t> rows;
  for (std::size_t cell = 0; cell < is_ghost.size(); ++cell) {
    for (const Index node : piece.cells.nodes_of(cell)) {
      is_left[node] = false;
      if (!is_ghost[cell]) own.nodes.push_back(node);
    }
    if (is_ghost[cell]) continue;
    own.close(piece.cells.types[cell]);
    rows.push_back(cell);
  }
  for (const Index node : own.nodes) is_left[node] = true;
  piece.cells = std::move(own);
  keep_rows(piece.cell_data, rows);
  return is_left;
}

/// Null if the points have none.
const Field::Integers* global_ids_of(const Grid& piece) {
  const auto ids = std::ranges::find(piece.point_data.fields, FieldKind::ids, &Field::kind);
  return ids == piece.point_data.fields.end() ? nullptr : &std::get<Field::Integers>(ids->values);
}

/// A piece's listing of a point.
struct Listing {
  std::array<double, 3> position;
  std::int64_t global_id;
  bool is_ghost;
  /// Counted through all the pieces.
  std::size_t row;
  std::size_t piece;

  [[nodiscard]] auto place() const { return std::tie(position, global_id); }
  /// Among the listings of one point, its owner's comes first.
  [[nodiscard]] auto rank() const { return std::tie(position, global_id, is_ghost, row); }
};

/// Drops the ghost cells, and lists the points that are left.
std::vector<Listing> list_points(const FileContext& file, std::vector<Grid>& pieces, bool are_all) {
  const bool has_ids = std::ranges::all_of(pieces, global_ids_of);
  std::vector<Listing> listings;
  std::size_t first_row = 0, ghost_cells = 0;
  bool has_ghost_points = false;
  for (std::size_t number = 0; number < pieces.size(); ++number) {
    Grid& piece = pieces[number];
    const std::vector<bool> is_ghost =
        take_ghosts(piece.point_data, piece.points.size(), duplicate);
    const std::size_t all_cells = piece.cells.size();
    const std::vector<bool> is_left = drop_ghost_cells(piece, is_ghost);
    ghost_cells += all_cells - piece.cells.size();
    const Field::Integers* ids = has_ids ? global_ids_of(piece) : nullptr;
    for (std::size_t i = 0; i < piece.points.size(); ++i) {
      has_ghost_points = has_ghost_points || is_ghost[i];
      if (!is_left[i]) continue;
      const auto [x, y, z] = piece.points[i];
      listings.push_back({{x, y, z}, ids ? (*ids)[i] : 0, is_ghost[i], first_row + i, number});
      if (!std::ranges::all_of(listings.back().position, is_coordinate)) {
        piece.file.fail("node {} is not finite, or is beyond {}", i, max_coordinate);
      }
    }
    first_row += piece.points.size();
  }
  if (ghost_cells > 0 || has_ghost_points) {
    const std::string lost =
        ghost_cells > 0 ? counted(ghost_cells, "ghost cell") : "the marks of ghost points";
    // Among several pieces, ghosts are no news.
    pieces.size() == 1 && are_all ? file.leave_out("{}", lost) : file.note_left_out(lost);
  }
  return listings;
}

/// Whether listings of one place are one point. Within a piece they are not, as along a crack.
bool is_shared(std::span<const Listing> listings, std::span<const Grid> pieces) {
  if (listings.size() == 1) return false;
  std::vector<std::size_t> listers;
  for (const Listing& listing : listings) listers.push_back(listing.piece);
  std::ranges::sort(listers);
  if (listers.front() == listers.back()) return false;
  if (const auto twice = std::ranges::adjacent_find(listers); twice != listers.end()) {
    const auto [x, y, z] = listings.front().position;
    pieces[*twice].file.fail(
        "several nodes lie at ({}, {}, {}), where another piece joins; save the mesh with global "
        "point ids, or in one piece",
        x, y, z);
  }
  return true;
}

/// For each point of each piece, the one that stands for it, or nothing if it is left out.
using Owners = std::vector<std::optional<std::size_t>>;

Owners find_owners(const FileContext& file, std::vector<Listing> listings,
                   std::span<const Grid> pieces, bool are_all) {
  tbb::parallel_sort(listings,
                     [](const Listing& a, const Listing& b) { return a.rank() < b.rank(); });
  Owners owners;
  for (const Grid& piece : pieces) owners.resize(owners.size() + piece.points.size());
  bool touch = false;
  for (auto first = listings.begin(); first != listings.end();) {
    const auto last = std::find_if(first + 1, listings.end(), [&](const Listing& other) {
      return other.place() != first->place();
    });
    const bool merges = is_shared({first, last}, pieces);
    for (auto each = first; each != last; ++each) owners[each->row] = (merges ? first : each)->row;
    touch = touch || merges;
    first = last;
  }
  if (!touch && pieces.size() > 1 && are_all)
    file.warn("the pieces share no point, so they stay apart");
  return owners;
}

/// The points keep the order of their first listings.
void keep_owners(Grid& grid, const Owners& owners) {
  std::vector<std::size_t> rows;
  std::vector<Index> owner_to_point(owners.size(), no_index);
  for (const std::optional<std::size_t>& owner : owners) {
    if (!owner || owner_to_point[*owner] != no_index) continue;
    owner_to_point[*owner] = static_cast<Index>(rows.size());
    rows.push_back(*owner);
  }
  for (Index& node : grid.cells.nodes) node = owner_to_point[owners[node].value()];
  keep_rows(grid.points, rows, 1);
  keep_rows(grid.point_data, rows);
}

}  // namespace

Grid join(const FileContext& file, std::vector<Grid> pieces, bool are_all) {
  if (pieces.size() == 1 && !has_ghosts(pieces[0].point_data) && !has_ghosts(pieces[0].cell_data)) {
    return concatenate(file, std::move(pieces));
  }
  const Owners owners = find_owners(file, list_points(file, pieces, are_all), pieces, are_all);
  Grid grid = concatenate(file, std::move(pieces));
  keep_owners(grid, owners);
  return grid;
}

}  // namespace tetrefine::io::vtk
