#include "vtk/join.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <tbb/parallel_sort.h>
#include <vtkCellArray.h>
#include <vtkCellData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkUnsignedCharArray.h>

#include "common/text/numbers.hpp"
#include "common/text/text.hpp"

namespace tetrefine::io::vtk {
namespace {

/// A point or a cell of one of the files.
struct Source {
  std::size_t part;
  vtkIdType row;
};

constexpr int ghost_point = vtkDataSetAttributes::DUPLICATEPOINT;
constexpr int ghost_cell = vtkDataSetAttributes::DUPLICATECELL | vtkDataSetAttributes::HIDDENCELL;

/// Marks the points or cells that have any of the flags, and removes the array of flags.
std::vector<bool> take_ghosts(vtkDataSetAttributes& data, vtkIdType count, int flags) {
  std::vector<bool> is_ghost(static_cast<std::size_t>(count));
  if (vtkDataArray* types = data.GetArray(vtkDataSetAttributes::GhostArrayName())) {
    for (vtkIdType i = 0; i < std::min(count, types->GetNumberOfTuples()); ++i) {
      const auto type = static_cast<int>(std::fmin(std::fmax(types->GetComponent(i, 0), 0), 255));
      is_ghost[static_cast<std::size_t>(i)] = (type & flags) != 0;
    }
    data.RemoveArray(vtkDataSetAttributes::GhostArrayName());
  }
  return is_ghost;
}

/// A piece's listing of a point.
struct Listing {
  std::array<double, 3> position;
  double global_id;
  bool is_ghost;
  Source source;
  /// Which of its file's pieces lists it.
  Index piece;

  [[nodiscard]] auto place() const { return std::tie(position, global_id); }
  /// Among the listings of one point, its owner's comes first.
  [[nodiscard]] auto rank() const {
    return std::tie(position, global_id, is_ghost, source.part, source.row);
  }
};

class Joiner {
 public:
  Joiner(const FileContext& file, std::span<const GridFile> parts) : file_(file), parts_(parts) {
    for (const GridFile& part : parts) {
      vtkUnstructuredGrid& grid = *part.grid;
      ghost_cells_.push_back(take_ghosts(*grid.GetCellData(), grid.GetNumberOfCells(), ghost_cell));
      ghost_points_.push_back(
          take_ghosts(*grid.GetPointData(), grid.GetNumberOfPoints(), ghost_point));
      piece_count_ += part.piece_starts.size();
      first_points_.push_back(first_points_.back() +
                              static_cast<std::size_t>(grid.GetNumberOfPoints()));
      has_global_ids_ = has_global_ids_ && grid.GetPointData()->GetGlobalIds() != nullptr;
    }
    if (first_points_.back() > max_mesh_size)
      file.fail("a mesh can hold only {} nodes", max_mesh_size);
  }

  vtkSmartPointer<vtkUnstructuredGrid> join() {
    auto grid = vtkSmartPointer<vtkUnstructuredGrid>::New();
    const std::vector<Source> points = number_points(find_owners());
    set_points(*grid, points);
    copy_arrays(*grid, vtkDataObject::POINT, points);
    copy_arrays(*grid, vtkDataObject::CELL, set_cells(*grid));
    grid->GetFieldData()->ShallowCopy(parts_.front().grid->GetFieldData());
    note_ghosts();
    return grid;
  }

 private:
  /// Among several pieces, ghosts are expected, and are no news.
  void note_ghosts() const {
    const auto count = [](const std::vector<std::vector<bool>>& ghosts) {
      std::size_t sum = 0;
      for (const std::vector<bool>& marks : ghosts) {
        sum += static_cast<std::size_t>(std::count(marks.begin(), marks.end(), true));
      }
      return sum;
    };
    const std::size_t cells = count(ghost_cells_);
    if (cells == 0 && count(ghost_points_) == 0) return;
    const std::string lost = cells > 0 ? counted(cells, "ghost cell") : "the marks of ghost points";
    piece_count_ == 1 ? file_.leave_out("{}", lost) : file_.note_left_out(lost);
  }

  /// The points of all files, counted through.
  [[nodiscard]] std::size_t slot_of(Source point) const {
    return first_points_[point.part] + static_cast<std::size_t>(point.row);
  }

