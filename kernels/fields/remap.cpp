#include "kernels/fields/remap.hpp"

#include "kernels/check/connections.hpp"
#include "kernels/geometry/clipping.hpp"
#include "kernels/geometry/predicates.hpp"
#include "kernels/parallel/team.hpp"
#include "kernels/search/box_tree.hpp"

namespace tetrefine::BACKEND {
namespace {

struct ShapesView {
  Span<const Point> points;
  const Simplex* corners;
  size_t stride;

  explicit ShapesView(const CellShapes& shapes)
      : points(shapes.points), corners(shapes.corners), stride(shapes.stride) {}

  DEVICE Tetrahedron operator[](Index cell) const {
    const Simplex v = corners[cell * stride];
    return {points[v[0]], points[v[1]], points[v[2]], points[v[3]]};
  }
};

/// Coordinates in which one cell is of about unit size, so that no volume underflows.
class CellFrame {
 public:
  DEVICE explicit CellFrame(const Box& box)
      : origin_(box.low), scale_(1 / std::max(largest_coordinate(box.extent()), 0x1p-1000)) {}

  DEVICE Tetrahedron operator()(Tetrahedron tet) const {
    for (Point& corner : tet.values) corner = scale_ * (corner - origin_);
    return tet;
  }

 private:
  Point origin_;
  double scale_;
};

/// Calls `visit(column, k)` for each value of a cell.
template <class Visit>
DEVICE void for_each_value(Span<const RemappedColumn> columns, Visit visit) {
  for (const RemappedColumn& column : columns) {
    for (size_t k = 0; k < column.width; ++k) visit(column, k);
  }
}

/// Moves a mean towards a value, and for all rounding no further.
DEVICE double blended(double mean, double value, double part) {
  if (part == 1) return value;
  const double result = mean + part * (value - mean);
  return (value > mean ? result > value : result < value) ? value : result;
}

/// Drops the other items from a team's list.
template <class Keep>
DEVICE void keep_if(const Team& team, Index* items, Index& count, Keep keep) {
  const Index listed = count;
  count = 0;
  team.sync();
  for (Index first = 0; first < listed; first += Team::size) {
    const Index item = first + team.lane < listed ? items[first + team.lane] : no_index;
    const bool is_kept = item != no_index && keep(item);
    const Index position = append_position(team, is_kept, count);
    team.sync();
    if (is_kept) items[position] = item;
  }
  team.sync();
}

struct Overlaps {
  static constexpr Index batch = 512;
  /// The batch, and two numbers for each lane.
  using Needs = TeamNeeds<batch + 128, 128>;

  ShapesView old_cells;
  ShapesView new_cells;
  Span<const Index> old_pieces;
  Span<const RemappedColumn> columns;

  /// Adds each lane's old cell, if it shares any volume, to a new one's mean, which is over the
  /// volume `total` so far. Only the blending is in turn.
  DEVICE void take_in(const Team& team, Index cell, Index old, double shared, double& total) const {
    auto* parts = reinterpret_cast<double*>(team.scratch + batch);
    double* values = parts + Team::size;
    const unsigned sharing = team.ballot(shared > 0);
    values[team.lane] = shared;
    team.sync();
    double own_total = 0;
    for (unsigned left = sharing; left != 0; left &= left - 1) {
      total += values[lowest_bit(left)];
      if (static_cast<Index>(lowest_bit(left)) == team.lane) own_total = total;
    }
    if (shared > 0) parts[team.lane] = shared / own_total;
    for_each_value(columns, [&](const RemappedColumn& column, size_t k) {
      team.sync();
      if (shared > 0) values[team.lane] = column.from[old * column.width + k];
      team.sync();
      if (team.lane != 0) return;
      double mean = column.to[cell * column.width + k];
      for (unsigned left = sharing; left != 0; left &= left - 1)
        mean = blended(mean, values[lowest_bit(left)], parts[lowest_bit(left)]);
      column.to[cell * column.width + k] = mean;
    });
    team.sync();
  }

