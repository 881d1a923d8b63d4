#include "kernels/rewrite/cone.hpp"

#include "kernels/mesh/gaps.hpp"
#include "kernels/parallel/team_table.hpp"

namespace tetrefine::BACKEND {
namespace {

Offsets<Word> lay_out_cones(Device& device, const WinningCavities& won) {
  return lay_out<Word>(device, "count cells", won.winners.size(), [=] DEVICE(Index winner) {
    const BucketRange range = won.cavities.buckets.ranges[won.winners[winner]];
    return pack(range.ring_size - std::min(range.size, range.ring_size), range.ring_size);
  });
}

/// Finds a cone's sides by the edges that they stand on. Side `4k + j` is face `j` of the cell on
/// wall `k`. Two sides meet where they stand on one edge in opposite directions.
class SideTable {
 public:
  using Needs = TeamNeeds<CavitiesView::slots_a_wall * CavitiesView::most_walls_in_scratch, 48>;

  DEVICE SideTable(const Team& team, Span<const Wall> walls, Index* spare)
      : walls_(walls),
        side_mask_((Index{4} << bit_width(walls.size())) - 1),
        table_(team, walls.size() > CavitiesView::most_walls_in_scratch ? spare : team.scratch,
               CavitiesView::slots_a_wall * static_cast<Index>(walls.size())) {
    for (Index k = team.lane; k < walls.size(); k += Team::size) {
      const auto add = [&](Index edge, int j) {
        table_.insert(edge, (edge & ~side_mask_) | half_face(k, j));
      };
      const Wall wall = walls[k];
      add(hash(wall.b, wall.c), 0);
      add(hash(wall.c, wall.a), 1);
      add(hash(wall.a, wall.b), 2);
    }
    team.sync();
  }

  /// The side on an edge, or `no_index` if the boundary is there.
  [[nodiscard]] DEVICE HalfFace side_on(Index from, Index to) const {
    const Index edge = hash(from, to);
    const Index entry = table_.find(edge, [&](Index held) {
      if ((held ^ edge) > side_mask_) return false;
      const Wall wall = walls_[cell_of(held & side_mask_)];
      const int j = face_of(held);
      return from == (j == 0   ? wall.b
                      : j == 1 ? wall.c
                               : wall.a) &&
             to == (j == 0   ? wall.c
                    : j == 1 ? wall.a
                             : wall.b);
    });
    return entry == no_index ? no_index : entry & side_mask_;
  }

 private:
  DEVICE static Index hash(Index from, Index to) {
    const Index mixed = from * 0x6A09E667U;
    return ((mixed ^ (mixed >> 15)) + to) * 0x85EBCA6BU;
  }

  Span<const Wall> walls_;
  /// An entry is a side, under the high bits of its edge's hash, which spare most looks at a wall.
  Index side_mask_;
  TeamTable table_;
};

DEVICE void write_cone(const Team& team, Span<Cell> cells, const ConeLayout& layout, Index winner) {
  const Span<const Wall> walls = layout.walls(winner);
  const ConeSlots slots = layout.slots(winner);
  const Index apex = layout.won.apexes[winner];
  for (Index k = team.lane; k < walls.size(); k += Team::size) {
    prefetch(&cells[slots[k]]);
    if (walls[k].beyond != no_index) prefetch(&cells[cell_of(walls[k].beyond)]);
  }
  const SideTable sides(team, walls, layout.won.cavities.table_room(layout.won.winners[winner]));
  const auto link = [&](Index from, Index to) {
    const HalfFace side = sides.side_on(from, to);
    return side == no_index ? no_index : half_face(slots[cell_of(side)], face_of(side));
  };
  for (Index first = 0; first < walls.size(); first += Team::size) {
    const Index k = std::min(first + team.lane, static_cast<Index>(walls.size() - 1));
    const auto [a, b, c, beyond] = walls[k];
    const Cell cell{{a, b, c, apex}, {link(c, b), link(a, c), link(b, a), beyond}};
    team.sync();
    if (k != first + team.lane) continue;
    store(cells[slots[k]], cell);
    if (beyond == no_index) continue;
    cells[cell_of(beyond)].neighbours.values[face_of(beyond)] = half_face(slots[k], 3);
  }
  for (size_t k = walls.size() + team.lane; k < slots.old_cells.size(); k += Team::size) {
    cells[slots.old_cells[k]] = gap_near(slots.old_cells[0], apex);
  }
}

void write_cones(DeviceMesh& mesh, const ConeLayout& layout) {
  const Span<Cell> cells = mesh.cells.span();
  const auto write = [=] DEVICE(const Team& team, Index winner) {
    write_cone(team, cells, layout, winner);
  };
  for_each_team<SideTable::Needs>(mesh.device, "write cones", layout.won.winners.size(), write);
}

/// Each new cell takes its attributes from the old one behind its wall.
void list_new_cells(Device& device, const ConeLayout& layout, Span<Index> all_slots,
                    Span<Index> all_sources) {
  const auto list = [=] DEVICE(const Team& team, Index winner) {
    const Span<const Index> sources = layout.won.cavities.sources(layout.won.winners[winner]);
    const ConeSlots slots = layout.slots(winner);
    for (Index k = team.lane; k < sources.size(); k += Team::size) {
      all_sources[layout.first(winner) + k] = sources[k];
      all_slots[layout.first(winner) + k] = slots[k];
    }
  };
  for_each_team(device, "list cones", layout.won.winners.size(), list);
}

}  // namespace

Cones fill_cavities(DeviceMesh& mesh, const WinningSplits& won, VertexEdit vertices) {
  Device& device = mesh.device;
  const WinningCavities cavities{{won.buckets}, won.winners, won.vertices};
  auto [offsets, total] = lay_out_cones(device, cavities);
  Cones cones{cavities, std::move(offsets), static_cast<Index>(mesh.cells.size())};
  const bool has_attributes = mesh.cell_attributes.bytes_per_item() > 0;
  Buffer<Index> slots(device, has_attributes ? low_half(total) : 0);
  Buffer<Index> sources(device, slots.size());
  if (has_attributes) list_new_cells(device, cones.layout(), slots.span(), sources.span());
  StoredChange stored = split_stored(mesh, won);

  const CellEdit cells{CellEdit::Kind::replace, mesh.cells.size() + high_half(total), slots.view(),
                       sources.view()};
  commit(mesh,
         {cells, std::move(vertices), std::move(stored), won.vertices, won.buckets, won.winners},
         [&] { write_cones(mesh, cones.layout()); });
  return cones;
}

}  // namespace tetrefine::BACKEND
