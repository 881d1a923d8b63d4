#include "kernels/round/edit_stored.hpp"

#include "kernels/parallel/partition.hpp"
#include "kernels/query/strays.hpp"
#include "kernels/round/stored_values.hpp"

namespace tetrefine::BACKEND {
namespace {

bool has_strays(DeviceMesh& mesh, StoredSimplices& stored, int dimension) {
  if (!stored.has_strays) {
    const Buffer<Byte> flags = find_in_cells(mesh, stored, dimension + 1);
    const Span<const Byte> found = flags.view();
    stored.has_strays = find_first(mesh.device, "find stored", found.size(),
                                   [=] DEVICE(Index i) { return found[i] == 0; }) != no_index;
  }
  return *stored.has_strays;
}

/// Looks up the faces or edges of the winners' cells.
struct BucketSearch {
  Span<const Cell> cells;
  BucketsView buckets;
  Span<const Index> winners;
  Span<const Simplex> pivots;
  SimplexTableView stored;
  int corner_count;

  /// Calls `visit(element)` for each one on the winner's pivot, once for each of its cells.
  template <class Visit>
  DEVICE void operator()(Index winner, Visit visit) const {
    const int pivot_size = vertex_count_of(pivots[winner]);
    if (pivot_size > corner_count) return;
    for (const Index cell : buckets[winners[winner]]) {
      const Simplex vertices = cells[cell].vertices;
      const Corners pivot = corners_of(vertices, pivots[winner]);
      if (count_bits(pivot) < pivot_size) continue;
      for (Corners part = pivot; part < all_corners; part = (part + 1) | pivot) {
        if (count_bits(part) != corner_count) continue;
        const Index element = stored.find(subsimplex(vertices, part));
        if (element != no_index) visit(element);
      }
    }
  }
};

Buffer<Index> search_buckets(Device& device, const BucketSearch& search) {
  const auto offsets =
      lay_out<Index>(device, "find stored", search.winners.size(), [=] DEVICE(Index winner) {
        Index count = 0;
        search(winner, [&](Index /*element*/) { ++count; });
        return count;
      });
  Buffer<Index> found(device, offsets.total);
  if (found.empty()) return found;
  const Span<const Index> starts = offsets.starts.view();
  const Span<Index> elements = found.span();
  for_each(device, "find stored", search.winners.size(), [=] DEVICE(Index winner) {
    Index next = starts[winner];
    search(winner, [&](Index element) { elements[next++] = element; });
  });
  const Runs repeats = group_into_runs(device, found, found.clone(), search.stored.keys.size());
  return gather(device, repeats.items.view(), repeats.offsets.view().subspan(0, repeats.size()));
}

/// Makes room for `count` elements in all, of which `changed` are to be written.
void make_room(Device& device, StoredSimplices& stored, size_t count, size_t changed) {
  const size_t held = stored.simplices.capacity();
  const size_t capacity = count <= held ? held : std::max(count, held + held / 2);
  stored.simplices.reserve(capacity);
  stored.attributes.reserve(capacity);
  stored.table.reserve(device, capacity, changed);
  if (stored.is_in_order()) stored.successors = all_ones<Index>(device, stored.simplices.size());
  stored.successors.reserve(capacity);
}

/// An element's first child takes its slot. Returns the source of each row.
Buffer<Index> write_rows(Device& device, Span<const Index> successors, Span<const Index> elements,
                         Span<const StoredEdit> edits, Span<const Index> starts, Span<Index> slots,
                         Span<ListChange::Row> rows) {
  Buffer<Index> result(device, rows.size());
  const Span<Index> sources = result.span();
  for_each(device, "edit stored", elements.size(), [=] DEVICE(Index i) {
    const StoredEdit& edit = edits[i];
    const Index appended = static_cast<Index>(successors.size()) + starts[i];
    for (int k = 0; k < edit.count; ++k) {
      const Index row = i + starts[i] + k;
      sources[row] = elements[i];
      slots[row] = k == 0 ? elements[i] : appended + k - 1;
      rows[row] = {edit.simplices[k], k + 1 < edit.count ? appended + k : successors[elements[i]]};
    }
  });
  return result;
}

Offsets<Index> lay_out_appended(Device& device, Span<const StoredEdit> edits) {
  return lay_out<Index>(device, "edit stored", edits.size(),
                        [=] DEVICE(Index i) { return edits[i].count - 1; });
}

}  // namespace

Buffer<Index> stored_on_pivots(DeviceMesh& mesh, size_t list, BucketsView buckets,
                               Span<const Index> winners, SimplexTableView pivots) {
  StoredSimplices& stored = mesh.edited_list(list);
  const int dimension = list % 2 == 0 ? 2 : 1;
  const Span<const Simplex> simplices = stored.simplices.view();
  if (simplices.empty()) return {};
  // Searching a bucket takes about as many lookups as asking this many elements.
  constexpr size_t elements_a_bucket = 16;
  if (!has_strays(mesh, stored, dimension) &&
      elements_a_bucket * winners.size() < simplices.size()) {
    return search_buckets(mesh.device, {mesh.cells.view(), buckets, winners, pivots.keys,
                                        stored.table.view(), dimension + 1});
  }
  return select(mesh.device, "find stored", simplices.size(),
                [=] DEVICE(Index i) { return find_pivot(simplices[i], pivots).found != no_index; });
}

ListChange::ListChange(DeviceMesh& mesh, StoredSimplices& stored, Span<const Index> elements,
                       Span<const StoredEdit> edits) {
  Device& device = mesh.device;
  const Offsets<Index> appended = lay_out_appended(device, edits);
  count_ = stored.simplices.size() + appended.total;
  slots_ = {device, elements.size() + appended.total};
  rows_ = {device, slots_.size()};
  make_room(device, stored, count_, slots_.size());
  const Buffer<Index> sources = write_rows(device, stored.successors.view(), elements, edits,
                                           appended.starts.view(), slots_.span(), rows_.span());
  attributes_ = stored.attributes.gathered(sources.view());
  // The children of a split cover their parent, so copies keep its integrals. Other changes ask the
  // constraints, which label the patches.
  const bool has_patches = !stored.attributes[Label::patch].empty();
  if (appended.total == 0 && has_patches && attributes_->has_real_fields()) {
    conserve_stored_values(mesh, stored, elements, edits, *attributes_);
  }
}

void ListChange::apply(Device& device, StoredSimplices& stored) const {
  if (!attributes_) return;
  stored.simplices.resize(count_);
  stored.successors.resize(count_);
  const Span<Simplex> simplices = stored.simplices.span();
  const Span<Index> successors = stored.successors.span();
  const Span<const Index> slots = slots_.view();
  const Span<const Row> rows = rows_.view();
  for_each(device, "edit stored", rows.size(), [=] DEVICE(Index i) {
    simplices[slots[i]] = rows[i].simplex;
    successors[slots[i]] = rows[i].successor;
  });
  stored.table.set(device, slots, simplices);
  stored.attributes.overwrite(slots, *attributes_, count_);
}

}  // namespace tetrefine::BACKEND