  /// Leaves out ghost points and those of ghost cells, unless another cell uses them.
  void list_points(std::size_t part, std::vector<Listing>& listings) const {
    vtkUnstructuredGrid& grid = *parts_[part].grid;
    const std::vector<bool>& is_ghost = ghost_points_[part];
    const std::vector<vtkIdType>& starts = parts_[part].piece_starts;
    std::vector<bool> in_ghost_cell(is_ghost.size());
    std::vector<bool> in_own_cell(is_ghost.size());
    for_each_cell(
        parts_[part].file, grid, [&](std::size_t cell, int, std::span<const Index> nodes) {
          std::vector<bool>& marks = ghost_cells_[part][cell] ? in_ghost_cell : in_own_cell;
          for (const Index node : nodes) marks[node] = true;
        });
    vtkDataArray* ids = has_global_ids_ ? grid.GetPointData()->GetGlobalIds() : nullptr;
    for (std::size_t i = 0; i < is_ghost.size(); ++i) {
      if ((is_ghost[i] || in_ghost_cell[i]) && !in_own_cell[i]) continue;
      const auto row = static_cast<vtkIdType>(i);
      const auto piece = static_cast<Index>(std::ranges::upper_bound(starts, row) - starts.begin());
      Listing listing{
          {}, ids == nullptr ? 0 : ids->GetComponent(row, 0), is_ghost[i], {part, row}, piece};
      grid.GetPoint(row, listing.position.data());
      if (!std::ranges::all_of(listing.position, is_coordinate)) {
        parts_[part].file.fail("node {} is not finite, or is beyond {}", row, max_coordinate);
      }
      listings.push_back(listing);
    }
  }

  /// Whether listings of one place are one point. Within a piece they are not, as along a crack.
  [[nodiscard]] bool is_shared(std::span<const Listing> listings) const {
    if (listings.size() == 1) return false;
    std::vector<std::pair<std::size_t, Index>> pieces;
    for (const Listing& listing : listings) pieces.emplace_back(listing.source.part, listing.piece);
    std::ranges::sort(pieces);
    if (pieces.front() == pieces.back()) return false;
    if (const auto twice = std::ranges::adjacent_find(pieces); twice != pieces.end()) {
      const auto [x, y, z] = listings.front().position;
      parts_[twice->first].file.fail(
          "several nodes lie at ({}, {}, {}), where another piece joins; save the mesh with global "
          "point ids, or in one piece",
          x, y, z);
    }
    return true;
  }

  /// For each slot, the listing that stands for it. A point that is left out has the row -1.
  [[nodiscard]] std::vector<Source> find_owners() const {
    std::vector<Listing> listings;
    for (std::size_t part = 0; part < parts_.size(); ++part) list_points(part, listings);
    tbb::parallel_sort(listings,
                       [](const Listing& a, const Listing& b) { return a.rank() < b.rank(); });

    std::vector<Source> owners(first_points_.back(), Source{0, -1});
    bool touch = false;
    for (auto first = listings.begin(); first != listings.end();) {
      const auto last = std::find_if(first + 1, listings.end(), [&](const Listing& other) {
        return other.place() != first->place();
      });
      const bool merges = is_shared({first, last});
      for (auto each = first; each != last; ++each) {
        owners[slot_of(each->source)] = merges ? first->source : each->source;
      }
      touch = touch || merges;
      first = last;
    }
    if (!touch && piece_count_ > 1) file_.warn("the pieces share no point, so they stay apart");
    return owners;
  }

  /// Numbers the points in the order of their first listing, and returns their owners.
  std::vector<Source> number_points(const std::vector<Source>& owners) {
    std::vector<Source> points;
    slot_to_point_.assign(owners.size(), -1);
    for (std::size_t slot = 0; slot < owners.size(); ++slot) {
      if (owners[slot].row < 0) continue;
      vtkIdType& point = slot_to_point_[slot_of(owners[slot])];
      if (point < 0) {
        point = std::ssize(points);
        points.push_back(owners[slot]);
      }
      slot_to_point_[slot] = point;
    }
    return points;
  }

  void set_points(vtkUnstructuredGrid& grid, std::span<const Source> sources) const {
    const bool is_single = std::ranges::all_of(parts_, [](const GridFile& part) {
      return part.grid->GetPoints()->GetDataType() == VTK_FLOAT;
    });
    vtkNew<vtkPoints> points;
    points->SetDataType(is_single ? VTK_FLOAT : VTK_DOUBLE);
    for (const auto& [part, row] : sources)
      points->InsertNextPoint(parts_[part].grid->GetPoint(row));
    grid.SetPoints(points);
  }

