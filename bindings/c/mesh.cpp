// All that a mesh does, apart from its steps.

#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "../point_groups.hpp"
#include "calls.hpp"
#include "read_options.hpp"

using namespace tetrefine;
using namespace tetrefine::c;

namespace {

static_assert(TETREFINE_FIELD_PLAIN == static_cast<int>(FieldKind::plain) &&
              TETREFINE_FIELD_INFERRED == static_cast<int>(FieldKind::inferred) &&
              TETREFINE_FIELD_BLENDED == static_cast<int>(FieldKind::blended) &&
              TETREFINE_FIELD_MATERIAL == static_cast<int>(FieldKind::material) &&
              TETREFINE_FIELD_BOUNDARY_LABEL == static_cast<int>(FieldKind::boundary_label) &&
              TETREFINE_FIELD_IDS == static_cast<int>(FieldKind::ids) &&
              TETREFINE_FIELD_EXTENSIVE == static_cast<int>(FieldKind::extensive) &&
              TETREFINE_FIELD_DIAGNOSTIC == static_cast<int>(FieldKind::diagnostic) &&
              TETREFINE_FIELD_VARYING == static_cast<int>(FieldKind::varying));

FieldKind read_kind(tetrefine_field_kind kind) {
  if (kind < 0 || kind >= std::ssize(field_kind_names)) {
    refuse("kind", kind, "one of the TETREFINE_FIELD_ constants");
  }
  return static_cast<FieldKind>(kind);
}

}  // namespace

tetrefine_status tetrefine_mesh_create(const tetrefine_context* context, tetrefine_view vertices,
                                       tetrefine_view cells, const tetrefine_mesh_tags* tags,
                                       tetrefine_mesh** mesh) {
  return produce(mesh, [&] {
    auto arrays = read_options<bindings::MeshInput>(read_struct(tags, "tags"), "tags");
    arrays.vertices = read_view(vertices, "vertices");
    arrays.cells = read_view(cells, "cells");
    return bindings::make_mesh(engine_of(context), arrays);
  });
}

void tetrefine_mesh_destroy(tetrefine_mesh* mesh) { delete mesh; }

// --- Views and fields ---

tetrefine_status tetrefine_mesh_views(const tetrefine_mesh* mesh, tetrefine_view* vertices,
                                      tetrefine_view* cells, tetrefine_view* neighbours) {
  return guarded([&] {
    const Mesh& engine = engine_of(mesh);
    if (vertices) *vertices = lend(engine.vertices());
    if (cells) *cells = lend(engine.cells());
    if (neighbours) *neighbours = lend(engine.neighbours());
  });
}

tetrefine_status tetrefine_mesh_field(const tetrefine_mesh* mesh, tetrefine_domain domain,
                                      const char* name, tetrefine_view* values) {
  return guarded([&] {
    *required(values, "values") =
        lend(engine_of(mesh).field(read_domain(domain), required(name, "name")));
  });
}

tetrefine_status tetrefine_mesh_set_field(tetrefine_mesh* mesh, tetrefine_domain domain,
                                          const char* name, tetrefine_view values) {
  return guarded([&] {
    engine_of(mesh).set_field(read_domain(domain), required(name, "name"),
                              read_view(values, "values"));
  });
}

tetrefine_status tetrefine_mesh_set_field_kind(tetrefine_mesh* mesh, tetrefine_domain domain,
                                               const char* name, tetrefine_field_kind kind) {
  return guarded([&] {
    engine_of(mesh).set_field_kind(read_domain(domain), required(name, "name"), read_kind(kind));
  });
}

tetrefine_status tetrefine_mesh_field_kind(const tetrefine_mesh* mesh, tetrefine_domain domain,
                                           const char* name, tetrefine_field_kind* kind) {
  return guarded([&] {
    *required(kind, "kind") = static_cast<tetrefine_field_kind>(
        engine_of(mesh).field_kind(read_domain(domain), required(name, "name")));
  });
}

tetrefine_status tetrefine_mesh_remove_field(tetrefine_mesh* mesh, tetrefine_domain domain,
                                             const char* name) {
  return guarded(
      [&] { engine_of(mesh).remove_field(read_domain(domain), required(name, "name")); });
}

tetrefine_status tetrefine_mesh_move_vertices(tetrefine_mesh* mesh, tetrefine_view positions) {
  return guarded([&] { engine_of(mesh).move_vertices(read_view(positions, "positions")); });
}

// --- Second order ---

tetrefine_status tetrefine_mesh_order(const tetrefine_mesh* mesh, int32_t* order) {
  return guarded([&] { *required(order, "order") = engine_of(mesh).order(); });
}

