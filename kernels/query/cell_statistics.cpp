#include "kernels/query/cell_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/geometry/measures.hpp"
#include "kernels/parallel/partition.hpp"
#include "kernels/parallel/reduce.hpp"

namespace tetrefine::BACKEND {
namespace {

constexpr int histogram_bins = 10;

struct CellTally {
  Tally volume;
  Tally quality;
  /// The least squared chords from a dihedral angle to 0 and to 180 degrees, on a unit circle.
  /// Unlike cosines they tell tiny angles apart.
  double from_shut = 4;
  double from_flat = 4;
  Index histogram[histogram_bins] = {};

  HOST_DEVICE void add(const CellTally& other) {
    volume.add(other.volume);
    quality.add(other.quality);
    from_shut = std::min(from_shut, other.from_shut);
    from_flat = std::min(from_flat, other.from_flat);
    for (int bin = 0; bin < histogram_bins; ++bin) histogram[bin] += other.histogram[bin];
  }

  [[nodiscard]] CellStatistics statistics() const {
    const auto degrees = [](double square) {
      return std::asin(std::sqrt(square) / 2) * 360 / std::numbers::pi;
    };
    CellStatistics result{volume.count, volume.summary(), quality.summary(),
                          volume.count == 0 ? 0 : degrees(from_shut), 180 - degrees(from_flat)};
    std::copy_n(histogram, histogram_bins, result.quality_histogram.begin());
    return result;
  }
};

DEVICE CellTally tally_cell(const Tetrahedron& tet) {
  const double mean_ratio = quality(tet);
  CellTally tally{Tally::of(volume(tet)), Tally::of(mean_ratio)};
  const int its_bin = std::min(static_cast<int>(mean_ratio * histogram_bins), histogram_bins - 1);
  for (int bin = 0; bin < histogram_bins; ++bin) tally.histogram[bin] = bin == its_bin ? 1 : 0;

  const Tetrahedron large = enlarged(tet);
  Four<Point> normals{};
  UNROLL
  for (int face = 0; face < 4; ++face) {
    const Point n = normal(face_of(large, face));
    normals.set(face, (1 / length(n)) * n);
  }
  UNROLL
  for (int pair = 0; pair < 6; ++pair) {
    const Point m = normals[edge_corner(pair, 0)];
    const Point n = normals[edge_corner(pair, 1)];
    tally.from_shut = std::min(tally.from_shut, dot(m + n, m + n));
    tally.from_flat = std::min(tally.from_flat, dot(m - n, m - n));
  }
  return tally;
}

/// The tally of each of `regions`, which are distinct and ascending.
std::vector<CellTally> tally_regions(Device& device, const MeshView& mesh,
                                     const std::vector<std::int32_t>& regions,
                                     const std::vector<std::int32_t>& tag_to_region) {
  if (regions.size() == 1) {
    return {reduce<CellTally>(device, "measure", mesh.cells.size(), [=] DEVICE(Index cell) {
      return tally_cell(mesh.tetrahedron(cell));
    })};
  }
  std::vector<Index> tag_to_rank(tag_to_region.size());
  std::transform(tag_to_region.begin(), tag_to_region.end(), tag_to_rank.begin(), [&](auto region) {
    return std::lower_bound(regions.begin(), regions.end(), region) - regions.begin();
  });
  const Buffer<Index> ranks(device, tag_to_rank);
  const Partition by_region =
      partition_by_key(device, gather(device, ranks.view(), mesh.tags), regions.size());
  const Span<const Index> cells = by_region.items.view();
  return reduce_buckets<CellTally>(
             device, "measure", by_region.offsets.view(),
             [=] DEVICE(Index i) { return tally_cell(mesh.tetrahedron(cells[i])); })
      .to_host();
}

double boundary_area(Device& device, const MeshView& mesh) {
  const auto open_area = [=] DEVICE(Index cell) -> Tally {
    double sum = 0;
    for (HalfFace face = half_face(cell, 0); cell_of(face) == cell; ++face) {
      if (mesh.across(face) == no_index) sum += area(mesh.triangle(mesh.vertices_of(face)));
    }
    return Tally::of(sum);
  };
  return reduce<Tally>(device, "boundary area", mesh.cells.size(), open_area).sum;
}

}  // namespace

MeshStatistics measure_mesh(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  const std::vector<std::int32_t> tag_to_region = mesh.tag_list.regions(3);
  std::vector<std::int32_t> regions = view.tags.empty() ? std::vector{0} : tag_to_region;
  std::sort(regions.begin(), regions.end());
  regions.erase(std::unique(regions.begin(), regions.end()), regions.end());
  const std::vector<CellTally> tallies = tally_regions(mesh.device, view, regions, tag_to_region);

  MeshStatistics result;
  CellTally whole;
  for (size_t i = 0; i < regions.size(); ++i) {
    whole.add(tallies[i]);
    if (tallies[i].volume.count > 0)
      result.regions.push_back({regions[i], tallies[i].statistics()});
  }
  result.whole = whole.statistics();
  result.boundary_area = boundary_area(mesh.device, view);
  return result;
}

Buffer<double> measure_qualities(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "quality", view.cells.size(),
                          [=] DEVICE(Index cell) { return quality(view.tetrahedron(cell)); });
}

Buffer<double> measure_volumes(DeviceMesh& mesh) {
  const MeshView view = mesh.view();
  return tabulate<double>(mesh.device, "volume", view.cells.size(),
                          [=] DEVICE(Index cell) { return volume(view.tetrahedron(cell)); });
}

Summary count_children(Device& device, const Buffer<Index>& parents, size_t parent_count) {
  const Partition by_parent = partition_by_key(device, parents.clone(), parent_count);
  const Span<const Index> offsets = by_parent.offsets.view();
  const auto children = [=] DEVICE(Index parent) -> Tally {
    return Tally::of(offsets[parent + 1] - offsets[parent]);
  };
  return reduce<Tally>(device, "children", parent_count, children).summary();
}

}  // namespace tetrefine::BACKEND
