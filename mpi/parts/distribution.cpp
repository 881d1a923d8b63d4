#include "mpi/parts/distribution.hpp"

#include <numeric>

#include "engine/arrays/check_data.hpp"
#include "kernels/geometry/box.hpp"
#include "mpi/parts/arrays.hpp"
#include "mpi/parts/refusals.hpp"

namespace tetrefine::mpi {

Distribution::Distribution(std::shared_ptr<Ranks> all_ranks, const Context& its_context,
                           MeshData data)
    : ranks(std::move(all_ranks)),
      context(its_context),
      peers(std::make_shared<Neighbours>(ranks)) {
  refuse_what_cannot_spread(data);
  if (!ranks->any(!data.cells.nodes.empty())) throw InvalidInput("the mesh has no tetrahedra");
  detail::check_lengths_and_tags(data, /*may_be_empty=*/true);
  data.provenance.cloud_vertices = 0;
  highest_id_ = ranks->max(std::reduce(data.vertex_numbers.begin(), data.vertex_numbers.end(),
                                       data.provenance.highest_vertex_number,
                                       [](auto a, auto b) { return std::max(a, b); }));
  unify(*ranks, data);
  StoredLists lists(data);
  adopt({std::move(data)});
  given_area = boundary_area();
  validate();
  refuse_cracks(*this);
  refuse_full_lists(*this, std::move(lists));
  // Each rank has inferred its own kinds.
  if (ranks->any(
          part->field_names(Domain::cells).size() + part->field_names(Domain::vertices).size() > 0))
    rebuild();
  peers->has_changed = false;
}

std::vector<Point> Distribution::points() const {
  return points_on_host(context, part->vertices());
}

std::size_t Distribution::whole_vertex_count() const {
  return ranks->sum<std::size_t>(std::ranges::count(sharing().owners(ids.size()), ranks->rank()));
}

void Distribution::count_cells() { peers->cells = ranks->sum(cell_count()); }

Piece Distribution::download() const {
  Piece piece{part->to_host(), part->lining()};
  MeshData& data = piece.data;
  data.vertex_numbers = ids;
  unify(*ranks, data);
  if (has_stepped_) {
    new_items_.settle(*ranks, sharing(), data,
                      new_items_.has_labels() ? flag_boundary() : std::vector<std::uint8_t>());
  }
  std::vector<std::uint8_t> is_used(ids.size());
  for (int dimension = 0; dimension <= 3; ++dimension) {
    for (const Index vertex : data.elements(dimension).nodes) is_used[vertex] = 1;
  }
  sharing().take_greatest(is_used);
  const std::vector<std::int32_t> owners = sharing().owners(ids.size());
  for (Index vertex = 0; vertex < ids.size(); ++vertex) {
    if (is_used[vertex] == 0 && owners[vertex] == ranks->rank()) piece.unused.push_back(vertex);
  }
  return piece;
}

void Distribution::adopt(Piece piece) {
  peers->has_changed = true;
  part.reset();
  MeshData& data = piece.data;
  ids = std::exchange(data.vertex_numbers, {});
  peers->sharing = Sharing(ranks, ids);
  describe_whole(data);
  new_items_ = NewItems(*ranks, data, highest_id_);
  is_curved = piece.lining.surface != nullptr;
  part = detail::Access::backend_of(context).make_part(data,
                                                       {peers, sharing().vertices(), piece.lining});
  part->freeze(frozen_groups);
  if (new_items_.has_labels()) new_items_.note_inner_labels(*ranks, data, flag_boundary());
  has_stepped_ = false;
}

void Distribution::describe_whole(const MeshData& data) {
  using namespace cpu;
  Box box;
  double volume = 0;
  const std::vector<Index>& nodes = data.cells.nodes;
  // The engine names the cell that has a vertex too high.
  const bool is_sound = nodes.empty() || std::ranges::max(nodes) < data.vertices.size();
  for (std::size_t first = 0; first < nodes.size() && is_sound; first += 4) {
    const auto at = [&](std::size_t k) { return data.vertices[nodes[first + k]]; };
    box.add(box_of(at(0), at(1), at(2), at(3)));
    volume += std::abs(dot(at(1) - at(0), cross(at(2) - at(0), at(3) - at(0)))) / 6;
  }
  for (const Box& other : ranks->each(box)) box.add(other);
  coordinate_epsilon = data.coordinate_epsilon;
  peers->low = box.low;
  peers->high = box.high;
  peers->volume = ranks->sum(volume);
  peers->cells = ranks->sum(data.element_count(3));
  for (int dimension = 0; dimension <= 3; ++dimension) {
    const std::vector<Index>& tags = data.elements(dimension).tags;
    std::vector<std::int64_t> is_used(data.tags.size());
    for (const Index tag : tags) is_used[tag] = 1;
    ranks->reduce(std::span(is_used), MPI_MAX);
    std::set<std::int32_t>& groups = peers->groups.at(dimension) = {};
    for (std::size_t tag = 0; tag < is_used.size(); ++tag) {
      if (is_used[tag] == 0) continue;
      groups.insert(data.tags[tag].groups.begin(), data.tags[tag].groups.end());
      if (dimension == 3) groups.insert(data.tags[tag].region());
    }
    if (dimension == 3 && groups.empty()) groups = {0};
  }
}

bool Distribution::has_counted_fields() const {
  bool has_any = false;
  for (const std::string& name : part->field_names(Domain::vertices))
    has_any = has_any || !detail::is_real(part->field(Domain::vertices, name).scalar);
  for (const std::string& name : part->field_names(Domain::cells))
    has_any = has_any || part->field_kind(Domain::cells, name) == FieldKind::ids;
  return ranks->any(has_any);
}

void Distribution::name_new_vertices(const std::optional<std::vector<Index>>& old_to_new) {
  constexpr std::int64_t unnamed = -1;
  has_stepped_ = true;
  if (old_to_new) {
    const std::vector<std::int64_t> old = std::exchange(ids, {});
    ids.assign(part->vertices().rows, unnamed);
    for (std::size_t vertex = 0; vertex < old.size(); ++vertex) {
      if ((*old_to_new)[vertex] != no_index) ids[(*old_to_new)[vertex]] = old[vertex];
    }
    peers->sharing.renumber(*old_to_new);
  }
  ids.resize(part->vertices().rows, unnamed);
  const std::vector<std::int32_t> owners = sharing().owners(ids.size());
  const auto is_mine = [&](std::size_t vertex) {
    return ids[vertex] == unnamed && owners[vertex] == ranks->rank();
  };
  std::int64_t count = 0;
  for (std::size_t vertex = 0; vertex < ids.size(); ++vertex) count += is_mine(vertex) ? 1 : 0;
  const std::int64_t total = ranks->sum(count);
  if (total > std::numeric_limits<std::int64_t>::max() - highest_id_)
    throw InvalidInput("the id " + std::to_string(highest_id_) +
                       " leaves too few for new vertices");
  std::int64_t last = highest_id_ + ranks->sum_before(count);
  for (std::size_t vertex = 0; vertex < ids.size(); ++vertex) {
    if (is_mine(vertex)) ids[vertex] = ++last;
  }
  sharing().take_from_owners(ids);
  highest_id_ += total;
  count_cells();
}

Shipment Distribution::move(Piece piece, const std::vector<std::int32_t>& destinations) {
  Lists<Index> cells(ranks->size());
  for (Index cell = 0; cell < destinations.size(); ++cell)
    cells[destinations[cell]].push_back(cell);
  Delivery delivery =
      ship(*ranks, piece, std::move(cells), {.home_of_rest = ranks->rank(), .takes_surface = true});
  piece = {};
  adopt(std::move(delivery.piece));
  return std::move(delivery.shipment);
}

void Distribution::move_vertices(const MatrixView& positions) {
  if (is_curved) throw InvalidInput("across ranks, the vertices of a curved mesh cannot be moved");
  const MatrixView rows = detail::with_columns(positions, 3, "the positions");
  std::vector<Point> moved =
      points_on_host(context, detail::with_rows(rows, ids.size(), "vertices", "the positions"));
  sharing().take_from_owners(moved);
  part->move_vertices(moved);
  peers->has_changed = true;
  describe_whole(download().data);
  given_area = boundary_area();
}

Lists<Index> Distribution::cells_at_neighbours(const MeshData& own) const {
  std::vector<std::uint8_t> is_shared(ids.size());
  for (const Index vertex : sharing().vertices()) is_shared[vertex] = 1;
  Lists<Index> cells(ranks->size());
  for (std::size_t corner = 0; corner < own.cells.nodes.size(); ++corner) {
    const Index vertex = own.cells.nodes[corner];
    for (std::size_t k = 0; is_shared[vertex] != 0 && k < sharing().neighbours().size(); ++k) {
      std::vector<Index>& list = cells[sharing().neighbours()[k]];
      const bool is_listed = !list.empty() && list.back() == corner / 4;
      if (!is_listed && sharing().position_of(vertex, k) != no_index) list.push_back(corner / 4);
    }
  }
  return cells;
}

}  // namespace tetrefine::mpi
