#include "kernels/measure/size_survey.hpp"

#include "kernels/measure/size_probe.hpp"

namespace tetrefine::BACKEND {
namespace {

using Sample = SizeSurvey::Sample;

/// They take a few hundredths of a second on one core.
constexpr size_t most_pairs = size_t{1} << 17;
/// Under a tight memory limit there are fewer. This is some times what a seed takes.
constexpr size_t bytes_for_a_pair = 512;
/// A zero is looked for from so many samples.
constexpr size_t most_falls = 256;

/// What a pair shows.
constexpr Byte falls = 1;
constexpr Byte steep = 2;

DEVICE std::uint32_t hash_of_cell(const Tetrahedron& ordered) {
  return scrambled_position(centroid(ordered));
}

/// Point `k` of a sequence that fills a cell evenly: the gaps between three multiples of
/// irrational numbers, which are the inverse powers of the root of t^4 = t + 1.
DEVICE Four<double> scattered_weights(std::uint32_t hash, Index k) {
  const auto multiple = [&](std::uint32_t step) {
    return 0x1p-32 * (0.5 + static_cast<double>(scramble(hash + step) + k * step));
  };
  const Four<double> cuts =
      sorted_by(Four<double>{multiple(0xD1B54A33), multiple(0xABC98389), multiple(0x8CB92BA7), 1},
                [](double a, double b) { return a < b; });
  return {cuts[0], cuts[1] - cuts[0], cuts[2] - cuts[1], 1 - cuts[2]};
}

DEVICE Four<double> blend(const Four<double>& from, const Four<double>& to, double share) {
  Four<double> weights{};
  for (int k = 0; k < 4; ++k) weights.set(k, from[k] + share * (to[k] - from[k]));
  return weights;
}

/// First a pair at the finest corner of each cell, and then those that are spread by volume.
struct SamplePairs {
  SizeFunction function;
  Span<const Index> starts;
  double spacing;

