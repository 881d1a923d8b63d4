#include "engine/exchange/queries.hpp"

#include "engine/arrays/borrowed.hpp"
#include "engine/arrays/check_data.hpp"
#include "engine/arrays/storage.hpp"
#include "kernels/check/connections.hpp"
#include "kernels/check/hanging.hpp"
#include "kernels/check/jacobian_bounds.hpp"
#include "kernels/check/overlap.hpp"
#include "kernels/check/skin.hpp"
#include "kernels/operations/curve/landing.hpp"
#include "kernels/parallel/reduce.hpp"
#include "kernels/query/boundary.hpp"
#include "kernels/search/mesh_trees.hpp"
#include "kernels/surface/misfit.hpp"
#include "kernels/surface/recovery.hpp"

namespace tetrefine::BACKEND {

MeshCheck check_mesh(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const Nearness nearness(bounding_box(mesh), mesh.coordinate_epsilon);
  const BoxTree skin = build_skin(device, view);
  Places places = find_places(device, view, nearness);
  return {.pieces = count_pieces(device, view),
          .coincident_vertices = publish(device, std::move(places.later)),
          .unused_vertices = publish(device, find_unused_vertices(mesh)),
          .hanging_vertices =
              publish(device, find_hanging_vertices(device, view, skin.view, places, nearness)),
          .overlapping_cells =
              publish(device, find_overlapping_cells(device, view, skin.view, nearness))};
}

Buffer<std::int32_t> regions_of_cells(DeviceMesh& mesh) {
  const Span<const Index> tags = mesh.cell_attributes[Label::tag].view();
  if (tags.empty()) return zeros<std::int32_t>(mesh.device, mesh.cells.size());
  return gather(mesh.device, Buffer(mesh.device, mesh.tag_list.regions(3)).view(), tags);
}

SurfaceFaces surface_faces(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const Buffer<HalfFace> listed = list_surface_faces(device, view);
  const Buffer<std::int32_t> tag_to_region(device, mesh.tag_list.regions(2));
  Buffer<Index> face_vertices(device, 3 * listed.size());
  Buffer<HalfFace> face_sides(device, 2 * listed.size());
  const Span<const HalfFace> faces = listed.view();
  const Span<Index> vertices = face_vertices.span();
  const Span<HalfFace> sides = face_sides.span();
  const Span<const Index> tags = mesh.triangles.attributes[Label::tag].view();
  const Span<const std::int32_t> regions = tag_to_region.view();
  auto face_regions =
      tabulate<std::int32_t>(device, "surface faces", faces.size(), [=] DEVICE(Index i) {
        const Simplex corners = view.vertices_of(faces[i]);
        for (int k = 0; k < 3; ++k) vertices[3 * size_t{i} + k] = corners[k];
        sides[2 * size_t{i}] = faces[i];
        sides[2 * size_t{i} + 1] = view.across(faces[i]);
        const Index triangle = view.triangles.find(sorted(corners));
        return triangle == no_index || tags.empty() ? 0 : regions[tags[triangle]];
      });
  return {publish(device, std::move(face_vertices), 3), publish(device, std::move(face_sides), 2),
          publish(device, std::move(face_regions))};
}

Matrix gather_at_vertices(DeviceMesh& mesh, const Partition& stars, Gathering total,
                          const MatrixView& cell_values, const MatrixView& cell_weights) {
  Device& device = mesh.device;
  const size_t count = mesh.cells.size();
  const Borrowed<double> given(device, detail::with_rows(cell_values, count, "cells", "the values"),
                               "the values");
  Borrowed<double> given_weights;
  if (!cell_weights.empty()) {
    given_weights = {device, detail::as_column(cell_weights, count, "cells", "the weights"),
                     "the weights"};
  }
  const Span<const double> values = given.view();
  const Span<const double> weights = given_weights.view();
  const size_t width = cell_values.columns;
  const Span<const Index> cells = stars.items.view();
  const Span<const Index> offsets = stars.offsets.view();
  Buffer<double> result(device, (offsets.size() - 1) * width);
  const Span<double> totals = result.span();
  // One thread owns a sum and takes the cells in ascending order, so it is the same on every run.
  for_each<Word>(device, "sum at vertices", totals.size(), [=] DEVICE(Word entry) {
    const size_t vertex = entry / width;
    double sum = 0;
    double all_weight = 0;
    for (Index i = offsets[vertex]; i < offsets[vertex + 1]; ++i) {
      const double weight = weights.empty() ? 1 : weights[cells[i]];
      if (weight != 0) sum += weight * values[cells[i] * width + entry % width];
      all_weight += weight;
    }
    totals[entry] = total == Gathering::sum ? sum : all_weight == 0 ? 0 : sum / all_weight;
  });
  return publish(device, std::move(result), width,
                 cell_values.scalar == Scalar::float32 ? Scalar::float32 : Scalar::float64);
}

KeyStatistics statistics_by_key(Device& device, const MatrixView& keys, const MatrixView& values) {
  detail::check_count(keys.rows, "keys");
  const Borrowed<std::int64_t> given_keys(device, detail::with_columns(keys, 1, "the keys"),
                                          "the keys");
  const Borrowed<double> given(device, detail::with_rows(values, keys.rows, "keys", "the values"),
                               "the values");
  Groups groups = group_by_value(device, given_keys.view());
  const size_t count = groups.keys.size();
  const size_t width = values.columns;
  const Span<const double> entries = given.view();
  const Span<const Index> items = groups.items.view();
  const Span<const Index> offsets = groups.offsets.view();
  auto counts = tabulate<std::int64_t>(device, "group sizes", count,
                                       [=] DEVICE(Index k) { return offsets[k + 1] - offsets[k]; });
  Buffer<double> sum(device, count * width);
  Buffer<double> mean(device, count * width);
  Buffer<double> min(device, count * width);
  Buffer<double> max(device, count * width);
  const std::array outputs{sum.span(), mean.span(), min.span(), max.span()};
  for (size_t column = 0; column < width; ++column) {
    const Buffer<Tally> reduced = reduce_buckets<Tally>(
        device, "measure groups", offsets,
        [=] DEVICE(Index i) { return Tally::of(entries[items[i] * width + column]); });
    const Span<const Tally> tallies = reduced.view();
    for_each(device, "measure groups", count, [=] DEVICE(Index k) {
      const Tally tally = tallies[k];
      outputs[0][k * width + column] = tally.sum;
      outputs[1][k * width + column] = tally.sum / static_cast<double>(tally.count);
      outputs[2][k * width + column] = tally.min;
      outputs[3][k * width + column] = tally.max;
    });
  }
  return {publish(device, std::move(groups.keys)), publish(device, std::move(counts)),
          publish(device, std::move(sum), width),  publish(device, std::move(mean), width),
          publish(device, std::move(min), width),  publish(device, std::move(max), width)};
}

std::map<std::int32_t, double> region_volumes(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const std::vector<std::int32_t> regions =
      view.tags.empty() ? std::vector{0} : mesh.tag_list.regions(3);
  const Partition by_tag = partition_by_key(
      device,
      view.tags.empty() ? zeros<Index>(device, view.cells.size()) : copy_of(device, view.tags),
      regions.size());
  const Span<const Index> cells = by_tag.items.view();
  const auto volume_of = [=] DEVICE(Index i) -> Tally {
    return Tally::of(curved_volume(view, cells[i]));
  };
  const std::vector<Tally> sums =
      reduce_buckets<Tally>(device, "volume", by_tag.offsets.view(), volume_of).to_host();
  std::map<std::int32_t, double> volumes;
  for (size_t tag = 0; tag < sums.size(); ++tag) {
    if (sums[tag].count > 0) volumes[regions[tag]] += sums[tag].sum;
  }
  return volumes;
}

std::vector<WallCells> wall_cells(DeviceMesh& mesh) {
  Device& device = mesh.device;
  const MeshView view = mesh.view();
  const Buffer<HalfFace> listed = list_boundary(device, view);
  const Span<const HalfFace> faces = listed.view();
  const Buffer<std::int32_t> uploaded(device, mesh.tag_list.regions(2));
  const Span<const std::int32_t> regions = uploaded.view();
  const Span<const Index> tags = mesh.triangles.attributes[Label::tag].view();
  Buffer<double> sizes(device, 2 * faces.size());
  const Span<double> values = sizes.span();
  const Buffer<std::int32_t> keys =
      tabulate<std::int32_t>(device, "walls", faces.size(), [=] DEVICE(Index i) {
        const Simplex corners = view.vertices_of(faces[i]);
        const double base = area(view.triangle(corners));
        values[2 * size_t{i}] = 3 * volume(view.tetrahedron(cell_of(faces[i]))) / base;
        values[2 * size_t{i} + 1] = sqrt(2 * base);
        const Index stored = view.triangles.find(sorted(corners));
        return stored == no_index || tags.empty() ? 0 : regions[tags[stored]];
      });
  const KeyStatistics found =
      statistics_by_key(device, {keys.data(), faces.size(), 1, own_location},
                        {sizes.data(), faces.size(), 2, own_location});
  const std::vector<double> means = found.mean.to_host();
  std::vector<WallCells> walls;
  for (const std::int64_t region : found.keys.to_host())
    walls.push_back(
        {static_cast<std::int32_t>(region), means[2 * walls.size()], means[2 * walls.size() + 1]});
  return walls;
}

SurfaceFit surface_fit(DeviceMesh& mesh) {
  Device& device = mesh.device;
  if (!mesh.lining) return {.gentle_bends = count_gentle_bends(mesh)};
  const Surface& surface = *mesh.lining->surface;
  const ReferenceView reference = surface.reference().view();
  const Buffer<double> measured = measure_gaps(mesh);
  const Span<const double> gaps = measured.view();
  return {
      true,
      select(device, "patches", reference.facets.size(),
             [=] DEVICE(Index i) { return reference.facets[i].patch == i; })
          .size(),
      select(device, "patches", reference.arcs.size(),
             [=] DEVICE(Index i) { return reference.arcs[i].ridge == (ridge_bit | i); })
          .size(),
      surface.tolerance(),
      reduce<Tally>(device, "gaps", gaps.size(), [=] DEVICE(Index i) { return Tally::of(gaps[i]); })
          .max,
      publish(device, list_stranded(mesh))};
}

}  // namespace tetrefine::BACKEND
