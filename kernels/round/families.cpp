#include "kernels/round/families.hpp"

namespace tetrefine::BACKEND {
namespace {

DEVICE Standing standing_of(const BucketsView& members, Index first, Index last) {
  for (Index member = first; member < last; ++member) {
    if (members.ranges[member].size == 0) return Standing::incomplete;
  }
  for (Index member = first + 1; member < last; ++member) {
    for (Index other = first; other < member; ++other) {
      const BucketRange range = members.ranges[other];
      for (const Index cell : members[member]) {
        for (const Index its : members.cells.subspan(range.start, range.size + range.ring_size)) {
          if (its == cell) return Standing::tangled;
        }
      }
    }
  }
  return Standing::entered;
}

DEVICE Index count_cells(const BucketsView& members, Index first, Index last, bool with_rings) {
  Index count = 0;
  for (Index member = first; member < last; ++member)
    count += members.ranges[member].size + (with_rings ? members.ranges[member].ring_size : 0);
  return count;
}

}  // namespace

Families::Families(Device& device, BucketsView members, Buffer<Index> family_starts, size_t room)
    : starts(std::move(family_starts)) {
  join(device, members, room);
}

void Families::join(Device& device, BucketsView members, size_t room) {
  const Span<const Index> at = starts.view();
  const size_t count = at.size() - 1;
  standings = {device, count};
  const Span<Standing> states = standings.span();
  const auto cells = lay_out<Word>(device, "families", count, [=] DEVICE(Index i) {
    states[i] = standing_of(members, at[i], at[i + 1]);
    return states[i] == Standing::entered ? count_cells(members, at[i], at[i + 1], false) : 0;
  });
  const Span<const Word> before = cells.starts.view();
  BucketLayout layout(device, count, [=] DEVICE(Index i) -> Index {
    if (states[i] == Standing::entered && before[i + 1] > room) states[i] = Standing::over_budget;
    return states[i] == Standing::entered ? count_cells(members, at[i], at[i + 1], true) : 0;
  });
  const BucketLayout::Writer buckets = layout.writer();
  is_over_budget = cells.total > room;
  has_entrants = find_first(device, "families", count, [=] DEVICE(Index i) {
                   const bool has_entered = states[i] == Standing::entered;
                   const auto size =
                       static_cast<Index>(has_entered ? before[i + 1] - before[i] : 0);
                   buckets.set(i, size, members.ranges[at[i]].merit);
                   Index* next = buckets.cells_of(i);
                   Index* ring = next + size;
                   for (Index member = at[i]; member < at[i + 1] && has_entered; ++member) {
                     for (const Index cell : members[member]) *next++ = cell;
                     for (const Index cell : members.ring(member)) *ring++ = cell;
                   }
                   return has_entered;
                 }) != no_index;
  joined = layout.take(members.are_wide);
  joined.are_dear = members.are_dear;
  joined.go_by_merit = members.go_by_merit;
}

Buffer<Index> Families::members_of(Device& device, Span<const Index> families) const {
  const Span<const Index> at = starts.view();
  const auto offsets = lay_out<Index>(device, "families", families.size(), [=] DEVICE(Index i) {
    return at[families[i] + 1] - at[families[i]];
  });
  const Span<const Index> firsts = offsets.starts.view();
  Buffer<Index> result(device, offsets.total);
  const Span<Index> members = result.span();
  for_each(device, "families", families.size(), [=] DEVICE(Index i) {
    for (Index k = firsts[i]; k < firsts[i + 1]; ++k) members[k] = at[families[i]] + k - firsts[i];
  });
  return result;
}

Buffer<Index> list_failed(Device& device, const Families& families) {
  const Span<const Standing> standings = families.standings.view();
  const Buffer<Index> listed = select(device, "families", standings.size(), [=] DEVICE(Index i) {
    return standings[i] == Standing::incomplete || standings[i] == Standing::tangled;
  });
  return gather(device, families.starts.view(), listed.view());
}

}  // namespace tetrefine::BACKEND