  /// The cell has its parent's values so far, and keeps them if it is too flat to share any volume.
  DEVICE void average(const Team& team, const BoxTreeView& tree, Index cell, Index parent) const {
    const Box box = box_of(new_cells[cell]);
    const CellFrame frame(box);
    const Tetrahedron own = frame(new_cells[cell]);
    const Clipper clipper(own);
    // Cells are set aside, so that the lanes test and clip them at the same time.
    Index* near = team.scratch;
    Index count = 0;
    double total = 0;
    const auto take_in_batch = [&] {
      team.sync();
      for (Index k = team.lane; k < count; k += Team::size) near[k] = tree.items[near[k]];
      keep_if(team, near, count, [&](Index old) {
        return old_pieces[old] == old_pieces[parent] && !clipper.shuts_out(frame(old_cells[old]));
      });
      keep_if(team, near, count,
              [&](Index old) { return !Clipper(frame(old_cells[old])).shuts_out(own); });
      for (Index first = 0; first < count; first += Team::size) {
        const Index old = first + team.lane < count ? near[first + team.lane] : no_index;
        double shared = 0;
        if (old != no_index) {
          const Tetrahedron tet = frame(old_cells[old]);
          shared = clipper.share_of(tet) * estimate_orientation(tet).value;
        }
        take_in(team, cell, old, shared, total);
      }
      count = 0;
    };
    tree.search(team, box, [&](Index first, Index run) {
      for (Index k = team.lane; k < run; k += Team::size) near[count + k] = first + k;
      count += run;
      if (count + 4 > batch) take_in_batch();
    });
    take_in_batch();
    if (team.lane != 0) return;
    for_each_value(columns, [&](const RemappedColumn& column, size_t k) {
      double& mean = column.to[cell * column.width + k];
      const double inherited = column.from[parent * column.width + k];
      if (!(fabs(mean) < infinity && fabs(inherited) < infinity)) mean = inherited;
    });
  }
};

/// Materials are the same throughout a tag, and the other kinds are set by the ledger.
bool is_remapped(const DeviceField& field) {
  return std::holds_alternative<DeviceField::Reals>(field.values) &&
         field.kind != FieldKind::material && field.kind != FieldKind::diagnostic &&
         field.kind != FieldKind::extensive;
}

}  // namespace

CellShapes shapes_in(const DeviceMesh& mesh) {
  return {mesh.points.view(), &mesh.cells.data()->vertices, sizeof(Cell) / sizeof(Simplex),
          mesh.cells.size()};
}

CellShapes copy_shapes(const DeviceMesh& mesh) {
  const Span<const Cell> cells = mesh.cells.view();
  const auto copy = std::make_shared<std::pair<Buffer<Point>, Buffer<Simplex>>>();
  copy->first = mesh.points.clone();
  copy->second = tabulate<Simplex>(mesh.device, "remap", cells.size(),
                                   [=] DEVICE(Index i) -> Simplex { return cells[i].vertices; });
  return {copy->first.view(), copy->second.data(), 1, cells.size(), copy};
}

void remap(Device& device, const Journal& journal, const CellShapes& new_cells,
           Span<const Index> parents, const std::vector<RemappedColumn>& columns) {
  const CellShapes& old_cells = *journal.old_cells;
  const Buffer<RemappedColumn> uploaded(device, columns);
  const Overlaps overlaps{ShapesView(old_cells), ShapesView(new_cells), journal.old_pieces.view(),
                          uploaded.view()};
  Buffer<Byte> old_flags = all_ones<Byte>(device, old_cells.count);
  const Span<Byte> is_gone = old_flags.span();
  const Buffer<Byte> is_new =
      tabulate<Byte>(device, "remap", parents.size(), [=] DEVICE(Index cell) {
        const Index parent = parents[cell];
        for_each_value(overlaps.columns, [&](const RemappedColumn& column, size_t k) {
          column.to[cell * column.width + k] = column.from[parent * column.width + k];
        });
        if (!(overlaps.new_cells[cell] == overlaps.old_cells[parent])) return true;
        is_gone[parent] = 0;
        return false;
      });

  const BoxTree gone =
      build_box_tree(device, flagged_positions(device, is_gone),
                     [=] DEVICE(Index old) -> Box { return box_of(overlaps.old_cells[old]); });
  const BoxTreeView tree = gone.view;
  const Buffer<Index> listed = flagged_positions(device, is_new.view());
  const Span<const Index> changed = listed.view();
  for_each_team<Overlaps::Needs>(device, "remap", changed.size(),
                                 [=] DEVICE(const Team& team, Index i) {
                                   overlaps.average(team, tree, changed[i], parents[changed[i]]);
                                 });
}

void prepare_remapping(DeviceMesh& mesh, bool records_cell_weights, bool copies_cells) {
  Journal& journal = *mesh.journal;
  const std::vector<DeviceField>& fields = mesh.cell_attributes.fields();
  if (std::any_of(fields.begin(), fields.end(), is_remapped)) {
    for (const DeviceField& field : fields) {
      journal.old_values.push_back(is_remapped(field)
                                       ? std::get<DeviceField::Reals>(field.values).clone()
                                       : Buffer<double>());
    }
  }
  if (!records_cell_weights && journal.old_values.empty()) return;
  journal.old_cells = copies_cells ? copy_shapes(mesh) : CellShapes();
  journal.old_pieces =
      find_pieces(mesh.device, mesh.cells.view(), mesh.cell_attributes[Label::tag].view());
  journal.records_cell_weights = records_cell_weights;
}

void remap_fields(DeviceMesh& mesh, const Journal& journal) {
  std::vector<RemappedColumn> columns;
  for (size_t i = 0; i < journal.old_values.size(); ++i) {
    if (journal.old_values[i].empty()) continue;
    DeviceField& field = mesh.cell_attributes.fields()[i];
    columns.push_back({journal.old_values[i].data(),
                       std::get<DeviceField::Reals>(field.values).data(), field.width});
  }
  remap(mesh.device, journal, shapes_in(mesh), mesh.cell_attributes[Label::parent].view(), columns);
}

}  // namespace tetrefine::BACKEND