  /// Returns where each cell comes from.
  std::vector<Source> set_cells(vtkUnstructuredGrid& grid) const {
    std::vector<Source> sources;
    vtkNew<vtkUnsignedCharArray> types;
    vtkNew<vtkCellArray> cells;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      const auto add = [&](std::size_t cell, int type, std::span<const Index> nodes) {
        if (ghost_cells_[part][cell]) return;
        sources.push_back({part, static_cast<vtkIdType>(cell)});
        types->InsertNextValue(static_cast<unsigned char>(type));
        cells->InsertNextCell(static_cast<int>(nodes.size()));
        for (const Index node : nodes)
          cells->InsertCellPoint(slot_to_point_[slot_of({part, node})]);
      };
      for_each_cell(parts_[part].file, *parts_[part].grid, add);
    }
    grid.SetCells(types, cells, nullptr, nullptr);  // no faces: a polyhedron is only counted
    return sources;
  }

  /// Each file's array of that name, which must be of the same kind in all.
  [[nodiscard]] std::vector<vtkAbstractArray*> find_arrays(int association,
                                                           vtkAbstractArray& like) const {
    const char* name = like.GetName() == nullptr ? "" : like.GetName();
    std::vector<vtkAbstractArray*> arrays;
    for (const auto& [file, grid, starts] : parts_) {
      vtkAbstractArray* array = grid->GetAttributes(association)->GetAbstractArray(name);
      if (array == nullptr || array->GetDataType() != like.GetDataType() ||
          array->GetNumberOfComponents() != like.GetNumberOfComponents() ||
          array->GetNumberOfTuples() != grid->GetNumberOfElements(association)) {
        file.fail("the array {} is missing, or is of another kind in other pieces", excerpt(name));
      }
      arrays.push_back(array);
    }
    return arrays;
  }

  void copy_arrays(vtkUnstructuredGrid& grid, int association,
                   std::span<const Source> sources) const {
    vtkDataSetAttributes& joined = *grid.GetAttributes(association);
    for (const GridFile& part : parts_) {
      vtkDataSetAttributes& data = *part.grid->GetAttributes(association);
      for (int i = 0; i < data.GetNumberOfArrays(); ++i) {
        vtkAbstractArray& like = *data.GetAbstractArray(i);
        if (joined.HasArray(like.GetName()) != 0) continue;
        const std::vector<vtkAbstractArray*> arrays = find_arrays(association, like);
        const auto array = vtkSmartPointer<vtkAbstractArray>::Take(like.NewInstance());
        array->SetName(like.GetName());
        array->SetNumberOfComponents(like.GetNumberOfComponents());
        array->CopyComponentNames(&like);
        for (const auto& [from, row] : sources) array->InsertNextTuple(row, arrays[from]);
        joined.AddArray(array);
        if (&like == data.GetGlobalIds()) joined.SetActiveGlobalIds(like.GetName());
      }
    }
  }

  const FileContext& file_;
  std::span<const GridFile> parts_;
  std::vector<std::vector<bool>> ghost_cells_;
  std::vector<std::vector<bool>> ghost_points_;
  std::size_t piece_count_ = 0;
  /// The slot of each file's first point, and then the number of slots.
  std::vector<std::size_t> first_points_{0};
  std::vector<vtkIdType> slot_to_point_;
  bool has_global_ids_ = true;
};

}  // namespace

vtkSmartPointer<vtkUnstructuredGrid> join(const FileContext& file,
                                          std::span<const GridFile> parts) {
  return Joiner(file, parts).join();
}

vtkSmartPointer<vtkUnstructuredGrid> make_whole(const GridFile& part) {
  // To VTK, an array of that name but of another type is a field like any other.
  const auto has_ghosts = [](vtkDataSetAttributes& data) {
    vtkDataArray* flags = data.GetArray(vtkDataSetAttributes::GhostArrayName());
    return flags != nullptr && flags->GetDataType() == VTK_UNSIGNED_CHAR;
  };
  vtkUnstructuredGrid& grid = *part.grid;
  const bool is_whole = part.piece_starts.size() == 1 && !has_ghosts(*grid.GetPointData()) &&
                        !has_ghosts(*grid.GetCellData());
  return is_whole || grid.GetNumberOfPoints() == 0 ? part.grid : join(part.file, {&part, 1});
}

}  // namespace tetrefine::io::vtk
