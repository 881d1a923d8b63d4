// All that a mesh does, apart from its steps.

#include <algorithm>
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

static_assert(TETREFINE_LINE == static_cast<int>(CellShape::line) &&
              TETREFINE_TRIANGLE == static_cast<int>(CellShape::triangle) &&
              TETREFINE_QUADRANGLE == static_cast<int>(CellShape::quadrangle) &&
              TETREFINE_TETRAHEDRON == static_cast<int>(CellShape::tetrahedron) &&
              TETREFINE_PYRAMID == static_cast<int>(CellShape::pyramid) &&
              TETREFINE_PRISM == static_cast<int>(CellShape::prism) &&
              TETREFINE_HEXAHEDRON == static_cast<int>(CellShape::hexahedron));

FieldKind read_kind(tetrefine_field_kind kind) {
  if (kind < 0 || kind >= std::ssize(field_kind_names)) {
    refuse("kind", kind, "one of the TETREFINE_FIELD_ constants");
  }
  return static_cast<FieldKind>(kind);
}

std::vector<OtherCells> read_others(const Context& context, const tetrefine_mesh_tags& tags) {
  if (tags.others && tags.other_count == 0) {
    throw InvalidInput("`tags.others` is set without `other_count`");
  }
  std::vector<OtherCells> others;
  for (std::size_t i = 0; i < read_count(tags.other_count, "tags.other_count"); ++i) {
    const auto& [shape, given] = required(tags.others, "tags.others")[i];
    const std::string entry = "tags.others[" + std::to_string(i) + "].";
    if (shape < TETREFINE_LINE || shape > TETREFINE_HEXAHEDRON) {
      refuse(entry + "shape", shape, "from TETREFINE_LINE to TETREFINE_HEXAHEDRON");
    }
    const MatrixView nodes = read_view(given, entry + "nodes");
    if (nodes.scalar == Scalar::float32 || nodes.scalar == Scalar::float64) {
      throw InvalidInput("`" + entry + "nodes` must be integers");
    }
    others.push_back({.shape = static_cast<CellShape>(shape),
                      .nodes_per_cell = nodes.columns,
                      .elements = {.nodes = bindings::on_host<Index>(context, nodes)}});
  }
  return others;
}

template <class T>
const T& entry_of(const std::vector<T>& list, int64_t index, const std::string& name) {
  if (index < 0 || index >= std::ssize(list)) {
    refuse(name, index, ("at least 0 and under " + std::to_string(list.size())).c_str());
  }
  return list[static_cast<std::size_t>(index)];
}

}  // namespace