tetrefine_status tetrefine_mesh_cell_nodes(const tetrefine_mesh* mesh, tetrefine_array** nodes) {
  return produce(nodes, [&] { return bindings::cell_nodes(engine_of(mesh)); });
}

// --- Inserted points ---

tetrefine_status tetrefine_mesh_inserted_vertices(const tetrefine_mesh* mesh,
                                                  tetrefine_array** vertices) {
  return produce(vertices, [&] {
    const Mesh& engine = engine_of(mesh);
    return engine.context().copy(engine.to_host().inserted_vertices);
  });
}

tetrefine_status tetrefine_mesh_group_vertices(const tetrefine_mesh* mesh, const char* group,
                                               tetrefine_array** vertices) {
  return produce(vertices, [&] {
    const Mesh& engine = engine_of(mesh);
    return engine.context().copy(
        bindings::group_vertices(engine.to_host(), required(group, "group")));
  });
}

tetrefine_status tetrefine_mesh_release_inserted(tetrefine_mesh* mesh) {
  return guarded([&] { engine_of(mesh).release_inserted(); });
}

// --- Results ---

tetrefine_status tetrefine_mesh_cell_regions(const tetrefine_mesh* mesh,
                                             tetrefine_array** regions) {
  return produce(regions, [&] { return engine_of(mesh).cell_regions(); });
}

tetrefine_status tetrefine_mesh_cell_volumes(const tetrefine_mesh* mesh,
                                             tetrefine_array** volumes) {
  return produce(volumes, [&] { return engine_of(mesh).cell_volumes(); });
}

tetrefine_status tetrefine_mesh_cell_qualities(const tetrefine_mesh* mesh,
                                               tetrefine_array** qualities) {
  return produce(qualities, [&] { return engine_of(mesh).cell_qualities(); });
}

tetrefine_status tetrefine_mesh_region_volumes(const tetrefine_mesh* mesh,
                                               tetrefine_array** regions,
                                               tetrefine_array** volumes) {
  return produce_arrays({regions, volumes}, [&] {
    const Mesh& engine = engine_of(mesh);
    std::vector<int32_t> numbers;
    std::vector<double> sums;
    for (const auto& [region, volume] : engine.region_volumes()) {
      numbers.push_back(region);
      sums.push_back(volume);
    }
    return arrays_of(engine.context().copy(numbers), engine.context().copy(sums));
  });
}

tetrefine_status tetrefine_mesh_surface_faces(const tetrefine_mesh* mesh,
                                              tetrefine_array** vertices, tetrefine_array** sides,
                                              tetrefine_array** regions) {
  return produce_arrays({vertices, sides, regions}, [&] {
    const SurfaceFaces faces = engine_of(mesh).surface_faces();
    return arrays_of(faces.vertices, faces.sides, faces.regions);
  });
}

tetrefine_status tetrefine_mesh_statistics(const tetrefine_mesh* mesh,
                                           tetrefine_mesh_figures* figures) {
  return guarded([&] {
    const MeshStatistics statistics = engine_of(mesh).statistics();
    const CellStatistics& whole = statistics.whole;
    write_struct({.volume = whole.volume.sum,
                  .boundary_area = statistics.boundary_area,
                  .min_cell_volume = whole.volume.min,
                  .max_cell_volume = whole.volume.max,
                  .min_quality = whole.quality.min,
                  .mean_quality = whole.quality.mean(),
                  .min_dihedral_angle = whole.min_dihedral_angle,
                  .max_dihedral_angle = whole.max_dihedral_angle},
                 figures, "figures");
  });
}

tetrefine_status tetrefine_mesh_validate(const tetrefine_mesh* mesh) {
  return guarded([&] { engine_of(mesh).validate(); });
}

tetrefine_status tetrefine_mesh_check(const tetrefine_mesh* mesh, int64_t* pieces,
                                      tetrefine_array** coincident_vertices,
                                      tetrefine_array** unused_vertices,
                                      tetrefine_array** hanging_vertices,
                                      tetrefine_array** overlapping_cells) {
  return produce_arrays({coincident_vertices, unused_vertices, hanging_vertices, overlapping_cells},
                        [&] {
                          const MeshCheck found = engine_of(mesh).check();
                          store(pieces, static_cast<int64_t>(found.pieces));
                          return arrays_of(found.coincident_vertices, found.unused_vertices,
                                           found.hanging_vertices, found.overlapping_cells);
                        });
}