  DEVICE OUT_OF_LINE Byte examine(Index pair, Sample& lower) const {
    const size_t cells = function.mesh.cells.size();
    const bool is_at_corner = pair < cells;
    const auto place = static_cast<Index>(pair - cells);
    const auto is_before = [&](size_t c) { return starts[c + 1] <= place; };
    const Index cell = is_at_corner ? pair : static_cast<Index>(partition_point(cells, is_before));
    const SizeProbe probe(function, cell);

    Spot first{};
    double spread = 0;
    Four<double> aim = generic_weights();
    if (is_at_corner) {
      const CornerSizes corners = probe.corner_sizes();
      first = corners.finest();
      spread = corners.spread();
    } else {
      first = probe.at(scattered_weights(hash_of_cell(probe.tet()), place - starts[cell]));
      aim = blend(aim, weights_of_corner(first.weights.find(least_of(first.weights))), 0.75);
    }
    const double way = distance(probe.position(first.weights), probe.position(aim));
    const double gap = std::min(way, spacing);
    const Spot second = probe.at(blend(first.weights, aim, gap / way));
    const Spot& low = second.size < first.size ? second : first;
    lower = {probe.position(low.weights), low.size, low.weights, cell};

    const double change = fabs(first.size - second.size);
    if (!(change < infinity)) return 0;
    const bool is_falling = SizeProbe::is_falling(low.size, change);
    const bool is_steep =
        change > gentle_slope * gap &&
        (is_falling || low.size < gentle_slope * longest_edge_length(probe.tet()));
    return (is_steep ? steep : 0) |
           (is_falling || SizeProbe::is_falling(low.size, spread) ? falls : 0);
  }
};

double total_volume(Device& device, const MeshView& mesh, const detail::Peers* peers) {
  const auto volume_of = [=] DEVICE(Index cell) -> Tally {
    return Tally::of(estimate_orientation(mesh.tetrahedron(cell)).value / 6);
  };
  // Rounded, since the last digits depend on the order of the cells.
  const double sum = peers != nullptr
                         ? peers->volume
                         : reduce<Tally>(device, "survey", mesh.cells.size(), volume_of).sum;
  return bits_as<double>((bits_as<Word>(sum) + 0x5555'5555) & ~Word{0xFFFF'FFFF});
}

/// A cell's share is rounded up or down as if by chance, so that small cells get theirs.
Offsets<Index> share_out_pairs(Device& device, const MeshView& mesh, double whole,
                               double pair_count) {
  return lay_out<Index>(device, "survey", mesh.cells.size(), [=] DEVICE(Index cell) -> Index {
    const Tetrahedron tet = in_coordinate_order(mesh.tetrahedron(cell));
    const double share = fabs(estimate_orientation(tet).value) / 6 / whole;
    return share < 2 ? static_cast<Index>(share * pair_count + 0x1p-32 * hash_of_cell(tet)) : 0;
  });
}

/// The lower samples of at most `most` of the pairs that show a sign, the lowest first. A pair's
/// key is the leading bits of its lower size, which order as that does.
Buffer<Sample> lowest_samples(Device& device, const SamplePairs& pairs, Span<const Byte> signs,
                              Span<const Index> all_keys, Byte sign, size_t most) {
  Buffer<Index> chosen = select(device, "survey", signs.size(),
                                [=] DEVICE(Index pair) { return (signs[pair] & sign) != 0; });
  if (chosen.empty()) return {};
  Buffer<Index> keys = gather(device, all_keys, chosen.view());
  sort_by_key(device, keys, chosen, 31);
  const Span<const Index> listed = chosen.view();
  return tabulate<Sample>(device, "survey", std::min(most, listed.size()), [=] DEVICE(Index i) {
    Sample lower{};
    pairs.examine(listed[i], lower);
    return lower;
  });
}

/// Near a zero the lowest samples differ widely. If they are level, the slow search is spared.
bool is_a_floor(const std::vector<Sample>& lowest) {
  return lowest.size() == most_falls && lowest.back().size < 1.0625 * lowest.front().size;
}

/// To about a millionth of `width`, in decimals.
Point rounded(const Point& point, double width) {
  const double scale = std::pow(10.0, std::max(0.0, 6 - std::floor(std::log10(width))));
  const auto to_scale = [&](double value) { return std::round(value * scale) / scale + 0.0; };
  return {to_scale(point.x), to_scale(point.y), to_scale(point.z)};
}

/// Sets `found` to the lowest seed in a cell, if it has any.
DEVICE bool find_seed(const Tetrahedron& tet, const BoxTreeView& tree, Span<const Sample> seeds,
                      Spot& found) {
  const Sample* lowest = nullptr;
  tree.search(box_of(tet), [&](Index i) {
    const Sample& seed = seeds[i];
    if (lowest != nullptr &&
        (seed.size != lowest->size ? seed.size > lowest->size
                                   : !precedes(seed.position, lowest->position)))
      return true;
    Four<double> its = Sides(tet, seed.position).values;
    const double whole = (its[0] + its[1]) + (its[2] + its[3]);
    for (double& weight : its.values) {
      weight /= whole;
      if (!(weight >= 0)) return true;
    }
    lowest = &seed;
    found = {its, seed.size};
    return true;
  });
  return lowest != nullptr;
}

/// The least size in a cell, or `any_size` if there is no sign of one that it is too long for.
DEVICE double least_inside(const SizeProbe& probe, double length, const Spot* seed,
                           double spacing) {
  const CornerSizes corners = probe.corner_sizes();
  const Spot finest = corners.finest();
  const bool has_slope = corners.spread() > gentle_slope * length &&
                         SizeProbe::is_falling(finest.size, corners.spread());
  if (!has_slope && seed == nullptr) return any_size;

  // No point of a convex size is deeper under the linear one than this, which spares most searches.
  const double departure = corners.departure_of(probe.at(generic_weights()));
  const double dip = std::max(departure, seed != nullptr ? corners.departure_of(*seed) : 0) /
                     least_of(generic_weights());
  if (finest.size - dip >= gentle_slope * length) return any_size;
  if (!SizeProbe::is_falling(finest.size, dip)) return finest.size;

  const Four<double> start =
      seed != nullptr ? seed->weights : blend(generic_weights(), finest.weights, 0.75);
  // Down to steps that are short beside both the cell and the samples' spacing.
  const int halvings = 3 + bit_width(static_cast<Word>(std::min(length / spacing, 0x1p20)));
  return probe.descend(probe.at(start), spacing, halvings).size;
}

}  // namespace

SizeSurvey::SizeSurvey(Device& device, const SizeFunction& function, detail::Peers* peers)
    : device_(&device), peers_(peers) {
  // Distances to groups are slow to measure. Interpolated ones tell whether that is worth it.
  SizeFunction quick = function;
  quick.formula.groups = {};
  sample(quick);
  if (is_steep() && !function.formula.groups.empty()) sample(function);
}

void SizeSurvey::sample(const SizeFunction& function) {
  Device& device = *device_;
  const double whole = total_volume(device, function.mesh, peers_);
  width_ = std::cbrt(whole);
  const auto pair_count =
      static_cast<double>(std::min(most_pairs, device.memory_limit() / bytes_for_a_pair));
  spacing_ = width_ / std::cbrt(2 * pair_count);
  const Offsets<Index> shares = share_out_pairs(device, function.mesh, whole, pair_count);
  const SamplePairs pairs{function, shares.starts.view(), spacing_};
  Buffer<Index> all_keys(device, function.mesh.cells.size() + shares.total);
  const Span<Index> keys = all_keys.span();
  const Buffer<Byte> signs = tabulate<Byte>(device, "survey", keys.size(), [=] DEVICE(Index pair) {
    Sample lower{};
    const Byte shown = pairs.examine(pair, lower);
    keys[pair] = lower.size > 0 ? high_half(bits_as<Word>(lower.size)) : 0;
    return shown;
  });
  falls_ = lowest_samples(device, pairs, signs.view(), keys, falls, most_falls);
  seeds_ = lowest_samples(device, pairs, signs.view(), keys, steep, no_index);
  if (peers_ != nullptr) {
    std::vector<Sample> all = detail::of_all_parts(*peers_, seeds_.to_host());
    std::ranges::stable_sort(all, {}, &Sample::size);
    seeds_ = {device, all};
  }
  if (seeds_.empty()) return;
  least_seed_ = seeds_.read(0).size;
  const Span<const Sample> seeds = seeds_.view();
  seed_tree_ = build_box_tree(device, sequence(device, seeds.size()),
                              [=] DEVICE(Index i) -> Box { return box_of(seeds[i].position); });
}

std::optional<Point> SizeSurvey::find_zero(const SizeFunction& function) const {
  if (falls_.empty() || is_a_floor(falls_.to_host())) return std::nullopt;
  constexpr int all_digits = 100;
  const Span<const Sample> starts = falls_.view();
  const double spacing = spacing_;
  const Buffer<Sample> ends =
      tabulate<Sample>(*device_, "find zero", starts.size(), [=] DEVICE(Index i) -> Sample {
        const SizeProbe probe(function, starts[i].cell);
        const Spot low = probe.descend(probe.at(starts[i].weights), spacing, all_digits);
        return {probe.position(low.weights), low.size};
      });
  for (const Sample& end : ends.to_host()) {
    if (end.size == 0) return rounded(end.position, width_);
  }
  return std::nullopt;
}

Buffer<double> SizeSurvey::limits(const SizeFunction& function, const CellSet& cells,
                                  Span<const Byte> skipped) const {
  const BoxTreeView tree = seed_tree_.view;
  const Span<const Sample> seeds = seeds_.view();
  const double spacing = spacing_;
  // The corners of a shorter cell see all that a seed does.
  const double shortest_seeded = std::min(spacing / 2, least_seed_ / gentle_slope);
  return tabulate<double>(*device_, "search cells", cells.size(), [=] DEVICE(Index i) -> double {
    if (!skipped.empty() && skipped[cells[i]] != 0) return any_size;
    const SizeProbe probe(function, cells[i]);
    const double length = longest_edge_length(probe.tet());
    Spot seed{};
    const bool has_seed = length > shortest_seeded && find_seed(probe.tet(), tree, seeds, seed);
    const double least = least_inside(probe, length, has_seed ? &seed : nullptr, spacing);
    return least < any_size ? least / gentle_slope : any_size;
  });
}

}  // namespace tetrefine::BACKEND