tetrefine_status tetrefine_mesh_create(const tetrefine_context* context, tetrefine_view vertices,
                                       tetrefine_view cells, const tetrefine_mesh_tags* tags,
                                       tetrefine_mesh** mesh) {
  return produce(mesh, [&] {
    const tetrefine_mesh_tags given = read_struct(tags, "tags");
    auto arrays = read_options<bindings::MeshInput>(given, "tags");
    arrays.others = read_others(engine_of(context), given);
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
  return guarded(Together(mesh),
                 [&] { engine_of(mesh).move_vertices(read_view(positions, "positions")); });
}

// --- Second order ---

tetrefine_status tetrefine_mesh_order(const tetrefine_mesh* mesh, int32_t* order) {
  return guarded([&] { *required(order, "order") = engine_of(mesh).order(); });
}

tetrefine_status tetrefine_mesh_cell_nodes(const tetrefine_mesh* mesh, tetrefine_array** nodes) {
  return produce(nodes, [&] { return bindings::cell_nodes(engine_of(mesh)); });
}

// --- Other cells, periods and frozen parts ---

tetrefine_status tetrefine_mesh_other_nodes(const tetrefine_mesh* mesh, int64_t block,
                                            tetrefine_array** nodes) {
  return produce(nodes, [&] {
    const Mesh& engine = engine_of(mesh);
    const MeshStream stream = engine;
    const OtherCells& cells = entry_of(stream.rest.others, block, "block");
    return engine.context().copy(
        MatrixView(cells.elements.nodes.data(), cells.size(), cells.nodes_per_cell));
  });
}

tetrefine_status tetrefine_mesh_add_period(tetrefine_mesh* mesh, const double shift[3],
                                           const double rotation[9]) {
  return guarded([&] {
    required(shift, "shift");
    Period period{.shift = {shift[0], shift[1], shift[2]}};
    if (rotation) std::copy_n(rotation, period.rotation.size(), period.rotation.begin());
    engine_of(mesh).add_period(period);
  });
}

tetrefine_status tetrefine_mesh_period_count(const tetrefine_mesh* mesh, int64_t* count) {
  return guarded([&] { *required(count, "count") = std::ssize(engine_of(mesh).periods()); });
}

tetrefine_status tetrefine_mesh_period(const tetrefine_mesh* mesh, int64_t index, double shift[3],
                                       double rotation[9], tetrefine_array** pairs) {
  return produce_arrays({pairs}, [&] {
    const std::vector<Period> periods = engine_of(mesh).periods();
    const Period& period = entry_of(periods, index, "index");
    if (shift) std::ranges::copy(std::array{period.shift.x, period.shift.y, period.shift.z}, shift);
    if (rotation) std::ranges::copy(period.rotation, rotation);
    return arrays_of(bindings::pairs_of(engine_of(mesh).context(), period));
  });
}

tetrefine_status tetrefine_mesh_doubled_faces(const tetrefine_mesh* mesh, int64_t* count) {
  return guarded(
      [&] { *required(count, "count") = static_cast<int64_t>(engine_of(mesh).doubled_faces()); });
}

tetrefine_status tetrefine_mesh_freeze(tetrefine_mesh* mesh, const char* const* groups,
                                       int64_t count) {
  return guarded(Together(mesh), [&] {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < read_count(count, "count"); ++i) {
      names.emplace_back(
          required(required(groups, "groups")[i], "groups[" + std::to_string(i) + "]"));
    }
    engine_of(mesh).freeze(names);
  });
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
  return guarded(Together(mesh), [&] {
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
  const auto measure = [&] {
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
  };
  return produce_arrays({stranded_vertices}, [&] { return Together(mesh)(measure); });
}

tetrefine_status tetrefine_mesh_sum_at_vertices(const tetrefine_mesh* mesh,
                                                tetrefine_view cell_values,
                                                tetrefine_array** sums) {
  return produce(Together(mesh), sums, [&] {
    return engine_of(mesh).sum_at_vertices(read_view(cell_values, "cell_values"));
  });
}

tetrefine_status tetrefine_mesh_mean_at_vertices(const tetrefine_mesh* mesh,
                                                 tetrefine_view cell_values,
                                                 tetrefine_view cell_weights,
                                                 tetrefine_array** means) {
  return produce(Together(mesh), means, [&] {
    return engine_of(mesh).mean_at_vertices(read_view(cell_values, "cell_values"),
                                            read_view(cell_weights, "cell_weights"));
  });
}

tetrefine_status tetrefine_mesh_error_metric(const tetrefine_mesh* mesh, tetrefine_view values,
                                             const tetrefine_error_metric_options* options,
                                             tetrefine_array** metrics) {
  return produce(Together(mesh), metrics, [&] {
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

tetrefine_status tetrefine_mesh_locate_nearest(const tetrefine_mesh* mesh, tetrefine_view points,
                                               tetrefine_locations** locations) {
  return produce(locations,
                 [&] { return engine_of(mesh).locate_nearest(read_view(points, "points")); });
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
  return produce(Together(mesh), marks,
                 [&] { return engine_of(mesh).mark_where(required(condition, "condition")); });
}

tetrefine_status tetrefine_mesh_mark_top(const tetrefine_mesh* mesh, tetrefine_view values,
                                         double fraction, tetrefine_array** marks) {
  return produce(Together(mesh), marks,
                 [&] { return engine_of(mesh).mark_top(read_view(values, "values"), fraction); });
}

tetrefine_status tetrefine_mesh_mark_bulk(const tetrefine_mesh* mesh, tetrefine_view values,
                                          double fraction, tetrefine_array** marks) {
  return produce(Together(mesh), marks,
                 [&] { return engine_of(mesh).mark_bulk(read_view(values, "values"), fraction); });
}

tetrefine_status tetrefine_mesh_mark_top_by(const tetrefine_mesh* mesh, const char* expression,
                                            double fraction, tetrefine_array** marks) {
  return produce(Together(mesh), marks, [&] {
    return engine_of(mesh).mark_top(std::string(required(expression, "expression")), fraction);
  });
}

tetrefine_status tetrefine_mesh_mark_bulk_by(const tetrefine_mesh* mesh, const char* expression,
                                             double fraction, tetrefine_array** marks) {
  return produce(Together(mesh), marks, [&] {
    return engine_of(mesh).mark_bulk(std::string(required(expression, "expression")), fraction);
  });
}
