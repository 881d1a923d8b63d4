#include "kernels/mesh/stored_simplices.hpp"

#include "kernels/parallel/algorithms.hpp"

namespace tetrefine::BACKEND {
namespace {

/// An element further down a chain, and how many links away it is.
struct ChainLink {
  Index element;
  Index distance;
};

/// Links each element to the end of its chain, by pointer jumping.
Buffer<ChainLink> link_to_ends(Device& device, Span<const Index> successors) {
  Buffer<ChainLink> links =
      tabulate<ChainLink>(device, "order stored", successors.size(), [=] DEVICE(Index i) {
        return successors[i] == no_index ? ChainLink{i, 0} : ChainLink{successors[i], 1};
      });
  while (true) {
    const Span<const ChainLink> known = links.view();
    const auto falls_short = [=] DEVICE(Index i) -> bool {
      return known[known[i].element].distance > 0;
    };
    if (find_first(device, "order stored", known.size(), falls_short) == no_index) return links;
    links = tabulate<ChainLink>(device, "order stored", known.size(), [=] DEVICE(Index i) {
      const ChainLink onward = known[known[i].element];
      return ChainLink{onward.element, known[i].distance + onward.distance};
    });
  }
}

/// The elements of each chain in turn.
Buffer<Index> follow_chains(Device& device, Span<const Index> successors, size_t chain_count) {
  const Buffer<ChainLink> found = link_to_ends(device, successors);
  const Span<const ChainLink> ends = found.view();
  const auto offsets = lay_out<Index>(device, "order stored", chain_count,
                                      [=] DEVICE(Index head) { return ends[head].distance + 1; });
  const Span<const Index> starts = offsets.starts.view();
  Buffer<Index> places_of_ends(device, ends.size());
  const Span<Index> places = places_of_ends.span();
  for_each(device, "order stored", chain_count,
           [=] DEVICE(Index head) { places[ends[head].element] = starts[head + 1] - 1; });
  Buffer<Index> result(device, ends.size());
  const Span<Index> order = result.span();
  for_each(device, "order stored", ends.size(),
           [=] DEVICE(Index i) { order[places[ends[i].element] - ends[i].distance] = i; });
  return result;
}

}  // namespace

Buffer<Simplex> with_sorted_vertices(Device& device, Span<const Simplex> simplices) {
  return tabulate<Simplex>(device, "table keys", simplices.size(),
                           [=] DEVICE(Index i) { return sorted(simplices[i]); });
}

StoredSimplices::StoredSimplices(Device& device, Buffer<Simplex> vertices, Attributes values)
    : simplices(std::move(vertices)),
      attributes(std::move(values)),
      table(device, with_sorted_vertices(device, simplices.view())),
      chain_count(simplices.size()) {}

StoredSimplices StoredSimplices::in_order(Device& device) const {
  const Buffer<Index> chained = is_in_order()
                                    ? sequence(device, simplices.size())
                                    : follow_chains(device, successors.view(), chain_count);
  const Span<const Index> order = chained.view();
  const Span<const Simplex> all = simplices.view();
  const Buffer<Index> left = select(device, "order stored", order.size(),
                                    [=] DEVICE(Index i) { return all[order[i]][0] != no_index; });
  const Buffer<Index> kept = gather(device, order, left.view());
  StoredSimplices result(device, gather(device, all, kept.view()),
                         attributes.gathered(kept.view()));
  result.has_strays = has_strays;
  return result;
}

}  // namespace tetrefine::BACKEND