tetrefine_status tetrefine_mesh_surface_fit(const tetrefine_mesh* mesh,
                                            tetrefine_surface_figures* figures,
                                            tetrefine_array** stranded_vertices) {
  return produce_arrays({stranded_vertices}, [&] {
    const SurfaceFit fit = engine_of(mesh).surface_fit();
    if (figures) {
      write_struct({.is_curved = fit.is_curved,
                    .patches = static_cast<int64_t>(fit.patches),
                    .ridges = static_cast<int64_t>(fit.ridges),
                    .tolerance = fit.tolerance,
                    .largest_gap = fit.largest_gap,
                    .gentle_bends = static_cast<int64_t>(fit.gentle_bends)},
                   figures, "figures");
    }
    return arrays_of(fit.stranded_vertices);
  });
}

tetrefine_status tetrefine_mesh_sum_at_vertices(const tetrefine_mesh* mesh,
                                                tetrefine_view cell_values,
                                                tetrefine_array** sums) {
  return produce(
      sums, [&] { return engine_of(mesh).sum_at_vertices(read_view(cell_values, "cell_values")); });
}

tetrefine_status tetrefine_mesh_mean_at_vertices(const tetrefine_mesh* mesh,
                                                 tetrefine_view cell_values,
                                                 tetrefine_view cell_weights,
                                                 tetrefine_array** means) {
  return produce(means, [&] {
    return engine_of(mesh).mean_at_vertices(read_view(cell_values, "cell_values"),
                                            read_view(cell_weights, "cell_weights"));
  });
}

tetrefine_status tetrefine_mesh_error_metric(const tetrefine_mesh* mesh, tetrefine_view values,
                                             const tetrefine_error_metric_options* options,
                                             tetrefine_array** metrics) {
  return produce(metrics, [&] {
    return engine_of(mesh).error_metric(
        read_view(values, "values"),
        read_options<ErrorMetricOptions>(read_struct(options, "options"), "options"));
  });
}

// --- Points in a mesh ---

tetrefine_status tetrefine_mesh_locate(const tetrefine_mesh* mesh, tetrefine_view points,
                                       const double* snap_distance,
                                       tetrefine_locations** locations) {
  return produce(locations, [&] {
    return engine_of(mesh).locate(read_view(points, "points"),
                                  snap_distance ? std::optional(*snap_distance) : std::nullopt);
  });
}

void tetrefine_locations_destroy(tetrefine_locations* locations) { delete locations; }

tetrefine_status tetrefine_locations_views(const tetrefine_locations* locations,
                                           tetrefine_view* cells, tetrefine_view* weights) {
  return guarded([&] {
    const PointLocations& found = required(locations, "locations")->engine;
    store(cells, lend(found.cells));
    store(weights, lend(found.weights));
  });
}

tetrefine_status tetrefine_mesh_sample(const tetrefine_mesh* mesh,
                                       const tetrefine_locations* locations,
                                       tetrefine_domain domain, tetrefine_view values,
                                       tetrefine_array** samples) {
  return produce(samples, [&] {
    return engine_of(mesh).sample(required(locations, "locations")->engine, read_domain(domain),
                                  read_view(values, "values"));
  });
}

// --- Marks ---

tetrefine_status tetrefine_mesh_mark_where(const tetrefine_mesh* mesh, const char* condition,
                                           tetrefine_array** marks) {
  return produce(marks,
                 [&] { return engine_of(mesh).mark_where(required(condition, "condition")); });
}

tetrefine_status tetrefine_mesh_mark_top(const tetrefine_mesh* mesh, tetrefine_view values,
                                         double fraction, tetrefine_array** marks) {
  return produce(marks,
                 [&] { return engine_of(mesh).mark_top(read_view(values, "values"), fraction); });
}

tetrefine_status tetrefine_mesh_mark_bulk(const tetrefine_mesh* mesh, tetrefine_view values,
                                          double fraction, tetrefine_array** marks) {
  return produce(marks,
                 [&] { return engine_of(mesh).mark_bulk(read_view(values, "values"), fraction); });
}

tetrefine_status tetrefine_mesh_mark_top_by(const tetrefine_mesh* mesh, const char* expression,
                                            double fraction, tetrefine_array** marks) {
  return produce(marks, [&] {
    return engine_of(mesh).mark_top(std::string(required(expression, "expression")), fraction);
  });
}

tetrefine_status tetrefine_mesh_mark_bulk_by(const tetrefine_mesh* mesh, const char* expression,
                                             double fraction, tetrefine_array** marks) {
  return produce(marks, [&] {
    return engine_of(mesh).mark_bulk(std::string(required(expression, "expression")), fraction);
  });
}
